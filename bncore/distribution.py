"""The answer to a query."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import product
from typing import Any

import numpy as np

from bncore.errors import NetworkError
from bncore.node import Name, Node, State
from bncore.tables import Floats


@dataclass(eq=False, repr=False, slots=True)
class Distribution:
    """Probabilities by state: `d["T"]` for one variable, `d["T", "F"]` for several.

    `values` has an axis for each variable. So has `standard_error`, which is None unless the
    probabilities were estimated by sampling. `dict(d)` gives a plain mapping.
    """

    nodes: tuple[Node, ...]
    values: Floats
    standard_error: Floats | None = None

    @property
    def variables(self) -> tuple[Name, ...]:
        """The name of each axis."""
        return tuple(node.name for node in self.nodes)

    @property
    def states(self) -> tuple[Any, ...]:
        """The states of one variable, or tuples of states of several, in the order of `values`."""
        if len(self.nodes) == 1:
            return self.nodes[0].states
        return tuple(product(*(node.states for node in self.nodes)))

    def keys(self) -> tuple[Any, ...]:
        """The same as `states`."""
        return self.states

    def items(self) -> list[tuple[Any, float]]:
        """Each of `states`, with its probability."""
        return list(zip(self.states, self.values.ravel().tolist(), strict=True))

    def most_probable(self) -> Any:
        """Whichever of `states` has the largest probability."""
        return self.states[int(np.argmax(self.values))]

    def __getitem__(self, key: State) -> float:
        single = len(self.nodes) == 1 and (not isinstance(key, tuple) or key in self.states)
        states = (key,) if single else key
        if not isinstance(states, tuple) or len(states) != len(self.nodes):
            raise NetworkError(f"Give one state for each of {list(self.variables)}.")
        return float(self.values[tuple(map(Node.code, self.nodes, states))])

    def __iter__(self) -> Iterator[Any]:
        return iter(self.states)

    def __len__(self) -> int:
        return self.values.size

    def __repr__(self) -> str:
        cells = [f"{state!r}: {probability:.4g}" for state, probability in self.items()]
        if self.standard_error is not None:
            errors = self.standard_error.flat
            cells = [f"{cell} ± {error:.2g}" for cell, error in zip(cells, errors, strict=True)]
        return f"P({', '.join(map(str, self.variables))}) = {{{', '.join(cells)}}}"
