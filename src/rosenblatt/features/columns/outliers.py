"""Outliers: a few values so far from all the others that they would set their column's scale."""

import math
from collections.abc import Callable

import numpy as np

from rosenblatt.base.arrays import Array

Limits = tuple[float | None, float | None]  # the values at which a column is clipped, below and above
# At each end, 3 values or 1% may be outliers, but never more than one in 8.
FEW, SHARE, ONE_IN = 3, 0.01, 8
ROWS_FOR_FULL_REACH = 1000
LARGEST_LIMIT = 1e300  # Rounding a larger one could overflow.


def without_outliers(values: Array) -> Array:
    """An outlier is further from the other values than their whole range. A long tail has no such gap.

    Start from the middle values, and take in all that are within reach, until no more are.
    """
    ordered = np.sort(values)
    # In a column of mostly zeros, only the other values show what is usual.
    varied = np.count_nonzero(ordered != ordered[len(ordered) // 2])
    most = min(max(FEW, int(SHARE * varied)), varied // ONE_IN)
    low, high = float(ordered[most]), float(ordered[-1 - most])
    while True:
        lowest, highest = low - (high - low), high + (high - low)
        usual = ordered[ordered.searchsorted(lowest) : ordered.searchsorted(highest, "right")]
        if (usual[0], usual[-1]) == (low, high):
            return values if len(usual) == len(values) else usual
        low, high = float(usual[0]), float(usual[-1])


def clipping_limits(values: Array, usual: Array, deviation: float) -> Limits:
    """Where outliers begin. Even a side with none gets a limit, for the rows that are not in the sample.

    Clipped values should still stand apart, since they may mark a rare class. But a small table
    cannot outweigh them, so there they are brought nearer.
    """
    low, high = float(usual.min()), float(usual.max())
    if low == high or len(values) < ONE_IN:
        return None, None
    nearer = min(1, len(values) / ROWS_FOR_FULL_REACH)
    below = (high - low) * (nearer if values.min() < low else 1)
    above = (high - low) * (nearer if values.max() > high else 1)
    return _rounded(low - below, deviation, math.floor), _rounded(high + above, deviation, math.ceil)


def _rounded(limit: float, deviation: float, outwards: Callable[[float], int]) -> float | None:
    """A limit is printed beside the weights, so it gets few digits."""
    if not (abs(limit) < LARGEST_LIMIT and deviation > 1 / LARGEST_LIMIT):
        return None
    power = math.floor(math.log10(deviation / 2))
    return float(f"{outwards(limit / 10.0**power)}e{power}")


def as_bounds(limits: Limits) -> tuple[float, float]:
    low, high = limits
    return -math.inf if low is None else low, math.inf if high is None else high
