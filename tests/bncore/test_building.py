import math
import subprocess
import sys

import numpy as np
import pytest
from pytest import approx

import bncore
from bncore import Network, NetworkError, Node, examples

FT, HALF = ["F", "T"], [0.5, 0.5]
COIN, ALARM = Node("A", FT, HALF), examples.alarm()


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        (lambda: Node("A", FT, [0.5, 0.6]), "sum to 1.1"),
        (lambda: Node("A", FT, [1.5, -0.5]), "not negative"),
        (lambda: Node("A", FT, [math.nan, 1]), "finite"),
        (lambda: Node("A", FT, [[1], HALF], ["B"]), "rectangular"),
        (lambda: Node("A", FT, HALF, ["B"]), "an axis for each"),
        (lambda: Node("A", ["F", "F"], HALF), "must all differ"),
        (lambda: Node("A", FT, [HALF] * 2, "rain"), "as a list"),
        (lambda: Node.from_flat("B", FT, HALF, [COIN]), "4 probabilities"),
        (lambda: Node.deterministic("B", FT, str.lower, [COIN]), "no state 'f'"),
        (lambda: Network([]), "one or more"),
        (lambda: Network([COIN, COIN]), "Two nodes"),
        (lambda: Network([Node("B", FT, [HALF] * 2, ["Z"])]), "no variable 'Z'"),
        (lambda: Network([COIN, Node("B", FT, [HALF] * 3, ["A"])]), r"call for \(2, 2\)"),
        (
            lambda: Network(Node(a, FT, [HALF] * 2, [b]) for a, b in ["AB", "BA"]),
            "'A' -> 'B' -> 'A'",
        ),
        (lambda: ALARM.query("b"), "choose from 'B', 'E', 'A', 'J', 'M'"),
        (lambda: ALARM.query("B", {"J": True}), "choose from 'F', 'T'"),
        (lambda: ALARM.query("B", ["J"]), "mapping"),
        (lambda: ALARM.query(["B", "B"]), "only once"),
        (lambda: ALARM.query("B", method="magic"), "'gibbs'"),
        (lambda: ALARM.query("B", method="gibbs", samples=0), "1 or more"),
        (lambda: ALARM.query("B", likelihoods={"J": {"T": 1}}), "a number for each"),
        (lambda: ALARM.query(["B", "E"])["T"], "one state for each"),
        (lambda: ALARM.query_many("B", {"J": "T"}), "list of mappings"),
        (lambda: ALARM.query_many("B", np.full((1, 5), 2)), "code 2"),
        (lambda: ALARM.d_separated("B", "E", ["B"]), "both"),
        (lambda: bncore.fit({"A": []}, []), "No row"),
    ],
)
def test_a_mistake_is_explained(mistake, message):
    with pytest.raises(NetworkError, match=message):
        mistake()


def test_a_node_keeps_its_own_frozen_table():
    table = np.array(HALF)
    node = Node("A", FT, table)
    table[0] = 9
    assert node == COIN
    assert not node.table.flags.writeable


def test_fitting_counts_whole_families_with_their_weights():
    rows = [{"A": "F", "B": "T"}, {"A": "F", "B": None}, {"B": "F", "other": 1}]
    net = bncore.fit({"A": [], "B": ["A"]}, rows, states={"A": FT}, weights=[2, 3, 5])
    assert net["A"].table == approx([6 / 7, 1 / 7])
    assert net["B"].table == approx(np.array([[1 / 4, 3 / 4], HALF]))


def test_fitting_recovers_the_network_that_was_sampled():
    net = examples.sprinkler()
    fitted = bncore.fit(net.graph.parents, net.sample(10_000, seed=0), pseudo_count=0)
    for node in net.nodes:
        assert fitted[node.name].table == approx(node.table, abs=0.03)


def test_a_first_question_imports_nothing_heavy():
    script = (
        "import sys, bncore; bncore.examples.asia().marginals({'xray': 'yes'});"
        "assert not {'numba', 'click', 'networkx', 'scipy'} & set(sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", script], check=False).returncode == 0
