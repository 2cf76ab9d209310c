"""From documents' features to entries of a table."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from bncore.jit import AHEAD, empty, inline, kernel, multiply_add, prefetch
from nbclass.features import Scheme
from nbclass.features.keys import GROUP, GROUPS, KEY_BITS, WORDS, Bags, finish
from nbclass.features.texts import Text, split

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
    """What goes with each of some texts."""

    labels: NDArray[np.int32]
    mass: Integers
    weights: Integers


def entries(scheme: Scheme, texts: Sequence[Text], documents: Documents) -> tuple[Table, Integers]:
    """Some documents' entries, in the order in which they come, and each document's digest.

    A cache remembers where recent keys stand, so that most repeats are added up at once and take
    no room. `Table.of` adds up those that it misses.
    """
    characters, repeated = sum(map(len, texts)), scheme.event_model == "multinomial"
    table, size = Table.blank(characters // 3), 0  # room is free until it is used
    cache = np.zeros(1 << min(characters.bit_length() + 1, CACHE_BITS), np.uint32)
    digests = np.empty(len(texts), np.int64)
    for run in split(texts):
        bags, some = scheme.bags(texts[run]), Documents._make(column[run] for column in documents)
        if (needed := size + len(bags.keys)) > table.size:
            table.resized(needed * 3 // 2)
        size, digests[run] = _add(bags, some, scheme.tuned, repeated, table, size, cache)
    return table.where(slice(size)), digests


def digests_of(scheme: Scheme, texts: Sequence[Text]) -> Integers:
    """What the ledger knows each of some checked texts by."""
    nothing = np.zeros(len(texts), np.int64)
    return entries(scheme, texts, Documents(nothing.astype(np.int32), nothing, nothing))[1]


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
