"""The cone of separating directions: planes with no row on their wrong side, and not all rows on them.

If positive shares of some signed rows sum to 0, every such plane passes through those rows. So each witness
narrows the planes to try, until one of them has every other row strictly on its own side, or none is left.
"""

from dataclasses import dataclass

import numpy as np
from flint import fmpq, fmpq_mat

from rosenblatt.base.arrays import Array
from rosenblatt.proof.certificate import Plane, Witness
from rosenblatt.proof.linear_programs import NEGLIGIBLE, shares_with_largest_support
from rosenblatt.proof.problem import Deadline, Problem
from rosenblatt.proof.rational import pivots, require_time_for_elimination
from rosenblatt.proof.solve import solve
from rosenblatt.proof.subspace import Subspace, signed_rows


@dataclass(frozen=True)
class Cone:
    """The separating directions of a problem."""

    span: Subspace  # the planes through all the rows that are not separated
    separated: Array  # the rows that some direction has strictly on their own side
    # Only under quasi-complete separation: the `reduced_problem` of the separated rows, and a solution of it,
    # which is a direction in the interior of the cone.
    interior: tuple[Problem, Plane] | None = None


def cone_of(problem: Problem, proof: Plane | Witness, deadline: Deadline) -> Cone:
    """Find the cone, starting from the proof of whether the classes are strictly separable."""
    span, rows = Subspace.whole(problem, deadline), problem.rows
    if isinstance(proof, Plane):
        return Cone(span, rows)
    span = span.through(list(proof), deadline)
    while span.dimension:
        scores, error = span.scores(rows, deadline)
        off_planes = np.asarray(scores.any(axis=1))
        overlapping = _many_overlapping(span, rows[off_planes], scores[off_planes], deadline)
        if not overlapping:
            # A score of 0 in floats may be a tiny one, so those rows are checked exactly.
            off_planes[np.searchsorted(rows, span.rows_off_planes(rows[~off_planes], deadline))] = True
            separated = rows[off_planes]
            if not len(separated):
                break
            reduced = span.reduced_problem(separated, scores[off_planes], error)
            proof, _ = solve(reduced, deadline)
            if isinstance(proof, Plane):
                return Cone(span, separated, (reduced, proof))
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
    shares = shares_with_largest_support(scores, deadline)
    kept = shares > 0.5
    if not kept.any():
        return []
    rows, scores, shares = rows[kept], scores[kept], shares[kept]
    # QR with column pivoting picks a largest set of linearly independent rows.
    deadline.require_time_for(scores.size * span.dimension)
    triangle, order = qr(scores.T, mode="r", pivoting=True)
    sizes = np.abs(triangle.diagonal())
    independent = order[: np.count_nonzero(sizes > NEGLIGIBLE * sizes[0])]

    # With these shares the rows sum only nearly to 0. For an exact witness, the independent rows must be able
    # to cancel the residual and still keep positive shares.
    exact = [fmpq(*share.as_integer_ratio()) for share in shares.tolist()]
    signed = signed_rows(span.problem, rows, deadline)
    residual = (fmpq_mat([exact]) * signed).entries()
    independent_rows = [[signed[i, j] for j in range(signed.ncols())] for i in independent.tolist()]
    system = fmpq_mat([*independent_rows, residual])
    require_time_for_elimination(system, deadline)
    reduced, rank = (system * span.basis).transpose().rref()
    if pivots(reduced, rank) != list(range(len(independent))):
        return []
    if any(reduced[place, rank] >= exact[i] for place, i in enumerate(independent)):
        return []
    return [int(row) for row in rows[independent]]
