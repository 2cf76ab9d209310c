"""What is known of one column of each kind. Learning gives a new column; none ever changes."""

from collections.abc import Hashable
from copy import copy
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import pairwise
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from bncore import fitting
from bncore.binning import FEWEST_BINS, binned, quantile_cuts
from bncore.gaussian import moments_after
from bncore.tables import MISSING, Floats, Ints
from nbclass.estimators.text import TextClassifier
from nbclass.labels import ordered, positions

from .cells import CODES, LARGEST_CODE, Cells
from .kinds import BINARY
from .reading import Batch

NO_VALUE = "<none>"  # the one state of a column that has been empty so far


@dataclass(frozen=True, eq=False, kw_only=True)
class Column:
    name: Hashable
    kind: str | None = None  # None until a cell has called for one
    settled: bool = False  # whether the kind holds whatever values come
    time: bool = False

    def after(self, cells: Cells, batch: Batch) -> Self:
        """The column once it has learnt some rows."""
        raise NotImplementedError


@dataclass(frozen=True, eq=False, kw_only=True)
class Discrete(Column):
    """A variable of the network."""

    counts: Floats = field(default_factory=lambda: np.zeros((0, 1)))  # (K, states)
    values: tuple[Any, ...] = ()  # the distinct ones so far, in order

    @property
    def states(self) -> tuple[Any, ...]:
        raise NotImplementedError

    @property
    def points(self) -> Floats:
        """The number that each state stands for."""
        return np.array(self.states if self.values else [0], np.float64)

    def codes(self, cells: Cells) -> NDArray[Any]:
        """Each row's state, which is `MISSING` for a gap or a value never seen."""
        raise NotImplementedError

    def moves(self, earlier: "Discrete") -> Ints:
        """The state that each state of an earlier form of this column has become."""
        raise NotImplementedError

    def _counted(self, earlier: "Discrete", cells: Cells, batch: Batch) -> Self:
        rows = np.array([batch.classes, self.codes(cells)]).T
        counts = fitting.counts(rows, (len(batch.labels), len(self.states)), batch.weights)
        np.add.at(counts, (batch.moved[:, None], self.moves(earlier)), earlier.counts)
        return replace(self, counts=counts)


@dataclass(frozen=True, eq=False, kw_only=True)
class Categories(Discrete):
    """A categorical or binary column."""

    numbered: bool = True  # whether every cell so far was a plain number

    @cached_property
    def states(self) -> tuple[Any, ...]:
        values = self.values
        if self._is_flag:
            return (0, 1) if self.numbered else (False, True)
        if not values:
            return (NO_VALUE,)
        # As for scikit-learn, codes run from 0: one that is skipped takes its share of smoothing.
        dense = (
            self.numbered and values[0] >= 0 and values[-1] <= max(LARGEST_CODE, 2 * len(values))
        )
        if dense and self.kind != BINARY and all(value == int(value) for value in values):
            return tuple(range(int(values[-1]) + 1))
        return values

    @property
    def _is_flag(self) -> bool:
        return self.kind == BINARY and set(self.values) <= {0, 1}

    @cached_property
    def _places(self) -> dict[Any, int]:
        """The code of each value seen. A file may give "1" for what was learnt as 1."""
        known = set(self.states if self._is_flag else self.values)
        places = {state: code for code, state in enumerate(self.states) if state in known}
        return {str(state): code for state, code in places.items()} | places

    def _code(self, value: Any) -> int:
        code = self._places.get(value)
        return self._places.get(str(value), MISSING) if code is None else code

    def codes(self, cells: Cells) -> NDArray[Any]:
        narrowest = np.int8 if len(self.states) < 128 else np.int32
        if cells.values is CODES and narrowest is np.int8:
            return np.frombuffer(cells.levels[1].tobytes().translate(self._translation), np.int8)
        return cells.mapped(map(self._code, cells.levels[0]), MISSING, narrowest)

    @cached_property
    def _translation(self) -> bytes:
        """The state for each place in `CODES`. Bytes are mapped faster than numpy indexes."""
        return np.array([*map(self._code, CODES.tolist())], np.int8).tobytes().ljust(256, b"\xff")

    def moves(self, earlier: Discrete) -> Ints:
        return np.array([max(self._code(state), 0) for state in earlier.states])

    def after(self, cells: Cells, batch: Batch) -> Self:
        new = [v for v in cells.occurring if not isinstance(v, str) or v not in self._places]
        values = ordered([*self.values, *new])
        if self.kind == BINARY and len(values) > 2:
            raise ValueError(
                f"Column {self.name!r} is binary but has {len(values):,} values: compare it with "
                "a threshold, or make it categorical."
            )
        numbered = self.numbered and cells.form == "number"
        return replace(self, values=values, numbered=numbered)._counted(self, cells, batch)


