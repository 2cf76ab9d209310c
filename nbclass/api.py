"""Making models from Python, without scikit-learn."""

from collections.abc import Iterable
from typing import Any

from corpora import Corpus

from .features import Scheme
from .labels import Label
from .model import Model
from .training import Recipe, revision
from .training.files import tally_files
from .training.rows import checked
from .training.tally import Tally, tally


def train(
    texts: Iterable[Any] | Corpus,
    labels: Iterable[Label] | None = None,
    sample_weight: Iterable[float] | None = None,
    *,
    features: str = "words",
    event_model: str = "tuned",
    alpha: float = 1.0,
    stem: str | None = None,
    max_features: int | None = None,
    jobs: int | None = None,
) -> Model:
    """Train a model on texts and their labels, or on a `corpora.Corpus`. Both are streamed.

    >>> model = train(["win a prize", "see you at noon"], ["spam", "ham"])
    >>> model.classify("a prize!").label
    'spam'
    >>> import corpora.samples
    >>> train(corpora.read(corpora.samples.TICKETS)).labels
    ['account', 'billing', 'shipping', 'technical']
    """
    recipe = Recipe(Scheme(features, event_model, stem), alpha, max_features)
    counted = _tally(recipe.scheme, texts, labels, sample_weight, jobs)
    return Model(recipe.finish(counted, jobs), jobs)


def merge(models: Iterable[Model]) -> Model:
    """Add up models that were trained apart."""
    return Model(revision.merged([model.learned for model in models]))


def tune(
    model: Model, texts: Iterable[Any] | Corpus, labels: Iterable[Label] | None = None
) -> Model:
    """A model with the same counts, and a tuning refitted on some texts, seen before or not."""
    knowledge = revision.tunable(model.learned)
    sample = _tally(knowledge.scheme, texts, labels, None, model.jobs).sample
    return Model(revision.retuned(knowledge, sample, model.jobs), model.jobs)


def _tally(
    scheme: Scheme,
    texts: Iterable[Any] | Corpus,
    labels: Iterable[Label] | None,
    weights: Iterable[float] | None,
    jobs: int | None,
) -> Tally:
    if isinstance(texts, Corpus):
        if labels is not None or weights is not None:
            raise ValueError("A corpus brings its own labels and has no weights: leave them out.")
        return tally_files(scheme, texts, jobs)
    if labels is None:
        raise ValueError("The texts have no labels: give one each, or pass `corpora.read(path)`.")
    return tally(scheme, checked(texts, labels, weights), jobs)
