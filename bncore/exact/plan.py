"""A plan: the junction tree of an elimination order, laid out in memory.

It depends on which variables are hidden, but not on the states observed or the numbers in the
tables, so one plan serves many questions.
"""

import math
from typing import NamedTuple

import numpy as np

from bncore.errors import TooLarge
from bncore.exact.ordering import least_fill
from bncore.jit import empty, kernel, zeros
from bncore.packed import Packed, family
from bncore.tables import Flags, Ints

MAX_BYTES = 3 << 30  # of messages; a laptop has that much to spare
MAX_WORK = 2e10  # clique entries, which take about a minute
ORDERING_WORK = 3_000  # entries a variable: about five times what seeking another order costs
HOPELESS = 1e5 * MAX_WORK  # no order is likely to save that much
MAX_ORDERINGS = 24  # later tries seldom win


class Plan(NamedTuple):
    """Step s multiplies its inputs and sums `order[s]` out. The last step, the root, sums nothing.

    Factors are numbered: the tables; each step's marginal, over its variable; each step's message,
    over its separator. A message is an input of a later step, and the root's is the answer.
    """

    order: Ints
    tables: Ints  # the node of each table
    scopes: Ints  # factor f is over scopes[scope_starts[f] : scope_starts[f + 1]]
    strides: Ints  # parallel to `scopes`
    scope_starts: Ints
    addresses: Ints  # factor f's entries are store[addresses[f] : addresses[f + 1]]
    inputs: Ints  # step s multiplies inputs[input_starts[s] : input_starts[s + 1]]
    input_starts: Ints
    work: float  # the entries of all cliques


def make_plan(
    net: Packed, tables: Flags, hidden: Flags, kept: Ints, passes: int = 1, runs: int = 1
) -> Plan:
    """Plan to multiply some tables and sum out every hidden variable that is not `kept`.

    An order that is costly over all its `runs` is worth more search, with shaken weights. Two
    `passes` store twice as much as one.
    """
    best = least_fill(net, tables, hidden, kept, net.sizes)
    for attempt in range(1, MAX_ORDERINGS):
        if attempt * ORDERING_WORK * len(best[2]) >= runs * best[0] or best[0] > HOPELESS:
            break
        shaken = np.random.default_rng(attempt).uniform(4, 6, len(net.sizes))
        weights = (shaken * net.sizes ** (attempt % 3 / 2)).astype(np.int64)
        best = min(best, least_fill(net, tables, hidden, kept, weights), key=lambda o: o[0])
    cliques, separators, order, starts, members = best
    answer = math.prod(map(float, net.sizes[kept].tolist()))
    work, memory = cliques + answer, 8 * (passes * separators + 3 * answer)
    if work > MAX_WORK or memory > MAX_BYTES:
        size = f"{memory / 2**30:,.3g} GiB and {work:.2g}" if work < math.inf else "over 4e+09"
        raise TooLarge(
            f"An exact answer needs {size} table entries, past the limit of {MAX_BYTES >> 30} GiB "
            f"or {MAX_WORK:.0e}; observe more variables, ask about fewer, or sample with the "
            "method 'weighting' or 'gibbs'."
        )
    return Plan(order, *_lay_out(net, tables, kept, order, starts, members), work)


@kernel(steps=lambda net, *_: 4 * len(net.families))
def _lay_out(
    net: Packed, wanted: Flags, kept: Ints, order: Ints, starts: Ints, members: Ints
) -> tuple[Ints, Ints, Ints, Ints, Ints, Ints, Ints]:
    n, root = len(wanted), len(order)
    step_of, tables, count = empty(n, np.int64), empty(n, np.int64), 0
    for node in range(n):
        step_of[node], tables[count] = root, node
        count += wanted[node]
    for step in range(root):
        step_of[order[step]] = step
    # With every separator in the same order, the loops over them mostly read straight ahead.
    for step in range(root):
        for i in range(starts[step] + 1, starts[step + 1]):
            while i > starts[step] and step_of[members[i - 1]] > step_of[members[i]]:
                members[i - 1], members[i] = members[i], members[i - 1]
                i -= 1

    messages = count + root + 1
    factors = messages + root + 1
    scopes = empty(len(net.families) + root + starts[root] + len(kept), np.int64)
    strides, readers = empty(len(scopes), np.int64), empty(factors, np.int64)
    scope_starts, addresses = zeros(factors + 1, np.int64), zeros(factors + 1, np.int64)
    input_starts = zeros(root + 3, np.int64)
    for f in range(factors):
        if f < count:
            scope = family(net, tables[f])
        elif f < messages:
            scope = order[f - count : f - count + 1]
        elif f < factors - 1:
            scope = members[starts[f - messages] : starts[f - messages + 1]]
        else:
            scope = kept
        entries, reader = 1, root
        for i in range(len(scope) - 1, -1, -1):
            scopes[scope_starts[f] + i], strides[scope_starts[f] + i] = scope[i], entries
            entries *= net.sizes[scope[i]]
            reader = min(reader, step_of[scope[i]])
        scope_starts[f + 1], addresses[f + 1] = scope_starts[f] + len(scope), addresses[f] + entries
        readers[f] = reader if f < count or messages <= f < factors - 1 else -1
        if readers[f] >= 0:
            input_starts[reader + 2] += 1

    for step in range(root + 1):  # a counting sort of the factors by the step that reads them
        input_starts[step + 2] += input_starts[step + 1]
    inputs = empty(count + root, np.int64)
    for f in range(factors):
        if readers[f] >= 0:
            inputs[input_starts[readers[f] + 1]] = f
            input_starts[readers[f] + 1] += 1
    return tables[:count], scopes, strides, scope_starts, addresses, inputs, input_starts[:-1]
