"""From documents' features to entries of a table."""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from bncore.jit import AHEAD, empty, inline, kernel, multiply_add, prefetch
from nbclass.features import Scheme
from nbclass.features.keys import GROUP, GROUPS, KEY_BITS, WORDS, Bags, finish

from .table import Integers, Table, put

# The increment of a document's only feature in a group. Fixed point keeps every sum exact.
FULL_INCREMENT = 1 << 10
CACHE_BITS = 17  # with its entries, the cache then fits in the processor's own


@inline
def set_increments(increments: Integers, keys: NDArray[Any]) -> None:
    """Set what one document adds to each of its features, by group, in the tuned model.

    With m features in a group it adds 1 / sqrt(m), so that long texts do not drown short ones.
    """
    for group in range(GROUPS):
        increments[group] = 0
    for key in keys:
        increments[key & GROUP] += 1
    for group in range(GROUPS):
        if increments[group]:
            increments[group] = math.ceil(FULL_INCREMENT / math.sqrt(increments[group]))


class Documents(NamedTuple):
    """What goes with some bags of features."""

    labels: NDArray[np.int32]
    mass: Integers
    weights: Integers


class Entries:
    """Documents' entries, in the order in which they come.

    A cache remembers where recent keys stand, so that most repeats are added up at once and take
    no room. `Table.of` adds up those that it misses.
    """

    def __init__(self, scheme: Scheme, characters: int) -> None:
        self._how = scheme.tuned, scheme.event_model == "multinomial"
        self._table, self._size = Table.blank(characters // 3), 0  # room is free until it is used
        self._cache = np.zeros(1 << min(characters.bit_length() + 1, CACHE_BITS), np.uint32)

    def add(self, bags: Bags, documents: Documents) -> Integers:
        """Count some documents, and give their digests."""
        if (needed := self._size + len(bags.keys)) > self._table.size:
            self._table.resized(needed * 3 // 2)
        self._size, digests = _add(
            bags, documents, *self._how, self._table, self._size, self._cache
        )
        return digests

    def table(self) -> Table:
        return Table.of(*self._table.where(slice(self._size)))


@kernel(steps=lambda bags, *_: 4 * len(bags.keys))
def _add(
    bags: Bags,
    documents: Documents,
    damped: bool,
    repeated: bool,
    table: Table,
    size: int,
    cache: NDArray[np.uint32],
) -> tuple[int, Integers]:
    """Add to the first `size` entries of a table, and give their new number and the digests.

    A feature adds its document's mass: times `set_increments` if `damped`, and times its
    occurrences if `repeated`. Documents that add the same have the same digest.
    """
    digests, increments = empty(len(documents.labels), np.int64), empty(GROUPS, np.int64)
    for document in range(len(digests)):
        start, stop = bags.bounds[document], bags.bounds[document + 1]
        set_increments(increments, bags.keys[start:stop] if damped else bags.keys[:0])
        label, digest = documents.labels[document], 1
        for at in range(start, stop):
            if at + 2 * AHEAD < len(bags.keys):
                prefetch(cache, _slot(bags.keys[at + 2 * AHEAD], cache))
                prefetch(table.keys, cache[_slot(bags.keys[at + AHEAD], cache)])
            key, times = bags.keys[at], bags.repeats[at] if repeated else 1
            mass = documents.mass[document] * (increments[key & GROUP] if damped else times)
            entry = cache[_slot(key, cache)]
            if entry < size and table.keys[entry] == key and table.labels[entry] == label:
                table.mass[entry] += mass
                table.documents[entry] += documents.weights[document]
            else:
                put(table, size, key, label, mass, documents.weights[document])
                cache[_slot(key, cache)] = size
                size += 1
            digest = multiply_add(key, times, digest)
        digests[document] = finish(digest, WORDS)
    return size, digests


@inline
def _slot(key: int, cache: NDArray[np.uint32]) -> int:
    return key >> KEY_BITS - CACHE_BITS & len(cache) - 1
