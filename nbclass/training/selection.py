"""How much each feature tells about the label, to choose those of a small model by."""

import numpy as np

from nbclass.counts import Counts
from nbclass.weights import Floats


def information(counts: Counts) -> Floats:
    """I(feature present; label) in nats, for each feature.

    That is H(feature) - the sum over labels of P(label) H(feature | label). A label that never had
    the feature adds nothing to the sum, so only the table's entries are visited.
    """
    table, total = counts.features, counts.sizes.sum()
    if not table.size:
        return np.empty(0)
    sizes = counts.sizes[table.labels]
    within = np.add.reduceat(sizes / total * _entropy(table.documents / sizes), table.rows()[:-1])
    return _entropy(table.documents_by_row() / total) - within


def _entropy(chance: Floats) -> Floats:
    tiny = np.finfo(np.float64).tiny
    return -sum(p * np.log(np.maximum(p, tiny)) for p in (chance, 1 - chance))  # type: ignore[return-value]
