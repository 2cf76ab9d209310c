"""Posteriors from weighted draws, with their standard errors."""

import math

import numpy as np

from bncore.errors import TooLarge
from bncore.packed import Packed
from bncore.pruning import ancestral
from bncore.sampling.forward import rejection, too_rare, weighting
from bncore.sampling.gibbs import CHAINS, gibbs
from bncore.tables import MISSING, NOTHING, Codes, Floats, Ints

# Each sampler, and how many independent groups its draws are dealt into. The spread between 256
# groups gives the standard error to about 4%.
SAMPLERS = {"rejection": (rejection, 256), "weighting": (weighting, 256), "gibbs": (gibbs, CHAINS)}
MAX_TALLIES = 1 << 26  # half a gigabyte


def estimate(
    net: Packed,
    codes: Codes,
    questions: list[Ints],
    method: str,
    samples: int,
    rng: "np.random.Generator",
) -> list[tuple[Floats, Floats]]:
    """P(targets | codes), flat, and its standard error, for each list of targets."""
    sampler, groups = SAMPLERS[method]
    cells = [math.prod(net.sizes[targets].tolist()) for targets in questions]
    if groups * sum(cells) > MAX_TALLIES:
        raise TooLarge(f"Sampling cannot estimate {sum(cells):,} probabilities; ask about fewer.")
    needed = ancestral(net, codes == MISSING, np.concatenate([NOTHING, *questions]))
    tallies = [np.zeros((size, groups)) for size in cells]
    scale, total, squares, drawn = -math.inf, 0.0, 0.0, 0  # weights are kept divided by e^scale
    for states, log_weights in sampler(net, codes, needed, samples, rng):
        group = np.arange(drawn, drawn := drawn + len(log_weights)) % groups
        if (highest := max(scale, log_weights.max())) == -math.inf:
            continue
        shrink, scale = math.exp(scale - highest), highest
        weights = np.exp(log_weights - scale)
        total, squares = total * shrink + weights.sum(), squares * shrink**2 + weights @ weights
        for targets, tally in zip(questions, tallies, strict=True):
            if shrink < 1:
                tally *= shrink
            cell = np.ravel_multi_index(tuple(states[targets]), net.sizes[targets])
            np.add.at(tally.reshape(-1), cell * groups + group, weights)
    if not total:
        raise too_rare()
    return [_ratio(tally, one_draw=squares / total**2) for tally in tallies]


def _ratio(tally: Floats, one_draw: float) -> tuple[Floats, Floats]:
    """Each cell's share of the weight, and its error by the delta method.

    A state that was never drawn shows no spread, so no error is put below one draw's share.
    """
    groups = tally.shape[1]
    shares = tally / tally.sum()
    values = shares.sum(axis=1)
    residuals = shares - np.outer(values, shares.sum(axis=0))
    spread = np.sqrt((residuals**2).sum(axis=1) * groups / (groups - 1))
    return values, np.maximum(spread, min(one_draw, 0.5))
