"""The strings in the file formats that the sources come in."""

import gettext
import io
import re
import struct
from collections.abc import Iterator

import numpy as np


def json_strings(value: object) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from json_strings(item)


def gettext_strings(data: bytes) -> Iterator[str]:
    """The messages of a .mo file that differ from their originals."""
    for original, translation in gettext.GNUTranslations(io.BytesIO(data))._catalog.items():
        if original and translation != str(original).rpartition("\x04")[2]:
            yield translation


def fluent_strings(data: bytes) -> list[str]:
    """The values in a Fluent or a Java properties file."""
    value = r"^(?!#)(?:\s*[-.\w]+\s*=|\s+\*?\[\w+\]|\s+)(.*)"
    return re.findall(value, data.decode(), re.MULTILINE)


def android_strings(table: bytes) -> Iterator[tuple[str, str]]:
    """The locale and the text of each plain string in a resources.arsc with a UTF-8 pool."""

    def read(layout: str, at: int) -> tuple:
        return struct.unpack_from("<" + layout, table, at)

    def string(index: int) -> str:
        at = pool + read("I", pool + 20)[0] + read("I", pool + 28 + 4 * index)[0]
        for _ in "characters", "bytes":  # two lengths, each of one byte or two
            at += 1 + (table[at] >> 7)
        return table[at : table.index(0, at)].decode(errors="ignore")

    package_chunk, type_chunk, no_entry, string_value = 0x200, 0x201, 0xFFFFFFFF, 3
    at = pool = 12
    while at < len(table):
        kind, header, size = read("HHI", at)
        if kind == type_chunk:
            count, entries = read("II", at + 12)
            locale = read("2s", at + 28)[0].strip(b"\0").decode("latin-1") or "en"
            for offset in set(read(f"{count}I", at + header)) - {no_entry}:
                length, _, _, _, _, value_type, value = read("HHIHBBI", at + entries + offset)
                if length == 8 and value_type == string_value:
                    yield locale, string(value)
        at += header if kind == package_chunk else size


def tesseract_words(data: bytes) -> list[str]:
    """The words of a .traineddata file, which holds them as a directed acyclic graph."""
    word_graph, alphabet = 19, 21  # the numbers of its components
    offsets = struct.unpack_from(f"<{data[0]}q", data, 4)
    if offsets[word_graph] < 0:
        return []
    lines = data[offsets[alphabet] : offsets[alphabet + 1]].decode().splitlines()[1:]
    letters = [" ", *(line.split(" ")[0] for line in lines[1:])]
    _, size, count = struct.unpack_from("<hii", data, offsets[word_graph])
    edges = np.frombuffer(data, "<u8", count, offsets[word_graph] + 10).tolist()

    # From the low end, an edge is a letter, three flags, and the first edge of the next node.
    bits, last_of_node, ends_word = size.bit_length(), 1, 4
    words, waiting = [], [(0, "")]
    while waiting:
        at, prefix = waiting.pop()
        rest, letter = divmod(edges[at], 1 << bits)
        word = prefix + letters[letter]
        if rest & ends_word:
            words.append(word)
        if not rest & last_of_node:
            waiting.append((at + 1, prefix))
        if rest >> 3:
            waiting.append((rest >> 3, word))
    return words
