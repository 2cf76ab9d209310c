"""How well a model does: on labelled documents, or by cross-validation."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from .counts.counting import digests_of
from .features import Scheme
from .features.texts import Text, as_texts
from .labels import Label, as_labels, ordered, positions, respelt
from .model import CELLS_AT_ONCE, Among, Model
from .training import Recipe
from .training.rows import Rows
from .training.tally import Accumulator, tally
from .weights import Floats

BINS = 15  # of equal width, as is usual for the expected calibration error
THRESHOLDS = (0.0, 0.5, 0.7, 0.9, 0.99, 0.999)
MISTAKES_KEPT = 100
EXCERPT_CHARACTERS = 400
LEAST_PROBABILITY = float(np.finfo(np.float64).eps)  # scikit-learn's floor under the log loss


class Score(NamedTuple):
    precision: float
    recall: float
    f1: float
    documents: int


class Slice(NamedTuple):
    """Some of the documents, chosen by the probability of their predicted label."""

    least: float
    documents: int
    probability: float  # on average
    accuracy: float


class Mistake(NamedTuple):
    id: str | int
    label: Label
    predicted: Label
    probability: float
    text: str  # its start


@dataclass(frozen=True, eq=False)
class Evaluation:
    """What a model said of each document, and the measures that follow from that."""

    truth: list[Label]
    predicted: list[Label]
    confidence: Floats  # the probability of the predicted label
    chance: Floats  # that of the true one
    mistakes: list[Mistake]  # the most confident, in order

    @classmethod
    def sum(cls, parts: Iterable[Self]) -> Self:
        truth, predicted, confidence, chance, mistakes = [], [], [], [], []
        for part in parts:
            truth += part.truth
            predicted += part.predicted
            confidence.append(part.confidence)
            chance.append(part.chance)
            mistakes += part.mistakes
            mistakes.sort(key=lambda mistake: -mistake.probability)
            del mistakes[MISTAKES_KEPT:]
        if not truth:
            raise ValueError("There are no documents to evaluate on: give some labelled texts.")
        return cls(truth, predicted, np.concatenate(confidence), np.concatenate(chance), mistakes)

    @cached_property
    def confusion(self) -> Counter[tuple[Label, Label]]:
        """The documents of each true and predicted label. Sparse, since labels may be many."""
        return Counter(zip(self.truth, self.predicted, strict=True))

    @cached_property
    def labels(self) -> tuple[Label, ...]:
        """Those that were true of, or predicted for, some document."""
        return ordered(label for pair in self.confusion for label in pair)

    @property
    def accuracy(self) -> float:
        return float(self._right.mean())

    @property
    def log_loss(self) -> float:
        return float(-np.log(np.maximum(self.chance, LEAST_PROBABILITY)).mean())

    @cached_property
    def scores(self) -> dict[Label, Score]:
        """Each label's precision and recall."""
        actual, predicted, scores = Counter(self.truth), Counter(self.predicted), {}
        for label in self.labels:
            right, given, size = self.confusion[label, label], predicted[label], actual[label]
            f1 = 2 * right / (given + size)
            scores[label] = Score(right / max(given, 1), right / max(size, 1), f1, size)
        return scores

    @property
    def macro_f1(self) -> float:
        return float(np.mean([score.f1 for score in self.scores.values()]))

    @property
    def calibration_error(self) -> float:
        """How far the predicted label's probability is from the accuracy, over `BINS` bins."""
        gaps = (s.documents * abs(s.probability - s.accuracy) for s in self.calibration())
        return sum(gaps) / len(self.truth)

    def calibration(self, edges: Sequence[float] | None = None) -> list[Slice]:
        """The documents from each edge up to the next, where there are any."""
        edges = [i / BINS for i in range(BINS)] if edges is None else edges
        bins = np.digitize(self.confidence, edges) - 1
        return [self._slice(edges[i], bins == i) for i in np.unique(bins).tolist()]

    def coverage(self, thresholds: Iterable[float] = THRESHOLDS) -> list[Slice]:
        """The documents that each minimum probability would leave with a label, if any."""
        reached = (least for least in thresholds if least <= self.confidence.max())
        return [self._slice(least, self.confidence >= least) for least in reached]

    @cached_property
    def _right(self) -> NDArray[np.bool_]:
        return np.array([a == b for a, b in zip(self.truth, self.predicted, strict=True)])

    def _slice(self, least: float, chosen: NDArray[np.bool_]) -> Slice:
        means = (float(column[chosen].mean()) for column in (self.confidence, self._right))
        return Slice(least, int(chosen.sum()), *means)


