"""New knowledge from old: merged, or refitted."""

from collections.abc import Sequence
from dataclasses import replace

from nbclass import tuning
from nbclass.counts import Counts
from nbclass.errors import ModelError
from nbclass.knowledge import Learned
from nbclass.labels import ordered, respelt
from nbclass.tuning.sample import Sample


def merged(parts: Sequence[Learned]) -> Learned:
    """The sum of models that were trained apart, with the tuning that was fitted on the most."""
    if not parts:
        raise ModelError("There are no models to merge: name some.")
    heir = max(parts, key=lambda part: (part.tuning.documents, part.sizes.sum()))
    # One file's "Spam" is another's "spam", as they would be in training on both.
    known, counts = list(heir.labels), []
    for part in parts:
        labels = respelt(part.labels, known)
        names = {old: new for old, new in zip(part.labels, labels, strict=True) if old != new}
        counts.append(part.counts.under(ordered(labels), names).trimmed())
        known = list({*known, *labels})
    return replace(
        heir,
        settled=Counts.sum(counts),
        recent=None,
        words=frozenset().union(*(part.words for part in parts)),
        taught=frozenset().union(*(part.taught for part in parts)),
    )


def tunable(knowledge: Learned) -> Learned:
    """Check, before any documents are read, that there is a tuning to refit."""
    if not knowledge.scheme.tuned:
        raise ModelError(f"A {knowledge.scheme.event_model} model has no tuning to refit.")
    if len(knowledge.labels) < 2:
        raise ModelError("The model has fewer than two labels: teach it more with `learn` first.")
    return knowledge


def retuned(knowledge: Learned, sample: Sample, jobs: int | None = None) -> Learned:
    """The same counts, with a tuning fitted on a sample of documents, seen before or not."""
    labels = list(set(sample.labels))
    if len(labels) < 2:
        raise ModelError("Tuning needs documents of two labels or more: add a source.")
    knowledge = knowledge.settle()
    sample = sample.renamed(dict(zip(labels, respelt(labels, knowledge.labels), strict=True)))
    return replace(knowledge, tuning=tuning.tune(knowledge.counts, sample, jobs)[1])
