"""Labelled texts as a user hands them over: checked, and cut into shards."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import Any, NamedTuple

import numpy as np

from nbclass.counts import ONE
from nbclass.counts.counting import FULL_INCREMENT
from nbclass.counts.table import Integers
from nbclass.features.texts import Text, as_texts, each_of, split
from nbclass.labels import Label, as_labels

SHARD_CHARACTERS = 6_000_000
ROW_CHARACTERS = 50  # what a text costs, however short
HEAVIEST = 1e6  # sample weight
# For each unit of its weight, a document adds to an entry at most its length (in the multinomial
# model) or the greatest increment, times what tuning adds. The sum must fit in 63 bits.
HEAVIEST_INCREMENT = FULL_INCREMENT * 12
GREATEST_LOAD = 2.0**63


class Rows(NamedTuple):
    """Checked, labelled texts."""

    texts: Sequence[Text]
    labels: Sequence[Label]
    weights: Integers | None = None

    def shards(self, workers: int = 1) -> Iterator["Rows"]:
        """Parts of about one size, and as many for each worker if they are worth sharing out."""
        total = sum(map(len, self.texts)) + ROW_CHARACTERS * len(self.texts)
        parts = max(round(total / SHARD_CHARACTERS / workers), 1) * workers
        size = max(total // parts + 1, SHARD_CHARACTERS // 16)
        for run in split(self.texts, size, overhead=ROW_CHARACTERS):
            weights = None if self.weights is None else self.weights[run]
            yield Rows(self.texts[run], self.labels[run], weights)


def checked(
    texts: Iterable[Any], labels: Iterable[Any], weights: Iterable[Any] | None = None
) -> Iterator[Rows]:
    """Check what a user passed. Generators are read a shard at a time, as they are needed."""
    columns = [each_of(texts, "texts"), each_of(labels, "labels")]
    columns += [] if weights is None else [each_of(weights, "weights")]
    load = 0.0
    for given in _chunks(columns):
        some = as_texts(given[0])
        rows = Rows(some, as_labels(given[1], len(some)))
        if weights is not None:
            rows = _weighted(rows, given[2])
            load += _load(rows)
            if load > GREATEST_LOAD:
                raise ValueError(
                    "sample_weight adds up to more than can be counted exactly: "
                    "divide every weight by the same number."
                )
        yield rows


def _chunks(columns: list[Iterable[Any]]) -> Iterator[list[Any]]:
    if isinstance(columns[0], Sequence):
        yield columns
        return
    texts, *others = map(iter, columns)
    while True:
        chunk, size = [], 0
        for text in texts:
            chunk.append(text)
            size += ROW_CHARACTERS + (len(text) if isinstance(text, str) else 1000)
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
