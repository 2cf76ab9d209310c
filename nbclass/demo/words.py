"""The exact posterior when a few words are present or absent, and the rest unknown."""

from collections import defaultdict
from itertools import zip_longest
from typing import Any

from nbclass.model import Model
from nbclass.occurrence import STATES

OPENING_WORDS = 5
OPENING_CANDIDATES = 200
MOST_WORDS = 24
LABELS_SHOWN = 4
SUGGESTIONS = 3


def openers(model: Model) -> list[str]:
    """The words that the drawing starts with: the most telling for each label, in turns."""
    by_label = defaultdict(list)
    for word, _, label in model.suggest(most=OPENING_CANDIDATES):
        if len(word) > 4 or not word.isascii():  # "click" makes the point better than "our"
            by_label[label].append(word)
    return [word for turn in zip_longest(*by_label.values()) for word in turn if word][
        :OPENING_WORDS
    ]


def answer(model: Model, terms: dict[str, str | None]) -> dict[str, Any]:
    """Terms are cut into words as the model spells them. Every list of chances follows `labels`."""
    states, factors, unknown = {}, {}, []
    for term, state in terms.items():
        if state not in (*STATES, None):
            raise ValueError("A word is present, absent or null.")
        alone = model.derive([term])
        unknown += alone.unknown
        for word, _, chances in alone.factors:
            states[word], factors[word] = state, chances
        if len(states) > MOST_WORDS:
            raise ValueError(f"The drawing holds {MOST_WORDS} words: remove one first.")

    absent, present = ([word for word in states if states[word] == state] for state in STATES)
    found = model.derive(present, absent)
    belief = found.probabilities
    labels = model.labels
    if len(labels) > LABELS_SHOWN:
        labels = sorted(labels, key=belief.__getitem__, reverse=True)[:LABELS_SHOWN]
    return {
        "labels": list(map(str, labels)),
        "prior": [found.prior[label] for label in labels],
        "factors": [
            (word, state, [chances[label] for label in labels])
            for word, state, chances in found.factors
        ],
        "logZ": found.log_z,
        "posterior": [belief[label] for label in labels],
        # With the chance that the word is present, which evidence on the others moves.
        "words": [
            (word, states[word], sum(belief[label] * chances[label] for label in belief))
            for word, chances in factors.items()
        ],
        "unknown": unknown,
        "suggestions": [
            (word, bits, str(label))
            for word, bits, label in model.suggest(present, absent, most=SUGGESTIONS)
        ],
    }
