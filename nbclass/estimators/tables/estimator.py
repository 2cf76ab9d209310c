"""The scikit-learn classifier on tables."""

from collections.abc import Hashable, Mapping, Sequence
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, ClassifierMixin, clone
from sklearn.utils.validation import check_is_fitted

from bncore.errors import unknown
from bncore.fitting import dirichlet
from bncore.gaussian import Mixture
from bncore.network import Network
from bncore.rows import is_gap
from bncore.tables import Floats, log
from nbclass.estimators.text import TextClassifier
from nbclass.labels import Label, checked_prior, located
from nbclass.occurrence import ROOT

from .cells import Cells, of_objects
from .kinds import Kinds, chosen
from .learning import Summary
from .model import TableModel
from .reading import Batch, Table, read

STRUCTURES = ("star", "tree")


class Suggestion(NamedTuple):
    column: Hashable
    bits: float  # what finding it out is expected to tell about the class


class NaiveBayes(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """Naive Bayes on arrays and data frames. Missing cells and unseen categories are summed out.

    Parameters
    ----------
    structure : "star" or "tree"
        In a tree each column also depends on one other, and measurements are binned.
    kinds : str, mapping from column, or sequence, optional
        "binary", "categorical", "gaussian" or "text". Unless set, booleans and numbers that are all
        0 or 1 are binary; strings, categories and whole numbers from -31 to 31 are categorical;
        other numbers and times are Gaussian.
    alpha : float
        The pseudo-count of each state of a discrete column.
    var_smoothing : float
        The share of the largest variance that is added to every variance.
    class_prior : sequence in the order of `classes_`, or mapping from label, optional
        The prior, in place of the labels' shares of the training rows.
    text : TextClassifier, optional
        The settings for text columns.

    Attributes
    ----------
    classes_ : the labels, in the order of the columns of `predict_proba`
    class_count_ : the weight of the training rows of each
    kinds_ : each column's kind, by name or position; "empty" until it has had a value
    n_features_in_, feature_names_in_ : the columns, which are matched by name where they have one

    Examples
    --------
    >>> rows = [["pass", 410.0], ["pass", None], [None, 380.0], ["fail", 2.5], ["fail", 4.0]]
    >>> clf = NaiveBayes().fit(rows, ["ham", "ham", "ham", "spam", "spam"])
    >>> clf.kinds_
    {0: 'categorical', 1: 'gaussian'}
    >>> clf.predict_proba([["fail", None], ["never seen", None]]).round(2)
    array([[0.33, 0.67],
           [0.6 , 0.4 ]])
    """

    def __init__(
        self,
        *,
        structure: str = "star",
        kinds: Kinds = None,
        alpha: float = 1.0,
        var_smoothing: float = 1e-9,
        class_prior: Sequence[float] | Mapping[Label, float] | None = None,
        text: TextClassifier | None = None,
    ) -> None:
        self.structure = structure
        self.kinds = kinds
        self.alpha = alpha
        self.var_smoothing = var_smoothing
        self.class_prior = class_prior
        self.text = text

    def fit(self, X: Any, y: ArrayLike, sample_weight: ArrayLike | None = None) -> Self:
        """Count each cell that is there. A weight of 2 is the same as two copies of a row."""
        return self._start(read(X), y, None, sample_weight, tune=True)

    def partial_fit(
        self,
        X: Any,
        y: ArrayLike,
        classes: ArrayLike | None = None,
        sample_weight: ArrayLike | None = None,
    ) -> Self:
        """Add rows, new categories and new classes included. A call that fails changes nothing."""
        if not hasattr(self, "model_"):
            return self._start(read(X), y, classes, sample_weight, tune=False)
        return self._learn(self.model_.summary, self._cells(X), y, classes, sample_weight)

    def predict(self, X: Any) -> NDArray[Any]:
        """The most probable label of each row."""
        scores = self._log_likelihoods(X) + log(self.model_.classifier.prior)
        best: NDArray[Any] = self.classes_.take(scores.argmax(axis=1))
        return best

    def predict_proba(self, X: Any) -> Floats:
        """P(label | the cells that are there), (rows, classes)."""
        scores = self._log_likelihoods(X)
        return self.model_.classifier.posterior(scores)

    def predict_log_proba(self, X: Any) -> Floats:
        """The logarithm of `predict_proba`."""
        scores = self._log_likelihoods(X)
        return self.model_.classifier.log_posterior(scores)

    def query(
        self, known: Mapping[Any, Any] | None = None, target: Hashable = ROOT
    ) -> dict[Any, float] | Mixture:
        """The distribution of the class, or of a column, given the values of some columns.

        The class is named "<label>", and may be known too. The answer maps states to probabilities,
        except that a star's Gaussian column gives a `Mixture`, with a `mean` and a `std`.
        """
        row, belief = self._given(known)
        if target == ROOT:
            return dict(zip(self.classes_.tolist(), belief.tolist(), strict=True))
        if target not in self.kinds_:
            raise unknown("column", target, [ROOT, *self.kinds_])
        return self.model_.forecast(list(self.kinds_).index(target), row, belief)

    def suggest(self, known: Mapping[Any, Any] | None = None, most: int = 5) -> list[Suggestion]:
        """The missing columns most worth finding out, best first. Texts are not ranked."""
        row, belief = self._given(known)
        found = map(Suggestion._make, self.model_.information(row, belief).items())
        return sorted(found, key=lambda each: -each.bits)[:most]

    def network(self) -> Network:
        """The network of "<label>" and the discrete columns, which in a tree include the binned."""
        check_is_fitted(self)
        return self.model_.network()

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.sparse = True
        return tags

    def _start(self, table: Table, y: Any, classes: Any, weights: Any, tune: bool) -> Self:
        if self.structure not in STRUCTURES:
            raise unknown("structure", self.structure, STRUCTURES)
        if not table.columns:
            raise ValueError("The rows have no columns: give at least one.")
        names = table.names or list(range(len(table.columns)))
        text = TextClassifier() if self.text is None else clone(self.text)
        blank = Summary.blank(
            names, chosen(self.kinds, names), self.structure == "tree", text, tune
        )
        self._learn(blank, table.columns, y, classes, weights)
        self.n_features_in_, self._named = len(names), table.names is not None
        if all(isinstance(name, str) for name in names):
            self.feature_names_in_ = np.array(names, object)
        elif hasattr(self, "feature_names_in_"):
            del self.feature_names_in_
        return self

    def _learn(
        self, before: Summary, table: list[Cells], y: Any, classes: Any, weights: Any
    ) -> Self:
        for name, value in ("alpha", self.alpha), ("var_smoothing", self.var_smoothing):
            if not 0 < value < np.inf:
                raise ValueError(f"{name} must be above 0, not {value}.")
        summary = before.after(table, Batch.of(y, weights, len(table[0]), before.labels, classes))
        given = checked_prior(self.class_prior, summary.labels.tolist())
        prior = dirichlet(summary.sizes if given is None else list(given.values()), 0)
        self.model_: TableModel = TableModel(summary, prior, self.alpha, self.var_smoothing)
        self.classes_, self.class_count_ = summary.labels, summary.sizes
        self.kinds_ = {column.name: column.kind or "empty" for column in summary.columns}
        return self

    def _cells(self, X: Any) -> list[Cells]:
        check_is_fitted(self)
        return read(X).aligned(list(self.kinds_), self._named)

    def _log_likelihoods(self, X: Any) -> Floats:
        table = self._cells(X)
        return self.model_.log_likelihoods(table)

    def _given(self, known: Mapping[Any, Any] | None) -> tuple[list[Cells], Floats]:
        """What is known as a row, and the distribution of the class that follows."""
        check_is_fitted(self)
        if known is not None and not hasattr(known, "items"):
            raise ValueError("Give what is known as a mapping by column, such as {'spf': 'fail'}.")
        values = {} if known is None else dict(known.items())
        label = values.pop(ROOT, None)
        for name in values.keys() - self.kinds_:
            raise unknown("column", name, [ROOT, *self.kinds_])
        row = [of_objects([values.get(name)]) for name in self.kinds_]
        if is_gap(label):
            return row, self.model_.belief(row)
        certain = np.arange(len(self.classes_)) == located([label], self.classes_.tolist())
        return row, certain.astype(np.float64)
