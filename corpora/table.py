"""Rows of cells to documents, for every format that is a table."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from operator import itemgetter
from typing import Any, NamedTuple

from corpora.columns import Columns, Rows, choose, filled, find_header
from corpora.document import Batch, Request
from corpora.errors import CorpusError
from corpora.report import Report

SAMPLE_ROWS = 1000


class Table(NamedTuple):
    name: str
    columns: Columns
    request: Request
    header: Sequence[str] = ()
    delimiter: str = ","
    """What stood between the pieces of a text that has spilled into further cells."""

    def describe(self, form: str, report: Report) -> None:
        names, texts, label, _ = self.columns
        report.formats[self.name] = form
        label_name = None if label is None else names[label]
        report.columns[self.name] = (tuple(names[i] for i in texts), label_name)

    def regular(self, columns: list[list[str]], first: int) -> Batch | None:
        """Documents from whole columns, or None if some row is empty or repeats the header."""
        suspects: set[int] = set()
        at = self.columns.texts[-1]
        if len(columns) > 1 and (not all(columns[at]) or any(map(str.isspace, columns[at]))):
            suspects = {i for i, text in enumerate(columns[at]) if not text.strip()}
        if self.header and self.header[at] in columns[at]:
            suspects |= {i for i, text in enumerate(columns[at]) if text == self.header[at]}
        if any(self._fault([column[i] for column in columns]) for i in suspects):
            return None
        batch = self.assemble(columns.__getitem__, range(first, first + len(columns[0])), Report())
        batch.cells = () if self.request.labelled else list(zip(*columns, strict=True))
        return batch

    def batch(self, rows: list[list[str]], first: int, place: Callable[[int], str]) -> Batch:
        """Documents from rows of any width. `place` says where the row of an index is."""
        report = Report()
        kept, numbers = [], []
        width = len(self.columns.names)
        for i, row in enumerate(rows):
            row = row if len(row) == width else self._fit(row, i, place, report)
            if fault := self._fault(row):
                report.skip(fault, report.first.get(fault) or place(i))
            else:
                kept.append(row)
                numbers.append(first + i)
        batch = self.assemble(lambda i: list(map(itemgetter(i), kept)), numbers, report)
        batch.cells = () if self.request.labelled else kept
        return batch

    def _fault(self, row: list[str]) -> str | None:
        """Why a row is no document. In a table of one column, every row is one."""
        if len(row) == 1:
            return None
        if row == self.header:
            return "a repeated header"
        return None if row[-1].strip() or any(map(str.strip, row)) else "an empty row"

    def assemble(
        self, column: Callable[[int], list[Any]], numbers: Sequence[int], report: Report
    ) -> Batch:
        """Documents from whole columns, which keeps the work for each row out of Python."""
        names, text_columns, label, id_column = self.columns
        texts, *others = map(column, text_columns)
        if others:
            pieces = zip(texts, *others, strict=True)
            texts = ["\n\n".join(filter(str.strip, row)) for row in pieces]
        ids: Sequence[str | int] = () if id_column is None else column(id_column)
        if not ids:
            ids = self.request.ids(self.name, numbers)
        elif "" in ids:
            counted = self.request.ids(self.name, numbers)
            ids = [n if own == "" else own for own, n in zip(ids, counted, strict=True)]
        labels = () if label is None else column(label)
        return Batch(texts, labels, ids, (), () if self.request.labelled else names, report)

    def _fit(
        self, row: list[str], index: int, place: Callable[[int], str], report: Report
    ) -> list[str]:
        width = len(self.columns.names)
        if not any(map(str.strip, row[width:])):
            return row[:width] + [""] * (width - len(row))
        if width - 1 not in self.columns.texts:
            raise CorpusError(
                f"{place(index)}: the row has {filled(row)} cells and the table {width} columns; "
                f"put quotes around a text that holds {self.delimiter!r}, or name every column."
            )
        remark = "text that spilled into unnamed columns was joined up"
        report.note(remark, report.first.get(remark) or place(index))
        return [*row[: width - 1], self.delimiter.join(row[width - 1 : filled(row)])]


def lay_out(name: str, rows: Rows, request: Request, report: Report) -> tuple[Table, int]:
    """The table that starts with these rows, and how many of them come before its data."""
    start, has_header = find_header(rows, request)
    if above := sum(map(bool, map(filled, rows[:start]))):
        report.skip("a row above the header", name, above)
    data = [row for row in rows[start + has_header :] if filled(row)]
    if has_header:
        header = list(rows[start][: filled(rows[start])])
        if len(data) > 1 and all(
            len(row) == len(rows[start]) + 1 and row[0] == str(i) for i, row in enumerate(data, 1)
        ):
            header.insert(0, "")  # R gives its column of row numbers no place in the header.
        names = [cell.strip() for cell in header]
    else:
        # Where rows differ in width it is the text that holds delimiters, so the narrow are right.
        widths = sorted(map(filled, data))
        if widths[len(widths) // 2] > 1:
            widths = [width for width in widths if width > 1]
        header, names = [], [str(i + 1) for i in range(widths[len(widths) // 10])]
    return Table(name, choose(name, names, data, request), request, header), start + has_header


def cell_text(value: object) -> str:
    """A typed value as a delimited file would hold it. Missing values and NaN are empty."""
    if value is None or value != value:
        return ""
    if isinstance(value, bool):
        return "true" if value else "false"
    if isinstance(value, bytes):
        return value.decode(errors="replace")
    if isinstance(value, list | dict):
        import json

        return json.dumps(value, ensure_ascii=False, default=str)
    return str(value)
