"""Inference by enumeration: write out the whole joint, and add up. Slow and obvious."""

import math

import numpy as np

from bncore.errors import ImpossibleEvidence, TooLarge
from bncore.packed import Packed, family
from bncore.tables import MISSING, Codes, Floats, Ints, log

MAX_WORLDS = 1 << 22  # 22 binary variables: a second or two, and some 200 MB


def enumerated(net: Packed, codes: Codes, questions: list[Ints]) -> list[Floats]:
    """P(targets | codes), flat, for each list of targets."""
    hidden = np.flatnonzero((codes == MISSING) & (net.sizes > 1))
    shape = net.sizes[hidden].tolist()
    if math.prod(shape) > MAX_WORLDS:
        raise TooLarge(
            f"Enumeration would visit about 10^{np.log10(shape).sum():.0f} assignments, past the "
            f"limit of {MAX_WORLDS:,}; use the method 'elimination', or sample with 'weighting'."
        )
    # Each variable's state in every world, as arrays that broadcast against each other.
    states = list(codes.clip(0))
    for variable, grid in zip(hidden, np.indices(shape, sparse=True), strict=True):
        states[variable] = grid

    def cell(variables: Ints) -> Ints:
        return np.asarray(
            np.ravel_multi_index([states[v] for v in variables], net.sizes[variables])
        )

    log_joint = np.zeros(shape, np.longdouble)
    for node in range(len(codes)):
        log_joint += log(net.tables[net.table_starts[node] + cell(family(net, node))])
    if log_joint.max() == -math.inf:
        raise ImpossibleEvidence
    weights = np.exp((log_joint - log_joint.max()).astype(np.float64)).ravel()
    return [
        np.bincount(
            np.broadcast_to(cell(targets), shape).ravel(),
            weights / weights.sum(),
            minlength=math.prod(net.sizes[targets]),
        ).astype(np.float64)
        for targets in questions
    ]
