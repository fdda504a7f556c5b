"""A small set of rows whose removal makes the rest separable."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from functools import lru_cache

import numpy as np

from rosenblatt.base.arrays import Array
from rosenblatt.proof.certificate import Plane, Witness, rows_in_doubt
from rosenblatt.proof.linear_programs import Standardised, add_constraints, new_program, solved
from rosenblatt.proof.problem import Deadline, Problem, UndecidedError
from rosenblatt.proof.solve import solve

MAX_ROWS_TO_TRY_ALONE = 30
# One iteration of HiGHS cannot be interrupted, and on a larger program it takes seconds.
MAX_ROWS_TO_FIT, MAX_CELLS_TO_FIT = 20_000, 1_000_000


class Blame(list[int]):
    """Rows, from 0, whose removal makes the rest separable."""

    def __init__(self, rows: Iterable[int] = (), minimal: bool = True) -> None:
        super().__init__(sorted(rows))
        self.minimal = minimal  # whether it is proved that none of them could be put back


def blame(problem: Problem, witness: Witness, deadline: Deadline) -> Blame:
    """A minimal set of rows to remove, or the best found in time. The smallest set is NP-hard to find."""
    problem = replace(problem, row=lru_cache(4096)(problem.row))  # Many proofs read the same rows.
    plane = _plane_with_few_errors(problem, deadline)
    suspects = rows_in_doubt(problem, plane, 0).tolist()

    # Try to put each suspect back, starting with the least wrong. Throughout, `plane` separates the rows that
    # are not blamed. One pass is enough: those rows only grow, so a row that cannot go back now never can.
    blamed, hint = set(suspects), list[int]()
    try:
        for row in reversed(suspects):
            deadline.left()
            if problem.signs[row] * plane.score(problem.row(row)) <= 0:
                trial, binding = solve(problem.without(list(blamed - {row})), deadline, [*hint, row])
                if not isinstance(trial, Plane):
                    continue
                plane, hint = trial, binding
            blamed.remove(row)
    except UndecidedError:
        return Blame(blamed, minimal=False)

    if 1 < len(blamed) <= MAX_ROWS_TO_TRY_ALONE:
        # Removing a single row may be enough. Such a row must be in every witness.
        candidates = set(witness)
        with suppress(UndecidedError):
            while candidates:
                row = candidates.pop()
                trial, _ = solve(problem.without([row]), deadline, list(witness))
                if isinstance(trial, Plane):
                    return Blame([row])
                candidates &= set(trial)
    return Blame(blamed)


def _plane_with_few_errors(problem: Problem, deadline: Deadline) -> Plane:
    """The best plane that there is time to fit. At worst, it always predicts the majority class."""
    standard = Standardised(problem)
    majority = 1 if problem.signs.sum() > 0 else -1
    best, fewest = None, np.count_nonzero(problem.signs == -majority)
    with suppress(UndecidedError):
        for solution in _trimmed_fits(standard, deadline):
            right = standard.margins(solution) > 1e-6  # A margin that overflowed to NaN counts as wrong.
            if (errors := np.count_nonzero(~right)) < fewest:
                best, fewest = solution, errors
    if best is None:
        return Plane((Fraction(0),) * problem.width, Fraction(majority))
    return standard.plane(best, digits=15)


def _trimmed_fits(standard: Standardised, deadline: Deadline) -> Iterator[Array]:
    """Fit the plane with the least hinge loss, drop the rows with the worst margins, and repeat."""
    rows, X = standard.problem.rows, standard.problem.X
    max_rows = min(MAX_ROWS_TO_FIT, 1 + MAX_CELLS_TO_FIT * X.shape[0] // (1 + X.size))
    if len(rows) > max_rows:
        rows = np.random.default_rng(0).choice(rows, max_rows, replace=False)
    # The dual program has a constraint for each column, not each row, which is far quicker to solve.
    program = new_program(np.zeros(len(rows)), np.ones(len(rows)), -np.ones(len(rows)))
    signed = standard.signed_rows(rows)
    add_constraints(program, signed.T if isinstance(signed, np.ndarray) else signed.T.tocsr(), 0, 0)
    dropped: list[int] = []
    while (solution := solved(program, deadline)) is not None:
        fit = -np.array(solution.row_dual)
        yield fit
        margins = signed @ fit
        margins[dropped] = np.inf
        wrong = np.count_nonzero(margins < 1e-6)
        if not wrong:
            break
        # If no plane beats a constant prediction, this drops rows of the minority class.
        to_drop = 1 + wrong // (8 if wrong < 200 else 3)
        worst = np.argsort(margins, kind="stable")[:to_drop].astype(np.int32)
        program.changeColsBounds(len(worst), worst, np.zeros(len(worst)), np.zeros(len(worst)))
        dropped += worst.tolist()
