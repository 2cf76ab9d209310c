"""The built-in language model: weights with no counts behind them. See docs/language.md."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from nbclass.counts.table import Integers
from nbclass.features import Scheme
from nbclass.features.texts import Batch, Text, pack
from nbclass.knowledge import Knowledge
from nbclass.labels import Label
from nbclass.weights import Floats
from nbclass.weights.index import UNKNOWN, Index, find
from nbclass.weights.rows import Rows, column

from .backoff import CUT_BITS, SHORT_KEY_BITS, STEPS, Backoff
from .names import NAMES

# The model has word frequencies, not documents, so `query` speaks of a sentence this long.
QUERY_WORDS = 20


class Stored(NamedTuple):
    """An index and its rows, as small as the file can hold them."""

    keys: NDArray[np.uint32]
    lengths: NDArray[np.uint8]
    labels: NDArray[np.uint8]  # of the sparse rows alone
    values: NDArray[np.int8]

    def unpacked(self, width: int) -> tuple[Index, Rows]:
        starts = np.zeros(len(self.lengths) + 1, np.uint32)
        np.cumsum(self.lengths, dtype=np.uint32, out=starts[1:])
        # Sparse rows come in long runs, each followed by one dense row.
        dense = np.flatnonzero(self.lengths == width)
        edges = np.stack([starts[dense], starts[dense + 1]], axis=1).ravel()
        runs = np.diff(edges, prepend=0, append=len(self.values))
        labels = np.zeros(len(self.values), np.uint8)
        labels[np.repeat(np.arange(len(runs)) % 2 == 0, runs)] = self.labels
        return Index.of(self.keys, SHORT_KEY_BITS), Rows(starts, labels, self.values)


@dataclass(frozen=True, eq=False)
class Languages(Knowledge):
    """How often each language uses the commoner words, and how it spells the rest."""

    labels: tuple[str, ...]
    odds: Floats  # in proportion to the prior
    known: Stored
    floors: NDArray[np.uint8]  # ln P(known word | label) = (value - floor) / STEPS
    ngrams: Stored
    words: frozenset[str]

    scheme = Scheme("chars")
    open_ended = True

    @cached_property
    def prior(self) -> Floats:
        shares: Floats = self.odds / self.odds.sum()
        return shares

    @cached_property
    def weights(self) -> Backoff:  # type: ignore[override]
        width = len(self.labels)
        return Backoff(*self.known.unpacked(width), *self.ngrams.unpacked(width), width)

    def caption(self, label: Label) -> str:
        return f"{label} {NAMES.get(str(label), '')}".rstrip()

    def score(self, texts: Sequence[Text]) -> tuple[Floats, NDArray[np.bool_]]:
        return self.weights.score(pack(texts))

    def shares(self, batch: Batch, label: int, rival: int) -> tuple[float, Integers, Floats]:
        return self.weights.shares(batch, label, rival)

    def presence(self, keys: Integers) -> tuple[Floats, NDArray[np.bool_]]:
        index, rows, width = self.weights.words, self.weights.word_rows, len(self.labels)
        found = np.where(keys < 0, UNKNOWN, find(keys.clip(0) >> CUT_BITS, index))
        values = np.stack([column(found, label, rows, width) for label in range(width)], axis=1)
        frequencies = np.exp((values - self.floors[found, None]) / STEPS)
        return -np.expm1(QUERY_WORDS * np.log1p(-frequencies)), found != UNKNOWN
