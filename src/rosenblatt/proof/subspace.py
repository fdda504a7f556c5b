"""Linear spaces of planes, held exactly, and the rows of a problem as those planes see them."""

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
from rosenblatt.proof.wolfe import exact_matrix, fraction, pivots

OPERATIONS_A_FRACTION = 5000
CELLS_AT_ONCE, MAX_SCORES = 200_000, 100_000_000
MAX_DIGITS = 15  # decimals this short have different floats


@dataclass(frozen=True)
class Subspace:
    """All combinations of some planes. Each column of `basis` is one: its bias, then its weights."""

    problem: Problem
    basis: fmpq_mat

    @classmethod
    def whole(cls, problem: Problem, deadline: Deadline) -> Self:
        size = problem.width + 1
        deadline.allow(size**2 * OPERATIONS_A_FRACTION)
        return cls(problem, exact_matrix([{j: 1} for j in range(size)], range(size)))

    @property
    def dimension(self) -> int:
        return int(self.basis.ncols())

    def where_zero(self, forms: fmpq_mat, deadline: Deadline) -> Self:
        """The planes whose (bias, weights) every row of `forms` takes to 0."""
        allow_elimination(forms, deadline)
        reduced, rank = (forms * self.basis).rref()
        leading = pivots(reduced, rank)
        free = sorted(set(range(self.dimension)) - set(leading))
        deadline.allow(3 * self.basis.nrows() * self.dimension * len(free))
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

    def plane(self, amounts: Sequence[Fraction]) -> Plane:
        """The combination with these amounts of the `scaled` planes."""
        column = exact_matrix([{0: amount} for amount in amounts], [0])
        bias, *weights = map(fraction, (self.scaled * column).entries())
        return Plane(tuple(weights), bias)

    @cached_property
    def terms(self) -> list[dict[int, fmpq]]:
        """For each plane of the basis, the entries that are not 0, by their place."""
        return [{j: v for j, v in enumerate(plane) if v} for plane in self.basis.transpose().tolist()]

    @cached_property
    def _powers(self) -> Array:
        """No value in the constant input, or in a column, is above 2 to this power."""
        return np.append(0, np.frexp(self.problem.sizes)[1])

    @cached_property
    def scaled(self) -> fmpq_mat:
        """The basis, with each plane scaled so that the largest term of a score is about 1."""
        scaled = fmpq_mat(self.basis.nrows(), self.dimension)
        for place, terms in enumerate(self.terms):
            top = max(v.p.bit_length() - v.q.bit_length() + int(self._powers[j]) for j, v in terms.items())
            for j, value in terms.items():
                scaled[j, place] = value * fmpq(2) ** -top
        return scaled

    def scores(self, rows: Array, deadline: Deadline) -> tuple[Array, float]:
        """These rows' signed scores under each `scaled` plane, and how far off these floats may be.

        A score that is not 0 here is certainly not 0.
        """
        if len(rows) * self.dimension > MAX_SCORES:
            raise UndecidedError(f"A proof would need more than {MAX_SCORES:,} numbers at once.")
        problem, planes = self.problem, np.zeros((self.basis.nrows(), self.dimension))
        for place, terms in enumerate(self.terms):
            deadline.left()
            for j in terms:
                planes[j, place] = fraction(self.scaled[j, place] * fmpq(2) ** int(self._powers[j]))
        used = np.flatnonzero(planes[1:].any(axis=1))
        powers, (relative, absolute) = self._powers[1:][used], problem.error
        # Values are counted in their column's power of 2, so that none is above 1 and nothing overflows.
        share = relative + (len(used) + 4) * FLOAT64_ERROR + np.ldexp(absolute, -powers.min(initial=0))
        error = float(2 * share * np.abs(planes).sum(axis=0).max(initial=0))
        scores = np.empty((len(rows), self.dimension))
        for part in _parts(len(rows), problem.width, deadline):
            block = np.ldexp(dense(problem.X[rows[part]][:, used]), -powers) @ planes[1:][used] + planes[0]
            scores[part] = np.where(np.abs(block) > error, block, 0) * problem.signs[rows[part], None]
        return scores, 2 * error

    def against_the_origin(self, rows: Array, scores: Array, error: float) -> Problem:
        """The rows' `scores` as one class, and the origin, in a last row, as the other.

        Weights that separate these are the amounts of a `plane` that has every row on its own side.
        """

        def row(place: int) -> Row:
            if place == len(rows):
                return {}
            exact = signed_rows(self.problem, [rows[place]], Deadline(None)) * self.scaled
            return {j: fraction(score) for j, score in enumerate(exact.entries()) if score}

        X = np.vstack([scores, np.zeros(self.dimension)])
        signs = np.append(np.ones(len(rows), np.int8), np.int8(-1))
        return Problem(X, signs, row, np.abs(X).max(axis=0) + error, (FLOAT64_ERROR, error))

    def rows_off(self, rows: Array, deadline: Deadline) -> Array:
        """Those of these rows that some plane does not pass through, found exactly."""
        if not self.dimension:
            return rows[:0]
        off = np.zeros(len(rows), bool)
        for part in _parts(len(rows), self.problem.width, deadline):
            if (scores := self._whole_scores(rows[part])) is not None:
                off[part] = scores.any(axis=1)
                continue
            for few in _parts(len(rows[part]), 100 * self.dimension, deadline):
                exact = signed_rows(self.problem, rows[part][few], deadline) * self.basis
                off[part][few] = [any(line) for line in exact.tolist()]
        return rows[off]

    def _whole_scores(self, rows: Array) -> Array | None:
        """Multiples of the scores, if they can be worked out in whole numbers that floats hold exactly."""
        used = sorted({j - 1 for terms in self.terms for j in terms if j})
        if self.problem.as_printed is None or not self.problem.as_printed[used].all():
            return None
        values = np.column_stack([np.ones(len(rows)), dense(self.problem.X[rows][:, used])])
        if (places := _decimal_places(values)) is None:
            return None
        whole, planes = np.rint(values * 10.0**places), np.zeros((len(used) + 1, self.dimension))
        columns = {j + 1: column for column, j in enumerate([-1, *used])}
        for place, terms in enumerate(self.terms):
            weights = {columns[j]: fraction(v) / 10 ** int(places[columns[j]]) for j, v in terms.items()}
            common = lcm(*(weight.denominator for weight in weights.values()))
            for column, weight in weights.items():
                planes[column, place] = max(-(2**53), min(weight * common, 2**53))
        return whole @ planes if (np.abs(whole).max(axis=0) @ np.abs(planes)).max() < 2**52 else None


