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
from bncore.tables import normalised

Entry = tuple[int, list[str]]  # where some numbers are in the text, and the numbers

_BODY = r'\{((?:[^{}"]++|"[^"]*+")*+)\}\s*+;?'
_VARIABLE = re.compile(r'variable\s++("[^"]*+"|[^\s{}]++)\s*+\{')
_TYPE = re.compile(r"type\s++discrete\s*+\[\s*+(\d{1,9})\s*+\]\s*+" + _BODY)
_PROPERTY = re.compile(r'property\b((?:[^;"]++|"[^"]*+")*+);')
_PROBABILITY = re.compile(r"probability\s*+\(([^{};]*)\)\s*+\{")
_ENTRY = re.compile(r"\s*+(?:\(([^;\n]*)\)|(table|default)\b)([^;(){}]*+);")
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
        _define(source, head)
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


def _define(source: Source, head: re.Match[str]) -> None:
    """Read a table. Rows are matched by their labels, not by their position."""
    source.at = head.start()
    child, *parents = _names(head[1]) or [""]
    family = [*parents, child]
    *above, size = shape = source.shape(family)
    rows, others = _entries(source, family, shape, head.end())
    try:
        table = np.empty((math.prod(above), size))
        if "table" in others:  # everything at once, the child's state slowest
            source.at, words = others["table"]
            table[:] = numbers(words, [size, len(table)]).T
        elif "default" in others:
            source.at, words = others["default"]
            table[:] = numbers(words, [size])
        elif len(rows) < len(table):
            source.at = head.start()
            every = enumerate(product(*(source.states[name] for name in parents)))
            labels = ", ".join(next(labels for row, labels in every if row not in rows))
            raise NetworkError(f"The table of {child!r} lacks the row ({labels}); add it.")
        if rows:
            source.at = head.start()
            words = [word for _, row in rows.values() for word in row]
            table[list(rows)] = numbers(words, [len(rows), size])
        source.define(family, table.reshape(shape))
    except NetworkError:  # if one row is to blame, stop at its line instead
        place = source.at
        for source.at, words in rows.values():
            normalised(numbers(words, [size]), repr(child))
        source.at = place
        raise


def _entries(
    source: Source, family: list[str], shape: list[int], position: int
) -> tuple[dict[int, Entry], dict[str, Entry]]:
    """The labelled rows by number, and any `table` or `default`."""
    states = [source.states[name] for name in family[:-1]]
    # Labels spelt in the usual way are looked up whole, unless the text cannot hold all the rows.
    few = math.prod(shape[:-1]) < len(source.text) - position
    usual = {", ".join(labels): row for row, labels in enumerate(product(*states) if few else [])}
    rows: dict[int, Entry] = {}
    others: dict[str, Entry] = {}
    while True:
        entry = _ENTRY.match(source.text, position)
        if not entry:
            if source.ended(position) or source.text[source.at] == "}":
                return rows, others
            position = source.expect(_PROPERTY, position, "a row of numbers ending in ';'").end()
            continue
        labels, keyword, values = entry.groups()
        source.at, position = entry.start(2 if keyword else 1), entry.end()
        words = values.replace(",", " ").split()
        if keyword:
            others[keyword] = source.at, words
            continue
        row = usual[labels] if labels in usual else _row(labels, family, states)
        if row in rows:
            raise NetworkError(f"The row ({labels}) is given twice; remove one.")
        if len(words) != shape[-1]:
            raise NetworkError(f"Expected {shape[-1]} numbers, but found {len(words)}.")
        rows[row] = source.at, words


def _row(text: str, family: list[str], states: list[list[str]]) -> int:
    labels = [text.strip()] if len(states) == 1 and '"' not in text else _labels(text)
    if len(labels) != len(states):
        raise NetworkError(f"The row ({text}) needs one state for each of {family[:-1]}.")
    row = 0
    for name, label, valid in zip(family, labels, states, strict=False):
        if label not in valid:
            raise unknown("state", label, valid, f" of {name!r}")
        row = row * len(valid) + valid.index(label)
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
