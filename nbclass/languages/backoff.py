"""Weights that take a text word by word: a known word has a row, and any other is spelt out.

A known word's row already holds what its n-grams would add, so most words cost one look-up. Either
way a word's log likelihoods are measured from a floor a fixed way below the best of them. No name
or quotation can then outweigh the words around it, and rows are sparse.
"""

from dataclasses import dataclass
from functools import cached_property
from inspect import unwrap
from typing import Any

import numpy as np
from numpy.typing import NDArray

from bncore.jit import empty, inline, kernel, prefetch, zeros
from nbclass.counts.table import Integers
from nbclass.features.alphabet import table
from nbclass.features.chars import ngrams, plain_words, read_words
from nbclass.features.keys import KEY_BITS
from nbclass.features.texts import Batch, pack
from nbclass.features.words import Tokens
from nbclass.weights import Floats
from nbclass.weights.index import UNKNOWN, Index, find
from nbclass.weights.rows import Rows, add_rows

STEPS = 8  # to a nat: a weight is one byte
MOST_EVIDENCE = 9 * STEPS  # any word may be a name or a loan, so none is quite decisive
SHORT_KEY_BITS = 32  # a key that is not in the table matches about once in 4,000 look-ups
CUT_BITS = KEY_BITS - SHORT_KEY_BITS

# Words overlap, so the sum over n of them is scaled by STRENGTH / n ** DAMPING. Both were fitted
# for calibration on the benchmark's development files.
STRENGTH = 0.6
DAMPING = 0.1
# The floor keeps one word from ruling a language out. One that every word puts there is ruled out.
SPOKEN_FOR = 5.0
RECOGNISED_SHARE = 1 / 3  # of a text's letters: with less, what is recognised is put down to luck

# Spelling is most of the work. It is skipped where the known words put one label this far ahead,
# plus so much for each unknown word. On the development files that cost no accuracy.
SAFE_LEAD = 7 * STEPS
SAFE_LEAD_PER_WORD = STEPS // 2
SENTENCE_KEYS = 200  # about as many rows as the first-level cache can take at once

Counts = NDArray[np.int32]


@dataclass(frozen=True, eq=False)
class Backoff:
    """An n-gram's weights are against typing at random, so gibberish sums to less than 0."""

    words: Index
    word_rows: Rows
    ngrams: Index
    ngram_rows: Rows
    width: int

    def score(self, batch: Batch) -> tuple[Floats, NDArray[np.bool_]]:
        """Each document's log likelihoods, (documents, labels), and whether it had evidence."""
        return _score(batch.codes, batch.bounds, batch.fields, batch.documents, self._plain)[:2]

    @cached_property
    def _plain(self) -> tuple[Any, ...]:
        """Plain tuples: numba takes as long to recognise named ones as to score a sentence."""
        parts = self.words, self.word_rows, self.ngrams, self.ngram_rows
        return table(), *map(tuple, parts), self.width

    def shares(self, batch: Batch, label: int, rival: int) -> tuple[float, Integers, Floats]:
        """One document's log likelihood ratio of a label to a rival: the base, and each word's."""
        (scores,), _, (words,), spelt = _score(batch.codes, *batch[1:], self._plain)
        folded, tokens = plain_words(batch)
        keys, first, repeats = np.unique(tokens.keys, return_index=True, return_counts=True)
        spans = folded.origins[np.stack([tokens.starts[first], tokens.ends[first]], axis=1)]
        alone, _ = self.score(pack([batch.text[start:end] for start, end in spans]))
        alone -= SPOKEN_FOR * (alone > 0)
        counted = (find(keys >> CUT_BITS, self.words) != UNKNOWN) | (spelt > 0)
        scale = words**-DAMPING if words else 0.0
        values = (alone[:, label] - alone[:, rival]) * counted * repeats * scale
        return scores[label] - scores[rival] - values.sum(), keys, values


_find, _ngrams = inline(unwrap(find)), inline(unwrap(ngrams))


