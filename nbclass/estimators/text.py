"""The scikit-learn classifier on raw strings."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.validation import check_is_fitted

from nbclass import names
from nbclass.features import Scheme
from nbclass.knowledge import Change, Learned
from nbclass.labels import Label, as_labels, checked_prior, ordered, positions
from nbclass.model import Model
from nbclass.training import Recipe
from nbclass.training.rows import checked
from nbclass.training.tally import Tally, tally
from nbclass.weights import Floats

NAMING_TEXTS = 25  # of each later batch: a word that is worth a name will come again


class TextClassifier(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """Naive Bayes on raw strings, tuned and calibrated by default.

    Parameters
    ----------
    features : "words" or "chars"
        Characters suit languages and dialects.
    event_model : "tuned", "multinomial" or "bernoulli"
        The last two are the textbook models: words only, and untuned.
    alpha : float
        The textbook models' smoothing, and the pseudo-count of `model_.query`.
    class_prior : sequence in the order of `classes_`, or mapping from label, optional
        The prior, in place of the labels' shares of the training documents.
    stem : str, optional
        The language of a Snowball stemmer, such as "english".
    max_features : int, optional
        `fit` keeps only so many features, the most informative, for a small model.
    n_jobs : int
        Threads. The default is one for each core; the result is the same for any number. Under
        `joblib.parallel_config(backend="dask")`, `fit` counts on the cluster unless this is 1.

    Attributes
    ----------
    classes_ : the labels, in the order of the columns of `predict_proba`
    model_ : the `nbclass.Model`, to save, explain and query

    Examples
    --------
    >>> clf = TextClassifier().fit(["win a prize", "see you at noon"], ["spam", "ham"])
    >>> clf.predict(["a prize!"]).tolist()
    ['spam']
    """

    def __init__(
        self,
        *,
        features: str = "words",
        event_model: str = "tuned",
        alpha: float = 1.0,
        class_prior: Sequence[float] | Mapping[Label, float] | None = None,
        stem: str | None = None,
        max_features: int | None = None,
        n_jobs: int | None = -1,
    ) -> None:
        self.features = features
        self.event_model = event_model
        self.alpha = alpha
        self.class_prior = class_prior
        self.stem = stem
        self.max_features = max_features
        self.n_jobs = n_jobs

    def fit(
        self, X: Iterable[Any], y: Iterable[Label], sample_weight: Iterable[float] | None = None
    ) -> Self:
        """Count and tune. A weight of 2 is the same as two copies. Generators are streamed."""
        knowledge = self._recipe.finish(self._tally(X, y, sample_weight), self.n_jobs)
        self._adopt(knowledge, [])
        _ = self.model_.knowledge.weights  # so that the first prediction is as quick as the rest
        return self

    def partial_fit(
        self,
        X: Iterable[Any],
        y: Iterable[Label],
        classes: Sequence[Label] | None = None,
        sample_weight: Iterable[float] | None = None,
    ) -> Self:
        """Add to the counts, new words and new labels included. The tuning stays as it is."""
        counts, sample = self._tally(X, y, sample_weight)
        declared = [] if classes is None else as_labels(classes, len(classes))
        if not hasattr(self, "model_"):
            words = frozenset(names.words_in(sample.texts, counts))
            return self._adopt(Learned(counts, words=words), declared)
        before = self.model_.learned
        after = before.after([Change(counts)])
        words = before.words | names.words_in(sample.texts[:NAMING_TEXTS], *after.parts)
        return self._adopt(
            replace(after, words=words, taught=before.taught), [*self.classes_.tolist(), *declared]
        )

    def predict(self, X: Iterable[Any]) -> NDArray[Any]:
        """The most probable label of each text."""
        check_is_fitted(self)
        return self.classes_[positions(self._model.predict(X), self.classes_.tolist())]

    def predict_proba(self, X: Iterable[Any]) -> Floats:
        """P(label | text), (texts, classes)."""
        check_is_fitted(self)
        return self._widened(self._model.predict_proba(X), 0.0)

    def predict_log_proba(self, X: Iterable[Any]) -> Floats:
        """The logarithm of `predict_proba`, which stays finite where that rounds to 0."""
        check_is_fitted(self)
        return self._widened(self._model.predict_log_proba(X), -np.inf)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.string = tags.input_tags.one_d_array = True
        tags.input_tags.two_d_array = False
        return tags

    @property
    def _model(self) -> Model:
        return Model(self.model_.knowledge, self.n_jobs)

    @property
    def _recipe(self) -> Recipe:
        scheme = Scheme(self.features, self.event_model, self.stem)
        return Recipe(scheme, self.alpha, self.max_features)

    def _tally(
        self, X: Iterable[Any], y: Iterable[Label], weights: Iterable[float] | None
    ) -> Tally:
        return tally(self._recipe.scheme, checked(X, y, weights), self.n_jobs)

    def _adopt(self, knowledge: Learned, declared: list[Label]) -> Self:
        if not knowledge.labels:
            raise ValueError("There are no documents to train on: give some labelled texts.")
        classes = ordered([*knowledge.labels, *declared])
        prior = checked_prior(self.class_prior, classes)
        knowledge = replace(knowledge, alpha=self.alpha, class_prior=prior)
        kinds = set(map(type, classes))
        plain = len(kinds) == 1 and kinds <= {str, int, float, bool}
        self.classes_: NDArray[Any] = np.array(classes) if plain else np.fromiter(classes, object)
        self.model_ = Model(knowledge, self.n_jobs)
        return self

    def _widened(self, columns: Floats, blank: float) -> Floats:
        """With columns for the classes that `partial_fit` was told of, but has yet to see."""
        if columns.shape[1] == len(self.classes_):
            return columns
        wide = np.full((len(columns), len(self.classes_)), blank)
        wide[:, positions(self.model_.labels, self.classes_.tolist())] = columns
        return wide
