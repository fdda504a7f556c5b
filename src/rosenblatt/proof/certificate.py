"""The two kinds of proof, and their exact checks. Nothing here trusts or imports a solver."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from math import lcm

import numpy as np

from rosenblatt.base.arrays import Array
from rosenblatt.proof.problem import FLOAT64_ERROR, Deadline, Exact, Problem, Row

# Rows and their shares, the coefficients of a convex combination. The shares sum to 1 in each class and give
# both classes the same mean. A plane would have to put that one point on both of its sides.
Witness = dict[int, Fraction]


@dataclass(frozen=True)
class Plane:
    """A hyperplane in exact numbers. As a proof, it scores above 0 on one class and below 0 on the other."""

    weights: tuple[Fraction, ...]
    bias: Fraction

    def score(self, row: Row) -> Fraction:
        return sum((self.weights[j] * value for j, value in row.items()), self.bias)

    def scaled(self, factor: Exact) -> "Plane":
        return Plane(tuple(weight * factor for weight in self.weights), self.bias * factor)

    @cached_property
    def unit(self) -> Fraction:
        """A power of 2 near the largest weight. Divided by it, no weight overflows a float."""
        powers = (
            v.numerator.bit_length() - v.denominator.bit_length() for v in (*self.weights, self.bias) if v
        )
        return Fraction(2) ** max(powers, default=0)

    @cached_property
    def floats(self) -> tuple[Array, float]:
        """The weights and bias in units of `unit`."""
        weights = np.array([float(w / self.unit) if w else 0.0 for w in self.weights])
        return weights, float(self.bias / self.unit)


def rows_short_of(
    problem: Problem, plane: Plane, threshold: Exact, deadline: Deadline
) -> Iterator[tuple[int, Fraction]]:
    """Every row whose signed score is at most `threshold`, with that score, roughly the worst first."""
    for i in rows_in_doubt(problem, plane, threshold).tolist():
        deadline.left()
        if (score := int(problem.signs[i]) * plane.score(problem.row(i))) <= threshold:
            yield i, score


def rows_in_doubt(problem: Problem, plane: Plane, threshold: Exact) -> Array:
    """The rows whose signed scores floats cannot prove to be above `threshold`, roughly the worst first.

    This is a floating-point filter: a row passes if its score exceeds the threshold by more than a bound on
    the rounding error. Only the other rows need exact arithmetic.
    """
    (weights, bias), (relative, absolute) = plane.floats, problem.error
    # If the threshold is too high for a float, no row passes.
    float_threshold = float(threshold / plane.unit) if threshold / plane.unit < 1e308 else np.inf
    # Each product has the errors of its two factors and its own rounding. The sum adds a rounding per term.
    relative_error = 2 * (relative + (problem.width + 4) * FLOAT64_ERROR)
    with np.errstate(over="ignore", invalid="ignore", under="ignore"):
        # Near 0, the error of a value, a product or a weight is absolute, not relative.
        underflow = 4 * (
            absolute * (np.abs(weights).sum() + problem.width + 2) + (5e-324 * problem.sizes).sum()
        )
        fixed_error = relative_error * (abs(bias) + abs(float_threshold)) + underflow
        error_bound = relative_error * (problem.sizes @ np.abs(weights)) + fixed_error
        excess = problem.signs * (problem.X @ weights + bias) - float_threshold
        # An overflow makes the bound infinite or the excess NaN, and then the row does not pass.
        passes = excess > error_bound
    rows = np.flatnonzero(~passes & (problem.signs != 0))
    return np.asarray(rows[np.argsort(excess[rows], kind="stable")])


def separates(problem: Problem, plane: Plane, deadline: Deadline) -> bool:
    """Check a plane: whether it has every row strictly on its own side."""
    if len(plane.weights) != problem.width:
        return False
    return next(rows_short_of(problem, plane, 0, deadline), None) is None


def means_coincide(problem: Problem, witness: Mapping[int, Fraction]) -> bool:
    """Check a witness: whether its shares sum to 1 in each class and give both classes the same mean."""
    if not all(0 <= i < len(problem.signs) and share >= 0 for i, share in witness.items()):
        return False
    # Over common denominators all the sums are of integers, which add far faster than fractions.
    rows = {i: problem.row(i) for i in witness}
    share_denominator = lcm(*(share.denominator for share in witness.values()))
    value_denominator = lcm(*{value.denominator for row in rows.values() for value in row.values()})
    totals, difference = {1: 0, -1: 0, 0: 0}, defaultdict[int, int](int)
    for i, share in witness.items():
        sign, amount = int(problem.signs[i]), share.numerator * (share_denominator // share.denominator)
        totals[sign] += amount
        for j, value in rows[i].items():
            difference[j] += amount * (sign * value.numerator * (value_denominator // value.denominator))
    return totals == {1: share_denominator, -1: share_denominator, 0: 0} and not any(difference.values())
