"""Weights, derived from counts, and the scorer that every event model shares.

    ln P(text | label) = base[label] + the sum over groups of
        (the sum over the group's known features of values[feature, label] + offsets[group, label])
        / (1 + the group's known features) ** damping

up to a term that is the same for every label, and before any `Tempering`. A feature that a label
never had has the value 0, which is what keeps the weights as sparse as the counts.
"""

from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from bncore.jit import empty, inline, kernel, zeros
from nbclass.counts.table import Table
from nbclass.features.keys import GROUP, GROUPS, Bags

from .index import UNKNOWN, Index, find
from .rows import Rows, add_rows, column, rows_of

Floats = NDArray[np.float64]

LONG_LEAD = 4.0  # in log odds, about 98%: where tempering starts to tell


class Tempering(NamedTuple):
    """A factor on all of a text's log odds. Long leads go wrong more often than their size says."""

    scale: float = 1.0
    power: float = 0.0  # below 1, so that a longer lead stays longer


@inline
def temper(tempering: Tempering, lead: Any) -> Any:
    """The factor, given by how much the best label leads the next."""
    return tempering.scale * (1 + lead / LONG_LEAD) ** -tempering.power


class Weights(NamedTuple):
    lookup: Index
    rows: Rows
    offsets: Floats  # (GROUPS, labels)
    base: Floats  # (2, labels) for a text with no known feature, and for any other
    log_shares: Floats  # (labels,) the prior under which leads are measured
    tempering: Tempering = Tempering()
    damping: float = 0.0
    repeated: bool = False  # whether a feature counts each time that it occurs

    @classmethod
    def of(cls, table: Table, values: NDArray[Any], offsets: Floats, base: Floats) -> Self:
        """Weights with a value for each entry of a table."""
        starts, width = table.rows(), base.shape[1]
        rows = rows_of(starts, table.labels, values, width, values.dtype.type)
        return cls(Index.of(table.keys[starts[:-1]]), rows, offsets, base, np.zeros(width))

    def score(self, bags: Bags) -> tuple[Floats, NDArray[np.bool_]]:
        """Each document's log likelihoods, (documents, labels), and whether it had evidence."""
        return _score(bags, find(bags.keys, self.lookup), *self[1:])[:2]

    def shares(self, bags: Bags, label: int, rival: int) -> tuple[float, Floats]:
        """One document's log odds of a label to a rival: the base's share, and each feature's."""
        found, width = find(bags.keys, self.lookup), self.base.shape[1]
        _, (evidence,), factors, (factor,) = _score(bags, found, *self[1:])
        base = factor * (self.base[int(evidence)] + self.log_shares) - self.log_shares
        values = column(found, label, self.rows, width) - column(found, rival, self.rows, width)
        values += (self.offsets[:, label] - self.offsets[:, rival])[bags.keys & GROUP]
        return base[label] - base[rival], values * factors * factor


@kernel(steps=lambda bags, found, rows, offsets, *_: len(found) * (4 + min(offsets.shape[1], 30)))
def _score(
    bags: Bags,
    found: NDArray[np.int32],
    rows: Rows,
    offsets: Floats,
    base: Floats,
    log_shares: Floats,
    tempering: Tempering,
    damping: float,
    repeated: bool,
) -> tuple[Floats, NDArray[np.bool_], Floats, Floats]:
    """The scores, the evidence, the factor on each feature, and that on each document."""
    documents, width = len(bags.bounds) - 1, base.shape[1]
    scores, evidence = empty((documents, width), np.float64), zeros(documents, np.bool_)
    factors, tempers = empty(len(found), np.float64), empty(documents, np.float64)
    total, scales = empty(width, np.float64), zeros(GROUPS, np.float64)
    known = zeros(GROUPS, np.int64)
    for document in range(documents):
        start, stop = bags.bounds[document], bags.bounds[document + 1]
        for at in range(start, stop):
            times = (found[at] != UNKNOWN) * (bags.repeats[at] if repeated else 1)
            factors[at] = times
            known[bags.keys[at] & GROUP] += times
        for label in range(width):
            total[label] = 0.0
        for group in range(GROUPS):
            if known[group]:
                evidence[document], scales[group] = True, (1.0 + known[group]) ** -damping
                for label in range(width):
                    total[label] += scales[group] * known[group] * offsets[group, label]
                known[group] = 0
        for at in range(start, stop):
            factors[at] *= scales[bags.keys[at] & GROUP]
        add_rows(total, found, start, stop, rows, factors)

        best = second = -np.inf
        for label in range(width):
            total[label] += base[int(evidence[document]), label] + log_shares[label]
            best, second = max(best, total[label]), max(second, min(best, total[label]))
        tempered = evidence[document] and width > 1
        tempers[document] = temper(tempering, best - second) if tempered else 1.0
        for label in range(width):
            scores[document, label] = tempers[document] * total[label] - log_shares[label]
    return scores, evidence, factors, tempers
