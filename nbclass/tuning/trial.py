"""A sample located in some counts, ready to be scored again each time that their mass changes."""

from collections.abc import Sequence

import numpy as np

from nbclass.counts import Counts
from nbclass.counts.table import Integers
from nbclass.features.keys import GROUP, GROUPS
from nbclass.features.texts import split
from nbclass.labels import located
from nbclass.parallel import in_threads
from nbclass.weights import Floats
from nbclass.weights.index import Index, find
from nbclass.weights.tuned import TERMS, Scales, evidence

from . import held_out
from .held_out import Located
from .regression import CANDIDATES, Examples, Fit
from .sample import Sample

# Bounds on work, in documents times labels: all that are scored, those scored in one go, and those
# that the strengths are fitted on. A few dozen numbers need no more.
SCORED = 20_000_000
AT_ONCE = 20_000
FITTED = 60_000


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

        runs = list(split(texts, most=max(AT_ONCE // width, 1)))
        batches = in_threads(locate, runs, jobs)
        fitted = sum(run.start * (min(width, CANDIDATES) - 1) < FITTED for run in runs)
        self.fitted, self.rest = batches[:fitted], batches[fitted:]

    def examples(self, counts: Counts, fit: Fit, batches: Sequence[Located]) -> list[Examples]:
        """Each batch's documents, scored without themselves."""
        if not batches:
            return []
        table, scales = counts.features, Scales.of(counts)
        shared = table, counts.ledger, self._starts, evidence(table, self._starts, scales.rates)

        def examine(batch: Located) -> Examples:
            terms = held_out.terms(batch, *shared, scales, self._slots)
            return Examples.of(terms, batch.labels, fit, self.log_prior)

        return in_threads(examine, batches, self._jobs)

    def reweighted(self, counts: Counts, extra: Floats) -> Counts:
        """The counts with so much more weight on each document, the fitted ones first."""
        # Whole sixteenths, so that the many documents that are judged well are passed over.
        sixteenths: Integers = np.round(16 * extra).astype(np.int64)
        features = counts.features._replace(mass=counts.features.mass.copy())
        ledger = counts.ledger._replace(mass=counts.ledger.mass.copy())
        for batch in self.fitted + self.rest:
            own, sixteenths = np.split(sixteenths, [len(batch.labels)])
            held_out.add_weight(batch, own, features, ledger, self._starts)
        return counts.holding(features, ledger)