def evaluate(
    model: Model,
    texts: Iterable[Any],
    labels: Iterable[Label],
    *,
    ids: Sequence[str | int] | None = None,
    among: Among = None,
) -> Evaluation:
    """Judge a model on labelled texts. One whose label the model lacks is a mistake.

    >>> from nbclass import train
    >>> model = train(["win a prize", "see you at noon"], ["spam", "ham"])
    >>> evaluate(model, ["a prize", "at noon", "win"], ["spam", "ham", "ham"]).scores["ham"].recall
    0.5
    """
    checked, known = as_texts(texts), model.labels
    truth = respelt(as_labels(labels, len(checked)), known)
    names = range(len(checked)) if ids is None else ids
    place = {label: i for i, label in enumerate(known)}

    def judged(run: slice) -> Evaluation:
        chances = model.predict_proba(checked[run], among)
        true = np.array([place.get(label, -1) for label in truth[run]])
        best, confidence = chances.argmax(axis=1), chances.max(axis=1)
        wrong = np.flatnonzero(best != true)
        worst = wrong[np.argsort(-confidence[wrong], kind="stable")[:MISTAKES_KEPT]]
        mistakes = [
            Mistake(names[at], truth[at], known[best[i]], confidence.item(i), _start(checked[at]))
            for i, at in zip(worst.tolist(), (worst + run.start).tolist(), strict=True)
        ]
        chance = np.where(true < 0, 0.0, chances[np.arange(len(true)), true])
        predicted = [known[i] for i in best.tolist()]
        return Evaluation(truth[run], predicted, confidence, chance, mistakes)

    step = max(8 * CELLS_AT_ONCE // max(len(known), 1), 1)
    return Evaluation.sum(judged(slice(at, at + step)) for at in range(0, len(checked), step))


def _start(text: Text) -> str:
    return str(text)[:EXCERPT_CHARACTERS]


def assign_folds(scheme: Scheme, rows: Rows, folds: int) -> NDArray[np.intp]:
    """The fold of each text, whatever their order, with each label spread evenly.

    Texts with the same features share a fold: a copy in training would give the answer away.
    """
    digests = [digests_of(scheme, shard.texts) for shard in rows.shards()]
    distinct, copy_of = np.unique(
        np.concatenate([*digests, np.empty(0, np.int64)]), return_inverse=True
    )
    if not 2 <= folds <= len(distinct):
        raise ValueError(
            f"{len(distinct):,} distinct documents cannot make {folds} folds: "
            "give at least 2 folds, and a document for each."
        )
    labels = np.zeros(len(distinct), np.int32)
    np.maximum.at(labels, copy_of, positions(rows.labels, ordered(rows.labels)))
    dealt = np.empty(len(distinct), np.intp)
    dealt[np.argsort(labels, kind="stable")] = np.arange(len(distinct)) % folds
    return dealt[copy_of]


def by_folds(
    texts: Iterable[Any],
    labels: Iterable[Label],
    folds: int,
    recipe: Recipe,
    *,
    ids: Sequence[str | int] | None = None,
    jobs: int | None = None,
) -> Iterator[Evaluation]:
    """Each fold's evaluation by a model that is trained, and tuned, on the others.

    Counts add, so a fold is counted once and not once for every model that it is in.
    """
    checked = as_texts(texts)
    whole = Rows(checked, as_labels(labels, len(checked)))
    fold_of = assign_folds(recipe.scheme, whole, folds)
    members = [np.flatnonzero(fold_of == fold).tolist() for fold in range(folds)]
    parts = [Rows([checked[i] for i in m], [whole.labels[i] for i in m]) for m in members]
    tallies = [tally(recipe.scheme, [part], jobs) for part in parts]
    for fold, (part, chosen) in enumerate(zip(parts, members, strict=True)):
        total = Accumulator(recipe.scheme, jobs)
        for other in tallies[:fold] + tallies[fold + 1 :]:
            total.add(other)
        others = total.total()
        if len(others.counts.labels) < 2:
            raise ValueError("A fold would train on one label alone: add documents of another.")
        model = Model(recipe.finish(others, jobs), jobs)
        names = chosen if ids is None else [ids[i] for i in chosen]
        yield evaluate(model, part.texts, part.labels, ids=names)
