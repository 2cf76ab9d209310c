"""One column of a user's table, in a form that no longer depends on what held it."""

from dataclasses import dataclass, replace
from datetime import UTC, date, datetime, timedelta
from decimal import Decimal
from functools import cached_property
from numbers import Real
from typing import Any, Literal, Self

import numpy as np
from numpy.typing import NDArray

from bncore.rows import is_gap
from bncore.tables import MISSING, Floats

# What the values are. "category" is a data frame's own dtype; "other" is strings, or a mixture.
Form = Literal["number", "boolean", "time", "category", "other"]

# Whole numbers up to this size are taken for codes: the days of a month still are, ages are not.
LARGEST_CODE = 31
CODES = np.arange(-LARGEST_CODE, LARGEST_CODE + 1)
CELLS_AT_ONCE = 1 << 16  # a block that stays in the processor's cache while it is turned over
LARGEST_NUMBER = 1e100  # whose square leaves room for sums and small variances

_FORMS: dict[Form, tuple[type, ...]] = {
    "boolean": (bool, np.bool_),
    "time": (date, timedelta, np.datetime64, np.timedelta64),
    "number": (Real, Decimal, np.bool_),
}


@dataclass(frozen=True)
class Cells:
    """Row i holds `values[codes[i]]`, or nothing. Without codes it holds `values[i]`, or NaN."""

    form: Form
    values: NDArray[Any]
    codes: NDArray[Any] | None = None

    def __len__(self) -> int:
        return len(self.values if self.codes is None else self.codes)

    def where(self, rows: NDArray[np.bool_]) -> Self:
        if self.codes is None:
            return replace(self, values=self.values[rows])
        return replace(self, codes=self.codes[rows])

    @cached_property
    def levels(self) -> tuple[list[Any], NDArray[Any]]:
        """Distinct values, of which some may not occur, and each row's place among them."""
        if self.codes is not None:
            return self.values.tolist(), self.codes
        values, codes = np.unique(self.values, return_inverse=True)
        seen = values == values
        return values[seen].tolist(), np.where(seen[codes], codes, MISSING)

    @cached_property
    def occurring(self) -> list[Any]:
        """The distinct values that some row holds."""
        values, codes = self.levels
        found = np.bincount(codes - MISSING, minlength=len(values) + 1)[1:]
        return [values[i] for i in np.flatnonzero(found).tolist()]

    def mapped(self, results: Any, gap: Any, dtype: Any) -> NDArray[Any]:
        """Each row's result, given one for each of `levels` and one for a gap."""
        return np.array([*results, gap], dtype).take(self.levels[1])

    def numbers(self, name: object, time: bool) -> Floats:
        """The cells as measurements, with NaN for a gap. Times are in days."""
        try:
            if self.codes is None and (self.form == "number" or time):
                numbers = _days(self.values) if self.form == "time" else self.values.astype(float)
            else:
                used = {v: _day(v) if time else float(v) for v in self.occurring}
                numbers = self.mapped(map(used.get, self.levels[0]), np.nan, np.float64)
        except (TypeError, ValueError, OverflowError) as error:
            raise ValueError(
                f"Column {name!r} must hold {'times' if time else 'numbers'} ({error}): "
                "correct that cell, or make it None."
            ) from None
        if (np.abs(numbers) > LARGEST_NUMBER).any():
            raise ValueError(
                f"Column {name!r} holds infinity, or a number past {LARGEST_NUMBER:.0e}: "
                "make it NaN if it was not observed."
            )
        return numbers


def of_array(array: NDArray[Any]) -> list[Cells]:
    """The columns of an array, (rows, columns)."""
    kind = array.dtype.kind
    if kind == "c":
        raise ValueError("Complex data not supported: give the two parts as columns of their own.")
    if kind == "b":
        return [Cells("boolean", np.array([False, True]), c) for c in array.T.astype(np.int8, "C")]
    if kind in "mM":
        return [Cells("time", column) for column in array.astype(f"{kind}8[us]").T]
    if kind not in "iuf":
        return [of_objects(column.tolist()) for column in array.T]
    codes, small = _as_codes(array)
    return [
        Cells("number", CODES, codes[j]) if small[j] else Cells("number", array[:, j])
        for j in range(array.shape[1])
    ]


def of_objects(cells: list[Any]) -> Cells:
    """A column of anything hashable."""
    try:
        places = dict.fromkeys(cells, MISSING)
    except TypeError as error:
        raise TypeError(
            f"A cell's argument must be a string, a number, a time or None ({error})."
        ) from None
    values = [value for value in places if not is_gap(value)]
    places.update(zip(values, range(len(values)), strict=True))
    return of_levels(values, np.fromiter(map(places.__getitem__, cells), np.int32, len(cells)))


def of_levels(values: list[Any], codes: NDArray[Any], form: Form | None = None) -> Cells:
    """A column from its distinct values and each row's code."""
    types = set(map(type, values))
    fitting = (f for f, kinds in _FORMS.items() if all(issubclass(t, kinds) for t in types))
    form = form or (next(fitting, "other") if values else "number")
    if form == "number":
        values = [int(value) if is_code(value) else value for value in values]
    if any(issubclass(t, np.generic) for t in types) and form != "time":
        values = [value.item() if isinstance(value, np.generic) else value for value in values]
    return Cells(form, np.fromiter(values, object, len(values)), codes)


def is_code(value: Any) -> bool:
    """Whether a number is whole and small."""
    return bool(abs(value) <= LARGEST_CODE and value == int(value))


def _as_codes(array: NDArray[Any]) -> tuple[NDArray[np.int8], NDArray[np.bool_]]:
    """Places in `CODES`, (columns, rows), and which columns hold nothing but those and NaN."""
    rows, columns = array.shape
    codes, small = np.empty((columns, rows), np.int8), np.ones(columns, bool)
    step = CELLS_AT_ONCE // columns + 1
    with np.errstate(invalid="ignore"):
        for start in range(0, rows, step):
            block = array[start : start + step]
            whole = block.astype(np.int8)
            places = whole + np.int8(LARGEST_CODE)
            fits = (whole == block) & (places.view(np.uint8) < len(CODES))
            if array.dtype.kind == "f":
                gaps = np.isnan(block)
                fits |= gaps
                places |= -gaps.view(np.int8)  # every bit set is MISSING
            if not fits.all():
                small &= fits.all(axis=0)
                if not small.any():
                    break
            codes[:, start : start + step] = places.T
    return codes, small


def _days(times: Any) -> Any:
    """Days since 1970, or in a duration."""
    spans = times - np.datetime64(0, "D") if times.dtype.kind == "M" else times
    return spans / np.timedelta64(1, "D")


def _day(value: Any) -> float:
    if isinstance(value, str):
        value = datetime.fromisoformat(value)
    if isinstance(value, timedelta | np.timedelta64):
        return float(_days(np.timedelta64(value)))
    if isinstance(value, datetime) and value.tzinfo:
        value = value.astimezone(UTC).replace(tzinfo=None)
    return float(value if isinstance(value, Real) else _days(np.datetime64(value)))
