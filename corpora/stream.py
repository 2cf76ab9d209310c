"""A file, a pipe or an archive's member as bytes: looked at first, then cut into blocks."""

from __future__ import annotations

import codecs
import io
import os
import re
import select
from collections.abc import Callable, Iterator
from functools import partial
from importlib import import_module
from itertools import chain
from pathlib import Path
from time import monotonic
from typing import IO, NamedTuple

from corpora import document
from corpora.document import Batch, Request, Shard
from corpora.encoding import detect, note_guess, wrong_encoding
from corpora.errors import (
    MAX_RECORD_BYTES,
    CorpusError,
    check_expansion,
    damaged,
    too_long,
    unreadable,
)
from corpora.report import Report

HEAD_BYTES = 1 << 20  # Formats, columns and encodings are judged on this much.
PATIENCE_SECONDS = 0.05  # A pipe that pauses for longer has what it has sent passed on.
COMPRESSIONS = {
    "gzip": re.compile(rb"\x1f\x8b\x08"),
    "bz2": re.compile(rb"BZh[1-9](1AY&SY|\x17rE8P)"),
    "lzma": re.compile(rb"\xfd7zXZ\0"),
}
COMPRESSED_SUFFIXES = (".gz", ".bz2", ".xz")

Boundary = Callable[[bytes], tuple[int, int]]
"""Gives the length of the whole records that some bytes start with, and their number."""


def suffix_of(name: str) -> str:
    """The ending that tells a file's format: `.csv` for `Data.CSV.gz`."""
    path = Path(name.lower())
    return (path.with_suffix("") if path.suffix in COMPRESSED_SUFFIXES else path).suffix


def after_last_line(data: bytes) -> tuple[int, int]:
    return data.rfind(b"\n") + 1, _line_ends(data, len(data))


def _line_ends(data: bytes, size: int) -> int:
    """Those in the first `size` bytes. numpy counts ten times as fast, and without the GIL."""
    if size < 1 << 20:
        return data.count(b"\n", 0, size)
    import numpy as np

    return int(np.count_nonzero(np.frombuffer(data, np.uint8)[:size] == ord("\n")))


class Block(NamedTuple):
    """Whole records: their bytes, or where in a file to find them."""

    name: str
    content: bytes | tuple[Path, int, int]
    line: int
    record: int
    is_last: bool = False

    def read(self) -> bytes:
        if isinstance(self.content, bytes):
            return self.content
        path, start, size = self.content
        try:
            with path.open("rb") as file:
                file.seek(start)
                data = file.read(size)
        except OSError as error:
            raise unreadable(self.name, error) from None
        if len(data) < size:
            raise CorpusError(f"{self.name} shrank while it was being read; read a copy of it.")
        return data


