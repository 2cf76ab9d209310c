"""A bounded sample of a corpus that depends on neither its order nor how it was split."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple, Self

import numpy as np

from nbclass.counts.table import Integers
from nbclass.features.keys import MASK
from nbclass.features.texts import Text
from nbclass.labels import Label

# A corpus up to this size is tuned on whole. A text is charged for its bookkeeping too.
CHARACTERS = 48_000_000
OVERHEAD = 400


class Sample(NamedTuple):
    """The documents whose digests lie below a cutoff, in order of digest."""

    digests: Integers
    lengths: Integers
    texts: list[Text]
    labels: list[Label]
    cutoff: int = MASK

    @classmethod
    def of(
        cls, digests: Integers, texts: Sequence[Text], labels: Sequence[Label], cutoff: int = MASK
    ) -> Self:
        """Sample some documents. `cutoff` saves keeping those that are known to be left out."""
        lengths = np.fromiter(map(len, texts), np.int64, len(texts))
        return cls(digests, lengths, list(texts), list(labels), cutoff)._bounded()

    @classmethod
    def sum(cls, parts: Sequence[Self]) -> Self:
        """The sample of all the parts' documents together."""
        if len(parts) == 1:
            return parts[0]
        return cls(
            np.concatenate([part.digests for part in parts]),
            np.concatenate([part.lengths for part in parts]),
            [text for part in parts for text in part.texts],
            [label for part in parts for label in part.labels],
            min(part.cutoff for part in parts),
        )._bounded()

    def renamed(self, names: Mapping[Label, Label]) -> Self:
        return self._replace(labels=[names.get(label, label) for label in self.labels])

    def _bounded(self) -> Self:
        numbers: dict[Label, int] = {}
        labels = np.array([numbers.setdefault(x, len(numbers)) for x in self.labels], np.int64)
        order = np.flatnonzero(self.digests < self.cutoff)
        order = order[
            np.lexsort([column[order] for column in (labels, self.lengths, self.digests)])
        ]
        rows = np.array([self.digests[order], self.lengths[order], labels[order]])
        order = order[np.diff(rows, prepend=-1).any(axis=0)]  # copies take no more room
        over = np.cumsum(self.lengths[order] + OVERHEAD) > CHARACTERS
        cutoff = int(self.digests[order[over][0]]) if over.any() else self.cutoff
        order = order[self.digests[order] < cutoff]
        texts = [self.texts[i] for i in order.tolist()]
        kept = [self.labels[i] for i in order.tolist()]
        return type(self)(self.digests[order], self.lengths[order], texts, kept, cutoff)
