"""Training: count shards apart, add them up, and tune on a sample."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import islice
from numbers import Integral
from typing import Any, NamedTuple, Self

import numpy as np

from . import cluster, names, selection, tuning
from .accumulation import LARGE, RunningSum
from .counts import ONE, Counts, count
from .counts.counting import FULL_INCREMENT
from .counts.table import Integers
from .features import Scheme
from .features.keys import MASK
from .features.texts import Text, as_texts, each_of, split
from .knowledge import Learned
from .labels import Label, as_labels, ordered
from .tuning.sample import Sample
from .workers import release_memory, streamed

SHARD_CHARACTERS = 4_000_000
MOST_WAITING = 256  # tallies
HEAVIEST = 1e6  # sample weight
# For each unit of its weight, a document adds to an entry at most its length (in the multinomial
# model) or the greatest increment, times what tuning adds. The sum must fit in 63 bits.
HEAVIEST_INCREMENT = FULL_INCREMENT * 8
GREATEST_LOAD = 2.0**63


class Rows(NamedTuple):
    """Checked, labelled texts."""

    texts: Sequence[Text]
    labels: Sequence[Label]
    weights: Integers | None = None

    def shards(self) -> Iterator["Rows"]:
        for run in split(self.texts, SHARD_CHARACTERS, SHARD_CHARACTERS // 50):
            weights = None if self.weights is None else self.weights[run]
            yield Rows(self.texts[run], self.labels[run], weights)


class Tally(NamedTuple):
    """All that training keeps of some documents. Tallies add up in any order."""

    counts: Counts
    sample: Sample

    @classmethod
    def of(cls, scheme: Scheme, rows: Rows, cutoff: int = MASK) -> Self:
        counts, digests = count(scheme, *rows)
        return cls(counts, Sample.of(digests, rows.texts, rows.labels, cutoff))

    @property
    def heft(self) -> int:
        """Roughly its memory, in entries of a table."""
        counts, sample = self
        tables = counts.features.size + counts.ledger.size + counts.totals.size
        return tables + int(sample.lengths.sum()) // 28

    def renamed(self, spellings: Mapping[Label, Label]) -> Self:
        """With labels renamed, which may join some."""
        if all(spellings.get(label, label) == label for label in self.counts.labels):
            return self
        labels = ordered(spellings.get(label, label) for label in self.counts.labels)
        return type(self)(self.counts.under(labels, spellings), self.sample.renamed(spellings))


class Accumulator:
    """A running sum of tallies. Each addition costs as much as the sum is large, so they wait."""

    def __init__(self, scheme: Scheme, jobs: int | None) -> None:
        self._counts, self._sample = (
            RunningSum(scheme, jobs),
            Sample.of(np.empty(0, np.int64), [], []),
        )
        self._waiting: list[Tally] = []
        self._heft = 0

    @property
    def cutoff(self) -> int:
        """The digest from which on no document can enter the sample."""
        return self._sample.cutoff

    def add(self, tally: Tally) -> None:
        self._waiting.append(tally)
        self._heft += tally.heft
        if self._heft > max(self._counts.size // 3, LARGE) or len(self._waiting) > MOST_WAITING:
            self._catch_up()
            release_memory()

    def total(self) -> Tally:
        if len(self._waiting) == 1 and not self._counts.size:
            return self._waiting[0]
        self._catch_up()
        return Tally(self._counts.total(), self._sample)

    def _catch_up(self) -> None:
        if self._waiting:
            self._counts.add([tally.counts for tally in self._waiting])
            self._sample = Sample.sum([self._sample, *(tally.sample for tally in self._waiting)])
            self._waiting, self._heft = [], 0


def tally(scheme: Scheme, shards: Iterable[Rows], jobs: int | None, cutoff: int = MASK) -> Tally:
    """Count shards of texts that are in memory: on a Dask cluster, if joblib has been given one."""
    total, count = Accumulator(scheme, jobs), partial(_count, scheme)
    items = ((rows, min(total.cutoff, cutoff)) for rows in shards)
    client = cluster.client_for(jobs)
    for part in cluster.spread(client, count, items) if client else streamed(count, items, jobs):
        total.add(part)
    return total.total()


def _count(scheme: Scheme, item: tuple[Rows, int]) -> Tally:
    return Tally.of(scheme, *item)


class TooFewLabels(ValueError):
    """There is nothing to tell apart."""


@dataclass(frozen=True)
class Recipe:
    """The choices that make a model of a corpus."""

    scheme: Scheme
    alpha: float = 1.0
    max_features: int | None = None

    def __post_init__(self) -> None:
        most = self.max_features
        if most is not None and (not isinstance(most, Integral) or most < 1):
            raise ValueError(f"max_features must be a whole number above 0, not {most!r}.")

    def finish(self, tally: Tally, jobs: int | None = None) -> Learned:
        """The knowledge of a whole corpus, tuned if its event model is."""
        counts, sample = tally
        if not counts.labels:
            raise TooFewLabels("There are no documents to train on: give some labelled texts.")
        if len(counts.labels) == 1:
            raise TooFewLabels(
                f"Every document has the label {counts.labels[0]!r}: add some with another label."
            )
        if self.max_features is not None:
            counts = counts.keeping(self.max_features, selection.information(counts))
        words = frozenset(names.words_in(sample.texts, counts))
        knowledge = Learned(counts, words=words, alpha=self.alpha)
        if not counts.scheme.tuned:
            return knowledge
        # On chars the rounds trebled the time of a fit, and none of them was kept.
        rounds = tuning.ROUNDS if counts.scheme.features == "words" else 0
        counts, fitted = tuning.tune(counts, sample, jobs, rounds=rounds)
        return replace(knowledge, settled=counts, tuning=fitted)


def shards(
    texts: Iterable[Any], labels: Iterable[Any], weights: Iterable[Any] | None = None
) -> Iterator[Rows]:
    """Check what a user passed, and cut it up. Generators are read only as far as is needed."""
    columns = [each_of(texts, "texts"), each_of(labels, "labels")]
    columns += [] if weights is None else [each_of(weights, "weights")]
    load = 0.0
    for given in _chunks(columns):
        checked = as_texts(given[0])
        rows = Rows(checked, as_labels(given[1], len(checked)))
        if weights is not None:
            rows = _weighted(rows, given[2])
            load += _load(rows)
            if load > GREATEST_LOAD:
                raise ValueError(
                    "sample_weight adds up to more than can be counted exactly: "
                    "divide every weight by the same number."
                )
        yield from rows.shards()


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


def _load(rows: Rows) -> float:
    """The most mass that some rows could add to one entry."""
    lengths = np.fromiter(map(len, rows.texts), np.float64, len(rows.texts))
    return float((np.maximum(lengths, HEAVIEST_INCREMENT) * rows.weights).sum())
