"""Records with named, typed fields, as JSON and Parquet hold them."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Sequence
from itertools import chain, repeat
from typing import Any

from corpora.columns import TEXT_NAMES, choose, name_key
from corpora.document import Batch, Request
from corpora.errors import CorpusError
from corpora.report import Report
from corpora.table import Table, cell_text

Record = dict[str, Any]
MAX_FIELDS = 256  # More distinct keys than this are data, such as word counts, and not columns.


def lay_out(name: str, sample: Sequence[Record], request: Request) -> Table:
    counts = Counter(chain.from_iterable(sample))
    common = dict(counts.most_common(MAX_FIELDS))
    # A key that is only another spelling of a commoner one is not a column of its own.
    spelling = {key.strip().casefold(): key for key in reversed(common)}
    names = [key for key in counts if spelling.get(key.strip().casefold()) == key]
    rows = [[cell_text(record.get(key)) for key in names] for record in sample]
    return Table(name, choose(name, names, rows, request), request)


def batch(
    table: Table, records: list[Record], numbers: Sequence[int], place: Callable[[int], str]
) -> Batch:
    """`place` says where the record of a number is."""
    names, texts, label, id_column = table.columns
    report = Report()

    def values(index: int) -> list[Any]:
        return list(map(dict.get, records, repeat(names[index])))

    def cells(index: int) -> list[str]:
        found = values(index)
        return found if set(map(type, found)) == {str} else list(map(cell_text, found))

    def column(index: int) -> list[Any]:
        found = values(index)
        kinds = set(map(type, found))
        if kinds == {str} or (index == id_column and kinds <= {str, int}):
            return found
        if kinds == {int}:
            return list(map(str, found))
        if type(None) in kinds:
            key = name_key(names[index])
            others = [k for k in set().union(*records) if k != names[index] and name_key(k) == key]
            for other in sorted(set(others) - set(names)):
                found = [
                    r.get(other) if v is None else v for r, v in zip(records, found, strict=True)
                ]
        if index == id_column:
            return [value if type(value) is int else cell_text(value) for value in found]
        return [single(value, index, n) for value, n in zip(found, numbers, strict=True)]

    def single(value: object, index: int, number: int) -> str:
        if isinstance(value, list) and not any(isinstance(v, list | dict) for v in value):
            if index == label and len(value) > 1:
                raise CorpusError(f"{place(number)} has {len(value)} labels; keep one of them.")
            return " ".join(map(cell_text, value))
        if isinstance(value, list | dict):
            role = "text" if index in texts else "label"
            raise CorpusError(
                f"{place(number)}: {names[index]!r} holds nested values, not a {role}; "
                f"flatten it, or name another field with --{role}-column."
            )
        return cell_text(value)

    result = table.assemble(column, numbers, report)
    if not table.request.labelled:
        result.cells = list(zip(*map(cells, range(len(names))), strict=True))
        if late := set().union(*records).difference(names):
            report.note("fields that the first records lack are not columns", repr(min(late)))
    return result


def has_text(record: Record) -> bool:
    return any(
        isinstance(value, str) and name_key(key) in TEXT_NAMES[0] for key, value in record.items()
    )
