"""Wolfe's nearest-point method, in exact arithmetic.

It finds the closest two points of the classes' convex hulls. If they coincide, their shares are a witness.
If not, the plane half way between them has the widest margin. Every step brings them closer, so it ends,
and from a solver's nearly right rows it ends in a step or two.
"""

from collections.abc import Iterable
from fractions import Fraction

import numpy as np
from flint import fmpq_mat

from rosenblatt.proof.certificate import Plane, Witness, rows_short_of
from rosenblatt.proof.problem import Deadline, Problem, Row
from rosenblatt.proof.rational import exact_matrix, fraction, pivots


class NearestPoints:
    """The search for the nearest points, from the rows in `start`.

    With `through_origin` the plane has no bias. All the signed rows then form one hull, and the search is for
    its nearest point to the origin.
    """

    def __init__(
        self, problem: Problem, start: Iterable[int], deadline: Deadline, through_origin: bool = False
    ) -> None:
        self.problem, self.deadline = problem, deadline
        self.hulls = np.zeros(len(problem.signs), int) if through_origin else (problem.signs > 0).astype(int)
        self.hull_count = 1 if through_origin else 2
        self._signed: dict[int, Row] = {}
        rows = [int(i) for i in start if problem.signs[i]]
        # Each hull needs at least one row to start from.
        for hull in set(range(self.hull_count)) - set(self.hulls[rows].tolist()):
            rows.append(int(np.argmax((self.hulls == hull) & (problem.signs != 0))))
        try:
            self._minor_cycles(self._even_shares(rows))
        except ZeroDivisionError:  # The starting rows were affinely dependent.
            self._minor_cycles(self._even_shares(self._independent(rows)))

    def run(self, widest: bool) -> Plane | Witness:
        """Run the major cycles, until there is a witness or a separating plane.

        With `widest`, go on until the plane has the maximum margin.
        """
        while self.squared_distance:
            plane, support_score = self.plane(), self.squared_distance / self.hull_count
            short = rows_short_of(self.problem, plane, support_score if widest else 0, self.deadline)
            row = next((i for i, score in short if score < support_score), None)
            if row is None:
                return plane
            self._minor_cycles({**self.shares, row: Fraction(0)})
        return dict(sorted(self.shares.items()))

    def plane(self) -> Plane:
        """The plane half way between the two points. Its weights are their difference."""
        rows = list(self.shares)
        matrix, columns = self._matrix(rows)
        difference = exact_matrix([dict(enumerate(self.shares.values()))], range(len(rows))) * matrix
        weights = [Fraction(0)] * self.problem.width
        for column, value in zip(columns, difference.entries(), strict=True):
            weights[column] = fraction(value)
        return Plane(tuple(weights), (self.levels[0] - self.levels[-1]) / 2)

    def _minor_cycles(self, shares: Witness) -> None:
        """Move towards the affine minimum of these rows, dropping each row whose share falls to 0."""
        while True:
            best = self._affine_minimum(list(shares))
            if min(best.values()) >= 0:
                self.shares = {i: share for i, share in best.items() if share}
                return
            step, leaving = min((shares[i] / (shares[i] - best[i]), i) for i in shares if best[i] < 0)
            shares = {i: shares[i] + step * (best[i] - shares[i]) for i in shares if i != leaving}

    def _affine_minimum(self, rows: list[int]) -> Witness:
        """The shares, negative ones allowed, that bring the two points closest.

        This solves the KKT system of that least-squares problem, and also sets `levels` and the distance.
        """
        matrix, size = self._matrix(rows)[0], len(rows)
        gram = matrix * matrix.transpose()
        bits = max(gram[i, i].p.bit_length() for i in range(size))
        self.deadline.require_time_for(size**3 * (bits + 30))
        members = [[int(self.hulls[i] == hull) for i in rows] for hull in range(self.hull_count)]
        system = [line + [member[i] for member in members] for i, line in enumerate(gram.tolist())]
        system += [[*member, *[0] * self.hull_count] for member in members]
        right_side = fmpq_mat([[0]] * size + [[1]] * self.hull_count)
        solution = [fraction(value) for value in fmpq_mat(system).solve(right_side).entries()]
        # A hull's level is the dot product of the points' difference with any of its signed rows here.
        self.levels = [-value for value in solution[size:]]
        self.squared_distance = sum(self.levels, Fraction(0))
        return dict(zip(rows, solution, strict=False))

    def _matrix(self, rows: list[int], with_hull_columns: bool = False) -> tuple[fmpq_mat, list[int]]:
        """The signed rows and the columns that they use, optionally with an indicator for each hull."""
        for i in set(rows) - self._signed.keys():
            sign = int(self.problem.signs[i])
            self._signed[i] = {j: sign * value for j, value in self.problem.row(i).items()}
        signed = [self._signed[i] for i in rows]
        if with_hull_columns:  # Their numbers are negative, so that they clash with no feature.
            signed = [{**self._signed[i], -1 - int(self.hulls[i]): 1} for i in rows]
        columns = sorted({j for row in signed for j in row}) or [0]
        return exact_matrix(signed, columns), columns

    def _independent(self, rows: list[int]) -> list[int]:
        """A largest affinely independent subset of these rows."""
        matrix, _ = self._matrix(rows, with_hull_columns=True)
        return [rows[place] for place in pivots(*matrix.transpose().rref())]

    def _even_shares(self, rows: list[int]) -> Witness:
        counts = np.bincount(self.hulls[rows])
        return {i: Fraction(1, int(counts[self.hulls[i]])) for i in rows}
