"""Each language's words, and how often the sources together say that each is used.

The constants were chosen on the development files of the benchmark.
"""

import functools
import unicodedata
from collections import defaultdict
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
import pandas as pd
import regex

from nbclass.features.chars import plain_words
from nbclass.features.texts import pack

from . import sources
from .languages import SCRIPTS, code_of
from .spelling import Spelling, learn_spelling

# A source's weight, and the number of distinct words at which it has half of that.
WEIGHTS = {
    sources.frequencies: (6.0, 0),
    sources.quotations: (6.0, 0),
    sources.common_words: (2.0, 300),
    sources.emoji_names: (0.8, 8000),
    sources.interfaces: (0.5, 2000),
    sources.function_words: (0.3, 300),
    sources.declaration: (0.25, 0),
}
SHARED_LIST = ("bs", "hr", "sr")  # wordfreq cannot tell these apart, so it gets little say in them
LONGEST_WORD = 30

# Other ways to type a language: letters, what stands for them, and the share of text typed so.
RESPELLINGS = {
    "fa": ("یک", "يك", 0.1),
    "ro": ("\u0326", "\u0327", 0.3),
    "uz": ("ʻʼ", "''", 0.5),
    "yo": ("\u0300\u0301", "\u200d\u200d", 0.3),
}
UNACCENTED = defaultdict(lambda: 0.01, yo=0.3, ig=0.2, mi=0.2, ro=0.1)


class Vocabulary(NamedTuple):
    words: pd.DataFrame  # by key: the `word` and its probability `p`
    unlisted: float  # the probability of all other words
    spelling: Spelling  # of those


def count_words() -> dict[str, pd.DataFrame]:
    """For each language, by key: the `word` and its count in each source that has the language."""
    counted = defaultdict(list)
    for source in [*WEIGHTS, sources.word_lists]:
        print(f"Reading {source.__name__}", flush=True)
        for locale, strings in source():
            if (code := code_of(locale)) and len(words := cut(strings, code)):
                counted[code].append(words.rename(columns={"p": source.__name__}))
    return {code: _merged(*counted[code]) for code in SCRIPTS}


def cut(strings: Mapping[str, float], code: str) -> pd.DataFrame:
    """The words of the strings that are in the language's own scripts, and their summed counts."""
    batch = pack(list(strings))
    folded, tokens = plain_words(batch)
    starts, ends = folded.origins[tokens.starts], folded.origins[tokens.ends]
    foreign = np.concatenate([[0], np.cumsum(_foreign(SCRIPTS[code])[batch.codes])])
    own = (foreign[starts] == foreign[ends]) & (starts < ends) & (ends - starts <= LONGEST_WORD)
    counts = np.repeat(np.fromiter(strings.values(), float), np.diff(tokens.bounds))
    keys, first, which = np.unique(tokens.keys[own], return_index=True, return_inverse=True)
    spans = zip(starts[own][first].tolist(), ends[own][first].tolist(), strict=True)
    words = pd.Series([batch.text[start:end] for start, end in spans], keys, dtype=object)
    return pd.DataFrame({"word": words, "p": np.bincount(which, counts[own])})


def estimate(code: str, counts: pd.DataFrame, english: pd.Series) -> Vocabulary:
    """Mix a language's sources. `english` gives the probability of each English word, by key."""
    mixed, weight = _mixture(code, counts, WEIGHTS)
    untainted = [source for source in WEIGHTS if source is not sources.interfaces]
    attested, _ = _mixture(code, counts, untainted)
    listed = counts.get("word_lists", pd.Series(0.0, counts.index)).to_numpy() > 0
    in_english = english.reindex(counts.index, fill_value=0).to_numpy() * (code != "en")

    # Unknown words are rare ones, so spelling is learnt from distinct words, almost evenly.
    typical = np.maximum(np.minimum(mixed / 1e-5, 1) ** 0.25, 0.3 * listed)
    native = (in_english < 1e-7) | (3 * attested > in_english)
    sample = _with_respellings(code, counts[["word"]].assign(p=typical * native))
    spelling = learn_spelling(sample.word, sample.p.to_numpy(), alone=_alone(code))

    # Interfaces and word lists are strewn with English: keep the part of each count that is not.
    spelt = np.exp(spelling.log_probabilities(counts.word))
    own = 0.1 * spelt + attested + 1e-300
    own /= own + 0.02 * in_english

    # The words that no count covers are mostly in the word list, the likelier spellings first.
    covered = weight >= WEIGHTS[sources.frequencies][0]
    missing = 0.04 if covered else 1 / (2 + weight)
    in_list = missing * 0.9 * listed.sum() / (listed.sum() + 10_000)
    p = (1 - missing) * _shares(mixed * own) + in_list * _shares(listed * own * spelt**0.45)
    words = _with_respellings(code, counts[["word"]].assign(p=p))
    return Vocabulary(words[words.p > 0], missing - in_list, spelling)


def _mixture(code: str, counts: pd.DataFrame, chosen: list) -> tuple[np.ndarray, float]:
    mixed, total = np.zeros(len(counts)), 0.0
    for source in chosen:
        if source.__name__ in counts:
            column, (weight, half) = counts[source.__name__].to_numpy(), WEIGHTS[source]
            weight *= np.count_nonzero(column) / (np.count_nonzero(column) + half)
            weight *= 0.1 if source is sources.frequencies and code in SHARED_LIST else 1
            mixed += weight * _shares(column)
            total += weight
    return _shares(mixed), total


def _with_respellings(code: str, words: pd.DataFrame) -> pd.DataFrame:
    """Add the commoner words as people type them in a hurry, or on another keyboard."""
    ways = []
    if code in RESPELLINGS:
        old, new, share = RESPELLINGS[code]
        ways.append((str.maketrans(old, new), share))
    if "Latin" in SCRIPTS[code]:
        ways.append((dict.fromkeys(range(0x300, 0x370)), UNACCENTED[code]))
    common = words.nlargest(30_000, "p")
    common = common[[not word.isascii() for word in common.word]]
    for letters, share in ways:
        typed = [unicodedata.normalize("NFD", word).translate(letters) for word in common.word]
        respelt = cut((share * common.p).groupby(np.array(typed)).sum().to_dict(), code)
        words = _merged(words, respelt)
    return words


def _merged(*tables: pd.DataFrame) -> pd.DataFrame:
    stacked = pd.concat(tables)
    merged = stacked.drop(columns="word").groupby(level=0).sum()
    return merged.assign(word=stacked.word[~stacked.index.duplicated()])


def _shares(counts: np.ndarray) -> np.ndarray:
    return counts / (counts.sum() or 1)


def _alone(code: str) -> bool:
    """Whether no other language is written as this one is."""
    return list(SCRIPTS.values()).count(SCRIPTS[code]) == 1 and len(SCRIPTS[code]) == 1


@functools.cache
def _foreign(scripts: tuple[str, ...]) -> np.ndarray:
    """For each code point, whether it is a letter or a digit of some other script."""
    own = "".join(rf"\p{{Script_Extensions={script}}}" for script in scripts)
    everything = "".join(map(chr, range(0x110000)))
    foreign = np.zeros(len(everything), bool)
    for run in regex.finditer(rf"[[\p{{L}}\p{{N}}]--[{own}ʻʼ]]+", everything, regex.V1):
        foreign[run.start() : run.end()] = True
    return foreign
