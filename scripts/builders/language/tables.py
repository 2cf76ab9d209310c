"""The model's two tables: every n-gram's weights, and the words that best repay their bytes."""

import string
from collections.abc import Iterator

import numpy as np
import pandas as pd
from scipy.sparse import csr_array, vstack

from bncore.jit import kernel, zeros
from nbclass.features.alphabet import KIND, UNSPACED, table
from nbclass.features.keys import GROUP, NGRAMS
from nbclass.languages import Stored
from nbclass.languages.backoff import CUT_BITS, MOST_EVIDENCE, STEPS
from nbclass.weights.index import find
from nbclass.weights.rows import DENSE_SHARE, Rows, add_rows

from .languages import LOG_PRIORS, RELATIVES, SCRIPTS
from .spelling import UNSEEN_LETTER, cut_ngrams
from .vocabulary import Vocabulary

LABELS = list(SCRIPTS)
PRIOR = np.exp([LOG_PRIORS[code] for code in LABELS], dtype=np.float32)
LATIN = np.array(["Latin" in SCRIPTS[code] for code in LABELS])
# The large corpora in that script. What a third of them share is a name or a loan everywhere.
_WITNESSES = "ca cs da de en es fi fr hu id is it lt lv ms nb nl pl pt ro sk sl sv tl tr vi"
WITNESSES = np.isin(LABELS, _WITNESSES.split())

# These were chosen on the development files of the benchmark.
RANDOM_LETTER, RANDOM_SPACE = -4.25, -1.0  # their log probabilities in gibberish, from a to z
RAREST_WORD = 1e-7  # in its best language: a rarer one is not considered
COMMON_WORD = 5e-5  # one this common is kept for speed and for `query`, even if it is spelt plainly
WEAKEST_EVIDENCE = 1.5  # nats above the floor: less is not stored
MOST_FOR_A_CHARACTER = 5.0  # nats, in a script without spaces, where a word is several
CHUNK = 20_000

_ALPHABET = cut_ngrams([string.ascii_lowercase])[0]
*LETTER_KEYS, SPACE_KEY = _ALPHABET[_ALPHABET & GROUP == NGRAMS].tolist()


def ngram_table(vocabularies: dict[str, Vocabulary]) -> Stored:
    """The log probability of each language's unlisted words, less that of typing them at random."""
    keys, weights = _side_by_side([vocabularies[code].spelling.weights for code in LABELS])
    unlisted = np.array([vocabularies[code].unlisted for code in LABELS])
    shifts = np.full((len(LETTER_KEYS) + 1, len(LABELS)), np.log(UNSEEN_LETTER) - RANDOM_LETTER)
    shifts[-1] = np.log(UNSEEN_LETTER * unlisted) - RANDOM_SPACE  # a word has the space once
    rows, labels = np.meshgrid(keys.searchsorted([*LETTER_KEYS, SPACE_KEY]), range(len(LABELS)))
    weights += csr_array((shifts.T.ravel(), (rows.ravel(), labels.ravel())), weights.shape)
    kept = _without_collisions(keys, np.diff(weights.indptr))
    return _stored(keys[kept], weights[kept])


def word_table(
    vocabularies: dict[str, Vocabulary], ngrams: Stored, room: int
) -> tuple[Stored, np.ndarray]:
    """The words' rows, in at most `room` bytes, and minus the log probability of their floors."""
    lists = [vocabularies[code].words for code in LABELS]
    keys, listed = _side_by_side([words.p for words in lists])
    words = pd.concat([words.word[words.p > RAREST_WORD] for words in lists])
    words = words[~words.index.duplicated()].sort_index()
    keys, listed = words.index.to_numpy(), listed[keys.searchsorted(words.index)]
    rows, floors, worth = zip(*_candidates(words.to_numpy(), listed, ngrams), strict=True)
    rows, floors, worth = vstack(rows, "csr"), np.concatenate(floors), np.concatenate(worth)

    sizes = 6 + np.where(_dense(rows), len(LABELS), 2 * np.diff(rows.indptr))
    ranked = np.argsort(-worth / sizes, kind="stable")
    kept = ranked[np.cumsum(sizes[ranked]) <= room]
    kept = kept[_without_collisions(keys[kept], worth[kept])]
    floors = np.rint(-floors[kept] * STEPS).clip(0, 255).astype(np.uint8)
    return _stored(keys[kept], rows[kept]), floors


