import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx

from bncore import ImpossibleEvidence, NetworkError, Star, star


@given(st.integers(0, 10**9))
def test_a_star_equals_its_network(either_way, seed):
    rng = np.random.default_rng(seed)
    classes, sizes = rng.integers(1, 4), rng.integers(1, 4, rng.integers(4))
    tables = [rng.dirichlet(np.ones(size), classes) for size in sizes]
    model = Star.from_tables(rng.dirichlet(np.ones(classes)), tables)
    net = model.network("C", range(classes), [(i, range(size)) for i, size in enumerate(sizes)])
    row = rng.integers(-1, sizes)
    evidence = {i: code for i, code in enumerate(row) if code >= 0}
    for method in "enumeration", "elimination":
        expected = net.query("C", evidence, method=method).values
        assert model.posterior([row])[0] == approx(expected, abs=1e-12)
    assert model.log_posterior([row])[0] == approx(np.log(expected), abs=1e-12)
    steps = model.derivation(row)
    assert steps.log_z == approx(net.log_evidence(evidence), abs=1e-12)
    assert np.exp(steps.log_prior + steps.log_factors.sum(0) - steps.log_z) == approx(expected)
    for feature, bits in enumerate(model.information(row)):
        joint = net.query(["C", feature], evidence).values
        apart, seen = np.outer(joint.sum(1), joint.sum(0)), joint > 0
        assert bits == approx(joint[seen] @ np.log2(joint[seen] / apart[seen]), abs=1e-12)


def test_50_000_features_lose_nothing():
    model = Star.binary([0.5, 0.5], np.tile([0.3, 0.7], (50_001, 1)))
    row = (np.arange(50_001) <= 25_000).astype(int)
    assert model.posterior([row])[0] == approx([0.3, 0.7], abs=1e-10)
    assert model.derivation(row).posterior == approx([0.3, 0.7], abs=1e-10)


def test_classes_that_are_ruled_out(either_way):
    prior = np.array([-math.inf, 0.0])
    assert star.posterior(prior, np.array([[9.0, -9000.0]])).tolist() == [[0, 1]]
    with pytest.raises(ImpossibleEvidence):
        star.posterior(prior, np.array([[0.0, -math.inf]]))
    with pytest.raises(NetworkError, match="NaN"):
        star.posterior(prior, np.array([[0.0, math.nan]]))


@pytest.mark.parametrize("codes", [[[2]], [[-2]], [[0.5]], [[0, 0]], [0]])
def test_bad_codes_are_refused(codes):
    with pytest.raises(NetworkError):
        Star.binary([0.5, 0.5], [[0.1, 0.2]]).posterior(codes)
