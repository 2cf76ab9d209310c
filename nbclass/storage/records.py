"""Knowledge and changes as records: JSON and plain arrays, never code."""

from collections.abc import Iterable
from dataclasses import asdict
from typing import Any

import numpy as np
from numpy.typing import NDArray

from nbclass.counts import Counts
from nbclass.counts.table import Table
from nbclass.features import Scheme
from nbclass.knowledge import Change, Knowledge, Learned
from nbclass.labels import Label, ordered
from nbclass.languages import Languages, Stored
from nbclass.weights import Tempering
from nbclass.weights.tuned import Tuning

from .container import Damaged, Record


def of_knowledge(knowledge: Knowledge) -> Record:
    if isinstance(knowledge, Languages):
        return _of_languages(knowledge)
    assert isinstance(knowledge, Learned)
    learned = knowledge.settle()
    facts, arrays = of_change(Change(learned.settled, learned.words))
    tuning, prior = learned.tuning, learned.class_prior
    facts |= {
        "kind": "counts",
        "alpha": learned.alpha,
        "tempering": tuning.tempering,
        "tuned_on": tuning.documents,
        "biases": [[_plain(label), bias] for label, bias in tuning.biases.items()],
        "class_prior": prior and [[_plain(label), share] for label, share in prior.items()],
    }
    arrays |= {"strengths": tuning.strengths, "taught": np.array(sorted(learned.taught), np.int64)}
    return Record(facts, arrays)


def to_knowledge(record: Record) -> Knowledge:
    facts, arrays = record
    if facts["kind"] == "languages":
        return _to_languages(record)
    if facts["kind"] != "counts":
        raise Damaged("its first record is missing")
    counts, words = to_change(record)
    biases, tempering = dict(facts["biases"]), Tempering(*facts["tempering"])
    tuning = Tuning(arrays["strengths"], biases, tempering, facts["tuned_on"])
    prior = facts["class_prior"] and dict(facts["class_prior"])
    return Learned(
        counts, tuning, words, facts["alpha"], prior, frozenset(arrays["taught"].tolist())
    )


def of_change(change: Change) -> Record:
    spellings = {label: _plain(label) for label in change.counts.labels}
    counts = change.counts.under(ordered(spellings.values()), spellings)
    facts = {
        "kind": "change",
        "scheme": asdict(counts.scheme),
        "labels": counts.labels,
        "pruned": counts.pruned,
        "private": counts.private,
    }
    arrays = {"totals": counts.totals, "sizes": counts.sizes, "words": _joined(change.words)}
    for name, table in (("features", counts.features), ("ledger", counts.ledger)):
        arrays |= {f"{name}.{field}": column for field, column in table._asdict().items()}
    return Record(facts, arrays)


def to_change(record: Record) -> Change:
    facts, arrays = record
    features, ledger = (
        Table(*(arrays[f"{name}.{field}"] for field in Table._fields))
        for name in ("features", "ledger")
    )
    counts = Counts(
        Scheme(**facts["scheme"]),
        tuple(facts["labels"]),
        features,
        ledger,
        arrays["totals"],
        arrays["sizes"],
        facts["pruned"],
        facts["private"],
    )
    return Change(counts, _separated(arrays["words"]))


def _of_languages(languages: Languages) -> Record:
    arrays: dict[str, NDArray[Any]] = {"odds": languages.odds, "floors": languages.floors}
    arrays["words"] = _joined(languages.words)
    for name, table in (("known", languages.known), ("ngrams", languages.ngrams)):
        arrays |= {f"{name}.{field}": column for field, column in table._asdict().items()}
    return Record({"kind": "languages", "labels": languages.labels}, arrays)


def _to_languages(record: Record) -> Languages:
    facts, arrays = record
    known, ngrams = (
        Stored(*(arrays[f"{name}.{field}"] for field in Stored._fields))
        for name in ("known", "ngrams")
    )
    labels, words = tuple(facts["labels"]), _separated(arrays["words"])
    return Languages(labels, arrays["odds"], known, arrays["floors"], ngrams, words)


def _plain(label: Label) -> Label:
    """JSON keeps strings, numbers and booleans. Any other label is stored as it prints."""
    return label if isinstance(label, str | int | float) else str(label)


def _joined(words: Iterable[str]) -> NDArray[Any]:
    return np.frombuffer("\n".join(sorted(words)).encode(), np.uint8)


def _separated(joined: NDArray[Any]) -> frozenset[str]:
    return frozenset(joined.tobytes().decode().splitlines())
