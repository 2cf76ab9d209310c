"""The default model: naive Bayes as tempered soft evidence, with a handful of fitted strengths.

A feature speaks for a label in two ways: by how often the label has it, as in multinomial naive
Bayes, and by how seldom the others do, as in complement naive Bayes. Each has one strength for rare
features and one for common ones, and a fifth term makes up for the labels' sizes. Strengths belong
to a group of features, and `nbclass.tuning` fits them.

The constants were chosen on held-out training data of fifteen corpora: mail, topics, sentiment,
questions and dialogue acts, with 2 to 58 labels.
"""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from bncore.jit import empty, inline, kernel
from nbclass.counts import ONE, Counts
from nbclass.counts.table import Table
from nbclass.features.keys import GROUP, GROUPS, WORDS
from nbclass.labels import Label

from . import Floats, Tempering, Weights, mail

SMOOTHING = 0.3
COMPLEMENT_SMOOTHING = 0.15
EVENING = 0.7  # how far labels of different sizes are evened out: 0 keeps counts, 1 makes rates
DAMPING = 0.75  # features overlap, so n of them carry the evidence of n ** 0.25
DOUBT = 8  # a few documents mislead, so the log odds from n are scaled by n / (n + DOUBT)

TERMS = 5  # likelihood if rare, and if common; complement if rare, and if common; size
SIZE = 4
# Rounded from those with the least log loss over all fifteen, at 40, 400 and 2,500 documents.
DEFAULT_STRENGTHS = np.tile([0.1, 0.4, 0.5, 0.4, 0.0], (GROUPS, 1))
DEFAULT_STRENGTHS[WORDS] = 2.0, 1.5, 0.4, 0.2, -0.6


@dataclass(frozen=True, eq=False)
class Tuning:
    """The numbers that are fitted, as against counted."""

    strengths: Floats = field(default_factory=DEFAULT_STRENGTHS.copy)  # (GROUPS, TERMS)
    biases: Mapping[Label, float] = field(default_factory=dict)
    tempering: Tempering = field(default_factory=Tempering)
    documents: float = 0  # how many the model had when they were fitted; 0 for the defaults


def default_strengths(counts: Counts) -> Floats:
    """Those of a model that was never tuned, from which tuning starts."""
    return mail.STRENGTHS if counts.private else DEFAULT_STRENGTHS


class Scales(NamedTuple):
    """What the totals of some counts mean for each feature. Both are (GROUPS, labels)."""

    rates: Floats  # turns mass into a rate, on which an average document adds 1
    log_sizes: Floats  # the label's mass against the average label's

    @classmethod
    def of(cls, counts: Counts) -> Self:
        # A label counts as having at least one average document's worth of each group.
        mass, documents = counts.totals + 1
        floor = mass.sum(axis=1, keepdims=True) / max(counts.documents, 1)
        sizes = (mass + floor) / (mass + floor).mean(axis=1, keepdims=True)
        per_mass = documents.sum(axis=1, keepdims=True) / ONE / mass.sum(axis=1, keepdims=True)
        return cls(per_mass / sizes**EVENING, np.log(sizes))


@inline
def rarity(documents: float) -> float:
    """1 for a feature of one document, falling slowly towards 0."""
    return 1 / math.sqrt(math.sqrt(max(documents / ONE, 1.0)))


# What a feature says of a label is measured from what it would say had the label never had it.


@inline
def likelihood_of(rate: float) -> float:
    """A feature's log likelihood under a label."""
    return math.log(1 + rate * (1 / SMOOTHING))


@inline
def complement_of(rate: float, all_rates: float) -> float:
    """Minus its log likelihood under all the others."""
    return -math.log(1 - rate / (max(all_rates, rate) + COMPLEMENT_SMOOTHING))


@inline
def overall(table: Table, first: int, last: int, rates: Floats) -> tuple[float, float]:
    """The rates of a feature's entries together, and their documents."""
    group, all_rates, documents = table.keys[first] & GROUP, 0.0, 0.0
    for entry in range(first, last):
        all_rates += table.mass[entry] * rates[group, table.labels[entry]]
        documents += table.documents[entry]
    return all_rates, documents


def derive(counts: Counts, tuning: Tuning) -> Weights:
    """The weights of some counts. A feature's depend only on its own entries and the totals."""
    table, scales = counts.features, Scales.of(counts)
    starts = table.rows().astype(np.uint32)
    strengths = tuning.strengths if tuning.documents else default_strengths(counts)
    values = _weigh(table, starts, scales.rates, strengths)
    biases = [tuning.biases.get(label, 0.0) for label in counts.labels]
    offsets = strengths[:, SIZE, None] * scales.log_sizes
    weights = Weights.of(table, values, offsets, np.array([np.zeros(len(biases)), biases]))
    log_shares = np.log(counts.sizes / counts.sizes.sum())
    scale, power = tuning.tempering
    tempering = Tempering(scale * counts.documents / (counts.documents + DOUBT), power)
    return weights._replace(log_shares=log_shares, tempering=tempering, damping=DAMPING)


@kernel(steps=lambda table, *_: 8 * table.size)
def _weigh(
    table: Table, starts: NDArray[np.uint32], rates: Floats, strengths: Floats
) -> NDArray[np.float32]:
    values = empty(len(table.keys), np.float32)
    for row in range(len(starts) - 1):
        all_rates, documents = overall(table, starts[row], starts[row + 1], rates)
        group, rare = table.keys[starts[row]] & GROUP, rarity(documents)
        direct = rare * strengths[group, 0] + (1 - rare) * strengths[group, 1]
        indirect = rare * strengths[group, 2] + (1 - rare) * strengths[group, 3]
        for entry in range(starts[row], starts[row + 1]):
            rate = table.mass[entry] * rates[group, table.labels[entry]]
            values[entry] = direct * likelihood_of(rate) + indirect * complement_of(rate, all_rates)
    return values
