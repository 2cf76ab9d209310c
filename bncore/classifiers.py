"""Networks that classify: a class, discrete features in a star or a tree, and soft evidence."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from bncore import star
from bncore.chow_liu import Pairs, spanning_tree
from bncore.fitting import dirichlet
from bncore.network import Network
from bncore.node import Name, Node, State
from bncore.shrinkage import shrunk
from bncore.tables import MISSING, Floats, log


@dataclass(frozen=True, eq=False)
class Classifier:
    """Rows are codes, (rows, features), with `MISSING` for whatever is to be summed out."""

    prior: Floats  # (K,)
    tables: Sequence[Floats]  # each (K, states), or (K, the parent's states, states)
    parents: Sequence[int | None]  # each feature's parent besides the class

    @classmethod
    def naive(cls, prior: Floats, counts: Sequence[Floats], pseudo_count: float) -> Self:
        """A star, from each feature's counts, (K, states)."""
        return cls(prior, [dirichlet(c, pseudo_count) for c in counts], [None] * len(counts))

    @classmethod
    def augmented(
        cls, prior: Floats, counts: Sequence[Floats], pairs: Pairs, pseudo_count: float
    ) -> Self:
        """Chow and Liu's tree, from the counts of each feature and of each pair."""
        parents, alone = spanning_tree(pairs.information()), cls.naive(prior, counts, pseudo_count)
        tables = [
            alone.tables[child]
            if parent is None
            else shrunk(
                pairs.between(parent, child), counts[child], alone.tables[parent], pseudo_count
            )
            for child, parent in enumerate(parents)
        ]
        return cls(prior, tables, parents)

    def __getstate__(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in self.__dataclass_fields__}

    def log_likelihoods(self, codes: NDArray[Any]) -> Floats:
        """ln P(row | class), (rows, K), less a term that is the same for every class."""
        if self._is_star:
            return self._star.log_likelihoods(codes)
        return log(self._even.query_many(0, _with_class(codes, MISSING)))

    def log_posterior(self, log_likelihoods: Floats) -> Floats:
        """ln P(class | row), given `log_likelihoods` and any other evidence added to them."""
        return star.log_posterior(log(self.prior), log_likelihoods)

    def posterior(self, log_likelihoods: Floats) -> Floats:
        """P(class | row), given `log_likelihoods` and any other evidence added to them."""
        return star.posterior(log(self.prior), log_likelihoods)

    def table_given(self, feature: int, row: NDArray[Any]) -> Floats:
        """P(feature | class, row), (K, states), for a feature that the row lacks."""
        if self._is_star:
            return self.tables[feature]
        classes = np.arange(len(self.prior))
        rows = _with_class(np.tile(row, (len(classes), 1)), classes)
        return self._even.query_many(feature + 1, rows)

    def network(
        self,
        root: Name,
        classes: Sequence[State],
        features: Sequence[tuple[Name, Sequence[State]]],
    ) -> Network:
        """The same distribution as a `Network`, given each feature's name and states."""
        nodes = [
            Node(name, states, table, [root] if parent is None else [root, features[parent][0]])
            for (name, states), table, parent in zip(
                features, self.tables, self.parents, strict=True
            )
        ]
        return Network([Node(root, classes, self.prior), *nodes])

    @cached_property
    def _is_star(self) -> bool:
        return all(parent is None for parent in self.parents)

    @cached_property
    def _star(self) -> star.Star:
        return star.Star.from_tables(self.prior, self.tables)

    @cached_property
    def _even(self) -> Network:
        """With numbers for names, and a flat prior, under which a posterior is a likelihood."""
        flat = Classifier(np.full(len(self.prior), 1 / len(self.prior)), self.tables, self.parents)
        features = [(j + 1, range(table.shape[-1])) for j, table in enumerate(self.tables)]
        return flat.network(0, range(len(self.prior)), features)


def information(belief: Floats, table: Floats) -> float:
    """The bits that a feature, P(state | class), is expected to tell about an uncertain class."""
    return star.Star.from_tables(belief, [table]).information([MISSING]).item()


def _with_class(codes: NDArray[Any], classes: Any) -> NDArray[np.int32]:
    rows = np.empty((len(codes), codes.shape[1] + 1), np.int32)
    rows[:, 0], rows[:, 1:] = classes, codes
    return rows
