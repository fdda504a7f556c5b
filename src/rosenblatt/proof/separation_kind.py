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

    time_limit: float | None  # seconds for the search for `plane`, counted from when it is first asked for
    _find_plane: Callable[[Deadline], Plane] | None

    def __new__(
        cls, name: str, find_plane: Callable[[Deadline], Plane] | None = None, time_limit: float | None = None
    ) -> Self:
        kind = super().__new__(cls, name)
        kind._find_plane, kind.time_limit = find_plane, time_limit
        return kind

    @cached_property
    def plane(self) -> Plane | None:
        """A separating plane that uses few columns. The search is slow, so it waits until it is asked for."""
        return self._find_plane(Deadline(self.time_limit)) if self._find_plane else None

    @property
    def columns(self) -> list[int]:
        """Columns, from 0, that are enough to separate. Others may separate too."""
        return [j for j, weight in enumerate(self.plane.weights) if weight] if self.plane else []

    def __getstate__(self) -> dict[str, Plane | None]:
        return {"plane": self.plane}


def complete_separation(problem: Problem, plane: Plane, time_limit: float | None) -> Kind:
    """The kind for classes that this plane separates."""

    def find_plane(deadline: Deadline) -> Plane:
        return _prune_columns(problem, plane, _weakest_first, deadline)

    return Kind("complete", find_plane, time_limit)


def quasi_complete_or_overlapping(cone: Cone, time_limit: float | None) -> Kind:
    """The kind for classes that no plane separates strictly."""
    if cone.interior is None:
        return Kind("overlapping")
    reduced_problem, plane = cone.interior
    # With one-hot columns a plane can be written in many ways. To end on few columns, first try to drop
    # the basis planes that use the most. Entry 0 is the bias, which is not a column.
    columns_used = [len(terms.keys() - {0}) for terms in cone.span.terms]
    order = sorted(range(len(columns_used)), key=columns_used.__getitem__, reverse=True)

    def find_plane(deadline: Deadline) -> Plane:
        return cone.span.plane(_prune_columns(reduced_problem, plane, lambda _: order, deadline).weights)

    return Kind("quasi-complete", find_plane, time_limit)


def _weakest_first(problem: Problem) -> list[int]:
    """The columns, in rising order of how well each separates the classes alone. Constant ones come first."""
    low, high = (dense(problem.X[problem.signs == sign]) / problem.sizes.clip(1e-300) for sign in (-1, 1))
    gaps = np.maximum(high.min(axis=0) - low.max(axis=0), low.min(axis=0) - high.max(axis=0))
    ranges = np.ptp(np.vstack([low, high]), axis=0)
    return [int(j) for j in np.argsort(np.where(ranges > 0, gaps / ranges.clip(1e-300), -2))]


def _prune_columns(
    problem: Problem, plane: Plane, order: Callable[[Problem], Sequence[int]], deadline: Deadline
) -> Plane:
    """Backward elimination: drop each column that separation does not need, in order, while time lasts."""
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
