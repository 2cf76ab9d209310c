"""The UAI competitions' format. Variables and states are named "0", "1" and so on."""

import re
from itertools import islice

from bncore.errors import NetworkError
from bncore.formats.source import Source, numbers
from bncore.network import Network

# aGrUM runs its tables over the parents in reverse. It alone follows each scope with a name.
_AGRUM = re.compile(r"BAYES\n\d+\n[\d ]+\n\d+\n(?:\d+(?: \d+)+   # .*\n)+\n")


def read(source: Source) -> Network:
    """A scope ends with the child, and its table runs fastest over that."""
    from_agrum = _AGRUM.match(source.text)
    source.blank_out(r"#.*")
    words = re.finditer(r"\S+", source.text)

    def take(count: int) -> list[str]:
        taken = list(islice(words, count))
        source.ended(taken[0].start() if taken else len(source.text))
        return [word[0] for word in taken]

    def integer(what: str, least: int = 1) -> int:
        (word,) = take(1) or ["the end"]
        # Nothing that a file counts can outnumber its characters.
        if not (re.fullmatch("[0-9]{1,10}", word) and least <= int(word) <= len(source.text)):
            raise NetworkError(f"Expected {what}, but found {word[:30]!r}.")
        return int(word)

    if take(1) != ["BAYES"]:
        raise NetworkError("Expected 'BAYES' first; Markov networks are not supported.")
    states = 0
    for variable in range(integer("the number of variables")):
        size = integer("a number of states")
        if (states := states + size) > len(source.text):
            raise NetworkError("The file is too short to hold tables for so many states.")
        source.declare(str(variable), [str(state) for state in range(size)])
    families = []
    for _ in range(integer("the number of tables")):
        family = [str(integer("a variable", 0)) for _ in range(integer("the size of a scope"))]
        if from_agrum:
            family[:-1] = family[-2::-1]
        families.append((family, source.shape(family)))
    for family, shape in families:
        source.define(family, numbers(take(integer("the size of a table")), shape))
    if extra := take(1):
        raise NetworkError(f"Expected the end of the file, but found {extra[0][:30]!r}.")
    return source.network()
