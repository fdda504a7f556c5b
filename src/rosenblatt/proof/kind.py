"""Complete separation, quasi-complete separation or overlap (Albert and Anderson, 1984).

Logistic regression has a finite fit only under overlap. Quasi-complete means that some plane has no row on
its wrong side and not all rows on it, but that none has every row strictly on its own side.
"""

from collections.abc import Callable, Sequence
from contextlib import suppress
from fractions import Fraction
from functools import cached_property
from typing import Self

import numpy as np

from rosenblatt.base.arrays import dense
from rosenblatt.proof.certificate import Plane
from rosenblatt.proof.cone import Cone
from rosenblatt.proof.problem import Deadline, Problem, UndecidedError
from rosenblatt.proof.solve import solve

MAX_COLUMNS_TO_PRUNE = 200


class Kind(str):
    """The kind of separation: a string equal to "complete", "quasi-complete" or "overlapping"."""

    _find_plane: Callable[[], Plane] | None

    def __new__(cls, name: str, find_plane: Callable[[], Plane] | None = None) -> Self:
        kind = super().__new__(cls, name)
        kind._find_plane = find_plane
        return kind

    @cached_property
    def plane(self) -> Plane | None:
        """A separating plane on few columns. Dropping columns is slow, so it waits until it is asked for."""
        return self._find_plane() if self._find_plane else None

    @property
    def columns(self) -> list[int]:
        """Columns, from 0, that are enough to separate. Others may separate too."""
        return [j for j, weight in enumerate(self.plane.weights) if weight] if self.plane else []

    def __getstate__(self) -> dict[str, Plane | None]:
        return {"plane": self.plane}


def complete(problem: Problem, plane: Plane, time_limit: float | None) -> Kind:
    return Kind("complete", lambda: _on_few_columns(problem, plane, _weakest_first, Deadline(time_limit)))


def incomplete(cone: Cone, time_limit: float | None) -> Kind:
    if cone.inside is None:
        return Kind("overlapping")
    separation, plane = cone.inside
    # One-hot columns can write a plane in many ways, so the planes that name the most columns go first.
    order = np.argsort([-len(terms.keys() - {0}) for terms in cone.span.terms], kind="stable").tolist()

    def find_plane() -> Plane:
        return cone.span.plane(
            _on_few_columns(separation, plane, lambda _: order, Deadline(time_limit)).weights
        )

    return Kind("quasi-complete", find_plane)


def _weakest_first(problem: Problem) -> list[int]:
    """The columns, by how well each parts the classes alone."""
    low, high = (dense(problem.X[problem.signs == sign]) / problem.sizes.clip(1e-300) for sign in (-1, 1))
    gaps = np.maximum(high.min(axis=0) - low.max(axis=0), low.min(axis=0) - high.max(axis=0))
    ranges = np.ptp(np.vstack([low, high]), axis=0)
    return [int(j) for j in np.argsort(np.where(ranges > 0, gaps / ranges.clip(1e-300), -2))]


def _on_few_columns(
    problem: Problem, plane: Plane, order: Callable[[Problem], Sequence[int]], deadline: Deadline
) -> Plane:
    """Drop, in this order, each column that the separation can do without, while there is time."""
    if problem.width > MAX_COLUMNS_TO_PRUNE or not any(plane.weights):
        return plane
    columns, hint = list(range(problem.width)), list[int]()
    with suppress(UndecidedError):
        for column in order(problem):
            fewer = [j for j in columns if j != column]
            if not plane.weights[column]:
                columns = fewer
            elif fewer:
                proof, hint = solve(problem.on_columns(fewer), deadline, hint)
                if isinstance(proof, Plane):
                    found, columns = dict(zip(fewer, proof.weights, strict=True)), fewer
                    plane = Plane(tuple(found.get(j, Fraction(0)) for j in range(problem.width)), proof.bias)
    return plane
