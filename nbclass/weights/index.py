"""Looking keys up. They are sorted hashes, so their top bits tell nearly where they stand."""

from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from bncore.jit import AHEAD, empty, kernel, prefetch
from nbclass.features.keys import KEY_BITS

UNKNOWN = -1


class Index(NamedTuple):
    keys: NDArray[np.int64]  # (rows,) ascending
    directory: NDArray[np.int32]  # keys[directory[b]:directory[b + 1]] have `key >> shift == b`
    shift: int

    @classmethod
    def of(cls, keys: NDArray[Any], key_bits: int = KEY_BITS) -> Self:
        """Index distinct keys in ascending order, with a bucket or two for each."""
        bits = max(len(keys).bit_length(), 1)
        directory = np.zeros((1 << bits) + 1, np.int32)
        np.cumsum(np.bincount(keys >> key_bits - bits, minlength=1 << bits), out=directory[1:])
        return cls(keys, directory, key_bits - bits)


@kernel(steps=lambda wanted, _: 3 * len(wanted))
def find(wanted: NDArray[np.int64], index: Index) -> NDArray[np.int32]:
    """The row of each key, or `UNKNOWN`."""
    keys, directory, shift = index
    rows = empty(len(wanted), np.int32)
    for at in range(len(wanted)):
        if at + 2 * AHEAD < len(wanted):
            prefetch(directory, wanted[at + 2 * AHEAD] >> shift)
            prefetch(keys, directory[wanted[at + AHEAD] >> shift])
        key, found = wanted[at], UNKNOWN
        for row in range(directory[key >> shift], directory[(key >> shift) + 1]):
            if keys[row] == key:
                found = row
        rows[at] = found
    return rows
