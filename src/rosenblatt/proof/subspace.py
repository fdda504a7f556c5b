"""Linear subspaces of planes in exact arithmetic, and the scores of a problem's rows under them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from math import lcm
from typing import Self

import numpy as np
from flint import fmpq, fmpq_mat

from rosenblatt.base.arrays import Array, dense
from rosenblatt.proof.certificate import Plane
from rosenblatt.proof.problem import FLOAT64_ERROR, Deadline, Problem, Row, UndecidedError
from rosenblatt.proof.rational import exact_matrix, fraction, pivots, require_time_for_elimination

OPERATIONS_PER_FRACTION = 5000
CELLS_PER_CHUNK, MAX_SCORES = 200_000, 100_000_000
MAX_DIGITS = 15  # Distinct decimals of up to this many digits have distinct floats.


@dataclass(frozen=True)
class Subspace:
    """The span of some planes. Each column of `basis` is a plane: its bias, then its weights."""

    problem: Problem
    basis: fmpq_mat

    @classmethod
    def whole(cls, problem: Problem, deadline: Deadline) -> Self:
        """The space of all planes."""
        size = problem.width + 1
        deadline.require_time_for(size**2 * OPERATIONS_PER_FRACTION)
        return cls(problem, exact_matrix([{j: 1} for j in range(size)], range(size)))

    @property
    def dimension(self) -> int:
        return int(self.basis.ncols())

    def where_zero(self, constraints: fmpq_mat, deadline: Deadline) -> Self:
        """The planes whose (bias, weights) are in the null space of `constraints`."""
        require_time_for_elimination(constraints, deadline)
        reduced, rank = (constraints * self.basis).rref()
        leading = pivots(reduced, rank)
        free = sorted(set(range(self.dimension)) - set(leading))
        deadline.require_time_for(3 * self.basis.nrows() * self.dimension * len(free))
        null_space = fmpq_mat(self.dimension, len(free))
        for place, column in enumerate(free):
            deadline.left()
            null_space[column, place] = 1
            for i, lead in enumerate(leading):
                null_space[lead, place] = -reduced[i, column]
        return type(self)(self.problem, self.basis * null_space)

    def through(self, rows: Sequence[int] | Array, deadline: Deadline) -> Self:
        """The planes that pass through these few rows."""
        return self.where_zero(signed_rows(self.problem, rows, deadline), deadline)

    def plane(self, coordinates: Sequence[Fraction]) -> Plane:
        """The plane that has these coordinates in the `scaled` basis."""
        column = exact_matrix([{0: coordinate} for coordinate in coordinates], [0])
        bias, *weights = map(fraction, (self.scaled * column).entries())
        return Plane(tuple(weights), bias)

    @cached_property
    def terms(self) -> list[dict[int, fmpq]]:
        """For each plane of the basis, its nonzero entries by index. Index 0 is the bias."""
        return [{j: v for j, v in enumerate(plane) if v} for plane in self.basis.transpose().tolist()]

    @cached_property
    def _exponents(self) -> Array:
        """For the constant input and each column, an e such that no value's magnitude is above 2^e."""
        return np.append(0, np.frexp(self.problem.sizes)[1])

    @cached_property
    def scaled(self) -> fmpq_mat:
        """The basis, with each plane scaled so that the largest term of a score is about 1."""
        scaled = fmpq_mat(self.basis.nrows(), self.dimension)
        for place, terms in enumerate(self.terms):
            exponent = max(
                v.p.bit_length() - v.q.bit_length() + int(self._exponents[j]) for j, v in terms.items()
            )
            for j, value in terms.items():
                scaled[j, place] = value * fmpq(2) ** -exponent
        return scaled

    def scores(self, rows: Array, deadline: Deadline) -> tuple[Array, float]:
        """These rows' signed scores under each `scaled` plane, and a bound on their rounding error.

        A score within the error of 0 is given as 0, so any other is certainly not 0.
        """
        if len(rows) * self.dimension > MAX_SCORES:
            raise UndecidedError(f"A proof would need more than {MAX_SCORES:,} numbers at once.")
        problem, planes = self.problem, np.zeros((self.basis.nrows(), self.dimension))
        for place, terms in enumerate(self.terms):
            deadline.left()
            for j in terms:
                planes[j, place] = fraction(self.scaled[j, place] * fmpq(2) ** int(self._exponents[j]))
        used = np.flatnonzero(planes[1:].any(axis=1))
        exponents, (relative, absolute) = self._exponents[1:][used], problem.error
        # Each column is divided by its power of 2, so that no value is above 1 and nothing overflows.
        relative_error = (
            relative + (len(used) + 4) * FLOAT64_ERROR + np.ldexp(absolute, -exponents.min(initial=0))
        )
        error = float(2 * relative_error * np.abs(planes).sum(axis=0).max(initial=0))
        scores = np.empty((len(rows), self.dimension))
        for chunk in _chunks(len(rows), problem.width, deadline):
            block = (
                np.ldexp(dense(problem.X[rows[chunk]][:, used]), -exponents) @ planes[1:][used] + planes[0]
            )
            scores[chunk] = np.where(np.abs(block) > error, block, 0) * problem.signs[rows[chunk], None]
        return scores, 2 * error

    def reduced_problem(self, rows: Array, scores: Array, error: float) -> Problem:
        """The problem of separating these rows with a plane of this subspace.

        The rows' `scores` form one class, and the origin, as a last row, is the other. Weights that separate
        the two are the coordinates of a `plane` that has every row strictly on its own side.
        """

        def row(place: int) -> Row:
            if place == len(rows):
                return {}
            exact = signed_rows(self.problem, [rows[place]], Deadline(None)) * self.scaled
            return {j: fraction(score) for j, score in enumerate(exact.entries()) if score}

        X = np.vstack([scores, np.zeros(self.dimension)])
        signs = np.append(np.ones(len(rows), np.int8), np.int8(-1))
        return Problem(X, signs, row, np.abs(X).max(axis=0) + error, (FLOAT64_ERROR, error))

    def rows_off_planes(self, rows: Array, deadline: Deadline) -> Array:
        """The rows, among these, that some plane of the subspace does not pass through. This is exact."""
        if not self.dimension:
            return rows[:0]
        off = np.zeros(len(rows), bool)
        for chunk in _chunks(len(rows), self.problem.width, deadline):
            if (scores := self._integer_scores(rows[chunk])) is not None:
                off[chunk] = scores.any(axis=1)
                continue
            for few in _chunks(len(rows[chunk]), 100 * self.dimension, deadline):
                exact = signed_rows(self.problem, rows[chunk][few], deadline) * self.basis
                off[chunk][few] = [any(line) for line in exact.tolist()]
        return rows[off]

    def _integer_scores(self, rows: Array) -> Array | None:
        """The scores, each plane's scaled to integers. None if floats cannot compute them exactly."""
        used = sorted({j - 1 for terms in self.terms for j in terms if j})
        if self.problem.as_printed is None or not self.problem.as_printed[used].all():
            return None
        values = np.column_stack([np.ones(len(rows)), dense(self.problem.X[rows][:, used])])
        if (places := _decimal_places(values)) is None:
            return None
        integers, planes = np.rint(values * 10.0**places), np.zeros((len(used) + 1, self.dimension))
        columns = {j + 1: column for column, j in enumerate([-1, *used])}
        for place, terms in enumerate(self.terms):
            weights = {columns[j]: fraction(v) / 10 ** int(places[columns[j]]) for j, v in terms.items()}
            denominator = lcm(*(weight.denominator for weight in weights.values()))
            for column, weight in weights.items():
                # Clipping prevents an overflow. If a clipped weight matters, the test below fails.
                planes[column, place] = max(-(2**53), min(weight * denominator, 2**53))
        largest_score = (np.abs(integers).max(axis=0) @ np.abs(planes)).max()
        return integers @ planes if largest_score < 2**52 else None


