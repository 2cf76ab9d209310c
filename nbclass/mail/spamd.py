"""The spamd protocol, as spamc and Exim speak it: one request and one reply a connection."""

import os
import re
import zlib
from collections.abc import Sequence
from typing import NamedTuple, Self

from . import LARGEST_MESSAGE
from .headers import body_start, marked, verdict_headers
from .verdict import REQUIRED_POINTS, Verdict

PONG = b"SPAMD/1.5 0 PONG\r\n"

_FIRST_LINE = re.compile(
    r"(CHECK|SYMBOLS|REPORT|REPORT_IFSPAM|PROCESS|HEADERS|TELL|PING|SKIP) SPAMC/(\d\.\d)"
)


class Refusal(Exception):
    """A request that is not served. The reason never quotes it."""

    def __init__(self, reason: str, status: int = os.EX_PROTOCOL) -> None:
        super().__init__(reason)
        self.status = status

    def reply(self) -> bytes:
        # No blank line follows, or spamc would report a failed TELL as already learned.
        return f"SPAMD/1.0 {self.status} {self}\r\n".encode()


def check_size(size: int) -> None:
    if size > LARGEST_MESSAGE:
        raise Refusal(f"The message is over {LARGEST_MESSAGE >> 20} MiB", os.EX_DATAERR)


class Request(NamedTuple):
    command: str
    version: float
    headers: dict[str, str]  # by name in lower case

    @classmethod
    def of(cls, first_line: str) -> Self:
        """A request whose headers are still to be added."""
        if not (found := _FIRST_LINE.fullmatch(first_line)):
            raise Refusal("The first line is not a spamd command")
        return cls(found[1], float(found[2]), {})

    def add_header(self, line: str) -> None:
        name, colon, value = line.partition(":")
        if not colon or name.lower() in self.headers:
            raise Refusal("A header line is malformed or repeated")
        self.headers[name.lower()] = value.strip()

    @property
    def user(self) -> str:
        return self.headers.get("user", "")

    @property
    def length(self) -> int | None:
        """The bytes that follow the headers, or None for all until the client stops writing."""
        if (length := self.headers.get("content-length")) is None:
            return None
        if not re.fullmatch("[0-9]{1,20}", length):
            raise Refusal("Content-length is not a number")
        check_size(int(length))
        return int(length)

    def message(self, content: bytes) -> bytes:
        """The message in what followed the headers."""
        if "compress" not in self.headers:
            return content
        stream = zlib.decompressobj()
        try:
            message = stream.decompress(content, LARGEST_MESSAGE + 1)
        except zlib.error:
            raise Refusal("The message is not a zlib stream") from None
        check_size(len(message))
        if not stream.eof:
            raise Refusal("The zlib stream is cut short")
        return message

    @property
    def lesson(self) -> str | None:
        """What a TELL asks for: spam, ham or forget. None if only remote services are meant."""
        sets, removes = ("local" in self.headers.get(name, "") for name in ("set", "remove"))
        kind = self.headers.get("message-class", "").lower()
        asks = "set" in self.headers or "remove" in self.headers
        if not asks or (sets and (removes or kind not in ("spam", "ham"))):
            raise Refusal("TELL needs either Set with a Message-class of spam or ham, or Remove")
        return kind if sets else "forget" if removes else None

    def told(self, changed: bool) -> bytes:
        """The reply to a TELL."""
        done = "DidRemove: local" if self.lesson == "forget" else "DidSet: local"
        return _success([done] if changed else [])

    def judged(self, message: bytes, verdict: Verdict) -> bytes:
        """The reply to any command that asks for a verdict."""
        spam = f"Spam: {verdict.is_spam} ; {verdict.points:.1f} / {REQUIRED_POINTS:.1f}"
        match self.command:
            case "CHECK":
                return _success([spam])
            case "SYMBOLS":
                body = f"NBCLASS_{verdict.kind.upper()}".encode()
            case "REPORT_IFSPAM" if not verdict.is_spam:
                body = b""
            case "REPORT" | "REPORT_IFSPAM":
                body = f"nbclass: {verdict.kind}, probability {verdict.probability:.6f}\n".encode()
            case _:
                body = marked(message, verdict_headers(verdict))
                body = body[: body_start(body)] if self.command == "HEADERS" else body
        # Exim, which speaks 1.2, defers the mail unless the verdict directly follows the status.
        length = [f"Content-length: {len(body)}"] if self.version >= 1.3 else []
        return _success([*length, spam]) + body


def _success(headers: Sequence[str]) -> bytes:
    return "\r\n".join(["SPAMD/1.1 0 EX_OK", *headers, "", ""]).encode()
