"""Decides separability: by cheap guesses first, then a linear program, then Wolfe's exact method.

Every proof that is returned has passed its exact check.
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from decimal import Context
from fractions import Fraction
from functools import cache, lru_cache

import numpy as np

from rosenblatt.base.arrays import Array, Matrix
from rosenblatt.engine.epochs import run_epochs
from rosenblatt.engine.perceptron import Rule
from rosenblatt.engine.run import Run
from rosenblatt.engine.state import State
from rosenblatt.engine.stopping import Stopping
from rosenblatt.proof.certificate import Plane, Witness, means_coincide, separates
from rosenblatt.proof.linear_programs import Standardised, maximise_least_score
from rosenblatt.proof.problem import Deadline, Problem, Row, UndecidedError
from rosenblatt.proof.wolfe import NearestPoints

MAX_ROWS_FOR_MIDPOINTS = 64
WIDE, PERCEPTRON_WORK = 300, 2_000_000_000


def decide(problem: Problem, deadline: Deadline) -> Plane | Witness:
    """The simplest proof that is quick to find. Raises UndecidedError at the deadline."""
    deadline.left()
    if (witness := _simple_witness(problem)) and means_coincide(problem, witness):
        return witness
    if problem.width > WIDE and (plane := _plane_by_perceptron(problem, deadline)):
        return plane
    return solve(problem, deadline)[0]


def solve(
    problem: Problem, deadline: Deadline, hint: Sequence[int] = ()
) -> tuple[Plane | Witness, list[int]]:
    """A proof, and the rows whose constraints were binding, which are a good `hint` for a similar problem."""
    classes = [np.flatnonzero(problem.signs == sign) for sign in (-1, 1)]
    if not all(map(len, classes)):
        return Plane((Fraction(0),) * problem.width, Fraction(1 if len(classes[1]) else -1)), []
    # The linear program starts from the hint and an evenly spaced sample of each class.
    samples = [rows[:: max(1, len(rows) // (2 * min(problem.width, 200) + 10))] for rows in classes]
    start = np.unique(np.concatenate([*samples, np.array(hint, dtype=np.intp)]))
    standard = Standardised(problem)
    solution, binding = maximise_least_score(standard, start[problem.signs[start] != 0], deadline)
    if solution is not None and (plane := _plane_with_fewest_digits(standard, solution, deadline)):
        return plane, binding.tolist()
    problem = replace(problem, row=lru_cache(4096)(problem.row))  # The check reads the same rows again.
    nearest = NearestPoints(problem, binding, deadline)
    proof = nearest.run(widest=False)
    if isinstance(proof, Plane):
        proof = _simplified(problem, proof, problem.row(next(iter(nearest.shares))), deadline)
        is_valid = separates(problem, proof, deadline)
    else:
        is_valid = means_coincide(problem, proof)
    if not is_valid:
        raise UndecidedError("The exact solver's answer failed its check. Please report this data.")
    return proof, binding.tolist()


def _plane_with_fewest_digits(standard: Standardised, solution: Array, deadline: Deadline) -> Plane | None:
    planes = (standard.plane(solution, digits) for digits in (2, 4, 8, 15))
    return next((plane for plane in planes if separates(standard.problem, plane, deadline)), None)


def _simplified(problem: Problem, plane: Plane, near: Row, deadline: Deadline) -> Plane:
    """The plane with its largest weight scaled to 1, and rounded as far as it still separates."""
    plane = plane.scaled(1 / max(map(abs, plane.weights)))
    for digits in (2, 4, 8, 16, 32, 64):
        weights = tuple(_rounded(weight, digits) for weight in plane.weights)
        # Turning the plane about a row near it, not about the origin, moves it least among the data.
        bias = plane.score(near) - Plane(weights, Fraction(0)).score(near)
        if separates(problem, rounded := Plane(weights, _rounded(bias, digits)), deadline):
            return rounded
    return plane


def _rounded(value: Fraction, digits: int) -> Fraction:
    return Fraction(Context(prec=digits).divide(value.numerator, value.denominator))


@cache
def _random_direction(width: int) -> Array:
    return np.random.default_rng(0).integers(1, 2**30, width) * 0.5 ** (30 + width.bit_length())


def _fingerprints(X: Matrix) -> Array:
    """Each row's projection on a fixed random direction. Equal rows get equal fingerprints."""
    direction = _random_direction(X.shape[1])
    # BLAS may round equal rows differently, depending on their position. `einsum` does not.
    return np.asarray(np.einsum("ij,j->i", X, direction) if isinstance(X, np.ndarray) else X @ direction)


def _simple_witness(problem: Problem) -> Witness | None:
    """A likely witness: equal rows with different labels, or two segments that share a midpoint, as in XOR.

    Midpoints are tried only in a small table. The guess rests on fingerprints, so the caller must check it.
    """
    fingerprints = _fingerprints(problem.X)
    low, high = (np.flatnonzero(problem.signs == sign) for sign in (-1, 1))
    if len(low) + len(high) > MAX_ROWS_FOR_MIDPOINTS:
        shared = np.intersect1d(fingerprints[low], fingerprints[high])
        if not len(shared):
            return None
        return {int(rows[np.argmax(fingerprints[rows] == shared[0])]): Fraction(1) for rows in (low, high)}
    values = fingerprints.tolist()
    midpoints = {values[a] + values[b]: (a, b) for a, b in _pairs(low.tolist())[::-1]}
    for a, b in _pairs(high.tolist()):
        if pair := midpoints.get(values[a] + values[b]):
            return {i: Fraction(halves, 2) for i, halves in sorted(Counter((a, b, *pair)).items())}
    return None


def _pairs(rows: list[int]) -> list[tuple[int, int]]:
    """All pairs of these rows. Those of a row with itself come first, since they make a simpler witness."""
    return [(a, a) for a in rows] + [(a, b) for place, a in enumerate(rows) for b in rows[:place]]


def _plane_by_perceptron(problem: Problem, deadline: Deadline) -> Plane | None:
    """Wide data is slow for a linear program, but usually so easy to separate that a perceptron does it."""
    standard = Standardised(problem)
    signed = standard.signed_rows(problem.rows)
    rows, rule = signed.shape[0], Rule(bias_input=0.0, margin=1.0)
    run = Run(signed, np.ones(rows, np.int32), rule, State.zeros(signed, 1), "shuffle")
    epochs = min(2000, 1 + int(PERCEPTRON_WORK / (run.row_work * rows)))
    result = run_epochs(run, Stopping(epochs * rows), watch=lambda _: deadline.left())
    if result.reason != "separated":
        return None
    return _plane_with_fewest_digits(standard, result.model.weights[0], deadline)
