"""The maximum margin, and Novikoff's bound on a perceptron's mistakes.

The margin is half the distance between the classes' convex hulls. Floats propose the nearest points of the
hulls, as shares of the support vectors, and exact arithmetic then checks or finishes the search.
"""

import math
from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from rosenblatt.base.arrays import Array, Matrix, dense
from rosenblatt.proof.certificate import Plane, rows_short_of
from rosenblatt.proof.problem import Deadline, Problem, UndecidedError
from rosenblatt.proof.wolfe import NearestPoints

# With many support vectors, a plane found in floats is accepted if it is provably this close to the widest.
TOLERANCE = 1e-6
MAX_CELLS, MANY_ROWS = 50_000_000, 100


@dataclass(frozen=True)
class Margin:
    """The maximum-margin plane between two classes."""

    distance: float  # from the plane to its nearest row, in the data's units
    weights: tuple[Fraction, ...]
    bias: Fraction
    rows: list[int]  # the support vectors
    # Novikoff: from zero weights, a perceptron makes at most this many updates, in any order of rows.
    # It is (R / γ)², with the longest row R and the margin γ both counting the constant input.
    mistake_bound: int
    radius: float  # R
    gamma: float  # γ


def widest_margin(problem: Problem, deadline: Deadline) -> Margin:
    """The maximum margin of a separable problem with two classes."""
    plane, squared_margin, rows = _widest(problem, deadline, through_origin=False)
    augmented = problem.with_constant()
    squared_radius = _squared_radius(augmented)
    _, squared_gamma, _ = _widest(augmented, deadline, through_origin=True)
    return Margin(
        distance=_sqrt(squared_margin),
        weights=plane.weights,
        bias=plane.bias,
        rows=rows,
        mistake_bound=math.floor(squared_radius / squared_gamma),
        radius=_sqrt(squared_radius),
        gamma=_sqrt(squared_gamma),
    )


def _squared_radius(problem: Problem) -> Fraction:
    """The squared length of the longest row, or a close upper bound if very many rows nearly tie."""
    scaled = problem.X / problem.sizes.max()
    lengths = np.asarray((scaled * scaled).sum(axis=1)) * (problem.signs != 0)
    rounding = 8 * problem.error[0] * problem.width
    nearly_longest = np.flatnonzero(lengths >= lengths.max() * (1 - rounding))
    longest = max(sum(value * value for value in problem.row(i).values()) for i in nearly_longest[:100])
    if len(nearly_longest) > 100:
        longest *= 1 + Fraction(2 * rounding)
    return Fraction(longest)


def _sqrt(value: Fraction) -> float:
    """The square root, even of a value beyond the range of floats."""
    half = (value.numerator.bit_length() - value.denominator.bit_length()) // 2
    with np.errstate(over="ignore"):
        return float(np.ldexp(math.sqrt(value / Fraction(4) ** half), half))


def _widest(problem: Problem, deadline: Deadline, through_origin: bool) -> tuple[Plane, Fraction, list[int]]:
    """The maximum-margin plane, the square of its margin, and its support vectors."""
    rows, shares = _nearest_points_in_floats(problem, deadline, through_origin)
    if len(rows) > MANY_ROWS and (
        found := _plane_if_nearly_widest(problem, rows, shares, deadline, through_origin)
    ):
        return *found, sorted(rows.tolist())
    nearest = NearestPoints(problem, rows, deadline, through_origin)
    plane = nearest.run(widest=True)
    assert isinstance(plane, Plane)
    return plane, nearest.squared_distance / nearest.hull_count**2, sorted(nearest.shares)


def _hulls(problem: Problem, rows: Array, through_origin: bool) -> Array:
    """Which hull each row is in, as hulls × rows."""
    signs = problem.signs[rows]
    return np.array([signs != 0] if through_origin else [signs < 0, signs > 0], dtype=np.float64)


def _nearest_points_in_floats(
    problem: Problem, deadline: Deadline, through_origin: bool
) -> tuple[Array, Array]:
    """The support vectors and their shares. A working set grows by the rows that violate the margin."""
    X, signs = problem.X / problem.sizes.max(), problem.signs
    if isinstance(X, np.ndarray) and not through_origin:
        X = X - X[problem.rows[0]]  # A shift leaves the margin unchanged, and reduces cancellation.
    rows, closest = np.array([np.argmax(signs > 0), np.argmax(signs < 0)]), np.inf
    while True:
        deadline.left()
        block, hulls = X[rows], _hulls(problem, rows, through_origin)
        shares = _shares_by_active_set(block, signs[rows], hulls, closest, deadline)
        if shares is None:
            shares = _shares_by_nnls(block, signs[rows], hulls, deadline)
        if shares is None:
            return rows[:2], np.ones(2)
        weights = block.T @ (signs[rows] * shares)
        scores = signs * (X @ weights)
        levels = hulls @ (shares * scores[rows])
        rows, shares = rows[shares > 0], shares[shares > 0]
        squared_distance = weights @ weights
        # A row violates the margin if it scores below the support vectors of its own hull.
        shortfall = (np.where(signs > 0, levels[-1], levels[0]) - scores) * (signs != 0)
        shortfall[rows] = 0
        violators = np.flatnonzero(shortfall > TOLERANCE * squared_distance / 10_000)
        if not len(violators) or squared_distance >= closest:
            return rows, shares
        worst = violators[np.argsort(-shortfall[violators])[: 20 + len(rows)]]
        rows, closest = np.append(rows, worst), squared_distance


