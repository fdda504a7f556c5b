"""The separating directions: planes with no row on their wrong side, and not all rows on them.

If positive shares of some signed rows sum to 0, every such plane passes through those rows. So each witness
narrows the planes to try, until one of them has every other row strictly on its own side, or none is left.
"""

from dataclasses import dataclass

import numpy as np
from flint import fmpq, fmpq_mat

from rosenblatt.base.arrays import Array
from rosenblatt.proof.certificate import Plane, Witness
from rosenblatt.proof.linear_programs import NEGLIGIBLE, shares_on_most_rows
from rosenblatt.proof.problem import Deadline, Problem
from rosenblatt.proof.solve import solve
from rosenblatt.proof.subspace import Subspace, allow_elimination, signed_rows
from rosenblatt.proof.wolfe import pivots


@dataclass(frozen=True)
class Cone:
    """The separating directions of a problem."""

    span: Subspace  # the planes through all the rows that are not separated
    separated: Array  # the rows that some direction has strictly on their own side
    # Under quasi-complete separation: those rows `against_the_origin`, and a plane that separates that.
    interior: tuple[Problem, Plane] | None = None


def cone_of(problem: Problem, proof: Plane | Witness, deadline: Deadline) -> Cone:
    span, rows = Subspace.whole(problem, deadline), problem.rows
    if isinstance(proof, Plane):
        return Cone(span, rows)
    span = span.through(list(proof), deadline)
    while span.dimension:
        scores, error = span.scores(rows, deadline)
        off = np.asarray(scores.any(axis=1))
        if not (overlapping := _many_overlapping(span, rows[off], scores[off], deadline)):
            off[np.searchsorted(rows, span.rows_off(rows[~off], deadline))] = True
            separated = rows[off]
            if not len(separated):
                break
            separation = span.against_the_origin(separated, scores[off], error)
            proof, _ = solve(separation, deadline)
            if isinstance(proof, Plane):
                return Cone(span, separated, (separation, proof))
            overlapping = [int(separated[place]) for place in proof if place < len(separated)]
        span = span.through(overlapping, deadline)
    return Cone(span, rows[:0])


def _many_overlapping(span: Subspace, rows: Array, scores: Array, deadline: Deadline) -> list[int]:
    """Rows that every separating direction passes through, or none if floats find none.

    This is a short cut: one linear program does the work of many witnesses.
    """
    from scipy.linalg import qr

    if not len(rows):
        return []
    sample = np.random.default_rng(0).permutation(len(rows))[: 4 * span.dimension + 100]
    rows, scores = rows[sample], scores[sample] / np.abs(scores[sample]).max(axis=0).clip(1e-300)
    shares = shares_on_most_rows(scores, deadline)
    if not (kept := shares > 0.5).any():
        return []
    rows, scores, shares = rows[kept], scores[kept], shares[kept]
    deadline.allow(scores.size * span.dimension)
    triangle, order = qr(scores.T, mode="r", pivoting=True)
    sizes = np.abs(triangle.diagonal())
    independent = order[: np.count_nonzero(sizes > NEGLIGIBLE * sizes[0])]

    # In floats the shares sum the rows only nearly to 0. The independent rows must make up the rest
    # exactly, and still keep shares above 0.
    exact = [fmpq(*share.as_integer_ratio()) for share in shares.tolist()]
    signed = signed_rows(span.problem, rows, deadline)
    rest = (fmpq_mat([exact]) * signed).entries()
    lines = [[signed[i, j] for j in range(signed.ncols())] for i in independent.tolist()]
    allow_elimination(system := fmpq_mat([*lines, rest]), deadline)
    reduced, rank = (system * span.basis).transpose().rref()
    if pivots(reduced, rank) != list(range(len(independent))):
        return []
    if any(reduced[place, rank] >= exact[i] for place, i in enumerate(independent)):
        return []
    return [int(row) for row in rows[independent]]
