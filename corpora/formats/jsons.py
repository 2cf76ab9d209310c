"""JSON Lines, and JSON: an array of records, or the shapes that pandas and web APIs write."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any

import orjson

from corpora import document
from corpora.document import Batch, Request, Shard
from corpora.encoding import decode
from corpora.errors import MAX_JSON_DEPTH, MAX_RECORD_BYTES, CorpusError, too_long
from corpora.formats import records
from corpora.formats.records import Record
from corpora.report import Report
from corpora.stream import HEAD_BYTES, Block, Stream
from corpora.table import SAMPLE_ROWS, Table

SUFFIXES = (".jsonl", ".ndjson", ".json")
_START = re.compile(rb'\s*(\[\s*)?\{\s*"(?:[^"\\\n]|\\.)*+"\s*:')
_BETWEEN = re.compile(r"[\s,]*")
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
        values = list(map(orjson.loads, data.removesuffix(b"\n").split(b"\n")))
        numbers = range(block.line, block.line + len(values))
    except orjson.JSONDecodeError:
        text = decode(data, request.encoding, block.name, report, block.line)
        lines = {n: line for n, line in enumerate(text.split("\n"), block.line) if line.strip()}
        values = [_load(line, block.name, n) for n, line in lines.items()]
        numbers = list(lines)
    if data.count(b"{") + data.count(b"[") - len(values) >= MAX_JSON_DEPTH - 1:
        for value, number in zip(values, numbers, strict=True):
            _check_depth(value, block.name, number)
    if set(map(type, values)) != {dict}:
        values = [_record(v, _line(block.name, n)) for v, n in zip(values, numbers, strict=True)]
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
    for found in _groups(stream, request):
        if table is None:
            table = records.lay_out(stream.name, found[:SAMPLE_ROWS], request)
            table.describe("JSON", stream.report)
        numbers = range(first, first + len(found))
        place = partial("{}, record {}".format, stream.name)
        yield stream.shard(partial(records.batch, table, found, numbers, place), request)
        first += len(found)


def _groups(stream: Stream, request: Request) -> Iterator[list[Record]]:
    """The items of an array, or values that follow one another, a shard's worth at a time."""
    stream.skip(len(stream.head) - len(stream.head.lstrip()))
    in_array = stream.head.startswith(b"[")
    stream.skip(in_array)
    while True:
        stream.fill(max(document.SHARD_BYTES, 2 * len(stream.head)))
        text = stream.head.decode(errors="surrogateescape")
        end, line, found = 0, stream.line, []
        while (start := _BETWEEN.match(text, end).end()) < len(text):  # type: ignore[union-attr]
            if text[start] in ("]" if in_array else "["):
                in_array, end = not in_array, start + 1
                continue
            try:
                value, stop = _DECODER.raw_decode(text, start)
            except RecursionError:
                raise _too_deep(stream.name, line + text.count("\n", 0, start)) from None
            except ValueError as error:
                at = getattr(error, "pos", start)
                # A value that the end of the head cuts off fails on the head's last line.
                if stream.ended or (text.find("\n", at) >= 0 and "Unterminated" not in str(error)):
                    raise _invalid(stream.name, line + text.count("\n", 0, at), error) from None
                break
            if stop == len(text) and not stream.ended:
                break
            place = _line(stream.name, line)
            if _check_depth(value, stream.name, line + 0) or "\\ud" in text[start:stop].lower():
                value = _mend(value)
            items = None if in_array else _unwrap(value)
            found += [_record(item, place) for item in ([value] if items is None else items)]
            end = stop
        stream.skip(len(text[:end].encode(errors="surrogateescape")))
        if found:
            yield found
        if stream.ended:
            break
        if len(stream.head) > MAX_RECORD_BYTES:
            raise CorpusError(
                f"{_line(stream.name, stream.line)}: one JSON value is past the limit of "
                f"{MAX_RECORD_BYTES >> 20} MiB; save the records as an array or as JSON Lines."
            )
    if in_array:
        raise _invalid(stream.name, stream.line, ValueError("the array is never closed"))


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


def _record(value: Any, place: str) -> Record:
    if isinstance(value, dict):
        return value
    if isinstance(value, list):
        return {str(i): item for i, item in enumerate(value, 1)}
    if isinstance(value, str) or value is None:
        return {"text": value}
    raise CorpusError(f'{place}: {value!r} is not a record; write each as {{"text": ...}}.')


def _mend(value: Any) -> Any:
    """Replace halves of characters, which no encoding can write, as left by a cut-off emoji."""
    return json.loads(re.sub("[\ud800-\udfff]", "\ufffd", json.dumps(value, ensure_ascii=False)))


def _check_depth(value: Any, name: str, line: int) -> None:
    level = [value]
    for _ in range(MAX_JSON_DEPTH + 1):
        nested = [item for item in level if isinstance(item, dict | list)]
        if not nested:
            return
        level = [v for item in nested for v in (item.values() if isinstance(item, dict) else item)]
    raise _too_deep(name, line)


def _too_deep(name: str, line: int) -> CorpusError:
    return CorpusError(
        f"{_line(name, line)}: JSON is nested past the limit of {MAX_JSON_DEPTH} levels; flatten it."
    )


def _invalid(name: str, line: int, error: ValueError) -> CorpusError:
    cause = getattr(error, "msg", str(error)).removesuffix(" at").removesuffix(" starting")
    return CorpusError(f"{_line(name, line)} is not valid JSON ({cause}); mend or remove it.")
