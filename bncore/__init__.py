"""Discrete Bayesian networks: exact and sampled inference, graph questions, files and pictures."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from bncore.errors import ImpossibleEvidence, NetworkError, TooLarge, UnknownName

if TYPE_CHECKING:
    from bncore import examples
    from bncore.distribution import Distribution
    from bncore.drawing import to_dot, to_svg
    from bncore.fitting import fit
    from bncore.formats import read, write
    from bncore.network import Network
    from bncore.node import Node
    from bncore.rows import Samples
    from bncore.star import Star

__all__ = [
    "Distribution",
    "ImpossibleEvidence",
    "Network",
    "NetworkError",
    "Node",
    "Samples",
    "Star",
    "TooLarge",
    "UnknownName",
    "examples",
    "fit",
    "read",
    "to_dot",
    "to_svg",
    "write",
]

# A name is imported when it is first used, so a classifier that needs only the star starts quickly.
_HOMES = {
    "Distribution": "distribution",
    "Network": "network",
    "Node": "node",
    "Samples": "rows",
    "Star": "star",
    "examples": "examples",
    "fit": "fitting",
    "read": "formats",
    "to_dot": "drawing",
    "to_svg": "drawing",
    "write": "formats",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'bncore' has no attribute {name!r}")
    module = import_module(f"bncore.{_HOMES[name]}")
    return module if name == _HOMES[name] else getattr(module, name)


def __dir__() -> list[str]:
    return __all__
