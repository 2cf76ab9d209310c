"""A variable, with its distribution given its parents."""

import math
import re
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import product
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from bncore.errors import NetworkError, unknown
from bncore.tables import Floats, normalised, weights

# Variables and states are usually named by strings, but any hashable value will do.
Name = Any
State = Any


@dataclass(frozen=True, init=False, eq=False)
class Node:
    """A variable and its table, which has an axis for each parent, in order, and then its own.

    >>> call = Node("J", ["F", "T"], [[0.95, 0.05], [0.1, 0.9]], parents=["A"])
    >>> call.table[1, call.code("T")].item()
    0.9
    """

    name: Name
    states: tuple[State, ...]
    table: Floats
    parents: tuple[Name, ...]

    def __init__(
        self, name: Name, states: Iterable[State], table: ArrayLike, parents: Iterable[Name] = ()
    ) -> None:
        states, parents = _distinct(states, "states", name), _distinct(parents, "parents", name)
        table = normalised(table, repr(name))
        if table.ndim != len(parents) + 1 or table.shape[-1] != len(states):
            raise NetworkError(
                f"The table of {name!r} has the shape {table.shape}; it needs an axis for each of "
                f"its {len(parents)} parents, then one for its {len(states)} states."
            )
        table.flags.writeable = False
        vars(self).update(name=name, states=states, table=table, parents=parents)

    @classmethod
    def deterministic(
        cls,
        name: Name,
        states: Sequence[State],
        function: Callable[..., State],
        parents: Sequence["Node"],
    ) -> Self:
        """A node whose state is `function` of its parents' states.

        >>> coins = [Node(name, [0, 1], [0.5, 0.5]) for name in "AB"]
        >>> Node.deterministic("heads", [0, 1, 2], lambda a, b: a + b, coins).table[1, 1]
        array([0., 0., 1.])
        """
        shape = _shape(name, states, parents)
        table = np.zeros((math.prod(shape[:-1]), len(states)))
        for row, given in zip(table, product(*(p.states for p in parents)), strict=True):
            state = function(*given)
            if state not in states:
                raise unknown("state", state, states, f" of {name!r} for the parents {given}")
            row[list(states).index(state)] = 1
        return cls(name, states, table.reshape(shape), [parent.name for parent in parents])

    @classmethod
    def from_flat(
        cls, name: Name, states: Sequence[State], values: ArrayLike, parents: Sequence["Node"] = ()
    ) -> Self:
        """A node from the Bayes Net Toolbox's list: first parent fastest, own state slowest.

        >>> cloudy = Node("C", ["F", "T"], [0.5, 0.5])
        >>> Node.from_flat("S", ["F", "T"], [0.5, 0.9, 0.5, 0.1], [cloudy]).table[1]
        array([0.9, 0.1])
        """
        shape, flat = _shape(name, states, parents), weights(values, repr(name))
        if flat.shape != (math.prod(shape),):
            raise NetworkError(f"Give {name!r} a flat list of {math.prod(shape)} probabilities.")
        return cls(name, states, flat.reshape(shape, order="F"), [p.name for p in parents])

    @cached_property
    def codes(self) -> dict[State, int]:
        """Each state's position."""
        return {state: code for code, state in enumerate(self.states)}

    def code(self, state: State) -> int:
        """The position of a state."""
        try:
            return self.codes[state]
        except (KeyError, TypeError):
            raise unknown("state", state, self.states, f" of {self.name!r}") from None

    def likelihood(self, given: ArrayLike | Mapping[State, float]) -> Floats:
        """Soft evidence as an array, from a weight for every state: in order, or by name."""
        if isinstance(given, Mapping):
            given = [given[state] for state in sorted(given, key=self.code)]
        array = weights(given, f"the likelihood of {self.name!r}")
        if array.shape != (len(self.states),):
            raise NetworkError(
                f"The likelihood of {self.name!r} needs a number for each of {list(self.states)}."
            )
        return array

    def __eq__(self, other: object) -> bool:
        return (
            isinstance(other, Node)
            and (self.name, self.states, self.parents) == (other.name, other.states, other.parents)
            and np.array_equal(self.table, other.table)
        )

    def __hash__(self) -> int:
        return hash((self.name, self.states, self.parents))


def printable(name: object) -> str:
    """A name as text, with what a terminal would obey, or XML refuse, written as an escape."""
    unsafe = r"[\x00-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]"
    return re.sub(unsafe, lambda match: ascii(match[0])[1:-1], str(name))


def _distinct(values: Iterable[Hashable], kind: str, name: Name) -> tuple[Hashable, ...]:
    if isinstance(values, str) or not isinstance(values, Iterable):
        raise NetworkError(f"Give the {kind} of {name!r} as a list, such as [{values!r}].")
    listed = tuple(values.tolist() if isinstance(values, np.ndarray) else values)
    if len(set(listed)) < len(listed):
        raise NetworkError(f"The {kind} of {name!r} must all differ, but they are {list(listed)}.")
    return listed


def _shape(name: Name, states: Sequence[State], parents: Sequence[Node]) -> tuple[int, ...]:
    if not all(isinstance(parent, Node) for parent in parents):
        raise NetworkError(f"Give the parents of {name!r} as nodes, since their states are needed.")
    return (*(len(parent.states) for parent in parents), len(states))
