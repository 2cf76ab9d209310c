"""Stars: one class variable, and features that depend on it alone.

Summing an unobserved feature out of a star multiplies by one, so elimination comes down to
P(C | F1..Fk) = P(C) * prod P(Fi | C) / Z over the observed features. Here that is done in
logarithms, for a batch of rows at a time.
"""

import math
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from bncore.errors import ImpossibleEvidence, NetworkError
from bncore.jit import empty, inline, kernel, zeros
from bncore.tables import MISSING, Floats, checked_codes, kahan_add, log, normalised

if TYPE_CHECKING:
    from bncore.network import Network

# Codes are summed a tile at a time, so that inner loops are long however few the classes. Only the
# tiles' sums need Kahan's correction.
TILE_ROWS, TILE_FEATURES = 128, 32


@inline
def _best_score(log_prior: Floats, log_likelihoods: Floats, row: int) -> float:
    """A row's largest log joint, which is taken off so that nothing underflows."""
    if log_likelihoods.shape[1] != len(log_prior):
        raise NetworkError("The likelihoods need one column for each class of the prior.")
    best = -math.inf
    for k in range(len(log_prior)):
        score = log_prior[k] + log_likelihoods[row, k]
        if not score < math.inf:
            raise NetworkError("A log likelihood is NaN or infinite; give finite ones, or -inf.")
        best = max(best, score)
    if best == -math.inf:
        raise ImpossibleEvidence("The evidence is impossible under every class.")
    return best


def _cells(log_prior: Floats, log_likelihoods: Floats) -> int:
    return 3 * log_likelihoods.size


@kernel(steps=_cells)
def posterior(log_prior: Floats, log_likelihoods: Floats) -> Floats:
    """P(class | row), (rows, K), from float64 arrays (K,) and (rows, K), neither normalised.

    A class whose prior is -inf gets exactly 0.

    >>> posterior(np.log([0.5, 0.5]), np.array([[-9000.0, -9000.0 + math.log(3)]])).round(6)
    array([[0.25, 0.75]])
    """
    rows, classes = log_likelihoods.shape
    result = empty((rows, classes), np.float64)
    for row in range(rows):
        best = _best_score(log_prior, log_likelihoods, row)
        total = 0.0
        for k in range(classes):
            weight = math.exp(log_prior[k] + log_likelihoods[row, k] - best)
            result[row, k] = weight
            total += weight
        for k in range(classes):
            result[row, k] /= total
    return result


@kernel(steps=_cells)
def log_posterior(log_prior: Floats, log_likelihoods: Floats) -> Floats:
    """The logarithm of `posterior`, which stays finite where that rounds to 0."""
    rows, classes = log_likelihoods.shape
    result = empty((rows, classes), np.float64)
    for row in range(rows):
        best = _best_score(log_prior, log_likelihoods, row)
        total = 0.0
        for k in range(classes):
            result[row, k] = log_prior[k] + log_likelihoods[row, k] - best
            total += math.exp(result[row, k])
        log_total = math.log(total)
        for k in range(classes):
            result[row, k] -= log_total
    return result


@kernel(steps=lambda by_class, starts, codes: codes.size * len(by_class))
def _sum_observed(by_class: Floats, starts: NDArray[np.int64], codes: NDArray[Any]) -> Floats:
    """`by_class` is (K, 1 + states): a 0 for any gap, and then the logarithm of each state."""
    rows, features = codes.shape
    result = zeros((rows, len(by_class)), np.float64)
    states, sums = empty((TILE_FEATURES, TILE_ROWS), np.uint32), empty(TILE_ROWS, np.float64)
    for top in range(0, rows, TILE_ROWS):
        height = min(TILE_ROWS, rows - top)
        lost = zeros((height, len(by_class)), np.float64)
        for left in range(0, features, TILE_FEATURES):
            width = min(TILE_FEATURES, features - left)
            for j in range(width):
                first = 1 + starts[left + j]
                for i in range(height):
                    code = codes[abs(top + i), left + j]  # `abs` spares numba a test of the sign
                    states[j, i] = 0 if code == MISSING else first + code
            for k in range(len(by_class)):
                for i in range(height):
                    sums[i] = 0.0
                for j in range(width):
                    for i in range(height):
                        sums[i] += by_class[k, states[j, i]]
                for i in range(height):
                    result[top + i, k], lost[i, k] = kahan_add(
                        result[top + i, k], lost[i, k], sums[i]
                    )
    return result


class Derivation(NamedTuple):
    """One row's posterior, term by term: exp(log_prior + log_factors.sum(0) - log_z)."""

    log_prior: Floats  # (K,)
    observed: NDArray[np.intp]  # (n,) the features that have a state, in order
    log_factors: Floats  # (n, K) ln P(that state | class)
    log_z: float  # ln P(evidence)
    posterior: Floats  # (K,)


