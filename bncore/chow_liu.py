"""Tree-augmented naive Bayes (Friedman, Geiger and Goldszmidt, 1997), from rows with gaps.

Each feature depends on the class and on one other feature. Those arrows form Chow and Liu's tree:
the one with the most mutual information, given the class. Each pair of features is judged on the
rows that observe both.
"""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from bncore.errors import TooLarge
from bncore.jit import kernel
from bncore.tables import MISSING, Floats, Ints, checked_codes

MOST_CELLS = 1 << 27  # of pair counts: 1 GiB


class Pairs(NamedTuple):
    """The weight of the rows with each class and each pair of states of two features."""

    sizes: Ints  # (features,)
    blocks: tuple[Floats, ...]  # feature j's is (K, its states, the states of all before it)

    @classmethod
    def none(cls, classes: int, sizes: Sequence[int]) -> Self:
        """The counts of no rows."""
        shapes = list(zip(sizes, _starts(sizes).tolist(), strict=False))
        if (cells := classes * sum(map(math.prod, shapes))) > MOST_CELLS:
            raise TooLarge(
                f"A tree over these features needs {cells:,} counts, past the limit of "
                f"{MOST_CELLS:,}; use fewer features or states, or a star."
            )
        return cls(np.array(sizes, np.int64), tuple(np.zeros((classes, *s)) for s in shapes))

    def add(self, codes: NDArray[Any], classes: NDArray[Any], weights: Floats) -> None:
        """Count rows of codes, (rows, features), in place."""
        codes, starts = checked_codes(codes, self.sizes), _starts(self.sizes)
        for feature, block in enumerate(self.blocks):
            _count(codes, classes, weights, starts, feature, block)

    def absorb(self, other: Self, classes: NDArray[Any], states: Sequence[NDArray[Any]]) -> None:
        """Add other counts in place, given the numbers that their classes and states have here."""
        before = np.empty(0, np.int64)
        for block, theirs, moved, start in zip(
            self.blocks, other.blocks, states, _starts(self.sizes), strict=False
        ):
            np.add.at(block, np.ix_(classes, moved, before), theirs)
            before = np.append(before, start + moved)

    def between(self, parent: int, child: int) -> Floats:
        """The counts of two features, (K, the parent's states, the child's states)."""
        if parent < child:
            return self.between(child, parent).transpose(0, 2, 1)
        start = self.sizes[:child].sum()
        return self.blocks[parent][:, :, start : start + self.sizes[child]]

    def information(self) -> Floats:
        """I(feature; feature | class) in nats, (features, features), less its sampling bias.

        Chance alone gives a pair half a nat for each degree of freedom (Miller and Madow), which
        would favour features with many states or many gaps.
        """
        result, starts = np.zeros((len(self.sizes),) * 2), _starts(self.sizes)
        for j, block in enumerate(self.blocks[1:], 1):
            own = np.add.reduceat(block, starts[:j], axis=2)  # (K, states of j, features before)
            others, totals = block.sum(axis=1), own.sum(axis=1)
            nats = (_x_log_x(totals) - _x_log_x(own).sum(axis=1)).sum(axis=0) + np.add.reduceat(
                (_x_log_x(block).sum(axis=1) - _x_log_x(others)).sum(axis=0), starts[:j]
            )
            heights = (own > 0).sum(axis=1)
            widths = np.add.reduceat(others > 0, starts[:j], axis=1, dtype=np.int64)
            freedom = ((heights - 1) * (widths - 1) * (totals > 0)).sum(axis=0)
            rows = np.maximum(totals.sum(axis=0), 1)
            result[j, :j] = result[:j, j] = (nats - freedom / 2) / rows
        return result


@kernel(steps=lambda codes, classes, weights, starts, feature, block: len(codes) * (feature + 1))
def _count(
    codes: NDArray[Any],
    classes: NDArray[Any],
    weights: Floats,
    starts: Ints,
    feature: int,
    block: Floats,
) -> None:
    for row in range(len(codes)):
        k, state, weight = classes[row], codes[row, feature], weights[row]
        if state != MISSING:
            for other in range(feature):
                code = codes[row, other]  # a gap adds 0, which is quicker than a branch
                block[k, state, starts[other] + max(code, 0)] += weight * (code != MISSING)


def spanning_tree(gains: Floats) -> list[int | None]:
    """Each node's parent in the tree of the greatest total gain, by Prim's method from node 0.

    >>> spanning_tree(np.array([[0, 1, 5], [1, 0, 3], [5, 3, 0]]))
    [None, 2, 0]
    """
    gains = gains.round(12)  # so that rounding, and so the order of the rows, breaks no ties
    parents: list[int | None] = [None] * len(gains)
    outside = np.ones(len(gains), bool)
    best, nearest = np.full(len(gains), -np.inf), np.zeros(len(gains), np.int64)
    for step in range(len(gains)):
        node = int(np.where(outside, best, -np.inf).argmax())
        parents[node], outside[node] = int(nearest[node]) if step else None, False
        nearest[gains[node] > best] = node
        best = np.maximum(best, gains[node])
    return parents


def _starts(sizes: Sequence[int] | Ints) -> Ints:
    return np.cumsum([0, *sizes])


def _x_log_x(x: Floats) -> Floats:
    return x * np.log(np.where(x > 0, x, 1))
