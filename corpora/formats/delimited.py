"""Tables with a comma, semicolon, tab or bar between their cells."""

from __future__ import annotations

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from functools import partial
from itertools import islice
from typing import NamedTuple

from corpora.columns import HEADER_WITHIN, filled, find_header, header_score
from corpora.document import Batch, Request, Shard
from corpora.encoding import decode
from corpora.errors import MAX_RECORD_BYTES, CorpusError
from corpora.report import Report
from corpora.stream import HEAD_BYTES, Block, Stream, after_last_line
from corpora.table import SAMPLE_ROWS, Table, lay_out

DELIMITERS = {"\t": "tab", ",": "comma", ";": "semicolon", "|": "bar"}
SUFFIXES = (".csv", ".tsv", ".tab", ".psv")
_DECLARATION = re.compile(rb'"?sep=([\t -~])"?[,;\t]*\r?\n', re.IGNORECASE)


class Dialect(NamedTuple):
    delimiter: str
    quotes: bool = True
    spaced: bool = False
    """A space follows each delimiter."""
    backslashes: bool = False
    """A quote inside quotes is escaped, as Spark and MySQL do it, and not doubled."""

    def reader(self, text: str, strict: bool = True) -> Iterator[list[str]]:
        if not self.quotes:
            return (line.split(self.delimiter) for line in text.removesuffix("\n").split("\n"))
        # The limit is the whole process's, so it is only ever raised.
        csv.field_size_limit(max(csv.field_size_limit(), 4 * MAX_RECORD_BYTES))
        if self.backslashes:
            text = re.sub(self._quoted(), _double_quotes, text)
        lines = io.StringIO(text, newline="\n" if strict else "")
        return csv.reader(
            lines, delimiter=self.delimiter, skipinitialspace=self.spaced, strict=strict
        )

    def rows(self, text: str, name: str, line: int, report: Report) -> list[list[str]]:
        try:
            return list(self.reader(text))
        except csv.Error:
            report.note("quotes that do not enclose a whole cell were kept as text", name)
        rows: list[list[str]] = []
        try:
            rows.extend(self.reader(self._quote_strays(text)))
        except csv.Error:
            raise CorpusError(
                f"{name}, line {line + _lines(rows)}: a quote is left open, or a line break stands "
                'outside quotes; put the cell in quotes, and double ("") each quote inside it.'
            ) from None
        return rows

    def boundary(self, data: bytes) -> tuple[int, int]:
        """The end of the last whole row, found without parsing what is not in quotes."""
        end = data.rfind(b"\n") + 1
        if not self.quotes or b'"' not in data:
            return after_last_line(data)
        pieces = re.split(f"({self._quoted(open_ended=True)})".encode(), memoryview(data)[:end])
        rows = b"".join(pieces[::2]).count(b"\n")
        while rows and b"\n" not in pieces[-1]:
            end -= len(pieces.pop()) + len(pieces.pop())
        return (end - len(pieces[-1]) + pieces[-1].rfind(b"\n") + 1 if rows else 0), rows

    def _quoted(self, open_ended: bool = False) -> str:
        """The pattern of a cell in quotes. It starts with the quote, which is quick to find."""
        d = re.escape(self.delimiter)
        opening = rf'(?<![^{d}\n]) *+"' if self.spaced else rf'"(?<![^{d}\n]")'
        inside = r'[^"\\]*+(?:\\[\s\S][^"\\]*+)*+' if self.backslashes else '[^"]*+(?:""[^"]*+)*+'
        closing = rf'"(?![^{d}\r\n])'
        return opening + inside + (rf"(?:{closing}|\Z)" if open_ended else closing)

    def _quote_strays(self, text: str) -> str:
        """Put proper quotes around cells such as `"Hello" she said`.

        A quote without a partner is taken for text only between tabs. Elsewhere it more likely
        opens a cell of several lines, whose other lines must not pass for rows.
        """
        d = re.escape(self.delimiter)
        stray = r'"[^\t\n]*+' if self.delimiter == "\t" else rf'(?:"[^"\n]*+"[^"{d}\n]*+)++'
        pattern = rf"{self._quoted()}|(?<![^{d}\n]){' *+' * self.spaced}({stray})(?![^{d}\n])"
        return re.sub(
            pattern, lambda m: '"' + m[1].replace('"', '""') + '"' if m[1] else m[0], text
        )


def _double_quotes(cell: re.Match[str]) -> str:
    return re.sub(r'\\(["\\])', lambda m: '""' if m[1] == '"' else m[1], cell[0])


def _lines(rows: list[list[str]]) -> int:
    return len(rows) + sum(cell.count("\n") for row in rows for cell in row)


def _sample(stream: Stream) -> str:
    whole = stream.ended and len(stream.head) <= HEAD_BYTES
    end = len(stream.head) if whole else stream.head.rfind(b"\n", 0, HEAD_BYTES) + 1
    return stream.head[: end or HEAD_BYTES].decode(errors="replace").replace("\r\n", "\n")


def _first_rows(dialect: Dialect, sample: str, count: int = SAMPLE_ROWS) -> list[list[str]]:
    mended = dialect._quote_strays(sample) if dialect.quotes else sample
    return list(islice(dialect.reader(mended.replace("\r", " "), strict=False), count))


def _is_sound(dialect: Dialect, sample: str) -> bool:
    try:
        list(dialect.reader(sample))
    except csv.Error as error:
        return "end of data" in str(error) and len(sample) > HEAD_BYTES // 8
    return True


def sniff(sample: str, request: Request, delimiter: str | None = None) -> Dialect:
    """The dialect under which the sample has a known header, or else the most regular rows."""

    def merit(delimiter: str) -> tuple[int, float]:
        rows = _first_rows(Dialect(delimiter, quotes=delimiter != "\t"), start, 200)
        cleaned = [row for row in rows if filled(row)] or [[]]
        at, has_header = find_header(rows, request)
        named = header_score(rows[at], request) + (len(rows[at]) > 1) if has_header else 0
        width, count = Counter(map(len, cleaned)).most_common(1)[0]
        split = sum(len(row) > 1 for row in cleaned)
        regular = (count + 2 * split) / (3 * len(cleaned)) if width > 1 else 0
        # Rows with no delimiter in common are one column, which is quoted as commas require.
        return named, regular if regular > 0.7 else 0.1 * (delimiter == ",")

    start = sample[: HEAD_BYTES // 8]
    delimiter = delimiter or max([d for d in DELIMITERS if d in start or d == ","], key=merit)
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
    if has_header and len(rows[at]) > 1 and (score := header_score(rows[at], request)):
        fitting = sum(len(row) == len(rows[at]) for row in data)
        if score > 1 or 2 * fitting >= len(data):
            return True
    if sum(filled(row) > 1 for row in data) < max(2, 0.9 * len(data)):
        return False
    if request.needs_labels:
        return True
    columns = islice(zip(*data, strict=False), HEADER_WITHIN)
    labelled = any(all(cells) and 2 * len(set(cells)) <= len(cells) for cells in columns)
    return dialect.delimiter == "\t" and labelled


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
    stream.skip_lines(_lines(rows[:before]))
    yield from stream.shards(partial(_parse, dialect, table), request, dialect.boundary)


def _parse(dialect: Dialect, table: Table, block: Block) -> Batch:
    report = Report()
    text = decode(block.read(), table.request.encoding, block.name, report, block.line)
    rows = dialect.rows(text, block.name, block.line, report)
    batch = table.batch(
        rows, block.record, lambda i: f"{block.name}, line {block.line + _lines(rows[:i])}"
    )
    batch.report += report
    return batch
