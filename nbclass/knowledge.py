"""What a model knows, and the weights that follow from it."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from copy import deepcopy
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import compress, count
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from . import names
from .counts import ONE, Counts
from .counts.table import Integers
from .features import Scheme
from .features.texts import Batch, Text
from .labels import Label
from .weights import Floats, Weights, textbook, tuned
from .weights.tuned import Tuning

# A model that started empty decides nothing until two labels have this many documents each.
ENOUGH_DOCUMENTS = 10
# Until a model has been asked this often, each answer derives only the weights that it needs.
OCCASIONAL_CALLS = 16
OCCASIONAL_KEYS = 5_000


class Knowledge(ABC):
    """All that `Model` needs in order to classify, explain and query. It never changes."""

    scheme: Scheme
    labels: tuple[Label, ...]
    words: frozenset[str]  # those that it knows by name
    ready = True  # whether it has seen enough to decide
    open_ended = False  # whether a text may well belong to none of its labels

    @property
    @abstractmethod
    def prior(self) -> Floats:
        """P(label)."""

    @cached_property
    def log_prior(self) -> Floats:
        with np.errstate(divide="ignore"):
            return np.log(self.prior)

    @property
    @abstractmethod
    def weights(self) -> Weights:
        """The weights of every feature."""

    def caption(self, label: Label) -> str:
        """A label as tables show it."""
        return str(label)

    def for_scoring(self) -> Self:
        """The least that can still `score`, for a process that will do nothing else."""
        return self

    def weights_for(self, keys: Integers) -> Weights:
        """Weights that cover at least some features."""
        return self.weights

    def score(self, texts: Sequence[Text]) -> tuple[Floats, NDArray[np.bool_]]:
        """Each text's log likelihoods, (texts, labels), and whether it had evidence."""
        bags = self.scheme.bags(texts)
        return self.weights_for(bags.keys).score(bags)

    def shares(self, batch: Batch, label: int, rival: int) -> tuple[float, Integers, Floats]:
        """One text's log likelihood ratio of a label to a rival: a base, and some keys' shares."""
        bags = self.scheme.gather(self.scheme.cut(batch))
        base, values = self.weights_for(bags.keys).shares(bags, label, rival)
        return base, bags.keys, values

    @abstractmethod
    def presence(self, keys: Integers) -> tuple[Floats, NDArray[np.bool_]]:
        """P(word present | label), (words, labels), and whether each word is known at all."""


class Change(NamedTuple):
    """Documents learnt and forgotten: counts to add, and words that can now be named."""

    counts: Counts
    words: frozenset[str] = frozenset()


