"""Trees of files, on disk or in an archive: label folders and Maildirs."""

from __future__ import annotations

import glob
import io
import os
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import IO, NamedTuple

from corpora import detection, document
from corpora.document import Batch, Request, Shard
from corpora.errors import CorpusError, unreadable
from corpora.formats import mail, single
from corpora.message import Message, parse_message
from corpora.report import Report
from corpora.stream import COMPRESSED_SUFFIXES, Stream, suffix_of

FILES_A_SHARD = 2000
_CLUTTER = {"thumbs.db", "desktop.ini", "__macosx", "__pycache__", "@eadir", "icon\r"}
_ABOUT = re.compile(r"(readme|licen[cs]e|copying|_success)\b", re.IGNORECASE)
_SPLIT = re.compile(r"(.*[-_ ])?(train|training|test|testing|dev|val|valid|validation)")


class Entry(NamedTuple):
    parts: tuple[str, ...]
    """Its path below the root."""
    name: str
    size: int
    """On disk, or its share of an archive."""
    unpacked: int
    origin: str | Callable[[], IO[bytes]]
    """Its absolute path, or how to open it while its archive is open."""


class _File(NamedTuple):
    name: str
    content: str | bytes
    label: str | None
    is_mail: bool


def is_clutter(name: str) -> bool:
    return name.startswith((".", "~$")) or name.lower() in _CLUTTER


def walk(root: Path, report: Report) -> list[Entry]:
    """The files below a folder, in order of name. Links are followed, but never in a circle."""
    entries = []
    pending: list[tuple[tuple[str, ...], frozenset[str]]] = [((), frozenset())]
    while pending:
        parts, above = pending.pop()
        folder = root.joinpath(*parts)
        real = os.path.realpath(folder)
        if any(Path(other).is_relative_to(real) for other in above):
            report.skip("a link that loops", str(folder))
            continue
        try:
            children = list(os.scandir(real))
        except OSError as error:
            raise unreadable(str(folder), error) from None
        is_maildir = {"cur", "new"} <= {child.name for child in children}
        prefix = f"{folder}{os.sep}" if parts or root.name else ""
        for child in children:
            name = prefix + child.name
            try:
                if is_maildir and child.name not in ("cur", "new"):
                    if child.name != "tmp" and child.is_dir():
                        report.skip("a mail folder of its own inside a Maildir", name)
                elif is_clutter(child.name):
                    report.skip("a hidden or system file", name)
                elif child.is_dir():
                    pending.append(((*parts, child.name), above | {real}))
                elif child.is_file():
                    size = child.stat().st_size
                    entries.append(Entry((*parts, child.name), name, size, size, child.path))
                else:
                    report.skip("a broken link or a special file", name)
            except OSError:
                report.skip("a broken link or a file that vanished", name)
    return sorted(entries)


def shards(
    name: str, entries: Sequence[Entry], request: Request, report: Report, packed: bool = False
) -> Iterator[Shard]:
    """Files that lie loose in the root may be tables. Those in a label folder are documents."""
    if packed:  # An archive is usually made of one folder, which holds the label folders.
        while len({e.parts[0] for e in entries}) == 1 and all(len(e.parts) > 1 for e in entries):
            if entries[0].parts[0] in ("cur", "new"):
                break
            entries = [entry._replace(parts=entry.parts[1:]) for entry in entries]
    loose = [entry for entry in entries if not _ABOUT.match(entry.parts[0])]
    are_tables = all(suffix_of(entry.name) in detection.TABLE_SUFFIXES for entry in loose)
    if (loose and all(len(entry.parts) == 1 for entry in entries)) and (
        request.needs_labels
        or (are_tables and not request.labelled)
        or (packed and len(loose) == 1)
    ):
        if request.needs_labels and not (are_tables or packed):
            raise CorpusError(
                f"{name} has no subfolders to take labels from; "
                f"sort its files into a folder for each label, or write LABEL={name}."
            )
        request = request._replace(among_others=request.among_others or len(loose) > 1)
        for entry in loose:
            yield from _stream(entry, request, tables=True)
        for entry in sorted(set(entries).difference(loose)):
            report.skip("a file about the data", entry.name)
        yield Shard(Batch, name, 0, request, report)
        return
    if loose and are_tables:
        report.note("each file was read as one document; name tables one by one", name)

    if request.needs_labels:
        _check_label_folders(name, entries)
    mailboxes = _maildirs(entries)
    form = "a Maildir" if () in mailboxes else "a folder"
    report.formats[name] = "label folders" if request.needs_labels else form
    yield Shard(Batch, name, 0, request, report)
    yield from _batches(name, entries, mailboxes, request._replace(among_others=True))


def _maildirs(entries: Sequence[Entry]) -> set[tuple[str, ...]]:
    """Folders that have `cur`, or whose only subfolder with files is a `new` of delivered mail."""
    return {
        entry.parts[:-2]
        for entry in entries
        if entry.parts[-2:-1] == ("cur",)
        or (entry.parts[-2:-1] == ("new",) and re.match(r"\d{9,}\.\w", entry.parts[-1]))
    }


