"""Fitting strengths and biases to held-out terms: a small, penalised logistic regression."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from bncore.star import posterior
from nbclass.features.keys import GROUPS, WORDS
from nbclass.weights import LONG_LEAD, Floats, Tempering, temper
from nbclass.weights.tuned import SIZE, TERMS

# Gaussian priors. They keep a corpus of a few texts near the defaults.
# They are narrow where near-copies would mislead a fit, which is on rare features.
STRENGTH_SPREADS = np.tile([0.6, 0.6, 0.6, 2.0, 0.6], (GROUPS, 1))
STRENGTH_SPREADS[WORDS, 2:4] = 2.0, 10.0
BIAS_SPREAD = 0.7
TEMPERING_SPREAD = 0.2
STRONGEST_TEMPERING = 0.8

# With more labels than this, a document keeps its own, its nearest rivals, and a few of the rest
# that stand in for them all.
CANDIDATES = 32
STAND_INS = 8


class Fit(NamedTuple):
    strengths: Floats  # (terms,)
    biases: Floats  # (labels,)
    loss: float = np.inf  # the mean log loss, with the penalties


class Examples(NamedTuple):
    """Held-out documents. Each has some candidate labels, of which the first is its own."""

    terms: NDArray[np.float32]  # (terms, documents, candidates - 1) the rivals', less its own
    labels: NDArray[np.intp]  # (documents, candidates)
    stands_for: Floats  # (candidates,) the log of how many labels each candidate stands for

    @classmethod
    def of(
        cls, terms: NDArray[np.float32], own: NDArray[np.int32], fit: Fit, log_prior: Floats
    ) -> Self:
        """From every label's terms, and a fit that is good enough to tell the nearest rivals."""
        documents, width, _ = terms.shape
        ranked, stands_for = (own[:, None] + np.arange(width)) % width, np.zeros(width)
        if width > CANDIDATES:
            scores = np.einsum("dct,t->dc", terms, fit.strengths) + fit.biases + log_prior
            scores[np.arange(documents), own] = np.inf
            near = CANDIDATES - STAND_INS
            stride = (width - near) / STAND_INS
            far = near + ((np.arange(STAND_INS) + 0.5) * stride).astype(int)
            ranked = np.argsort(-scores, axis=1)[:, np.r_[:near, far]]
            stands_for = np.repeat([0, np.log(stride)], [near, STAND_INS])
        chosen = terms[np.arange(documents)[:, None], ranked]
        relative = (chosen[:, 1:] - chosen[:, :1]).transpose(2, 0, 1)
        return cls(np.ascontiguousarray(relative), ranked, stands_for)

    @classmethod
    def joined(cls, parts: Sequence[Self]) -> Self:
        terms = np.concatenate([part.terms for part in parts], axis=1)
        return cls(terms, np.concatenate([part.labels for part in parts]), parts[0].stands_for)

    def scores(self, fit: Fit, log_prior: Floats) -> Floats:
        """The log odds of each document's candidates."""
        scores: Floats = (log_prior + fit.biases)[self.labels]
        # Not through BLAS: its threads spin on after a call, and its sums vary with their number.
        scores[:, 1:] += np.einsum("t,tdc->dc", fit.strengths.astype(np.float32), self.terms)
        return scores

    def chances(self, fit: Fit, log_prior: Floats) -> Floats:
        """The probability of each document's own label."""
        return posterior(self.stands_for, self.scores(fit, log_prior))[:, 0]

    def weights(self, log_prior: Floats) -> Floats:
        """Weights of mean 1 that give each label its share, whatever copies made that up."""
        own = self.labels[:, 0]
        weights: Floats = np.exp(log_prior[own]) / np.bincount(own)[own]
        return weights * float(len(own) / weights.sum())

    def loss(self, scores: Floats, weights: Floats) -> tuple[float, Floats]:
        """The log loss of some scores, and its gradient."""
        errors = posterior(self.stands_for, scores)
        loss = -(weights * np.log(errors[:, 0] + 1e-300)).sum()
        errors[:, 0] -= 1
        return loss, errors * weights[:, None]


def regress(
    examples: Examples, log_prior: Floats, start: Fit, defaults: Fit, spreads: Floats
) -> Fit:
    """The strengths and biases with the least log loss. Evidence never counts backwards."""
    size, width, weights = len(start.strengths), len(log_prior), examples.weights(log_prior)
    centre = np.append(defaults.strengths, defaults.biases)
    precision = np.append(spreads, np.full(width, BIAS_SPREAD)) ** -2

    def pull(terms: NDArray[np.float32], errors: Floats) -> Floats:
        on_terms = np.einsum("tdc,dc->t", terms, errors[:, 1:].astype(np.float32))
        return np.append(on_terms, np.bincount(examples.labels.ravel(), errors.ravel(), width))

    # Measuring each parameter by its curvature at the start saves most of the iterations.
    chances = posterior(examples.stands_for, examples.scores(start, log_prior))
    variances = weights[:, None] * chances * (1 - chances)
    units = (pull(examples.terms**2, variances) + precision) ** -0.5

    def objective(scaled: Floats) -> tuple[float, Floats]:
        point = scaled * units
        scores = examples.scores(Fit(point[:size], point[size:]), log_prior)
        (loss, errors), away = examples.loss(scores, weights), point - centre
        gradient = pull(examples.terms, errors) + precision * away
        return loss + (precision * away**2).sum() / 2, gradient * units

    bounds = [(0 if i < size and i % TERMS != SIZE else None, None) for i in range(size + width)]
    scaled, loss = _minimise(objective, np.append(start.strengths, start.biases) / units, bounds)
    point = scaled * units
    return Fit(point[:size], point[size:], loss / len(weights))


def temper_for(examples: Examples, log_prior: Floats, fit: Fit) -> Tempering:
    """The tempering with the least log loss. It changes no decision."""
    scores, weights = examples.scores(fit, log_prior), examples.weights(log_prior)
    leads = np.diff(np.sort(scores, axis=1)[:, -2:], axis=1)
    slopes = np.column_stack([np.ones(len(leads)), -np.log1p(leads / LONG_LEAD)])

    def objective(point: Floats) -> tuple[float, Floats]:
        tempered = scores * temper(Tempering(np.exp(point[0]), point[1]), leads)
        loss, errors = examples.loss(tempered, weights)
        gradient = np.einsum("dc,dc,dp->p", errors, tempered, slopes) + point / TEMPERING_SPREAD**2
        return loss + (point**2).sum() / TEMPERING_SPREAD**2 / 2, gradient

    (log_scale, power), _ = _minimise(objective, np.zeros(2), [(-1, 1), (0, STRONGEST_TEMPERING)])
    return Tempering(float(np.exp(log_scale)), float(power))


def _minimise(
    objective: Callable[[Floats], tuple[float, Floats]], start: Floats, bounds: Sequence[Any]
) -> tuple[Floats, float]:
    from scipy.optimize import minimize

    options = {"maxiter": 60, "ftol": 1e-4, "maxcor": 30}
    best = minimize(objective, start, jac=True, bounds=bounds, options=options)
    return best.x, best.fun
