"""The one operation of exact inference: multiply factors over a clique, and sum into others.

The clique's own table is never stored. It is visited a block at a time, the block being its last
few axes. Within any block an operand's entries lie at the same offsets, its pattern, from a cursor
that moves with the other axes. So the inner loops are long and flat however small the variables.
"""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from bncore.exact.plan import Plan
from bncore.jit import empty, inline, zeros
from bncore.tables import MISSING, Floats, Ints, kahan_add

# What adding and multiplying mean: plain, on logarithms, or on logarithms with max for sum.
SUM, LOG_SUM, LOG_MAX = range(3)
BLOCK = 512  # entries: a block and a few patterns fit in the first-level cache


class Scratch(NamedTuple):
    """Room for any step of one plan."""

    operands: Ints  # factors: the inputs, then the outputs
    cursors: Ints  # where each operand's current block is in the store
    moves: Ints  # (operands, axes) how far one step along a clique axis moves a cursor
    patterns: NDArray[np.uint32]  # unsigned, so that indexing by them needs no test of sign
    straight: Ints  # whether an operand's pattern is 0, 1, 2...
    axis_of: Ints  # (variables,)
    extents: Ints  # (axes,)
    position: Ints  # (axes,) all zero between steps
    block: Floats
    lost: Floats  # what rounding took from `block`


@inline
def scratch_for(plan: Plan, sizes: Ints) -> Scratch:
    operands, axes, block = 0, 0, BLOCK
    for step in range(len(plan.order) + 1):
        operands = max(operands, 2 * (plan.input_starts[step + 1] - plan.input_starts[step] + 1))
    for f in range(len(plan.scope_starts) - 1):
        axes = max(axes, plan.scope_starts[f + 1] - plan.scope_starts[f] + 1)
    for size in sizes:
        block = max(block, size)
    return Scratch(
        empty(operands, np.int64),
        empty(operands, np.int64),
        empty((operands, axes), np.int64),
        empty(operands * block, np.uint32),
        empty(operands, np.int64),
        empty(len(sizes), np.int64),
        empty(axes, np.int64),
        zeros(axes, np.int64),
        empty(block, np.float64),
        empty(block, np.float64),
    )


@inline
def contract(
    plan: Plan,
    sizes: Ints,
    codes: NDArray[Any],
    store: Floats,
    scratch: Scratch,
    step: int,
    inputs: int,
    count: int,
    semiring: int,
) -> None:
    """Add the product of the first `inputs` of `count` operands into each of the others.

    Each cursor starts at its factor's address. A variable that `codes` observes gets no axis.
    """
    operands, cursors, moves, patterns, straight, axis_of, extents, position, block, lost = scratch
    scopes, strides, scope_starts = plan.scopes, plan.strides, plan.scope_starts

    axes, entries = 0, 1
    marginal = len(plan.tables) + step
    for f in (marginal, marginal + len(plan.order) + 1):
        for i in range(scope_starts[f], scope_starts[f + 1]):
            if codes[scopes[i]] == MISSING:
                axis_of[scopes[i]], extents[axes] = axes, sizes[scopes[i]]
                entries *= extents[axes]
                axes += 1
    # A pattern costs as much to make as to use once, so a small clique gets a small block.
    outer, width = axes, 1
    while outer and width * width < 16 * entries and width * extents[outer - 1] <= len(block):
        outer -= 1
        width *= extents[outer]

    for j in range(count):
        for axis in range(axes):
            moves[j, axis] = 0
        for i in range(scope_starts[operands[j]], scope_starts[operands[j] + 1]):
            if codes[scopes[i]] == MISSING:
                moves[j, axis_of[scopes[i]]] = strides[i]
            else:
                cursors[j] += strides[i] * codes[scopes[i]]
        first, done = j * width, 1
        patterns[first], straight[j] = 0, True
        for axis in range(axes - 1, outer - 1, -1):
            straight[j] &= moves[j, axis] == done
            for i in range(first + done, first + done * extents[axis]):
                patterns[i] = patterns[i - done] + moves[j, axis]
            done *= extents[axis]

    axis = 0
    while axis >= 0:
        if semiring == SUM:
            _sum_product(store, cursors, patterns, straight, block, width, inputs, count)
        else:
            _in_logarithms(store, cursors, patterns, block, lost, width, inputs, count, semiring)
        axis = outer - 1
        while axis >= 0:  # on to the next block, like an odometer
            stride = 1 if position[axis] + 1 < extents[axis] else -position[axis]
            position[axis] += stride
            for j in range(count):
                cursors[j] += stride * moves[j, axis]
            if stride == 1:
                break
            axis -= 1


@inline
def _sum_product(
    store: Floats,
    cursors: Ints,
    patterns: NDArray[np.uint32],
    straight: Ints,
    block: Floats,
    width: int,
    inputs: int,
    count: int,
) -> None:
    for i in range(width):
        block[i] = 1.0
    for j in range(count):
        factor, pattern = store[cursors[j] :], patterns[j * width :]
        if j < inputs and straight[j]:  # the same as the next case, but it vectorises
            for i in range(width):
                block[i] *= factor[i]
        elif j < inputs:
            for i in range(width):
                block[i] *= factor[pattern[i]]
        elif straight[j]:
            for i in range(width):
                factor[i] += block[i]
        else:
            for i in range(width):
                factor[pattern[i]] += block[i]


@inline
def _in_logarithms(
    store: Floats,
    cursors: Ints,
    patterns: NDArray[np.uint32],
    block: Floats,
    lost: Floats,
    width: int,
    inputs: int,
    count: int,
    semiring: int,
) -> None:
    for i in range(width):
        block[i] = lost[i] = 0.0
    for j in range(count):
        for i in range(width):
            at = cursors[j] + patterns[j * width + i]
            if j < inputs:
                block[i], lost[i] = kahan_add(block[i], lost[i], store[at])
                continue
            high, low = max(store[at], block[i]), min(store[at], block[i])
            if semiring == LOG_SUM and low > -math.inf:
                high += math.log1p(math.exp(low - high))
            store[at] = high
