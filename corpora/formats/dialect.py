"""How delimited text divides into rows and cells."""

from __future__ import annotations

import csv
import io
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from corpora.errors import MAX_RECORD_BYTES, CorpusError
from corpora.report import Report
from corpora.stream import after_last_line

CELL_END = "\x1f"  # ASCII's unit separator; text that has it is left to the csv module.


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
            rows.extend(self.reader(self.quote_strays(text)))
        except csv.Error:
            raise CorpusError(
                f"{name}, line {line + count_lines(rows)}: a quote is left open, or a carriage "
                'return is outside quotes; put the cell in quotes, and double ("") those inside it.'
            ) from None
        return rows

    def flatten(self, data: bytes, width: int) -> bytes | None:
        """Unquote the cells and end each with CELL_END, or give None unless all rows are regular.

        A few passes over the whole block take a third of the csv module's time.
        """
        delimiter, cell_end = self.delimiter.encode(), CELL_END.encode()
        if self.spaced or self.backslashes or cell_end in data:
            return None
        pieces = data.split(b'"') if self.quotes else [data]
        outside = b'"'.join(pieces[::2])
        if len(pieces) % 2 == 0 or (self.quotes and self._has_strays(outside)):
            return None
        shape = outside.translate(None, bytes(set(range(256)) - {*delimiter, *b"\r\n"}))
        line_end = b"\r\n" if b"\r" in shape else b"\n"
        if not data.endswith(b"\n"):
            outside, shape = outside + line_end, shape + line_end
        if shape != (delimiter * (width - 1) + line_end) * shape.count(b"\n"):
            return None
        outside = outside.replace(b"\r", b"")
        outside = outside.translate(bytes.maketrans(delimiter + b"\n", 2 * cell_end))
        pieces[0], *between = outside.split(b'"') if self.quotes else [outside]
        # Nothing between two quoted stretches is a doubled quote.
        pieces[2::2] = [piece or b'"' for piece in between]
        flat = b"".join(pieces)
        return flat.replace(b"\r\n", b"\n") if b"\r" in flat else flat

    def boundary(self, data: bytes) -> tuple[int, int]:
        """The end of the last whole row, and the number of rows, found by the quotes alone."""
        if not self.quotes or b'"' not in data:
            return after_last_line(data)
        # Pieces are outside and inside quotes by turns; `gap` bytes are lost between two.
        end, pieces, gap = len(data), data.split(b'"'), 1
        outside = b'"'.join(pieces[::2]) + b'"' * (len(pieces) % 2 == 0)
        if self.spaced or self.backslashes or self._has_strays(outside):
            end, gap = data.rfind(b"\n") + 1, 0
            pieces = re.split(f"({self._quoted(open_ended=True)})".encode(), data[:end])
            outside = b"".join(pieces[::2])
        if not (rows := outside.count(b"\n")):
            return 0, 0
        while len(pieces) % 2 == 0 or b"\n" not in pieces[-1]:
            end -= len(pieces.pop()) + gap
        return end - len(pieces[-1]) + pieces[-1].rfind(b"\n") + 1, rows

    def _has_strays(self, outside: bytes) -> bool:
        """Whether a quoted stretch, which `outside` shows as one quote, is not a whole cell."""
        other = rf'[^{re.escape(self.delimiter)}\n"]'
        return bool(re.search(rf'"(?:(?<={other}")|(?!\r){other})'.encode(), outside))

    def _quoted(self, open_ended: bool = False) -> str:
        """The pattern of a cell in quotes. It starts with the quote, which is quick to find."""
        d = re.escape(self.delimiter)
        opening = rf'(?<![^{d}\n]) *+"' if self.spaced else rf'"(?<![^{d}\n]")'
        inside = r'[^"\\]*+(?:\\[\s\S][^"\\]*+)*+' if self.backslashes else '[^"]*+(?:""[^"]*+)*+'
        closing = rf'"(?![^{d}\r\n])'
        return opening + inside + (rf"(?:{closing}|\Z)" if open_ended else closing)

    def quote_strays(self, text: str, open_ended: bool = False) -> str:
        """Put proper quotes around cells such as `"Hello" she said`.

        A quote without a partner is taken for text only between tabs. Elsewhere it more likely
        opens a cell of several lines, whose other lines must not pass for rows.
        """
        d = re.escape(self.delimiter)
        stray = r'"[^\t\n]*+' if self.delimiter == "\t" else rf'(?:"[^"\n]*+"[^"{d}\n]*+)++'
        quoted = self._quoted(open_ended)  # A sample may stop in the middle of a cell.
        pattern = rf"{quoted}|(?<![^{d}\n]){' *+' * self.spaced}({stray})(?![^{d}\n])"
        return re.sub(
            pattern, lambda m: '"' + m[1].replace('"', '""') + '"' if m[1] else m[0], text
        )


def _double_quotes(cell: re.Match[str]) -> str:
    return re.sub(r'\\(["\\])', lambda m: '""' if m[1] == '"' else m[1], cell[0])


def count_lines(rows: Sequence[Sequence[str]]) -> int:
    return len(rows) + sum(cell.count("\n") for row in rows for cell in row)
