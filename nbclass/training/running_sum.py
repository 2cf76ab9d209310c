"""A running sum of counts, in little more memory than the sum itself."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np

from nbclass.counts import Counts
from nbclass.counts.table import Table
from nbclass.features import Scheme
from nbclass.features.keys import KEY_BITS
from nbclass.labels import positions
from nbclass.parallel import in_threads, release_memory

# Past this many features the rarest go, a quarter at a time. 35 MB of mail has about a million.
MOST_FEATURES = 5_000_000
# The sum is held as this many equal stretches of keys, and only one or two are ever held twice.
STRETCHES = 32
LARGE = 5_000_000  # entries, or 140 MB
_EDGES = np.arange(STRETCHES) * ((1 << KEY_BITS) // STRETCHES)


class RunningSum:
    def __init__(self, scheme: Scheme, jobs: int | None) -> None:
        self._jobs = jobs
        self._rest = Counts.none(scheme)  # all but the two tables
        self._features, self._ledger = ([Table.blank()] * STRETCHES for _ in range(2))

    @property
    def size(self) -> int:
        """Its entries. Each call of `add` goes through them all."""
        return sum(stretch.size for stretch in self._features + self._ledger)

    def add(self, parts: Sequence[Counts]) -> None:
        before, blank = self._rest, Table.blank()
        self._rest = Counts.sum(
            [before, *(replace(p, features=blank, ledger=blank) for p in parts)]
        )
        numbers = positions(before.labels, self._rest.labels)
        parts = [part.under(self._rest.labels) for part in parts]
        features, ledgers = [_cut(p.features) for p in parts], [_cut(p.ledger) for p in parts]

        def add_stretch(at: int) -> int:
            for held, added in ((self._features, features), (self._ledger, ledgers)):
                held[at] = Table.sum([held[at].renumbered(numbers), *(cut[at] for cut in added)])
            _tidy(at, self.size)
            return len(self._features[at].rows()) - 1

        if sum(in_threads(add_stretch, range(STRETCHES), self._jobs)) > MOST_FEATURES:
            self._drop_rarest()

    def total(self) -> Counts:
        """The sum. Nothing can be added afterwards."""
        features, ledger = _joined(self._features), _joined(self._ledger)
        if self._rest.pruned:
            return self._rest.holding(features, ledger)
        return replace(self._rest, features=features, ledger=ledger)

    def _drop_rarest(self) -> None:
        """Keys are hashes, so every stretch has a like share of common features and of rare."""
        most = MOST_FEATURES * 3 // 4 // STRETCHES
        self._rest = replace(self._rest, pruned=True)
        for at, stretch in enumerate(self._features):
            counts = replace(self._rest, features=stretch)
            self._features[at] = counts.keeping(most, stretch.documents_by_row()).features
            _tidy(at, self.size)


def _tidy(stretch: int, size: int) -> None:
    """Now and then in a pass over a large sum, hand back what the replaced stretches took."""
    if stretch % 8 == 7 and size > LARGE:
        release_memory()


def _cut(table: Table) -> list[Table]:
    bounds = [*table.keys.searchsorted(_EDGES), table.size]
    return [table.where(slice(start, stop)) for start, stop in pairwise(bounds)]


def _joined(stretches: list[Table]) -> Table:
    """One table, each stretch being let go once it is copied."""
    whole, stop = Table.blank(size := sum(stretch.size for stretch in stretches)), size
    while stretches:
        stretch = stretches.pop()
        for column, values in zip(
            whole.where(slice(stop - stretch.size, stop)), stretch, strict=True
        ):
            column[:] = values  # type: ignore[index]
        stop -= stretch.size
        _tidy(len(stretches), size)
    return whole
