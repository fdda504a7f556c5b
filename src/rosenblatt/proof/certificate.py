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

# Rows and their shares, which sum to 1 in each class and give both classes the same mean. A plane would
# have to put that one point on both of its sides.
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
        """A power of 2 near the largest weight. Counted in it, no weight overflows a float."""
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
    problem: Problem, plane: Plane, bar: Exact, deadline: Deadline
) -> Iterator[tuple[int, Fraction]]:
    """Every row whose score, signed by its class, is at most `bar`, with that score; roughly worst first."""
    for i in rows_in_doubt(problem, plane, bar).tolist():
        deadline.left()
        if (score := int(problem.signs[i]) * plane.score(problem.row(i))) <= bar:
            yield i, score


def rows_in_doubt(problem: Problem, plane: Plane, bar: Exact) -> Array:
    """The rows that floats do not prove to be above `bar`; roughly worst first.

    Floats clear a row that is above the bar by more than all their rounding errors could add up to.
    """
    (weights, bias), (relative, absolute) = plane.floats, problem.error
    # A bar too high for a float clears no row.
    float_bar = float(bar / plane.unit) if bar / plane.unit < 1e308 else np.inf
    # Each product errs by its two inputs' errors and its own rounding, and the sum by one more a term.
    share = 2 * (relative + (problem.width + 4) * FLOAT64_ERROR)
    with np.errstate(over="ignore", invalid="ignore", under="ignore"):
        # Near 0 a float errs by an amount, not a share: in a value, a product or a weight. An overflow
        # makes the allowance infinite or the lead NaN, and so clears nothing.
        underflow = 4 * (
            absolute * (np.abs(weights).sum() + problem.width + 2) + (5e-324 * problem.sizes).sum()
        )
        fixed = share * (abs(bias) + abs(float_bar)) + underflow
        lead = problem.signs * (problem.X @ weights + bias) - float_bar
        rows = np.flatnonzero(
            ~(lead > share * (problem.sizes @ np.abs(weights)) + fixed) & (problem.signs != 0)
        )
    return np.asarray(rows[np.argsort(lead[rows], kind="stable")])


def separates(problem: Problem, plane: Plane, deadline: Deadline) -> bool:
    return (
        len(plane.weights) == problem.width and next(rows_short_of(problem, plane, 0, deadline), None) is None
    )


def means_coincide(problem: Problem, witness: Mapping[int, Fraction]) -> bool:
    if not all(0 <= i < len(problem.signs) and share >= 0 for i, share in witness.items()):
        return False
    # Over common denominators all the sums are of whole numbers, which add far faster than fractions.
    rows = {i: problem.row(i) for i in witness}
    whole = lcm(*(share.denominator for share in witness.values()))
    common = lcm(*{value.denominator for row in rows.values() for value in row.values()})
    totals, gap = {1: 0, -1: 0, 0: 0}, defaultdict[int, int](int)
    for i, share in witness.items():
        sign, amount = int(problem.signs[i]), share.numerator * (whole // share.denominator)
        totals[sign] += amount
        for j, value in rows[i].items():
            gap[j] += amount * (sign * value.numerator * (common // value.denominator))
    return totals == {1: whole, -1: whole, 0: 0} and not any(gap.values())
