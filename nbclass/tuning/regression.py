"""Fitting strengths and biases to held-out terms: a small, penalised logistic regression."""

from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from bncore.star import log_posterior
from nbclass.weights import Floats

# Gaussian priors. They keep a corpus of a few texts near the defaults; a large one ignores them.
STRENGTH_SPREAD = 2.0
BIAS_SPREAD = 0.7

# With more labels than this, a document keeps its own, its nearest rivals, and a few of the rest
# that stand in for them all.
CANDIDATES = 32
STAND_INS = 8


class Fit(NamedTuple):
    strengths: Floats  # (terms,)
    biases: Floats  # (labels,)
    loss: float = np.inf  # the mean log loss, with the penalties


def _scores(terms: NDArray[np.float32], strengths: Floats) -> Floats:
    # Not through BLAS, whose threads spin on after the call and whose sums vary with their number.
    scores: Floats = np.einsum("dct,t->dc", terms, strengths.astype(np.float32)).astype(np.float64)
    return scores


class Examples(NamedTuple):
    """Held-out documents. Each has some candidate labels, of which the first is its own."""

    terms: NDArray[np.float32]  # (documents, candidates - 1, terms) the rivals', less its own
    labels: NDArray[np.intp]  # (documents, candidates)
    log_weights: Floats  # (documents, candidates) the log of how many labels each stands for

    @classmethod
    def of(
        cls, terms: NDArray[np.float32], own: NDArray[np.int32], fit: Fit, log_prior: Floats
    ) -> Self:
        """From every label's terms, and a fit that is good enough to tell the nearest rivals."""
        documents, width, _ = terms.shape
        scores = _scores(terms, fit.strengths) + fit.biases + log_prior
        ranked = np.argsort(np.where(np.arange(width) == own[:, None], -np.inf, -scores), axis=1)
        log_weights = np.zeros((documents, min(width, CANDIDATES)))
        if width > CANDIDATES:
            near = CANDIDATES - STAND_INS
            stride = (width - near) / STAND_INS
            ranked = ranked[
                :, np.r_[:near, near + ((np.arange(STAND_INS) + 0.5) * stride).astype(int)]
            ]
            log_weights[:, near:] = np.log(stride)
        chosen = terms[np.arange(documents)[:, None], ranked]
        return cls(chosen[:, 1:] - chosen[:, :1], ranked, log_weights)

    def log_probabilities(self, fit: Fit, log_prior: Floats) -> Floats:
        """The posterior over each document's candidates."""
        scores = (log_prior + fit.biases)[self.labels] + self.log_weights
        scores[:, 1:] += _scores(self.terms, fit.strengths)
        return log_posterior(np.zeros(scores.shape[1]), scores)

    def chances(self, fit: Fit, log_prior: Floats) -> Floats:
        """The probability of each document's own label."""
        return np.exp(self.log_probabilities(fit, log_prior)[:, 0])


def regress(
    examples: Examples,
    weights: Floats,
    log_prior: Floats,
    start: Fit,
    defaults: Floats,
    signed: NDArray[np.bool_],
) -> Fit:
    """Minimise the log loss, given a weight for each label's documents.

    Strengths stay at 0 or above unless they are `signed`, so evidence never counts backwards.
    """
    from scipy.optimize import minimize

    size, width, weights = len(defaults), len(log_prior), weights[examples.labels[:, 0], None]
    centre = np.r_[defaults, np.zeros(width)]
    precision = np.r_[np.full(size, STRENGTH_SPREAD**-2), np.full(width, BIAS_SPREAD**-2)]

    def pull(terms: NDArray[np.float32], errors: Floats) -> Floats:
        on_terms = np.einsum("dct,dc->t", terms, errors[:, 1:].astype(np.float32))
        return np.append(on_terms, np.bincount(examples.labels.ravel(), errors.ravel(), width))

    # Measuring each parameter by its curvature at the start saves most of the iterations.
    first = np.r_[start.strengths, start.biases]
    chances = np.exp(examples.log_probabilities(start, log_prior))
    units = (pull(examples.terms**2, weights * chances * (1 - chances)) + precision) ** -0.5

    def objective(scaled: Floats) -> tuple[float, Floats]:
        point = scaled * units
        logs = examples.log_probabilities(Fit(point[:size], point[size:]), log_prior)
        errors, away = np.exp(logs), point - centre
        errors[:, 0] -= 1
        loss = (precision * away**2).sum() / 2 - (weights * logs[:, :1]).sum()
        return loss, (pull(examples.terms, weights * errors) + precision * away) * units

    bounds = [(None if free else 0, None) for free in [*signed, *[True] * width]]
    options = {"maxiter": 60, "ftol": 1e-4, "maxcor": 30}
    best = minimize(objective, first / units, jac=True, bounds=bounds, options=options)
    point = best.x * units
    return Fit(point[:size], point[size:], best.fun / weights.sum())
