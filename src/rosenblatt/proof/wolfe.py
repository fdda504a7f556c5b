"""Wolfe's nearest-point method, in exact arithmetic.

It finds the closest two points of the classes' convex hulls. If they coincide, their shares are a witness.
If not, the plane half way between them has the widest margin. Every step brings them closer, so it ends,
and from a solver's nearly right rows it ends in a step or two.
"""

from collections.abc import Iterable, Sequence
from fractions import Fraction

import numpy as np
from flint import fmpq, fmpq_mat

from rosenblatt.proof.certificate import Plane, Witness, rows_short_of
from rosenblatt.proof.problem import Deadline, Problem, Row, UndecidedError

MAX_CELLS = 20_000_000


def exact_matrix(rows: Sequence[Row], columns: Sequence[int]) -> fmpq_mat:
    if len(rows) * len(columns) > MAX_CELLS:
        raise UndecidedError(f"An exact proof would need more than {MAX_CELLS:,} numbers at once.")
    matrix = fmpq_mat(len(rows), len(columns))
    places = {column: place for place, column in enumerate(columns)}
    for i, row in enumerate(rows):
        for j, value in row.items():
            matrix[i, places[j]] = fmpq(value.numerator, value.denominator)
    return matrix


def fraction(value: fmpq) -> Fraction:
    return Fraction(int(value.p), int(value.q))


def pivots(reduced: fmpq_mat, rank: int) -> list[int]:
    """The leading column of each row of a matrix in echelon form."""
    return [next(j for j in range(i, reduced.ncols()) if reduced[i, j]) for i in range(rank)]


class NearestPoints:
    """The search for the nearest points. `through_origin` means no bias: one hull, against the origin."""

    def __init__(
        self, problem: Problem, start: Iterable[int], deadline: Deadline, through_origin: bool = False
    ) -> None:
        self.problem, self.deadline = problem, deadline
        self.hulls = np.zeros(len(problem.signs), int) if through_origin else (problem.signs > 0).astype(int)
        self.hull_count = 1 if through_origin else 2
        self._signed: dict[int, Row] = {}
        rows = [int(i) for i in start if problem.signs[i]]
        for hull in set(range(self.hull_count)) - set(self.hulls[rows].tolist()):
            rows.append(int(np.argmax((self.hulls == hull) & (problem.signs != 0))))
        try:
            self._minor_cycles(self._even_shares(rows))
        except ZeroDivisionError:  # the start had rows that are affine combinations of the others
            self._minor_cycles(self._even_shares(self._independent(rows)))

    def run(self, widest: bool) -> Plane | Witness:
        """A witness, or the first plane that separates, or else the `widest` one."""
        while self.squared_gap:
            plane, edge = self.plane(), self.squared_gap / self.hull_count
            short = rows_short_of(self.problem, plane, edge if widest else 0, self.deadline)
            row = next((i for i, score in short if score < edge), None)
            if row is None:
                return plane
            self._minor_cycles({**self.shares, row: Fraction(0)})
        return dict(sorted(self.shares.items()))

    def plane(self) -> Plane:
        """The plane half way between the two points. Its weights are their difference."""
        rows = list(self.shares)
        matrix, columns = self._matrix(rows)
        gap = exact_matrix([dict(enumerate(self.shares.values()))], range(len(rows))) * matrix
        weights = [Fraction(0)] * self.problem.width
        for column, value in zip(columns, gap.entries(), strict=True):
            weights[column] = fraction(value)
        return Plane(tuple(weights), (self.levels[0] - self.levels[-1]) / 2)

    def _minor_cycles(self, shares: Witness) -> None:
        """Move towards the affine minimum of these rows, dropping each row whose share falls to 0."""
        while True:
            best = self._affine_minimum(list(shares))
            if min(best.values()) >= 0:
                self.shares = {i: share for i, share in best.items() if share}
                return
            step, first = min((shares[i] / (shares[i] - best[i]), i) for i in shares if best[i] < 0)
            shares = {i: shares[i] + step * (best[i] - shares[i]) for i in shares if i != first}

    def _affine_minimum(self, rows: list[int]) -> Witness:
        """The shares, negative ones allowed, that make the gap shortest."""
        matrix, size = self._matrix(rows)[0], len(rows)
        products = matrix * matrix.transpose()
        digits = max(products[i, i].p.bit_length() for i in range(size))
        self.deadline.allow(size**3 * (digits + 30))
        members = [[int(self.hulls[i] == hull) for i in rows] for hull in range(self.hull_count)]
        system = [line + [member[i] for member in members] for i, line in enumerate(products.tolist())]
        system += [[*member, *[0] * self.hull_count] for member in members]
        wanted = fmpq_mat([[0]] * size + [[1]] * self.hull_count)
        solution = [fraction(value) for value in fmpq_mat(system).solve(wanted).entries()]
        self.levels = [-value for value in solution[size:]]  # gap · signed row, for each hull's rows
        self.squared_gap = sum(self.levels, Fraction(0))
        return dict(zip(rows, solution, strict=False))

    def _matrix(self, rows: list[int], marked: bool = False) -> tuple[fmpq_mat, list[int]]:
        """The signed rows, on the columns that they use; `marked` adds a column for each hull."""
        for i in set(rows) - self._signed.keys():
            self._signed[i] = {
                j: int(self.problem.signs[i]) * value for j, value in self.problem.row(i).items()
            }
        signed = [
            {**self._signed[i], -1 - int(self.hulls[i]): 1} if marked else self._signed[i] for i in rows
        ]
        columns = sorted({j for row in signed for j in row}) or [0]
        return exact_matrix(signed, columns), columns

    def _independent(self, rows: list[int]) -> list[int]:
        return [rows[place] for place in pivots(*self._matrix(rows, marked=True)[0].transpose().rref())]

    def _even_shares(self, rows: list[int]) -> Witness:
        counts = np.bincount(self.hulls[rows])
        return {i: Fraction(1, int(counts[self.hulls[i]])) for i in rows}
