"""Separation by a single column: a level whose rows all have one class, or a cut point.

Each is a separating direction by itself, so it proves that logistic regression has no finite fit.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from rosenblatt.base.arrays import Array, Csr
from rosenblatt.features.exact import ExactColumn
from rosenblatt.proof.problem import Exact
from rosenblatt.separation.table import ExactTable, Question

# A column of integers may be a coded factor if it has few values, with a few rows each on average.
MAX_FACTOR_LEVELS, MIN_ROWS_PER_LEVEL = 20, 3


@dataclass(frozen=True)
class Cause:
    """All the rows that meet a condition on one column have the same class."""

    column: str
    feature: int  # from 0, among the table's features
    relation: str  # "=", "<", "<=", ">", ">=", or "has" for a term of a text
    value: str  # as it was typed
    rows: Array  # numbered within the question
    side: int  # their class: 0 for the one below the plane, and 1 for the one above

    @property
    def condition(self) -> str:
        return f"{self.column} {self.relation} {self.value}"


def find_causes(table: ExactTable, question: Question) -> list[Cause]:
    """Every pure level of a category or term of a text, and every cut point of a numeric column."""
    causes: list[Cause] = []
    for name, block, start in table.columns():
        if block.levels:
            causes += _pure_levels(name, block, start, question)
        elif block.typed:
            causes += _cut_points(name, block, start, question)
    return causes


def find_causes_as_factors(table: ExactTable, question: Question, known: list[Cause]) -> list[Cause]:
    """The further causes that would appear if columns of a few integers were read as categories."""
    explained = np.zeros(len(question.rows), bool)
    for cause in known:
        explained[cause.rows] = True
    causes, above = [], question.problem.signs > 0
    max_levels = min(MAX_FACTOR_LEVELS, question.size // MIN_ROWS_PER_LEVEL)
    for name, block, start in table.columns():
        if block.kind != "number" or not block.typed:
            continue
        floats = block.floats[question.rows, 0]
        if (floats % 1).any():
            continue
        levels = np.unique(floats)
        if not 2 < len(levels) <= max_levels:
            continue
        groups = [np.flatnonzero(floats == level) for level in levels]
        pure = [rows for rows in groups if above[rows].all() or not above[rows].any()]
        pure = [rows for rows in pure if not explained[rows].all()]
        if pure and all(value.denominator == 1 for value in block.by_value(question.rows)):
            for rows in pure:
                value = block.cell(question.rows[rows[0]])
                causes.append(Cause(name, start, "=", value, rows, int(above[rows[0]])))
    return causes


def level_counts(block: ExactColumn, question: Question) -> tuple[Array, Array]:
    """How many rows of each of the two classes have each level."""
    one_hot, signs = block.floats[question.rows].T, question.problem.signs
    return one_hot @ (question.counts * (signs < 0)), one_hot @ (question.counts * (signs > 0))


def _pure_levels(name: str, block: ExactColumn, start: int, question: Question) -> Iterator[Cause]:
    """The levels whose rows all have the same class."""
    below, above = level_counts(block, question)
    one_hot: Csr = block.floats[question.rows]
    by_level = one_hot.tocsc()
    for j in np.flatnonzero((below > 0) != (above > 0)).tolist():
        relation, value = ("has", f"'{block.levels[j]}'") if block.kind == "text" else ("=", block.levels[j])
        rows = by_level.indices[by_level.indptr[j] : by_level.indptr[j + 1]]
        yield Cause(name, start + j, relation, value, rows, int(above[j] > 0))


def _cut_points(name: str, block: ExactColumn, start: int, question: Question) -> Iterator[Cause]:
    """If neither class crosses some value of this column, a cause for each side of that value."""
    floats = block.floats[question.rows, 0]
    classes = [np.flatnonzero(question.problem.signs == sign) for sign in (-1, 1)]

    def extreme(rows: Array, sign: int) -> tuple[Exact, Array]:
        """The greatest exact value of these rows, or the least if `sign` is -1, and the rows that have it."""
        candidates = rows[sign * floats[rows] == (sign * floats[rows]).max()]
        groups = block.by_value(question.rows[candidates])
        value = max(groups) if sign > 0 else min(groups)
        return value, candidates[groups[value]]

    for low, high in ((0, 1), (1, 0)):
        # Rounding keeps the order, so only values whose floats tie need to be compared exactly.
        if floats[classes[low]].max() > floats[classes[high]].min():
            continue
        (top, at_top), (bottom, at_bottom) = extreme(classes[low], 1), extreme(classes[high], -1)
        if top > bottom:
            continue
        for side, at_extreme, relation in ((low, at_top, "<"), (high, at_bottom, ">")):
            rows, shown = classes[side], at_extreme[0]
            if top == bottom:  # Both classes have rows at the cut point, so those are not separated.
                rows = np.setdiff1d(rows, at_extreme)
            else:
                relation += "="
            if not len(rows):
                continue
            # If the rows share a single value, "=" says more than an inequality.
            if np.ptp(floats[rows]) == 0 and len(block.by_value(question.rows[rows])) == 1:
                relation, shown = "=", rows[0]
            yield Cause(name, start, relation, block.cell(question.rows[shown]), rows, side)
