import itertools
import math
from fractions import Fraction

import numpy as np
import pytest

from bncore import Network, Node, jit


@pytest.fixture(autouse=True)
def compiled(monkeypatch):
    """Kernels are compiled, unless a test asks for `either_way`."""
    monkeypatch.setattr(jit.Kernel, "steps_taken", jit.PATIENCE)


class Case:
    """A random network with zeros in it, random evidence, and answers in exact fractions."""

    def __init__(self, seed, possible=False):
        rng = np.random.default_rng(seed)
        nodes = []
        for i in range(rng.integers(1, 7)):
            parents = [nodes[j] for j in rng.permutation(i)[: rng.integers(4)]]
            size = rng.choice([1, 2, 2, 2, 3, 3])
            table = rng.integers(1, 9, [*(len(p.states) for p in parents), size]).astype(float)
            if rng.random() < 0.4:
                table *= rng.random(table.shape) < 0.5
                table[table.sum(-1) == 0, 0] = 1
            table /= table.sum(-1, keepdims=True)
            nodes.append(Node(f"v{i}", range(size), table, [p.name for p in parents]))
        self.net = net = Network(nodes[i] for i in rng.permutation(len(nodes)))
        self.rng = rng
        self.worlds = []
        for states in itertools.product(*(node.states for node in net.nodes)):
            world = dict(zip(net, states, strict=True))
            cells = (n.table[tuple(world[v] for v in (*n.parents, n.name))] for n in net.nodes)
            self.worlds.append((world, math.prod(map(Fraction, cells))))
        self.evidence = self.random_evidence(possible)
        self.likelihoods = {
            name: rng.integers(possible, 5, len(net[name].states)).tolist()
            for name in net
            if rng.random() < 0.25
        }
        self.targets = [net.variables[i] for i in rng.permutation(len(net))[: rng.integers(1, 3)]]

    def random_evidence(self, possible):
        worlds = [world for world, chance in self.worlds if chance or not possible]
        world = worlds[self.rng.integers(len(worlds))]
        return {name: state for name, state in world.items() if self.rng.random() < 0.35}

    def weighted(self, evidence):
        return [
            (world, chance * math.prod(w[world[name]] for name, w in self.likelihoods.items()))
            for world, chance in self.worlds
            if evidence.items() <= world.items()
        ]

    def posterior(self, targets, evidence):
        """None if the evidence is impossible."""
        table = np.zeros([len(self.net[name].states) for name in targets], object)
        for world, weight in self.weighted(evidence):
            table[tuple(world[name] for name in targets)] += weight
        return (table / table.sum()).astype(float) if table.sum() else None


@pytest.fixture(scope="session")
def random_case():
    return Case
