"""Arrays of probabilities and of state codes, checked once as they come in."""

import math
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from bncore.errors import NetworkError
from bncore.jit import inline

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]
Flags = NDArray[np.bool_]
Codes = NDArray[np.int32]  # a state number, or MISSING, for each variable

MISSING = -1  # the state code of a variable that was not observed
NOTHING: Ints = np.empty(0, np.int64)  # no variables

# Published files miss 1 by up to 1.1e-6, and thirds typed as 0.333 by 1e-3. More is a slip.
ROW_TOLERANCE = 2e-3


def log(probabilities: ArrayLike) -> Floats:
    """The logarithm, with no warning that ln 0 is -inf."""
    with np.errstate(divide="ignore"):
        return np.log(np.asarray(probabilities, np.float64))


@inline
def kahan_add(total: float, lost: float, term: float) -> tuple[float, float]:
    """A step of Kahan's summation, without which 50,000 logarithms add up to an error of 1e-7."""
    term += lost
    result = total + term
    return result, term - (result - total) if result > -math.inf else 0.0


def weights(values: ArrayLike, owner: str) -> Floats:
    """A new float64 array, of numbers that are finite and not negative."""
    try:
        array = np.array(values, np.float64, order="C")
    except (TypeError, ValueError):
        raise NetworkError(f"Give {owner} a rectangular array of numbers.") from None
    if not (array.ndim and array.size):
        raise NetworkError(f"Give {owner} one number for each state.")
    if not (array.min() >= 0 and array.max() < np.inf):
        raise NetworkError(f"The numbers for {owner} must be finite and not negative.")
    return array


def normalised(values: ArrayLike, owner: str) -> Floats:
    """A new table whose last axis, which must nearly sum to 1, does so to rounding."""
    table = weights(values, owner)
    sums = table.sum(axis=-1, keepdims=True)
    errors = np.abs(sums - 1)
    largest = errors.max()
    if largest > ROW_TOLERANCE:
        worst = np.unravel_index(errors.argmax(), errors.shape)
        row = f" in row {[int(i) for i in worst[:-1]]}" if table.ndim > 1 else ""
        raise NetworkError(
            f"The probabilities of {owner} sum to {sums[worst]:.6g}{row}; they must sum to 1."
        )
    # Dividing by a sum that is off by rounding alone would change a table each time it is saved.
    if largest > 1e-15:
        np.divide(table, sums, out=table, where=errors > 1e-15)
    return table


def checked_codes(codes: ArrayLike, sizes: Ints) -> NDArray[Any]:
    """Integer codes (rows, variables), each a state of its column or `MISSING`."""
    array = np.asarray(codes)
    if array.ndim != 2 or array.shape[1] != len(sizes):
        raise NetworkError(f"State codes need the shape (rows, {len(sizes)}), not {array.shape}.")
    if not array.size:
        return array.astype(np.int64)
    if array.dtype.kind not in "iub":
        raise NetworkError(f"State codes must be integers, with {MISSING} for a missing value.")
    if array.min() < MISSING or (array.max() >= sizes.min() and (array.max(0) >= sizes).any()):
        row, column = np.argwhere((array < MISSING) | (array >= sizes))[0]
        raise NetworkError(
            f"Row {row} has the code {array[row, column]} in column {column}, which takes "
            f"0 to {sizes[column] - 1}, or {MISSING} for a missing value."
        )
    return array if array.dtype.kind == "i" else array.astype(np.int64)