def signed_rows(problem: Problem, rows: Sequence[int] | Array, deadline: Deadline) -> fmpq_mat:
    """sign · (1, x) for each row, exactly."""
    lifted = []
    for i in map(int, rows):
        deadline.left()
        row = {-1: 1, **problem.row(i)}
        lifted.append(row if problem.signs[i] > 0 else {j: -value for j, value in row.items()})
    return exact_matrix(lifted, range(-1, problem.width))


def allow_elimination(matrix: fmpq_mat, deadline: Deadline) -> None:
    """Give up before an exact elimination on this matrix that would end well past the limit."""
    height, width = matrix.nrows(), matrix.ncols()
    digits = max((matrix[0, j].height_bits() for j in range(width)), default=0) if height else 0
    deadline.allow(height * width * min(height, width) * (digits + 30))


def _parts(rows: int, width: int, deadline: Deadline) -> Iterator[slice]:
    """Runs of rows short enough that the time limit and Ctrl-C are noticed between them."""
    step = 1 + CELLS_AT_ONCE // width
    for start in range(0, rows, step):
        deadline.left()
        yield slice(start, start + step)


def _decimal_places(values: Array) -> Array | None:
    """How many places after the point each column needs, or None if one is not all short decimals."""
    places, left = np.zeros(values.shape[1], int), np.arange(values.shape[1])
    for count in range(MAX_DIGITS + 1):
        places[left] = count
        whole = np.rint(values[:, left] * 10.0**count)
        if np.abs(whole).max() >= 10**MAX_DIGITS:
            break
        if not len(left := left[(whole / 10.0**count != values[:, left]).any(axis=0)]):
            return places
    return None
