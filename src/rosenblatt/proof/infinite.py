"""The coefficients of a logistic regression that have no finite estimate, and which way each one goes."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from flint import fmpq_mat

from rosenblatt.base.arrays import Array
from rosenblatt.base.errors import InputError
from rosenblatt.proof.certificate import Plane
from rosenblatt.proof.cone import Cone
from rosenblatt.proof.problem import Deadline, Problem, Row
from rosenblatt.proof.rational import exact_matrix, fraction, pivots, require_time_for_elimination
from rosenblatt.proof.solve import solve
from rosenblatt.proof.subspace import Subspace

BIAS = -1
DIRECTIONS = {frozenset({1}): "+", frozenset({-1}): "-", frozenset({1, -1}): "either"}


@dataclass(frozen=True)
class Infinite:
    """What separation does to a logistic regression. Columns and rows count from 0."""

    # Each column, or −1 for the bias, that some separating direction moves: "+" (towards the greater
    # label), "-", or "either" if the directions disagree.
    directions: dict[int, str]
    aliased: list[int]  # combinations of the bias and of earlier columns; their coefficients are fixed at 0
    separated: list[int]  # the rows that are predicted perfectly


def infinite_of(cone: Cone, order: Sequence[int] | None, deadline: Deadline) -> Infinite:
    """The infinite coefficients, once the columns that are aliased in this `order` are fixed at 0."""
    width = cone.span.problem.width
    order = list(range(width) if order is None else order)
    if sorted(order) != list(range(width)):
        raise InputError(f"order must hold each column from 0 to {width - 1} once.")
    aliased = _aliased(cone, [int(j) for j in order], deadline)
    if not len(cone.separated):
        return Infinite({}, aliased, [])
    span = cone.span.where_zero(exact_matrix([{j: 1} for j in aliased], range(BIAS, width)), deadline)
    return Infinite(_directions(span, cone.separated, deadline), aliased, cone.separated.tolist())


def _aliased(cone: Cone, order: list[int], deadline: Deadline) -> list[int]:
    """The columns that are linear combinations of the bias and of the columns before them in `order`.

    A plane through all the rows is a linear dependence among the columns, and its last column is aliased.
    """
    span, rows = cone.span, np.random.default_rng(0).permutation(cone.separated)
    while span.dimension:
        scores, _ = span.scores(rows, deadline)
        off = rows[scores.any(axis=1)]
        if not len(off):  # A score of 0 in floats may be a tiny one, so the rows are checked exactly.
            off = span.rows_off_planes(rows, deadline)
        if not len(off):
            last_first, basis = order[::-1], span.basis.tolist()
            planes = fmpq_mat([basis[j + 1] for j in last_first]).transpose()
            require_time_for_elimination(planes, deadline)
            return sorted(last_first[place] for place in pivots(*planes.rref()))
        span = span.through(off[: span.dimension + 10], deadline)
    return []


def _directions(span: Subspace, rows: Array, deadline: Deadline) -> dict[int, str]:
    """Ask, for each coefficient and sign, for a plane that separates the rows and has that sign.

    Asking for strict separation loses nothing: add a little of a strict direction to any other, and it is
    strict with the same signs. A coefficient that is 0 throughout the span is finite.
    """
    reduced = span.reduced_problem(rows, *span.scores(rows, deadline))
    signs: dict[int, set[int]] = {}
    hint: list[int] = []
    for column, entries in enumerate(span.scaled.tolist(), start=BIAS):
        if not any(entries):
            continue
        largest = max(map(abs, entries))
        for sign in (1, -1):
            if sign in signs.get(column, ()):
                continue
            # An extra row, on which the score is this coefficient, forces the coefficient's sign.
            wanted: Row = {j: sign * fraction(value / largest) for j, value in enumerate(entries) if value}
            proof, hint = solve(_with_row(reduced, wanted), deadline, [*hint, len(reduced.signs)])
            if isinstance(proof, Plane):
                plane = span.plane(proof.weights)
                for j, value in enumerate((plane.bias, *plane.weights), start=BIAS):
                    if value:
                        signs.setdefault(j, set()).add(1 if value > 0 else -1)
    return {j: DIRECTIONS[frozenset(signs[j])] for j in sorted(signs)}


def _with_row(problem: Problem, row: Row) -> Problem:
    """The problem with one more row of the greater label."""
    floats = np.array([float(row.get(j, 0)) for j in range(problem.width)])
    return replace(
        problem,
        X=np.vstack([problem.X, floats]),
        signs=np.append(problem.signs, np.int8(1)),
        row=lambda i: row if i == len(problem.signs) else problem.row(i),
        sizes=np.maximum(problem.sizes, np.abs(floats)),
    )