@dataclass(frozen=True, eq=False)
class Learned(Knowledge):
    """Knowledge that keeps its counts, and so can learn, forget and merge."""

    settled: Counts
    tuning: Tuning = field(default_factory=Tuning)
    words: frozenset[str] = frozenset()
    alpha: float = 1.0  # the textbook models' smoothing, and the pseudo-count of `query`
    class_prior: dict[Label, float] | None = None
    taught: frozenset[int] = frozenset()  # the digests of what was learnt after training
    recent: Counts | None = None  # changes, kept apart so that one costs little; the same labels
    forgetful: bool = False  # whether any of those changes took a document out

    def __post_init__(self) -> None:
        if not 0 < self.alpha < np.inf:
            raise ValueError(f"alpha must be above 0, not {self.alpha}: the usual value is 1.")

    def __getstate__(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in self.__dataclass_fields__}

    @property
    def scheme(self) -> Scheme:  # type: ignore[override]
        return self.settled.scheme

    @property
    def labels(self) -> tuple[Label, ...]:  # type: ignore[override]
        return self.settled.labels

    @property
    def parts(self) -> list[Counts]:
        """What `counts` is the sum of."""
        return [self.settled, self.recent] if self.recent else [self.settled]

    @cached_property
    def counts(self) -> Counts:
        return Counts.sum(self.parts) if self.recent else self.settled

    def only(self, keys: Integers) -> Counts:
        """The counts of some features or digests, in time that does not grow with the model."""
        return Counts.sum([part.only(keys) for part in self.parts])

    @cached_property
    def sizes(self) -> Floats:
        """The documents of each label."""
        sizes: Integers = np.sum([part.sizes for part in self.parts], axis=0)
        return sizes / ONE

    @cached_property
    def prior(self) -> Floats:
        shares = self.sizes / self.sizes.sum()
        if self.class_prior is not None:  # labels that came later take their share of documents
            given = np.array([self.class_prior.get(label, np.nan) for label in self.labels])
            late = np.isnan(given)
            shares = np.where(late, shares, given * (1 - shares[late].sum()))
        prior: Floats = shares / shares.sum()
        return prior

    @cached_property
    def ready(self) -> bool:  # type: ignore[override]
        trained = self.tuning.documents > 0 or not self.scheme.tuned
        return int((self.sizes >= (0 if trained else ENOUGH_DOCUMENTS)).sum()) >= 2

    @property
    def tuning_is_due(self) -> bool:
        """Whether the model has doubled, halved or gained a label since its tuning was fitted."""
        stale = not 0.5 < self.tuning.documents / max(self.sizes.sum(), 1) < 2
        unfitted = set(self.labels) - set(self.tuning.biases)
        return self.scheme.tuned and self.ready and (stale or bool(unfitted))

    @cached_property
    def weights(self) -> Weights:
        if self.scheme.tuned:
            return tuned.derive(self.counts, self.tuning)
        multinomial = self.scheme.event_model == "multinomial"
        return (textbook.multinomial if multinomial else textbook.bernoulli)(
            self.counts, self.alpha
        )

    def for_scoring(self) -> Self:
        # Every array of a stored model is a view of one buffer, so none of them may be kept.
        bare = replace(Counts.none(self.scheme, self.labels), sizes=self.counts.sizes.copy())
        light = replace(self, settled=bare, recent=None, tuning=deepcopy(self.tuning))
        vars(light)["weights"] = self.weights
        return light

    @cached_property
    def _calls(self) -> "count[int]":
        return count()

    def weights_for(self, keys: Integers) -> Weights:
        if "weights" in vars(self) or not self.scheme.tuned:
            return self.weights
        many = len(keys) > max(OCCASIONAL_KEYS, self.settled.features.size // 4)
        if many or next(self._calls) >= OCCASIONAL_CALLS:
            return self.weights
        return tuned.derive(self.only(keys), self.tuning)

    def presence(self, keys: Integers) -> tuple[Floats, NDArray[np.bool_]]:
        documents = self.only(keys).features.documents_of(keys, len(self.labels)) / ONE
        chances = (documents + self.alpha) / (self.sizes + 2 * self.alpha)
        return chances, documents.sum(axis=1) > 0

    def after(self, changes: Sequence[Change]) -> Self:
        """The knowledge once some changes are made."""
        if not changes:
            return self
        taught = set(self.taught)
        for ledger in (change.counts.ledger for change in changes):
            taught.difference_update(ledger.keys.tolist())
            taught.update(ledger.keys[ledger.documents > 0].tolist())
        words = self.words.union(*(change.words for change in changes))
        blank = Counts.none(self.scheme, self.labels)
        recent = Counts.sum([self.recent or blank, *(change.counts for change in changes)])
        forgetful = self.forgetful or any((c.counts.ledger.documents < 0).any() for c in changes)
        changed = replace(
            self, words=words, taught=frozenset(taught), recent=recent, forgetful=forgetful
        )
        # Each change costs as much as `recent` is large, and settling as much as the whole model.
        large = recent.features.size > max(self.settled.features.size // 16, OCCASIONAL_KEYS)
        if large or recent.labels != self.labels or not changed.sizes.all():
            return changed.settle()
        return changed

    def settle(self) -> Self:
        """The same with its changes folded in, less the names that few documents now share."""
        if self.recent is None:
            return self
        counts, words = self.counts.trimmed(), self.words
        stricter = names.enough(counts) > names.enough(self.settled)
        if stricter or self.forgetful:
            keys = names.keys_of(listed := list(words), self.scheme)
            words = frozenset(compress(listed, names.shared(keys, counts)))
        return replace(self, settled=counts, words=words, recent=None, forgetful=False)
