"""A small set of rows whose removal makes the rest separable."""

from collections.abc import Iterable
from dataclasses import replace
from functools import lru_cache

import numpy as np

from rosenblatt.proof.certificate import Plane, Witness
from rosenblatt.proof.problem import Deadline, Problem
from rosenblatt.proof.programs import Standardised, add_constraints, new_program, solved
from rosenblatt.proof.solve import solve

MAX_ROWS_TO_TRY_ALONE = 30


class Blame(list[int]):
    """Rows, from 0, whose removal makes the rest separable."""

    def __init__(self, rows: Iterable[int] = (), minimal: bool = True) -> None:
        super().__init__(sorted(rows))
        self.minimal = minimal  # whether it is proved that none of them could be put back


def blame(problem: Problem, witness: Witness, deadline: Deadline) -> Blame:
    """A minimal set of rows to remove: none could be put back. The smallest set is NP-hard to find."""
    problem = replace(problem, row=lru_cache(4096)(problem.row))  # the same rows recur in proof after proof
    suspects = _suspects(problem, deadline)
    hint: list[int] = []
    while True:
        proof, hint = solve(problem.without(suspects), deadline, hint)
        if isinstance(proof, Plane):
            break
        suspects.append(max(proof, key=proof.__getitem__))

    # A row that cannot go back now never can, since the rest only grows. The least suspect go first.
    blamed = set(suspects)
    for row in reversed(suspects):
        if problem.signs[row] * proof.score(problem.row(row)) <= 0:
            trial, binding = solve(problem.without(list(blamed - {row})), deadline, [*hint, row])
            if not isinstance(trial, Plane):
                continue
            proof, hint = trial, binding
        blamed.remove(row)

    if 1 < len(blamed) <= MAX_ROWS_TO_TRY_ALONE:
        # A row that is enough by itself must be in every witness.
        candidates = set(witness)
        while candidates:
            trial, _ = solve(problem.without([row := candidates.pop()]), deadline, list(witness))
            if isinstance(trial, Plane):
                return Blame([row])
            candidates &= set(trial)
    return Blame(blamed)


def _suspects(problem: Problem, deadline: Deadline) -> list[int]:
    """Fit the plane with the least total shortfall, drop the rows that fall shortest, and repeat."""
    standard, rows = Standardised(problem), problem.rows
    # The dual program has a constraint for each column, not each row, which is far quicker to solve.
    program = new_program(np.zeros(len(rows)), np.ones(len(rows)), -np.ones(len(rows)))
    signed = standard.signed_rows(rows)
    add_constraints(program, signed.T if isinstance(signed, np.ndarray) else signed.T.tocsr(), 0, 0)
    dropped: list[int] = []
    while (solution := solved(program, deadline)) is not None:
        margins = signed @ -np.array(solution.row_dual)
        margins[dropped] = np.inf
        wrong = np.count_nonzero(margins < 1e-6)
        if not wrong:
            break
        # Where no plane beats a constant answer the margins tell nothing; then the rarer class goes.
        worst = np.argsort(margins, kind="stable")[: 1 + wrong // (8 if wrong < 200 else 3)].astype(np.int32)
        program.changeColsBounds(len(worst), worst, np.zeros(len(worst)), np.zeros(len(worst)))
        dropped += worst.tolist()
    return [int(rows[place]) for place in dropped]
