"""P(child | class, parent) from counts that are spread too thin for additive smoothing.

Most features depend on their parent in much the same way in every class, and many do not depend on
the class at all. Counting each class apart turns sampling noise into evidence, which adds up over
the features. So a table is drawn towards what all classes share, as far as the counts allow.
"""

import math

import numpy as np

from bncore.fitting import dirichlet
from bncore.jit import kernel, zeros
from bncore.tables import Floats

STRENGTHS = 2.0 ** np.arange(-1, 13)  # of a prior, in rows: from next to nothing to decisive
SCALINGS = 3  # rounds of proportional fitting; more changed no log loss


def shrunk(pairs: Floats, singles: Floats, parent: Floats, pseudo_count: float = 1.0) -> Floats:
    """The table (K, parent's states, child's states), from counts of that shape.

    `singles`, (K, child's states), also counts the rows that lack the parent, and `parent` is
    P(parent | class). The shares of `pseudo_count` were chosen on samples of 200 to 10,000 rows
    from seven public networks, on which log loss was a fifth lower than by additive smoothing.
    """
    centre = np.tile(dirichlet(pairs.sum(axis=0), pseudo_count / 2), (len(pairs), 1, 1))
    orphans = (singles.sum(axis=1) - pairs.sum(axis=(1, 2))).clip(0)
    rows = pairs.sum(axis=2) + parent * orphans[:, np.newaxis]

    def implied() -> Floats:
        """P(child | class), if the centre were the table."""
        return dirichlet(np.einsum("kp,kps->ks", rows, centre), 1e-9)

    # Tilt each class by as much of its own frequencies as the parent does not explain.
    wanted = _posterior_mean(singles, implied(), pseudo_count / 4)
    for _ in range(SCALINGS):
        centre = dirichlet(centre * (wanted / implied())[:, np.newaxis], 0)
    return _posterior_mean(pairs, centre, pseudo_count / 2 / pairs.shape[2])


def _posterior_mean(counts: Floats, centre: Floats, pseudo_count: float) -> Floats:
    """Under a Dirichlet prior about `centre`, as strong as the counts suggest (empirical Bayes)."""
    shape = (-1, counts.shape[-1])
    evidence = _log_evidence(np.ascontiguousarray(counts).reshape(shape), centre.reshape(shape))
    strength = np.exp(np.average(np.log(STRENGTHS), weights=np.exp(evidence - evidence.max())))
    return dirichlet(counts, strength * centre + pseudo_count)


@kernel(steps=lambda counts, _: counts.size * len(STRENGTHS))
def _log_evidence(counts: Floats, centre: Floats) -> Floats:
    """ln P(counts | strength), for each of `STRENGTHS`. Both arrays are (rows, states)."""
    result = zeros(len(STRENGTHS), np.float64)
    for i in range(len(STRENGTHS)):
        for row in range(len(counts)):
            total = 0.0
            for state in range(counts.shape[1]):
                if counts[row, state] > 0:
                    prior = STRENGTHS[i] * centre[row, state]
                    result[i] += math.lgamma(prior + counts[row, state]) - math.lgamma(prior)
                    total += counts[row, state]
            result[i] += math.lgamma(STRENGTHS[i]) - math.lgamma(STRENGTHS[i] + total)
    return result
