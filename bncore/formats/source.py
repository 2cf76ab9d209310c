"""What the readers share: errors that name a line, and the step from declarations to a network."""

import math
import re
from collections.abc import Sequence

import numpy as np

from bncore.errors import BadNode, NetworkError, unknown
from bncore.network import Network
from bncore.node import Node
from bncore.tables import Floats

MAX_ENTRIES = 1 << 27  # in a file's tables: a gigabyte, and a thousand times barley's


class Source:
    """A file's text, and the variables and tables found in it so far.

    A reader keeps `at` on what it is reading, so that any error can be given that line.
    """

    def __init__(self, text: str) -> None:
        self.text = text
        self.at = 0
        self.states: dict[str, list[str]] = {}
        self._nodes: dict[str, Node] = {}
        self._places: dict[object, int] = {}
        self._entries = 0

    @property
    def line(self) -> int:
        """The line of `at`."""
        return self.text.count("\n", 0, self.at) + 1

    def blank_out(self, comment: str) -> None:
        """Turn comments into spaces, except inside quotes."""

        def blanked(match: re.Match[str]) -> str:
            return match[0] if match[0][0] == '"' else re.sub(".", " ", match[0])

        self.text = re.sub(rf'"[^"\n]*+"|{comment}', blanked, self.text)

    def expect(self, pattern: re.Pattern[str], position: int, what: str) -> re.Match[str]:
        """Match at the first word from `position` on."""
        self.ended(position)
        if match := pattern.match(self.text, self.at):
            return match
        found = self.text[self.at : self.at + 30].partition("\n")[0]
        raise NetworkError(f"Expected {what}, but found {repr(found) if found else 'the end'}.")

    def ended(self, position: int) -> bool:
        """Move to the first word from `position` on, and say whether there is none."""
        word = _WORD.search(self.text, position)
        self.at = word.start() if word else len(self.text.rstrip())
        return not word

    def declare(self, name: str, states: list[str]) -> None:
        """Add a variable."""
        if name in self.states:
            raise NetworkError(f"The variable {name!r} is declared twice; remove one.")
        if not states or len(set(states)) < len(states):
            raise NetworkError(f"Give {name!r} one or more states, all different.")
        self.states[name], self._places[name] = states, self.at

    def shape(self, family: Sequence[str]) -> list[int]:
        """The shape of a table over declared variables, which is counted against the limit."""
        for name in family:
            if name not in self.states:
                raise unknown("variable", name, self.states)
        shape = [len(self.states[name]) for name in family]
        self._entries += math.prod(shape)
        if self._entries > MAX_ENTRIES or len(shape) > 32:
            raise NetworkError(f"The tables are past the limit of {MAX_ENTRIES:,} entries.")
        return shape

    def define(self, family: Sequence[str], table: Floats) -> None:
        """Give the last variable of `family` its table."""
        *parents, name = family
        if name in self._nodes:
            raise NetworkError(f"The variable {name!r} has two tables; remove one.")
        self._nodes[name] = Node(name, self.states[name], table, parents)
        self._places[name] = self.at

    def network(self) -> Network:
        """The variables, in the order of their declarations."""
        if not self.states:
            raise NetworkError("The file declares no variables.")
        try:
            for name in self.states:
                if name not in self._nodes:
                    raise BadNode(f"The variable {name!r} has no table; add one.", name)
            return Network(self._nodes[name] for name in self.states)
        except BadNode as error:
            self.at = self._places[error.name]
            raise


def numbers(words: Sequence[str], shape: Sequence[int]) -> Floats:
    """An array from its entries, last axis fastest."""
    try:
        values = np.array(words, np.float64)
    except ValueError as error:
        raise NetworkError(
            f"Expected a number, but found {str(error).partition(': ')[2][:30]}."
        ) from None
    if len(values) != math.prod(shape):
        raise NetworkError(f"Expected {math.prod(shape)} numbers, but found {len(values)}.")
    return values.reshape(shape)


_WORD = re.compile(r"\S")
