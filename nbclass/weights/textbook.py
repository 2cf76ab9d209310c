"""The textbook event models, with additive smoothing, as scikit-learn defines them."""

import numpy as np

from nbclass.counts import ONE, Counts
from nbclass.features.keys import GROUPS

from . import Weights


def multinomial(counts: Counts, alpha: float) -> Weights:
    """P(word | label) = (occurrences + alpha) / (all the label's occurrences + alpha * words)."""
    table = counts.features
    words = len(table.rows()) - 1
    unseen = -np.log(counts.totals[0].sum(axis=0) / ONE / alpha + max(words, 1))
    values = np.log1p(table.mass / (ONE * alpha))
    base = np.zeros((2, len(counts.labels)))
    return Weights.of(table, values, np.tile(unseen, (GROUPS, 1)), base)._replace(repeated=True)


def bernoulli(counts: Counts, alpha: float) -> Weights:
    """P(word present | label) = (documents + alpha) / (the label's documents + 2 * alpha).

    The base is the likelihood that every word is absent, and a word that is present adds its odds.
    """
    table, sizes, width = counts.features, counts.sizes / ONE, len(counts.labels)
    words = len(table.rows()) - 1
    present, rest = table.documents / ONE, (sizes + alpha)[table.labels]
    absent = np.log((counts.sizes[table.labels] - table.documents) / ONE + alpha) - np.log(rest)
    silence = np.bincount(table.labels, absent, width) - words * np.log1p(alpha / (sizes + alpha))
    offsets = np.tile(np.log(alpha / (sizes + alpha)), (GROUPS, 1))
    return Weights.of(table, np.log1p(present / alpha) - absent, offsets, np.tile(silence, (2, 1)))
