"""JSON Lines, and JSON: an array of records, or the shapes that pandas and web APIs write."""

from __future__ import annotations

import io
import json
import re
from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any

import orjson

from corpora import document
from corpora.document import Batch, Request, Shard
from corpora.encoding import decode, note_guess
from corpora.errors import MAX_RECORD_BYTES, CorpusError, too_long
from corpora.formats import records
from corpora.formats.records import Record
from corpora.report import Report
from corpora.stream import HEAD_BYTES, Block, Stream
from corpora.table import SAMPLE_ROWS, Table

SUFFIXES = (".jsonl", ".ndjson", ".json")
_START = re.compile(rb'\s*(\[\s*)?\{\s*"(?:[^"\\\n]|\\.)*+"\s*:')
_TOKEN = re.compile(r"[^\s,]")
_LONGEST_TOKEN = len(r"\ud83d\ude00") + 1
_HALF_ESCAPE = re.compile(rb"\\u[dD][89a-fA-F]")
_DECODER = json.JSONDecoder(strict=False, parse_float=str)  # Numbers stay as they were typed.


def holds_json(stream: Stream) -> bool:
    return bool(_START.match(stream.head))


def shards(stream: Stream, request: Request) -> Iterator[Shard]:
    while b"\n" not in stream.head.lstrip() and len(stream.head) < HEAD_BYTES and stream.more():
        pass
    first = stream.head.lstrip().partition(b"\n")[0].strip()
    try:
        value = orjson.loads(first)
        by_line = not isinstance(value, list) and _unwrap(value) is None
        by_line = by_line or stream.head.strip() != first
    except orjson.JSONDecodeError:
        by_line = stream.suffix in SUFFIXES[:2] and first not in (b"{", b"") and first[:1] != b"["
    return _line_shards(stream, request) if by_line else _value_shards(stream, request)


def _line_shards(stream: Stream, request: Request) -> Iterator[Shard]:
    while (
        b"\n" not in stream.head.lstrip() and len(stream.head) <= MAX_RECORD_BYTES and stream.more()
    ):
        pass
    *lines, rest = stream.head.split(b"\n", SAMPLE_ROWS)
    start = b"\n".join([*lines, rest] if stream.ended and len(lines) < SAMPLE_ROWS else lines)
    sample, _ = _read_lines(Block(stream.name, start, stream.line, 1), request, Report())
    if not sample:
        raise too_long(f"{stream.name}, line {stream.line}")
    table = records.lay_out(stream.name, sample, request)
    table.describe("JSON Lines", stream.report)
    yield from stream.shards(partial(_parse_lines, table), request)


def _parse_lines(table: Table, block: Block) -> Batch:
    report = Report()
    found, numbers = _read_lines(block, table.request, report)
    batch = records.batch(table, found, numbers, partial(_line, block.name))
    batch.report += report
    return batch


def _line(name: str, number: int) -> str:
    return f"{name}, line {number}"


def _read_lines(
    block: Block, request: Request, report: Report
) -> tuple[list[Record], Sequence[int]]:
    data = block.read()
    numbers: Sequence[int]
    try:
        values = [orjson.loads(line) for line in io.BytesIO(data)]
        numbers = range(block.line, block.line + len(values))
    except orjson.JSONDecodeError:
        text = decode(data, request.encoding, block.name, report, block.line)
        lines = {n: line for n, line in enumerate(text.split("\n"), block.line) if line.strip()}
        values = [_load(line, block.name, n) for n, line in lines.items()]
        numbers = list(lines)
    if set(map(type, values)) != {dict}:
        values = list(map(_record, values))
    return values, numbers


def _load(line: str, name: str, number: int) -> Any:
    try:
        return orjson.loads(line)
    except orjson.JSONDecodeError:
        pass  # Python's own parser also takes what Python writes: NaN, and halves of characters.
    try:
        return _mend(_DECODER.decode(line.strip().removeprefix("\ufeff").removesuffix(",")))
    except RecursionError:
        raise _too_deep(name, number) from None
    except ValueError as error:
        raise _invalid(name, number, error) from None


def _value_shards(stream: Stream, request: Request) -> Iterator[Shard]:
    table, first = None, 1
    for found in _groups(stream):
        if table is None:
            table = records.lay_out(stream.name, found[:SAMPLE_ROWS], request)
            table.describe("JSON", stream.report)
        numbers = range(first, first + len(found))
        place = partial("{}, record {}".format, stream.name)
        yield stream.shard(partial(records.batch, table, found, numbers, place), request)
        first += len(found)


