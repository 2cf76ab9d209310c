"""Samplers that draw each variable after its parents: likelihood weighting and rejection."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from bncore.errors import TooLarge
from bncore.jit import empty, kernel, zeros
from bncore.packed import Packed, family
from bncore.tables import MISSING, Codes, Flags, Floats, Ints

BATCH_CELLS = 1 << 17  # a batch's states and random numbers stay in the second-level cache
MIN_BATCH = 64
MAX_REJECTED_CELLS = 1 << 30  # several seconds of drawing in vain


class Batch(NamedTuple):
    """Some draws. Variables that were not needed hold no meaningful state."""

    states: Codes  # (variables, draws)
    log_weights: Floats  # (draws,)


def weighting(
    net: Packed, codes: Codes, needed: Flags, samples: int, rng: "np.random.Generator"
) -> Iterator[Batch]:
    """Draws with the evidence held fixed, each weighing P(evidence | the draw)."""
    order = net.order[needed[net.order]]
    size = _batch_size(net)
    for done in range(0, samples, size):
        uniforms = rng.random((len(order), min(size, samples - done)))
        yield Batch(*_forward(net, order, codes, uniforms))


def rejection(
    net: Packed, codes: Codes, needed: Flags, samples: int, rng: "np.random.Generator"
) -> Iterator[Batch]:
    """Exact posterior draws: `samples` of them, or fewer if the evidence is too rare.

    A draw's weight is the chance that sampling the observed variables too would have matched the
    evidence, so one more random number decides whether it is kept.
    """
    size = min(_batch_size(net), max(samples, MIN_BATCH))
    rejected = 0
    while samples and rejected * len(codes) < MAX_REJECTED_CELLS:
        ((states, log_weights),) = weighting(net, codes, needed, size, rng)
        if log_weights.any():
            states = states[:, rng.random(size) < np.exp(log_weights)]
            rejected += size - states.shape[1]
            size = min(_batch_size(net), 2 * size)
        states = states[:, :samples]
        if states.size:
            samples -= states.shape[1]
            yield Batch(states, np.zeros(states.shape[1]))


def too_rare() -> TooLarge:
    """The error for a sampler that found too few draws."""
    return TooLarge(
        "The evidence is impossible, or so rare that too few draws matched it; observe less, or "
        "query with the method 'gibbs' or 'elimination'."
    )


def _batch_size(net: Packed) -> int:
    return max(MIN_BATCH, BATCH_CELLS // len(net.sizes))


@kernel(steps=lambda net, order, codes, uniforms: 4 * uniforms.size)
def _forward(net: Packed, order: Ints, codes: Codes, uniforms: Floats) -> tuple[Codes, Floats]:
    """Draw the hidden nodes of `order`, from `uniforms` of shape (nodes, draws)."""
    draws = uniforms.shape[1]
    states, log_weights = zeros((len(codes), draws), np.int32), zeros(draws, np.float64)
    rows = empty(draws, np.uint32)  # where each draw's parents lead in the node's table
    for turn, node in enumerate(order):
        table, members = net.tables[net.table_starts[node] :], family(net, node)
        for i in range(draws):
            rows[i] = 0
        for j in range(len(members) - 1):
            parent, stride = members[j], net.sizes[members[j + 1]]
            for i in range(draws):
                rows[i] = (rows[i] + states[parent, i]) * stride
        if codes[node] != MISSING:
            for i in range(draws):
                states[node, i] = codes[node]
                chance = table[rows[i] + codes[node]]
                log_weights[i] += math.log(chance) if chance > 0 else -math.inf
            continue
        for state in range(net.sizes[node] - 1):  # count the states whose mass the number outlasts
            column = table[state:]
            for i in range(draws):
                uniforms[turn, i] -= column[rows[i]]
                states[node, i] += uniforms[turn, i] >= 0
    return states, log_weights
