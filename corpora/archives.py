"""Zip and tar archives, read in place."""

from __future__ import annotations

import io
import lzma
import os
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from functools import partial
from typing import IO

from corpora import folders
from corpora.document import Request, Shard
from corpora.errors import CorpusError, check_expansion, damaged
from corpora.folders import Entry
from corpora.stream import Stream

_Member = tuple[str, int, Callable[[], IO[bytes]]]
_WORKBOOK_PARTS = {"xl/workbook.xml", "xl/workbook.bin", "content.xml"}
_DAMAGE = (zipfile.BadZipFile, tarfile.TarError, zlib.error, lzma.LZMAError, EOFError, OSError)


def shards(
    stream: Stream, file: IO[bytes], request: Request, inside: tuple[str, ...], nested: bool
) -> Iterator[Shard]:
    """`file` is the archive from its start, and `inside` the folder of it that is wanted."""
    is_zip = file.read(4) in (b"PK\3\4", b"PK\5\6")
    size = file.seek(0, io.SEEK_END)
    file.seek(0)
    try:
        if is_zip:
            archive = zipfile.ZipFile(file)
            check_expansion(stream.name, size, sum(m.file_size for m in archive.infolist()))
            if not _WORKBOOK_PARTS.isdisjoint(archive.namelist()):
                from corpora.formats import excel

                file.seek(0)
                yield from excel.shards(stream, file.read(), request)
                return
            members = _zip_members(stream.name, archive)
        else:
            members = _tar_members(stream, tarfile.open(fileobj=file), size)  # noqa: SIM115
        if nested:
            raise CorpusError(f"{stream.name} is an archive inside another; unpack the outer one.")
        name = os.sep.join([stream.name, *inside])  # noqa: PTH118
        entries = _entries(stream, list(members), size, inside)
        if inside and not entries:
            raise CorpusError(f"{name} does not exist; check the path inside the archive.")
        packed = not inside or entries[0].name == name
        yield from folders.shards(name, entries, request, stream.report, packed)
    except (*_DAMAGE, NotImplementedError, UnicodeError) as error:
        raise damaged(stream.name, error) from None


def _zip_members(name: str, archive: zipfile.ZipFile) -> Iterator[_Member]:
    if "[Content_Types].xml" in archive.namelist():
        raise CorpusError(f"{name} is an Office document; save it as plain text.")
    for member in sorted(archive.infolist(), key=lambda member: member.filename.split("/")):
        if member.flag_bits & 0x1:
            raise CorpusError(f"{name} has a password; unpack it first.")
        path = member.filename
        if not member.flag_bits & 0x800:  # macOS writes UTF-8 names without saying so.
            as_utf8 = path.encode("cp437", "replace").decode(errors="replace")
            path = path if "\ufffd" in as_utf8 or "?" in as_utf8 else as_utf8
        is_link = member.external_attr >> 28 == 0o12
        if not path.endswith(("/", "\\")) and not is_link:
            yield path.replace("\\", "/"), member.file_size, partial(archive.open, member)


def _tar_members(stream: Stream, archive: tarfile.TarFile, size: int) -> Iterator[_Member]:
    total = 0
    for member in archive:
        total += tarfile.BLOCKSIZE + member.size
        check_expansion(stream.name, size, total)
        if member.isfile() or member.islnk():
            yield member.name, member.size, partial(_open, archive, member)
        elif not member.isdir():
            stream.report.skip("a link or a special file", f"{stream.name}/{member.name}")


def _open(archive: tarfile.TarFile, member: tarfile.TarInfo) -> IO[bytes]:
    try:
        return archive.extractfile(member) or io.BytesIO()
    except KeyError:
        raise tarfile.ReadError(f"{member.name} links to nothing") from None


def _entries(
    stream: Stream, members: list[_Member], size: int, inside: tuple[str, ...]
) -> list[Entry]:
    entries = []
    total = max(1, sum(unpacked for _, unpacked, _ in members))
    for path, unpacked, opener in members:
        parts = tuple(part for part in path.split("/") if part not in ("", ".", ".."))
        name = os.sep.join([stream.name, *parts])  # noqa: PTH118
        if not parts or parts[: len(inside)] != inside:
            continue
        parts = parts[len(inside) :] or parts[-1:]
        if any(map(folders.is_clutter, parts)):
            stream.report.skip("a hidden or system file", name)
        else:
            entries.append(Entry(parts, name, size * unpacked // total, unpacked, opener))
    return entries
