"""The model that every front stands on. It turns texts into evidence; `bncore` does the rest."""

import os
from collections.abc import Callable, Iterable, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple, Self, TypeVar

import numpy as np
from numpy.typing import NDArray

from bncore import star
from bncore.jit import compile_from_now_on

from . import explanation, learning, occurrence, spans
from .counts import Counts
from .errors import ModelError
from .features import Scheme
from .features.texts import BATCH_SIZE, Text, as_text, as_texts, split
from .knowledge import Knowledge, Learned
from .labels import Label, as_labels, located
from .parallel import in_threads
from .weights import Floats

if TYPE_CHECKING:
    from bncore import Network

T = TypeVar("T")
Among = Iterable[Label] | None

CELLS_AT_ONCE = 1 << 18  # texts times labels, so that many labels do not mean much memory


class Result(NamedTuple):
    """One text's classification. `label` is None where the model has nothing to go on."""

    label: Label | None
    probability: float  # of the most probable label
    labels: tuple[Label, ...]
    values: Floats

    @property
    def probabilities(self) -> dict[Label, float]:
        """Each candidate label's probability, the highest first."""
        return self.best(len(self.labels))

    def best(self, most: int) -> dict[Label, float]:
        """The probabilities of the few most probable labels."""
        order = np.argsort(-self.values, kind="stable")[:most].tolist()
        return dict(zip([self.labels[i] for i in order], self.values[order].tolist(), strict=True))

    def __repr__(self) -> str:
        return f"Result(label={self.label!r}, probability={self.probability:.4g})"


class Verdicts(NamedTuple):
    """Many texts' classifications, as arrays."""

    labels: NDArray[np.object_]  # (texts,) None where the model has nothing to go on
    best: NDArray[np.object_]  # (texts, kept) the most probable labels, in order
    probabilities: Floats  # (texts, kept)


