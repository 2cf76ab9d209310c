"""Single messages, and mailboxes in any of the mbox variants."""

from __future__ import annotations

import re
from collections.abc import Iterator

from corpora.document import Batch, Request, Shard
from corpora.errors import MAX_CHARACTERS
from corpora.message import parse_message
from corpora.stream import Block, Stream

SUFFIXES = (".eml", ".emlx")
LOOK_AHEAD = 2000  # bytes: an envelope line and a header's name, at 998 a line

_FIELD = rb"[!-9;-~]++:"
# "From here on..." starts lines of prose too. An envelope line is followed by a header, and
# has a date in it or else follows an empty line and names an address.
_DATED = rb"(?=[^\n]{0,300}?(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun),? +\w+ +\w+ [\d ]{1,8}:\d\d)"
_ADDRESSED = rb"(?:(?<=\AFrom )|(?<=\n\nFrom )|(?<=\n\r\nFrom ))(?=\S*@|MAILER-DAEMON|-\s)"
_ENVELOPE = re.compile(rb"From (?:%s|%s)[^\n]*+\n(?=>From |%s)" % (_DATED, _ADDRESSED, _FIELD))
_BLANK_LINE = re.compile(rb"\n\r?\n")
_LENGTH = re.compile(rb"\nContent-[Ll]ength:[ \t]*(\d{1,12})\s")
_LINE_ENDS = re.compile(rb"(?:\r?\n){0,2}")
_QUOTED_FROM = re.compile(rb"\n>(>*From )")
_HEADER_BLOCK = re.compile(rb"(?:" + _FIELD + rb"[^\n]*+\n(?:[ \t][^\n]*+\n)*+)++")
_NAMES = re.compile(rb"^" + _FIELD, re.MULTILINE)
_TRANSPORT = {b"received:", b"return-path:", b"delivered-to:", b"mime-version:", b"content-type:"}
_USUAL = {b"from:", b"to:", b"subject:", b"date:", b"message-id:", b"cc:", b"reply-to:"}
_NEWS = {b"newsgroups:", b"lines:"}


def is_mailbox(head: bytes) -> bool:
    return bool(_ENVELOPE.match(head))


def is_message(head: bytes) -> bool:
    """Whether a file starts with the headers of mail, not just with `Subject:` or those of news."""
    if head.startswith((b"Return-Path: <", b"Received: from ")):
        return True
    block = _HEADER_BLOCK.match(head)
    names = set(_NAMES.findall(block[0].lower())) if block else set()
    if names & _NEWS and b"received:" not in names:
        return False
    return len(names & (_USUAL | _TRANSPORT)) > 1


def without_apple_wrapping(data: bytes) -> bytes:
    """An .emlx file is the message's length, the message, and a property list."""
    length = re.match(rb"(\d{1,12}) *\n", data)
    return data[length.end() : length.end() + int(length[1])] if length else data


def shards(stream: Stream, request: Request) -> Iterator[Shard]:
    stream.report.formats[stream.name] = "an mbox mailbox"
    return stream.shards(_parse, request, _boundary)


def split(data: bytes) -> list[bytes]:
    """The messages of a mailbox, as they were before they were stored."""
    messages = []
    for start, end in _spans(data, whole=True):
        raw = data[start:end]
        if raw.endswith((b"\n\n", b"\n\r\n")):
            raw = raw[:-1].removesuffix(b"\r")
        messages.append(_QUOTED_FROM.sub(rb"\n\1", raw) if b">From " in raw else raw)
    return messages


def _parse(block: Block) -> Batch:
    messages = list(map(parse_message, split(block.read())))
    return Batch(messages, (), [f"{block.name}:{block.record + i}" for i in range(len(messages))])


def _boundary(data: bytes) -> tuple[int, int]:
    ends = [end for _, end in _spans(data, whole=False)]
    return ends[-1] if ends else 0, len(ends)


def _spans(data: bytes, whole: bool) -> Iterator[tuple[int, int]]:
    """Each message's start and end. Unless `data` is whole, only those that surely end in it."""
    at = 0
    while at < len(data):
        start = data.find(b"\n", at) + 1 or len(data)
        end = _next_envelope(data, start)
        blank = _BLANK_LINE.search(data, start, end)
        if blank and (length := _LENGTH.search(data, start - 1, blank.end())):
            stated = blank.end() + int(length[1])
            # The envelope that would bear the length out may not have been read yet.
            if not whole and len(data) < stated + LOOK_AHEAD and int(length[1]) < MAX_CHARACTERS:
                return
            if stated <= len(data) and (gap := _LINE_ENDS.match(data, stated)):
                after = gap.end()
                if after == len(data) or (data[after - 1] == 10 and _ENVELOPE.match(data, after)):
                    end = after
        if end == len(data) and not whole:
            return
        yield start, end
        at = end


def _next_envelope(data: bytes, at: int) -> int:
    while at := data.find(b"\nFrom ", at) + 1:
        if _ENVELOPE.match(data, at):
            return at
    return len(data)
