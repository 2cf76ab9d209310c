"""A verdict on one message, with its evidence shared out among the words."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from itertools import accumulate, pairwise
from typing import Any

from corpora.formats import mail, single
from corpora.report import Report
from nbclass.explanation import Explanation
from nbclass.features.texts import Part, Structured, Text, as_text
from nbclass.mail.verdict import Policy
from nbclass.model import Model

LONGEST_TEXT = 100_000  # characters, or forty pages. Mail is abridged to less as it is read.
FEATURES_LISTED = 8
POLICY = Policy()

# Blanks alone part words, which keeps accents and emoji whole. Chinese and Japanese have none.
_UNSPACED = "\u3041-\u3096\u30a1-\u30fa\u3400-\u9fff"
_WORD = re.compile(rf"[{_UNSPACED}]|[^\s{_UNSPACED}]+")


def filters_spam(model: Model) -> bool:
    names = [str(label).casefold() for label in model.labels]
    return len(names) == 2 and POLICY.spam_label in names


def read(data: bytes, is_mail: bool = False) -> Text:
    """What was typed or dropped. Headers at its start also show that it is mail."""
    if single.is_binary(data, None):
        raise ValueError("That is not text or mail: save the message as an .eml file.")
    if mail.is_mailbox(data):
        data, *others = mail.split(data)
        is_mail = True
        if others:
            raise ValueError("That is a whole mailbox: give it to `nbclass classify` instead.")
    text = as_text(single.parse(data, ".eml" if is_mail else "", None, Report()))
    if len(text) > LONGEST_TEXT:
        raise ValueError(f"The page shows {LONGEST_TEXT:,} characters at most: shorten the text.")
    return text


def answer(model: Model, text: Text) -> dict[str, Any]:
    """Weights above 0 speak for the first of `sides`, whose probability is given."""
    found, result = model.explain(text), model.classify(text)
    sides, verdict, band = [found.label, found.rival], str(result.label), None
    if filters_spam(model):  # spam keeps its side and its colour, whichever is ahead
        sides = [POLICY.label(model, spam=True), POLICY.label(model, spam=False)]
        verdict, band = POLICY.weigh(model, text).kind, [POLICY.ham_threshold, POLICY.threshold]
    sign = 1 if sides[0] == found.label else -1
    listed, rest = found.shares[:FEATURES_LISTED], found.shares[FEATURES_LISTED:]
    parts = text.parts if isinstance(text, Structured) else [Part(text)]
    return {
        "verdict": None if result.label is None else verdict,
        "sides": list(map(str, sides)),
        "probability": result.probabilities[sides[0]],
        "unsure": band,
        "logOdds": sign * found.log_odds,
        "baseline": sign * found.baseline,
        "features": [(share.feature, share.kind, sign * share.weight) for share in listed],
        "others": (len(rest), sign * sum(share.weight for share in rest)),
        "parts": [
            (part.name, [(piece, sign * weight) for piece, weight in pieces])
            for part, pieces in zip(parts, _shaded(found, parts), strict=True)
            if part.text.strip()
        ],
    }


def _shaded(found: Explanation, parts: Sequence[Part]) -> Iterator[list[tuple[str, float]]]:
    """Each part, cut into words and gaps, with their weights.

    A feature's weight is divided evenly among its occurrences, and then among the words of each.
    The page is sent pieces, not offsets, which JavaScript would count in other units.
    """
    bounds = list(pairwise(accumulate((len(part.text) for part in parts), initial=0)))
    words = [[word.span() for word in _WORD.finditer(found.text, *bound)] for bound in bounds]
    starts, ends = ([span[side] for spans in words for span in spans] for side in (0, 1))
    weights = dict.fromkeys(starts, 0.0)
    for share in found.shares:
        for start, end in share.spans:
            touched = starts[bisect_right(ends, start) : bisect_left(starts, end)]
            for word in touched:
                weights[word] += share.weight / len(share.spans) / len(touched)
    for bound, spans in zip(bounds, words, strict=True):
        cuts = sorted({*bound}.union(*spans))
        yield [(found.text[start:end], weights.get(start, 0.0)) for start, end in pairwise(cuts)]
