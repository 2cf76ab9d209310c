"""What stands in a text but is in no language: addresses, handles, markup, numbers and codes."""

import numpy as np
from numpy.typing import NDArray

from bncore.jit import inline

from .alphabet import DIGIT, KIND, KIND_BITS, LETTER, SPACE, SYMBOL, UNSPACED, Units

AT, HASH, AMPERSAND, COLON, SEMICOLON, DOT, SLASH, EQUALS, PLUS, HYPHEN = (
    ord(character) << KIND_BITS | SYMBOL for character in "@#&:;./=+-"
)
LESS, GREATER, BANG, QUESTION, OPEN, CLOSE, PARENTHESIS = (
    ord(character) << KIND_BITS | SYMBOL for character in "<>!?[]("
)
UNDERSCORE = ord("_") << KIND_BITS | LETTER
ASCII = 128 << KIND_BITS
WWW, SCRIPT, STYLE = (
    tuple(ord(letter) << KIND_BITS | LETTER for letter in word)
    for word in ("www", "script", "style")
)

LONGEST_NAME = 8  # of an HTML entity or a BBCode tag, as in &epsilon; and [/spoiler]


@inline
def erase(folded: Units, codes: NDArray[np.uint32], fields: NDArray[np.int64]) -> None:
    """Turn noise, and every part that has a name, into spaces: in place and in linear time."""
    lettered = 0
    for at in range(len(codes)):
        lettered += _is_emoji(codes[at])
    for at in range(len(folded.units) if lettered else 0):
        if _is_emoji(codes[folded.origins[at]]):
            folded.units[at] = SPACE
    for part in range(len(fields)):
        units = folded.units[folded.bounds[part] : folded.bounds[part + 1]]
        for at in range(len(units) if fields[part] else 0):
            units[at] = SPACE
        for at in range(len(units)):
            if (
                (units[at] & KIND == SYMBOL)
                | (units[at] & KIND == DIGIT)
                | (units[at] == UNDERSCORE)
            ):
                start, end = _noise_around(units, at)
                for inside in range(start, end):
                    units[inside] = SPACE


@inline
def _is_emoji(code: int) -> bool:
    """Whether this is one of the emoji that fold to letters, such as ™, ℹ and 🈵."""
    latin = (code == 0x2122) | (code == 0x2139) | (code == 0x24C2)
    return latin | (code == 0x3297) | (code == 0x3299) | (code >> 8 == 0x1F2)


@inline
def _noise_around(units: NDArray[np.int32], at: int) -> tuple[int, int]:
    """The extent of the noise that the symbol or digit `units[at]` gives away, if any."""
    unit, before, after = units[at], _unit(units, at - 1), _unit(units, at + 1)
    if unit & KIND == DIGIT:
        return _code(units, at) if _plain(before) or before in (PLUS, SLASH) else (at, at + 1)
    if unit == UNDERSCORE:  # in an identifier, or around emphasis
        return _code(units, at) if _plain(before) and _plain(after) else (at, at + 1)
    if unit == LESS and (_plain(after) or after in (SLASH, BANG, QUESTION)):
        return at, _tag_end(units, at)
    if unit in (AMPERSAND, OPEN):
        return at, _name_end(units, at, SEMICOLON if unit == AMPERSAND else CLOSE)
    if unit in (AT, HASH) and after & KIND >= LETTER:
        return _code(units, at)[0] if unit == AT else at, _address_end(units, at)
    if unit in (COLON, SEMICOLON, SLASH) and before == SPACE and _plain(after):  # :smile: ;P /usr
        return _code(units, at + 1)
    if unit == EQUALS and _plain(before):  # an attribute, or the padding of base64
        return _code(units, at - 1)
    if (unit == COLON and after == SLASH and _plain(before)) or _in_host_name(units, at):
        return _code(units, at)[0], _address_end(units, at)
    return at, at


@inline
def _in_host_name(units: NDArray[np.int32], at: int) -> bool:
    """Whether this is the dot of `www.` or of `.org`, and no full stop that lacks its space."""
    if units[at] != DOT or not (_plain(_unit(units, at + 1)) and _plain(_unit(units, at + 2))):
        return False
    short = _unit(units, at + 3) & KIND < LETTER or _unit(units, at + 4) & KIND < LETTER
    return (short and SPACE < _unit(units, at - 1) < ASCII) or _spells(units, at - 3, WWW)


@inline
def _code(units: NDArray[np.int32], at: int) -> tuple[int, int]:
    """The run of ASCII around `at` that could be base64, an identifier or a mailbox."""
    start, end = at, at + 1
    while _in_code(_unit(units, start - 1)):
        start -= 1
    while _in_code(_unit(units, end)):
        end += 1
    return start, end


@inline
def _in_code(unit: int) -> bool:
    joins = unit in (DOT, SLASH, PLUS, HYPHEN)
    return joins or (unit < ASCII and unit & KIND >= LETTER)


@inline
def _address_end(units: NDArray[np.int32], at: int) -> int:
    """An address ends at a space, at a tag, or where a text without spaces resumes."""
    in_path = False
    while _unit(units, at) not in (SPACE, LESS, CLOSE):
        if units[at] & KIND != UNSPACED:
            in_path = units[at] in (SLASH, EQUALS)
        elif not in_path:
            break
        at += 1
    return at


@inline
def _tag_end(units: NDArray[np.int32], at: int) -> int:
    """The end of an HTML tag, or of the program or style sheet that it opens."""
    end = at + 1
    while end < len(units) and units[end] not in (LESS, GREATER):
        end += 1
    if _unit(units, end) != GREATER:
        return at
    if _spells(units, at + 1, SCRIPT) or _spells(units, at + 1, STYLE):
        while end < len(units) and not (units[end] == LESS and _unit(units, end + 1) == SLASH):
            end += 1
    return end


@inline
def _name_end(units: NDArray[np.int32], at: int, closer: int) -> int:
    """The end of `&name;`, `&#39;`, `[name]` or `[/name]`. A Markdown link is none of them."""
    end = at + 1 + (_unit(units, at + 1) in (SLASH, HASH))
    while _in_code(_unit(units, end)) and end - at < LONGEST_NAME + 2:
        end += 1
    return end if _unit(units, end) == closer and _unit(units, end + 1) != PARENTHESIS else at


@inline
def _spells(units: NDArray[np.int32], at: int, word: tuple[int, ...]) -> bool:
    for letter in word:
        if _unit(units, at) != letter:
            return False
        at += 1
    return True


@inline
def _plain(unit: int) -> bool:
    return UNDERSCORE < unit < ASCII and unit & KIND == LETTER


@inline
def _unit(units: NDArray[np.int32], at: int) -> int:
    """`units[at]`, with every kind of space alike, and spaces beyond either end."""
    unit: int = units[at] if 0 <= at < len(units) else SPACE
    return SPACE if unit & KIND == SPACE else unit
