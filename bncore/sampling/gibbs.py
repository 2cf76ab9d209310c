"""Gibbs sampling: redraw each variable given its Markov blanket, over and over.

One variable at a time cannot get past a zero: a deterministic node pins its parents, and they pin
it. So variables that share a table with a zero are one block, redrawn jointly by elimination. What
is possible for one block then never depends on another, and every possible state can be reached.
"""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from itertools import count

import numpy as np

from bncore.errors import TooLarge
from bncore.exact.elimination import draw
from bncore.exact.plan import Plan, make_plan
from bncore.packed import Packed, family
from bncore.pruning import components
from bncore.sampling.forward import Batch, weighting
from bncore.tables import MISSING, NOTHING, Codes, Flags

CHAINS = 32  # independent, so that their disagreement measures the error
CANDIDATES = 64  # weighted draws from which each chain picks its start
MIN_BURN_IN = 100  # sweeps
SWEEPS_PER_BATCH = 64
NEARLY_ZERO = 0.005  # a chain would wait hundreds of sweeps to cross such an entry
CHEAP_BLOCKS = 100  # clique entries for each table: a few times the cost of single variables
MAX_WORK = 1e10  # clique entries over all sweeps, which take about a minute


def gibbs(
    net: Packed, codes: Codes, needed: Flags, samples: int, rng: "np.random.Generator"
) -> Iterator[Batch]:
    """At least `samples` draws after burn-in, in which draw i is from chain i % CHAINS."""
    hidden = needed & (codes == MISSING)
    sweeps = -(-samples // CHAINS)
    burn_in = max(MIN_BURN_IN, sweeps // 10)
    plans = _sweep(net, needed, hidden, MAX_WORK / CHAINS / (burn_in + sweeps))
    chains = _starts(net, codes, needed, rng)
    kept = []
    for sweep in range(-burn_in, sweeps):
        for plan in plans:
            chains[:, plan.order] = MISSING
            chains = draw(net, plan, chains, rng)
        if sweep >= 0:
            kept.append(chains.copy())
        if len(kept) == SWEEPS_PER_BATCH or sweep == sweeps - 1:
            yield Batch(np.concatenate(kept).T, np.zeros(len(kept) * CHAINS))
            kept = []


def _sweep(net: Packed, needed: Flags, hidden: Flags, budget: float) -> list[Plan]:
    """Plans that between them redraw every hidden variable. If it is cheap, near zeros bind too."""
    sticky = np.minimum.reduceat(net.tables, net.table_starts[:-1]) < NEARLY_ZERO
    for binding, limit in (sticky, CHEAP_BLOCKS * needed.sum()), (net.has_zero, budget):
        with suppress(TooLarge):
            plans = list(_plans(net, needed, hidden, binding & needed))
            if sum(plan.work for plan in plans) <= limit:
                return plans
    raise TooLarge(
        "Zeros in the tables tie so many variables together that Gibbs sampling would be too slow; "
        "ask for fewer samples, or use the method 'weighting' or 'elimination'."
    )


def _plans(net: Packed, needed: Flags, hidden: Flags, binding: Flags) -> Iterator[Plan]:
    """Blocks that share no table are independent given the rest, so one plan redraws them all."""
    block_of = np.asarray(components(net, binding, hidden))
    blankets: dict[int, set[int]] = defaultdict(set)  # the tables that mention each block
    for node in np.flatnonzero(needed).tolist():
        for member in family(net, node):
            if hidden[member]:
                blankets[block_of[member]].add(node)
    taken: dict[int, set[int]] = defaultdict(set)  # the tables that each colour reads
    colour_of = np.full(len(hidden), -1)
    for block, tables in blankets.items():
        colour = colour_of[block] = next(c for c in count() if taken[c].isdisjoint(tables))
        taken[colour] |= tables
    for colour, tables in taken.items():
        read = np.isin(np.arange(len(hidden)), list(tables))
        yield make_plan(net, read, hidden & (colour_of[block_of] == colour), NOTHING)


def _starts(net: Packed, codes: Codes, needed: Flags, rng: "np.random.Generator") -> Codes:
    """A possible state for each chain, (CHAINS, variables), and roughly a probable one."""
    chains = np.tile(codes, (CHAINS, 1))
    for chain in chains:
        ((states, log_weights),) = weighting(net, codes, needed, CANDIDATES, rng)
        if log_weights.max() == -np.inf:  # the zeros are too many to get past by luck
            plan = make_plan(net, needed, needed & (codes == MISSING), NOTHING)
            return draw(net, plan, np.tile(codes, (CHAINS, 1)), rng)
        chain[:] = states[:, np.argmax(log_weights + rng.gumbel(size=CANDIDATES))]
    return chains
