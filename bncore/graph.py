"""Questions that the arrows alone answer."""

from collections import deque
from collections.abc import Collection, Iterator, Mapping, Sequence
from itertools import combinations

from bncore.errors import BadNode
from bncore.node import Name

Visit = tuple[Name, bool]  # a node, and whether the path entered it along an arrow


class Graph:
    """A directed acyclic graph, given each node's parents."""

    def __init__(self, parents: Mapping[Name, Sequence[Name]]) -> None:
        self.parents = parents
        self.children: dict[Name, list[Name]] = {node: [] for node in parents}
        for node, above in parents.items():
            for parent in above:
                self.children[parent].append(node)
        waiting = {node: len(above) for node, above in parents.items()}
        self.order = [node for node in parents if not waiting[node]]  # parents before children
        for node in self.order:
            for child in self.children[node]:
                waiting[child] -= 1
                if not waiting[child]:
                    self.order.append(child)
        if len(self.order) < len(parents):
            cycle = self._cycle({node for node in parents if waiting[node]})
            arrows = " -> ".join(map(repr, cycle))
            raise BadNode(f"The arrows {arrows} form a cycle; remove one of them.", cycle[0])

    def _cycle(self, stuck: set[Name]) -> list[Name]:
        node = next(node for node in self.parents if node in stuck)
        walk: dict[Name, int] = {}
        while node not in walk:
            walk[node] = len(walk)
            node = next(parent for parent in self.parents[node] if parent in stuck)
        return [node, *reversed(list(walk)[walk[node] :])]

    def ancestors(self, nodes: Collection[Name]) -> set[Name]:
        """The nodes, and all that they descend from."""
        found, pending = set(nodes), list(nodes)
        while pending:
            fresh = [parent for parent in self.parents[pending.pop()] if parent not in found]
            found.update(fresh)
            pending += fresh
        return found

    def markov_blanket(self, node: Name) -> set[Name]:
        """A node's parents, its children and their other parents."""
        spouses = (parent for child in self.children[node] for parent in self.parents[child])
        return {*self.parents[node], *self.children[node], *spouses} - {node}

    def open_path(
        self, sources: Sequence[Name], goals: Collection[Name], given: Collection[Name]
    ) -> list[Name] | None:
        """A shortest path from a source to a goal that `given` leaves open, in linear time."""
        reached = self._reach(sources, given)
        visit = next((visit for visit in reached if visit[0] in goals), None)
        path = []
        while visit:
            path.append(visit[0])
            visit = reached[visit]
        return path[::-1] or None

    def independent_pairs(self, given: Collection[Name]) -> Iterator[tuple[Name, Name]]:
        """Every pair of other nodes that `given` d-separates."""
        free = [node for node in self.parents if node not in given]
        for i, node in enumerate(free):
            linked = {other for other, _ in self._reach([node], given)}
            yield from ((node, other) for other in free[i + 1 :] if other not in linked)

    def _reach(self, sources: Sequence[Name], given: Collection[Name]) -> dict[Visit, Visit | None]:
        """Breadth first along open paths: every visit, nearest first, with the one before it."""
        opened = self.ancestors(given)  # where two arrows may meet head to head
        reached: dict[Visit, Visit | None] = {(node, False): None for node in sources}
        queue = deque(reached)
        while queue:
            node, from_parent = visit = queue.popleft()
            onward = []
            if node not in given:
                onward += [(child, True) for child in self.children[node]]
            if (node in opened) if from_parent else (node not in given):
                onward += [(parent, False) for parent in self.parents[node]]
            for step in onward:
                if step not in reached:
                    reached[step] = visit
                    queue.append(step)
        return reached

    def equivalent(self, other: "Graph") -> bool:
        """Verma and Pearl's test: the same nodes, links, and unlinked parents of a child."""
        return self.parents.keys() == other.parents.keys() and self._pattern() == other._pattern()

    def _pattern(self) -> tuple[set[frozenset[Name]], set[tuple[frozenset[Name], Name]]]:
        links = {frozenset((p, node)) for node, above in self.parents.items() for p in above}
        couples = {
            (frozenset(pair), node)
            for node, above in self.parents.items()
            for pair in combinations(above, 2)
        }
        return links, {(pair, node) for pair, node in couples if pair not in links}
