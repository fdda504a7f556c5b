"""Complete separation, quasi-complete separation or overlap (Albert and Anderson, 1984).

Logistic regression has a finite fit only under overlap. Quasi-complete means that some plane has no row on
its wrong side and not all rows on it. Such a plane must pass through every row of a witness, so each witness
narrows the planes to try, until one works or none is left.
"""

from collections.abc import Sequence
from contextlib import suppress
from fractions import Fraction
from typing import Self

import numpy as np
from flint import fmpq, fmpq_mat

from rosenblatt.base.arrays import dense
from rosenblatt.proof.certificate import Plane, Witness
from rosenblatt.proof.exact import exact_matrix, fraction, pivots
from rosenblatt.proof.problem import Deadline, Problem, Row, UndecidedError
from rosenblatt.proof.solve import solve

MAX_COLUMNS_TO_PRUNE = 200
OPERATIONS_A_FRACTION = 5000


class Kind(str):
    """The kind of separation: a string equal to "complete", "quasi-complete" or "overlapping"."""

    columns: list[int]  # from 0: those that the separating plane uses
    plane: Plane | None

    def __new__(cls, name: str, plane: Plane | None = None) -> Self:
        kind = super().__new__(cls, name)
        kind.plane, kind.columns = plane, [j for j, w in enumerate(plane.weights) if w] if plane else []
        return kind


def kind_of(problem: Problem, proof: Plane | Witness, deadline: Deadline) -> Kind:
    if isinstance(proof, Plane):
        return Kind("complete", _on_few_columns(problem, proof, deadline))
    width, rows = problem.width, np.random.default_rng(0).permutation(problem.rows).tolist()

    def signed(rows: Sequence[int]) -> fmpq_mat:
        deadline.left()
        lifted = [{j: int(problem.signs[i]) * x for j, x in {-1: 1, **problem.row(i)}.items()} for i in rows]
        return exact_matrix(lifted, range(-1, width))

    # The columns of `planes` span the (bias, weights) that are still possible. A few rows narrow them
    # nearly as well as all do, at far less cost.
    planes, taken = _null_space(signed(list(proof))), 4 * width + 20
    while planes.ncols():
        deadline.allow(min(taken, len(rows)) * planes.ncols() * (width + OPERATIONS_A_FRACTION))
        reduced = [
            row
            for start in range(0, min(taken, len(rows)), 1000)
            for row in (signed(rows[start : min(start + 1000, taken)]) * planes).tolist()
        ]
        planes, direction = _narrow(reduced, planes, deadline)
        if taken >= len(rows):
            if direction is None:
                break
            bias, *weights = map(fraction, (planes * direction).entries())
            return Kind("quasi-complete", Plane(tuple(weights), bias))
        taken *= 4
    return Kind("overlapping")


def _narrow(rows: list[list[fmpq]], planes: fmpq_mat, deadline: Deadline) -> tuple[fmpq_mat, fmpq_mat | None]:
    """The planes that these rows leave, and a combination that is positive on each row not on them all."""
    while rows := list({tuple(row): row for row in rows if any(row)}.values()):
        # All rows are on the positive side of a plane through the origin if a plane parts them from it.
        deadline.allow(OPERATIONS_A_FRACTION * len(rows) * planes.ncols())
        columns = _simplest_independent(rows, planes)
        problem = _against_the_origin([[row[j] for j in columns] for row in rows])
        proof, _ = solve(problem, deadline)
        if isinstance(proof, Plane):
            weights = _on_few_columns(problem, proof, deadline).weights
            direction: Row = dict(zip(columns, weights, strict=True))
            return planes, exact_matrix([direction], range(planes.ncols())).transpose()
        narrowing = _null_space(fmpq_mat([rows[i] for i in proof if i < len(rows)]))
        planes, rows = planes * narrowing, (fmpq_mat(rows) * narrowing).tolist()
    return planes, None


def _simplest_independent(rows: list[list[fmpq]], planes: fmpq_mat) -> list[int]:
    """Independent planes that name the fewest columns. One-hot columns can write a plane in many ways."""
    counts = [sum(map(bool, plane[1:])) for plane in planes.transpose().tolist()]
    order = sorted(range(len(counts)), key=counts.__getitem__)
    return [order[place] for place in pivots(*fmpq_mat([[row[j] for j in order] for row in rows]).rref())]


def _against_the_origin(rows: list[list[fmpq]]) -> Problem:
    largest = [max(map(abs, row)) for row in rows]  # a row's length does not change its side
    rows = [[value / size for value in row] for row, size in zip(rows, largest, strict=True)]
    rows.append([fmpq(0)] * len(rows[0]))
    X = np.array([[int(value.p) / int(value.q) for value in row] for row in rows])
    signs = np.append(np.ones(len(rows) - 1, np.int8), np.int8(-1))
    return Problem.of_floats(X, signs, lambda i: {j: fraction(x) for j, x in enumerate(rows[i]) if x})


def _null_space(matrix: fmpq_mat) -> fmpq_mat:
    """Columns that span the vectors which the matrix takes to 0."""
    reduced, rank = matrix.rref()
    leading = pivots(reduced, rank)
    free = sorted(set(range(matrix.ncols())) - set(leading))
    basis = exact_matrix([{}] * matrix.ncols(), free)
    for place, column in enumerate(free):
        basis[column, place] = 1
        for i, lead in enumerate(leading):
            basis[lead, place] = -reduced[i, column]
    return basis


def _on_few_columns(problem: Problem, plane: Plane, deadline: Deadline) -> Plane:
    """Drop each column that the separation can do without, the weakest alone first, while there is time."""
    if problem.width > MAX_COLUMNS_TO_PRUNE or not any(plane.weights):
        return plane
    low, high = (dense(problem.X[problem.signs == sign]) / problem.sizes.clip(1e-300) for sign in (-1, 1))
    gaps = np.maximum(high.min(axis=0) - low.max(axis=0), low.min(axis=0) - high.max(axis=0))
    ranges = np.ptp(np.vstack([low, high]), axis=0)
    columns, hint = list(range(problem.width)), list[int]()
    with suppress(UndecidedError):
        for column in np.argsort(np.where(ranges > 0, gaps / ranges.clip(1e-300), -2)).tolist():
            fewer = [j for j in columns if j != column]
            if not plane.weights[column]:
                columns = fewer
            elif fewer:
                proof, hint = solve(problem.on_columns(fewer), deadline, hint)
                if isinstance(proof, Plane):
                    found, columns = dict(zip(fewer, proof.weights, strict=True)), fewer
                    plane = Plane(tuple(found.get(j, Fraction(0)) for j in range(problem.width)), proof.bias)
    return plane
