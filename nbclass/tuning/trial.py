"""A sample located in some counts, ready to be scored again each time that their mass changes."""

from dataclasses import replace
from functools import partial
from itertools import pairwise

import numpy as np

from nbclass.counts import Counts
from nbclass.counts.table import Integers
from nbclass.features.keys import GROUP, GROUPS
from nbclass.features.texts import BATCH_SIZE, split
from nbclass.labels import located
from nbclass.parallel import in_threads
from nbclass.weights import Floats
from nbclass.weights.index import Index, find
from nbclass.weights.tuned import TERMS, Scales

from . import held_out
from .held_out import Evidence, Located
from .regression import CANDIDATES, Examples, Fit
from .sample import Sample

# Bounds on work, in documents times labels: all that are scored, those scored in one go, and those
# that the strengths are fitted on. A few dozen numbers need no more.
SCORED = 20_000_000
AT_ONCE = 20_000
FITTED = 60_000
MOST_FITTED = 12_000  # documents, however few the labels
ROWS_AT_ONCE = 1 << 16


class Trial:
    """A sample's documents in batches: those that strengths are fitted on, and the rest."""

    def __init__(self, counts: Counts, sample: Sample, jobs: int | None) -> None:
        self._jobs, width = jobs, len(counts.labels)
        self.log_prior = np.log(counts.sizes / counts.sizes.sum())
        self.groups = np.flatnonzero(counts.totals[0].any(axis=1))
        self._slots = np.full(GROUPS + 1, TERMS * len(self.groups))
        self._slots[self.groups] = TERMS * np.arange(len(self.groups))
        self._starts = counts.features.rows().astype(np.uint32)
        index = Index.of(counts.features.keys[self._starts[:-1]])

        labels = located(sample.labels, counts.labels)
        copies = counts.ledger.ranges(sample.digests)
        order = np.lexsort((labels, sample.digests))
        order = order[np.diff([sample.digests[order], labels[order]], prepend=-1).any(axis=0)]
        # Left out, a label's only text would ask about a label that the model had never seen.
        alone = np.bincount(counts.ledger.labels, minlength=width)[labels] == 1
        order = order[~(alone & (copies[:, 0] < copies[:, 1]))[order]][: SCORED // width]
        texts = [sample.texts[i] for i in order.tolist()]

        def locate(run: slice) -> Located:
            keys, bounds, _ = counts.scheme.bags(texts[run])
            groups, chosen = (keys & GROUP).astype(np.uint8), order[run]
            return Located(groups, find(keys, index), bounds, labels[chosen], copies[chosen])

        runs = list(split(texts, overhead=BATCH_SIZE * width // AT_ONCE))
        batches = in_threads(locate, runs, jobs)
        enough = min(FITTED / max(min(width, CANDIDATES) - 1, 1), MOST_FITTED)
        fitted = sum(run.start < enough for run in runs)
        self._fitted, self._rest = batches[:fitted], batches[fitted:]
        self.is_empty = not batches or not len(self.groups)
        self._whole = Evidence(
            np.empty((len(self._starts) - 1, 2)), np.empty((counts.features.size, 4), np.float32)
        )
        self._adopt(counts)

    def examples(self, fit: Fit) -> Examples:
        """The documents that strengths are fitted on, each scored without itself."""
        return Examples.joined(in_threads(partial(self._examine, fit), self._fitted, self._jobs))

    def chances(self, fit: Fit, examples: Examples) -> Floats:
        """The held-out probability of each document's label, given the `examples` among them."""

        def chances(batch: Located) -> Floats:
            return self._examine(fit, batch).chances(fit, self.log_prior)

        rest = in_threads(chances, self._rest, self._jobs)
        return np.concatenate([examples.chances(fit, self.log_prior), *rest])

    def reweigh(self, extra: Floats) -> None:
        """Go on to counts with so much more weight on each document, in the order of `chances`."""
        # Whole sixteenths, so that the many documents that are judged well are passed over.
        sixteenths: Integers = np.round(16 * extra).astype(np.int64)
        features = self.counts.features._replace(mass=self.counts.features.mass.copy())
        ledger = self.counts.ledger._replace(mass=self.counts.ledger.mass.copy())
        totals = self.counts.totals.copy()
        for batch in self._fitted + self._rest:
            own, sixteenths = np.split(sixteenths, [len(batch.labels)])
            held_out.add_weight(batch, own, features, ledger, totals, self._starts)
        self._adopt(replace(self.counts, features=features, ledger=ledger, totals=totals))

    def _adopt(self, counts: Counts) -> None:
        self.counts, self._scales = counts, Scales.of(counts)
        fill = partial(
            held_out.fill, counts.features, self._starts, self._scales.rates, self._whole
        )
        edges = [*range(0, len(self._whole.rows), ROWS_AT_ONCE), len(self._whole.rows)]
        in_threads(fill, list(pairwise(edges)), self._jobs)

    def _examine(self, fit: Fit, batch: Located) -> Examples:
        shared = self.counts.ledger, self._starts, self._whole, self._scales, self._slots
        return Examples.of(held_out.terms(batch, *shared), batch.labels, fit, self.log_prior)
