"""A sparse table of integer counts, by key and label."""

from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from bncore.jit import AHEAD, inline, kernel, prefetch
from nbclass.features.keys import GROUP, GROUPS

Integers = NDArray[np.int64]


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
        entries, total = cls(keys, labels, mass, documents), cls.blank(len(keys))
        order = _rough_order(keys, labels)
        if (size := _collapse(entries, order, total)) < 0:
            size = _collapse(entries, order[np.argsort(keys[order], kind="stable")], total)
        return total.resized(size)

    @classmethod
    def blank(cls, size: int = 0) -> Self:
        """Room for so many entries."""
        keys, mass, documents = (np.empty(size, np.int64) for _ in range(3))
        return cls(keys, np.empty(size, np.int32), mass, documents)

    @classmethod
    def sum(cls, tables: Sequence[Self]) -> Self:
        """The sum of tables whose labels are numbered alike."""
        tables = sorted((table for table in tables if table.size), key=lambda table: table.size)
        if len(tables) < 2:
            return tables[0] if tables else cls.blank()
        *rest, largest = tables
        others = cls.of(*map(np.concatenate, zip(*rest, strict=True))) if rest[1:] else rest[0]
        total = cls.blank(largest.size + others.size)
        return total.resized(_merge(largest, others, total))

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

    def resized(self, size: int) -> Self:
        """A table that is being filled, with its room changed in place."""
        for column in self:
            column.resize(size, refcheck=False)
        return self


def _rough_order(keys: Integers, labels: NDArray[np.int32]) -> Integers:
    """Usually `np.lexsort((labels, keys))`, and many times as fast.

    numpy sorts values far faster than it sorts indices, so each index rides below its key's group,
    in place of the hash's low bits. Two keys seldom agree in all the other bits.
    """
    if (labels[1:] < labels[:-1]).any():
        by_label = np.argsort(labels.astype(np.min_scalar_type(labels.max())), kind="stable")
        return by_label[_rough_order(keys[by_label], labels[by_label])]
    bits = len(keys).bit_length()
    order = keys & GROUP
    order <<= bits
    order |= np.arange(len(keys))
    order |= keys & -(GROUPS << bits)
    order.sort()
    order &= (1 << bits) - 1
    return order


@kernel(steps=lambda entries, *_: 2 * entries.size)
def _collapse(entries: Table, order: Integers, total: Table) -> int:
    """Add up entries into `total`, and give its size, or -1 if `order` does not sort their keys."""
    keys, labels, masses, weights = entries
    size, key, label, mass, documents = 0, -1, -1, 0, 0
    for at in range(len(order)):
        if at + AHEAD < len(order):
            prefetch(keys, order[at + AHEAD])
            prefetch(labels, order[at + AHEAD])
            prefetch(masses, order[at + AHEAD])
            prefetch(weights, order[at + AHEAD])
        entry = order[at]
        if keys[entry] < key:
            return -1
        # The processor cannot guess where a run ends, so the running sum is written every time.
        same = (keys[entry] == key) & (labels[entry] == label)
        size += (not same) & (mass | documents != 0)
        key, label = keys[entry], labels[entry]
        mass, documents = mass * same + masses[entry], documents * same + weights[entry]
        put(total, size, key, label, mass, documents)
    return size + (mass | documents != 0)


@kernel(steps=lambda one, other, total: 3 * total.size)
def _merge(one: Table, other: Table, total: Table) -> int:
    """Add two tables into `total`, and give its size."""
    size = i = j = 0
    while i < len(one.keys) and j < len(other.keys):
        ours, theirs = one.keys[i], other.keys[j]
        first = (ours < theirs) | ((ours == theirs) & (one.labels[i] <= other.labels[j]))
        second = (theirs < ours) | ((ours == theirs) & (other.labels[j] <= one.labels[i]))
        label = max(one.labels[i] * first, other.labels[j] * second)
        mass = one.mass[i] * first + other.mass[j] * second
        documents = one.documents[i] * first + other.documents[j] * second
        put(total, size, min(ours, theirs), label, mass, documents)
        size, i, j = size + (mass | documents != 0), i + first, j + second
    return _append(total, _append(total, size, one, i), other, j)


@inline
def _append(total: Table, size: int, rest: Table, start: int) -> int:
    for at in range(start, len(rest.keys)):
        put(total, size, rest.keys[at], rest.labels[at], rest.mass[at], rest.documents[at])
        size += 1
    return size


@inline
def put(table: Table, at: int, key: int, label: int, mass: int, documents: int) -> None:
    table.keys[at], table.labels[at] = key, label
    table.mass[at], table.documents[at] = mass, documents
