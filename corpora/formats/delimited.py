"""Tables with a comma, semicolon, tab or bar between their cells."""

from __future__ import annotations

import csv
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from itertools import islice

from corpora.columns import HEADER_WITHIN, filled, find_header, header_score, repeats
from corpora.document import Batch, Request, Shard
from corpora.encoding import decode
from corpora.formats.dialect import CELL_END, Dialect, count_lines
from corpora.report import Report
from corpora.stream import HEAD_BYTES, Block, Stream
from corpora.table import SAMPLE_ROWS, Table, lay_out

DELIMITERS = {"\t": "tab", ",": "comma", ";": "semicolon", "|": "bar"}
SUFFIXES = (".csv", ".tsv", ".tab", ".psv")
_DECLARATION = re.compile(rb'"?sep=([\t -~])"?[,;\t]*\r?\n', re.IGNORECASE)


def _sample(stream: Stream) -> str:
    whole = stream.ended and len(stream.head) <= HEAD_BYTES
    end = len(stream.head) if whole else stream.head.rfind(b"\n", 0, HEAD_BYTES) + 1
    return stream.head[: end or HEAD_BYTES].decode(errors="replace").replace("\r\n", "\n")


def _first_rows(dialect: Dialect, sample: str, count: int = SAMPLE_ROWS) -> list[list[str]]:
    mended = dialect.quote_strays(sample, open_ended=True) if dialect.quotes else sample
    return list(islice(dialect.reader(mended.replace("\r", " "), strict=False), count))


def _is_sound(dialect: Dialect, sample: str) -> bool:
    try:
        list(dialect.reader(sample))
    except csv.Error as error:
        return "end of data" in str(error) and len(sample) > HEAD_BYTES // 8
    return True


def sniff(sample: str, request: Request, delimiter: str | None = None) -> Dialect:
    """The dialect under which the sample has a known header, or else the most regular rows."""

    def merit(dialect: Dialect) -> tuple[int, float]:
        rows = _first_rows(dialect, start, 200)
        cleaned = [row for row in rows if filled(row)] or [[]]
        at, has_header = find_header(rows, request)
        named = header_score(rows[at], request) + (len(rows[at]) > 1) if has_header else 0
        width, count = Counter(map(len, cleaned)).most_common(1)[0]
        split = sum(len(row) > 1 for row in cleaned)
        regular = (count + 2 * split) / (3 * len(cleaned)) if width > 1 else 0
        # Rows with no delimiter in common are one column, which is quoted as commas require.
        return named, regular if regular > 0.7 else 0.1 * (dialect.delimiter == ",")

    start = sample[: HEAD_BYTES // 8]
    candidates = [Dialect("\t", quotes=False), *map(Dialect, DELIMITERS)]
    present = [d for d in candidates if d.delimiter in start or d.delimiter == ","]
    delimiter = delimiter or max(present, key=merit).delimiter
    lines = [line for line in sample.split("\n") if line.strip()]
    split = [line for line in lines[:HEADER_WITHIN] if delimiter in line]
    spaced = bool(split) and all(delimiter + " " in line for line in split)
    spaced = spaced and split[0].count(delimiter) == split[0].count(delimiter + " ")
    dialect = Dialect(delimiter, spaced=spaced)
    if '"' not in sample:
        return dialect
    if not _is_sound(dialect, sample):
        escaped = dialect._replace(backslashes=True)
        if '\\"' in sample and _is_sound(escaped, sample):
            return escaped
    elif delimiter != "\t" or sum(map(bool, map(filled, dialect.reader(sample, False)))) >= len(
        lines
    ):
        return dialect
    # Tab-separated files are often written with no quoting at all: then every line is a row.
    tabs = {line.count("\t") for line in lines}
    return dialect._replace(quotes=delimiter != "\t" or len(tabs) > 1 or tabs == {0})


def holds_table(stream: Stream, request: Request) -> bool:
    """Whether a file whose name does not tell is a table rather than prose."""
    if request.text_columns or _DECLARATION.match(stream.head):
        return True
    sample = _sample(stream)
    dialect = sniff(sample, request)
    rows = _first_rows(dialect, sample)
    at, has_header = find_header(rows, request)
    data = [row for row in rows[at + has_header :] if filled(row)]
    if has_header and header_score(header := rows[at], request):
        fitting = sum(len(row) == len(header) for row in data)
        expected = request.needs_labels or not stream.ended
        if len(header) > 1 and (2 * fitting >= len(data) if data else expected):
            return True
        if (at, header) == (0, ["text"]) and data:
            return True
    if sum(filled(row) > 1 for row in data) < max(2, 0.9 * len(data)):
        return request.needs_labels and has_header and header_score(rows[at], request) > 1
    columns = islice(zip(*(row for row in data if len(row) > 1), strict=False), HEADER_WITHIN)
    labelled = any(all(cells) and repeats(cells) for cells in columns)
    signs = [labelled, dialect.delimiter == "\t"]
    return any(signs) or has_header if request.needs_labels else all(signs)


def shards(stream: Stream, request: Request) -> Iterator[Shard]:
    declared = _DECLARATION.match(stream.head)
    if declared:
        stream.skip(declared.end())
    sample = _sample(stream)
    dialect = sniff(sample, request, declared[1].decode() if declared else None)
    rows = _first_rows(dialect, sample)
    if not any(map(filled, rows)):
        return
    table, before = lay_out(stream.name, rows, request, stream.report)
    table = table._replace(delimiter=dialect.delimiter + " " * dialect.spaced)
    kind = DELIMITERS.get(dialect.delimiter, repr(dialect.delimiter))
    table.describe(
        f"a {kind}-separated table{'' if table.header else ' with no header'}", stream.report
    )
    stream.skip_lines(count_lines(rows[:before]))
    yield from stream.shards(partial(_parse, dialect, table), request, dialect.boundary)


def _parse(dialect: Dialect, table: Table, block: Block) -> Batch:
    data, report = block.read(), Report()
    encoding, width = table.request.encoding, len(table.columns.names)
    if width == 1 and block.is_last:  # Blank lines are empty texts, except at the very end.
        data = data.rstrip(b"\r\n")
    if not data:
        return Batch()
    if flat := dialect.flatten(data, width):
        with suppress(UnicodeDecodeError):
            cells = flat.decode().split(CELL_END)
            if batch := table.regular([cells[i:-1:width] for i in range(width)], block.record):
                return batch
    text = decode(data, encoding, block.name, report, block.line)
    rows = dialect.rows(text, block.name, block.line, report)
    batch = table.batch(
        rows, block.record, lambda i: f"{block.name}, line {block.line + count_lines(rows[:i])}"
    )
    batch.report += report
    return batch
