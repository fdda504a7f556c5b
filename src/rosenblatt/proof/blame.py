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
# One step of HiGHS cannot be interrupted, and on a larger program it takes seconds.
MAX_ROWS_TO_FIT, MAX_CELLS_TO_FIT = 20_000, 1_000_000


class Blame(list[int]):
    """Rows, from 0, whose removal makes the rest separable."""

    def __init__(self, rows: Iterable[int] = (), minimal: bool = True) -> None:
        super().__init__(sorted(rows))
        self.minimal = minimal  # whether it is proved that none of them could be put back


def blame(problem: Problem, witness: Witness, deadline: Deadline) -> Blame:
    """A minimal set of rows to remove, or the best found in time. The smallest set is NP-hard to find."""
    problem = replace(problem, row=lru_cache(4096)(problem.row))  # the same rows recur in proof after proof
    plane = _with_few_errors(problem, deadline)
    suspects = rows_in_doubt(problem, plane, 0).tolist()

    # At every step `plane` separates the rows that are not blamed. A row that cannot go back now never
    # can, since the rest only grows. The least suspect go first.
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
        # A row that is enough by itself must be in every witness.
        candidates = set(witness)
        with suppress(UndecidedError):
            while candidates:
                trial, _ = solve(problem.without([row := candidates.pop()]), deadline, list(witness))
                if isinstance(trial, Plane):
                    return Blame([row])
                candidates &= set(trial)
    return Blame(blamed)


def _with_few_errors(problem: Problem, deadline: Deadline) -> Plane:
    """The best plane that there is time to fit; at worst, one that always answers the commoner class."""
    standard, commoner = Standardised(problem), 1 if problem.signs.sum() > 0 else -1
    best, fewest = None, np.count_nonzero(problem.signs == -commoner)
    with suppress(UndecidedError):
        for solution in _trimmed_fits(standard, deadline):
            if (errors := np.count_nonzero(~(standard.margins(solution) > 1e-6))) < fewest:
                best, fewest = solution, errors
    if best is None:
        return Plane((Fraction(0),) * problem.width, Fraction(commoner))
    return standard.plane(best, digits=15)


def _trimmed_fits(standard: Standardised, deadline: Deadline) -> Iterator[Array]:
    """Fit the plane with the least total shortfall, drop the rows that fall shortest, and repeat."""
    rows, X = standard.problem.rows, standard.problem.X
    if len(rows) > (most := min(MAX_ROWS_TO_FIT, 1 + MAX_CELLS_TO_FIT * X.shape[0] // (1 + X.size))):
        rows = np.random.default_rng(0).choice(rows, most, replace=False)
    # The dual program has a constraint for each column, not each row, which is far quicker to solve.
    program = new_program(np.zeros(len(rows)), np.ones(len(rows)), -np.ones(len(rows)))
    signed = standard.signed_rows(rows)
    add_constraints(program, signed.T if isinstance(signed, np.ndarray) else signed.T.tocsr(), 0, 0)
    dropped: list[int] = []
    while (solution := solved(program, deadline)) is not None:
        yield (fit := -np.array(solution.row_dual))
        margins = signed @ fit
        margins[dropped] = np.inf
        wrong = np.count_nonzero(margins < 1e-6)
        if not wrong:
            break
        # Where no plane beats a constant answer the margins tell nothing; then the rarer class goes.
        worst = np.argsort(margins, kind="stable")[: 1 + wrong // (8 if wrong < 200 else 3)].astype(np.int32)
        program.changeColsBounds(len(worst), worst, np.zeros(len(worst)), np.zeros(len(worst)))
        dropped += worst.tolist()
