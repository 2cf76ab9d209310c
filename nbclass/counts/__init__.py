"""Counts, the truth from which all else is derived.

They are integers and every document counts, so learning adds, forgetting subtracts, and shards
that were counted apart sum to the same arrays in any order.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from numpy.typing import NDArray

from nbclass.errors import ModelError
from nbclass.features import Scheme
from nbclass.features.keys import GROUP, GROUPS
from nbclass.features.texts import Structured, Text
from nbclass.labels import Label, ordered, positions

from .counting import Documents, entries
from .table import Integers, Table

ONE = 1 << 20  # the weight of one document; `sample_weight` is rounded to these units


@dataclass(frozen=True, eq=False)
class Counts:
    """What some labelled documents add up to."""

    scheme: Scheme
    labels: tuple[Label, ...]
    features: Table
    # The documents, by digest. Its mass is their weight with any that tuning added, so the ledger
    # tells exactly what to subtract to forget one, or to leave it out.
    ledger: Table
    # (2, GROUPS, labels) the features' mass, then their documents. As floats they cannot overflow,
    # and they are still exact unless sample weights were fractions.
    totals: NDArray[np.float64]
    sizes: Integers  # (labels,) the ledger's documents
    pruned: bool = False  # features were dropped, so nothing can be subtracted exactly
    private: bool = False  # some of the documents were mail

    @classmethod
    def none(cls, scheme: Scheme, labels: tuple[Label, ...] = ()) -> Self:
        totals, sizes = np.zeros((2, GROUPS, len(labels))), np.zeros(len(labels), np.int64)
        return cls(scheme, labels, Table.blank(), Table.blank(), totals, sizes)

    @classmethod
    def sum(cls, parts: Sequence[Self]) -> Self:
        """The counts of all the parts' documents together."""
        scheme = parts[0].scheme
        for other in {part.scheme for part in parts} - {scheme}:
            raise ModelError(f"The features differ ({scheme.contrast(other)}): train them alike.")
        # The totals bound every entry, so the entries are looked at only if those are huge.
        huge = sum(part.totals.sum() for part in parts) >= 2**63
        if huge and sum(int(part.features.mass.max(initial=0)) for part in parts) >= 2**63:
            raise ModelError("The sum is more than can be counted exactly: use smaller weights.")
        labels = ordered(label for part in parts for label in part.labels)
        parts = [part.under(labels) for part in parts]
        return cls(
            scheme,
            labels,
            Table.sum([part.features for part in parts]),
            Table.sum([part.ledger for part in parts]),
            np.sum([part.totals for part in parts], axis=0),
            np.sum([part.sizes for part in parts], axis=0),
            any(part.pruned for part in parts),
            any(part.private for part in parts),
        )

    @property
    def documents(self) -> float:
        return float(self.sizes.sum() / ONE)

    def holding(self, features: Table, ledger: Table) -> Self:
        """Counts like these with other tables, and the totals that go with them."""
        cells = (features.keys & GROUP) * len(self.labels) + features.labels
        columns = [np.bincount(cells, column, GROUPS * len(self.labels)) for column in features[2:]]
        totals, sizes = np.array(columns, np.float64), np.zeros_like(self.sizes)
        np.add.at(sizes, ledger.labels, ledger.documents)
        totals = totals.reshape(self.totals.shape)
        return replace(self, features=features, ledger=ledger, totals=totals, sizes=sizes)

    def under(self, labels: tuple[Label, ...], names: Mapping[Label, Label] | None = None) -> Self:
        """The same counts under another list of labels, after renaming any in `names`."""
        if labels == self.labels and not names:
            return self
        numbers = positions(((names or {}).get(label, label) for label in self.labels), labels)
        totals, sizes = np.zeros((2, GROUPS, len(labels))), np.zeros(len(labels), np.int64)
        np.add.at(totals.T, numbers, self.totals.T)
        np.add.at(sizes, numbers, self.sizes)
        features, ledger = self.features.renumbered(numbers), self.ledger.renumbered(numbers)
        return replace(
            self, labels=labels, features=features, ledger=ledger, totals=totals, sizes=sizes
        )

    def trimmed(self) -> Self:
        """Without the labels whose every document has been forgotten."""
        kept = self.sizes > 0
        if kept.all():
            return self
        numbers = np.cumsum(kept, dtype=np.int32) - np.int32(1)
        return replace(
            self,
            labels=tuple(label for label, keep in zip(self.labels, kept, strict=True) if keep),
            features=self.features._replace(labels=numbers[self.features.labels]),
            ledger=self.ledger._replace(labels=numbers[self.ledger.labels]),
            totals=np.ascontiguousarray(self.totals[:, :, kept]),
            sizes=self.sizes[kept],
        )

    def only(self, keys: Integers) -> Self:
        """The part that weighs some features and knows some digests. The totals stay whole."""
        return replace(self, features=self.features.only(keys), ledger=self.ledger.only(keys))

    def keeping(self, most: int, merits: NDArray[np.float64] | Integers) -> Self:
        """Only so many features, those of the highest merit, given one for each."""
        if len(merits) <= most:
            return self
        kept = np.zeros(len(merits), np.bool_)
        kept[np.argsort(-merits, kind="stable")[:most]] = True
        features = self.features.where(np.repeat(kept, np.diff(self.features.rows())))
        return replace(self.holding(features, self.ledger), pruned=True)


def count(
    scheme: Scheme,
    texts: Sequence[Text],
    labels: Sequence[Label],
    weights: Integers | None = None,
    mass: Integers | None = None,
) -> tuple[Counts, Integers]:
    """The counts of some checked texts, and the digest of each.

    `weights` are in units of `ONE`, and negative to subtract. `mass` is the same unless given.
    """
    if not texts:
        return Counts.none(scheme), np.empty(0, np.int64)
    known = ordered(labels)
    numbers = positions(labels, known)
    weights = np.full(len(texts), ONE) if weights is None else weights
    mass = weights if mass is None else mass

    order = np.argsort(numbers, kind="stable")  # tables are made fastest from labels in order
    documents = Documents(numbers[order], mass[order], weights[order])
    digests = np.empty(len(texts), np.int64)
    found, digests[order] = entries(scheme, [texts[i] for i in order.tolist()], documents)
    features, ledger = Table.of(*found), Table.of(digests, numbers, mass, weights)
    counts = Counts.none(scheme, known).holding(features, ledger)
    return replace(counts, private=Structured in map(type, texts)), digests
