"""Tables from data, under a Dirichlet prior."""

import math
from collections.abc import Iterable, Mapping, Sequence

import numpy as np
from numpy.typing import ArrayLike

from bncore.errors import NetworkError, unknown
from bncore.network import Network
from bncore.node import Name, Node, State
from bncore.rows import Row, encoded, is_gap, mappings
from bncore.tables import MISSING, Floats, checked_codes
from bncore.tables import weights as checked_weights


def fit(
    parents: Mapping[Name, Sequence[Name]],
    rows: Iterable[Row],
    *,
    states: Mapping[Name, Sequence[State]] | None = None,
    pseudo_count: float = 1.0,
    weights: ArrayLike | None = None,
) -> Network:
    """The network with these parents whose tables are the posterior mean, given the rows.

    A row counts towards each table whose whole family it observes. Other columns are ignored. A
    variable's states are those that occur, sorted, unless `states` lists them.

    >>> days = [{"rain": "no", "wet": "no"}, {"rain": "yes", "wet": "yes"}, {"rain": "yes"}]
    >>> fit({"rain": [], "wet": ["rain"]}, days).query("rain")
    P(rain) = {'no': 0.4, 'yes': 0.6}
    """
    records = [{name: row.get(name) for name in parents} for row in mappings(rows)]
    states = states or {}
    nodes = []
    for name in parents:
        known = list(states[name]) if name in states else _occurring(name, records)
        nodes.append(Node(name, known, np.ones(len(known)) / len(known)))
    index = {name: i for i, name in enumerate(parents)}
    codes = encoded(nodes, index, records)

    def fitted(node: Node) -> Node:
        for parent in parents[node.name]:
            if parent not in index:
                raise unknown("variable", parent, index, f" to be a parent of {node.name!r}")
        family = [index[name] for name in (*parents[node.name], node.name)]
        seen = counts(codes[:, family], [len(nodes[v].states) for v in family], weights)
        return Node(node.name, node.states, dirichlet(seen, pseudo_count), parents[node.name])

    return Network(map(fitted, nodes))


def counts(codes: ArrayLike, shape: Sequence[int], weights: ArrayLike | None = None) -> Floats:
    """The weight of the rows in each cell of a table. `codes` has a column for each of its axes.

    >>> counts([[0, 1], [0, 1], [1, -1]], (2, 2), weights=[1, 0.5, 9])
    array([[0. , 1.5],
           [0. , 0. ]])
    """
    codes = checked_codes(codes, np.array(shape))
    if weights is not None:
        weights = checked_weights(weights, "the weights") if len(codes) else np.asarray(weights)
        if weights.shape != (len(codes),):
            raise NetworkError(f"Give one weight for each of the {len(codes):,} rows.")
    # An extra slot on each axis takes the gaps, which is quicker than picking out the whole rows.
    cells = np.zeros(len(codes), np.int64)
    for column, size in zip(codes.T, shape, strict=True):
        cells *= size + 1
        cells += column
        cells -= MISSING
    padded = [size + 1 for size in shape]
    tally = np.bincount(cells, weights, math.prod(padded)).reshape(padded)
    return tally[(slice(1, None),) * len(shape)].astype(np.float64)


def dirichlet(counts: ArrayLike, pseudo_count: ArrayLike = 1.0) -> Floats:
    """The posterior mean over the last axis. With no counts and no prior, a row is uniform.

    >>> dirichlet([[3, 0], [0, 0]])
    array([[0.8, 0.2],
           [0.5, 0.5]])
    """
    prior = checked_weights(np.atleast_1d(pseudo_count), "the pseudo-count")
    total: Floats = checked_weights(counts, "the counts") + prior
    total[total.sum(axis=-1) == 0] = 1
    total /= total.sum(axis=-1, keepdims=True)
    return total


def _occurring(name: Name, records: list[dict[Name, State]]) -> list[State]:
    seen = [state for state in dict.fromkeys(row[name] for row in records) if not is_gap(state)]
    if not seen:
        raise NetworkError(f"No row has a value for {name!r}; add some, or list it in `states`.")
    try:
        return sorted(seen)
    except TypeError:
        return sorted(seen, key=repr)