@dataclass(frozen=True, eq=False)
class Star:
    """A naive Bayes network. Evidence is a state number for each feature, or -1 for missing.

    >>> star = Star.binary([0.6, 0.4], present=[[0.05, 0.6], [0.3, 0.02]])
    >>> star.posterior([[1, -1], [-1, -1]]).round(3)
    array([[0.111, 0.889],
           [0.6  , 0.4  ]])
    """

    log_prior: Floats  # (K,)
    log_tables: Floats  # (states of all features, K) ln P(state | class)
    starts: NDArray[np.int64]  # (features + 1,) the row of `log_tables` where each feature begins

    @classmethod
    def from_tables(cls, prior: ArrayLike, tables: Sequence[ArrayLike]) -> Self:
        """From P(class), (K,), and each feature's P(state | class), (K, states)."""
        prior = normalised(prior, "the prior")
        checked = [normalised(table, f"feature {i}") for i, table in enumerate(tables)]
        if prior.ndim != 1 or any(table.shape[:-1] != prior.shape for table in checked):
            raise NetworkError("Each feature's table needs one row for each class of the prior.")
        stacked = np.concatenate([np.empty((0, len(prior))), *(table.T for table in checked)])
        starts = np.cumsum([0, *(table.shape[1] for table in checked)])
        return cls(log(prior), np.ascontiguousarray(log(stacked)), starts)

    @classmethod
    def binary(cls, prior: ArrayLike, present: ArrayLike) -> Self:
        """From P(class), (K,), and P(present | class), (features, K). 0 is absent, 1 present."""
        prior, present = normalised(prior, "the prior"), np.asarray(present, np.float64)
        if present.ndim != 2 or present.shape[1:] != prior.shape:
            raise NetworkError("`present` needs a row for each feature, a column for each class.")
        if not ((present >= 0) & (present <= 1)).all():
            raise NetworkError("`present` must hold probabilities, from 0 to 1.")
        with np.errstate(divide="ignore"):
            pairs = np.stack([np.log1p(-present), np.log(present)], axis=1)
        stacked = np.ascontiguousarray(pairs.reshape(-1, len(prior)))
        return cls(log(prior), stacked, 2 * np.arange(len(present) + 1))

    def log_likelihoods(self, codes: ArrayLike) -> Floats:
        """ln P(row | class), (rows, K), for integer codes (rows, features)."""
        codes = checked_codes(codes, np.diff(self.starts))
        return _sum_observed(self._by_class, self.starts, codes)

    @cached_property
    def _by_class(self) -> Floats:
        return np.ascontiguousarray(np.pad(self.log_tables.T, [(0, 0), (1, 0)]))

    def posterior(self, codes: ArrayLike) -> Floats:
        """P(class | row), (rows, K), for integer codes (rows, features)."""
        return posterior(self.log_prior, self.log_likelihoods(codes))

    def log_posterior(self, codes: ArrayLike) -> Floats:
        """ln P(class | row), (rows, K), for integer codes (rows, features)."""
        return log_posterior(self.log_prior, self.log_likelihoods(codes))

    def derivation(self, row: ArrayLike) -> Derivation:
        """The prior, the factors and Z behind the posterior of one row, (features,)."""
        (codes,) = checked_codes(np.asarray(row)[np.newaxis], np.diff(self.starts))
        observed = np.flatnonzero(codes != MISSING)
        log_factors = self.log_tables[self.starts[observed] + codes[observed]]
        log_likelihoods = np.array([[math.fsum(column) for column in log_factors.T.tolist()]])
        log_z = float(np.logaddexp.reduce(self.log_prior + log_likelihoods[0]))
        (belief,) = posterior(self.log_prior, log_likelihoods)
        return Derivation(self.log_prior, observed, log_factors, log_z, belief)

    def information(self, row: ArrayLike) -> Floats:
        """The bits that each feature is expected to tell about the class, given one row.

        This is I(class; feature | row) = H(feature | row) - H(feature | class), of shape
        (features,). A feature that the row has observed has nothing more to tell.
        """
        known = self.derivation(row)
        tables = np.exp(self.log_tables)
        predicted = tables @ known.posterior
        within = (tables * np.where(tables > 0, self.log_tables, 0)) @ known.posterior
        overall = predicted * np.log(np.where(predicted > 0, predicted, 1))
        bits: Floats = np.add.reduceat(within - overall, self.starts[:-1]).clip(0) / math.log(2)
        bits[known.observed] = 0
        return bits

    def network(
        self,
        root: Hashable,
        classes: Sequence[Hashable],
        features: Sequence[tuple[Hashable, Sequence[Hashable]]],
    ) -> "Network":
        """The same distribution as a `Network`, given each feature's name and states."""
        from bncore.network import Network
        from bncore.node import Node

        if len(features) != len(self.starts) - 1:
            raise NetworkError(f"Give a name and states for all {len(self.starts) - 1} features.")
        tables = np.exp(self.log_tables)
        leaves = [
            Node(name, states, tables[start:end].T, parents=[root])
            for (name, states), start, end in zip(
                features, self.starts[:-1], self.starts[1:], strict=True
            )
        ]
        return Network([Node(root, classes, np.exp(self.log_prior)), *leaves])
