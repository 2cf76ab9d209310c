"""Rows of named states, and the arrays of codes that stand for them."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from bncore.errors import NetworkError, unknown
from bncore.node import Name, Node, State
from bncore.tables import MISSING, Codes

Row = Mapping[Name, State]


class Samples(Sequence[Row]):
    """Draws from a network. `samples[0]` is a row by name, and `samples["B"]` a column of states.

    `codes` holds them all as state numbers, (draws, variables).
    """

    def __init__(self, nodes: tuple[Node, ...], codes: Codes) -> None:
        self.nodes = nodes
        self.variables = tuple(node.name for node in nodes)
        self.codes = codes

    def __len__(self) -> int:
        return len(self.codes)

    def __getitem__(self, key: Any) -> Any:
        if isinstance(key, slice):
            return Samples(self.nodes, self.codes[key])
        if isinstance(key, int | np.integer):
            return named(self.nodes, self.codes[key])
        if key not in self.variables:
            raise unknown("variable", key, self.variables)
        column = self.variables.index(key)
        return np.fromiter(self.nodes[column].states, object)[self.codes[:, column]]

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Sequence) and list(self) == list(other)

    def __repr__(self) -> str:
        return f"<{len(self):,} samples of {len(self.nodes):,} variables>"


def named(nodes: Sequence[Node], codes: Codes) -> dict[Name, State]:
    """The state of each node, by name."""
    return {node.name: node.states[code] for node, code in zip(nodes, codes.tolist(), strict=False)}


def is_gap(value: object) -> bool:
    """Whether a cell is None, NaN or pandas' NA, none of which plainly equals itself."""
    same = value == value
    return value is None or not (isinstance(same, bool | np.bool_) and same)


def mappings(rows: Iterable[Row]) -> Iterator[Row]:
    """The rows of a data frame, or of anything else that yields mappings."""
    for row in rows.to_dict("records") if hasattr(rows, "to_dict") else rows:
        if not hasattr(row, "items"):
            raise NetworkError("Give rows as a list of mappings from variable to state.")
        yield row


def encoded(nodes: Sequence[Node], index: Mapping[Name, int], rows: Iterable[Row]) -> Codes:
    """State codes (rows, nodes). A variable that is absent from a row, or a gap, is missing."""
    cells, codes, start = [], [], 0
    for row in mappings(rows):
        for name, state in row.items():
            if name not in index:
                raise unknown("variable", name, index)
            column = index[name]
            try:
                codes.append(nodes[column].codes[state])
            except (KeyError, TypeError):
                codes.append(MISSING if is_gap(state) else nodes[column].code(state))
            cells.append(start + column)
        start += len(nodes)
    table = np.full(start, MISSING, np.int32)
    table[cells] = codes
    return table.reshape(-1, len(nodes))
