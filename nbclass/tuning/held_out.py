"""Leave-one-out in one pass: score a document on the counts less its own, and all its copies'."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from bncore.jit import AHEAD, empty, kernel, prefetch, zeros
from nbclass.counts import ONE
from nbclass.counts.counting import set_increments
from nbclass.counts.table import Integers, Table
from nbclass.features.keys import GROUP, GROUPS
from nbclass.weights import Floats
from nbclass.weights.index import UNKNOWN
from nbclass.weights.tuned import (
    DAMPING,
    SIZE,
    Scales,
    complement_of,
    likelihood_of,
    overall,
    rarity,
)

# Taking one document out of a feature that this many have changes what it says of the document's
# own label, but hardly what it says of the others. Most of the work lies in such features.
COMMON = 50 * ONE


class Located(NamedTuple):
    """Some documents, and where they stand in the counts."""

    groups: NDArray[np.uint8]  # (features,)
    rows: NDArray[np.int32]  # (features,) or `UNKNOWN`
    bounds: Integers  # as in `Bags`
    labels: NDArray[np.int32]  # (documents,)
    copies: Integers  # (documents, 2) the range of the ledger's entries with the same digest


class Evidence(NamedTuple):
    """What each feature says before strengths are applied, laid out to be read in any order."""

    rows: Floats  # (features, 2) its rates under all labels together, and its documents
    entries: NDArray[np.float32]  # (entries, 4) the label, rate, likelihood and complement


@kernel(steps=lambda table, starts, rates, whole, rows: 10 * (rows[1] - rows[0]))
def fill(
    table: Table, starts: NDArray[np.uint32], rates: Floats, whole: Evidence, rows: tuple[int, int]
) -> None:
    """Work out the evidence of a range of rows."""
    for row in range(rows[0], rows[1]):
        all_rates, whole.rows[row, 1] = overall(table, starts[row], starts[row + 1], rates)
        whole.rows[row, 0], group = all_rates, table.keys[starts[row]] & GROUP
        for entry in range(starts[row], starts[row + 1]):
            rate = table.mass[entry] * rates[group, table.labels[entry]]
            whole.entries[entry, 0], whole.entries[entry, 1] = table.labels[entry], rate
            whole.entries[entry, 2] = likelihood_of(rate)
            whole.entries[entry, 3] = complement_of(rate, all_rates)


@kernel(steps=lambda located, *_: 20 * len(located.rows))
def terms(
    located: Located,
    ledger: Table,
    starts: NDArray[np.uint32],
    whole: Evidence,
    scales: Scales,
    slots: Integers,
) -> NDArray[np.float32]:
    """The terms of the tuned model, (documents, labels, terms), for its strengths to multiply.

    A group's `TERMS` terms start at `slots[group]`, and `slots[GROUPS]` is the number of them all.
    """
    rows, entries, rates = located.rows, whole.entries, scales.rates
    documents, width = len(located.labels), rates.shape[1]
    result = zeros((documents, width, slots[GROUPS]), np.float32)
    sums, known = zeros((GROUPS, width, 4), np.float64), zeros(GROUPS, np.int64)
    own_mass, increments = zeros(width, np.int64), empty(GROUPS, np.int64)
    for document in range(documents):
        start, stop = located.bounds[document], located.bounds[document + 1]
        set_increments(increments, located.groups[start:stop])
        own_rates, own_documents = zeros(GROUPS, np.float64), 0
        copies = range(located.copies[document, 0], located.copies[document, 1])
        for copy in copies:
            own = ledger.labels[copy]
            own_mass[own] = ledger.mass[copy]
            own_documents += ledger.documents[copy]
            for group in range(GROUPS):
                own_rates[group] += own_mass[own] * increments[group] * rates[group, own]

        for at in range(start, stop):
            if at + 2 * AHEAD < len(rows):
                prefetch(starts, rows[at + 2 * AHEAD])
                prefetch(whole.rows, 2 * rows[at + 2 * AHEAD])
                prefetch(entries, 4 * starts[rows[at + AHEAD]])
                prefetch(entries, 4 * starts[rows[at + AHEAD]] + 16)
            row, group = rows[at], located.groups[at]
            if row == UNKNOWN or whole.rows[row, 1] <= own_documents:
                continue
            known[group] += 1
            all_rates = whole.rows[row, 0] - own_rates[group]
            others = whole.rows[row, 1] - own_documents
            rare, exact = rarity(others), others < COMMON + 10 * own_documents
            for entry in range(starts[row], starts[row + 1]):
                label: Any = np.uint32(entries[entry, 0])
                rate = entries[entry, 1]
                likelihood, complement = entries[entry, 2], entries[entry, 3]
                if own_mass[label]:
                    rate = max(rate - own_mass[label] * increments[group] * rates[group, label], 0)
                    likelihood, complement = likelihood_of(rate), complement_of(rate, all_rates)
                elif exact:
                    complement = complement_of(rate, all_rates)
                sums[group, label, 0] += likelihood * rare
                sums[group, label, 1] += likelihood * (1 - rare)
                sums[group, label, 2] += complement * rare
                sums[group, label, 3] += complement * (1 - rare)

        for group in range(GROUPS):
            if known[group]:
                scale, slot = (1.0 + known[group]) ** -DAMPING, slots[group]
                for label in range(width):
                    for term in range(SIZE):
                        result[document, label, slot + term] = scale * sums[group, label, term]
                        sums[group, label, term] = 0.0
                    size = known[group] * scales.log_sizes[group, label]
                    result[document, label, slot + SIZE] = scale * size
                known[group] = 0
        for copy in copies:
            own_mass[ledger.labels[copy]] = 0
    return result


@kernel(steps=lambda located, *_: 3 * len(located.rows))
def add_weight(
    located: Located,
    sixteenths: Integers,
    table: Table,
    ledger: Table,
    totals: Floats,
    starts: NDArray[np.uint32],
) -> None:
    """Add so many sixteenths of one copy's weight to the mass of each document, in place."""
    increments = empty(GROUPS, np.int64)
    for document in range(len(sixteenths)):
        start, stop = located.bounds[document], located.bounds[document + 1]
        label = located.labels[document]
        for copy in range(located.copies[document, 0], located.copies[document, 1]):
            if not sixteenths[document] or ledger.labels[copy] != label:
                continue
            extra = min(ledger.documents[copy], ONE) * sixteenths[document] // 16
            ledger.mass[copy] += extra
            set_increments(increments, located.groups[start:stop])
            for at in range(start, stop):
                row = located.rows[at]
                if at + AHEAD < stop:
                    prefetch(table.labels, starts[located.rows[at + AHEAD]])
                    prefetch(table.mass, starts[located.rows[at + AHEAD]])
                for entry in range(starts[row], starts[row + 1] if row != UNKNOWN else 0):
                    if table.labels[entry] == label:
                        added = extra * increments[located.groups[at]]
                        table.mass[entry] += added
                        totals[0, located.groups[at], label] += added
                        break
