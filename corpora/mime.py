"""The encodings of MIME: character sets, transfer encodings, encoded words and parameters."""

from __future__ import annotations

import binascii
import re
from encodings import normalize_encoding
from encodings.aliases import aliases
from functools import lru_cache
from itertools import groupby

_WORD = r"=\?([^?\s]*+)\?([bBqQ])\?([^?]*+)\?="
_WORD_PATTERN = re.compile(_WORD)
_RUN_OF_WORDS = re.compile(rf"{_WORD}(?:\s*+{_WORD})*")
_PARAMETER = re.compile(
    r'[;\s]([\w-]++)(?:\*(\d{1,3}))?(\*)?\s*+=\s*+(?:"((?:[^"\\]++|\\.)*+)"?|([^;]*+))'
)
_NOT_BASE64 = re.sub(rb"[A-Za-z0-9+/=]", b"", bytes(range(256)))
# Mail programs write each of these names for a larger character set that grew out of it.
_SUPERSETS = {
    "gb2312": "gb18030",
    "gbk": "gb18030",
    "euc_kr": "cp949",
    "shift_jis": "cp932",
    "big5": "cp950",
    "tis_620": "cp874",
    "windows_874": "cp874",
    "iso_8859_8_i": "iso8859_8",
}
# Text that is declared as one of these is read as UTF-8 if it can be, else as Windows-1252.
_DEFAULTS = {"ascii", "latin_1", "cp1252", "utf_8"}
_CHARSETS = {name for name in aliases.values() if not name.endswith(("_codec", "_13", "mbcs"))}
_CHARSETS |= {"koi8_u", "cp874"}  # They have no aliases.


@lru_cache(maxsize=256)
def _codec(charset: str) -> str | None:
    # Python remembers every name that it is asked for, so ask only for those that it knows.
    name = normalize_encoding(charset.lower().partition("*")[0]).removeprefix("x_")
    name = aliases.get(name, name)
    return _SUPERSETS.get(name) or (name if name in _CHARSETS and name not in _DEFAULTS else None)


def to_text(data: bytes, charset: str) -> str:
    """Decode as declared, unless the bytes show that the declaration is wrong."""
    codec = _codec(charset[:40]) if charset else None
    if codec and codec.startswith(("utf_16", "utf_32")) and data.isascii() and b"\0" not in data:
        codec = None
    # Older encodings are almost never valid UTF-8 by chance, other than those of seven bits.
    if not (codec and (data.isascii() or codec.startswith("utf"))):
        try:
            return data.decode()
        except UnicodeDecodeError:
            if not codec and "utf" in charset.lower():
                text = data.decode(errors="replace")
                if len(text) < len(data) - text.count("\ufffd"):  # Most of it is UTF-8.
                    return text
    try:
        text = data.decode(codec or "cp1252", "replace")
    except (LookupError, RuntimeError):  # The ISO-2022 decoders raise on some broken escapes.
        return data.decode("cp1252", "replace")
    # UTF-7 can spell half of a character, which nothing downstream could write.
    return text.encode(errors="replace").decode() if codec == "utf_7" else text


def from_base64(data: bytes) -> bytes:
    """Decode whatever can be, in spite of stray characters and padding missing or midway."""
    pieces = filter(None, data.translate(None, _NOT_BASE64).split(b"="))
    return b"".join(binascii.a2b_base64(p[: len(p) - (len(p) % 4 == 1)] + b"==") for p in pieces)


def from_transfer_encoding(data: bytes, encoding: str) -> bytes:
    encoding = encoding.lower()
    if "quoted-printable" in encoding:
        return binascii.a2b_qp(data)
    if "base64" in encoding:
        # Mailing lists add a plain footer, and some senders declare base64 without using it.
        plain = re.search(rb"(?m)^(?:[-_]{2}|[!-~]++ +[!-~])", data) if b" " in data else None
        end = plain.start() if plain else len(data)
        if plain and end < len(data) // 2 and data.count(b" ", end) < (len(data) - end) // 20:
            end = len(data)  # Spaces this sparse are noise among base64, not prose.
        return from_base64(data[:end]) + (b"\n" * bool(end) + data[end:] if data[end:] else b"")
    return data


def decode_words(value: str) -> str:
    """Decode a header's encoded words (RFC 2047), even where two share one character's bytes."""
    return _RUN_OF_WORDS.sub(_decode_run, value)


def _decode_run(run: re.Match[str]) -> str:
    pieces = []
    for charset, words in groupby(_WORD_PATTERN.findall(run[0]), key=lambda word: word[0].lower()):
        data = b"".join(
            from_base64(text.encode()) if kind in "bB" else binascii.a2b_qp(text.encode(), True)
            for _, kind, text in words
        )
        pieces.append(to_text(data, charset))
    return "".join(pieces).replace("\r", " ").replace("\n", " ")


def parameters(value: str) -> dict[str, str]:
    """The `name=value` pairs of a header, with RFC 2231's sections joined and decoded."""
    found: dict[str, str] = {}
    sections: dict[str, list[tuple[int, bool, str]]] = {}
    for name, number, star, quoted, bare in _PARAMETER.findall(value):
        text = re.sub(r'\\(["\\])', r"\1", quoted) if "\\" in quoted else quoted or bare.strip()
        if number or star:
            sections.setdefault(name.lower(), []).append((int(number or 0), bool(star), text))
        else:
            found.setdefault(name.lower(), text)
    for name, pieces in sections.items():
        charset, data = "", []
        for number, escaped, text in sorted(pieces):
            if escaped and number == 0 and text.count("'") > 1:
                charset, _, text = text.split("'", 2)
            raw = text.encode()
            data.append(
                binascii.a2b_qp(raw.replace(b"=", b"=3D").replace(b"%", b"=")) if escaped else raw
            )
        found[name] = to_text(b"".join(data), charset)
    return found
