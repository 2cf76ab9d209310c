"""A mail message as its headers and decoded parts.

The standard library's parser takes four times as long, reading a line at a time, and overflows
the stack on deep nesting. This one finds boundaries by searching, and never raises.
"""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from corpora import mime

# Mail that people write stays far below each limit. There is one for each kind of content, so
# that padding of one kind cannot crowd out another. Nesting costs nothing, and has no limit.
MAX_HEADERS_OF_A_NAME = 100
MAX_HEADERS = 1000
MAX_HEADER_CHARACTERS = 16 << 10
MAX_PARTS_WITHOUT_TEXT = 1000
MAX_TEXT_CHARACTERS = 4 << 20  # in all parts together
MAX_ENTITIES = 100_000  # After this many parts and containers, the rest is one plain text.
MAX_ENCODED_DEPTH = 3  # of attached messages in base64, which the standard forbids

_HEADER_LINE = rb"(?!--)[!-9;-~]*+:|[ \t]|From "
_HEADER_START = re.compile(_HEADER_LINE)
_HEADER_END = re.compile(rb"\n(?!" + _HEADER_LINE + rb")")
_FIELD = re.compile(r"\n([!-9;-~]++):[ \t]*+(.*+)")
_CONTENT_FIELD = re.compile(r"\n(?ai:content-(type|transfer-encoding|disposition)):(.*+)")
_TYPE = re.compile(r"\s*+([\w.+-]++)\s*+/\s*+([\w.+-]++)")
_CHARSET = re.compile(rb'(?i)charset="?(?!utf)([\w-]+)')
_ALWAYS_KEPT = {"from", "to", "subject", "received", "message-id", "reply-to", "content-type"}


class Part(NamedTuple):
    content_type: str
    """In lower case, such as `text/html`."""
    filename: str | None
    text: str | None
    """The content of a text part, with LF line ends. Other parts are not decoded."""
    is_attachment: bool


class Message(NamedTuple):
    headers: tuple[tuple[str, str], ...]
    """Names as they were written, and values unfolded and decoded, in order."""
    parts: tuple[Part, ...]
    """The leaves of the MIME tree, in order, those of attached messages included."""
    truncated: bool = False
    """Something was past a limit, and was left out."""

    def header(self, name: str) -> str:
        """The first header of this name in any case, or an empty string."""
        name = name.lower()
        return next((value for key, value in self.headers if key.lower() == name), "")

    @property
    def text(self) -> str:
        """The subject and the text parts, for showing. HTML stays HTML."""
        pieces = [self.header("subject"), *(part.text for part in self.parts)]
        return "\n\n".join(filter(None, pieces))


def parse_message(data: bytes) -> Message:
    """Parse any bytes as a message, with or without an mbox `From ` line.

    >>> message = parse_message(b"Subject: =?utf-8?q?caf=C3=A9?=\\r\\n\\r\\nAt noon?\\r\\n")
    >>> message.header("subject"), message.parts[0].text
    ('café', 'At noon?\\n')
    """
    data = _with_lf(data.removeprefix(b"\xef\xbb\xbf"))
    block, body = _header_block(data, 0)
    fields = _FIELD.findall(block)
    truncated = False
    if len(block) > MAX_HEADER_CHARACTERS:
        fields, every = _limit_headers(fields), fields
        truncated = fields != every
    if "=?" in block:
        fields = [(name, mime.decode_words(v) if "=?" in v else v) for name, v in fields]

    parts, room = [], MAX_PARTS_WITHOUT_TEXT
    for part in _leaves(data, block, body, MAX_ENCODED_DEPTH):
        has_text = part and part.text and not part.text.isspace()
        if part and (has_text or room):
            parts.append(part)
            room -= not has_text
        else:
            truncated = True
    if len(data) > MAX_TEXT_CHARACTERS:
        parts, whole = _limit_text(parts), parts
        truncated = truncated or parts != whole
    return Message(tuple(fields), tuple(parts), truncated)


def _with_lf(data: bytes) -> bytes:
    if b"\r" not in data:
        return data
    if b"\n" not in data:
        return data.replace(b"\r", b"\n")
    data = data.replace(b"\r\n", b"\n")
    # A line that ended in CRLF already, inside a message that was then given CRLF throughout.
    return re.sub(rb"\r(?<!\r\r)\r*+\n", b"\n", data) if b"\r\n" in data else data


def _header_block(data: bytes, at: int) -> tuple[str, int]:
    """The unfolded headers that start here, each after a line end, and where the body starts."""
    end = at
    if _HEADER_START.match(data, at):
        found = _HEADER_END.search(data, at)
        end = found.end() if found else len(data)
    raw = data[at:end].replace(b"\n\t", b"\t").replace(b"\n ", b" ")
    # Headers in raw eight bits are most often in the character set of the body.
    declared = None if raw.isascii() else _CHARSET.search(data, at, end + 2000)
    block = mime.to_text(raw, declared[1].decode() if declared else "")
    return "\n" + block, end + data.startswith(b"\n", end)


