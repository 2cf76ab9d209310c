"""Bytes to text."""

from __future__ import annotations

import codecs

from corpora.errors import CorpusError
from corpora.report import Report


def detect(data: bytes) -> str:
    """Python's name for the encoding of `data`, which may end in the middle of a character."""
    as_utf8 = codecs.getincrementaldecoder("utf-8")("replace").decode(data)
    broken = as_utf8.count("\ufffd") - data.count("\ufffd".encode())
    sound = len(as_utf8) - len(as_utf8.encode("ascii", "ignore")) - broken
    # A few stray bytes must not turn a whole UTF-8 file into some older encoding.
    if 2 * broken <= sound and 8 * data.count(0) <= len(data) and b"\x1b$B" not in data:
        return "utf-8"

    import chardet

    if b"\0" not in data:  # Lines of plain ASCII are no evidence, and may crowd out the rest.
        data = b"\n".join(line for line in data.split(b"\n") if not line.isascii()) or data
    found = chardet.detect(data, encoding_era=chardet.EncodingEra.MODERN_WEB, prefer_superset=True)
    return codecs.lookup(found["encoding"] or "utf-8").name


def decode(data: bytes, encoding: str | None, name: str, report: Report, line: int = 1) -> str:
    """The text of `data`, with LF line ends. `line` is the number of its first line."""
    try:
        text = data.decode(encoding or "utf-8")
    except UnicodeDecodeError as error:
        if encoding:
            raise wrong_encoding(name, line + data.count(b"\n", 0, error.start), encoding) from None
        guess = detect(data + b"\n" * (b"\0" not in data))
        text = data.decode(guess, "replace")
        note_guess(guess, name, report)
    text = text.removeprefix("\ufeff")
    return text.replace("\r\n", "\n") if "\r" in text else text


def note_guess(encoding: str, name: str, report: Report) -> None:
    if encoding == "utf-8":
        report.note("bytes that are not UTF-8 were replaced", name)
    elif not encoding.startswith("utf"):
        report.note(f"the encoding was taken to be {encoding}; --encoding overrules that", name)


def wrong_encoding(name: str, line: int, encoding: str) -> CorpusError:
    return CorpusError(
        f"{name}, line {line}: the bytes there are not {encoding}; name the right --encoding."
    )
