"""Running a plan: variable elimination, and the two ways back from its root.

Eliminating is the junction tree's inward pass. Passing beliefs outward again gives every marginal.
Choosing states outward gives the most probable explanation, or an exact sample.
"""

import math
from typing import Any

import numpy as np

from bncore.errors import ImpossibleEvidence
from bncore.exact.contraction import LOG_MAX, LOG_SUM, SUM, Scratch, contract, scratch_for
from bncore.exact.plan import Plan
from bncore.jit import empty, inline, kernel
from bncore.packed import Packed
from bncore.tables import Codes, Floats, Ints

# No factor exceeds 1, so all that underflow can take from an answer is a few times 1e-308. Above
# this the loss is nothing, and plain arithmetic stands. Below it, the row is redone in logarithms.
SAFE = 1e-100

_NO_NOISE = np.empty((0, 0))


def joint(net: Packed, plan: Plan, rows: Codes) -> tuple[Floats, Floats]:
    """P(kept variables | row), (rows, entries), and the log of what each was divided by."""
    answers, _, scales = _safely(net, plan, rows, False, _NO_NOISE)
    totals = answers.sum(axis=1)
    return answers / totals[:, np.newaxis], scales + np.log(totals)


def marginals(net: Packed, plan: Plan, codes: Codes) -> dict[int, Floats]:
    """The posterior of each variable that the plan eliminates, from one propagation."""
    (answer,), _, _ = _safely(net, plan, codes[np.newaxis], True, _NO_NOISE)
    sizes = np.append(net.sizes[plan.order], 1)
    starts = sizes.cumsum() - sizes
    answer /= np.repeat(np.add.reduceat(answer, starts), sizes)
    spans = zip(plan.order.tolist(), starts.tolist(), starts[1:].tolist(), strict=False)
    return {variable: answer[start:end] for variable, start, end in spans}


def most_probable(net: Packed, plan: Plan, codes: Codes) -> tuple[Codes, float]:
    """`codes` completed in the most probable way, and the log probability of that."""
    calm = np.zeros((1, net.sizes[plan.order].sum()))
    answer, (states,) = _run(net, plan, codes[np.newaxis], LOG_MAX, False, calm)
    if answer.item() == -math.inf:
        raise ImpossibleEvidence
    return states, answer.item()


def draw(net: Packed, plan: Plan, rows: Codes, rng: "np.random.Generator") -> Codes:
    """Each row completed by an exact sample: the most probable choice under Gumbel noise."""
    noise = rng.gumbel(size=(len(rows), net.sizes[plan.order].sum()))
    return _safely(net, plan, rows, False, noise)[1]


def _safely(
    net: Packed, plan: Plan, rows: Codes, outward: bool, noise: Floats
) -> tuple[Floats, Codes, Floats]:
    """Sum-product answers, the states chosen, and the log of the scale of each row's answer."""
    answers, states = _run(net, plan, rows, SUM, outward, noise)
    scales = np.zeros(len(rows))
    (tiny,) = (answers.max(axis=1) < SAFE).nonzero()
    if len(tiny):
        noise = noise[tiny] if len(noise) else noise
        logs, redone = _run(net, plan, rows[tiny], LOG_SUM, outward, noise)
        scales[tiny] = logs.max(axis=1)
        if scales.min() == -math.inf:
            raise ImpossibleEvidence(row=int(scales.argmin()))
        answers[tiny] = np.exp(logs - scales[tiny, np.newaxis])
        if len(noise):
            states[tiny] = redone
    return answers, states, scales


def _steps(net: Packed, plan: Plan, rows: Codes, *_: Any) -> int:
    return int(
        plan.addresses[len(plan.tables)] // 4 + len(rows) * (plan.work + 8 * len(plan.inputs))
    )


