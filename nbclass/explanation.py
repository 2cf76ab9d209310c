"""Why a text got its label: each feature's share of the log odds against the runner-up."""

from collections import defaultdict
from typing import NamedTuple

import numpy as np

from bncore.star import posterior

from .errors import ModelError
from .features.alphabet import spell
from .features.keys import GROUP, GROUP_NAMES, REPEATS, WORDS, Features, join
from .features.texts import Batch, Structured, Text, pack
from .knowledge import Knowledge
from .labels import Label
from .weights import Floats


class Share(NamedTuple):
    feature: str
    kind: str  # word, pair, shape and so on
    weight: float  # natural log odds: above 0 for the label, below for its rival
    spans: list[tuple[int, int]]  # where it occurs in `Explanation.text`


class Explanation(NamedTuple):
    """`baseline` and the weights of `shares` add up to `log_odds`."""

    label: Label
    rival: Label
    probability: float
    log_odds: float  # ln P(label | text) / P(rival | text)
    baseline: float  # what is there before any feature: the prior, and the fitted bias
    shares: list[Share]  # the weightiest first
    text: str  # as it was read; for mail, its parts end to end


def explain(knowledge: Knowledge, log_prior: Floats, text: Text) -> Explanation:
    if np.isfinite(log_prior).sum() < 2:
        raise ModelError("An explanation compares two labels, and there are fewer to choose from.")
    batch = pack([text])
    scores, _ = knowledge.score([text])
    joint = log_prior + scores[0]
    label, rival = np.argsort(-joint, kind="stable")[:2].tolist()

    base, keys, values = knowledge.shares(batch, label, rival)
    spans, shares = _spans(knowledge.scheme.cut(batch)), []
    for key, weight in zip(keys.tolist(), values.tolist(), strict=True):
        if weight:
            name = _name(text, batch, *spans[key][0])
            shares.append(Share(name, GROUP_NAMES[key & GROUP], weight, spans[key]))
    return Explanation(
        knowledge.labels[label],
        knowledge.labels[rival],
        float(posterior(log_prior, scores)[0, label]),
        float(joint[label] - joint[rival]),
        float(log_prior[label] - log_prior[rival] + base),
        sorted(shares, key=lambda share: -abs(share.weight)),
        batch.text,
    )


def _spans(features: Features) -> dict[int, list[tuple[int, int]]]:
    spans = defaultdict(list)
    columns = (features.keys, features.starts, features.ends)
    for key, start, end in zip(*(column.tolist() for column in columns), strict=True):
        spans[key].append((start, end))
    return spans | {join(0, key, REPEATS): spans[key] for key in spans if key & GROUP == WORDS}


def _name(text: Text, batch: Batch, start: int, end: int) -> str:
    """Features take their names from the text at hand: the model keeps none."""
    name = " ".join(spell(batch.text[start:end]).split())
    if isinstance(text, Structured):
        field, _ = text.fields[int(np.searchsorted(batch.bounds, start, "right")) - 1]
        return f"{field}: {name}" if field else name
    return name
