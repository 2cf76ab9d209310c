"""Tables with missing values. These modules turn cells into codes and numbers for `bncore`."""

from .estimator import NaiveBayes, Suggestion

__all__ = ["NaiveBayes", "Suggestion"]
