"""Weights, derived from counts, and the one scorer that every kind of model shares.

    ln P(text | label) = base[label] + the sum over groups of
        (the sum over the group's known features of values[feature, label] + offsets[group, label])
        / (1 + the group's known features) ** damping

up to a term that is the same for every label. A feature that a label never had has the value 0,
which is what keeps the weights as sparse as the counts.
"""

from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from bncore.jit import empty, inline, kernel, prefetch, zeros
from nbclass.counts.table import Table
from nbclass.features.keys import GROUP, GROUPS, Bags

from .index import AHEAD, UNKNOWN, Index, find

Floats = NDArray[np.float64]

# A row with a third of the labels is filled out with zeros, and added without looking at labels.
DENSE_SHARE = 1 / 3


class Rows(NamedTuple):
    """Each feature's values. A row as long as the list of labels has them all, in order."""

    starts: NDArray[np.int64]  # (features + 1,)
    labels: NDArray[np.int32]
    values: NDArray[Any]


class Weights(NamedTuple):
    lookup: Index
    rows: Rows
    offsets: Floats  # (GROUPS, labels)
    base: Floats  # (2, labels) for a text with no known feature, and for any other
    damping: float = 0.0
    repeated: bool = False  # whether a feature counts each time that it occurs

    @classmethod
    def of(
        cls, table: Table, values: NDArray[Any], offsets: Floats, base: Floats, **how: Any
    ) -> Self:
        """Weights with a value for each entry of a table."""
        starts, width = table.rows(), base.shape[1]
        rows = _fill_out(Rows(starts, table.labels, values), width, values.dtype.type)
        return cls(Index.of(table.keys[starts[:-1]]), rows, offsets, base, **how)

    def score(self, bags: Bags) -> tuple[Floats, NDArray[np.bool_]]:
        """Each document's log likelihoods, (documents, labels), and whether it had evidence."""
        return _score(bags, find(bags.keys, self.lookup), *self[1:])

    def shares(self, bags: Bags, label: int, rival: int) -> Floats:
        """What each feature of one document adds to the log odds of a label against a rival."""
        rows, groups = find(bags.keys, self.lookup), bags.keys & GROUP
        known = rows != UNKNOWN
        scales = (1.0 + np.bincount(groups[known], minlength=GROUPS)) ** -self.damping
        values = _value(rows, label, self.rows, self.base.shape[1])
        values -= _value(rows, rival, self.rows, self.base.shape[1])
        values += (self.offsets[:, label] - self.offsets[:, rival])[groups]
        values *= known * scales[groups] * (bags.repeats if self.repeated else 1)
        return values


@kernel(steps=lambda rows, *_: 3 * len(rows.values))
def _fill_out(sparse: Rows, width: int, kind: Any) -> Rows:
    starts = zeros(len(sparse.starts), np.int64)
    for row in range(len(starts) - 1):
        length = sparse.starts[row + 1] - sparse.starts[row]
        starts[row + 1] = starts[row] + (width if length >= DENSE_SHARE * width else length)
    labels, values = zeros(starts[-1], np.int32), zeros(starts[-1], kind)
    for row in range(len(starts) - 1):
        dense = starts[row + 1] - starts[row] == width
        for entry in range(sparse.starts[row], sparse.starts[row + 1]):
            at = starts[row] + (sparse.labels[entry] if dense else entry - sparse.starts[row])
            labels[at], values[at] = sparse.labels[entry], sparse.values[entry]
    return Rows(starts, labels, values)


@inline
def _add_row(total: Floats, scale: float, row: int, rows: Rows) -> None:
    start, stop = rows.starts[row], rows.starts[row + 1]
    values = rows.values[start:stop]
    if len(values) == len(total):
        for label in range(len(values)):
            total[label] += scale * values[label]
    else:
        labels = rows.labels[start:stop]
        for at in range(len(values)):
            total[labels[at]] += scale * values[at]


@kernel(steps=lambda bags, found, rows, offsets, *_: len(found) * (4 + min(offsets.shape[1], 30)))
def _score(
    bags: Bags,
    found: NDArray[np.int32],
    rows: Rows,
    offsets: Floats,
    base: Floats,
    damping: float,
    repeated: bool,
) -> tuple[Floats, NDArray[np.bool_]]:
    documents, width = len(bags.bounds) - 1, base.shape[1]
    scores, evidence = empty((documents, width), np.float64), zeros(documents, np.bool_)
    total, known, scales = (
        empty(width, np.float64),
        empty(GROUPS, np.int64),
        empty(GROUPS, np.float64),
    )
    occurrences = empty(GROUPS, np.int64)
    for document in range(documents):
        start, stop = bags.bounds[document], bags.bounds[document + 1]
        for group in range(GROUPS):
            known[group] = occurrences[group] = 0
        for at in range(start, stop):
            prefetch(rows.starts, found[at])
            group, is_known = bags.keys[at] & GROUP, found[at] != UNKNOWN
            known[group] += is_known
            occurrences[group] += is_known * (bags.repeats[at] if repeated else 1)
            evidence[document] |= is_known
        for label in range(width):
            total[label] = base[int(evidence[document]), label]
        for group in range(GROUPS):
            if known[group]:
                scales[group] = (1.0 + known[group]) ** -damping
                for label in range(width):
                    total[label] += scales[group] * occurrences[group] * offsets[group, label]
        for at in range(start, stop):
            if at + AHEAD < len(found):
                prefetch(rows.values, rows.starts[found[at + AHEAD]])
                prefetch(rows.labels, rows.starts[found[at + AHEAD]])
            if found[at] != UNKNOWN:
                scale = scales[bags.keys[at] & GROUP] * (bags.repeats[at] if repeated else 1)
                _add_row(total, scale, found[at], rows)
        for label in range(width):
            scores[document, label] = total[label]
    return scores, evidence


@kernel(steps=lambda found, label, rows, width: len(found) * min(width, 30))
def _value(found: NDArray[np.int32], label: int, rows: Rows, width: int) -> Floats:
    values, whole = zeros(len(found), np.float64), zeros(width, np.float64)
    for at in range(len(found)):
        if found[at] != UNKNOWN:
            whole[label] = 0.0
            _add_row(whole, 1.0, found[at], rows)
            values[at] = whole[label]
    return values