def _leaves(data: bytes, block: str, at: int, depth: int) -> Iterator[Part | None]:
    """Walk the MIME tree in one pass over its bytes. None says that a limit was passed."""
    # Each delimiter declared so far, with the default type of its parts. None is ever retired, so
    # that multiparts which are left open, or which share a boundary, hide nothing.
    multiparts: dict[bytes, str] = {}
    default = "text/plain"
    for _ in range(MAX_ENTITIES):
        fields = {name.lower(): value for name, value in reversed(_CONTENT_FIELD.findall(block))}
        declared = _TYPE.match(fields.get("type", ""))
        kind = f"{declared[1]}/{declared[2]}".lower() if declared else default
        options = mime.parameters(fields["type"]) if "type" in fields else {}
        transfer = fields.get("transfer-encoding", "")
        if kind == "message/rfc822" and "base64" not in transfer.lower():
            (block, at), default = _header_block(data, at), "text/plain"
            continue
        own = None
        if kind.startswith("multipart/") and "boundary" in options:
            own = b"--" + options["boundary"].rstrip().encode()
            multiparts.setdefault(
                own, "message/rfc822" if kind == "multipart/digest" else "text/plain"
            )
        end, after, delimiter = _next_delimiter(data, at, multiparts)
        if own is None or delimiter != own:
            if kind == "message/rfc822" and depth:
                inner = _with_lf(mime.from_base64(data[at:end]))
                yield from _leaves(inner, *_header_block(inner, 0), depth - 1)
            else:
                yield _part(kind, options, fields, memoryview(data)[at:end])
        while delimiter and delimiter not in multiparts:  # It closes one: skip the epilogue.
            _, after, delimiter = _next_delimiter(data, after, multiparts)
        if not delimiter:
            return
        (block, at), default = _header_block(data, after), multiparts[delimiter]
    yield None
    rest = re.sub(
        rb"\n\n([A-Za-z0-9+/\n]{12,})", lambda m: b"\n" + mime.from_base64(m[1]), data[at:]
    )
    yield Part("text/plain", None, mime.to_text(rest, ""), False)


def _next_delimiter(data: bytes, at: int, multiparts: dict[bytes, str]) -> tuple[int, int, bytes]:
    """Where the content from `at` ends, where the line after the delimiter starts, and which."""
    end = at - 1
    while multiparts and (start := data.find(b"\n--", max(end, 0))) >= 0:
        end = data.find(b"\n", start + 1)
        end = len(data) if end < 0 else end
        line = data[start + 1 : end].rstrip()
        if line in multiparts or (line.endswith(b"--") and line[:-2] in multiparts):
            return start, end + 1, line
    return len(data), len(data), b""


def _part(kind: str, options: dict[str, str], fields: dict[str, str], body: memoryview) -> Part:
    disposition = fields.get("disposition", "")
    filename = (disposition and mime.parameters(disposition).get("filename")) or options.get("name")
    if filename:
        filename = mime.decode_words(filename[:MAX_HEADER_CHARACTERS]).strip()
    text = None
    if kind.startswith(("text/", "multipart/", "message/")):
        content = mime.from_transfer_encoding(bytes(body), fields.get("transfer-encoding", ""))
        text = mime.to_text(content, options.get("charset", ""))
        text = text.replace("\r\n", "\n") if "\r" in text else text
        kind = "text/plain" if kind.startswith("multipart/") else kind
    manner = disposition.lstrip().lower()
    attached = manner.startswith("attachment") or (text is None and not manner.startswith("inline"))
    return Part(kind, filename or None, text, attached)


def _limit_headers(fields: list[tuple[str, str]]) -> list[tuple[str, str]]:
    kept: list[tuple[str, str]] = []
    seen = Counter[str]()
    for name, value in fields:
        key = name.lower()
        if (len(kept) < MAX_HEADERS or key in _ALWAYS_KEPT) and seen[key] < MAX_HEADERS_OF_A_NAME:
            seen[key] += 1
            kept.append((name[:MAX_HEADER_CHARACTERS], _shorten(value, MAX_HEADER_CHARACTERS)))
    return kept


def _limit_text(parts: list[Part]) -> list[Part]:
    """Share the limit out evenly, so that a part is cut only if it is among the longest."""
    lengths = sorted(len(part.text) for part in parts if part.text)
    room = MAX_TEXT_CHARACTERS
    for i, length in enumerate(lengths):
        share = room // (len(lengths) - i)
        if length > share:
            return [p._replace(text=_shorten(p.text, share)) if p.text else p for p in parts]
        room -= length
    return parts


def _shorten(text: str, limit: int) -> str:
    """Drop blank stretches, and then the middle: padding stands before or after what is meant."""
    if len(text) > limit:
        text = re.sub(r"\s{16,}", " ", text)
    half = (limit - 1) // 2
    return text if len(text) <= limit else f"{text[:half]} {text[len(text) - half :]}"
