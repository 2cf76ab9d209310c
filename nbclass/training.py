"""Training: count shards apart, add them up, and tune on a sample."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import islice
from typing import Any, NamedTuple, Self

import numpy as np

from . import names, tuning
from .counts import ONE, Counts, count
from .counts.table import Integers
from .features import Scheme
from .features.keys import MASK
from .features.texts import Text, as_texts, each_of, split
from .knowledge import Learned
from .labels import Label, as_labels, ordered
from .tuning.sample import Sample
from .workers import streamed

# Past this many features the rarest go. 35 MB of mail has about a million.
MOST_FEATURES = 5_000_000
SHARD_CHARACTERS = 4_000_000
HEAVIEST = 1e6  # sample weight, so that no count can overflow


class Rows(NamedTuple):
    """Checked, labelled texts."""

    texts: Sequence[Text]
    labels: Sequence[Label]
    weights: Integers | None = None


class Tally(NamedTuple):
    """All that training keeps of some documents. Tallies add up in any order."""

    counts: Counts
    sample: Sample

    @classmethod
    def of(cls, scheme: Scheme, rows: Rows, cutoff: int = MASK) -> Self:
        counts, digests = count(scheme, *rows)
        return cls(counts, Sample.of(digests, rows.texts, rows.labels, cutoff))

    @classmethod
    def sum(cls, parts: Sequence[Self]) -> Self:
        counts = Counts.sum([part.counts for part in parts])
        if counts.features.size > MOST_FEATURES and len(counts.features.rows()) > MOST_FEATURES + 1:
            counts = counts.keeping(MOST_FEATURES * 3 // 4, counts.features.documents_by_row())
        return cls(counts, Sample.sum([part.sample for part in parts]))

    def renamed(self, spellings: Mapping[Label, Label]) -> Self:
        """With labels renamed, which may join some."""
        labels = ordered(spellings.get(label, label) for label in self.counts.labels)
        return type(self)(self.counts.under(labels, spellings), self.sample.renamed(spellings))


class Accumulator:
    """A running sum of tallies. Each addition costs as much as the sum is large, so they wait."""

    def __init__(self, scheme: Scheme) -> None:
        self._parts = [Tally.of(scheme, Rows([], []))]

    @property
    def cutoff(self) -> int:
        """The digest from which on no document can enter the sample."""
        return self._parts[0].sample.cutoff

    def add(self, tally: Tally) -> None:
        self._parts.append(tally)
        sizes = [p.counts.features.size + p.sample.lengths.sum() // 16 for p in self._parts]
        if sum(sizes[1:]) > max(sizes[0] // 2, MOST_FEATURES) or len(sizes) > 256:
            self.total()

    def total(self) -> Tally:
        self._parts = [Tally.sum(self._parts)]
        return self._parts[0]


def tally(scheme: Scheme, shards: Iterable[Rows], jobs: int | None) -> Tally:
    """Count shards of texts that are in memory."""
    total = Accumulator(scheme)
    for part in streamed(lambda rows: Tally.of(scheme, rows, total.cutoff), shards, jobs):
        total.add(part)
    return total.total()


def finish(tally: Tally, jobs: int | None = None) -> Learned:
    """The knowledge of a whole corpus, tuned if its event model is."""
    counts, sample = tally
    if not counts.labels:
        raise ValueError("There are no documents to train on: give some labelled texts.")
    if len(counts.labels) == 1:
        raise ValueError(
            f"Every document has the label {counts.labels[0]!r}: add some with another label."
        )
    knowledge = Learned(counts, words=frozenset(names.words_in(sample.texts, counts)))
    if not counts.scheme.tuned:
        return knowledge
    counts, fitted = tuning.tune(counts, sample, jobs, rounds=tuning.ROUNDS)
    return replace(knowledge, settled=counts, tuning=fitted)


def shards(
    texts: Iterable[Any], labels: Iterable[Any], weights: Iterable[Any] | None = None
) -> Iterator[Rows]:
    """Check what a user passed, and cut it up. Generators are read only as far as is needed."""
    columns = [each_of(texts, "texts"), each_of(labels, "labels")]
    columns += [] if weights is None else [each_of(weights, "weights")]
    for given in _chunks(columns):
        checked = as_texts(given[0])
        rows = Rows(checked, as_labels(given[1], len(checked)))
        if weights is not None:
            rows = _weighted(rows, given[2])
        for run in split(rows.texts, SHARD_CHARACTERS, SHARD_CHARACTERS // 50):
            yield Rows(
                rows.texts[run],
                rows.labels[run],
                None if rows.weights is None else rows.weights[run],
            )


def _chunks(columns: list[Iterable[Any]]) -> Iterator[list[Any]]:
    if isinstance(columns[0], Sequence):
        yield columns
        return
    texts, *others = map(iter, columns)
    while True:
        chunk, size = [], 0
        for text in texts:
            chunk.append(text)
            size += 50 + (len(text) if isinstance(text, str) else 1000)
            if size >= SHARD_CHARACTERS:
                break
        # At the end, one more of each is asked for, so that a longer column is noticed.
        yield [chunk, *(list(islice(other, len(chunk) or 1)) for other in others)]
        if not chunk:
            return


def _weighted(rows: Rows, given: Iterable[Any]) -> Rows:
    weights = np.array(list(given), np.float64)
    if weights.shape != (len(rows.texts),) or not ((weights >= 0) & (weights <= HEAVIEST)).all():
        raise ValueError(f"sample_weight needs a number from 0 to {HEAVIEST:,.0f} for each text.")
    kept = np.flatnonzero(weights).tolist()
    units = np.maximum(np.round(weights[kept] * ONE), 1).astype(np.int64)
    return Rows([rows.texts[i] for i in kept], [rows.labels[i] for i in kept], units)
