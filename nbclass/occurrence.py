"""The word-occurrence network: the label, and for each word whether a document has it.

`classify` weighs a whole text. This answers another question: what follows, exactly, from knowing
that a few words are present and a few absent, when nothing is known of the rest?
"""

import warnings
from collections.abc import Iterable
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from bncore.star import Star

from . import names
from .errors import ModelError, UnknownWordWarning
from .features.alphabet import spell
from .features.keys import GROUP, WORDS
from .features.texts import as_texts, pack
from .knowledge import Knowledge
from .labels import Label
from .weights import Floats

if TYPE_CHECKING:
    from bncore import Network

ROOT = "<label>"
STATES = ("absent", "present")
CELLS_AT_ONCE = 1_000_000  # words times labels, when every word is weighed


class Factor(NamedTuple):
    word: str
    state: str
    likelihoods: dict[Label, float]  # P(word in that state | label)


class Derivation(NamedTuple):
    """P(label | words) = prior * the product of the factors / Z, term by term."""

    probabilities: dict[Label, float]
    prior: dict[Label, float]
    factors: list[Factor]
    log_z: float
    unknown: list[str]  # words that the model never saw, which tell nothing


class Suggestion(NamedTuple):
    word: str
    bits: float  # what finding out about it is expected to tell about the label
    label: Label  # the one that its presence would speak for most


def derive(
    knowledge: Knowledge, prior: Floats, present: Iterable[str], absent: Iterable[str]
) -> Derivation:
    """The posterior of the label, with every word that is not named summed out."""
    seen, unseen = _look_up(knowledge, present), _look_up(knowledge, absent)
    if both := [word for key, word in seen.items() if key in unseen]:
        raise ModelError(f"{both[0]!r} cannot be both present and absent: leave one out.")
    words = seen | unseen
    chances, known = knowledge.presence(np.array(list(words), np.int64))
    states = np.where(known, [key in seen for key in words], -1).astype(np.int64)
    steps, spelt = Star.binary(prior, chances).derivation(states), list(words.values())

    def by_label(values: Floats) -> dict[Label, float]:
        rows = zip(knowledge.labels, values.tolist(), prior > 0, strict=True)
        return {label: value for label, value, possible in rows if possible}

    factors = [
        Factor(spelt[i], STATES[states[i]], by_label(np.exp(log_factor)))
        for i, log_factor in zip(steps.observed, steps.log_factors, strict=True)
    ]
    unknown = [spelt[i] for i in np.flatnonzero(~known)]
    return Derivation(by_label(steps.posterior), by_label(prior), factors, steps.log_z, unknown)


def network(knowledge: Knowledge, words: Iterable[str]) -> "Network":
    """The network over some words. One that was never seen is a fair coin under every label."""
    named = _look_up(knowledge, words)
    chances, known = knowledge.presence(np.array(list(named), np.int64))
    warn_of([word for word, is_known in zip(named.values(), known, strict=True) if not is_known])
    star = Star.binary(knowledge.prior, np.where(known[:, None], chances, 0.5))
    return star.network(ROOT, knowledge.labels, [(word, STATES) for word in named.values()])


def suggest(knowledge: Knowledge, known: Derivation, most: int) -> list[Suggestion]:
    """The named words, not yet observed, that are expected to tell the most about the label."""
    belief = np.array([known.probabilities.get(label, 0.0) for label in knowledge.labels])
    words = sorted(knowledge.words)
    keys = names.keys_of(words, knowledge.scheme)
    observed = names.keys_of([factor.word for factor in known.factors], knowledge.scheme)
    firsts = np.sort(np.unique(keys, return_index=True)[1])  # words with one stem share a key
    firsts = firsts[~np.isin(keys[firsts], observed)]
    words, keys, found = [words[i] for i in firsts], keys[firsts], []
    step = max(CELLS_AT_ONCE // len(belief), 1)
    for start in range(0, len(words), step):
        chances, is_known = knowledge.presence(keys[start : start + step])
        bits = Star.binary(belief, chances).information(np.full(len(chances), -1)) * is_known
        for i in np.argsort(-bits, kind="stable")[:most]:
            favoured = knowledge.labels[np.argmax(chances[i] * (belief > 0))]
            found.append(Suggestion(words[start + i], float(bits[i]), favoured))
    return sorted((each for each in found if each.bits > 0), key=lambda each: -each.bits)[:most]


def warn_of(unknown: list[str]) -> None:
    if unknown:
        message = (
            f"The model never saw {', '.join(map(repr, unknown))}, so that is left unobserved."
        )
        warnings.warn(message, UnknownWordWarning, stacklevel=4)


def _look_up(knowledge: Knowledge, terms: Iterable[str]) -> dict[int, str]:
    """The words that some terms are cut into, by key. Punctuation counts only where it is alone."""
    words: dict[int, str] = {}
    for term in as_texts([terms] if isinstance(terms, str) else terms):
        batch = pack([term])
        cut = knowledge.scheme.cut(batch)
        spans = {
            (start, end): key
            for key, start, end in zip(
                *(a.tolist() for a in (cut.keys, cut.starts, cut.ends)), strict=True
            )
            if key & GROUP == WORDS
        }
        # A pair of characters in an unspaced script speaks for both of them.
        halves = {(a, a + 1) for a, b in spans if b > a + 1} | {
            (b - 1, b) for a, b in spans if b > a + 1
        }
        pieces = {
            key: spell(batch.text[a:b]) for (a, b), key in spans.items() if (a, b) not in halves
        }
        solid = {key: word for key, word in pieces.items() if any(map(str.isalnum, word))}
        # What holds no word at all gets a key that no feature has, and so is reported as unknown.
        words = words | (solid or pieces or {-1 - len(words): batch.text}) | words
    return words