def signed_rows(problem: Problem, rows: Sequence[int] | Array, deadline: Deadline) -> fmpq_mat:
    """sign · (1, x) for each row, exactly."""
    lifted = []
    for i in map(int, rows):
        deadline.left()
        row = {-1: 1, **problem.row(i)}
        lifted.append(row if problem.signs[i] > 0 else {j: -value for j, value in row.items()})
    return exact_matrix(lifted, range(-1, problem.width))


def _chunks(rows: int, width: int, deadline: Deadline) -> Iterator[slice]:
    """Slices of rows, short enough that the time limit and Ctrl-C are noticed between them."""
    step = 1 + CELLS_PER_CHUNK // width
    for start in range(0, rows, step):
        deadline.left()
        yield slice(start, start + step)


def _decimal_places(values: Array) -> Array | None:
    """How many places after the point each column needs, or None if one is not all short decimals."""
    places, unresolved = np.zeros(values.shape[1], int), np.arange(values.shape[1])
    for count in range(MAX_DIGITS + 1):
        places[unresolved] = count
        integers = np.rint(values[:, unresolved] * 10.0**count)
        if np.abs(integers).max() >= 10**MAX_DIGITS:
            break
        needs_more = (integers / 10.0**count != values[:, unresolved]).any(axis=0)
        unresolved = unresolved[needs_more]
        if not len(unresolved):
            return places
    return None
