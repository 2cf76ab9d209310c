"""A Bayesian network, and the questions that it answers."""

import math
from collections.abc import Iterable, Mapping

import numpy as np
from numpy.typing import ArrayLike

from bncore.distribution import Distribution
from bncore.errors import ImpossibleEvidence, unknown
from bncore.node import Name, Node, State
from bncore.tables import Floats, log


class Network:
    """Nodes that form a directed acyclic graph."""

    def __init__(self, nodes: Iterable[Node]) -> None:
        self.nodes = tuple(nodes)
        self.variables = tuple(node.name for node in self.nodes)
        self._nodes = dict(zip(self.variables, self.nodes, strict=True))

    def __getitem__(self, name: Name) -> Node:
        if name not in self._nodes:
            raise unknown("variable", name, self.variables)
        return self._nodes[name]

    def query(
        self,
        target: Name,
        evidence: Mapping[Name, State] | None = None,
        *,
        likelihoods: Mapping[Name, ArrayLike] | None = None,
        method: str = "auto",
    ) -> Distribution:
        """P(target | evidence), by variable elimination in logarithms."""
        targets = target if isinstance(target, list) else [target]
        factors = [([*node.parents, node.name], log(node.table)) for node in self.nodes]
        factors += [([name], log(weights)) for name, weights in (likelihoods or {}).items()]
        for name, state in (evidence or {}).items():
            factors.append(([name], log(np.eye(len(self[name].states))[self[name].code(state)])))
        for name in reversed(self.variables):
            if name not in targets:
                used = [factor for factor in factors if name in factor[0]]
                factors = [factor for factor in factors if name not in factor[0]]
                scope = list(dict.fromkeys([name, *(v for f in used for v in f[0])]))
                factors.append((scope[1:], np.logaddexp.reduce(_product(used, scope), axis=0)))
        joint = _product(factors, targets)
        if joint.max() == -math.inf:
            raise ImpossibleEvidence("The evidence has probability zero.")
        values = np.exp(joint - joint.max())
        return Distribution(tuple(self[name] for name in targets), values / values.sum())


def _product(factors: list[tuple[list[Name], Floats]], scope: list[Name]) -> Floats:
    total = np.zeros([1] * len(scope))
    for names, table in factors:
        padded = np.reshape(table, np.shape(table) + (1,) * (len(scope) - len(names)))
        total = total + np.moveaxis(padded, range(len(names)), [scope.index(n) for n in names])
    return total
