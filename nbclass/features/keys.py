"""Features as numbers. A key is 59 bits of hash above four bits that name its group.

The hash is part of the model format. It stays within 63 bits so that Python's integers and the
machine's agree on it.
"""

import os
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from bncore.jit import empty, inline, kernel, multiply_add

KEY_BITS = 63
MASK = (1 << KEY_BITS) - 1

# Each group of features is a naive Bayes model of its own, with its own say in the decision.
GROUP_BITS = 4
GROUPS = 1 << GROUP_BITS
GROUP = GROUPS - 1
WORDS = 0  # whole words, for every cutter: the group that `query` asks about
PAIRS = 1  # two tokens in a row
SHAPES = 2  # the pattern of digits and letters in a number
OPENING = 3  # the first few words and pairs again: a title, a subject, a question word
REPEATS = 4  # a word that occurs more than once
FIELDS = 5  # a word under a name, such as a mail header's
NGRAMS = 6  # runs of one character; runs of two, three and four follow
RECIPIENTS = 10  # of a mail message
LINKS = 11  # its links' hosts and its attachments
FORM = 12  # how it was put together, and by what program
MARKUP = 13  # its HTML tags
GROUP_NAMES = (
    *("word", "pair", "shape", "opening", "repeat", "field"),
    *("1-gram", "2-gram", "3-gram", "4-gram"),
    *("recipient", "link", "form", "markup"),
)

# The multipliers of MurmurHash3's and SplitMix64's finalisers, cut to 63 bits.
_EXTEND = 0x7F51AFD7ED558CCD
_SCATTER = 0x3F58476D1CE4E5B9

# Varies between processes, so that no text can be written to pile up in one slot of `_distinct`.
_SECRET = int.from_bytes(os.urandom(8)) & MASK | 1


class Features(NamedTuple):
    """Every occurrence of a feature in a batch of documents, and where it stands."""

    keys: NDArray[np.int64]
    bounds: NDArray[np.int64]  # (documents + 1,) document i has keys[bounds[i]:bounds[i + 1]]
    starts: NDArray[np.int32]  # code points of the batch
    ends: NDArray[np.int32]


class Bags(NamedTuple):
    """The distinct features of each document, in the order in which they first occur."""

    keys: NDArray[np.int64]
    bounds: NDArray[np.int64]
    repeats: NDArray[np.int32]


@inline
def extend(state: int, value: int) -> int:
    """The hash state after one more unit, or one more key."""
    return multiply_add(state, _EXTEND, value)


@inline
def finish(state: int, group: int) -> int:
    """The key of a hash state."""
    return multiply_add(state ^ state >> 29, _SCATTER, 0) & ~GROUP | group


@inline
def join(first: int, second: int, group: int) -> int:
    """The key of a feature made of two others, or of one if `first` is 0."""
    return finish(extend(first, second >> GROUP_BITS), group)


def key_of(name: str, group: int) -> int:
    """The key of a name that the program chose, such as a header's. It is not folded."""
    state = 1
    for character in name:
        state = extend(state, ord(character))
    return finish(state, group)


def distinct(features: Features, mark_repeats: bool) -> Bags:
    """Gather each feature's occurrences in a document, adding `REPEATS` features if asked."""
    return _distinct(features.keys, features.bounds, mark_repeats, _SECRET)


@kernel(steps=lambda keys, *_: 2 * len(keys))
def _distinct(
    keys: NDArray[np.int64], bounds: NDArray[np.int64], mark_repeats: bool, secret: int
) -> Bags:
    kept, repeats = empty(len(keys), np.int64), empty(len(keys), np.int32)
    kept_bounds = empty(len(bounds), np.int64)
    slots = empty(0, np.int32)  # an open hash table of places in `kept`
    n = kept_bounds[0] = 0
    for document in range(len(bounds) - 1):
        own = keys[bounds[document] : bounds[document + 1]]
        bits = 4
        while 1 << bits < 4 * len(own):
            bits += 1
        if len(slots) < 1 << bits:
            slots = empty(1 << bits, np.int32)
        for slot in range(1 << bits):
            slots[slot] = -1
        for key in own:
            slot = multiply_add(key, secret, 0) >> (KEY_BITS - bits)
            while slots[slot] >= 0 and kept[slots[slot]] != key:
                slot = (slot + 1) & ((1 << bits) - 1)
            if slots[slot] < 0:
                slots[slot], kept[n], repeats[n] = n, key, 1
                n += 1
            else:
                repeats[slots[slot]] += 1
                if mark_repeats and repeats[slots[slot]] == 2 and key & GROUP == WORDS:
                    kept[n], repeats[n] = join(0, key, REPEATS), 1
                    n += 1
        kept_bounds[document + 1] = n
    return Bags(kept[:n], kept_bounds, repeats[:n])
