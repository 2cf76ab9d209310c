"""Splitting mixed text into runs of one language.

The words are the observations of a hidden Markov model whose state is the language, and in which
every change of language costs the same. The likeliest path gives the runs.
"""

import re
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from bncore.jit import kernel
from bncore.star import posterior

from .errors import ModelError
from .features.chars import plain_words
from .features.texts import pack
from .knowledge import Knowledge
from .labels import Label
from .weights import Floats

# What a change of language costs, in nats. These were chosen on development sentences, joined at
# random. The few unmixed sentences that they split mostly quote a title in another language.
CHANGE_WITHIN_SENTENCE = 22.0
CHANGE_AFTER_SENTENCE = 9.0
# Close relatives trade the lead by chance, so a run must beat its neighbour by this much a word.
LEAST_LEAD = 1.5
WORDS_AT_ONCE = 2048

_SENTENCE_END = re.compile(r"[.!?…:;]\W*\s|[\n。！？؟।]")
_OPENERS = re.compile(r"(?<=\s)\S{0,3}\Z")  # such as ¿ and «, which go with the word after


class Span(NamedTuple):
    """`text` is the whole text's [start:end]. The rest is what `classify` says of it."""

    start: int
    end: int
    label: Label | None
    probability: float
    text: str


def split(knowledge: Knowledge, log_prior: Floats, text: str) -> list[Span]:
    """Spans that cover the text, each with another label than the one before."""
    if knowledge.scheme.features != "chars":
        raise ModelError("Spans need a language model: use `language`, or train one on chars.")
    folded, tokens = plain_words(pack([text]))
    starts, ends = folded.origins[tokens.starts].tolist(), folded.origins[tokens.ends].tolist()
    gaps = [text[end:start] for end, start in zip([0, *ends], starts, strict=False)]
    words = [text[start:end] for start, end in zip(starts, ends, strict=True)]

    cuts = [0]
    for word in _changes(knowledge, log_prior, words, gaps):
        opener = _OPENERS.search(gaps[word])
        cuts.append(starts[word] - len(opener[0] if opener else ""))
    spans = [_span(knowledge, log_prior, text, *run) for run in pairwise([*cuts, len(text)])]
    kept = [0] + [now.start for before, now in pairwise(spans) if now.label != before.label]
    if len(kept) == len(spans):
        return spans
    return [_span(knowledge, log_prior, text, *run) for run in pairwise([*kept, len(text)])]


def _changes(
    knowledge: Knowledge, log_prior: Floats, words: list[str], gaps: list[str]
) -> list[int]:
    """The words at which another language takes over."""
    ended = np.array([_SENTENCE_END.search(gap) is not None for gap in gaps], bool)
    costs = np.where(ended, CHANGE_AFTER_SENTENCE, CHANGE_WITHIN_SENTENCE)
    log_prior = log_prior - log_prior.max()
    paths, since = log_prior.copy(), np.zeros(len(log_prior), np.int64)
    began = np.empty(len(words), np.int64)
    for at in range(0, len(words), WORDS_AT_ONCE):
        scores, _ = knowledge.score(words[at : at + WORDS_AT_ONCE])
        _advance(paths, since, began, at, scores, costs, log_prior)

    firsts = [len(words)]
    while firsts[-1] > 0:
        firsts.append(int(began[firsts[-1] - 1]))
    runs = list(pairwise(reversed(firsts)))
    if len(runs) < 2:
        return []
    means = [_mean_score(knowledge, words[first:last]) for first, last in runs]
    labels = [np.argmax(np.where(log_prior > -np.inf, mean, -np.inf)) for mean in means]
    return [
        first
        for (first, _), (before, now), (old, new) in zip(
            runs[1:], pairwise(means), pairwise(labels), strict=True
        )
        if min(before[old] - before[new], now[new] - now[old]) > LEAST_LEAD
    ]


@kernel(steps=lambda paths, since, began, at, scores, *_: 2 * scores.size)
def _advance(
    paths: Floats,
    since: NDArray[np.int64],
    began: NDArray[np.int64],
    at: int,
    scores: Floats,
    costs: Floats,
    log_prior: Floats,
) -> None:
    """Take Viterbi's algorithm through the words from `at`, whose `scores` are (words, labels).

    `paths` has the score of the best path into each label, and `since` the word at which its last
    run began. `began` keeps that word for the best path of all, which is enough to trace back.
    """
    for row in range(scores.shape[0]):
        leaving, best = max(paths) - costs[at + row], 0
        for label in range(len(paths)):
            if leaving + log_prior[label] > paths[label]:
                paths[label], since[label] = leaving + log_prior[label], at + row
            paths[label] += scores[row, label]
            if paths[label] > paths[best]:
                best = label
        began[at + row] = since[best]


def _mean_score(knowledge: Knowledge, words: list[str]) -> Floats:
    """The log likelihoods of the average word, from an even sample of them."""
    mean: Floats = knowledge.score(words[:: 1 + len(words) // WORDS_AT_ONCE])[0].mean(axis=0)
    return mean


def _span(knowledge: Knowledge, log_prior: Floats, text: str, start: int, end: int) -> Span:
    scores, (evidence,) = knowledge.score([text[start:end]])
    (belief,) = posterior(log_prior, scores)
    label = knowledge.labels[belief.argmax()] if evidence and knowledge.ready else None
    return Span(start, end, label, float(belief.max()), text[start:end])
