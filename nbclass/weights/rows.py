"""A row of values for each feature, sparse in the labels, and the one loop that adds rows up."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from bncore.jit import AHEAD, inline, kernel, prefetch, zeros

from .index import UNKNOWN

# A row with a third of the labels is filled out with zeros, and added without looking at labels.
DENSE_SHARE = 1 / 3


class Rows(NamedTuple):
    """A row as long as the list of labels has them all, in order.

    The indices are unsigned, which spares compiled loops the check for negative ones.
    """

    starts: NDArray[np.uint32]  # (features + 1,)
    labels: NDArray[np.unsignedinteger[Any]]
    values: NDArray[Any]


@inline
def add_rows(
    total: NDArray[Any],
    found: NDArray[np.int32],
    start: int,
    stop: int,
    rows: Rows,
    factors: NDArray[Any] | None = None,
) -> None:
    """Add the rows `found[start:stop]`, each times its factor, asking ahead for their memory."""
    starts, labels, values = rows
    for at in range(start, stop):
        if at + 2 * AHEAD < len(found):
            prefetch(starts, found[at + 2 * AHEAD])
            prefetch(values, starts[found[at + AHEAD]])
            prefetch(labels, starts[found[at + AHEAD]])
        if found[at] != UNKNOWN:
            first, last = starts[found[at]], starts[found[at] + 1]
            factor = 1 if factors is None else factors[at]
            if last - first == len(total):
                for label in range(len(total)):
                    total[label] += factor * values[first + label]
            else:
                for entry in range(first, last):
                    total[labels[entry]] += factor * values[entry]


@kernel(steps=lambda starts, labels, *_: 3 * len(labels))
def rows_of(
    starts: NDArray[np.int64],
    labels: NDArray[np.int32],
    values: NDArray[Any],
    width: int,
    kind: Any,
) -> Rows:
    """The rows of some sparse entries, with values of one `kind`."""
    places = zeros(len(starts), np.uint32)
    for row in range(len(starts) - 1):
        length = starts[row + 1] - starts[row]
        places[row + 1] = places[row] + (width if length >= DENSE_SHARE * width else length)
    rows = Rows(places, zeros(places[-1], np.uint32), zeros(places[-1], kind))
    for row in range(len(starts) - 1):
        dense = places[row + 1] - places[row] == width
        for entry in range(starts[row], starts[row + 1]):
            at = places[row] + (labels[entry] if dense else entry - starts[row])
            rows.labels[at], rows.values[at] = labels[entry], values[entry]
    return rows


@kernel(steps=lambda found, label, rows, width: len(found) * min(width, 30))
def column(found: NDArray[np.int32], label: int, rows: Rows, width: int) -> NDArray[np.float64]:
    """One label's value in each of some rows."""
    values, whole = zeros(len(found), np.float64), zeros(width, np.float64)
    for at in range(len(found)):
        whole[label] = 0.0
        add_rows(whole, found, at, at + 1, rows)
        values[at] = whole[label]
    return values