@kernel(steps=_steps)
def _run(
    net: Packed, plan: Plan, rows: Codes, semiring: int, outward: bool, noise: Floats
) -> tuple[Floats, Codes]:
    """For each row, the root's message, or with `outward` all the marginals, unnormalised.

    Each row that has a row of `noise`, with an entry for each entry of the marginals, is also
    returned with its hidden states chosen.
    """
    steps, addresses = len(plan.order) + 1, plan.addresses
    marginals, messages = addresses[len(plan.tables)], addresses[len(plan.tables) + steps]
    end = addresses[len(addresses) - 1]
    beliefs = end - messages  # a step's belief has the layout of its message, this much further on
    first, last = (marginals, messages) if outward else (addresses[len(addresses) - 2], end)

    store = empty(end + beliefs * outward, np.float64)
    _load_tables(net, plan, store, semiring)
    scratch = scratch_for(plan, net.sizes)
    answers = empty((len(rows), last - first), np.float64)
    states = empty((len(noise), len(net.sizes)), np.int32)
    codes = empty(len(net.sizes), np.int32)
    for row in range(len(rows)):
        for v in range(len(codes)):
            codes[v] = rows[row, v]
        sums = store[marginals if outward else messages :]
        for i in range(len(sums)):
            sums[i] = 0.0 if semiring == SUM else -math.inf
        for turn in range(2 * steps if outward else steps):
            step = min(turn, 2 * steps - 1 - turn)
            if turn < steps:
                inputs, count = _inward(plan, scratch, step)
            else:
                inputs, count = _outward(plan, scratch, step, store, beliefs, semiring)
            contract(plan, net.sizes, codes, store, scratch, step, inputs, count, semiring)
        for i in range(last - first):
            answers[row, i] = store[first + i]
        if row < len(noise):
            _choose(plan, net.sizes, codes, store, noise, row, semiring)
            for v in range(len(codes)):
                states[row, v] = codes[v]
    return answers, states


@inline
def _load_tables(net: Packed, plan: Plan, store: Floats, semiring: int) -> None:
    for f in range(len(plan.tables)):
        table = net.tables[net.table_starts[plan.tables[f]] :]
        copy = store[plan.addresses[f] : plan.addresses[f + 1]]
        for i in range(len(copy)):
            copy[i] = table[i] if semiring == SUM else _log(table[i])


@inline
def _log(probability: float) -> float:
    return math.log(probability) if probability > 0 else -math.inf


@inline
def _inward(plan: Plan, scratch: Scratch, step: int) -> tuple[int, int]:
    """Line up a step's inputs and its message. Returns how many are inputs, and how many in all."""
    inputs = plan.input_starts[step + 1] - plan.input_starts[step]
    for j in range(inputs):
        scratch.operands[j] = plan.inputs[plan.input_starts[step] + j]
    scratch.operands[inputs] = len(plan.tables) + len(plan.order) + 1 + step
    for j in range(inputs + 1):
        scratch.cursors[j] = plan.addresses[scratch.operands[j]]
    return inputs, inputs + 1


@inline
def _outward(
    plan: Plan, scratch: Scratch, step: int, store: Floats, beliefs: int, semiring: int
) -> tuple[int, int]:
    """Line up a step's inputs and what its parent tells it, then its children and its marginal."""
    operands, cursors = scratch.operands, scratch.cursors
    inputs, count = _inward(plan, scratch, step)
    # The parent's belief includes this step's own message, which must not be counted twice.
    sent = store[cursors[inputs] : plan.addresses[operands[inputs] + 1]]
    cursors[inputs] += beliefs
    belief = store[cursors[inputs] :]
    for i in range(len(sent)):
        if step == len(plan.order):
            belief[i] = 1.0 if semiring == SUM else 0.0
        elif semiring == SUM:
            belief[i] = belief[i] / sent[i] if sent[i] > 0 else 0.0
        else:
            belief[i] = belief[i] - sent[i] if sent[i] > -math.inf else -math.inf
    for j in range(inputs):
        if operands[j] >= len(plan.tables):
            operands[count], cursors[count] = operands[j], cursors[j] + beliefs
            count += 1
    operands[count] = len(plan.tables) + step
    cursors[count] = plan.addresses[operands[count]]
    return inputs + 1, count + 1


@inline
def _choose(
    plan: Plan, sizes: Ints, codes: Codes, store: Floats, noise: Floats, row: int, semiring: int
) -> None:
    """Give each variable, last eliminated first, its best state given those already chosen."""
    for step in range(len(plan.order) - 1, -1, -1):
        v = plan.order[step]
        column = plan.addresses[len(plan.tables) + step] - plan.addresses[len(plan.tables)]
        best, best_score = 0, -math.inf
        for state in range(sizes[v]):
            codes[v], score = state, noise[row, column + state]
            for f in plan.inputs[plan.input_starts[step] : plan.input_starts[step + 1]]:
                at = plan.addresses[f]
                for i in range(plan.scope_starts[f], plan.scope_starts[f + 1]):
                    at += plan.strides[i] * codes[plan.scopes[i]]
                score += _log(store[at]) if semiring == SUM else store[at]
            if score > best_score:
                best, best_score = state, score
        codes[v] = best
