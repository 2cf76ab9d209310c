"""What can go wrong. All of it is a `ValueError`, with a message fit to show a user."""

from collections.abc import Collection
from itertools import islice

CHOICES_SHOWN = 40  # enough for every variable of a hand-made network, and still a few lines


class NetworkError(ValueError):
    """A network, a file or a question that makes no sense."""


class ImpossibleEvidence(NetworkError):
    """The evidence has probability zero, so there is no posterior."""

    def __init__(
        self,
        message: str = "The evidence is impossible in this network; drop or change some of it.",
        row: int = 0,
    ) -> None:
        super().__init__(message)
        self.row = row  # in a batch, an impossible row


class TooLarge(NetworkError):
    """An exact answer would need more memory or time than is allowed."""


class BadNode(NetworkError):
    """A node that does not fit with the others."""

    def __init__(self, message: str, name: object = None) -> None:
        super().__init__(message)
        self.name = name


class UnknownName(NetworkError):
    """A variable, state or method that does not exist."""


def unknown(kind: str, name: object, valid: Collection[object], where: str = "") -> UnknownName:
    """The error for a misspelt name. It lists the valid ones, or the nearest of many."""
    shown = list(islice(valid, CHOICES_SHOWN))
    more = ""
    if len(valid) > CHOICES_SHOWN:
        from difflib import get_close_matches

        by_text = {str(choice): choice for choice in valid}
        near = [by_text[text] for text in get_close_matches(str(name), by_text)]
        shown = list(dict.fromkeys(near + shown))[:CHOICES_SHOWN]
        more = f" and {len(valid) - CHOICES_SHOWN:,} more"
    choices = ", ".join(map(repr, shown))
    return UnknownName(f"There is no {kind} {name!r}{where}; choose from {choices}{more}.")
