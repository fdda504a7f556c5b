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
from rosenblatt.proof.solve import solve
from rosenblatt.proof.subspace import Subspace, allow_elimination
from rosenblatt.proof.wolfe import exact_matrix, fraction, pivots

BIAS = -1


@dataclass(frozen=True)
class Infinite:
    """What separation does to a logistic regression. Columns and rows count from 0."""

    # Each column, or −1 for the bias, that some separating direction moves: "+" (towards the greater
    # label), "-", or "either" if the directions disagree.
    directions: dict[int, str]
    aliased: list[int]  # combinations of the bias and of earlier columns; their coefficients are fixed at 0
    separated: list[int]  # the rows that are predicted perfectly


def infinite_of(cone: Cone, order: Sequence[int] | None, deadline: Deadline) -> Infinite:
    width = cone.span.problem.width
    order = list(range(width) if order is None else order)
    if sorted(order) != list(range(width)):
        raise InputError(f"order must hold each column from 0 to {width - 1} once.")
    aliased = _aliased(cone, order, deadline)
    if not len(cone.separated):
        return Infinite({}, aliased, [])
    span = cone.span.where_zero(exact_matrix([{j: 1} for j in aliased], range(BIAS, width)), deadline)
    return Infinite(_directions(span, cone.separated, deadline), aliased, cone.separated.tolist())


def _aliased(cone: Cone, order: list[int], deadline: Deadline) -> list[int]:
    """A plane through all the rows makes the last column that it uses a combination of the others."""
    span, rows = cone.span, np.random.default_rng(0).permutation(cone.separated)
    while span.dimension:
        off = rows[span.scores(rows, deadline)[0].any(axis=1)]
        if not len(off) and not len(off := span.rows_off(rows, deadline)):
            last_first, lines = order[::-1], span.basis.tolist()
            allow_elimination(planes := fmpq_mat([lines[j + 1] for j in last_first]).transpose(), deadline)
            return sorted(int(last_first[place]) for place in pivots(*planes.rref()))
        span = span.through(off[: span.dimension + 10], deadline)
    return []


def _directions(span: Subspace, rows: Array, deadline: Deadline) -> dict[int, str]:
    """Ask, for each coefficient and sign, for a plane that separates the rows and has that sign.

    Asking for strict separation loses nothing: add a little of a strict direction to any other, and it is
    strict with the same signs. A coefficient that is 0 throughout the span is finite.
    """
    separation = span.against_the_origin(rows, *span.scores(rows, deadline))
    signs: dict[int, set[int]] = {}
    hint: list[int] = []
    for column, line in enumerate(span.scaled.tolist(), start=BIAS):
        if not any(line):
            continue
        largest = max(map(abs, line))
        for sign in (1, -1):
            if sign in signs.get(column, ()):
                continue
            wanted: Row = {j: sign * fraction(value / largest) for j, value in enumerate(line) if value}
            proof, hint = solve(_with_row(separation, wanted), deadline, [*hint, len(separation.signs)])
            if isinstance(proof, Plane):
                plane = span.plane(proof.weights)
                for j, value in enumerate((plane.bias, *plane.weights), start=BIAS):
                    if value:
                        signs.setdefault(j, set()).add(1 if value > 0 else -1)
    return {j: "either" if len(signs[j]) == 2 else "+" if 1 in signs[j] else "-" for j in sorted(signs)}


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
