"""A mail message as a structured text.

Only what the sender wrote counts. Headers that relays, mail clients and filters add would leak the
label, and would make one message two in the ledger. No list of those is complete, so the headers
that do count are listed instead.
"""

import re
import zlib

from corpora import Message as Message

from .disguises import unmasked
from .html import render
from .keys import FIELDS, FORM, LINKS, MARKUP, RECIPIENTS
from .texts import Part, Structured
from .words import PAIRED_TOKENS

_GROUP_OF_HEADER = {
    **dict.fromkeys(("from", "reply-to", "message-id", "organization"), FIELDS),
    **dict.fromkeys(("to", "cc", "list-id"), RECIPIENTS),
    **dict.fromkeys(("x-mailer", "user-agent", "x-mimeole", "x-priority", "importance"), FORM),
    **dict.fromkeys(("x-msmail-priority", "content-type", "content-transfer-encoding"), FORM),
}

# Characters. Reading more gained no accuracy, and a new process interprets this much in 50 ms.
LONGEST_BODY = 16_000
MOST_BODIES = 16  # that have a share of their own. Those in the middle have one between them.
LONGEST_FIELD = 300
LONGEST_LIST = 1_000  # of link hosts, tags or attachments

_HOST = re.compile(r"://(?:[^\s/@<>\"']*+@)?([\w.%-]++)")
_RUN = re.compile(r"[^\W_]++")
# As SpamAssassin, Rspamd and their like rewrite a subject: [SPAM], *****SPAM(7.1)*****, {Spam?}
_VERDICT = re.compile(
    r"(?:[\[{(]|(?<!\*)\*++)\s*+(?:(?:possible|probable|suspected|likely) )?(?:spam|junk|unsure)\b"
    r"[\s\d.,:/?!%=+-]*+(?:\([\d.]++\))?(?:[\]})]|\*++):?",
    re.IGNORECASE,
)


def structured(message: Message) -> Structured:
    """The subject and body as running text, then the rest as fields."""
    subject, form = unmasked(_VERDICT.sub("", message.header("subject")))
    bodies, hosts, tags, attachments = (list[str]() for _ in range(4))
    # HTML comes first, where pairs are taken: it is what is shown, and the rest may be a decoy.
    for part in sorted(message.parts, key=lambda part: part.content_type != "text/html"):
        if part.text is None or part.text.strip():  # an empty body has no form
            form.append(part.content_type.replace("/", ""))
        if part.filename or part.is_attachment:
            attachments += part.content_type, unmasked(part.filename or "")[0][-LONGEST_FIELD:]
        if text := part.text:
            hosts += _HOST.findall(text)
            if part.content_type == "text/html":
                page = render(text)
                text = page.text
                form += page.tricks
                tags += page.tags
            text, tricks = unmasked(text.replace(">From ", "From "))  # as an mbox escapes it
            bodies.append(text)
            form += tricks

    parts = [Part(_abridged(subject, LONGEST_LIST)), Part("\n".join(_shared_out(bodies)))]
    fields: dict[str, str] = {}
    for name, value in message.headers:
        if (name := name.lower()) in _GROUP_OF_HEADER:
            fields.setdefault(name, value)
    if identifier := fields.get("message-id"):
        form.append(_outline(identifier))
    for name, value in fields.items():
        parts.append(Part(unmasked(value[:LONGEST_FIELD])[0], name, _GROUP_OF_HEADER[name]))
    for name, group, items in (
        ("link", LINKS, hosts),
        ("attachment", LINKS, attachments),
        ("form", FORM, form),
        ("tag", MARKUP, tags),
    ):
        if items:
            parts.append(Part(" ".join(dict.fromkeys(items))[:LONGEST_LIST], name, group))
    return Structured.of(parts)


def _outline(identifier: str) -> str:
    """One word for the pattern of a Message-ID, which tells the program that made it."""
    pattern = _RUN.sub(lambda run: str(len(run[0])), identifier.partition("@")[0])
    return f"id{zlib.crc32(pattern.encode()):x}"


def _shared_out(bodies: list[str]) -> list[str]:
    """The bodies within `LONGEST_BODY`. Only the longest are cut, so none crowds another out."""
    if sum(map(len, bodies)) <= LONGEST_BODY:
        return bodies
    bodies, room = list(dict.fromkeys(filter(None, map(str.strip, bodies)))), LONGEST_BODY
    if len(bodies) > MOST_BODIES:
        ends = MOST_BODIES // 2
        bodies[ends:-ends] = ["\n".join(bodies[ends:-ends])]
    for done, at in enumerate(sorted(range(len(bodies)), key=lambda at: len(bodies[at]))):
        bodies[at] = _abridged(bodies[at], room // (len(bodies) - done))
        room -= len(bodies[at])
    return bodies


def _abridged(text: str, limit: int) -> str:
    """Drop blanks and repeats, then the middle: padding stands before or after what is meant."""
    if len(text) > limit:
        words = text.split()
        later = dict.fromkeys(words[PAIRED_TOKENS:])
        text = " ".join([word[:LONGEST_LIST] for word in (*words[:PAIRED_TOKENS], *later)])
    half = limit // 2
    return text if len(text) <= limit else f"{text[:half]} {text[len(text) - half :]}"
