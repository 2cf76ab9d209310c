"""Texts to features: fold the characters, cut them up, hash the pieces to keys."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass

from . import alphabet, chars, stems, words
from .keys import Bags, Features, distinct
from .texts import Batch, Text, pack

KINDS = ("words", "chars")
EVENT_MODELS = ("tuned", "multinomial", "bernoulli")


@dataclass(frozen=True)
class Scheme:
    """How texts become counts. Counts can be added only if their schemes are equal."""

    features: str = "words"
    event_model: str = "tuned"
    stem: str | None = None

    def __post_init__(self) -> None:
        for name, choices in (("features", KINDS), ("event_model", EVENT_MODELS)):
            if (value := getattr(self, name)) not in choices:
                raise ValueError(f"{name} cannot be {value!r}: choose from {', '.join(choices)}.")
        if self.features == "chars" and self.stem is not None:
            raise ValueError("Stemming would hide the endings that chars counts: leave out stem.")

    @property
    def tuned(self) -> bool:
        return self.event_model == "tuned"

    def contrast(self, other: "Scheme") -> str:
        """How another scheme differs, in words."""
        pairs = zip(asdict(self).items(), asdict(other).values(), strict=True)
        return "; ".join(
            f"{name} is {a} in one, {b} in another" for (name, a), b in pairs if a != b
        )

    def cut(self, batch: Batch) -> Features:
        """Every occurrence of a feature. The textbook models see no pairs, shapes or symbols."""
        if self.features == "chars":
            return chars.cut(batch)
        folded = alphabet.fold(batch.codes, batch.bounds, alphabet.table())
        tokens = words.tokenize(folded, self.tuned)
        if self.stem is not None:
            tokens = stems.stemmed(tokens, folded, batch.text, self.stem)
        return words.combine(tokens, folded, batch.fields, batch.documents, self.tuned)

    def gather(self, features: Features) -> Bags:
        """The distinct features of each document."""
        return distinct(features, self.tuned)

    def bags(self, texts: Sequence[Text]) -> Bags:
        """The distinct features of each of some checked texts."""
        return self.gather(self.cut(pack(texts)))
