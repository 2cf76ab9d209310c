"""Counting a corpus: each shard apart, and then their sum."""

from collections.abc import Iterable, Mapping
from functools import partial
from typing import NamedTuple, Self

import numpy as np

from nbclass.counts import Counts, count
from nbclass.features import Scheme
from nbclass.features.keys import MASK
from nbclass.labels import Label, ordered
from nbclass.parallel import cluster, cores, release_memory, streamed
from nbclass.tuning.sample import Sample

from . import running_sum
from .rows import Rows

MOST_WAITING = 256  # tallies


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
            running_sum.RunningSum(scheme, jobs),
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
        heavy = self._heft > max(self._counts.size // 3, running_sum.LARGE)
        if heavy or len(self._waiting) > MOST_WAITING:
            self._catch_up()
            release_memory()

    def total(self) -> Tally:
        small = not self._counts.size and self._heft < running_sum.MOST_FEATURES
        if small and len(self._waiting) in (1, 2):  # quicker than a stretch at a time
            counts, samples = zip(*self._waiting, strict=True)
            return Tally(Counts.sum(counts), Sample.sum(samples))
        self._catch_up()
        return Tally(self._counts.total(), self._sample)

    def _catch_up(self) -> None:
        if self._waiting:
            self._counts.add([tally.counts for tally in self._waiting])
            self._sample = Sample.sum([self._sample, *(tally.sample for tally in self._waiting)])
            self._waiting, self._heft = [], 0


def tally(scheme: Scheme, stream: Iterable[Rows], jobs: int | None, cutoff: int = MASK) -> Tally:
    """Count texts that are in memory: on a Dask cluster, if joblib has been given one."""
    total, count = Accumulator(scheme, jobs), partial(_count, scheme)
    shards = (shard for rows in stream for shard in rows.shards(cores(jobs)))
    items = ((shard, min(total.cutoff, cutoff)) for shard in shards)
    client = cluster.client_for(jobs)
    for part in cluster.spread(client, count, items) if client else streamed(count, items, jobs):
        total.add(part)
    return total.total()


def _count(scheme: Scheme, item: tuple[Rows, int]) -> Tally:
    return Tally.of(scheme, *item)
