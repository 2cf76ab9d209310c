"""Leave-one-out in one pass: score a document on the counts less its own, and all its copies'."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from bncore.jit import empty, kernel, prefetch, zeros
from nbclass.counts import ONE
from nbclass.counts.counting import set_increments
from nbclass.counts.table import Integers, Table
from nbclass.features.keys import GROUP, GROUPS
from nbclass.weights.index import AHEAD
from nbclass.weights.tuned import DAMPING, SIZE, TERMS, Scales, complement, likelihood, rarity


class Located(NamedTuple):
    """Some documents, and where they stand in the counts."""

    keys: Integers  # as in `Bags`
    bounds: Integers
    firsts: NDArray[np.int32]  # (keys,) the feature's first entry in the table
    lasts: NDArray[np.int32]  # (keys,) one past its last; the same, for an unknown feature
    labels: NDArray[np.int32]  # (documents,)
    copies: Integers  # (documents, 2) the range of the ledger's entries with the same digest


@kernel(steps=lambda located, *_: 20 * len(located.keys))
def terms(
    located: Located, table: Table, ledger: Table, scales: Scales, slots: Integers
) -> NDArray[np.float32]:
    """The terms of the tuned model, (documents, labels, terms), for its strengths to multiply.

    A group's `TERMS` terms start at `slots[group]`, and `slots[GROUPS]` is the number of them all.
    """
    keys, firsts, lasts, rates = located.keys, located.firsts, located.lasts, scales.rates
    documents, width = len(located.labels), rates.shape[1]
    result = zeros((documents, width, slots[GROUPS]), np.float32)
    own_mass, row_rates = zeros(width, np.int64), empty(width, np.float64)
    increments, known = empty(GROUPS, np.int64), empty(GROUPS, np.int64)
    for document in range(documents):
        start, stop = located.bounds[document], located.bounds[document + 1]
        set_increments(increments, keys[start:stop])
        copies, own_documents = range(located.copies[document, 0], located.copies[document, 1]), 0
        for copy in copies:
            own_mass[ledger.labels[copy]] = ledger.mass[copy]
            own_documents += ledger.documents[copy]
        for group in range(GROUPS):
            known[group] = 0

        for at in range(start, stop):
            if at + AHEAD < len(keys):
                prefetch(table.labels, firsts[at + AHEAD])
                prefetch(table.mass, firsts[at + AHEAD])
                prefetch(table.documents, firsts[at + AHEAD])
            group, others, all_rates = keys[at] & GROUP, -own_documents, 0.0
            for entry in range(firsts[at], lasts[at]):
                label = table.labels[entry]
                mass = max(table.mass[entry] - own_mass[label] * increments[group], 0)
                row_rates[label] = mass * rates[group, label]
                all_rates += row_rates[label]
                others += table.documents[entry]
            if others <= 0:
                continue
            known[group] += 1
            rare, slot = rarity(others), slots[group]
            for label in table.labels[firsts[at] : lasts[at]]:
                first, second = (
                    likelihood(row_rates[label]),
                    complement(row_rates[label], all_rates),
                )
                result[document, label, slot] += rare * first
                result[document, label, slot + 1] += (1 - rare) * first
                result[document, label, slot + 2] += rare * second
                result[document, label, slot + 3] += (1 - rare) * second

        for group in range(GROUPS):
            if known[group]:
                scale, slot = (1.0 + known[group]) ** -DAMPING, slots[group]
                for label in range(width):
                    result[document, label, slot + SIZE] = (
                        known[group] * scales.log_sizes[group, label]
                    )
                    for term in range(slot, slot + TERMS):
                        result[document, label, term] *= scale
        for copy in copies:
            own_mass[ledger.labels[copy]] = 0
    return result


@kernel(steps=lambda located, *_: 3 * len(located.keys))
def add_weight(located: Located, sixteenths: Integers, table: Table, ledger: Table) -> None:
    """Add so many sixteenths of one copy's weight to the mass of each document, in place."""
    increments = empty(GROUPS, np.int64)
    for document in range(len(sixteenths)):
        start, stop = located.bounds[document], located.bounds[document + 1]
        label = located.labels[document]
        for copy in range(located.copies[document, 0], located.copies[document, 1]):
            if sixteenths[document] and ledger.labels[copy] == label:
                extra = min(ledger.documents[copy], ONE) * sixteenths[document] // 16
                ledger.mass[copy] += extra
                set_increments(increments, located.keys[start:stop])
                for at in range(start, stop):
                    for entry in range(located.firsts[at], located.lasts[at]):
                        if table.labels[entry] == label:
                            table.mass[entry] += extra * increments[located.keys[at] & GROUP]
