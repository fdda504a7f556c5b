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


def gap_in_ranges(rows: int) -> float:
    """An outlier lies this many times the others' range beyond them. More rows can bear a further value."""
    return min(max(rows / 100, 1), 3)


def without_outliers(ordered: Array) -> Array:
    """Start from the middle of the sorted values, and take in all that are within reach, until no more are.

    A long tail is taken in step by step, since it has no wide gap.
    """
    # In a column of mostly zeros, only the other values show what is usual.
    varied = int(np.count_nonzero(ordered != ordered[len(ordered) // 2]))
    most = min(max(FEW, int(SHARE * varied)), varied // ONE_IN)
    low, high = float(ordered[most]), float(ordered[-1 - most])
    while True:
        reach = gap_in_ranges(len(ordered)) * (high - low)
        usual = ordered[ordered.searchsorted(low - reach) : ordered.searchsorted(high + reach, "right")]
        if (usual[0], usual[-1]) == (low, high):
            return usual
        low, high = float(usual[0]), float(usual[-1])


def clipping_limits(ordered: Array, usual: Array, deviation: float) -> Limits:
    """Where to clip. A side with no outlier gets a wide limit, for the rows that are not in the sample.

    Clipped values should still stand apart, since they may mark a rare class. But a small table
    cannot outweigh them, so there they are brought nearer.
    """
    low, high = float(usual[0]), float(usual[-1])
    if low == high or len(ordered) < ONE_IN:
        return None, None
    near, wide = min(1, len(ordered) / ROWS_FOR_FULL_REACH), gap_in_ranges(len(ordered))
    below = (high - low) * (near if ordered[0] < low else wide)
    above = (high - low) * (near if ordered[-1] > high else wide)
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