@dataclass(frozen=True, eq=False, kw_only=True)
class Bins(Discrete):
    """Measurements in a tree. The cuts move only while each value has a bin to itself."""

    cuts: Floats = field(default_factory=lambda: np.empty(0))
    final: bool = False

    @cached_property
    def states(self) -> tuple[str, ...]:
        spellings = ([f"{cut:.{digits}g}" for cut in self.cuts] for digits in range(6, 18))
        cuts = next(cuts for cuts in spellings if len(set(cuts)) == len(cuts))
        return tuple(f"{low}..{high}" for low, high in pairwise(["-inf", *cuts, "inf"]))

    @property
    def points(self) -> Floats:
        return np.array(self.values or [0], np.float64)

    def codes(self, cells: Cells) -> NDArray[Any]:
        return binned(cells.numbers(self.name, self.time), self.cuts).astype(np.int8)

    def moves(self, earlier: Discrete) -> Ints:
        if isinstance(earlier, Bins) and earlier.final:
            return np.arange(len(self.states))
        return binned(earlier.points, self.cuts)

    def after(self, cells: Cells, batch: Batch, earlier: Discrete | None = None) -> Self:
        earlier = earlier or self
        if self.final:
            return self._counted(earlier, cells, batch)
        numbers = np.append(earlier.points, cells.numbers(self.name, self.time))
        weights = np.append(earlier.counts.sum(axis=0), batch.weights)
        kept = (weights > 0) & ~np.isnan(numbers)
        distinct = np.unique(numbers[kept])
        final = len(distinct) > FEWEST_BINS
        values = () if final else tuple(distinct.tolist())
        cuts = quantile_cuts(numbers[kept], weights[kept])
        return replace(self, values=values, cuts=cuts, final=final)._counted(earlier, cells, batch)


@dataclass(frozen=True, eq=False, kw_only=True)
class Measurements(Column):
    """A Gaussian column of a star."""

    moments: Floats = field(default_factory=lambda: np.zeros((0, 3)))

    def after(self, cells: Cells, batch: Batch, earlier: Discrete | None = None) -> Self:
        moments = batch.widened(self.moments) if earlier is None else _moments(earlier, batch)
        numbers = cells.numbers(self.name, self.time)
        return replace(self, moments=moments_after(moments, numbers, batch.classes, batch.weights))


def _moments(column: Discrete, batch: Batch) -> Floats:
    """The moments of numbers that were taken for codes."""
    counts = batch.widened(column.counts)
    classes, states = np.nonzero(counts)
    blank = np.zeros((len(counts), 3))
    return moments_after(blank, column.points[states], classes, counts[classes, states])


@dataclass(frozen=True, eq=False, kw_only=True)
class Texts(Column):
    """A text column, learnt from the rows that have a text."""

    classifier: TextClassifier
    tune: bool  # whether the first batch is all that there is, and so worth tuning on

    def after(self, cells: Cells, batch: Batch) -> Self:
        rows, texts = self._present(cells)
        if not texts:
            return self
        labels, classifier = batch.labels[batch.classes[rows]], copy(self.classifier)
        whole = self.tune and len(np.unique(batch.classes[rows])) > 1
        learn = classifier.fit if whole else classifier.partial_fit
        learn(texts, labels, sample_weight=batch.weights[rows])
        return replace(self, classifier=classifier, tune=False)

    def observe(self, cells: Cells, labels: NDArray[Any], log_likelihoods: Floats) -> None:
        """Add ln P(text | class) / P(text), which is 0 for a class that never came with a text."""
        rows, texts = self._present(cells)
        if texts and hasattr(self.classifier, "model_"):
            model = self.classifier.model_
            ratios = model.predict_log_proba(texts) - model.knowledge.log_prior
            block: Any = np.ix_(rows, positions(model.labels, labels.tolist()))
            log_likelihoods[block] += ratios

    def _present(self, cells: Cells) -> tuple[NDArray[np.intp], list[str]]:
        # A reader makes a number of a message that is only digits.
        texts = [str(value) for value in cells.levels[0]]
        (rows,) = cells.mapped([bool(text.strip()) for text in texts], False, bool).nonzero()
        return rows, [texts[code] for code in cells.levels[1][rows].tolist()]
