"""A model as an nltk classifier."""

from collections.abc import Mapping, Sequence
from typing import Any

from nltk.classify.api import ClassifierI
from nltk.probability import DictionaryProbDist

from nbclass.labels import Label
from nbclass.model import Model

Featureset = str | Sequence[str] | Mapping[str, Any]


class NltkClassifier(ClassifierI):  # type: ignore[misc]
    """Takes a text, a list of its tokens, or a bag of words such as `{"free": True}`.

    >>> from nbclass import train
    >>> classifier = NltkClassifier(train(["win a prize", "see you at noon"], ["spam", "ham"]))
    >>> classifier.classify({"prize": True, "noon": False})
    'spam'
    """

    def __init__(self, model: Model) -> None:
        self.model = model

    def labels(self) -> list[Label]:
        return self.model.labels

    def classify_many(self, featuresets: Sequence[Featureset]) -> list[Label]:
        return self.model.predict(map(_text, featuresets))

    def prob_classify_many(self, featuresets: Sequence[Featureset]) -> list[DictionaryProbDist]:
        rows = self.model.predict_proba(map(_text, featuresets)).tolist()
        return [DictionaryProbDist(dict(zip(self.labels(), row, strict=True))) for row in rows]


def _text(featureset: Featureset) -> str:
    if isinstance(featureset, Mapping):
        featureset = [word for word, present in featureset.items() if present]
    return featureset if isinstance(featureset, str) else " ".join(featureset)
