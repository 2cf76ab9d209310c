"""A naive Bayes text classifier on an exact Bayesian-network core."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from .errors import ModelError, ModelFileError, UnknownWordWarning

if TYPE_CHECKING:
    from .api import merge, train, tune
    from .estimators.nltk import NltkClassifier
    from .estimators.tables import NaiveBayes
    from .estimators.text import TextClassifier
    from .model import Model
    from .storage import ModelFile, load

__all__ = [
    "Model",
    "ModelError",
    "ModelFile",
    "ModelFileError",
    "NaiveBayes",
    "NltkClassifier",
    "TextClassifier",
    "UnknownWordWarning",
    "load",
    "merge",
    "train",
    "tune",
]

# Each is imported on first use: scikit-learn and nltk take longer to load than a text to classify.
_HOMES = {
    "Model": "model",
    "ModelFile": "storage",
    "NaiveBayes": "estimators.tables",
    "NltkClassifier": "estimators.nltk",
    "TextClassifier": "estimators.text",
    "load": "storage",
    "merge": "api",
    "train": "api",
    "tune": "api",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'nbclass' has no attribute {name!r}")
    return getattr(import_module(f"nbclass.{_HOMES[name]}"), name)
