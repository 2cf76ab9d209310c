import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pytest import approx

from bncore import ImpossibleEvidence, Network, Node, TooLarge, examples
from bncore.sampling import forward

SAMPLERS = ["rejection", "weighting", "gibbs"]


@pytest.mark.parametrize("method", SAMPLERS)
@settings(max_examples=20)
@given(st.integers(0, 10**9))
def test_samplers_converge_to_exact_fractions(random_case, method, seed):
    case = random_case(seed, possible=True)
    found = case.net.query(
        case.targets,
        case.evidence,
        likelihoods=case.likelihoods,
        method=method,
        samples=4000,
        seed=0,
    )
    error = np.abs(found.values - case.posterior(case.targets, case.evidence))
    assert (error <= 6 * found.standard_error).all()
    assert found.standard_error.max() < 0.06


@pytest.mark.parametrize("method", SAMPLERS)
def test_standard_errors_match_the_spread_between_seeds(method):
    net = examples.student()
    runs = [net.query("I", {"G": "a"}, method=method, samples=1000, seed=s) for s in range(40)]
    stated = np.mean([run.standard_error[0] for run in runs])
    assert np.std([run["low"] for run in runs]) == approx(stated, rel=0.35)


def test_gibbs_gets_past_a_deterministic_node():
    net, evidence = examples.asia(), {"xray": "yes", "dyspnoea": "yes"}
    for name, found in net.marginals(evidence, method="gibbs", seed=0).items():
        assert found.values == approx(net.query(name, evidence).values, abs=0.025)
        assert found.standard_error.max() < 0.015


def test_gibbs_starts_where_luck_cannot():
    bits = [Node(i, [0, 1], [0.5, 0.5]) for i in range(30)]
    ties = [Node.deterministic(f"tie{i}", [0, 1], int.__xor__, bits[i : i + 2]) for i in range(29)]
    evidence = {tie.name: 0 for tie in ties}
    found = Network(bits + ties).query(0, evidence, method="gibbs", samples=3000, seed=0)
    assert found[0] == approx(0.5, abs=0.04)


@pytest.mark.parametrize("method", SAMPLERS)
def test_a_seed_repeats_and_impossible_evidence_stops(method):
    net = examples.asia()
    a, b, c = (net.query("smoking", method=method, samples=999, seed=s)["no"] for s in (1, 1, 2))
    assert a == b != c
    with pytest.raises(ImpossibleEvidence):
        net.query("asia", {"either": "no", "lung_cancer": "yes"}, method=method)


def test_rejection_gives_up_on_rare_evidence(monkeypatch):
    monkeypatch.setattr(forward, "MAX_REJECTED_CELLS", 10_000)
    with pytest.raises(TooLarge, match="rare"):
        Network([Node("A", [0, 1], [1, 1e-30])]).sample(5, {"A": 1})


def test_samples_are_rows_and_columns(either_way):
    net = examples.asia()
    samples = net.sample(2000, {"smoking": "yes"}, seed=0)
    assert samples.codes.shape == (2000, 8)
    assert samples[:5] == net.sample(2000, {"smoking": "yes"}, seed=0)[:5]
    assert all(row["either"] == max(row["lung_cancer"], row["tuberculosis"]) for row in samples)
    assert (samples["bronchitis"] == "yes").mean() == approx(0.6, abs=0.04)
    assert len(net.sample(0)) == 0
