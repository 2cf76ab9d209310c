"""The entry point: sources in, documents out."""

from __future__ import annotations

import codecs
import os
from collections.abc import Iterable, Iterator
from functools import cached_property
from pathlib import Path
from typing import Protocol, TypeAlias

from corpora.document import Batch, Document, Request, Shard
from corpora.errors import CorpusError
from corpora.message import Message
from corpora.report import Report, label_key, tidy


class CategorizedReader(Protocol):
    """What is needed of an nltk corpus reader."""

    def fileids(self) -> list[str]: ...
    def categories(self, fileids: list[str]) -> list[str]: ...
    def raw(self, fileids: list[str]) -> str: ...


Source: TypeAlias = str | os.PathLike[str] | CategorizedReader


def read(
    *sources: Source,
    text_columns: str | Iterable[str] = (),
    label_column: str | None = None,
    lines: bool = False,
    encoding: str | None = None,
    labelled: bool = True,
) -> Corpus:
    """Open sources: each a path, `-`, `LABEL=PATH` or an nltk categorised corpus reader.

    With `labelled=False` no labels are looked for, and every input gives exactly one document,
    even if its text is empty.

    >>> from corpora.samples import TICKETS
    >>> next(iter(read(TICKETS))).label
    'billing'
    """
    if encoding is not None:
        try:
            "a".encode(encoding)
        except (LookupError, UnicodeError):
            raise CorpusError(f"{encoding!r} is not an encoding; try utf-8 or cp1252.") from None
        encoding = codecs.lookup(encoding).name
    columns = (text_columns,) if isinstance(text_columns, str) else tuple(text_columns)
    request = Request(columns, label_column, lines, encoding, labelled, None, len(sources) > 1)
    return Corpus([_interpret(source, request) for source in sources])


def _interpret(source: Source, request: Request) -> tuple[Path | CategorizedReader | None, Request]:
    from corpora.sources import locate

    if not isinstance(source, str | os.PathLike):
        if not hasattr(source, "categories"):
            raise TypeError(f"a source is a path or an nltk categorised reader, not {type(source)}")
        return source, request
    text = os.fspath(source)
    label, equals, rest = text.partition("=")
    # A name such as `year=2024/data.csv` is a path if there is such a file.
    if equals and isinstance(source, str) and not os.path.lexists(text) and os.sep not in label[:1]:
        if not label.strip() or not rest:
            raise CorpusError(f"{text!r} lacks a label or a path; write LABEL=PATH.")
        text, request = rest, request._replace(label=label)
    if text == "-":
        return None, request
    if not text:
        raise CorpusError("A source's name is empty; name a file, a folder or -.")
    path = Path(os.path.expanduser(text))  # noqa: PTH111 (Path.expanduser raises on `~nobody`)
    locate(path)
    return path, request


class Corpus:
    """Documents that stream from their sources, again on each iteration. Made by `read`."""

    def __init__(self, sources: list[tuple[Path | CategorizedReader | None, Request]]) -> None:
        self._sources = sources
        self.report = Report()
        """What the latest iteration has read so far."""

    @cached_property
    def size(self) -> int | None:
        """About the sum of the shards' sizes, or None if a source cannot tell."""
        from corpora import folders

        total = 0
        for source, _ in self._sources:
            if not isinstance(source, Path) or not (source.is_dir() or source.is_file()):
                return None
            entries = folders.walk(source, Report()) if source.is_dir() else None
            total += source.stat().st_size if entries is None else sum(e.size for e in entries)
        return total

    def shards(self) -> Iterator[Shard]:
        """Parts to read apart, in input order. Labels come from them as they were typed.

        Add up their reports, whose `spellings` then give each label's final form.
        """
        from corpora import sources

        for source, request in self._sources:
            if source is None or isinstance(source, Path):
                yield from sources.shards(source, request)
            else:
                yield from sources.nltk_shards(source, request)

    def batches(self) -> Iterator[Batch]:
        """Read the shards here, keeping `report`. A label keeps the spelling that came first."""
        self.report = Report()
        first: dict[str, str] = {}
        for shard in self.shards():
            batch = shard.read()
            self.report += batch.report
            spelling: dict[str | None, str] = {
                raw: first.setdefault(label_key(raw), tidy(raw)) for raw in batch.report.raw_labels
            }
            if any(raw != label for raw, label in spelling.items()):
                batch.labels = list(map(spelling.get, batch.labels))
            if batch:
                yield batch

    def __iter__(self) -> Iterator[Document]:
        for batch in self.batches():
            yield from batch

    def load(self) -> tuple[list[str | Message], list[str | None]]:
        """All the texts, and their labels in their final spellings."""
        texts: list[str | Message] = []
        labels: list[str | None] = []
        for batch in self.batches():
            texts += batch.texts
            labels += batch.labels
        spellings = self.report.spellings
        return texts, [label and spellings.get(label, label) for label in labels]
