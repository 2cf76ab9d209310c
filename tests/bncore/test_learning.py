"""Gaussian leaves, bins, Chow and Liu's tree and its tables, against plain references."""

from itertools import combinations, product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import integrate, stats
from scipy.sparse.csgraph import minimum_spanning_tree
from sklearn.metrics import mutual_info_score

from bncore import TooLarge
from bncore.binning import binned, quantile_cuts
from bncore.chow_liu import Pairs, spanning_tree
from bncore.classifiers import information
from bncore.fitting import counts, dirichlet
from bncore.gaussian import Gaussian, Mixture, moments_after, pooled
from bncore.shrinkage import shrunk

seeds = st.integers(0, 10_000)


@given(seeds, st.integers(0, 40))
def test_moments_add_up_in_any_batches_and_skip_gaps(seed, cut):
    rng = np.random.default_rng(seed)
    values, classes, weights = rng.normal(1e6, 1, 40), np.arange(40) % 2, rng.random(40)
    values[rng.integers(40, size=8)] = np.nan
    moments = np.zeros((2, 3))
    for part in slice(cut), slice(cut, None):
        moments = moments_after(moments, values[part], classes[part], weights[part])

    def reference(rows):
        rows = rows & ~np.isnan(values)
        spread = np.cov(values[rows], aweights=weights[rows], ddof=0).item()
        return np.average(values[rows], weights=weights[rows]), spread

    for k, (weight, mean, scatter) in enumerate(moments):
        assert (mean, scatter / weight) == pytest.approx(reference(classes == k), rel=1e-8)
    assert pooled(moments) == pytest.approx(reference(classes >= 0), rel=1e-8)


@pytest.mark.parametrize("spreads", [(1, 1), (1, 3), (0.01, 5)])
def test_a_gaussian_leaf_tells_what_integration_says(spreads):
    belief, normals = np.array([0.3, 0.7]), stats.norm([0, 1], spreads)
    x = np.linspace(-40, 40, 80_001)
    density = normals.pdf(x[:, np.newaxis]) @ belief
    nats = integrate.trapezoid(-density * np.log(density + 1e-300), x) - belief @ normals.entropy()
    leaf = Gaussian(normals.mean(), normals.var())
    assert information(belief, leaf.table()) == pytest.approx(nats / np.log(2), abs=1e-3)
    mixture = Mixture(belief, *leaf)
    assert mixture.std**2 + mixture.mean**2 == pytest.approx(
        integrate.trapezoid(x * x * density, x)
    )


def test_a_heavy_value_gets_a_bin_to_itself():
    values = np.concatenate([-np.arange(1.0, 6), np.zeros(90), np.arange(1.0, 6), [np.nan]])
    cuts = quantile_cuts(values, np.ones(len(values)))
    assert binned(np.array([-1, 0, 1, np.nan]), cuts).tolist() == [0, 1, 2, -1]


@given(seeds)
def test_information_is_conditional_on_the_class_and_uses_the_rows_that_have_both(seed):
    rng, sizes = np.random.default_rng(seed), [2, 4, 3]
    codes, classes = rng.integers(-1, sizes, (60, 3)), rng.integers(2, size=60)
    pairs = Pairs.none(2, sizes)
    pairs.add(codes, classes, np.ones(60))
    for i, j in combinations(range(3), 2):
        rows = np.column_stack([classes, codes[:, i], codes[:, j]])
        assert (pairs.between(i, j) == counts(rows, (2, sizes[i], sizes[j]))).all()
        rows, nats = rows[(rows >= 0).all(axis=1)], 0
        for k in set(rows[:, 0]):
            _, a, b = rows[rows[:, 0] == k].T
            nats += len(a) * mutual_info_score(a, b) - (len(set(a)) - 1) * (len(set(b)) - 1) / 2
        assert pairs.information()[i, j] == pytest.approx(nats / len(rows))


@given(seeds, st.integers(1, 8))
def test_the_tree_has_the_greatest_gain(seed, size):
    gains = np.random.default_rng(seed).normal(size=(size, size))
    gains += gains.T
    parents = spanning_tree(gains)
    best = minimum_spanning_tree(np.triu(100 - gains, 1)).nonzero()
    assert parents[0] is None
    assert {frozenset(edge) for edge in list(enumerate(parents))[1:]} == set(
        map(frozenset, zip(*best, strict=True))
    )


def test_too_many_pairs_are_refused_before_they_are_allocated():
    with pytest.raises(TooLarge, match="or a star"):
        Pairs.none(10, [10_000] * 10)


def _estimates(truth, rows, rng):
    pairs = np.zeros(truth.shape)
    for family in product(*map(range, truth.shape[:2])):
        pairs[family] = rng.multinomial(rows, truth[family])
    return shrunk(pairs, pairs.sum(axis=1), dirichlet(pairs.sum(axis=2))), dirichlet(pairs)


def test_shrinking_beats_additive_smoothing_where_the_class_makes_no_difference():
    rng = np.random.default_rng(0)
    truth = np.tile(rng.dirichlet(np.ones(3), 4), (6, 1, 1))
    ours, additive = (np.square(table - truth).mean() for table in _estimates(truth, 8, rng))
    assert ours < additive / 2


def test_shrinking_gives_way_to_enough_rows():
    rng = np.random.default_rng(0)
    truth = rng.dirichlet(np.ones(3), (3, 4))
    np.testing.assert_allclose(_estimates(truth, 100_000, rng)[0], truth, atol=0.01)
