"""From documents' features to entries of a table."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from bncore.jit import empty, inline, kernel, multiply_add
from nbclass.features.keys import GROUP, GROUPS, WORDS, Bags, finish

from .table import Integers

# The increment of a document's only feature in a group. Fixed point keeps every sum exact.
FULL_INCREMENT = 1 << 10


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


@kernel(steps=lambda bags, *_: 2 * len(bags.keys))
def entries(
    bags: Bags, weights: Integers, damped: bool, repeated: bool
) -> tuple[Integers, Integers]:
    """The mass that each feature of each document adds, and each document's digest.

    Mass is the document's weight: times `set_increments` if `damped`, and times the feature's
    occurrences if `repeated`. Documents that add the same mass have the same digest.
    """
    mass, digests = empty(len(bags.keys), np.int64), empty(len(weights), np.int64)
    increments = empty(GROUPS, np.int64)
    for document in range(len(weights)):
        start, stop = bags.bounds[document], bags.bounds[document + 1]
        set_increments(increments, bags.keys[start:stop] if damped else bags.keys[:0])
        digest = 1
        for at in range(start, stop):
            times = bags.repeats[at] if repeated else 1
            mass[at] = weights[document] * (increments[bags.keys[at] & GROUP] if damped else times)
            digest = multiply_add(bags.keys[at], times, digest)
        digests[document] = finish(digest, WORDS)
    return mass, digests