@kernel(steps=lambda codes, parts, *_: 40 * len(codes) + 500 * len(parts))
def _score(
    codes: NDArray[np.uint32],
    parts: Integers,
    fields: Integers,
    documents: Integers,
    weights: tuple[Any, ...],
) -> tuple[Floats, NDArray[np.bool_], Counts, int]:
    """The scores, the evidence, the words that each document's rest on, and how many were spelt."""
    alphabet, width = weights[0], weights[5]
    word_rows, ngram_rows = Rows(*weights[2]), Rows(*weights[4])
    folded, tokens = read_words(codes, parts, fields, documents, alphabet)
    found = _look_up(tokens.keys, Index(*weights[1]), word_rows)
    totals, unknown = _add_known(tokens, found, word_rows, width)
    keys, bounds = _ngrams(folded.units, unknown.starts, unknown.ends)
    found = _look_up(keys, Index(*weights[3]), ngram_rows)

    scores = zeros((len(documents) - 1, width), np.float64)
    evidence, words = zeros(len(scores), np.bool_), zeros(len(scores), np.int32)
    spelt = zeros(width, np.int32)
    for document in range(len(scores)):
        total = totals[document * width : (document + 1) * width]
        count, letters, gibberish = tokens.bounds[document + 1] - tokens.bounds[document], 0, 0
        for word in range(tokens.bounds[document], tokens.bounds[document + 1]):
            letters += tokens.ends[word] - tokens.starts[word]
        for word in range(unknown.bounds[document], unknown.bounds[document + 1]):
            add_rows(spelt, found, bounds[word], bounds[word + 1], ngram_rows)
            if not _move_if_language(spelt, total):
                count -= 1
                gibberish += unknown.ends[word] - unknown.starts[word]
        if letters - gibberish > RECOGNISED_SHARE * letters:
            evidence[document], words[document] = True, count
            scale = STRENGTH / STEPS / count**DAMPING
            for label in range(len(total)):
                scores[document, label] = scale * total[label] + SPOKEN_FOR * (total[label] > 0)
    return scores, evidence, words, len(unknown.starts)


@inline
def _add_known(tokens: Tokens, found: Counts, rows: Rows, width: int) -> tuple[Counts, Tokens]:
    """Each document's totals, end to end, and the words that are left to be spelt."""
    totals, bounds = (
        zeros((len(tokens.bounds) - 1) * width, np.int32),
        zeros(len(tokens.bounds), np.int64),
    )
    starts, ends, n = empty(len(found) + 1, np.int32), empty(len(found) + 1, np.int32), 0
    for document in range(len(bounds) - 1):
        total = totals[document * width : (document + 1) * width]
        add_rows(total, found, tokens.bounds[document], tokens.bounds[document + 1], rows)
        for word in range(tokens.bounds[document], tokens.bounds[document + 1]):
            starts[n], ends[n] = tokens.starts[word], tokens.ends[word]
            n += found[word] == UNKNOWN
        if _within(total, SAFE_LEAD + SAFE_LEAD_PER_WORD * (n - bounds[document])) == 1:
            n = bounds[document]
        bounds[document + 1] = n
    return totals, Tokens(tokens.keys[:0], bounds, starts[:n], ends[:n])


@inline
def _move_if_language(spelt: Counts, total: Counts) -> bool:
    """Clear a spelt word's sums, adding them to the total unless it is gibberish."""
    best = _highest(spelt)
    for label in range(len(total)):
        total[label] += max(spelt[label] - best + MOST_EVIDENCE, 0) * (best > 0)
        spelt[label] = 0
    return best > 0


@inline
def _look_up(keys: Integers, index: Index, rows: Rows) -> Counts:
    """`find`, cutting the keys short in place.

    `find` and `add_rows` fetch ahead only among many keys, so a sentence's are fetched here.
    """
    for at in range(len(keys)):
        keys[at] >>= CUT_BITS
    few = len(keys) if len(keys) < SENTENCE_KEYS else 0
    for at in range(few):
        prefetch(index.keys, index.directory[keys[at] >> index.shift])
    found: Counts = _find(keys, index)
    for at in range(few):
        prefetch(rows.labels, rows.starts[found[at]])
        prefetch(rows.values, rows.starts[found[at]])
    return found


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
