"""Files that are each one document, such as those in a label folder."""

from __future__ import annotations

import codecs
import re

from corpora.encoding import decode, detect
from corpora.formats import mail
from corpora.message import Message, parse_message
from corpora.report import Report

_SIGNATURE = re.compile(
    rb"%PDF-|PK\x03\x04|\x89PNG|\xff\xd8\xff|GIF8[79]a|\xd0\xcf\x11\xe0|\x28\xb5\x2f\xfd|7z\xbc\xaf"
    rb"|Rar!\x1a|\x7fELF|SQLite format 3\0|\x1f\x8b\x08|\xfd7zXZ|BZh\d1AY&SY"
)
_CONTROLS = bytes([*range(1, 8), *range(14, 27)])


def is_binary(head: bytes, encoding: str | None) -> bool:
    start = head[:4096]
    if _SIGNATURE.match(start):
        return True
    if 20 * (len(start) - len(start.translate(None, b"\0" + _CONTROLS))) <= len(start) + 20:
        return False
    return not (encoding or detect(start)).startswith(("utf-16", "utf-32"))


def parse(data: bytes, name: str, encoding: str | None, report: Report) -> str | Message:
    data = data if encoding else data.removeprefix(codecs.BOM_UTF8)
    if name.lower().endswith(mail.SUFFIXES) or mail.is_message(data):
        return parse_message(mail.without_apple_wrapping(data))
    if not encoding and b"\0" in data[:100]:  # UTF-16 without a mark is also valid UTF-8.
        data = data.decode(detect(data), "replace").encode()
    return decode(data, encoding, name, report).replace("\r", "\n")
