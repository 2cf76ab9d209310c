from itertools import pairwise

import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx

from bncore import Network, Node, examples


@given(st.integers(0, 10**9))
def test_separation_implies_independence_and_an_open_path_is_open(random_case, seed):
    case = random_case(seed, possible=True)
    net, known = case.net, case.evidence
    free = [name for name in net if name not in known]
    for x, y in pairwise(free):
        path = net.open_path(x, y, known)
        if path is None:
            joint = net.query([x, y], known, method="enumeration").values
            assert joint == approx(np.outer(joint.sum(1), joint.sum(0)), abs=1e-12)
            continue
        assert (path[0], path[-1], len(set(path))) == (x, y, len(path))
        assert all(a in net[b].parents or b in net[a].parents for a, b in pairwise(path))
        for before, node, after in zip(path, path[1:], path[2:], strict=False):
            collider = {before, after} <= set(net[node].parents)
            assert node in net.graph.ancestors(known) if collider else node not in known


def test_sets_are_separated_only_if_every_pair_is():
    net = examples.alarm()
    assert net.d_separated(["B", "E"], {"J", "M"}, given="A")
    assert net.open_path(["B", "J"], ["E"]) == ["J", "A", "E"]


def test_markov_equivalence():
    def shaped(**parents):
        return Network(
            Node(name, [0, 1], np.full([2] * (len(above) + 1), 0.5), list(above))
            for name, above in parents.items()
        )

    chain = shaped(A="", B="A", C="B")
    assert chain.markov_equivalent(shaped(C="", B="C", A="B"))
    assert chain.markov_equivalent(shaped(B="", A="B", C="B"))
    assert not chain.markov_equivalent(shaped(A="", C="", B="AC"))
    assert not chain.markov_equivalent(shaped(A="", B="A", C="A"))
    assert shaped(A="", B="A", C="AB").markov_equivalent(shaped(C="", B="C", A="BC"))
