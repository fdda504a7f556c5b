"""A comparison of two classes, and the steps that add to what is known about it."""

import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from fractions import Fraction
from math import lcm

import numpy as np

from rosenblatt.base.arrays import Array
from rosenblatt.base.reporter import warn
from rosenblatt.base.text import printable
from rosenblatt.proof.margin import Margin
from rosenblatt.proof.verdict import Verdict
from rosenblatt.separation.causes import Cause, find_causes, find_causes_as_factors
from rosenblatt.separation.coefficients import Coefficients, Countdown, find_coefficients
from rosenblatt.separation.table import ExactTable, Question


@dataclass
class Comparison:
    """The answer for one class against another, or against the rest."""

    table: ExactTable
    question: Question
    verdict: Verdict
    margin: Margin | None = None
    blame: list[int] | None = None
    blame_minimal: bool = True  # False if the time ran out while rows were still being put back
    kind: str | None = None  # None until it is proved
    kind_columns: list[int] | None = None  # one set of features that is enough to separate
    coefficients: Coefficients | None = None
    causes: list[Cause] | None = None  # None if they were not looked for
    causes_as_factors: list[Cause] = field(default_factory=list)

    @property
    def title(self) -> str:
        below, above = (printable(side, 50) for side in self.question.sides)
        return f"{above} against {below}"

    @property
    def is_separated(self) -> bool:
        """Whether complete or quasi-complete separation has been proved."""
        return self.kind in ("complete", "quasi-complete")

    @property
    def is_expected(self) -> bool:
        """Whether there are so few rows, with their counts, that almost any labels are separable."""
        return self.question.size <= self.question.problem.width + 1

    @property
    def is_due_to_text(self) -> bool:
        """Whether the classes are separable, but free text gives so many features that any would be."""
        return bool(self.verdict.separable and self.is_expected and text_columns(self.table))

    def lines(self, rows: Sequence[int] | Array) -> list[int]:
        """The line numbers in the file of these rows of the problem."""
        return list(self.question.lines[np.asarray(rows, dtype=np.intp)].tolist())

    def count(self, rows: Sequence[int] | Array) -> int:
        """How many rows these rows of the problem stand for."""
        return int(self.question.counts[np.asarray(rows, dtype=np.intp)].sum())

    def printable_plane(self) -> list[int | float] | None:
        """The separating plane's weights and then its bias, as numbers that print exactly.

        They are short decimals if a float can hold each one. Otherwise they are scaled to integers.
        """
        if self.verdict.weights is None or self.verdict.bias is None:
            return None
        values = [*self.verdict.weights, self.verdict.bias]
        if all(abs(value) < 1e15 and Fraction(repr(float(value))) == value for value in values):
            return [int(value) if value.denominator == 1 else float(value) for value in values]
        denominator = lcm(*(value.denominator for value in values))
        return [int(value * denominator) for value in values]

    def add_margin(self, time_left: Countdown) -> None:
        """Find the maximum margin, if the classes are separable."""
        if self.verdict.separable:
            self.verdict.time_limit = time_left()
            with self._warn_on_timeout("margin"):
                self.margin = self.verdict.margin()

    def add_blame(self, time_left: Countdown) -> None:
        """Find a few rows that prevent separation."""
        if self.verdict.separable is not None:
            self.verdict.time_limit = time_left()
            with self._warn_on_timeout("blame"):
                rows = self.verdict.blame()
                self.blame, self.blame_minimal = list(rows), rows.minimal

    def add_kind_and_coefficients(self, time_left: Countdown) -> None:
        """Find the kind of separation and then, if that succeeds, the infinite coefficients."""
        if self.verdict.separable is not None:
            with self._warn_on_timeout("kind"):
                self.add_kind(time_left)
                with self._warn_on_timeout("list of infinite coefficients"):
                    self.add_coefficients(time_left)

    def add_kind(self, time_left: Countdown) -> None:
        """Find the kind of separation, and features that are enough for it. May raise TimeoutError."""
        self.verdict.time_limit = time_left()
        kind = self.verdict.kind()
        kind.time_limit = time_left() / 2  # The search for columns can use all the time that it is given.
        self.kind, self.kind_columns = str(kind), kind.columns
        if kind == "overlapping":
            self.coefficients = Coefficients()

    def add_coefficients(self, time_left: Countdown) -> None:
        """Find the infinite coefficients, unless they are known. May raise TimeoutError."""
        if self.coefficients is None:
            causes = find_causes(self.table, self.question) if self.causes is None else self.causes
            self.coefficients = find_coefficients(self.table, self.question, self.verdict, causes, time_left)

    @contextmanager
    def _warn_on_timeout(self, sought: str) -> Iterator[None]:
        try:
            yield
        except TimeoutError as error:
            warn(f"The {sought} was not found for {self.title}. {error}")


def add_quick_results(comparisons: list[Comparison], time_left: Countdown) -> None:
    """Add the kind of separation and, for two classes, its causes and the infinite coefficients.

    The user did not ask for these, so running out of time is no reason for a warning.
    """
    first, two_classes = comparisons[0], len(comparisons) == 1
    if two_classes:
        first.causes = find_causes(first.table, first.question)
        if not first.verdict.separable:
            first.causes_as_factors = find_causes_as_factors(first.table, first.question, first.causes)
    for comparison in comparisons:
        if comparison.verdict.separable is None:
            continue
        if comparison.verdict.separable:
            comparison.kind = "complete"
        elif comparison.causes:
            comparison.kind = "quasi-complete"
        elif time_left() > 0:
            with suppress(TimeoutError):
                comparison.add_kind(time_left)
    if two_classes and first.kind and time_left() > 0 and not first.is_due_to_text:
        with suppress(TimeoutError):
            first.add_coefficients(time_left)


def countdown(seconds: float) -> Countdown:
    """A function that gives what is left of these seconds, down to 0."""
    end = time.monotonic() + float(seconds)
    return lambda: max(0.0, end - time.monotonic())


def text_columns(table: ExactTable) -> list[str]:
    """The names of the columns of free text."""
    return [name for name, block in table.blocks.items() if block.kind == "text"]
