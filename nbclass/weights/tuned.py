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

from bncore.jit import empty, inline, kernel, zeros
from nbclass.counts import ONE, Counts
from nbclass.counts.table import Table
from nbclass.features.keys import GROUP, GROUPS, WORDS
from nbclass.labels import Label

from . import Floats, Tempering, Weights, mail

SMOOTHING = 0.3
COMPLEMENT_SMOOTHING = 0.15
EVENING = 0.7  # how far labels of different sizes are evened out: 0 keeps counts, 1 makes rates
DAMPING = 0.75  # features overlap, so n of them carry the evidence of n ** 0.25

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


class Evidence(NamedTuple):
    """What each feature says before strengths are applied."""

    rows: Floats  # (features, 2) its rates under all labels together, and its documents
    entries: NDArray[np.float32]  # (entries, 2) as `speak` gives them


@inline
def rarity(documents: float) -> float:
    """1 for a feature of one document, falling slowly towards 0."""
    return 1 / math.sqrt(math.sqrt(max(documents / ONE, 1.0)))


@inline
def speak(rate: float, all_rates: float) -> tuple[float, float]:
    """A feature's log likelihood under a label, and minus that under all the others.

    Both are measured from what they would be had the label never had the feature.
    """
    share = rate / (max(all_rates, rate) + COMPLEMENT_SMOOTHING)
    return math.log(1 + rate * (1 / SMOOTHING)), -math.log(1 - share)


@kernel(steps=lambda table, *_: 6 * table.size)
def evidence(table: Table, starts: NDArray[np.uint32], rates: Floats) -> Evidence:
    rows, entries = zeros((len(starts) - 1, 2), np.float64), empty((len(table.keys), 2), np.float32)
    for row in range(len(starts) - 1):
        group = table.keys[starts[row]] & GROUP
        for entry in range(starts[row], starts[row + 1]):
            rows[row, 0] += table.mass[entry] * rates[group, table.labels[entry]]
            rows[row, 1] += table.documents[entry]
        for entry in range(starts[row], starts[row + 1]):
            rate = table.mass[entry] * rates[group, table.labels[entry]]
            entries[entry, 0], entries[entry, 1] = speak(rate, rows[row, 0])
    return Evidence(rows, entries)


def derive(counts: Counts, tuning: Tuning) -> Weights:
    """The weights of some counts. A feature's depend only on its own entries and the totals."""
    table, scales = counts.features, Scales.of(counts)
    starts = table.rows().astype(np.uint32)
    strengths = tuning.strengths if tuning.documents else default_strengths(counts)
    values = _weigh(table.keys, starts, evidence(table, starts, scales.rates), strengths)
    biases = [tuning.biases.get(label, 0.0) for label in counts.labels]
    offsets = strengths[:, SIZE, None] * scales.log_sizes
    weights = Weights.of(table, values, offsets, np.array([np.zeros(len(biases)), biases]))
    log_shares = np.log(counts.sizes / counts.sizes.sum())
    return weights._replace(log_shares=log_shares, tempering=tuning.tempering, damping=DAMPING)


@kernel(steps=lambda keys, *_: 3 * len(keys))
def _weigh(
    keys: NDArray[np.int64], starts: NDArray[np.uint32], whole: Evidence, strengths: Floats
) -> NDArray[np.float32]:
    values = empty(len(keys), np.float32)
    for row in range(len(starts) - 1):
        group, rare = keys[starts[row]] & GROUP, rarity(whole.rows[row, 1])
        likelihood = rare * strengths[group, 0] + (1 - rare) * strengths[group, 1]
        complement = rare * strengths[group, 2] + (1 - rare) * strengths[group, 3]
        for entry in range(starts[row], starts[row + 1]):
            values[entry] = (
                likelihood * whole.entries[entry, 0] + complement * whole.entries[entry, 1]
            )
    return values
