"""Characters as the cutters see them: one unit a letter, whatever its case or Unicode form.

A unit is a 31-bit number, a value above three bits of kind. Folding decomposes a character and
then adds its combining marks to its base, so `é` and `e` + U+0301 give one unit, and the order of
the marks does not matter. The table ships with the package, rather than coming from `unicodedata`,
because keys are part of the model format and may not change with the Python version.
"""

import functools
import unicodedata
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from bncore.jit import empty, inline, kernel

KIND_BITS = 3
KIND = (1 << KIND_BITS) - 1
UNIT = (1 << 31) - 1

SPACE = 0
SYMBOL = 1  # punctuation, emoji and the like
UNSPACED = 2  # a letter of a script that puts no spaces between words
LETTER = 3
DIGIT = 4
MARK = 5  # only in the table: its value is added to the unit before. Invisible ones add nothing.
SEVERAL = 6  # only in the table: its value locates a length, then that many entries

# Turkish capital İ folds to i and a dot above, which lower-case text does not have.
SMALL_I = ord("i") << KIND_BITS | LETTER
DOT_ABOVE = 1 << 30 | MARK

TABLE = Path(__file__).with_name("alphabet.npz")


class Units(NamedTuple):
    """Folded texts, end to end."""

    units: NDArray[np.int32]
    origins: NDArray[np.int32]  # (units + 1,) where each unit began among the code points
    bounds: NDArray[np.int64]  # (texts + 1,) text i is units[bounds[i]:bounds[i + 1]]


@functools.cache
def table() -> NDArray[np.int32]:
    """An entry for each code point, followed by the expansions that `SEVERAL` entries locate."""
    with np.load(TABLE) as stored:
        entries: NDArray[np.int32] = np.repeat(stored["steps"], stored["runs"])
    return np.cumsum(entries, out=entries)


def spell(word: str) -> str:
    """The one spelling under which a word is shown, however it was typed."""
    if word.isascii():
        return word.lower()
    visible = "".join(character for character in word if table()[ord(character)] != MARK)
    lower = unicodedata.normalize("NFKC", visible).lower().replace("i\u0307", "i")
    return unicodedata.normalize("NFKC", lower)


@kernel(steps=lambda codes, *_: 2 * len(codes))
def fold(codes: NDArray[np.uint32], bounds: NDArray[np.int64], table: NDArray[np.int32]) -> Units:
    """Fold the texts `codes[bounds[i]:bounds[i + 1]]`."""
    room, bits = len(codes), 0
    for at in range(len(codes)):
        bits |= codes[at]
    for code in codes if bits > 127 else codes[:0]:
        if code > 127 and table[code] & KIND == SEVERAL:
            room += table[table[code] >> KIND_BITS]
    units, origins = empty(room, np.int32), empty(room + 1, np.int32)
    folded = empty(len(bounds), np.int64)
    n = folded[0] = 0
    for text in range(len(bounds) - 1):
        start, stop = bounds[text], bounds[text + 1]
        plain = _fold_plainly(codes[start:stop], start, table, units[n:], origins[n:])
        n += (stop - start) * plain
        for place in range(stop if plain else start, stop):
            first, last = codes[place] + 0, codes[place] + 1
            if table[first] & KIND == SEVERAL:
                first = (table[first] >> KIND_BITS) + 1
                last = first + table[first - 1]
            for at in range(first, last):
                piece = table[at]
                if piece & KIND < MARK:
                    units[n], origins[n] = piece, place
                    n += 1
                elif n > folded[text] and (piece != DOT_ABOVE or units[n - 1] != SMALL_I):
                    units[n - 1] = (units[n - 1] + piece - MARK) & UNIT
        folded[text + 1] = n
    origins[n] = len(codes)
    return Units(units[:n], origins[: n + 1], folded)


@inline
def _fold_plainly(
    codes: NDArray[np.uint32],
    start: int,
    table: NDArray[np.int32],
    units: NDArray[np.int32],
    origins: NDArray[np.int32],
) -> bool:
    """Try one unit for each character, which suits most texts and needs no branch."""
    highest = SPACE
    for at in range(len(codes)):
        units[at], origins[at] = table[codes[at]], start + at
        highest = max(highest, units[at] & KIND)
    return highest < MARK
