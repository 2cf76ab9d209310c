"""Answers that were worked out elsewhere: in exact fractions, and by pyAgrum."""

import json
import math

import pytest
from pytest import approx

import bncore
from bncore import Network, Node, examples

EXACT = ["auto", "enumeration", "elimination", "junction-tree"]
PUBLIC = """alarm andes asia barley cancer child earthquake hepar2 link munin pathfinder pigs sachs
survey water win95pts"""


@pytest.fixture(scope="module")
def textbook(data):
    book = json.loads((data / "networks" / "textbook.json").read_text())
    return {
        name: (Network(Node(**variable) for variable in facts["variables"]), facts)
        for name, facts in book.items()
    }


@pytest.mark.parametrize("method", EXACT)
def test_textbook_queries(textbook, method):
    queries = [(net, query) for net, facts in textbook.values() for query in facts["queries"]]
    assert len(queries) == 161
    for net, query in queries:
        found = net.query(list(query["event"]), query["evidence"], method=method)
        assert found[tuple(query["event"].values())] == approx(query["probability"], abs=1e-12)
        assert net.joint(query["evidence"]) == approx(query["p_evidence"], abs=1e-12)


def test_textbook_graphs_and_explanations(textbook):
    for net, facts in textbook.values():
        assert net.free_parameters == facts["free_parameters"]
        for name, blanket in facts["markov_blankets"].items():
            assert net.markov_blanket(name) == set(blanket)
        for x, y, given, separated in facts.get("d_separation_exhaustive", []):
            assert net.d_separated(x, y, given) == separated
            assert ({x, y} in map(set, net.independent_pairs(given))) == separated
        for fact in facts["d_separation"]:
            assert net.d_separated(fact["x"], fact["y"], fact["given"]) == fact["separated"]
        for case in facts.get("mpe", []):
            best, log_joint = net.most_probable(case["evidence"])
            assert best == case["assignment"]
            assert math.exp(log_joint) == approx(case["joint_probability"], abs=1e-12)


@pytest.mark.parametrize("name", examples.ALL)
def test_examples_have_the_textbook_numbers(textbook, name):
    for ours, theirs in zip(examples.ALL[name]().nodes, textbook[name][0].nodes, strict=True):
        assert (ours.name, ours.states, ours.parents) == (
            theirs.name,
            theirs.states,
            theirs.parents,
        )
        assert ours.table == approx(theirs.table, abs=1e-15)


@pytest.mark.parametrize("name", PUBLIC.split())
def test_public_networks(data, name):
    net = bncore.read(data / "networks" / f"{name}.bif.gz")
    for case in json.loads((data / "networks" / f"{name}.answers.json").read_text()):
        evidence = case["evidence"]
        marginals = net.marginals(evidence)
        for target, expected in case["posteriors"].items():
            assert dict(net.query(target, evidence)) == approx(expected, abs=1e-10)
            assert dict(marginals[target]) == approx(expected, abs=1e-10)
        assert net.log_evidence(evidence) == approx(case["log_p_evidence"], abs=1e-8)
        best, log_joint = net.most_probable(evidence)
        assert net.log_evidence(best) == approx(log_joint, abs=1e-8)
        if case.get("mpe_log_joint") is not None:
            assert log_joint == approx(case["mpe_log_joint"], abs=1e-8)


def test_batches_too_costly_for_one_plan_equal_single_queries(data):
    net = bncore.read(data / "networks" / "water.bif.gz")
    worlds, names = net.sample(12, seed=0), net.variables
    own = [{name: w[name] for name in names[i % 6 : -1 : 9]} for i, w in enumerate(worlds)]
    same = [{name: w[name] for name in names[-3:-1]} for w in worlds]
    for rows in own, same:
        for row, found in zip(rows, net.query_many(names[-1], rows), strict=True):
            assert found == approx(net.query(names[-1], row).values, abs=1e-12)
