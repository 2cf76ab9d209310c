"""Gaussian leaves: measurements that depend on the class alone.

An observed leaf is soft evidence on the class, and an unobserved one integrates to one.
"""

import math
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from bncore.jit import kernel
from bncore.tables import Floats

WEIGHT, MEAN, SCATTER = range(3)  # the columns of an array of moments, which has a row a class

# Cuts, in standard deviations. Cells this fine give a leaf's information to 0.001 bits.
GRID = np.linspace(-6, 6, 193)


def moments_after(
    moments: Floats, values: Floats, classes: NDArray[Any], weights: Floats
) -> Floats:
    """Each class's weight, mean and sum of squared deviations, (K, 3), with more values added.

    NaN is a gap, and counts for nothing.

    >>> moments_after(np.zeros((1, 3)), np.array([1, np.nan, 3]), np.zeros(3, int), np.ones(3))
    array([[2., 2., 2.]])
    """
    moments = np.array(moments)
    _welford(moments, values, classes, weights)
    return moments


@kernel(steps=lambda moments, values, *_: 2 * len(values))
def _welford(moments: Floats, values: Floats, classes: NDArray[Any], weights: Floats) -> None:
    """Unlike a sum of squares, this leaves a constant with a scatter of exactly 0."""
    for row in range(len(values)):
        if weights[row] > 0 and not math.isnan(values[row]):
            k = classes[row]
            step = values[row] - moments[k, MEAN]
            moments[k, WEIGHT] += weights[row]
            moments[k, MEAN] += step * (weights[row] / moments[k, WEIGHT])
            moments[k, SCATTER] += weights[row] * step * (values[row] - moments[k, MEAN])


def pooled(moments: Floats) -> tuple[float, float]:
    """The mean and variance over all classes."""
    weights, means, scatters = np.array(moments.T)
    total, mean, between = moments_after(
        np.zeros((1, 3)), means, np.zeros(len(means), np.intp), weights
    )[0].tolist()
    return mean, (between + scatters.sum()) / total if total else 0.0


class Mixture(NamedTuple):
    """A measurement's distribution: one normal for each class, with the class's probability."""

    weights: Floats
    means: Floats
    variances: Floats

    @property
    def mean(self) -> float:
        return float(self.weights @ self.means)

    @property
    def std(self) -> float:
        return math.sqrt(self.weights @ (self.variances + (self.means - self.mean) ** 2))

    def __repr__(self) -> str:
        return f"Mixture(mean={self.mean:.4g}, std={self.std:.4g})"


class Gaussian(NamedTuple):
    """One leaf. A constant has variances of 0, and tells nothing."""

    means: Floats  # (K,)
    variances: Floats  # (K,)

    @classmethod
    def fit(cls, moments: Floats, class_weights: Floats, floor: float) -> Self:
        """Maximum likelihood, with `floor` added to each variance.

        Where gaps have left a class with no value, or with a single one, all classes together
        supply what it lacks. Otherwise its density would be undefined, or a spike.
        """
        mean, variance = pooled(moments)
        weights, means, scatters = moments.T
        seen = weights > 0
        lacking = ~seen | (scatters <= 0) & ~np.isclose(weights, class_weights, 1e-9, 0)
        variances = np.where(lacking, variance, scatters.clip(0) / np.where(seen, weights, 1))
        return cls(np.where(seen, means, mean), variances + floor * (variance > 0))

    def observe(self, values: Floats, log_likelihoods: Floats) -> None:
        """Add ln p(value | class) to `log_likelihoods`, (rows, K), except where a value is NaN."""
        if self.variances.all():
            log_peaks = -0.5 * np.log(2 * math.pi * self.variances)
            _add_densities(self.means, 0.5 / self.variances, log_peaks, values, log_likelihoods)

    def table(self) -> Floats:
        """P(cell | class), (K, cells), on cells that are narrow wherever any class has mass."""
        if not self.variances.all():
            return np.ones((len(self.means), 1))
        means, spreads = self.means[:, np.newaxis], np.sqrt(self.variances)[:, np.newaxis]
        cuts = np.unique(means + spreads * GRID)
        widths = np.diff(cuts)
        masses: Floats = widths * np.exp(-0.5 * ((cuts[1:] - widths / 2 - means) / spreads) ** 2)
        masses /= masses.sum(axis=1, keepdims=True)
        return masses


@kernel(steps=lambda means, *rest: rest[-1].size)
def _add_densities(
    means: Floats, curvatures: Floats, log_peaks: Floats, values: Floats, totals: Floats
) -> None:
    for row in range(len(values)):
        if not math.isnan(values[row]):
            for k in range(len(means)):
                distance = values[row] - means[k]
                totals[row, k] += log_peaks[k] - curvatures[k] * distance * distance
