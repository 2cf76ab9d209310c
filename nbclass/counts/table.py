"""A sparse table of integer counts, by key and label."""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

Integers = NDArray[np.int64]

# Sums are made a range of keys at a time. This many entries fit in the processor's cache.
ENTRIES_PER_RANGE = 1 << 16


class Table(NamedTuple):
    """Entries in order of key, then label, none of them zero: equal counts are equal arrays."""

    keys: Integers
    labels: NDArray[np.int32]
    mass: Integers  # what the classifier weighs
    documents: Integers  # how many documents, in units of `counts.ONE`

    @classmethod
    def of(
        cls, keys: Integers, labels: NDArray[np.int32], mass: Integers, documents: Integers
    ) -> Self:
        """Add up entries that come in any order."""
        order = _order(keys, labels)
        keys, labels = keys[order], labels[order]
        last = np.ones(len(keys), np.bool_)
        last[:-1] = (keys[1:] != keys[:-1]) | (labels[1:] != labels[:-1])
        ends = np.flatnonzero(last)
        # A running total may wrap around, but its differences are still exact.
        sums = [np.diff(np.cumsum(column[order])[ends], prepend=0) for column in (mass, documents)]
        table = cls(keys[ends], labels[ends], *sums)
        nonzero = (table.mass | table.documents) != 0
        return table if nonzero.all() else table.where(nonzero)

    @classmethod
    def blank(cls, size: int = 0) -> Self:
        """Room for so many entries."""
        keys, mass, documents = (np.empty(size, np.int64) for _ in range(3))
        return cls(keys, np.empty(size, np.int32), mass, documents)

    @classmethod
    def sum(cls, tables: Sequence[Self]) -> Self:
        """The sum of tables whose labels are numbered alike."""
        tables = [table for table in tables if table.size]
        if len(tables) == 1:
            return tables[0]
        total, size = cls.blank(sum(table.size for table in tables)), 0
        ranges = -(-total.size // ENTRIES_PER_RANGE)
        low = min((table.keys.item(0) for table in tables), default=0)
        span = max((table.keys.item(-1) for table in tables), default=0) - low
        edges = np.array([low + i * span // ranges for i in range(ranges)], np.int64)
        cuts = [[*np.searchsorted(table.keys, edges), table.size] for table in tables]
        for starts, stops in pairwise(zip(*cuts, strict=True)):
            pieces = map(cls.where, tables, map(slice, starts, stops))
            part = cls.of(*map(np.concatenate, zip(*pieces, strict=True)))
            for column, values in zip(total, part, strict=True):
                column[size : size + part.size] = values  # type: ignore[index]
            size += part.size
        return total.where(slice(size))

    @property
    def size(self) -> int:
        return len(self.keys)

    def where(self, chosen: slice | NDArray[np.bool_] | Integers) -> Self:
        return type(self)(*(column[chosen] for column in self))  # type: ignore[arg-type]

    def ranges(self, keys: Integers) -> Integers:
        """Where each key's entries start and end, (keys, 2)."""
        return np.stack([self.keys.searchsorted(keys), self.keys.searchsorted(keys, "right")], 1)

    def only(self, keys: Integers) -> Self:
        """The entries of some keys, which may come in any order and repeat."""
        keys = np.sort(keys)
        starts, stops = self.ranges(keys).T
        lengths = np.where(np.diff(keys, prepend=-1) == 0, 0, stops - starts)
        before = np.cumsum(lengths) - lengths
        return self.where(np.repeat(starts - before, lengths) + np.arange(lengths.sum()))

    def rows(self) -> Integers:
        """Where each key's entries start, and where the last one's end."""
        starts = np.ones(self.size + 1, np.bool_)
        starts[1:-1] = self.keys[1:] != self.keys[:-1]
        return np.flatnonzero(starts)

    def documents_by_row(self) -> Integers:
        """The documents of each key, over all labels."""
        return np.add.reduceat(self.documents, self.rows()[:-1])

    def documents_of(self, keys: Integers, labels: int) -> Integers:
        """The documents of each of some keys under each of so many labels, (keys, labels)."""
        distinct, places = np.unique(keys, return_inverse=True)
        found, dense = self.only(distinct), np.zeros((len(distinct), labels), np.int64)
        dense[np.searchsorted(distinct, found.keys), found.labels] = found.documents
        return dense[places]

    def negated(self) -> Self:
        return self._replace(mass=-self.mass, documents=-self.documents)

    def renumbered(self, numbers: NDArray[np.int32]) -> Self:
        """The table with label i numbered `numbers[i]`, which may join labels."""
        if np.array_equal(numbers, np.arange(len(numbers))):
            return self
        table = self._replace(labels=numbers[self.labels])
        return table if (np.diff(numbers) > 0).all() else self.of(*table)


def _order(keys: Integers, labels: NDArray[np.int32]) -> Integers:
    """`np.lexsort((labels, keys))`, ten times as fast.

    numpy sorts values far faster than it sorts indices, so each index rides in the low bits of its
    key. Keys are hashes: the few that agree in all the other bits are put right afterwards.
    """
    if (labels[1:] < labels[:-1]).any():
        by_label = np.argsort(labels.astype(np.min_scalar_type(labels.max())), kind="stable")
        return by_label[_order(keys[by_label], labels[by_label])]
    low = (1 << len(keys).bit_length()) - 1
    order = keys & ~low | np.arange(len(keys))
    order.sort()
    order &= low
    keys = keys[order]
    return order[np.argsort(keys, kind="stable")] if (keys[1:] < keys[:-1]).any() else order
