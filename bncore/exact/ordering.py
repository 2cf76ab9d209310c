"""An elimination order, by the greedy rule of least weighted fill.

Two variables are neighbours if they share a table. Eliminating one makes all its neighbours
neighbours of each other, and its fill is the edges that this would add, each weighing the product
of its ends' weights. Fills are kept up to date edge by edge, never recounted, so a hub with 50,000
neighbours costs no more than a chain.
"""

from typing import NamedTuple

import numpy as np

from bncore.jit import empty, inline, kernel, zeros
from bncore.packed import Packed, family
from bncore.tables import Flags, Ints

# With more edges than this for each variable, some table would have over 2**32 entries.
EDGES_PER_VARIABLE = 32
NEVER = 1 << 62  # the priority of a variable that is not, or no longer, to be eliminated

# What is known of each variable: the columns of `Graph.facts`.
WEIGHT, AROUND, FILL, WAITING = range(4)  # AROUND is the weight of all its neighbours
# Each variable heads a ring of links to its neighbours. An edge is the links 2k and 2k + 1.
NEXT, PREVIOUS, END = range(3)


class Graph(NamedTuple):
    facts: Ints  # (n, 4)
    links: Ints  # (links, 3); the first n are the heads of the rings
    edges: Ints  # a hash set, whose length is a power of two
    winners: Ints  # (2n,) a tournament on priority * n + variable, with the best at 1


@inline
def _slot(edges: Ints, a: int, b: int) -> tuple[int, int]:
    """Where an edge is, or the empty slot where it would go; and its key."""
    key = (max(a, b) << 31) | min(a, b)
    slot = ((a + b) * 40503 + (a ^ b) * 2654435761 >> 7) & (len(edges) - 1)
    while edges[slot] != 0 and edges[slot] != key:
        slot = (slot + 1) & (len(edges) - 1)
    return slot, key


@inline
def _requeue(facts: Ints, winners: Ints, v: int) -> None:
    """Rank a variable by its fill, then by the weight of its clique, then by its number."""
    n = len(facts)
    priority = (min(facts[v, FILL], 1 << 26) << 8) + min(facts[v, AROUND] + facts[v, WEIGHT], 255)
    match = n + v
    best = priority * n + v if facts[v, WAITING] else NEVER
    while match and winners[match] != best:
        winners[match] = best
        best = min(best, winners[match ^ 1])
        match >>= 1


@inline
def _connect(graph: Graph, clique: Ints, free: int) -> int:
    """Join every pair of `clique`. Returns the next free link, or 0 if they have run out."""
    facts, links, edges, winners = graph
    for i in range(len(clique)):
        for j in range(i):
            a, b = clique[i], clique[j]
            slot, key = _slot(edges, a, b)
            if edges[slot]:
                continue
            if free + 2 > len(links):
                return 0
            edges[slot] = key
            if facts[a, AROUND] > facts[b, AROUND]:
                a, b = b, a
            shared, link = 0, links[a, NEXT]
            while link != a:
                other = links[link, END]
                if edges[_slot(edges, other, b)[0]]:
                    shared += facts[other, WEIGHT]
                    facts[other, FILL] -= facts[a, WEIGHT] * facts[b, WEIGHT]
                    _requeue(facts, winners, other)
                link = links[link, NEXT]
            for _ in range(2):
                facts[a, FILL] += facts[b, WEIGHT] * (facts[a, AROUND] - shared)
                facts[a, AROUND] += facts[b, WEIGHT]
                links[free, NEXT], links[free, PREVIOUS], links[free, END] = links[a, NEXT], a, b
                links[links[a, NEXT], PREVIOUS] = free
                links[a, NEXT] = free
                a, b, free = b, a, free + 1
    return free


@inline
def _detach(graph: Graph, v: int) -> None:
    """Remove a variable whose neighbours are all joined."""
    facts, links, _, winners = graph
    link = links[v, NEXT]
    while link != v:
        other, back = links[link, END], link ^ 1
        links[links[back, PREVIOUS], NEXT] = links[back, NEXT]
        links[links[back, NEXT], PREVIOUS] = links[back, PREVIOUS]
        facts[other, AROUND] -= facts[v, WEIGHT]
        strangers = facts[other, AROUND] - (facts[v, AROUND] - facts[other, WEIGHT])
        facts[other, FILL] -= facts[v, WEIGHT] * strangers
        _requeue(facts, winners, other)
        link = links[link, NEXT]


@inline
def _edgeless(weights: Ints, variables: int) -> Graph:
    n = len(weights)
    room = variables * min(variables // 2 + 1, EDGES_PER_VARIABLE)
    slots = 2
    while slots <= room + variables:
        slots *= 2
    facts, links = zeros((n, 4), np.int64), empty((n + 1 + 2 * room, 3), np.int64)
    winners = empty(2 * n, np.int64)
    for v in range(n):
        facts[v, WEIGHT] = weights[v]
        links[v, NEXT] = links[v, PREVIOUS] = v
        winners[v] = winners[n + v] = NEVER
    return Graph(facts, links, zeros(slots, np.int64), winners)


@kernel(steps=lambda net, tables, *_: 4 * len(net.families))
def least_fill(
    net: Packed, tables: Flags, hidden: Flags, kept: Ints, weights: Ints
) -> tuple[float, float, Ints, Ints, Ints]:
    """Order the hidden variables of some tables, except those `kept` for the answer.

    Returns the entries of all cliques and of all separators (infinite if the search gave up), the
    order, and each step's separator as `members[starts[step] : starts[step + 1]]`.
    """
    n, variables = len(hidden), 0
    for v in range(n):
        variables += hidden[v]
    graph = _edgeless(weights, variables)
    facts, links, _, winners = graph
    order, starts = empty(variables, np.int64), zeros(variables + 1, np.int64)
    members = empty(len(links), np.int64)

    free = n + n % 2
    for node in range(n):
        if tables[node] and free:
            count = 0
            for v in family(net, node):
                members[count] = v
                count += hidden[v]
            free = _connect(graph, members[:count], free)
    for v in range(n):
        facts[v, WAITING] = hidden[v]
    for v in kept:
        facts[v, WAITING] = False
    for v in range(n):
        _requeue(facts, winners, v)

    step, cliques, separators = 0, 0.0, 0.0
    while free and winners[1] != NEVER:
        v = order[step] = winners[1] % n
        facts[v, WAITING] = False
        _requeue(facts, winners, v)
        end, entries, link = starts[step], 1.0, links[v, NEXT]
        while link != v:
            members[end] = links[link, END]
            entries *= net.sizes[members[end]]
            end, link = end + 1, links[link, NEXT]
        if facts[v, FILL]:
            free = _connect(graph, members[starts[step] : end], free)
        _detach(graph, v)
        step += 1
        starts[step] = end
        cliques += entries * net.sizes[v]
        separators += entries
    if not free:
        cliques = separators = np.inf
    return cliques, separators, order[:step], starts, members
