"""How a language spells its words: an interpolated n-gram model, written as a sum of weights.

With absolute discounting, P(c | h) = own(hc) + left(h) * P(c | h less its first letter). Its log is
the shorter context's, plus log left(h), plus a term that is zero unless hc was seen. So each n-gram
gets one weight, and a word's log probability is the sum of the weights of its n-grams.
"""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
import pandas as pd

from nbclass.features.alphabet import fold, table
from nbclass.features.chars import LONGEST, NGRAMS, ngrams
from nbclass.features.keys import GROUP
from nbclass.features.texts import pack

UNSEEN_LETTER = 1e-7  # the same in every language, so the model need not store it
MOST_WORDS = 150_000  # counts are scaled down to this many words
LEAST_GAIN = 0.025  # in nats, times the root of the number of letters: what an n-gram must earn


class Spelling(NamedTuple):
    weights: pd.Series  # by the key of an n-gram

    def log_probabilities(self, words: Iterable[str]) -> np.ndarray:
        keys, bounds = cut_ngrams(words)
        found = np.append(self.weights, 0)[self.weights.index.get_indexer(keys)]
        return np.add.reduceat(
            found + np.log(UNSEEN_LETTER) * (keys & GROUP == NGRAMS), bounds[:-1]
        )


def cut_ngrams(words: Iterable[str]) -> tuple[np.ndarray, np.ndarray]:
    batch = pack(list(words))
    units, _, bounds = fold(batch.codes, batch.bounds, table())
    return ngrams(units, bounds[:-1].astype(np.int32), bounds[1:].astype(np.int32))


def learn_spelling(words: pd.Series, chances: np.ndarray, alone: bool) -> Spelling:
    """Count each word by its chance. A language `alone` in its script needs only its letters."""
    chances = chances * min(1, MOST_WORDS / chances.sum())
    keys, bounds = cut_ngrams(words[chances > 0])
    amounts = np.repeat(chances[chances > 0], np.diff(bounds))
    ids, distinct = pd.factorize(keys)
    counts, lengths = np.bincount(ids, amounts), (distinct & GROUP) - NGRAMS + 1

    # An n-gram less its first letter stands just before it. Less its last letter, it stands among
    # those that end one place earlier, which for a word's first letter is the last word's space.
    somewhere = np.empty(len(distinct), np.int64)
    somewhere[ids] = np.arange(len(keys))
    places = np.flatnonzero(keys & GROUP == NGRAMS)
    earlier = places[np.searchsorted(places, somewhere, "right") - 2]

    letters = counts[lengths == 1].sum()
    p = np.where(lengths == 1, counts / letters + UNSEEN_LETTER, np.nan)
    weights = np.where(lengths == 1, np.log(p / UNSEEN_LETTER), 0)
    for length in range(2, 2 if alone else LONGEST + 1):
        these = np.flatnonzero(lengths == length)
        contexts, shorter = ids[earlier[these] + length - 2], p[ids[somewhere[these] - 1]]
        count = counts[these]
        totals = np.bincount(contexts, count, len(distinct)) + 3
        own = (count - 0.9 * np.minimum(count, count**0.3)) / totals[contexts]
        left = 1 - np.bincount(contexts, own, len(distinct))
        gain = count * np.log1p(own / (left[contexts] * shorter))
        own[gain < LEAST_GAIN * letters**0.5 * (1 if length > 2 else 0.1)] = 0
        left = 1 - np.bincount(contexts, own, len(distinct))
        p[these] = own + left[contexts] * shorter
        weights[these] = np.log1p(own / (left[contexts] * shorter))
        weights += np.log(left)
    return Spelling(pd.Series(weights, distinct)[np.abs(weights) > 0.06])
