"""The widest margin, and Novikoff's bound."""

import math
from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from rosenblatt.base.arrays import Array, Matrix, dense
from rosenblatt.proof.certificate import Plane, rows_short_of
from rosenblatt.proof.problem import Deadline, Problem, UndecidedError
from rosenblatt.proof.wolfe import NearestPoints

# With many supporting rows, a plane found in floats is accepted if it is provably this close to the widest.
TOLERANCE = 1e-6
MAX_CELLS, MANY_ROWS = 50_000_000, 100


@dataclass(frozen=True)
class Margin:
    """The maximum-margin plane between two classes."""

    distance: float  # from the plane to its nearest row, in the data's units
    weights: tuple[Fraction, ...]
    bias: Fraction
    rows: list[int]  # those at that distance which hold the plane in place
    # Novikoff: from zero weights, a perceptron makes at most this many updates, in any order of rows.
    # It is (R / γ)², with the longest row R and the margin γ both counting the constant input.
    mistake_bound: int
    radius: float  # R
    gamma: float  # γ


def widest_margin(problem: Problem, deadline: Deadline) -> Margin:
    """The maximum margin of a separable problem with two classes."""
    plane, squared, rows = _widest(problem, deadline, through_origin=False)
    lifted = problem.with_constant()
    scaled = lifted.X / lifted.sizes.max()
    lengths = np.asarray((scaled * scaled).sum(axis=1)) * (lifted.signs != 0)
    nearly_longest = np.flatnonzero(lengths >= lengths.max() * (1 - 8 * lifted.error[0] * lifted.width))
    longest = max(sum(value * value for value in lifted.row(i).values()) for i in nearly_longest[:100])
    if len(nearly_longest) > 100:
        longest *= 1 + Fraction(16 * lifted.error[0] * lifted.width)
    gamma_squared = _widest(lifted, deadline, through_origin=True)[1]
    bound = math.floor(longest / gamma_squared)
    return Margin(
        _root(squared), plane.weights, plane.bias, rows, bound, _root(Fraction(longest)), _root(gamma_squared)
    )


def _root(value: Fraction) -> float:
    """The square root, even of a value beyond the range of floats."""
    half = (value.numerator.bit_length() - value.denominator.bit_length()) // 2
    with np.errstate(over="ignore"):
        return float(np.ldexp(math.sqrt(value / Fraction(4) ** half), half))


def _widest(problem: Problem, deadline: Deadline, through_origin: bool) -> tuple[Plane, Fraction, list[int]]:
    """The plane, the square of its margin, and its supporting rows."""
    rows, shares = _propose(problem, deadline, through_origin)
    if len(rows) > MANY_ROWS and (found := _accept(problem, rows, shares, deadline, through_origin)):
        return *found, sorted(rows.tolist())
    nearest = NearestPoints(problem, rows, deadline, through_origin)
    plane = nearest.run(widest=True)
    assert isinstance(plane, Plane)
    return plane, nearest.squared_gap / nearest.hull_count**2, sorted(nearest.shares)


def _hulls(problem: Problem, rows: Array, through_origin: bool) -> Array:
    """Which hull each row is in, as hulls × rows."""
    signs = problem.signs[rows]
    return np.array([signs != 0] if through_origin else [signs < 0, signs > 0], dtype=np.float64)


def _propose(problem: Problem, deadline: Deadline, through_origin: bool) -> tuple[Array, Array]:
    """The nearest points in floats, from a growing set of rows."""
    X, signs = problem.X / problem.sizes.max(), problem.signs
    if isinstance(X, np.ndarray) and not through_origin:
        X = X - X[problem.rows[0]]
    rows, closest = np.array([np.argmax(signs > 0), np.argmax(signs < 0)]), np.inf
    while True:
        deadline.left()
        block, hulls = X[rows], _hulls(problem, rows, through_origin)
        shares = _by_dropping(block, signs[rows], hulls, closest, deadline)
        if shares is None:
            shares = _by_least_squares(block, signs[rows], hulls, deadline)
        if shares is None:
            return rows[:2], np.ones(2)
        weights = block.T @ (signs[rows] * shares)
        scores = signs * (X @ weights)
        levels = hulls @ (shares * scores[rows])
        rows, shares, gap = rows[shares > 0], shares[shares > 0], weights @ weights
        shortfall = (levels[(signs > 0) * (len(levels) - 1)] - scores) * (signs != 0)
        shortfall[rows] = 0
        fresh = np.flatnonzero(shortfall > TOLERANCE * gap / 10_000)
        if not len(fresh) or gap >= closest:
            return rows, shares
        rows, closest = np.append(rows, fresh[np.argsort(-shortfall[fresh])[: 20 + len(rows)]]), gap


