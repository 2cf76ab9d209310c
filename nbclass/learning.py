"""Learning and forgetting single documents, exactly. The ledger says what each one added."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from . import names
from .counts import Counts, count
from .counts.counting import digests_of
from .errors import ModelError
from .features.texts import Text
from .knowledge import Change, Learned
from .labels import Label, respelt


class Outcome(NamedTuple):
    """How many documents were affected in each way."""

    learned: int = 0
    moved: int = 0  # from another label
    forgotten: int = 0
    unchanged: int = 0  # already known under that label, or never known at all


def lesson(
    knowledge: Learned, texts: Sequence[Text], labels: Sequence[Label] | None
) -> tuple[Change | None, Outcome]:
    """The change after which each text is held under its label alone, or not at all.

    Texts with the same features are one document. If it comes twice, its last label holds.
    """
    scheme = knowledge.scheme
    wanted = [None] * len(texts) if labels is None else respelt(labels, knowledge.labels)
    digests = digests_of(scheme, texts)
    last = dict(zip(digests.tolist(), range(len(texts)), strict=True))

    held = knowledge.only(digests).ledger
    owners = [last[digest] for digest in held.keys.tolist()]
    held_labels = [knowledge.labels[label] for label in held.labels]
    right = {i for i, label in zip(owners, held_labels, strict=True) if label == wanted[i]}
    wrong = np.flatnonzero(
        [label != wanted[i] for i, label in zip(owners, held_labels, strict=True)]
    )
    added = [i for i in last.values() if i not in right and wanted[i] is not None]
    removed = {owners[entry] for entry in wrong}
    if removed and knowledge.settled.pruned:
        raise ModelError(
            "This model's features were pruned, so it cannot take a document back exactly: "
            "train it again without that document."
        )

    affected = removed.union(added)
    outcome = Outcome(unchanged=len(texts) - len(affected))
    if not affected:
        return None, outcome
    out = held.where(wrong).negated()
    taken, _ = count(
        scheme,
        [texts[owners[e]] for e in wrong],
        [held_labels[e] for e in wrong],
        out.documents,
        out.mass,
    )
    given, _ = count(scheme, [texts[i] for i in added], [wanted[i] for i in added])
    counts = Counts.sum([taken, given])
    if labels is None:
        return Change(counts), outcome._replace(forgotten=len(removed))
    words = names.words_in(texts, *knowledge.parts, counts)
    outcome = outcome._replace(learned=len(affected - removed), moved=len(removed))
    return Change(counts, frozenset(words - knowledge.words)), outcome
