"""The distribution that follows from a summary, and the questions that it answers."""

from collections.abc import Hashable
from typing import Any

import numpy as np

from bncore.classifiers import Classifier, information
from bncore.gaussian import Gaussian, Mixture, pooled
from bncore.network import Network
from bncore.tables import MISSING, Floats
from nbclass.occurrence import ROOT

from .cells import Cells
from .columns import Discrete, Measurements, Texts
from .learning import Summary, codes_of


class TableModel:
    """Discrete columns are variables of the network. The rest are soft evidence on the class."""

    def __init__(self, summary: Summary, prior: Floats, alpha: float, var_smoothing: float) -> None:
        self.summary = summary
        self.discrete = [column for column in summary.columns if isinstance(column, Discrete)]
        counts = [column.counts for column in self.discrete]
        self.classifier = (
            Classifier.naive(prior, counts, alpha)
            if summary.pairs is None
            else Classifier.augmented(prior, counts, summary.pairs, alpha)
        )
        self.gaussians = _gaussians(summary, var_smoothing)

    def log_likelihoods(self, table: list[Cells]) -> Floats:
        """ln P(row | class), (rows, K), less a term that is the same for every class."""
        totals = self.classifier.log_likelihoods(codes_of(self.summary.columns, table))
        for column, cells in zip(self.summary.columns, table, strict=True):
            if isinstance(column, Measurements):
                self.gaussians[column.name].observe(cells.numbers(column.name, column.time), totals)
            elif isinstance(column, Texts):
                column.observe(cells, self.summary.labels, totals)
        return totals

    def belief(self, row: list[Cells]) -> Floats:
        """P(class | row)."""
        return self.classifier.posterior(self.log_likelihoods(row))[0]  # type: ignore[no-any-return]

    def forecast(self, index: int, row: list[Cells], belief: Floats) -> dict[Any, float] | Mixture:
        """The distribution of a column, given the rest of a row and the class's distribution."""
        column, (codes,) = self.summary.columns[index], codes_of(self.summary.columns, row)
        if isinstance(column, Discrete):
            feature = self.discrete.index(column)
            if codes[feature] == MISSING:
                chances = belief @ self.classifier.table_given(feature, codes)
            else:
                chances = (np.arange(len(column.states)) == codes[feature]).astype(np.float64)
            return dict(zip(column.states, chances.tolist(), strict=True))
        if isinstance(column, Texts):
            raise ValueError(f"{column.name!r} is a text, which can be given but not asked for.")
        (value,) = row[index].numbers(column.name, column.time)
        if np.isnan(value):
            return Mixture(belief, *self.gaussians[column.name])
        return Mixture(belief, np.full(len(belief), value), np.zeros(len(belief)))

    def information(self, row: list[Cells], belief: Floats) -> dict[Hashable, float]:
        """The bits that each empty cell of a row, other than a text, would tell about the class."""
        (codes,), bits = codes_of(self.summary.columns, row), {}
        for column, cells in zip(self.summary.columns, row, strict=True):
            if cells.occurring or isinstance(column, Texts):
                continue
            if isinstance(column, Discrete):
                table = self.classifier.table_given(self.discrete.index(column), codes)
            else:
                table = self.gaussians[column.name].table()
            bits[column.name] = information(belief, table)
        return bits

    def network(self) -> Network:
        features = [(column.name, column.states) for column in self.discrete]
        return self.classifier.network(ROOT, self.summary.labels.tolist(), features)


def _gaussians(summary: Summary, var_smoothing: float) -> dict[Hashable, Gaussian]:
    """As for scikit-learn, the widest column sets the floor of all. A time sets only its own."""
    spreads = {c: pooled(c.moments)[1] for c in summary.columns if isinstance(c, Measurements)}
    widest = max((spread for column, spread in spreads.items() if not column.time), default=0)
    return {
        column.name: Gaussian.fit(
            column.moments, summary.sizes, var_smoothing * (spread if column.time else widest)
        )
        for column, spread in spreads.items()
    }