def _groups(stream: Stream) -> Iterator[list[Record]]:
    """The items of an array, or values that follow one another, a shard's worth at a time."""
    in_array = False
    while stream.fill(max(document.SHARD_BYTES, 2 * len(stream.head))):
        text = stream.head.decode(errors="surrogateescape")
        values, end, in_array = _read_values(text, in_array, stream)
        used = text[:end].encode(errors="surrogateescape")
        if used.decode(errors="replace") != text[:end]:
            note_guess("utf-8", stream.name, stream.report)
            values = _mend(values)
        elif _HALF_ESCAPE.search(used):
            values = _mend(values)
        stream.skip(len(used))
        if values:
            yield list(map(_record, values))
        if len(stream.head) > MAX_RECORD_BYTES:
            raise CorpusError(
                f"{_line(stream.name, stream.line)}: one JSON value is past the limit of "
                f"{MAX_RECORD_BYTES >> 20} MiB; save the records as an array or as JSON Lines."
            )
    if in_array:
        raise _invalid(stream.name, stream.line, ValueError("the array is never closed"))


def _read_values(text: str, in_array: bool, stream: Stream) -> tuple[list[Any], int, bool]:
    """The whole values that the text starts with, their end, and whether that is in an array."""
    values: list[Any] = []
    end = 0
    while token := _TOKEN.search(text, end):
        start = token.start()
        if token[0] == ("]" if in_array else "["):
            in_array, end = not in_array, token.end()
            continue
        try:
            value, stop = _DECODER.raw_decode(text, start)
        except RecursionError:
            raise _too_deep(stream.name, stream.line + text.count("\n", 0, start)) from None
        except ValueError as error:
            at = getattr(error, "pos", start)
            is_cut_off = len(text) - at < _LONGEST_TOKEN or "Unterminated" in str(error)
            if is_cut_off and not stream.ended:
                return values, start, in_array
            raise _invalid(stream.name, stream.line + text.count("\n", 0, at), error) from None
        if len(text) - stop < _LONGEST_TOKEN and not stream.ended:  # A number may go on.
            return values, start, in_array
        items = None if in_array else _unwrap(value)
        values += [value] if items is None else items
        end = stop
    return values, len(text), in_array


def _unwrap(value: Any) -> list[Any] | None:
    """The records inside an object that is a whole table, or None if it is one record."""
    if not isinstance(value, dict) or not value:
        return None
    if isinstance(names := value.get("columns"), list) and isinstance(value.get("data"), list):
        rows = [row for row in value["data"] if isinstance(row, list)]
        if len(rows) == len(value["data"]):
            return [dict(zip(map(str, names), row, strict=False)) for row in rows]
    fields = list(value.values())
    if all(isinstance(field, dict) for field in fields):
        if all(map(str.isdigit, value)):  # {row: {column: value}}
            return fields
        if all(key.isdigit() for key in fields[0]):  # {column: {row: value}}
            return [{name: value[name].get(row) for name in value} for row in fields[0]]
    arrays = [field for field in fields if isinstance(field, list) and field]
    tables = [array for array in arrays if isinstance(array[0], dict)]
    if len(tables) == 1 and not records.has_text(value):
        return tables[0]
    if len(arrays) == len(fields) and len(set(map(len, arrays))) == 1:
        return [dict(zip(value, row, strict=True)) for row in zip(*arrays, strict=True)]
    return None


def _record(value: Any) -> Record:
    """An array is a row with numbered columns, and a bare value is a text."""
    if isinstance(value, list):
        return {str(i): item for i, item in enumerate(value, 1)}
    return value if isinstance(value, dict) else {"text": value}


def _mend(value: Any) -> Any:
    """Replace halves of characters, which no encoding can write, as left by a cut-off emoji."""
    return json.loads(re.sub("[\ud800-\udfff]", "\ufffd", json.dumps(value, ensure_ascii=False)))


def _too_deep(name: str, line: int) -> CorpusError:
    return CorpusError(f"{_line(name, line)}: JSON is nested too deeply to read; flatten it.")


def _invalid(name: str, line: int, error: ValueError) -> CorpusError:
    cause = getattr(error, "msg", str(error)).removesuffix(" at").removesuffix(" starting")
    return CorpusError(f"{_line(name, line)} is not valid JSON ({cause}); mend or remove it.")
