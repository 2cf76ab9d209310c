"""Making models from Python, without scikit-learn."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

from . import revision, training
from .features import Scheme
from .labels import Label
from .model import Model


def train(
    texts: Iterable[Any],
    labels: Iterable[Label],
    sample_weight: Iterable[float] | None = None,
    *,
    features: str = "words",
    event_model: str = "tuned",
    alpha: float = 1.0,
    stem: str | None = None,
    jobs: int | None = None,
) -> Model:
    """Train a model. Generators are streamed.

    >>> model = train(["win a prize", "see you at noon"], ["spam", "ham"])
    >>> model.classify("a prize!").label
    'spam'
    """
    shards = training.shards(texts, labels, sample_weight)
    tally = training.tally(Scheme(features, event_model, stem), shards, jobs)
    return Model(replace(training.finish(tally, jobs), alpha=alpha), jobs)


def merge(models: Iterable[Model]) -> Model:
    """Add up models that were trained apart."""
    return Model(revision.merged([model.learned for model in models]))


def tune(model: Model, texts: Iterable[Any], labels: Iterable[Label]) -> Model:
    """A model with the same counts, and a tuning refitted on some texts, seen before or not."""
    tally = training.tally(model.learned.scheme, training.shards(texts, labels), model.jobs)
    return Model(revision.retuned(model.learned, tally.sample, model.jobs), model.jobs)