class Model:
    """A trained classifier. `nbclass.load` and `nbclass.train` make one.

    Methods that take `among` consider only those labels. Batches use `jobs` threads: by default,
    one for each core. Several threads may ask a model at once, while one teaches it.
    """

    def __init__(self, knowledge: Knowledge, jobs: int | None = None) -> None:
        self.knowledge, self.jobs = knowledge, jobs

    @classmethod
    def empty(cls, features: str = "words", stem: str | None = None) -> Self:
        """A model that knows nothing, to be taught with `learn`."""
        return cls(Learned(Counts.none(Scheme(features, stem=stem))))

    def __repr__(self) -> str:
        scheme = self.knowledge.scheme
        return f"<Model: {scheme.event_model} on {scheme.features}, {len(self.labels)} labels>"

    @property
    def labels(self) -> list[Label]:
        """The labels, in the order of the columns of `predict_proba`."""
        return list(self.knowledge.labels)

    @property
    def learned(self) -> Learned:
        """The knowledge, for what only a model that keeps its counts can do."""
        if not isinstance(self.knowledge, Learned):
            raise ModelError("This model ships without its counts: train one of your own for that.")
        return self.knowledge

    def classify(self, text: Any, among: Among = None) -> Result:
        """The label of one text, and every candidate's probability."""
        knowledge, labels = self.knowledge, self.knowledge.labels
        checked = as_text(text)
        if not labels:
            return Result(None, 0.0, (), np.empty(0))
        log_prior = _log_prior(knowledge, among)
        scores, evidence = knowledge.score([checked])
        values = star.posterior(log_prior, scores)[0]
        best = values.argmax()
        label, probability = (
            labels[best] if evidence[0] and knowledge.ready else None,
            values.item(best),
        )
        if among is not None:
            kept = np.flatnonzero(log_prior > -np.inf)
            labels, values = tuple(labels[i] for i in kept), values[kept]
        return Result(label, probability, labels, values)

    def classify_many(self, texts: Iterable[Any], among: Among = None, keep: int = 5) -> Verdicts:
        """What `classify` says of each text, with only the `keep` most probable labels."""
        knowledge = self.knowledge
        labels, log_prior = _objects(knowledge.labels), _log_prior(knowledge, among)
        keep = min(keep, int(np.isfinite(log_prior).sum()))
        if not keep:
            size = len(as_texts(texts))
            return Verdicts(np.full(size, None), np.full((size, 0), None), np.empty((size, 0)))

        def decide(scores: Floats, evidence: NDArray[np.bool_]) -> Verdicts:
            joint = -(scores + log_prior)
            best = np.sort(np.argpartition(joint, keep - 1, axis=1)[:, :keep], axis=1)
            best = np.take_along_axis(
                best, np.take_along_axis(joint, best, 1).argsort(1, "stable"), 1
            )
            chosen = np.where(evidence & knowledge.ready, labels[best[:, 0]], labels[-1:])
            return Verdicts(
                chosen, labels[best], np.take_along_axis(star.posterior(log_prior, scores), best, 1)
            )

        return Verdicts(
            *map(np.concatenate, zip(*self._each(knowledge, texts, decide), strict=True))
        )

    def predict(self, texts: Iterable[Any], among: Among = None) -> list[Label]:
        """The most probable label of each text.

        With no evidence that is the prior's choice, except that the language model says None.
        """
        knowledge = self.knowledge
        log_prior = _log_prior(knowledge, among)

        def choose(scores: Floats, evidence: NDArray[np.bool_]) -> NDArray[np.intp]:
            scores += log_prior
            best: NDArray[np.intp] = scores.argmax(axis=1)
            return np.where(evidence, best, -1) if knowledge.open_ended else best

        best = np.concatenate(self._each(knowledge, texts, choose))
        return _objects(knowledge.labels)[best].tolist()  # type: ignore[no-any-return]

    def predict_proba(self, texts: Iterable[Any], among: Among = None) -> Floats:
        """P(label | text), (texts, labels). Labels outside `among` get 0."""
        return self._posteriors(star.posterior, texts, among)

    def predict_log_proba(self, texts: Iterable[Any], among: Among = None) -> Floats:
        """The logarithm of `predict_proba`, which stays finite where that rounds to 0."""
        return self._posteriors(star.log_posterior, texts, among)

    def explain(self, text: Any, among: Among = None) -> explanation.Explanation:
        """Each feature's share in the decision between the two most probable labels."""
        knowledge = self.knowledge
        return explanation.explain(knowledge, _log_prior(knowledge, among), as_text(text))

    def spans(self, text: Any, among: Among = None) -> list[spans.Span]:
        """The runs of one language that a text is made of. The model's features must be chars."""
        knowledge = _taught(self.knowledge)
        return spans.split(knowledge, _log_prior(knowledge, among), str(as_text(text)))

    def query(
        self, present: Iterable[str] = (), absent: Iterable[str] = (), among: Among = None
    ) -> dict[Label, float]:
        """P(label | these words are present and those absent), with all other words summed out.

        A word that the model never saw tells nothing, and gives an `UnknownWordWarning`.
        """
        steps = self.derive(present, absent, among)
        occurrence.warn_of(steps.unknown)
        return steps.probabilities

    def derive(
        self, present: Iterable[str] = (), absent: Iterable[str] = (), among: Among = None
    ) -> occurrence.Derivation:
        """The steps behind `query`: the prior, each word's factor, and Z."""
        knowledge = _taught(self.knowledge)
        prior = np.exp(_log_prior(knowledge, among))
        return occurrence.derive(knowledge, prior / prior.sum(), present, absent)

    def suggest(
        self,
        present: Iterable[str] = (),
        absent: Iterable[str] = (),
        among: Among = None,
        most: int = 5,
    ) -> list[occurrence.Suggestion]:
        """The words most worth asking about next, given those of a `query`."""
        return occurrence.suggest(self.knowledge, self.derive(present, absent, among), most)

    def network(self, words: Iterable[str]) -> "Network":
        """The network behind `query`: "<label>", and an absent/present node for each word."""
        return occurrence.network(_taught(self.knowledge), words)

    def learn(self, texts: Iterable[Any], labels: Iterable[Label]) -> learning.Outcome:
        """Add texts, in memory. One that is known already counts once, under its latest label."""
        checked = as_texts(texts)
        return self._change(checked, as_labels(labels, len(checked)))

    def forget(self, texts: Iterable[Any]) -> learning.Outcome:
        """Take texts out, in memory, leaving the counts exactly as if they had never been there."""
        return self._change(as_texts(texts), None)

    def warm(self) -> None:
        """Derive the weights and load the compiled kernels now, and not when they are needed."""
        compile_from_now_on()
        if self.labels:
            _ = self.knowledge.weights
            self.classify_many(["a text"])

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the model. Whatever happens, the path then holds the old file or the new one."""
        from . import storage

        storage.save(self.knowledge, path)

    def _change(self, texts: list[Text], labels: list[Label] | None) -> learning.Outcome:
        change, outcome = learning.lesson(self.learned, texts, labels)
        self.knowledge = self.learned.after([change] if change else [])
        return outcome

    def _posteriors(
        self, infer: Callable[[Floats, Floats], Floats], texts: Iterable[Any], among: Among
    ) -> Floats:
        knowledge = self.knowledge
        log_prior = _log_prior(knowledge, among)
        return np.concatenate(
            self._each(knowledge, texts, lambda scores, _: infer(log_prior, scores))
        )

    def _each(
        self,
        knowledge: Knowledge,
        texts: Iterable[Any],
        use: Callable[[Floats, NDArray[np.bool_]], T],
    ) -> list[T]:
        """What `use` makes of each batch's log likelihoods and evidence."""
        checked = as_texts(texts)
        overhead = 1 + BATCH_SIZE * len(_taught(knowledge).labels) // CELLS_AT_ONCE
        runs = list(split(checked, BATCH_SIZE, overhead)) or [slice(0)]
        if len(runs) > 1:
            _ = knowledge.weights  # derived here, or every thread would derive them
        return in_threads(lambda run: use(*knowledge.score(checked[run])), runs, self.jobs)


def _log_prior(knowledge: Knowledge, among: Among) -> Floats:
    if among is None:
        return knowledge.log_prior
    chosen = located(among.split(",") if isinstance(among, str) else among, knowledge.labels)
    if not len(chosen):
        raise ModelError("`among` is empty: name some labels, or leave it out.")
    log_prior = np.full(len(knowledge.labels), -np.inf)
    log_prior[chosen] = knowledge.log_prior[chosen]
    return log_prior


def _taught(knowledge: Knowledge) -> Knowledge:
    if not knowledge.labels:
        raise ModelError("The model is empty: teach it some documents with `learn` first.")
    return knowledge


def _objects(labels: Sequence[Label]) -> NDArray[np.object_]:
    """The labels, and None after them."""
    return np.fromiter([*labels, None], object)