def _candidates(words: np.ndarray, listed: csr_array, ngrams: Stored) -> Iterator[tuple]:
    """For a chunk of words at a time: their rows, their floors, and what each row is worth."""
    index, ngram_rows = ngrams.unpacked(len(LABELS))
    for start in range(0, len(words), CHUNK):
        chunk = words[start : start + CHUNK]
        keys, bounds = cut_ngrams(chunk)
        spelt = _summed(find(keys >> CUT_BITS, index), bounds, ngram_rows, len(LABELS))
        spelt = spelt.astype(np.float32) / STEPS + _at_random(keys, bounds)[:, None]
        p = _with_loans(listed[start : start + CHUNK].toarray(), spelt) + np.exp(spelt.clip(-60))

        unspaced = table()[[ord(word[0]) for word in chunk]] & KIND == UNSPACED
        most = np.where(unspaced, MOST_FOR_A_CHARACTER, MOST_EVIDENCE / STEPS).astype(np.float32)
        floors = np.log(p.max(axis=1)) - most
        rows = np.log(p) - floors[:, None]
        rows[rows < WEAKEST_EVIDENCE] = 0

        # Halving the evidence makes a wrong runner-up count too, as it does in a longer text.
        guessed = (spelt - spelt.max(axis=1, keepdims=True) + MOST_EVIDENCE / STEPS).clip(0)
        gain = _divergence(rows / 2, guessed / 2) + 0.01 + (p.max(axis=1) > COMMON_WORD)
        yield csr_array(rows), floors, (p @ PRIOR) ** 0.55 * gain


def _at_random(keys: np.ndarray, bounds: np.ndarray) -> np.ndarray:
    """The log probability of each word as gibberish, against which the n-grams are weighed."""
    cases = [keys == SPACE_KEY, np.isin(keys, LETTER_KEYS), keys & GROUP == NGRAMS]
    each = np.select(cases, [RANDOM_SPACE, RANDOM_LETTER, np.log(UNSEEN_LETTER)])
    return np.add.reduceat(each, bounds[:-1]).astype(np.float32)


def _with_loans(p: np.ndarray, spelt: np.ndarray) -> np.ndarray:
    """Give each language the words that it shares with others, but that its sources missed."""
    international = np.sort(p[:, WITNESSES], axis=1)[:, -(WITNESSES.sum() // 3)]
    for code, (relative, share) in RELATIVES.items():
        own, other = LABELS.index(code), LABELS.index(relative)
        fits = np.exp(np.minimum(spelt[:, own] - spelt[:, other], 0) / 2)
        p[:, own] += share * fits * p[:, other]
    return np.maximum(p, international[:, None] * LATIN)


def _divergence(right: np.ndarray, wrong: np.ndarray) -> np.ndarray:
    """For each row of log likelihoods, the KL divergence between the two posteriors."""
    joint = PRIOR * np.exp(right)
    total = joint.sum(axis=1)
    return (joint * (right - wrong)).sum(axis=1) / total + np.log(np.exp(wrong) @ PRIOR / total)


@kernel(steps=lambda found, *_: 60 * len(found))
def _summed(found: np.ndarray, bounds: np.ndarray, rows: Rows, width: int) -> np.ndarray:
    totals = zeros((len(bounds) - 1, width), np.int32)
    for word in range(len(totals)):
        add_rows(totals[word], found, bounds[word], bounds[word + 1], rows)
    return totals


def _side_by_side(columns: list[pd.Series]) -> tuple[np.ndarray, csr_array]:
    """The keys of all the columns in order, and a matrix with a row for each."""
    stacked = pd.concat(columns)
    keys, rows = np.unique(stacked.index, return_inverse=True)
    labels = np.repeat(np.arange(len(columns)), [len(column) for column in columns])
    shape = len(keys), len(columns)
    return keys, csr_array((stacked.to_numpy(np.float32), (rows, labels)), shape)


def _without_collisions(keys: np.ndarray, worth: np.ndarray) -> np.ndarray:
    """The places of the keys in order: of those that agree once cut short, only the worthiest."""
    ranked = np.argsort(-worth, kind="stable")
    return ranked[np.unique(keys[ranked] >> CUT_BITS, return_index=True)[1]]


def _dense(rows: csr_array) -> np.ndarray:
    return np.diff(rows.indptr) >= DENSE_SHARE * len(LABELS)


def _stored(keys: np.ndarray, nats: csr_array) -> Stored:
    """Rows rounded to bytes."""
    rows = (nats * STEPS).rint().sorted_indices()
    rows.eliminate_zeros()
    dense = _dense(rows)
    sparse = rows[~dense]
    lengths = np.where(dense, len(LABELS), np.diff(rows.indptr))
    values, in_dense = np.empty(lengths.sum(), np.int8), np.repeat(dense, lengths)
    values[in_dense] = rows[dense].toarray().ravel().clip(-127, 127)
    values[~in_dense] = sparse.data.clip(-127, 127)
    short = (keys >> CUT_BITS).astype(np.uint32)
    return Stored(short, lengths.astype(np.uint8), sparse.indices.astype(np.uint8), values)
