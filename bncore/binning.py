"""Cutting a measurement into bins, so that it can be a discrete variable."""

import numpy as np

from bncore.tables import MISSING, Floats, Ints

# The number of bins is the cube root of the number of rows, as for a histogram, within these.
# With fewer than 6, cross-validated log loss rose on four of five small data sets.
FEWEST_BINS = 6
MOST_BINS = 16


def quantile_cuts(values: Floats, weights: Floats) -> Floats:
    """Cuts, midway between values, that share the weight about equally. NaN is a gap.

    Up to `FEWEST_BINS` distinct values get a bin each.

    >>> quantile_cuts(np.arange(12.0), np.ones(12))
    array([1.5, 3.5, 5.5, 7.5, 9.5])
    """
    seen = ~np.isnan(values)
    points, places = np.unique(values[seen], return_inverse=True)
    middles: Floats = points[1:] - np.diff(points) / 2
    if len(points) <= FEWEST_BINS:
        return middles
    masses = np.bincount(places, weights[seen])
    bins = int(np.clip(np.cbrt(masses.sum()), FEWEST_BINS, MOST_BINS))
    # A value goes where its middle falls, so a heavy one, such as 0, is cut off on both sides.
    homes = np.floor((masses.cumsum() - masses / 2) * bins / masses.sum())
    cuts: Floats = middles[np.diff(homes) > 0]
    return cuts


def binned(values: Floats, cuts: Floats) -> Ints:
    """Each value's bin, which includes its lower cut, or `MISSING` for NaN."""
    return np.where(np.isnan(values), MISSING, np.searchsorted(cuts, values, side="right"))
