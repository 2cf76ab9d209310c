"""Labels: any hashable values, kept in one order so that equal counts are equal arrays."""

from collections.abc import Hashable, Iterable, Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .errors import ModelError
from .features.texts import each_of

Label = Hashable

LABELS_LISTED = 30


def as_labels(values: Iterable[Any], texts: int) -> list[Label]:
    """Check the labels of so many texts."""
    labels = list(each_of(values, "labels"))
    if len(labels) != texts:
        raise ValueError(f"There are {texts:,} texts but {len(labels):,} labels: give one each.")
    try:
        plain = {label: _plain(label) for label in set(labels)}
    except TypeError:
        raise ValueError("Each text takes one label, such as a string, not a list.") from None
    return [plain[label] for label in labels]


def _plain(label: Label) -> Label:
    if label is None or type(label).__name__ == "NAType" or label != label:
        raise ValueError("A label is missing (None or NaN): drop that row, or label it.")
    return label.item() if isinstance(label, np.generic) else label


def ordered(labels: Iterable[Label]) -> tuple[Label, ...]:
    """The distinct labels in their own order, or by how they print if they have none."""
    distinct: set[Any] = set(labels)
    try:
        return tuple(sorted(distinct))
    except TypeError:
        return tuple(sorted(distinct, key=repr))


def positions(labels: Iterable[Label], among: Sequence[Label]) -> NDArray[np.int32]:
    """Where each label stands among some that include it."""
    place = {label: i for i, label in enumerate(among)}
    return np.fromiter(map(place.__getitem__, labels), np.int32)


def respelt(labels: Iterable[Label], known: Sequence[Label]) -> list[Label]:
    """Labels as a model spells them, so that "1" from a file is its 1, and "Spam" its "spam"."""
    labels, exact = list(labels), set(known)
    if exact.issuperset(labels):
        return labels
    from corpora import label_key

    spelling = {label_key(str(label)): label for label in known}
    return [x if x in exact else spelling.get(label_key(str(x)), x) for x in labels]


def located(labels: Iterable[Label], known: Sequence[Label]) -> NDArray[np.int32]:
    """Where labels that a user named stand among a model's."""
    try:
        return positions(respelt(labels, known), known)
    except KeyError as error:
        listed = ", ".join(map(str, known[:LABELS_LISTED])) + ", ..." * (len(known) > LABELS_LISTED)
        raise ModelError(f"The model has no label {error}: choose from {listed}.") from None


def checked_prior(
    given: Sequence[float] | Mapping[Label, float] | None, labels: Sequence[Label]
) -> dict[Label, float] | None:
    """A user's `class_prior`, listed or by label, as shares in the order of `labels`."""
    if given is None:
        return None
    if isinstance(given, Mapping):
        given = [s for _, s in sorted(zip(located(given, labels), given.values(), strict=True))]
    shares = np.array(given, np.float64)
    if shares.shape != (len(labels),) or not (shares >= 0).all() or not 0 < shares.sum() < np.inf:
        raise ValueError(f"class_prior needs a probability for each of the {len(labels)} labels.")
    return dict(zip(labels, (shares / shares.sum()).tolist(), strict=True))