def _check_label_folders(name: str, entries: Sequence[Entry]) -> None:
    nested = [entry.parts for entry in entries if len(entry.parts) > 1]
    labels = sorted({parts[0] for parts in nested})
    if not labels:
        raise CorpusError(f"{name} holds no documents; put them in a folder for each label.")
    if set(labels) <= {"cur", "new", "tmp"}:
        raise CorpusError(f"{name} is a Maildir with no labels; give it one, as LABEL={name}.")
    splits = [label for label in labels if _SPLIT.fullmatch(label.lower())]
    if (splits == labels or len(labels) == 1) and all(len(parts) > 2 for parts in nested):
        inner = next((label for label in labels if "train" in label.lower()), labels[0])
        entry = next(entry for entry in entries if entry.parts[0] == inner and entry.parts[1:])
        if entry.parts[1] not in ("cur", "new"):
            path = entry.name.rsplit(os.sep, len(entry.parts) - 1)[0]
            raise CorpusError(
                f"{name} has its label folders one level down, not {', '.join(labels)}; "
                f"name the folder that holds them, such as {path}."
            )


def _batches(
    name: str, entries: Iterable[Entry], mailboxes: set[tuple[str, ...]], request: Request
) -> Iterator[Shard]:
    files: list[_File] = []
    size, weight, report = 0, 0, Report()

    def flush() -> Iterator[Shard]:
        nonlocal files, size, weight, report
        if files or report.skipped:
            yield Shard(partial(_parse, files, request), name, size, request, report)
        files, size, weight, report = [], 0, 0, Report()

    for entry in entries:
        label = entry.parts[0] if request.needs_labels else request.label
        is_mail = entry.parts[:-2] in mailboxes and entry.parts[-2:-1] in (("cur",), ("new",))
        depths = range(len(entry.parts)) if mailboxes and not is_mail else ()
        # Ten to one is a generous guess at what a compressed text holds.
        heft = entry.unpacked * (10 if entry.name.endswith(COMPRESSED_SUFFIXES) else 1)
        if any(entry.parts[:depth] in mailboxes for depth in depths):
            report.skip("in a Maildir, but not in its cur or new", entry.name)
        elif request.needs_labels and len(entry.parts) == 1:
            report.skip("a file outside the label folders", entry.name)
        elif heft > document.SHARD_BYTES and not is_mail:
            yield from flush()
            yield from _stream(entry, request._replace(label=label), tables=False)
        else:
            content = entry.origin if isinstance(entry.origin, str) else entry.origin().read()
            files.append(_File(entry.name, content, label, is_mail))
            size, weight = size + entry.size, weight + heft
            if weight >= document.SHARD_BYTES or len(files) == FILES_A_SHARD:
                yield from flush()
    yield from flush()


def _stream(entry: Entry, request: Request, tables: bool) -> Iterator[Shard]:
    from corpora import sources

    path = Path(entry.origin) if isinstance(entry.origin, str) else None
    try:
        with path.open("rb") if path else entry.origin() as file:  # type: ignore[operator]
            stream = Stream(file, entry.name, path)
            for shard in (
                sources.file_shards(stream, request, nested=not path)
                if tables
                else _inner(stream, request)
            ):
                shard.size = shard.size * entry.size // max(entry.unpacked, 1)
                yield shard
    except OSError as error:
        raise unreadable(entry.name, error) from None


def _inner(stream: Stream, request: Request) -> Iterator[Shard]:
    """The shards of a file in a label folder."""
    detection.look(stream, request)
    if single.is_binary(stream.head, request.encoding) and not mail.is_mailbox(stream.head):
        stream.report.skip("not text", stream.name)
        yield stream.shard(Batch, request)
        return
    for shard in detection.shards(stream, request, tables=False):
        shard.remarks.formats.clear()
        yield shard


def _parse(files: list[_File], request: Request) -> Batch:
    texts: list[str | Message] = []
    labels: list[str | None] = []
    ids: list[str | int] = []
    report = Report()
    for name, content, label, is_mail in files:
        data = content if isinstance(content, bytes) else _read(name, content, is_mail)
        found: Sequence[str | Message] = ()
        names: Sequence[str | int] = [name]
        if data is None:
            report.skip("a file that vanished", name)
        elif mail.is_mailbox(data) and not is_mail:
            found = list(map(parse_message, mail.split(data)))
            names = names if len(found) == 1 else request.ids(name, range(1, len(found) + 1))
        elif is_mail and not data.startswith(b"\x1f\x8b"):
            found = [parse_message(data)]
        elif request.lines or single.is_binary(data, request.encoding):
            parts = _inner(Stream(io.BytesIO(data), name), request._replace(label=label))
            found, names = [], []
            for shard in parts:
                batch = shard.parse()
                found, names = [*found, *batch.texts], [*names, *batch.ids]
                report += shard.remarks + batch.report
        else:
            found = [single.parse(data, name, request.encoding, report)]
        texts += found
        ids += names[: len(found)]
        labels += [label] * len(found)
    return Batch(texts, labels, ids, report=report)


def _read(name: str, path: str, is_mail: bool) -> bytes | None:
    try:
        with io.FileIO(path) as file:
            return file.readall()
    except FileNotFoundError:
        if is_mail:  # A mail program renames a message when it is seen, or its flags change.
            unique = Path(path).name.partition(":")[0]
            for moved in (Path(path).parents[1] / "cur").glob(f"{glob.escape(unique)}:*"):
                return _read(name, str(moved), is_mail=False)
        return None
    except OSError as error:
        raise unreadable(name, error) from None
