"""The one exception, and the limits past which input is refused."""

# Each limit is far above what people bring: the longest novels have 10 million characters.
MAX_CHARACTERS = 32 << 20
MAX_RECORD_BYTES = 4 * MAX_CHARACTERS  # UTF-8 spends at most four bytes on a character.
# Prose compresses 3 to 10 times and logs up to 100. Small files may expand as they like.
MAX_EXPANSION = 200
FREE_EXPANSION_BYTES = 256 << 20


class CorpusError(ValueError):
    """Input that cannot be read rightly. The message names the place, the cause and the mend."""

    def __init__(self, message: str) -> None:
        super().__init__(printable(message))


def printable(text: str) -> str:
    """Spell out control characters, so that a file's name or content cannot drive a terminal."""
    return "".join(c if c.isprintable() else ascii(c)[1:-1] for c in text)


def too_long(place: str) -> CorpusError:
    return CorpusError(
        f"{place}: a document is longer than the limit of {MAX_CHARACTERS:,} characters; split it, "
        "close its quotes if one is left open, or pass --lines if each line is a document."
    )


def damaged(name: str, cause: object) -> CorpusError:
    return CorpusError(f"{name} is damaged or cut short ({cause}); save or download it again.")


def unreadable(name: str, error: OSError) -> CorpusError:
    return CorpusError(f"{name} cannot be read ({error.strerror}); check its path and permissions.")


def check_expansion(name: str, packed: int, unpacked: int) -> None:
    if unpacked > max(FREE_EXPANSION_BYTES, MAX_EXPANSION * packed):
        raise CorpusError(
            f"{name} expands past the limit of {MAX_EXPANSION} times its size; "
            "if you trust it, unpack it and name what comes out."
        )
