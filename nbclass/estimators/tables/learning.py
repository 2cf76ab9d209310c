"""All that is kept of the rows of a table: counts and moments, to which more rows can be added."""

from collections.abc import Hashable, Sequence
from dataclasses import replace
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from bncore import fitting
from bncore.chow_liu import Pairs
from bncore.tables import Floats
from nbclass.estimators.text import TextClassifier

from . import kinds
from .cells import Cells
from .columns import Bins, Categories, Column, Discrete, Measurements, Texts
from .reading import Batch


class Summary(NamedTuple):
    labels: NDArray[Any]
    sizes: Floats  # (K,) the weight of each class
    columns: Sequence[Column]
    pairs: Pairs | None  # of the discrete columns, for a tree

    @classmethod
    def blank(
        cls,
        names: Sequence[Hashable],
        chosen: Sequence[str | None],
        tree: bool,
        text: TextClassifier,
        tune: bool,
    ) -> Self:
        """The summary of no rows. Every column but a text starts as categories with no values."""
        columns = [
            Texts(name=name, kind=kind, settled=True, classifier=text, tune=tune)
            if kind == kinds.TEXT
            else Categories(name=name, kind=kind, settled=kind is not None)
            for name, kind in zip(names, chosen, strict=True)
        ]
        pairs = Pairs.none(0, [1] * (len(names) - chosen.count(kinds.TEXT))) if tree else None
        return cls(np.empty(0), np.empty(0), columns, pairs)

    def after(self, table: list[Cells], batch: Batch) -> Self:
        """With more rows. One of weight 0 leaves no trace, not even a category."""
        if not (kept := batch.weights > 0).all():
            table, batch = [cells.where(kept) for cells in table], batch.where(kept)
        sizes = batch.widened(self.sizes)
        sizes += fitting.counts(batch.classes[:, np.newaxis], sizes.shape, batch.weights)
        if not sizes.any():
            raise ValueError("Every sample weight is zero: give some rows a weight above zero.")
        columns = [
            self._taught(column, cells, batch)
            for column, cells in zip(self._with_kinds(table), table, strict=True)
        ]
        return type(self)(batch.labels, sizes, columns, self._pairs(columns, table, batch))

    def _with_kinds(self, table: list[Cells]) -> list[Column]:
        """The columns, each of the kind that its values so far call for."""
        called_for = [
            None if column.settled else kinds.inferred(column.name, cells, not column.kind)
            for column, cells in zip(self.columns, table, strict=True)
        ]
        if not len(self.labels):
            called_for = kinds.with_constants_settled(called_for, table)
        columns = []
        for column, cells, kind in zip(self.columns, table, called_for, strict=True):
            kind = kinds.widest(column.kind, kind)
            unseen = isinstance(column, Categories) and not column.values
            time = cells.form == "time" if unseen else column.time
            settled = column.settled or kind == kinds.GAUSSIAN or cells.form != "number"
            columns.append(replace(column, kind=kind, settled=settled, time=time))
        return columns

    def _taught(self, column: Column, cells: Cells, batch: Batch) -> Column:
        if isinstance(column, Categories) and column.kind == kinds.GAUSSIAN:
            form = Measurements if self.pairs is None else Bins
            blank = form(name=column.name, kind=column.kind, settled=True, time=column.time)
            return blank.after(cells, batch, earlier=column)
        return column.after(cells, batch)

    def _pairs(self, columns: list[Column], table: list[Cells], batch: Batch) -> Pairs | None:
        if self.pairs is None:
            return None
        changes = [
            (old, new)
            for old, new in zip(self.columns, columns, strict=True)
            if isinstance(old, Discrete) and isinstance(new, Discrete)
        ]
        pairs = Pairs.none(len(batch.labels), [len(new.states) for _, new in changes])
        pairs.absorb(self.pairs, batch.moved, [new.moves(old) for old, new in changes])
        pairs.add(codes_of(columns, table), batch.classes, batch.weights)
        return pairs


def codes_of(columns: Sequence[Column], table: list[Cells]) -> NDArray[Any]:
    """The states of the discrete columns, (rows, discrete columns)."""
    codes = [
        column.codes(cells)
        for column, cells in zip(columns, table, strict=True)
        if isinstance(column, Discrete)
    ]
    return np.array(codes).T if codes else np.empty((len(table[0]), 0), np.int8)
