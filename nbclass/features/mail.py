"""A mail message as a structured text."""

from corpora import Message as Message

from .keys import FIELDS
from .texts import Part, Structured

HEADERS = {"from", "to", "cc", "reply-to", "subject", "message-id", "x-mailer", "user-agent"}


def structured(message: Message) -> Structured:
    """What a message says, and the headers that its sender wrote."""
    parts = [Part(message.text)]
    for name, value in message.headers:
        if name.lower() in HEADERS:
            parts.append(Part(value, name.lower(), FIELDS))
    return Structured(parts)
