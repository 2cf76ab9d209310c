"""Where to draw things: Sugiyama's layered layout, with every arrow pointing down."""

from collections.abc import Hashable, Mapping
from itertools import accumulate, pairwise
from statistics import fmean
from typing import NamedTuple

from bncore.graph import Graph
from bncore.node import Name

GAP = 22  # between neighbours in a layer
SWEEPS = 8  # up and down; orders and positions have mostly settled by then


class Bend(NamedTuple):
    """The place kept for a long arrow in a layer that it crosses."""

    parent: Name
    child: Name
    layer: int


class Layout(NamedTuple):
    layers: list[list[Hashable]]  # nodes and bends, from the top and from the left
    x: dict[Hashable, float]  # the centre of each
    routes: list[list[Hashable]]  # each arrow: its parent, any bends, its child


def lay_out(graph: Graph, widths: Mapping[Name, float]) -> Layout:
    """Put each node under its parents, and near the mean of its neighbours."""
    depth: dict[Hashable, int] = {}
    for node in graph.order:
        depth[node] = max((depth[parent] + 1 for parent in graph.parents[node]), default=0)
    for node in reversed(graph.order):
        if len(graph.children[node]) >= max(1, len(graph.parents[node])):  # sinking shortens arrows
            depth[node] = min(depth[child] for child in graph.children[node]) - 1

    routes: list[list[Hashable]] = []
    for child, parents in graph.parents.items():
        for parent in parents:
            bends = [Bend(parent, child, layer) for layer in range(depth[parent] + 1, depth[child])]
            depth.update((bend, bend.layer) for bend in bends)
            routes.append([parent, *bends, child])
    above: dict[Hashable, list[Hashable]] = {item: [] for item in depth}
    below: dict[Hashable, list[Hashable]] = {item: [] for item in depth}
    for upper, lower in (pair for route in routes for pair in pairwise(route)):
        below[upper].append(lower)
        above[lower].append(upper)
    layers: list[list[Hashable]] = [[] for _ in range(max(depth.values()) + 1)]
    for item, layer in depth.items():
        layers[layer].append(item)

    x = dict.fromkeys(depth, 0.0)
    for sweep in range(2 * SWEEPS + 1):
        downward = sweep % 2 == 0
        for items in layers if downward else layers[::-1]:
            wishes = {}
            for item in items:
                pulls = above[item] if downward else below[item]
                if sweep > SWEEPS:  # the order is found, so now balance both sides
                    pulls = above[item] + below[item]
                wishes[item] = fmean([x[other] for other in pulls] or [x[item]])
            items.sort(key=wishes.__getitem__)
            places = _spread([wishes[i] for i in items], [widths.get(i, 0) for i in items])
            x.update(zip(items, places, strict=True))
    left = min(x[item] - widths.get(item, 0) / 2 for item in x)
    return Layout(layers, {item: centre - left for item, centre in x.items()}, routes)


def _spread(wishes: list[float], widths: list[float]) -> list[float]:
    """The centres nearest to those wished that do not overlap, by pooling adjacent violators."""
    offsets = list(accumulate(((a + b) / 2 + GAP for a, b in pairwise(widths)), initial=0.0))
    pools: list[tuple[float, int]] = []  # the total wish of some touching items, and their number
    for wish, offset in zip(wishes, offsets, strict=True):
        total, count = wish - offset, 1
        while pools and pools[-1][0] / pools[-1][1] > total / count:
            more, others = pools.pop()
            total, count = total + more, count + others
        pools.append((total, count))
    shifts = [total / count for total, count in pools for _ in range(count)]
    return [shift + offset for shift, offset in zip(shifts, offsets, strict=True)]
