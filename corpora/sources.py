"""What a source names, and its shards."""

from __future__ import annotations

import io
import os
import sys
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import IO, Any

from corpora import detection, folders
from corpora.document import Batch, Request, Shard
from corpora.errors import CorpusError, unreadable
from corpora.report import Report
from corpora.stream import Stream


def shards(source: Path | None, request: Request) -> Iterator[Shard]:
    """The shards of a file or a folder, or of standard input for None."""
    if source is None:
        pipe = sys.stdin.buffer
        yield from file_shards(Stream(pipe, "<stdin>", eager=_is_live(pipe, request)), request)
        return
    path, inside = locate(source)
    try:
        if path.is_dir():
            report = Report()
            yield from folders.shards(str(path), folders.walk(path, report), request, report)
            return
        with path.open("rb") as file:
            # /dev/stdin and the like mean another file in another process.
            real = path.resolve() if path.is_file() else None
            real = real if real and real.is_file() else None
            stream = Stream(file, str(path), real, eager=_is_live(file, request))
            yield from file_shards(stream, request, inside, nested=False)
    except OSError as error:
        raise unreadable(str(path), error) from None


def locate(source: Path) -> tuple[Path, tuple[str, ...]]:
    """A path as the part that is on disk, and the part that is inside an archive."""
    if os.path.exists(source):  # noqa: PTH110 (Path.exists raises on a name that is too long)
        return source, ()
    for parent in source.parents:
        if os.path.isfile(parent):  # noqa: PTH113
            return parent, source.relative_to(parent).parts
    raise CorpusError(f"{source} does not exist; check the path.")


def file_shards(
    stream: Stream, request: Request, inside: tuple[str, ...] = (), nested: bool = False
) -> Iterator[Shard]:
    path = stream.path
    detection.look(stream, request)
    if stream.head.startswith((b"PK\3\4", b"PK\5\6")) or stream.head[257:263] in (
        b"ustar\0",
        b"ustar ",
    ):
        from corpora import archives

        in_place = path and (stream.path or not stream.head.startswith(b"PK"))
        with path.open("rb") if path and in_place else io.BytesIO(stream.container()) as file:
            yield from archives.shards(stream, file, request, inside, nested)
    elif inside:
        raise CorpusError(f"{Path(stream.name, *inside)} does not exist; check the path.")
    else:
        yield from detection.shards(stream, request)


def _is_live(file: IO[bytes], request: Request) -> bool:
    """Whether someone may be waiting for each result. Training waits for the end in any case."""
    return not request.labelled and not file.seekable()


def nltk_shards(reader: Any, request: Request) -> Iterator[Shard]:
    """An nltk categorised corpus reader's files, each under its category."""
    name, ids = type(reader).__name__, reader.fileids()
    for start in range(0, len(ids), folders.FILES_A_SHARD):
        part = ids[start : start + folders.FILES_A_SHARD]
        categories: list[list[str]] = [
            reader.categories([id]) if request.labelled else [] for id in part
        ]
        for id, found in zip(part, categories, strict=True):
            if len(found) > 1:
                raise CorpusError(
                    f"{id} is in the categories {found[0]!r} and {found[1]!r}; a document takes "
                    "one label, so make a reader of the files that have one."
                )
        # A tagged corpus's raw text is full of tags, which its words are not.
        is_tagged = hasattr(reader, "tagged_words")
        texts = [" ".join(reader.words([id])) if is_tagged else reader.raw([id]) for id in part]
        labels = [found[0] if found else None for found in categories]
        remarks = Report(formats={name: "an nltk corpus"})
        yield Shard(
            partial(Batch, texts, labels, part), name, sum(map(len, texts)), request, remarks
        )
