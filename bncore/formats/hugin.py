"""Hugin's NET language, for discrete chance nodes."""

import re

import numpy as np

from bncore.errors import NetworkError
from bncore.formats.source import Source, numbers
from bncore.network import Network
from bncore.tables import weights

_STRING = r'"(?:[^"\\]++|\\.)*+"'
_HEAD = re.compile(
    r"(?:net|(?:discrete\s++)?node\s++([^\s{}]++)|potential\s*+\(([^(){}]*+)\))\s*+\{"
)
_FIELD = re.compile(rf'(\w++)\s*+=((?:[^;"{{}}=]++|{_STRING})*+);')
_CLOSE = re.compile(r"\}")


def read(source: Source) -> Network:
    """Hugin takes a table's rows as weights, and a potential with no data as uniform."""
    source.blank_out(r"%.*")
    position = 0
    while not source.ended(position):
        head = source.expect(_HEAD, position, "'net', a discrete 'node' or a 'potential'")
        fields, position = _fields(source, head.end())
        source.at = head.start()
        if head[1]:
            source.declare(head[1], _states(fields))
        elif head[2] is not None:
            _potential(source, head[2], fields)
    return source.network()


def _fields(source: Source, position: int) -> tuple[dict[str, str], int]:
    """A block's `name = value;` lines, and where the block ends."""
    fields = {}
    while not source.ended(position) and source.text[source.at] != "}":
        field = source.expect(_FIELD, position, "'NAME = VALUE;'")
        fields[field[1]], position = field[2], field.end()
    return fields, source.expect(_CLOSE, position, "'}'").end()


def _states(fields: dict[str, str]) -> list[str]:
    """aGrUM leaves the quotes out, and Hugin leaves the states of numbered nodes unnamed."""
    words = re.findall(rf'{_STRING}|[^\s()"]+', fields.get("states", ""))
    states = [re.sub(r"\\(.)", r"\1", word[1:-1]) if word[0] == '"' else word for word in words]
    return [state or str(i) for i, state in enumerate(states)]


def _potential(source: Source, head: str, fields: dict[str, str]) -> None:
    child, _, parents = head.partition("|")
    family = [*parents.split(), child.strip()]
    shape = source.shape(family)
    if "data" in fields:
        table = numbers(fields["data"].replace("(", " ").replace(")", " ").split(), shape)
    elif "model_data" in fields:
        raise NetworkError("Tables given as expressions are not supported; save them as data.")
    else:
        table = np.ones(shape)
    totals = weights(table, repr(family[-1])).sum(axis=-1, keepdims=True)
    source.define(family, table / np.where(totals > 0, totals, 1))
