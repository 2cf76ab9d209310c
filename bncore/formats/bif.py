"""The Bayesian Interchange Format, as JavaBayes, bnlearn, aGrUM and pgmpy write it."""

import math
import re
from collections.abc import Iterator, Sequence
from itertools import product
from urllib.parse import quote, unquote

import numpy as np

from bncore.errors import NetworkError, unknown
from bncore.formats.source import Source, numbers
from bncore.network import Network
from bncore.node import Node
from bncore.tables import Floats, normalised

_BODY = r'\{((?:[^{}"]++|"[^"]*+")*+)\}\s*+;?'
_VARIABLE = re.compile(r'variable\s++("[^"]*+"|[^\s{}]++)\s*+\{')
_TYPE = re.compile(r"type\s++discrete\s*+\[\s*+(\d{1,9})\s*+\]\s*+" + _BODY)
_PROPERTY = re.compile(r'property\b((?:[^;"]++|"[^"]*+")*+);')
_PROBABILITY = re.compile(r"probability\s*+\(([^{};]*)\)\s*+\{")
_ENTRY = re.compile(r"(?:\(([^;\n]*)\)|(table|default)\b)([^;(){}]*+);")
_NETWORK = re.compile(r"network\b[^{};]*+" + _BODY)
_REST = re.compile(r'(?:[^{}"]++|"[^"]*+")*+\}\s*+;?')
_CLOSE = re.compile(r"\}\s*+;?")
_NAME = re.compile(r'"([^"]*+)"|([^\s,|"]++)')

# aGrUM reads few names, so others are written in a plain form, with the true ones in a property.
_PLAIN = re.compile(r"(?!\d+[eE][-+]?\d)(?:\d*[A-Za-z_][\w.-]*)", re.ASCII)
_KEYWORDS = {
    "default",
    "discrete",
    "network",
    "probability",
    "property",
    "table",
    "type",
    "variable",
}
_TRUE_NAMES = re.compile(r'\s*bncore_names\s*=\s*"([^"]*)"\s*')


def read(source: Source) -> Network:
    """Tables may come before the variables that they mention."""
    if "//" in source.text or "/*" in source.text:
        source.blank_out(r"//.*|/\*(?s:.*?)(?:\*/|\Z)")
    text, position = source.text, 0
    tables, true_names = [], {}
    while not source.ended(position):
        if text.startswith("variable", source.at):
            position, names = _variable(source)
            true_names.update(names)
        elif text.startswith("probability", source.at):
            head = source.expect(_PROBABILITY, position, "'probability ( child | parents ) {'")
            tables.append(head)
            position = source.expect(_REST, head.end(), "a table that ends with '}'").end()
        else:
            position = source.expect(_NETWORK, position, "a network, variable or probability").end()
    for head in tables:
        source.at = head.start()
        child, *parents = _names(head[1]) or [""]
        table = _table(source, [*parents, child], head)
        source.at = head.start()
        source.define([*parents, child], table)
    network = source.network()
    return _renamed(network, true_names) if true_names else network


def _names(text: str) -> list[str]:
    return [quoted or bare for quoted, bare in _NAME.findall(text)]


def _labels(text: str) -> list[str]:
    """States. Where commas part them, they may hold spaces."""
    if "," in text and '"' not in text:
        return [label for part in text.split(",") if (label := part.strip())]
    return _names(text)


def _variable(source: Source) -> tuple[int, dict[str, list[str]]]:
    """Declare a variable. Returns where it ends, and its true names if it has any."""
    head = source.expect(_VARIABLE, source.at, "'variable NAME {'")
    name, position = head[1].strip('"'), head.end()
    states, true_names = [], {}
    while not source.ended(position) and source.text[source.at] != "}":
        if entry := _PROPERTY.match(source.text, source.at):
            if names := _TRUE_NAMES.fullmatch(entry[1]):
                true_names[name] = [unquote(word) for word in names[1].split(" ")]
        else:
            entry = source.expect(_TYPE, position, "'type discrete [ N ] { STATES };'")
            states = _labels(entry[2])
            if len(states) != int(entry[1]):
                raise NetworkError(f"{name!r} should have {entry[1]} states, but lists {states}.")
        position = entry.end()
    end = source.expect(_CLOSE, position, "'}'").end()
    source.at = head.start()
    source.declare(name, states)
    return end, true_names


