"""The rule that gives a column its kind. It looks at values, so that a gap never changes it."""

from collections.abc import Hashable, Mapping, Sequence

import numpy as np

from bncore.errors import unknown

from .cells import LARGEST_CODE, Cells, is_code

# Columns of numbers go through the first three in order, as their values outgrow each.
KINDS = BINARY, CATEGORICAL, GAUSSIAN, TEXT = "binary", "categorical", "gaussian", "text"
Kinds = str | Mapping[Hashable, str] | Sequence[str | None] | None

# Strings are no categories if so many of them differ. Of 5,574 public text messages, 93% do.
NEARLY_UNIQUE = 0.8
ENOUGH_STRINGS = 20  # fewer may all differ by chance, which tells nothing unless they are sentences
SENTENCE_WORDS = 4


def chosen(kinds: Kinds, names: Sequence[Hashable]) -> list[str | None]:
    """The kind that the user set for each column, if any."""
    listed: list[str | None]
    if kinds is None or isinstance(kinds, str):
        listed = [kinds] * len(names)
    elif isinstance(kinds, Mapping):
        for name in kinds.keys() - set(names):
            raise unknown("column", name, names, " for `kinds` to set")
        listed = [kinds.get(name) for name in names]
    elif len(listed := list(kinds)) != len(names):
        raise ValueError(f"kinds lists {len(listed)} columns, but the table has {len(names)}.")
    for kind in listed:
        if kind is not None and kind not in KINDS:
            raise unknown("kind", kind, KINDS)
    return listed


def inferred(name: Hashable, cells: Cells, first: bool) -> str | None:
    """The kind that some cells call for, or None if they are all gaps of no telling dtype."""
    match cells.form:
        case "boolean":
            return BINARY
        case "time":
            return GAUSSIAN
        case "category" | "other":
            if first:
                _refuse_unique(name, cells)
            return CATEGORICAL
    if cells.codes is None:
        numbers = cells.numbers(name, time=False)
        if ((np.abs(numbers) > LARGEST_CODE) | (np.floor(numbers) < numbers)).any():
            return GAUSSIAN
    if not cells.occurring:
        return None
    if not all(map(is_code, cells.occurring)):
        return GAUSSIAN
    return BINARY if set(cells.occurring) <= {0, 1} else CATEGORICAL


def widest(*kinds: str | None) -> str | None:
    """The kind that can hold the values of all these."""
    return max(filter(None, kinds), key=KINDS.index, default=None)


def with_constants_settled(kinds: list[str | None], columns: list[Cells]) -> list[str | None]:
    """A column of one small number could be of any kind, so it follows the other numbers."""
    numeric = [j for j, cells in enumerate(columns) if cells.form == "number" and kinds[j]]
    constant = {j for j in numeric if kinds[j] != GAUSSIAN and len(columns[j].occurring) == 1}
    others = widest(*(kinds[j] for j in numeric if j not in constant))
    return [widest(kind, others) if j in constant else kind for j, kind in enumerate(kinds)]


def _refuse_unique(name: Hashable, cells: Cells) -> None:
    values, codes = cells.levels
    filled = cells.mapped([value != "" for value in values], False, bool).sum()
    strings = [value for value in cells.occurring if isinstance(value, str) and value]
    if len(strings) > max(NEARLY_UNIQUE * filled, 2) and (
        filled >= ENOUGH_STRINGS or np.mean([len(s.split()) for s in strings]) >= SENTENCE_WORDS
    ):
        raise ValueError(
            f"Column {name!r} has {len(strings):,} different strings in {len(codes):,} rows, too "
            f"many to be categories: drop it, or set kinds={{{name!r}: 'text'}} (or 'categorical')."
        )
