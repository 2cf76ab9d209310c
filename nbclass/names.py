"""The words that a model keeps by name, to suggest and to show. It needs none to classify.

Only single words are named, in alphabetical order, and only those that several documents share,
so that nobody can read a training text back out of a model.
"""

from collections.abc import Iterable, Sequence

import numpy as np
from numpy.typing import NDArray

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


def words_in(texts: Sequence[Text], *counts: Counts) -> set[str]:
    """The words that may be named under the sum of some counts, from the first of some texts."""
    scheme = counts[0].scheme
    batch = pack(texts[next(split(texts, CHARACTERS_READ[scheme.tuned]), slice(0))])
    features = scheme.cut(batch)
    (words,) = np.nonzero(features.keys & GROUP == WORDS)
    keys, firsts = np.unique(features.keys[words], return_index=True)
    chosen = words[firsts[shared(keys, *counts)]]
    spans = zip(features.starts[chosen].tolist(), features.ends[chosen].tolist(), strict=True)
    typed = (batch.text[start:end] for start, end in spans if end - start <= LONGEST_NAME)
    return {spell(word) for word in typed if word[0].isalnum()}


def shared(keys: Integers, *counts: Counts) -> NDArray[np.bool_]:
    """Whether enough documents have each word."""
    documents = np.zeros(len(keys), np.int64)
    for found in (part.features.only(keys) for part in counts):
        before = np.append(0, found.documents.cumsum())
        documents += np.diff(before[found.ranges(keys)])[:, 0]
    return documents >= enough(*counts) * ONE


def enough(*counts: Counts) -> int:
    """How many documents must share a word: fewer in a tiny corpus, unless it is mail."""
    size = sum(part.documents for part in counts)
    if any(part.private for part in counts):
        return SHARED_BY
    return 1 if size < 8 else min(2 + int(size) // 30, SHARED_BY)


def keys_of(words: Iterable[str], scheme: Scheme) -> Integers:
    """The key of each name: that of the longest word that it is cut into, or -1 for none."""
    features = scheme.cut(pack(words := list(words)))
    (found,) = np.nonzero(features.keys & GROUP == WORDS)
    found = found[np.argsort((features.ends - features.starts)[found], kind="stable")]
    keys = np.full(len(words), -1)
    keys[np.searchsorted(features.bounds, found, "right") - 1] = features.keys[found]
    return keys
