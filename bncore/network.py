"""A Bayesian network, and the questions that it answers.

This is the edge: names and numbers are checked here, and the modules behind it see only codes.
"""

import math
from collections.abc import Collection, Hashable, Iterable, Iterator, Mapping
from numbers import Integral
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from bncore.distribution import Distribution
from bncore.errors import BadNode, ImpossibleEvidence, NetworkError, unknown
from bncore.exact.enumeration import enumerated
from bncore.exact.solver import Solver
from bncore.graph import Graph
from bncore.node import Name, Node, State
from bncore.packed import Packed, pack, with_sensors
from bncore.rows import Row, Samples, encoded, named
from bncore.sampling.estimate import SAMPLERS, estimate
from bncore.sampling.forward import rejection, too_rare
from bncore.tables import MISSING, Codes, Floats, Ints, checked_codes

Likelihoods = Mapping[Name, ArrayLike | Mapping[State, float]]

METHODS = ("auto", "enumeration", "elimination", "junction-tree", *SAMPLERS)
SAMPLES = 10_000  # independent draws then give a standard error of at most half a percent


class Network:
    """Nodes, in any order, that form a directed acyclic graph. A network never changes.

    Evidence maps variables to states. `likelihoods`, or soft evidence, maps a variable to a weight
    for each of its states: P(what was seen | state), up to a constant.

    >>> net = Network([Node("B", ["F", "T"], [0.999, 0.001]),
    ...                Node("J", ["F", "T"], [[0.95, 0.05], [0.1, 0.9]], parents=["B"])])
    >>> net.query("B", {"J": "T"})
    P(B) = {'F': 0.9823, 'T': 0.0177}
    """

    def __init__(self, nodes: Iterable[Node]) -> None:
        self.nodes = tuple(nodes)
        self._index = _index(self.nodes)
        self.variables = tuple(self._index)
        self.graph = Graph({node.name: node.parents for node in self.nodes})
        self._packed = pack(
            [node.table for node in self.nodes],
            [[self._index[parent] for parent in node.parents] for node in self.nodes],
            [self._index[name] for name in self.graph.order],
        )
        self._solver = Solver(self._packed)

    def __getitem__(self, name: Name) -> Node:
        return self.nodes[self._number(name)]

    def __iter__(self) -> Iterator[Name]:
        return iter(self.variables)

    def __contains__(self, name: Name) -> bool:
        return name in self._index

    def __len__(self) -> int:
        return len(self.nodes)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Network) and self.nodes == other.nodes

    def __hash__(self) -> int:
        return hash(self.nodes)

    def __reduce__(self) -> tuple[Any, ...]:
        return Network, (self.nodes,)

    def __repr__(self) -> str:
        arrows = sum(len(node.parents) for node in self.nodes)
        return f"<Network of {len(self):,} variables and {arrows:,} arrows>"

    # Probabilities

    def joint(self, assignment: Row) -> float:
        """P(assignment): the chain rule, with any variables that it leaves out summed over."""
        return math.exp(self.log_evidence(assignment))

    def log_evidence(
        self, evidence: Row | None = None, *, likelihoods: Likelihoods | None = None
    ) -> float:
        """ln P(evidence), which is -inf if it is impossible."""
        net, codes, log_scale = self._observe(evidence, likelihoods)
        return self._solver.log_evidence(net, codes) + log_scale

    def query(
        self,
        target: Name | Collection[Name],
        evidence: Row | None = None,
        *,
        likelihoods: Likelihoods | None = None,
        method: str = "auto",
        samples: int = SAMPLES,
        seed: int | None = None,
    ) -> Distribution:
        """P(target | evidence), for one variable or jointly for a list of them."""
        net, codes, _ = self._observe(evidence, likelihoods)
        return self._answers(net, codes, [self._targets(target)], method, samples, seed)[0]

    def marginals(
        self,
        evidence: Row | None = None,
        *,
        likelihoods: Likelihoods | None = None,
        method: str = "auto",
        samples: int = SAMPLES,
        seed: int | None = None,
    ) -> dict[Name, Distribution]:
        """Every variable's posterior. An observed variable is certain."""
        net, codes, _ = self._observe(evidence, likelihoods)
        if method not in ("auto", "junction-tree"):
            questions = list(np.arange(len(self))[:, np.newaxis])
            answers = self._answers(net, codes, questions, method, samples, seed)
            return dict(zip(self.variables, answers, strict=True))
        found = self._solver.marginals(net, codes, whole=method == "junction-tree")
        return {node.name: Distribution((node,), found[v]) for v, node in enumerate(self.nodes)}

    def most_probable(
        self, evidence: Row | None = None, *, likelihoods: Likelihoods | None = None
    ) -> tuple[dict[Name, State], float]:
        """The likeliest state of all variables together, and ln P(that assignment)."""
        net, codes, log_scale = self._observe(evidence, likelihoods)
        best, log_joint = self._solver.most_probable(net, codes)
        return named(self.nodes, best), log_joint + log_scale

    def query_many(
        self,
        target: Name | Collection[Name],
        rows: Iterable[Row] | Codes,
        *,
        likelihoods: Likelihoods | None = None,
    ) -> Floats:
        """P(target | row), of shape (rows, states), for rows that each have their own gaps.

        Rows are mappings, a data frame, or an integer array (rows, variables) of state numbers with
        -1 for a gap. `likelihoods` apply to every row.
        """
        targets = self._targets(target)
        net, blank, _ = self._observe(None, likelihoods)
        if isinstance(rows, np.ndarray) and rows.dtype != object:
            codes = np.require(checked_codes(rows, self._packed.sizes), np.int32, ["C", "W"])
        else:
            codes = encoded(self.nodes, self._index, rows)
        if likelihoods:
            codes = np.pad(codes, [(0, 0), (0, len(blank) - len(self))])
        shape = (len(codes), *net.sizes[targets])
        try:
            return self._solver.posteriors(net, codes, targets).reshape(shape)
        except ImpossibleEvidence as error:
            message = f"The evidence of row {error.row} is impossible; drop or change some of it."
            raise ImpossibleEvidence(message, error.row) from None

    def sample(
        self,
        count: int,
        evidence: Row | None = None,
        *,
        likelihoods: Likelihoods | None = None,
        seed: int | None = None,
    ) -> Samples:
        """Independent draws of every variable: forward sampling, with rejection if need be."""
        _check_count(count, least=0)
        net, codes, _ = self._observe(evidence, likelihoods)
        if (codes != MISSING).any():
            self._solver.check_possible(net, codes)
        drawn, done = np.empty((len(self), count), np.int32), 0
        needed = np.ones(len(codes), bool)
        for states, _ in rejection(net, codes, needed, count, np.random.default_rng(seed)):
            drawn[:, done : (done := done + states.shape[1])] = states[: len(self)]
        if done < count:
            raise too_rare()
        return Samples(self.nodes, drawn.T)

    # The graph

    @property
    def free_parameters(self) -> int:
        """How many numbers it takes to fill the tables."""
        return sum(node.table.size - node.table.size // len(node.states) for node in self.nodes)

    def d_separated(self, xs: Name, ys: Name, given: Name = ()) -> bool:
        """Whether `given` blocks every path from `xs` to `ys`. Each is a variable or several."""
        return self.open_path(xs, ys, given) is None

    def open_path(self, xs: Name, ys: Name, given: Name = ()) -> list[Name] | None:
        """Why `xs` and `ys` are not d-separated: a shortest open path. None if they are."""
        sources, goals, known = self._names(xs), set(self._names(ys)), set(self._names(given))
        for name in known.intersection([*sources, *goals]):
            raise NetworkError(f"{name!r} is both asked about and given; leave it out of one.")
        return self.graph.open_path(sources, goals, known)

    def independent_pairs(self, given: Name = ()) -> list[tuple[Name, Name]]:
        """Every pair of variables that `given` d-separates."""
        return list(self.graph.independent_pairs(set(self._names(given))))

    def markov_blanket(self, name: Name) -> set[Name]:
        """The variables that, once known, make all others irrelevant to this one."""
        return self.graph.markov_blanket(self[name].name)

    def markov_equivalent(self, other: "Network") -> bool:
        """Whether two graphs imply exactly the same independences."""
        return self.graph.equivalent(other.graph)

    def _repr_svg_(self) -> str | None:
        from bncore.drawing import NOTEBOOK_LIMIT, to_svg

        return to_svg(self) if len(self) <= NOTEBOOK_LIMIT else None

    # From names to numbers

    def _number(self, name: Name) -> int:
        try:
            return self._index[name]
        except (KeyError, TypeError):
            raise unknown("variable", name, self.variables) from None

    def _names(self, names: Name) -> list[Name]:
        """One variable or several, as a checked list."""
        if names is None:
            return []
        one = isinstance(names, str) or not isinstance(names, Iterable)
        if one or (isinstance(names, Hashable) and names in self._index):
            names = [names]
        return [self[name].name for name in names]

    def _targets(self, target: Name) -> Ints:
        names = self._names(target)
        if not names or len(set(names)) < len(names):
            raise NetworkError("Ask about at least one variable, and name each only once.")
        return np.array([self._index[name] for name in names])

    def _observe(
        self, evidence: Row | None, likelihoods: Likelihoods | None
    ) -> tuple[Packed, Codes, float]:
        """The network with any sensors, its observed states, and ln of the likelihoods' scale."""
        if not all(given is None or hasattr(given, "items") for given in (evidence, likelihoods)):
            raise NetworkError("Give evidence as a mapping by variable, such as {'rain': 'yes'}.")
        (codes,) = encoded(self.nodes, self._index, [{} if evidence is None else evidence])
        if not likelihoods:
            return self._packed, codes, 0.0
        soft = {
            self._number(name): self[name].likelihood(given) for name, given in likelihoods.items()
        }
        scales = {v: float(likelihood.max()) or 1.0 for v, likelihood in soft.items()}
        net = with_sensors(self._packed, {v: soft[v] / scales[v] for v in soft})
        return net, np.pad(codes, (0, len(soft))), math.fsum(map(math.log, scales.values()))

    def _answers(
        self,
        net: Packed,
        codes: Codes,
        questions: list[Ints],
        method: str,
        samples: int,
        seed: int | None,
    ) -> list[Distribution]:
        found: list[tuple[Floats, ...]]
        if method in ("auto", "elimination"):
            found = [(self._solver.posterior(net, codes, targets),) for targets in questions]
        elif method == "junction-tree":
            found = [(self._solver.junction_tree(net, codes, targets),) for targets in questions]
        elif method == "enumeration":
            found = [(values,) for values in enumerated(net, codes, questions)]
        elif method in SAMPLERS:
            _check_count(samples, least=1)
            self._solver.check_possible(net, codes)
            found = [*estimate(net, codes, questions, method, samples, np.random.default_rng(seed))]
        else:
            raise unknown("method", method, METHODS)
        return [
            Distribution(
                tuple(self.nodes[v] for v in targets),
                *(array.reshape(net.sizes[targets]) for array in arrays),
            )
            for targets, arrays in zip(questions, found, strict=True)
        ]


def _index(nodes: tuple[Node, ...]) -> dict[Name, int]:
    """Each node's position, having checked that the nodes fit together."""
    if not nodes or not all(isinstance(node, Node) for node in nodes):
        raise NetworkError("Make a network from a list of one or more `Node`s.")
    index = {node.name: i for i, node in enumerate(nodes)}
    for i, node in enumerate(nodes):
        if index[node.name] != i:
            raise BadNode(f"Two nodes are named {node.name!r}; rename one.", node.name)
        for parent in node.parents:
            if parent not in index:
                raise unknown("variable", parent, index, f" to be a parent of {node.name!r}")
        shape = (*(len(nodes[index[parent]].states) for parent in node.parents), len(node.states))
        if node.table.shape != shape:
            raise BadNode(
                f"The table of {node.name!r} has the shape {node.table.shape}, but its parents' "
                f"states and its own call for {shape}.",
                node.name,
            )
    return index


def _check_count(count: int, least: int) -> None:
    if not isinstance(count, Integral) or count < least:
        raise NetworkError(f"The number of samples must be a whole number, {least} or more.")
