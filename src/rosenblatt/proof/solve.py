"""Deciding: cheap proposals first, then HiGHS, then exact pivoting. Each answer has passed its check."""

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
from rosenblatt.proof.linear_programs import Standardised, widest_in_a_box
from rosenblatt.proof.problem import Deadline, Problem, Row, UndecidedError
from rosenblatt.proof.wolfe import NearestPoints

MAX_ROWS_FOR_CROSSINGS = 64
WIDE, PERCEPTRON_WORK = 300, 2_000_000_000


def decide(problem: Problem, deadline: Deadline) -> Plane | Witness:
    """The simplest proof that is quick to find. Raises UndecidedError at the deadline."""
    deadline.left()
    if (witness := _coincidence(problem)) and means_coincide(problem, witness):
        return witness
    if problem.width > WIDE and (plane := _by_perceptron(problem, deadline)):
        return plane
    return solve(problem, deadline)[0]


def solve(
    problem: Problem, deadline: Deadline, hint: Sequence[int] = ()
) -> tuple[Plane | Witness, list[int]]:
    """A proof, and the rows that settled it, which are a good `hint` for a problem much like this one."""
    classes = [np.flatnonzero(problem.signs == sign) for sign in (-1, 1)]
    if not all(map(len, classes)):
        return Plane((Fraction(0),) * problem.width, Fraction(1 if len(classes[1]) else -1)), []
    spread = [rows[:: max(1, len(rows) // (2 * min(problem.width, 200) + 10))] for rows in classes]
    start = np.unique(np.concatenate([*spread, np.array(hint, dtype=np.intp)]))
    standard = Standardised(problem)
    solution, binding = widest_in_a_box(standard, start[problem.signs[start] != 0], deadline)
    if solution is not None and (plane := _shortest_plane(standard, solution, deadline)):
        return plane, binding.tolist()
    problem = replace(problem, row=lru_cache(4096)(problem.row))  # the check reads the same rows again
    nearest = NearestPoints(problem, binding, deadline)
    proof = nearest.run(widest=False)
    if isinstance(proof, Plane):
        proof = _tidied(problem, proof, problem.row(next(iter(nearest.shares))), deadline)
    if not (
        separates(problem, proof, deadline) if isinstance(proof, Plane) else means_coincide(problem, proof)
    ):
        raise UndecidedError("The exact solver's answer failed its check. Please report this data.")
    return proof, binding.tolist()


def _shortest_plane(standard: Standardised, solution: Array, deadline: Deadline) -> Plane | None:
    planes = (standard.plane(solution, digits) for digits in (2, 4, 8, 15))
    return next((plane for plane in planes if separates(standard.problem, plane, deadline)), None)


def _tidied(problem: Problem, plane: Plane, near: Row, deadline: Deadline) -> Plane:
    """Pivoting gives long fractions of any size. Make the largest weight 1, and round as far as is safe."""
    plane = plane.scaled(1 / max(map(abs, plane.weights)))
    for digits in (2, 4, 8, 16, 32, 64):
        weights = tuple(_rounded(weight, digits) for weight in plane.weights)
        # Turning the plane about a row near it, not about the origin, moves it least among the data.
        bias = plane.score(near) - Plane(weights, Fraction(0)).score(near)
        if separates(problem, tidy := Plane(weights, _rounded(bias, digits)), deadline):
            return tidy
    return plane


def _rounded(value: Fraction, digits: int) -> Fraction:
    return Fraction(Context(prec=digits).divide(value.numerator, value.denominator))


@cache
def _mixer(width: int) -> Array:
    return np.random.default_rng(0).integers(1, 2**30, width) * 0.5 ** (30 + width.bit_length())


def _fingerprints(X: Matrix) -> Array:
    # BLAS may round equal rows differently by their place, and einsum does not.
    return np.asarray(
        np.einsum("ij,j->i", X, _mixer(X.shape[1])) if isinstance(X, np.ndarray) else X @ _mixer(X.shape[1])
    )


def _coincidence(problem: Problem) -> Witness | None:
    """One row with both labels; or, in a small table, two segments with the same middle, as in XOR."""
    prints = _fingerprints(problem.X)
    low, high = (np.flatnonzero(problem.signs == sign) for sign in (-1, 1))
    if len(low) + len(high) > MAX_ROWS_FOR_CROSSINGS:
        shared = np.intersect1d(prints[low], prints[high])[:1]
        return {
            int(rows[np.argmax(prints[rows] == value)]): Fraction(1)
            for value in shared
            for rows in (low, high)
        }
    values = prints.tolist()
    middles = {values[a] + values[b]: (a, b) for a, b in _pairs(low.tolist())[::-1]}
    for a, b in _pairs(high.tolist()):
        if pair := middles.get(values[a] + values[b]):
            return {i: Fraction(halves, 2) for i, halves in sorted(Counter((a, b, *pair)).items())}
    return None


def _pairs(rows: list[int]) -> list[tuple[int, int]]:
    """Each row with itself first, since that makes a simpler witness."""
    return [(a, a) for a in rows] + [(a, b) for place, a in enumerate(rows) for b in rows[:place]]


def _by_perceptron(problem: Problem, deadline: Deadline) -> Plane | None:
    """Wide data is slow for a linear program, but usually so easy to separate that a perceptron does it."""
    signed = (standard := Standardised(problem)).signed_rows(problem.rows)
    rows, rule = signed.shape[0], Rule(bias_input=0.0, margin=1.0)
    run = Run(signed, np.ones(rows, np.int32), rule, State.zeros(signed, 1), "shuffle")
    epochs = min(2000, 1 + int(PERCEPTRON_WORK / (run.row_work * rows)))
    result = run_epochs(run, Stopping(epochs * rows), watch=lambda _: deadline.left())
    if result.reason != "separated":
        return None
    return _shortest_plane(standard, result.model.weights[0], deadline)
