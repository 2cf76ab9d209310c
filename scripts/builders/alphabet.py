"""Build the table of `nbclass.features.alphabet`: `python scripts/builders/alphabet.py`.

The table is part of the model format. Changing it changes keys, and so needs a new format version.
"""

import sys
import unicodedata
from hashlib import sha256

import numpy as np

from nbclass.features import alphabet
from nbclass.features.alphabet import KIND_BITS, MARK

UNICODE = "14.0.0"  # Python 3.11's


def spans(*pairs: tuple[int, int]) -> frozenset[int]:
    return frozenset(code for first, last in pairs for code in range(first, last + 1))


# Beside the format characters (category Cf).
INVISIBLE = spans(
    (0x034F, 0x034F),  # the grapheme joiner
    (0x0591, 0x05BD), (0x05BF, 0x05BF), (0x05C1, 0x05C2), (0x05C7, 0x05C7),  # Hebrew points
    (0x0640, 0x0640), (0x064B, 0x0652), (0x0670, 0x0670),  # Arabic stretching and short vowels
    (0x115F, 0x1160),  # Hangul fillers
    (0x17B4, 0x17B5),  # Khmer inherent vowels
    (0x180B, 0x180F), (0xFE00, 0xFE0F), (0xE0000, 0xE0FFF),  # variation selectors and tags
)  # fmt: skip
UNSPACED = spans(
    (0x0E00, 0x109F),  # Thai, Lao, Tibetan, Myanmar
    (0x1780, 0x17FF), (0x1950, 0x19DF), (0x1A20, 0x1AAF),  # Khmer and the Tai scripts
    (0x3005, 0x30FF), (0x31F0, 0x31FF),  # kana
    (0x3400, 0x9FFF), (0xF900, 0xFAFF), (0x20000, 0x3FFFF),  # Han
    (0xA000, 0xA48F),  # Yi
)  # fmt: skip
# Editors put these in for what was typed.
TYPOGRAPHY = str.maketrans("‘’“”‐", "''\"\"-")


def decomposed(character: str) -> str:
    """Compatibility decomposition without case. Going through capitals makes ı an i."""
    once = unicodedata.normalize("NFKD", character).upper().casefold()
    return unicodedata.normalize("NFKD", once).translate(TYPOGRAPHY)


def entry(character: str) -> int:
    """The entry of a character that decomposes no further."""
    code, category = ord(character), unicodedata.category(character)
    if code in INVISIBLE or category == "Cf":
        return MARK
    if character == "\u0307":
        return alphabet.DOT_ABOVE
    if category[0] == "M":  # scattered, so that sums of marks do not meet
        scattered = int.from_bytes(sha256(character.encode()).digest()[:4]) >> KIND_BITS + 1
        return scattered << KIND_BITS | MARK
    if category[0] == "Z" or category in ("Cc", "Cs"):
        kind = alphabet.SPACE
    elif category == "Nd":
        kind = alphabet.DIGIT
    elif category[0] in "LN" or character == "_" or (category == "Cn" and code in UNSPACED):
        kind = alphabet.UNSPACED if code in UNSPACED else alphabet.LETTER
    else:
        kind = alphabet.SYMBOL
    return code << KIND_BITS | kind


def build() -> np.ndarray:
    entries, expansions = [], []
    for code in range(sys.maxunicode + 1):
        first, *rest = pieces = [entry(piece) for piece in decomposed(chr(code))]
        if all(piece & alphabet.KIND == MARK and piece != alphabet.DOT_ABOVE for piece in rest):
            entries.append((first + sum(piece - MARK for piece in rest)) & alphabet.UNIT)
        else:
            entries.append(sys.maxunicode + 1 + len(expansions) << KIND_BITS | alphabet.SEVERAL)
            expansions += [len(pieces), *pieces]
    return np.array(entries + expansions, np.int32)


if __name__ == "__main__":
    if unicodedata.unidata_version != UNICODE:
        sys.exit(f"The table is that of Unicode {UNICODE}: run this with Python 3.11.")
    steps = np.diff(build(), prepend=np.int32(0))
    changes = np.flatnonzero(np.r_[True, steps[1:] != steps[:-1]])
    runs = np.diff(changes, append=len(steps)).astype(np.int32)
    np.savez_compressed(alphabet.TABLE, steps=steps[changes], runs=runs)