def _by_dropping(
    block: Matrix, signs: Array, hulls: Array, closest: float, deadline: Deadline
) -> Array | None:
    """Shares that beat the `closest` so far, by dropping all negative ones at once: quick on wide data."""
    if not MANY_ROWS < len(signs) <= min(block.shape[1], MAX_CELLS**0.5):
        return None
    products = dense(block @ block.T) * np.outer(signs, signs)
    products[np.diag_indices(len(signs))] += 1e-13 * products.max() + 1e-300  # rows may repeat
    kept = np.arange(len(signs))
    while (members := hulls[:, kept]).any(axis=1).all():
        deadline.left()
        system = np.block([[products[np.ix_(kept, kept)], members.T], [members, np.zeros((len(hulls),) * 2)]])
        try:
            best = np.linalg.solve(system, np.arange(len(system)) >= len(kept))[: len(kept)]
        except np.linalg.LinAlgError:
            break
        if best.min() > 0:
            shares = np.bincount(kept, best, len(signs))
            return shares if shares @ products @ shares < closest else None
        kept = kept[best > 0]
    return None


def _by_least_squares(block: Matrix, signs: Array, hulls: Array, deadline: Deadline) -> Array | None:
    """The shares that make the gap shortest, or None if floats cannot find them."""
    from scipy.optimize import nnls

    used = np.flatnonzero(abs(block).sum(axis=0))
    if (cells := len(signs) * len(used)) > MAX_CELLS:
        raise UndecidedError("The widest margin rests on too many rows and columns to work out.")
    deadline.allow(3 * cells * min(len(signs), len(used)))
    signed = dense(block[:, used]).T * signs
    heavy = 1e3 * (np.abs(signed).max(initial=0) or 1)  # holds each hull's shares to a sum of 1
    system = np.vstack([hulls, signed / heavy])
    try:
        shares = nnls(system, np.arange(len(system)) < len(hulls), maxiter=30 * len(signs))[0]
    except RuntimeError:
        return None
    totals = hulls @ shares
    return shares / (hulls.T @ totals) if totals.min() > 0 else None


def _accept(
    problem: Problem, rows: Array, shares: Array, deadline: Deadline, through_origin: bool
) -> tuple[Plane, Fraction] | None:
    """The plane of these shares, if its margin is within TOLERANCE of their gap, which bounds any margin."""
    gap, signed = [Fraction(0)] * problem.width, {i: int(problem.signs[i]) for i in rows.tolist()}
    hulls = _hulls(problem, rows, through_origin).astype(bool)
    for hull in hulls:
        parts = np.rint(shares[hull] * 2**60).astype(np.int64)
        parts[parts.argmax()] += 2**60 - parts.sum()
        for i, part in zip(rows[hull].tolist(), parts.tolist(), strict=True):
            deadline.left()
            for j, value in problem.row(i).items():
                gap[j] += Fraction(signed[i] * part, 2**60) * value
    plane = Plane(tuple(gap), Fraction(0))
    squared = sum((value * value for value in gap if value), Fraction(0))
    if not through_origin:
        middle = sum(plane.score(problem.row(rows[hull][0])) for hull in hulls) / Fraction(2)
        plane = Plane(plane.weights, -middle)
    edge = squared / len(hulls) * (1 - Fraction(TOLERANCE))
    if not squared or next(rows_short_of(problem, plane, edge, deadline), None):
        return None
    return plane, edge * edge / squared
