"""Training: count shards apart, add them up, and tune on a sample."""

from dataclasses import dataclass, replace
from numbers import Integral

from nbclass import names, tuning
from nbclass.features import Scheme
from nbclass.knowledge import Learned

from . import selection
from .tally import Tally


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
        # On chars, reweighing doubled the time of a fit and was never kept.
        reweigh = counts.scheme.features == "words"
        counts, fitted = tuning.tune(counts, sample, jobs, reweigh=reweigh)
        return replace(knowledge, settled=counts, tuning=fitted)
