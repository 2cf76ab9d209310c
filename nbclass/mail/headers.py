"""Writing a verdict into a message, and changing no other byte of it."""

import re

from .verdict import REQUIRED_POINTS, Verdict

_BLANK_LINE = re.compile(rb"^\r?\n", re.MULTILINE)
_VERDICT_HEADER = re.compile(
    rb"^x-(?:nbclass[\w-]*+|bogosity|spam-flag|spam-status)[ \t]*+:.*+(?:\n[ \t].*+)*+\n?",
    re.IGNORECASE | re.MULTILINE,
)
# A byte order mark, an mbox line, and any lines that would read as part of a header before them.
_PREAMBLE = re.compile(rb"(?:\xef\xbb\xbf)?(?:From (?![ \t]*+:).*+\n)?(?:[ \t].*+\n)*+")


def verdict_headers(verdict: Verdict, *, bogofilter: bool = False) -> list[str]:
    """Our own headers, then those that rules written for other filters look for."""
    answer, probability = "Yes" if verdict.is_spam else "No", f"{verdict.probability:.6f}"
    lines = [
        f"X-Nbclass-Verdict: {verdict.kind}",
        f"X-Nbclass-Probability: {probability}",
        f"X-Spam-Flag: {answer.upper()}",
        f"X-Spam-Status: {answer}, score={verdict.points:.1f} required={REQUIRED_POINTS:.1f}",
    ]
    if bogofilter:
        kind = verdict.kind.capitalize()
        lines += [f"X-Bogosity: {kind}, tests=bogofilter, spamicity={probability}, version=nbclass"]
    return lines


def marked(message: bytes, lines: list[str]) -> bytes:
    r"""The message with these headers first, in its own line ends, and no earlier verdict.

    >>> marked(b"To: ann\r\nx-spam-flag: NO\r\n\r\nHello", ["X-Spam-Flag: YES"])
    b'X-Spam-Flag: YES\r\nTo: ann\r\n\r\nHello'
    """
    if b"\n" not in message and b"\r" in message:
        return marked(message.replace(b"\r", b"\n"), lines).replace(b"\n", b"\r")
    preamble = _PREAMBLE.match(message)
    start, end = preamble.end() if preamble else 0, body_start(message)
    crlf = message.endswith(b"\r\n", 0, message.find(b"\n", start) + 1)
    added = "".join(line + ("\r\n" if crlf else "\n") for line in lines).encode()
    kept = _VERDICT_HEADER.sub(b"", message[start:end])
    return b"".join([message[:start], added, kept, memoryview(message)[end:]])


def body_start(message: bytes) -> int:
    """Where the headers end, with the blank line after them."""
    blank = _BLANK_LINE.search(message)
    return blank.end() if blank else len(message)
