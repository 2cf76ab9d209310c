"""What users hand over as a table and its labels, checked once. No frame library is imported."""

from collections import Counter
from collections.abc import Hashable, Mapping, Sequence
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray
from sklearn.utils.validation import check_array, column_or_1d

from bncore.errors import unknown
from bncore.tables import MISSING, Floats
from nbclass.labels import ordered, positions

from .cells import Cells, of_array, of_levels, of_objects

MOST_SPARSE_CELLS = 1 << 28  # zeros included: 2 GiB once they are filled in


class Table(NamedTuple):
    """Columns, with their names unless they came from an array."""

    columns: list[Cells]
    names: list[Hashable] | None = None
    mappings: int = 0  # how many rows came as mappings, which may leave columns out

    def aligned(self, names: Sequence[Hashable], by_name: bool) -> list[Cells]:
        """The columns that a model knows, in its order."""
        if self.names is None or not (by_name or self.mappings):
            if len(self.columns) != len(names):
                raise ValueError(
                    f"X has {len(self.columns)} features, but NaiveBayes is expecting "
                    f"{len(names)} features as input."
                )
            return self.columns
        given, known = dict(zip(self.names, self.columns, strict=True)), dict.fromkeys(names)
        for name in given.keys() - known:
            raise unknown("column", name, known, " among the feature names seen in training")
        if not self.mappings and (absent := [name for name in names if name not in given]):
            raise ValueError(
                f"The feature names lack {absent[0]!r}: add that column, with NaN if it is unknown."
            )
        blank = of_levels([], np.full(self.mappings, MISSING))
        return [given.get(name, blank) for name in names]


def read(X: Any) -> Table:
    """A data frame, an array, a sparse matrix, or a list of rows or of mappings."""
    if hasattr(X, "columns") and min(X.shape):
        names = list(getattr(X, "column_names", X.columns))
        if len(set(names)) < len(names):
            raise ValueError(f"Two columns are named {Counter(names).most_common()[0][0]!r}.")
        series = (s for _, s in X.items()) if hasattr(X, "iloc") else (X[n] for n in names)
        return Table(list(map(_of_series, series)), names)
    if isinstance(X, list | tuple):
        if X and all(isinstance(row, Mapping) for row in X):
            names = list(dict.fromkeys(name for row in X for name in row))
            return Table([of_objects([row.get(n) for row in X]) for n in names], names, len(X))
        X = np.array(X, object)  # or numpy would turn numbers and NaN into strings
    elif hasattr(X, "toarray"):
        if np.prod(X.shape, dtype=float) > MOST_SPARSE_CELLS:
            raise ValueError(
                f"A sparse matrix of shape {X.shape} is past the limit of {MOST_SPARSE_CELLS:,} "
                "cells: give fewer rows at a time, or raw text in place of word counts."
            )
        X = X.toarray()
    elif isinstance(X, Mapping):
        raise ValueError("X is one mapping: give a list of them, one a row, or a data frame.")
    elif np.ma.is_masked(X):
        X = np.where(X.mask, np.nan if X.dtype.kind in "iuf" else None, X.data)
    array = np.asarray(X)
    if array.ndim != 2 or not array.size:
        check_array(array, dtype=None, ensure_all_finite=False)  # for its well-known messages
    return Table(of_array(array))


def _of_series(series: Any) -> Cells:
    dtype = getattr(series, "dtype", None)
    if not hasattr(series, "iloc") or (isinstance(dtype, np.dtype) and dtype.kind != "O"):
        return of_array(np.asarray(series)[:, np.newaxis])[0]
    if dtype == "category":
        return of_levels(series.cat.categories.tolist(), series.array.codes, "category")
    kind = series.dtype.kind
    if hasattr(dtype, "tz"):
        return Cells("time", series.to_numpy("datetime64[us]"))
    if kind in "iuf":
        numbers = series.to_numpy(np.float64, na_value=np.nan)
        if kind == "f" or not (np.abs(numbers) >= 2**53).any():  # or identifiers would run together
            return of_array(numbers[:, np.newaxis])[0]
    try:
        codes, values = series.factorize()
    except TypeError:
        return of_objects(series.tolist())
    return of_levels(values.tolist(), codes, "boolean" if kind == "b" else None)


class Batch(NamedTuple):
    """The labels and weights of some rows."""

    labels: NDArray[Any]  # (K,) every class so far
    moved: NDArray[np.int32]  # where the classes of earlier batches stand among them
    classes: NDArray[np.int32]  # (rows,)
    weights: Floats  # (rows,)

    @classmethod
    def of(cls, y: Any, weights: Any, rows: int, earlier: NDArray[Any], declared: Any) -> Self:
        if y is None:
            raise ValueError("NaiveBayes requires y to be passed, but the target y is None.")
        y = column_or_1d(np.array(y, object) if isinstance(y, list) else np.asarray(y), warn=True)
        if len(y) != rows:
            raise ValueError(f"There are {rows:,} rows but {len(y):,} labels: give one each.")
        (cells,) = of_array(y[:, np.newaxis])
        values, codes = cells.levels
        if codes.min() == MISSING:
            raise ValueError("Input y contains NaN or None: drop that row, or label it.")
        found = np.array(cells.occurring, y.dtype).tolist()
        labels = _classes([*earlier.tolist(), *(() if declared is None else declared), *found])
        place = {label: k for k, label in enumerate(labels.tolist())}
        classes = cells.mapped([place.get(value, MISSING) for value in values], MISSING, np.int32)
        moved = positions(earlier.tolist(), labels.tolist())
        return cls(labels, moved, classes, _weights(weights, rows))

    def where(self, rows: NDArray[np.bool_]) -> Self:
        return self._replace(classes=self.classes[rows], weights=self.weights[rows])

    def widened(self, by_class: Floats) -> Floats:
        """An array with a row for each earlier class, with rows of zeros for the new classes."""
        wide = np.zeros((len(self.labels), *by_class.shape[1:]))
        wide[self.moved] = by_class
        return wide


def _classes(labels: list[Any]) -> NDArray[Any]:
    if any(isinstance(label, float) and not label.is_integer() for label in labels):
        raise ValueError(
            "Unknown label type: y is continuous or infinite, and not a set of classes."
        )
    if len({isinstance(label, str) for label in labels}) > 1:
        raise ValueError("The labels mix strings and other values: make them all one or the other.")
    return np.array(ordered(labels))


def _weights(given: Any, rows: int) -> Floats:
    weights = np.asarray(1.0 if given is None else given, np.float64)
    if weights.shape not in ((), (rows,)) or not 0 <= weights.min() <= weights.max() < np.inf:
        raise ValueError(f"sample_weight needs a number, 0 or more, for each of the {rows:,} rows.")
    return np.full(rows, weights)