def _shares_by_active_set(
    block: Matrix, signs: Array, hulls: Array, closest: float, deadline: Deadline
) -> Array | None:
    """Shares whose squared distance is below `closest`, or None.

    It solves the KKT system and drops every row with a negative share at once, which is quick on wide data.
    """
    if not MANY_ROWS < len(signs) <= min(block.shape[1], MAX_CELLS**0.5):
        return None
    gram = dense(block @ block.T) * np.outer(signs, signs)
    gram[np.diag_indices(len(signs))] += 1e-13 * gram.max() + 1e-300  # A ridge, since rows may repeat.
    kept = np.arange(len(signs))
    while (members := hulls[:, kept]).any(axis=1).all():
        deadline.left()
        system = np.block([[gram[np.ix_(kept, kept)], members.T], [members, np.zeros((len(hulls),) * 2)]])
        right_side = np.append(np.zeros(len(kept)), np.ones(len(hulls)))
        try:
            best = np.linalg.solve(system, right_side)[: len(kept)]
        except np.linalg.LinAlgError:
            break
        if best.min() > 0:
            shares = np.zeros(len(signs))
            shares[kept] = best
            return shares if shares @ gram @ shares < closest else None
        kept = kept[best > 0]
    return None


def _shares_by_nnls(block: Matrix, signs: Array, hulls: Array, deadline: Deadline) -> Array | None:
    """The shares of the nearest points, by non-negative least squares. None if it fails."""
    from scipy.optimize import nnls

    used = np.flatnonzero(abs(block).sum(axis=0))
    if (cells := len(signs) * len(used)) > MAX_CELLS:
        raise UndecidedError("The widest margin rests on too many rows and columns to work out.")
    deadline.require_time_for(3 * cells * min(len(signs), len(used)))
    signed = dense(block[:, used]).T * signs
    # Each hull's shares must sum to 1. The penalty method enforces this by weighting those equations heavily.
    penalty = 1e3 * (np.abs(signed).max(initial=0) or 1)
    system = np.vstack([hulls, signed / penalty])
    right_side = np.append(np.ones(len(hulls)), np.zeros(len(signed)))
    try:
        shares, _ = nnls(system, right_side, maxiter=30 * len(signs))
    except RuntimeError:
        return None
    totals = hulls @ shares
    return shares / (hulls.T @ totals) if totals.min() > 0 else None


def _plane_if_nearly_widest(
    problem: Problem, rows: Array, shares: Array, deadline: Deadline, through_origin: bool
) -> tuple[Plane, Fraction] | None:
    """The plane of these shares and its squared margin, if that is within TOLERANCE of the maximum.

    The distance between any two points of the hulls bounds the maximum margin, so the check is exact.
    """
    difference, signs = [Fraction(0)] * problem.width, {i: int(problem.signs[i]) for i in rows.tolist()}
    hulls = _hulls(problem, rows, through_origin).astype(bool)
    for hull in hulls:
        # Round the shares to multiples of 2^-60 that sum to exactly 1.
        parts = np.rint(shares[hull] * 2**60).astype(np.int64)
        parts[parts.argmax()] += 2**60 - parts.sum()
        for i, part in zip(rows[hull].tolist(), parts.tolist(), strict=True):
            deadline.left()
            for j, value in problem.row(i).items():
                difference[j] += Fraction(signs[i] * part, 2**60) * value
    plane = Plane(tuple(difference), Fraction(0))
    squared = sum((value * value for value in difference if value), Fraction(0))
    if not through_origin:
        middle = sum(plane.score(problem.row(rows[hull][0])) for hull in hulls) / Fraction(2)
        plane = Plane(plane.weights, -middle)
    least_score = squared / len(hulls) * (1 - Fraction(TOLERANCE))
    if not squared or next(rows_short_of(problem, plane, least_score, deadline), None):
        return None
    return plane, least_score * least_score / squared
