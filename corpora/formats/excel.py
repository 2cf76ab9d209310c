"""Excel and OpenDocument workbooks."""

from __future__ import annotations

import io
from collections.abc import Iterator
from functools import partial

from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

from corpora.columns import filled, find_header, header_score
from corpora.document import Batch, Request, Shard
from corpora.errors import CorpusError, damaged
from corpora.stream import Stream
from corpora.table import SAMPLE_ROWS, cell_text, lay_out

ROWS_A_SHARD = 20_000


def shards(stream: Stream, data: bytes, request: Request) -> Iterator[Shard]:
    """Read every sheet whose header is that of the likeliest one, and name the others."""
    sheets = _sheets(stream, data)
    if not sheets:
        return
    headers = {title: _header(rows, request) for title, rows in sheets.items()}
    best = max(sheets, key=lambda t: (header_score(headers[t], request), len(sheets[t])))
    alike = [
        t for t in sheets if t == best or (headers[t] and set(headers[t]) == set(headers[best]))
    ]
    request = request._replace(among_others=request.among_others or len(alike) > 1)
    for title, rows in sheets.items():
        name = f"{stream.name}[{title}]" if len(sheets) > 1 else stream.name
        if title not in alike:
            stream.report.skip("a sheet with other columns", name)
            continue
        table, before = lay_out(name, rows[:SAMPLE_ROWS], request, stream.report)
        table.describe("a spreadsheet", stream.report)
        for start in range(before, len(rows), ROWS_A_SHARD):
            part, place = rows[start : start + ROWS_A_SHARD], partial(_place, name, start)
            yield stream.shard(partial(table.batch, part, start - before + 1, place), request)
    yield stream.shard(Batch, request)  # It reports the sheets skipped after the last one read.


def _sheets(stream: Stream, data: bytes) -> dict[str, list[list[str]]]:
    name, sheets = stream.name, {}
    try:
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        for about in book.sheets_metadata:
            if about.visible != SheetVisibleEnum.Visible:
                stream.report.skip("a hidden sheet", f"{name}[{about.name}]")
            else:
                sheet = book.get_sheet_by_name(about.name, load_merged_cells=False)
                above: list[list[str]] = [[] for _ in range(sheet.start[0] if sheet.start else 0)]
                sheets[about.name] = above + [list(map(_cell, row)) for row in sheet.to_python()]
    except CalamineError as error:
        if "password" in str(error).lower():
            raise CorpusError(f"{name} has a password; save a copy without one.") from None
        raise damaged(name, error) from None
    return {title: rows for title, rows in sheets.items() if any(map(filled, rows))}


def _cell(value: object) -> str:
    """A workbook stores every number as a float, and shows 1.0 as 1."""
    return cell_text(int(value) if isinstance(value, float) and value.is_integer() else value)


def _header(rows: list[list[str]], request: Request) -> list[str]:
    at, has_header = find_header(rows[:SAMPLE_ROWS], request)
    return [cell.strip().casefold() for cell in rows[at] if cell] if has_header else []


def _place(name: str, start: int, index: int) -> str:
    return f"{name}, sheet row {start + index + 1}"
