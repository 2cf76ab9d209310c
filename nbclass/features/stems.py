"""Snowball stemming, between tokenising and combining: once for each distinct word."""

import functools
from collections.abc import Callable

import numpy as np

from . import alphabet
from .alphabet import LETTER, Units
from .keys import WORDS, key_of
from .words import Tokens

# Snowball's time grows faster than a word's length, and no language has a longer word to stem.
LONGEST_WORD = 64
REMEMBERED_WORDS = 1 << 20


def stemmed(tokens: Tokens, folded: Units, text: str, language: str) -> Tokens:
    """The tokens, with each word's key replaced by its stem's."""
    stem, known = _stemmer(language)
    if len(known) > REMEMBERED_WORDS:
        _stemmer.cache_clear()
    keys, firsts, places = np.unique(tokens.keys, return_index=True, return_inverse=True)
    for key, token in zip(keys.tolist(), firsts.tolist(), strict=True):
        if key not in known:
            start, end = tokens.starts[token], tokens.ends[token]
            word = alphabet.spell(text[folded.origins[start] : folded.origins[end]])
            plain = folded.units[start] & alphabet.KIND == LETTER and end - start <= LONGEST_WORD
            # Folding makes ß and ss one word, so they must have one stem.
            known[key] = key_of(stem(word.casefold()), WORDS) if plain else key
    return tokens._replace(keys=np.array([known[key] for key in keys.tolist()], np.int64)[places])


@functools.cache
def _stemmer(language: str) -> tuple[Callable[[str], str], dict[int, int]]:
    """A language's stemmer, and the stem's key for each word's key that it has met."""
    from nltk.stem.snowball import SnowballStemmer

    if language not in SnowballStemmer.languages:
        choices = ", ".join(SnowballStemmer.languages)
        raise ValueError(f"There is no stemmer for {language!r}: choose from {choices}.")
    return SnowballStemmer(language).stem, {}
