"""The words that a model keeps by name, to suggest and to show. It needs none to classify.

Only single words are named, in alphabetical order, and only those that several documents share,
so that nobody can read a training text back out of a model.
"""

from collections.abc import Iterable, Sequence

import numpy as np

from .counts import ONE, Counts
from .counts.table import Integers
from .features import Scheme
from .features.alphabet import spell
from .features.keys import GROUP, WORDS
from .features.texts import Text, pack, split

SHARED_BY = 5
LONGEST_NAME = 40
# A word worth suggesting is common enough to turn up in this many characters of the sample. The
# textbook models, which train so much faster, would spend most of their time on more.
CHARACTERS_READ = {True: 400_000, False: 80_000}


def words_in(texts: Sequence[Text], counts: Counts) -> set[str]:
    """The words that may be named, from the first of some texts. Punctuation is left out."""
    batch = pack(texts[next(split(texts, CHARACTERS_READ[counts.scheme.tuned]), slice(0))])
    features = counts.scheme.cut(batch)
    (words,) = np.nonzero(features.keys & GROUP == WORDS)
    keys, firsts = np.unique(features.keys[words], return_index=True)
    chosen = words[firsts[shared(keys, counts)]]
    spans = zip(features.starts[chosen].tolist(), features.ends[chosen].tolist(), strict=True)
    typed = (batch.text[start:end] for start, end in spans if end - start <= LONGEST_NAME)
    return {spell(word) for word in typed if word[0].isalnum()}


def shared(keys: Integers, counts: Counts) -> np.ndarray[tuple[int], np.dtype[np.bool_]]:
    """Whether enough documents have each word. Fewer do in a tiny corpus, unless it is mail."""
    size = counts.documents
    enough = SHARED_BY if counts.private else 1 if size < 8 else min(2 + size // 30, SHARED_BY)
    found = counts.features.only(keys)
    return np.isin(keys, found.keys[found.rows()[:-1]][found.documents_by_row() >= enough * ONE])


def keys_of(words: Iterable[str], scheme: Scheme) -> Integers:
    """The key of each name: that of the longest word that it is cut into, or -1 for none."""
    features = scheme.cut(pack(words := list(words)))
    (found,) = np.nonzero(features.keys & GROUP == WORDS)
    found = found[np.argsort((features.ends - features.starts)[found], kind="stable")]
    keys = np.full(len(words), -1)
    keys[np.searchsorted(features.bounds, found, "right") - 1] = features.keys[found]
    return keys
