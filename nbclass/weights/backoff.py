"""Weights that take a text word by word: a known word has a row, and any other is spelt out.

A known word's row already holds what its n-grams would add, so most words cost one look-up. Either
way a word's log likelihoods are measured from a floor a fixed way below the best of them. No name
or quotation can then outweigh the words around it, and rows are sparse.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from bncore.jit import empty, inline, kernel, zeros
from nbclass.features.alphabet import Units
from nbclass.features.chars import ngrams
from nbclass.features.keys import KEY_BITS
from nbclass.features.words import Tokens

from . import Floats
from .index import UNKNOWN, Index, find
from .rows import Rows, add_rows

STEPS = 8  # to a nat: a weight is one byte
MOST_EVIDENCE = 9 * STEPS  # any word may be a name or a loan, so none is quite decisive
SHORT_KEY_BITS = 32  # a key that is not in the table matches about once in 4,000 look-ups
CUT_BITS = KEY_BITS - SHORT_KEY_BITS

# Words overlap, so the sum over n of them is scaled by STRENGTH / n ** DAMPING. Both were fitted
# for calibration on the benchmark's development files.
STRENGTH = 1.0
DAMPING = 0.25
RECOGNISED_SHARE = 1 / 3  # of a text's letters: with less, what is recognised is put down to luck

# Spelling is most of the work. It is skipped where the known words put one label this far ahead,
# plus so much for each unknown word, which changed no answer on the development files.
SAFE_LEAD = 12 * STEPS
SAFE_LEAD_PER_WORD = 1 * STEPS

Counts = NDArray[np.int32]


class Backoff(NamedTuple):
    """An n-gram's weights are against typing at random, so gibberish sums to less than 0."""

    words: Index
    word_rows: Rows
    ngrams: Index
    ngram_rows: Rows
    width: int

    def score(self, folded: Units, tokens: Tokens) -> tuple[Floats, Counts]:
        """The log likelihoods of each run of tokens, (runs, labels), and how many words gave them.

        A run that is in no known language has no words, and log likelihoods of 0.
        """
        found = find(tokens.keys >> CUT_BITS, self.words)
        totals, starts, ends, runs = _add_known(tokens, found, self.word_rows, self.width)
        keys, bounds = ngrams(folded.units, starts, ends)
        spelling = find(keys >> CUT_BITS, self.ngrams)
        return _add_spelt(tokens, totals, starts, ends, runs, spelling, bounds, self.ngram_rows)

    def shares(self, folded: Units, tokens: Tokens, label: int, rival: int) -> Floats:
        """What each token of one run adds to the log odds of a label against a rival."""
        found = find(tokens.keys >> CUT_BITS, self.words)
        _, spelt, _, _ = _add_known(tokens, found, self.word_rows, self.width)
        (words,) = self.score(folded, tokens)[1].tolist()
        alone, _ = self.score(folded, tokens._replace(bounds=np.arange(len(found) + 1)))
        counted = (found != UNKNOWN) | (len(spelt) > 0)
        return (alone[:, label] - alone[:, rival]) * counted * (words and words**-DAMPING)


@kernel(steps=lambda tokens, found, _, width: 30 * len(found) + 2 * width * len(tokens.bounds))
def _add_known(
    tokens: Tokens, found: Counts, rows: Rows, width: int
) -> tuple[Counts, Counts, Counts, Counts]:
    """Each run's totals, end to end, and the start, end and run of each word to be spelt."""
    totals = zeros((len(tokens.bounds) - 1) * width, np.int32)
    room = len(found) + 1
    starts, ends, runs = empty(room, np.int32), empty(room, np.int32), empty(room, np.int32)
    n = 0
    for run in range(len(tokens.bounds) - 1):
        total, before = totals[run * width : (run + 1) * width], n
        add_rows(total, found, tokens.bounds[run], tokens.bounds[run + 1], rows)
        for word in range(tokens.bounds[run], tokens.bounds[run + 1]):
            starts[n], ends[n], runs[n] = tokens.starts[word], tokens.ends[word], run
            n += found[word] == UNKNOWN
        if _within(total, SAFE_LEAD + SAFE_LEAD_PER_WORD * (n - before)) == 1:
            n = before
    return totals, starts[:n], ends[:n], runs[:n]


@kernel(steps=lambda _, totals, starts, *rest: 2 * len(totals) + 3000 * len(starts))
def _add_spelt(
    tokens: Tokens,
    totals: Counts,
    starts: Counts,
    ends: Counts,
    runs: Counts,
    spelling: Counts,
    bounds: NDArray[np.int64],
    rows: Rows,
) -> tuple[Floats, Counts]:
    """Add the spelt words that are not gibberish, and temper the totals."""
    size = len(tokens.bounds) - 1
    width = len(totals) // max(size, 1)
    scores, counted = empty((size, width), np.float64), empty(size, np.int32)
    spelt, word = zeros(width, np.int32), 0
    for run in range(size):
        total = totals[run * width : (run + 1) * width]
        words, letters, gibberish = tokens.bounds[run + 1] - tokens.bounds[run], 0, 0
        for token in range(tokens.bounds[run], tokens.bounds[run + 1]):
            letters += tokens.ends[token] - tokens.starts[token]
        while word < len(runs) and runs[word] == run:
            add_rows(spelt, spelling, bounds[word], bounds[word + 1], rows)
            best = _highest(spelt)
            for label in range(width):
                total[label] += max(spelt[label] - best + MOST_EVIDENCE, 0) * (best > 0)
                spelt[label] = 0
            if best <= 0:
                words -= 1
                gibberish += ends[word] - starts[word]
            word += 1
        counted[run] = words if letters - gibberish > RECOGNISED_SHARE * letters else 0
        scale = STRENGTH / STEPS / words**DAMPING if counted[run] else 0.0
        for label in range(width):
            scores[run, label] = scale * total[label]
    return scores, counted


@inline
def _highest(total: Counts) -> int:
    best: int = total[0]
    for label in range(len(total)):
        best = max(best, total[label])
    return best


@inline
def _within(total: Counts, lead: int) -> int:
    """How many labels are within `lead` of the best, which is one of them."""
    bar, close = _highest(total) - lead, 0
    for label in range(len(total)):
        close += total[label] > bar
    return close
