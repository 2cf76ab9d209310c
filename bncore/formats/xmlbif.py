"""XMLBIF 0.3. A table runs over the GIVEN variables in order, and fastest over its own."""

from collections import defaultdict
from typing import NoReturn
from xml.parsers import expat

from bncore.errors import NetworkError
from bncore.formats.source import Source, numbers
from bncore.network import Network

Fields = dict[str, list[str]]


def read(source: Source) -> Network:
    """Version 0.2, with its PROBABILITY and VALUE elements, is read too."""
    records = _records(source)
    for source.at, fields in records["VARIABLE"]:
        source.declare(_only(fields, "NAME"), fields["OUTCOME"] or fields["VALUE"])
    for source.at, fields in records["DEFINITION"] + records["PROBABILITY"]:
        family = [*fields["GIVEN"], _only(fields, "FOR")]
        source.define(family, numbers(_only(fields, "TABLE").split(), source.shape(family)))
    return source.network()


def _only(fields: Fields, tag: str) -> str:
    if len(fields[tag]) != 1:
        raise NetworkError(f"Expected one {tag} element, but found {len(fields[tag])}.")
    return fields[tag][0]


def _records(source: Source) -> dict[str, list[tuple[int, Fields]]]:
    """By tag, where each element starts and the texts of its children. ElementTree has no lines."""
    line_starts = [0]
    for line in source.text.split("\n"):
        line_starts.append(line_starts[-1] + len(line) + 1)
    records: dict[str, list[tuple[int, Fields]]] = defaultdict(list)
    open_elements: list[tuple[Fields, list[str]]] = [(defaultdict(list), [])]
    parser = expat.ParserCreate()

    def start(tag: str, attributes: dict[str, str]) -> None:
        source.at = line_starts[parser.CurrentLineNumber - 1]
        if attributes.get("TYPE", "").lower() in ("decision", "utility"):
            raise NetworkError("This is an influence diagram; only chance variables are supported.")
        open_elements.append((defaultdict(list), []))
        records[tag.upper()].append((source.at, open_elements[-1][0]))

    def end(tag: str) -> None:
        text = "".join(open_elements.pop()[1])
        open_elements[-1][0][tag.upper()].append(text.strip())

    def refuse_entity(*_: object) -> NoReturn:
        source.at = line_starts[parser.CurrentLineNumber - 1]
        raise NetworkError("XML entities are not supported; write their text in place.")

    parser.StartElementHandler, parser.EndElementHandler = start, end
    parser.CharacterDataHandler = lambda text: open_elements[-1][1].append(text)
    parser.EntityDeclHandler = refuse_entity
    try:
        parser.Parse(source.text, True)
    except expat.ExpatError as error:
        source.at = line_starts[error.lineno - 1]
        raise NetworkError(f"The XML is broken: {expat.ErrorString(error.code)}.") from None
    return records
