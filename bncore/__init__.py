"""Discrete Bayesian networks: exact and sampled inference, graph questions, files and pictures."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from bncore.errors import ImpossibleEvidence, NetworkError, TooLarge, UnknownName

if TYPE_CHECKING:
    from bncore.distribution import Distribution
    from bncore.network import Network
    from bncore.node import Node
    from bncore.star import Star

__all__ = [
    "Distribution",
    "ImpossibleEvidence",
    "Network",
    "NetworkError",
    "Node",
    "Star",
    "TooLarge",
    "UnknownName",
]

# A name is imported when it is first used, so a classifier that needs only the star starts quickly.
_HOMES = {"Distribution": "distribution", "Network": "network", "Node": "node", "Star": "star"}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'bncore' has no attribute {name!r}")
    return getattr(import_module(f"bncore.{_HOMES[name]}"), name)
