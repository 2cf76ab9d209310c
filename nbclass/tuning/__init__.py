"""Tuning: fit the strengths on leave-one-out scores, and weigh misjudged documents more."""

import numpy as np

from nbclass.counts import Counts
from nbclass.weights import mail
from nbclass.weights.tuned import TERMS, Tuning, default_strengths

from .regression import STRENGTH_SPREADS, Examples, Fit, regress, temper_for
from .sample import Sample
from .trial import Trial

# Reweighing adds STEP * (1 - the held-out probability of its label) to each document's weight. That
# also tilts its neighbours' weights against a document, so leave-one-out loss can rise while the
# loss on new texts falls. On held-out data it paid up to a rise of 5%. A second round did not.
STEP = 3
ALLOWANCE = 1.05
# Where misses are this few, a longer step made fewer errors in cross-validation on four corpora of
# five. On mail it made more on later mail.
FEW_MISSES = 0.05
LONG_STEP = 10


def tune(
    counts: Counts, sample: Sample, jobs: int | None, *, reweigh: bool = False
) -> tuple[Counts, Tuning]:
    """Fit a tuning on a sample, whose documents need not be among the counts.

    If allowed to `reweigh`, it may give back counts with more weight on misjudged documents.
    """
    trial, strengths = Trial(counts, sample, jobs), default_strengths(counts).copy()
    if trial.is_empty:
        return counts, Tuning(
            strengths, dict.fromkeys(counts.labels, 0.0), documents=counts.documents
        )
    defaults = Fit(strengths[trial.groups].ravel(), np.zeros(len(counts.labels)))
    spreads = (mail.SPREADS if counts.private else STRENGTH_SPREADS)[trial.groups].ravel()

    def refit(start: Fit) -> tuple[Fit, Examples]:
        examples = trial.examples(start)
        return regress(examples, trial.log_prior, start, defaults, spreads), examples

    fit, examples = refit(defaults)
    if reweigh:
        misses = 1 - trial.chances(fit, examples)
        step = STEP if counts.private or misses.mean() > FEW_MISSES else LONG_STEP
        trial.reweigh(step * misses)
        after = refit(fit)
        if after[0].loss <= ALLOWANCE * fit.loss:
            counts, (fit, examples) = trial.counts, after

    strengths[trial.groups] = fit.strengths.reshape(-1, TERMS)
    biases = dict(zip(counts.labels, fit.biases.tolist(), strict=True))
    tempering = temper_for(examples, trial.log_prior, fit)
    return counts, Tuning(strengths, biases, tempering, counts.documents)
