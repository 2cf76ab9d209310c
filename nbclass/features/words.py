"""The word cutter: words of every script, the pairs that they form, and the shapes of numbers."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from bncore.jit import empty, kernel

from .alphabet import DIGIT, KIND, LETTER, SPACE, SYMBOL, UNIT, UNSPACED, Units
from .keys import GROUP, OPENING, PAIRS, SHAPES, WORDS, Features, extend, finish, join

# About 3,000 characters. Pairs from further on cost time and memory, and gained no accuracy.
PAIRED_TOKENS = 600
OPENING_TOKENS = 8
LONGEST_SHAPE = 24


class Tokens(NamedTuple):
    """Runs of letters and digits, single symbols, and single characters of unspaced scripts."""

    keys: NDArray[np.int64]
    bounds: NDArray[np.int64]  # (parts + 1,)
    starts: NDArray[np.int32]  # among the units
    ends: NDArray[np.int32]


@kernel(steps=lambda folded, *_: len(folded.units))
def tokenize(folded: Units, symbols: bool) -> Tokens:
    """Cut each part into tokens, passing over symbols unless they are wanted."""
    room, lowest = len(folded.units) + 1, SYMBOL if symbols else UNSPACED
    keys, starts, ends = empty(room, np.int64), empty(room, np.int32), empty(room, np.int32)
    bounds = empty(len(folded.bounds), np.int64)
    n = bounds[0] = 0
    for part in range(len(bounds) - 1):
        # The processor cannot guess where a word ends, so this loop never asks. It writes token n
        # at every unit, and moves on from it once the next unit shows that it was whole.
        at, kind, state, start = folded.bounds[part], SPACE, 0, 0
        for unit in folded.units[at : folded.bounds[part + 1]]:
            goes_on = (kind >= LETTER) & (unit & KIND >= LETTER)
            n += (kind >= lowest) & (not goes_on)
            kind = unit & KIND
            state = extend(state * goes_on, unit)
            start += (at - start) * (not goes_on)
            at += 1
            slot = n & UNIT  # which tells the compiler that it is not negative
            keys[slot], starts[slot], ends[slot] = state, start, at
        n += kind >= lowest
        bounds[part + 1] = n
    for token in range(n):
        keys[token] = finish(keys[token], WORDS)
    return Tokens(keys[:n], bounds, starts[:n], ends[:n])


@kernel(steps=lambda tokens, *_: 5 * len(tokens.keys))
def combine(
    tokens: Tokens,
    folded: Units,
    fields: NDArray[np.int64],
    documents: NDArray[np.int64],
    rich: bool,
) -> Features:
    """Make features of tokens: words always, and pairs, shapes and openings if `rich`.

    Two neighbouring characters of an unspaced script count as a word too. In a part that has a
    name, each token is joined to that name instead.
    """
    units, origins = folded.units, folded.origins
    room = 3 * len(tokens.keys) + 2 * min(len(tokens.keys), OPENING_TOKENS * len(fields))
    keys, starts, ends = empty(room, np.int64), empty(room, np.int32), empty(room, np.int32)
    bounds = empty(len(documents), np.int64)
    n = bounds[0] = 0
    for document in range(len(documents) - 1):
        for part in range(documents[document], documents[document + 1]):
            first, field = tokens.bounds[part], fields[part]
            for token in range(first, tokens.bounds[part + 1]):
                key, start, end = tokens.keys[token], tokens.starts[token], tokens.ends[token]
                # Where one character gave several tokens, each of them spans all of it.
                opens, closes = origins[start], max(origins[end], origins[end - 1] + 1)
                keys[n] = join(field, key, field & GROUP) if field else key
                starts[n], ends[n], word = opens, closes, n
                n += 1
                if field:
                    continue
                if token > first:
                    unspaced = units[start] & KIND == units[start - 1] & KIND == UNSPACED
                    if unspaced or (rich and token - first < PAIRED_TOKENS):
                        keys[n] = join(tokens.keys[token - 1], key, WORDS if unspaced else PAIRS)
                        starts[n], ends[n] = origins[tokens.starts[token - 1]], closes
                        n += 1
                if rich and token - first < OPENING_TOKENS:
                    for again in range(word, n):
                        keys[n], starts[n], ends[n] = (
                            join(0, keys[again], OPENING),
                            starts[again],
                            closes,
                        )
                        n += 1
                if rich and (units[start] & KIND == DIGIT or units[end - 1] & KIND == DIGIT):
                    shape = 0
                    for unit in units[start : min(end, start + LONGEST_SHAPE)]:
                        shape = extend(shape, unit & KIND)
                    keys[n], starts[n], ends[n] = finish(shape, SHAPES), opens, closes
                    n += 1
        bounds[document + 1] = n
    return Features(keys[:n], bounds, starts[:n], ends[:n])
