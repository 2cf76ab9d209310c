"""Which tables a question needs. Most of a large network has no bearing on one posterior."""

import numpy as np

from bncore.jit import empty, inline, kernel, zeros
from bncore.packed import Packed, family
from bncore.tables import Flags, Ints


def _size(net: Packed, *_: object) -> int:
    return len(net.families)


@inline
def _add_ancestors(net: Packed, nodes: Flags, passable: Flags) -> None:
    for turn in range(len(net.order) - 1, -1, -1):
        node = net.order[turn]
        if nodes[node]:
            for parent in family(net, node):
                nodes[parent] |= passable[parent]


@inline
def _leader(leaders: Ints, node: int) -> int:
    while leaders[node] != node:
        leaders[node] = leaders[leaders[node]]
        node = leaders[node]
    return node


@inline
def components(net: Packed, tables: Flags, hidden: Flags) -> Ints:
    """A label for each node, shared by those that `tables` link through hidden variables."""
    leaders = empty(len(tables), np.int64)
    for node in range(len(tables)):
        leaders[node] = node
    for node in range(len(tables)):
        if tables[node]:
            for member in family(net, node):
                if hidden[member]:
                    leaders[_leader(leaders, member)] = _leader(leaders, node)
    for node in range(len(tables)):
        leaders[node] = _leader(leaders, node)
    return leaders


@kernel(steps=_size)
def ancestral(net: Packed, hidden: Flags, targets: Ints) -> Flags:
    """The evidence, the targets and their ancestors. Every other table sums to one."""
    nodes = empty(len(hidden), np.bool_)
    for node in range(len(hidden)):
        nodes[node] = not hidden[node]
    for target in targets:
        nodes[target] = True
    _add_ancestors(net, nodes, hidden)
    return nodes


@kernel(steps=_size)
def requisite(net: Packed, tables: Flags, hidden: Flags, targets: Ints) -> Flags:
    """Of the `ancestral` tables, those that can move the posterior or make it undefined.

    Tables that no chain of hidden variables links to a target are a constant factor. It matters
    only if it is zero, and for that an observed node must have a zero in its table.
    """
    component = components(net, tables, hidden)
    wanted = zeros(len(tables), np.bool_)
    for target in targets:
        wanted[component[target]] = True
    needed = empty(len(tables), np.bool_)
    for node in range(len(tables)):
        needed[node] = wanted[component[node]] or (net.has_zero[node] and not hidden[node])
    _add_ancestors(net, needed, hidden)
    return needed