def _table(source: Source, family: list[str], head: re.Match[str]) -> Floats:
    """Rows are matched by their labels. `table` lists everything, the child's state slowest."""
    *above, size = shape = source.shape(family)
    codes = [{state: i for i, state in enumerate(source.states[name])} for name in family[:-1]]
    table = np.full((math.prod(above), size), np.nan)
    places: dict[int, int] = {}  # where each labelled row is in the text
    words: list[str] = []
    default, position = None, head.end()
    while not source.ended(position) and source.text[source.at] != "}":
        entry = _ENTRY.match(source.text, source.at)
        if not entry:
            position = source.expect(_PROPERTY, position, "a row of numbers ending in ';'").end()
            continue
        position, values = entry.end(), entry[3].replace(",", " ").split()
        if entry[2] == "table":
            table[:] = numbers(values, [size, len(table)]).T
        elif entry[2] or len(values) != size:
            default = numbers(values, [size])
        else:
            row = _row(entry[1], family, codes)
            if places.setdefault(row, source.at) != source.at:
                raise NetworkError(f"The row ({entry[1]}) is given twice; remove one.")
            words += values
    try:
        if places:
            table[list(places)] = normalised(numbers(words, [len(places), size]), repr(family[-1]))
    except NetworkError:  # go through the rows one by one, to stop at the line that is to blame
        for i, source.at in enumerate(places.values()):
            normalised(numbers(words[i * size : (i + 1) * size], [size]), repr(family[-1]))
    absent = np.isnan(table).all(axis=1)
    if absent.any():
        if default is None:
            source.at = head.start()
            cell = np.unravel_index(absent.argmax(), above)
            labels = ", ".join(
                source.states[name][i] for name, i in zip(family, cell, strict=False)
            )
            raise NetworkError(f"The table of {family[-1]!r} lacks the row ({labels}); add it.")
        table[absent] = default
    return table.reshape(shape)


def _row(text: str, family: list[str], codes: list[dict[str, int]]) -> int:
    labels = [text.strip()] if len(codes) == 1 and '"' not in text else _labels(text)
    if len(labels) != len(codes):
        raise NetworkError(f"The row ({text}) needs one state for each of {family[:-1]}.")
    row = 0
    for name, label, code_of in zip(family, labels, codes, strict=False):
        if label not in code_of:
            raise unknown("state", label, code_of, f" of {name!r}")
        row = row * len(code_of) + code_of[label]
    return row


def _renamed(network: Network, true_names: dict[str, list[str]]) -> Network:
    names = {n.name: true_names.get(n.name, [n.name, *n.states]) for n in network.nodes}
    return Network(
        Node(names[n.name][0], names[n.name][1:], n.table, [names[p][0] for p in n.parents])
        for n in network.nodes
    )


def lines(network: Network) -> Iterator[str]:
    """The network as BIF, with every digit that it takes to read the same numbers back."""
    names = dict(zip(network.variables, _plain(network.variables, numerals=False), strict=True))
    states = {node.name: _plain(node.states, numerals=True) for node in network.nodes}
    yield "network unknown {\n}"
    for node in network.nodes:
        yield f"variable {names[node.name]} {{"
        yield f"  type discrete [ {len(node.states)} ] {{ {', '.join(states[node.name])} }};"
        true_names = [str(name) for name in (node.name, *node.states)]
        if true_names != [names[node.name], *states[node.name]]:
            yield f'  property bncore_names = "{" ".join(quote(n, safe="") for n in true_names)}";'
        yield "}"
    for node in network.nodes:
        given = " | " + ", ".join(names[parent] for parent in node.parents) if node.parents else ""
        yield f"probability ( {names[node.name]}{given} ) {{"
        rows = node.table.reshape(-1, len(node.states)).tolist()
        for labels, row in zip(product(*(states[p] for p in node.parents)), rows, strict=True):
            start = f"({', '.join(labels)})" if labels else "table"
            yield f"  {start} {', '.join(map(repr, row))};"
        yield "}"


def _plain(names: Sequence[object], numerals: bool) -> list[str]:
    """Distinct names that any reader takes. Those that are plain already are kept."""

    def is_plain(text: str) -> bool:
        numeral = numerals and text.isascii() and text.isdigit()
        return numeral or (bool(_PLAIN.fullmatch(text)) and text not in _KEYWORDS)

    texts = [str(name) for name in names]
    taken = set(texts)
    if len(taken) < len(texts):
        raise NetworkError(f"BIF holds names as text, and some of {list(names)} look alike.")
    for i, text in enumerate(texts):
        if not is_plain(text):
            text = re.sub(r"\W", "_", text, flags=re.ASCII)
            text = text if is_plain(text) else f"_{text}"
            while text in taken:
                text += f"_{i}"
            taken.add(text)
            texts[i] = text
    return texts
