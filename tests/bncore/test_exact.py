import math
import pickle

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx

from bncore import ImpossibleEvidence, Network, Node, TooLarge, examples
from bncore.exact import elimination, solver

EXACT = ["auto", "enumeration", "elimination", "junction-tree"]
FT, NOISY = ["F", "T"], [[0.7, 0.3], [0.3, 0.7]]
seeds = st.integers(0, 10**9)


@pytest.mark.parametrize("safe", [elimination.SAFE, math.inf], ids=["plain", "logarithms"])
@given(seeds)
def test_every_method_equals_exact_fractions(random_case, either_way, monkeypatch, safe, seed):
    monkeypatch.setattr(elimination, "SAFE", safe)
    case = random_case(seed)
    net, evidence, soft = case.net, case.evidence, {"likelihoods": case.likelihoods}
    expected = case.posterior(case.targets, evidence)
    if expected is None:
        assert net.log_evidence(evidence, **soft) == -math.inf
        for method in EXACT:
            with pytest.raises(ImpossibleEvidence):
                net.query(case.targets, evidence, method=method, **soft)
        for question in net.marginals, net.most_probable:
            with pytest.raises(ImpossibleEvidence):
                question(evidence, **soft)
        return
    singles = {name: case.posterior([name], evidence) for name in net}
    for method in EXACT:
        assert net.query(case.targets, evidence, method=method, **soft).values == approx(expected)
        for name, found in net.marginals(evidence, method=method, **soft).items():
            assert found.values == approx(singles[name], abs=1e-12)
    weights = {tuple(world.values()): weight for world, weight in case.weighted(evidence)}
    assert net.log_evidence(evidence, **soft) == approx(math.log(sum(weights.values())), abs=1e-12)
    best, log_joint = net.most_probable(evidence, **soft)
    assert log_joint == approx(math.log(max(weights.values())), abs=1e-12)
    assert log_joint == approx(math.log(weights[tuple(best.values())]), abs=1e-12)


@pytest.mark.parametrize("planning", [1e9, -1e9], ids=["one plan", "a plan a pattern"])
@given(seeds)
def test_a_batch_equals_exact_fractions(random_case, monkeypatch, planning, seed):
    monkeypatch.setattr(solver, "PLAN_WORK", planning)
    case = random_case(seed, possible=True)
    rows = [case.random_evidence(possible=True) for _ in range(4)]
    codes = np.array([[row.get(name, -1) for name in case.net] for row in rows])
    expected = np.array([case.posterior(case.targets, row) for row in rows])
    for batch in rows, codes:
        found = case.net.query_many(case.targets, batch, likelihoods=case.likelihoods)
        assert found == approx(expected, abs=1e-12)


def test_a_batch_takes_gaps_frames_and_no_rows():
    pandas = pytest.importorskip("pandas")
    net = examples.alarm()
    frame = pandas.DataFrame({"J": ["T", None, pandas.NA], "M": [math.nan, "T", None]})
    expected = [net.query("B", row).values for row in ({"J": "T"}, {"M": "T"}, {})]
    assert net.query_many("B", frame) == approx(np.array(expected))
    assert net.query_many("B", []).shape == (0, 2)


def test_a_batch_names_its_impossible_row():
    with pytest.raises(ImpossibleEvidence, match="row 1 "):
        examples.asia().query_many("asia", [{}, {"either": "no", "lung_cancer": "yes"}])


def test_a_star_is_exact_at_50_000_children():
    children = range(1, 50_002)
    net = Network([Node(0, FT, [0.5, 0.5]), *(Node(i, FT, NOISY, [0]) for i in children)])
    evidence = {i: FT[i <= 25_001] for i in children}  # all for one side first, and one to spare
    assert net.query(0, evidence)["T"] == approx(0.7, abs=1e-10)
    assert net.log_evidence(evidence) == approx(25_000 * math.log(0.21) + math.log(0.5), abs=1e-8)
    assert net.marginals({1: "T"})[2]["T"] == approx(0.58, abs=1e-10)


def test_a_chain_of_10_000_nodes():
    stay = [[0.9999, 0.0001], [0.0001, 0.9999]]
    net = Network(
        [Node(0, FT, [0.5, 0.5]), *(Node(i, FT, stay, [i - 1]) for i in range(1, 10_000))]
    )
    expected = (1 + 0.9998**9999) / 2
    assert net.query(0, {9999: "T"})["T"] == approx(expected, abs=1e-10)
    assert net.marginals({9999: "T"})[0]["T"] == approx(expected, abs=1e-10)


def test_impossible_evidence_is_noticed_when_it_is_separated_from_the_target():
    net = Network([*examples.two_coins().nodes, Node("apart", FT, [0.5, 0.5])])
    with pytest.raises(ImpossibleEvidence):
        net.query("apart", {"X1": "H", "X2": "H", "X3": "no"})


def test_a_grid_is_refused_with_its_size_and_can_be_sampled():
    def cell(i, j):
        parents = [p for p in ((i - 1, j), (i, j - 1)) if min(p) >= 0]
        return Node((i, j), FT, np.broadcast_to([0.4, 0.6], [2] * (len(parents) + 1)), parents)

    net = Network(cell(i, j) for i in range(40) for j in range(40))
    for question in net.marginals, net.most_probable, lambda: net.query((39, 39)):
        with pytest.raises(TooLarge, match=r"needs .* GiB.*'weighting'"):
            question()
    with pytest.raises(TooLarge, match="Enumeration"):
        net.query((0, 0), method="enumeration")
    assert net.query((3, 3))["T"] == approx(0.6)
    assert net.query((39, 39), method="weighting", samples=2000, seed=0)["T"] == approx(
        0.6, abs=0.05
    )


def test_marginals_are_found_where_no_junction_tree_fits():
    roots = [Node(i, range(8), [1 / 8] * 8) for i in range(70)]
    table = np.broadcast_to([0.25, 0.75], (8, 8, 2))
    net = Network(roots + [Node((i, j), FT, table, [i, j]) for i in range(70) for j in range(i)])
    with pytest.raises(TooLarge):
        net.marginals(method="junction-tree")
    assert net.marginals()[5, 2]["T"] == approx(0.75)


def test_a_plan_is_reused_for_other_states_of_the_same_variables(monkeypatch):
    net = examples.alarm()
    net.query("B", {"J": "T"})
    monkeypatch.delattr(solver, "make_plan")
    assert net.query("B", {"J": "F"})["T"] == approx(0.000159285, rel=1e-4)


def test_a_network_survives_pickling():
    assert pickle.loads(pickle.dumps(examples.asia())) == examples.asia()
