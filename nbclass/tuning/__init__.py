"""Tuning: fit the strengths on leave-one-out scores, and weigh misjudged documents more."""

import numpy as np

from nbclass.counts import Counts
from nbclass.features.keys import GROUPS
from nbclass.features.texts import split
from nbclass.labels import located
from nbclass.weights.index import UNKNOWN, Index, find
from nbclass.weights.tuned import DEFAULT_STRENGTHS, SIZE, TERMS, Scales, Tuning
from nbclass.workers import in_threads

from . import held_out
from .held_out import Located
from .regression import CANDIDATES, Examples, Fit, regress
from .sample import Sample

# A round adds STEP * (1 - the held-out probability of its label) to each document's weight. That
# also tilts its neighbours' weights against a document, so leave-one-out loss can rise while the
# loss on new texts falls. On held-out data the rounds paid until it had risen by 5%.
ROUNDS = 2
STEP = 3
ALLOWANCE = 1.05

# Bounds on work, in documents times labels: all that are scored, those scored in one go, and those
# that the strengths are fitted on. A few dozen numbers need no more.
SCORED = 20_000_000
AT_ONCE = 50_000
FITTED = 60_000


def tune(
    counts: Counts, sample: Sample, jobs: int | None, *, rounds: int = 0
) -> tuple[Counts, Tuning]:
    """Fit a tuning on a sample, whose documents need not be among the counts.

    The counts come back with the weight that up to `rounds` rounds added to misjudged documents.
    """
    problem = _Problem(counts, sample, jobs)
    fit = Fit(DEFAULT_STRENGTHS[problem.groups].ravel(), np.zeros(len(counts.labels)))
    if problem.batches and len(problem.groups):
        fit, examples = problem.fit(counts, fit)
        lowest = fit.loss
        for _ in range(rounds):
            heavier = problem.reweighted(counts, fit, examples)
            refit, examples = problem.fit(heavier, fit)
            if refit.loss > ALLOWANCE * lowest:
                break
            counts, fit, lowest = heavier, refit, min(lowest, refit.loss)
    strengths = DEFAULT_STRENGTHS.copy()
    strengths[problem.groups] = fit.strengths.reshape(-1, TERMS)
    biases = dict(zip(counts.labels, fit.biases.tolist(), strict=True))
    return counts, Tuning(strengths, biases, counts.documents)


class _Problem:
    """A sample, located in counts whose entries stay where they are while their mass changes."""

    def __init__(self, counts: Counts, sample: Sample, jobs: int | None) -> None:
        self.jobs, width = jobs, len(counts.labels)
        self.log_prior = np.log(counts.sizes / counts.sizes.sum())
        self.groups = np.flatnonzero(counts.totals[0].any(axis=1))
        self.slots = np.full(GROUPS + 1, TERMS * len(self.groups))
        self.slots[self.groups] = TERMS * np.arange(len(self.groups))

        labels = located(sample.labels, counts.labels)
        copies = np.stack(
            [
                np.searchsorted(counts.ledger.keys, sample.digests, side)
                for side in ("left", "right")
            ],
            axis=1,
        )
        order = np.lexsort((labels, sample.digests))
        order = order[np.diff([sample.digests[order], labels[order]], prepend=-1).any(axis=0)]
        # Left out, a label's only text would ask about a label that the model had never seen.
        alone = np.bincount(counts.ledger.labels, minlength=width)[labels[order]] == 1
        order = order[~alone | (np.diff(copies[order]).ravel() == 0)][: SCORED // width]

        starts = counts.features.rows().astype(np.int32)
        index, texts = (
            Index.of(counts.features.keys[starts[:-1]]),
            [sample.texts[i] for i in order.tolist()],
        )

        def locate(run: slice) -> Located:
            bags = counts.scheme.bags(texts[run])
            rows = find(bags.keys, index)
            lasts = np.where(rows == UNKNOWN, starts[UNKNOWN], starts[rows + 1])
            return Located(
                bags.keys.copy(),
                bags.bounds,
                starts[rows],
                lasts,
                labels[order[run]],
                copies[order[run]],
            )

        runs = list(split(texts, most=max(AT_ONCE // width, 1)))
        self.batches = in_threads(locate, runs, jobs)
        self.fitted = sum(run.start < FITTED // (min(width, CANDIDATES) - 1) for run in runs)

        # Each label keeps its share of the prior, however many copies and weights made that up.
        seen = np.bincount(
            labels[order[: runs[self.fitted - 1].stop if runs else 0]], minlength=width
        )
        shares = counts.sizes * (seen > 0)
        self.weights = shares / max(shares.sum(), 1) * seen.sum() / np.maximum(seen, 1)

    def fit(self, counts: Counts, start: Fit) -> tuple[Fit, Examples]:
        """The best strengths and biases, and the examples that chose them: the first batches'."""
        parts = self._examples(counts, start, self.batches[: self.fitted])
        examples = Examples(*map(np.concatenate, zip(*parts, strict=True)))
        defaults = DEFAULT_STRENGTHS[self.groups].ravel()
        signed = np.arange(len(defaults)) % TERMS == SIZE
        return regress(examples, self.weights, self.log_prior, start, defaults, signed), examples

    def reweighted(self, counts: Counts, fit: Fit, examples: Examples) -> Counts:
        """The counts after one more round."""
        rest = self._examples(counts, fit, self.batches[self.fitted :])
        chances = np.concatenate([part.chances(fit, self.log_prior) for part in (examples, *rest)])
        # Whole sixteenths, so that the many documents that are judged well are passed over.
        sixteenths = np.round(16 * STEP * (1 - chances)).astype(np.int64)
        features, ledger = (
            t._replace(mass=t.mass.copy()) for t in (counts.features, counts.ledger)
        )
        ends = np.cumsum([len(batch.labels) for batch in self.batches])
        for batch, extra in zip(self.batches, np.split(sixteenths, ends[:-1]), strict=True):
            held_out.add_weight(batch, extra, features, ledger)
        return Counts.of(
            counts.scheme,
            counts.labels,
            features,
            ledger,
            pruned=counts.pruned,
            private=counts.private,
        )

    def _examples(self, counts: Counts, fit: Fit, batches: list[Located]) -> list[Examples]:
        scales = Scales.of(counts)

        def examine(batch: Located) -> Examples:
            terms = held_out.terms(batch, counts.features, counts.ledger, scales, self.slots)
            return Examples.of(terms, batch.labels, fit, self.log_prior)

        return in_threads(examine, batches, self.jobs)