class Stream:
    """`head` holds the bytes that have been looked at but not yet handed out."""

    def __init__(
        self, file: IO[bytes], name: str, path: Path | None = None, *, eager: bool = False
    ) -> None:
        self.name = name
        self.suffix = suffix_of(name)
        self.path = path
        """Set only while the stream's bytes are the very bytes of this file."""
        self.report = Report()
        self.head = b""
        self.ended = False
        self.offset = 0
        self.line = 1
        self._taken = self._accounted = 0
        self.eager = eager
        """A pipe whose records are wanted as they come."""
        self._chunks = self._read(file)

    def fill(self, size: int) -> bytes:
        """Grow the head to at least `size` bytes, or to the end of the stream."""
        chunks, length = [self.head], len(self.head)
        while length < size and not self.ended:
            chunk = next(self._chunks, None)
            self.ended = chunk is None
            chunks.append(chunk or b"")
            length += len(chunks[-1])
        self.head = b"".join(chunks)
        return self.head

    def more(self) -> bool:
        """Add to the head, unless the stream has ended. Doubling keeps repeated searches linear."""
        before = len(self.head)
        return len(self.fill(2 * before if before > HEAD_BYTES else before + 1)) > before

    def skip(self, size: int) -> None:
        self.line += _line_ends(self.head, size)
        self.offset += size
        self.head = self.head[size:]

    def skip_lines(self, count: int) -> None:
        self.skip(sum(len(line) + 1 for line in self.head.split(b"\n", count)[:count]))

    def drain(self) -> Iterator[bytes]:
        """Hand over all that is left."""
        chunks = chain([self.head], self._chunks)
        self.head, self.path, self.ended, self._chunks = b"", None, False, iter(())
        return chunks

    def whole(self) -> bytes:
        """All that is left, which is one document."""
        if len(self.fill(MAX_RECORD_BYTES + 1)) > MAX_RECORD_BYTES:
            raise too_long(self.name)
        return self.head

    def container(self) -> bytes:
        """All that is left, for a format whose index is at its end."""
        return b"".join(self.drain())

    def decompress(self) -> None:
        for module, magic in COMPRESSIONS.items():
            if magic.match(self.head):
                self._chunks = self._inflate(import_module(module).open(_File(self.drain())))
                self.fill(HEAD_BYTES)
                return

    def recode(self, encoding: str | None) -> None:
        """From here on give UTF-8 without a byte-order mark, in lines that end in LF or CRLF."""
        found = encoding or detect(self.head[:HEAD_BYTES])
        first_end = re.search(rb"\r+\n?|\n", self.head)
        ends_in_cr = first_end and b"\n" not in first_end[0] and first_end.end() < len(self.head)
        ends_in_cr = ends_in_cr and self.head.count(b"\r") > self.head.count(b"\n")
        if ends_in_cr or not found.startswith("utf-8"):
            if not encoding and not found.startswith("utf-8"):
                note_guess(found, self.name, self.report)
            self._chunks = self._transcode(self.drain(), found, strict=bool(encoding))
            self.fill(1 if self.eager else HEAD_BYTES)
        if self.head.startswith(codecs.BOM_UTF8):
            self.skip(len(codecs.BOM_UTF8))

    def shards(
        self,
        parse: Callable[[Block], Batch],
        request: Request,
        boundary: Boundary = after_last_line,
    ) -> Iterator[Shard]:
        """Cut the rest of the stream between records."""
        record = 1
        while self.fill(1 if self.eager else document.SHARD_BYTES):
            size, count = (len(self.head), 0) if self.ended else boundary(self.head)
            if not size:
                if len(self.head) > MAX_RECORD_BYTES:
                    raise too_long(f"{self.name}, line {self.line}")
                self.more()
                continue
            content = (self.path, self.offset, size) if self.path else self.head[:size]
            block = Block(self.name, content, self.line, record, self.ended)
            yield self.shard(partial(parse, block), request)
            self.skip(size)
            record += count
        if self.report != Report() or self._taken > self._accounted:
            yield self.shard(Batch, request)

    def shard(self, parse: Callable[[], Batch], request: Request) -> Shard:
        """A shard that accounts for the bytes read, and the remarks made, since the last one."""
        size, self._accounted = self._taken - self._accounted, self._taken
        report, self.report = self.report, Report()
        return Shard(parse, self.name, size, request, report)

    def _read(self, file: IO[bytes]) -> Iterator[bytes]:
        size = document.SHARD_BYTES
        while chunk := _read_available(file, size) if self.eager else file.read(size // 8):
            self._taken += len(chunk)
            yield chunk

    def _inflate(self, file: IO[bytes]) -> Iterator[bytes]:
        import lzma
        import zlib

        total = 0
        try:
            while chunk := file.read(document.SHARD_BYTES // 8):
                total += len(chunk)
                check_expansion(self.name, self._taken, total)
                yield chunk
        except (OSError, EOFError, zlib.error, lzma.LZMAError) as error:
            raise damaged(self.name, error) from None

    def _transcode(self, chunks: Iterator[bytes], encoding: str, strict: bool) -> Iterator[bytes]:
        characters = codecs.getincrementaldecoder(encoding)("strict" if strict else "replace")
        decoder = io.IncrementalNewlineDecoder(characters, translate=True)
        line = 1
        for chunk in chain(chunks, [b""]):
            try:
                text = decoder.decode(chunk, final=not chunk)
            except UnicodeError as error:
                line += chunk.count(b"\n", 0, getattr(error, "start", 0))
                raise wrong_encoding(self.name, line, encoding) from None
            if "\ufffd" in text and not strict:
                self.report.note(f"bytes that are not {encoding} were replaced", self.name)
            line += text.count("\n")
            yield text.encode(errors="replace")


class _File(io.RawIOBase):
    """Chunks, made to look like a file again."""

    def __init__(self, chunks: Iterator[bytes]) -> None:
        self._chunks, self._current = filter(None, chunks), io.BytesIO()

    def read(self, size: int = -1) -> bytes:
        if data := self._current.read(size):
            return data
        self._current = io.BytesIO(next(self._chunks, b""))
        return self._current.read(size)


def _read_available(pipe: IO[bytes], size: int) -> bytes:
    """Wait for some bytes, then take more for as long as they keep coming quickly."""
    data = bytearray(os.read(pipe.fileno(), min(size, HEAD_BYTES)))
    deadline = monotonic() + 10 * PATIENCE_SECONDS
    while 0 < len(data) < size and monotonic() < deadline and os.name == "posix":
        ready = select.select([pipe], [], [], PATIENCE_SECONDS)[0]
        chunk = os.read(pipe.fileno(), min(size - len(data), HEAD_BYTES)) if ready else b""
        if not chunk:
            break
        data += chunk
    return bytes(data)
