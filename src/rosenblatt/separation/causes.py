"""Separation by a single column: a level whose rows all have one class, or a cut point.

Each is a separating direction by itself, so it proves that logistic regression has no finite fit.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from rosenblatt.base.arrays import Array, Csr
from rosenblatt.proof.problem import Exact
from rosenblatt.separation.table import Block, ExactTable, Question

# A column of whole numbers may be a coded factor if it has few values, with a few rows each on average.
MAX_FACTOR_LEVELS, MIN_ROWS_A_LEVEL = 20, 3


@dataclass(frozen=True)
class Cause:
    """All the rows that meet a condition on one column have the same class."""

    column: str
    feature: int  # from 0, among the table's features
    relation: str  # "=", "<", "<=", ">", ">=", or "has" for a term of a text
    value: str  # as it was typed
    rows: Array  # of the question
    side: int  # their class: 0 for the one below the plane, and 1 for the one above

    @property
    def condition(self) -> str:
        return f"{self.column} {self.relation} {self.value}"


def find_causes(table: ExactTable, question: Question) -> list[Cause]:
    causes: list[Cause] = []
    for name, block, start in table.columns():
        if block.levels:
            causes += _pure_levels(name, block, start, question)
        elif block.typed:
            causes += _cut(name, block, start, question)
    return causes


def find_causes_as_factors(table: ExactTable, question: Question, known: list[Cause]) -> list[Cause]:
    """The pure levels that columns of a few whole numbers would have as categories, beyond known causes."""
    explained = np.zeros(len(question.rows), bool)
    for cause in known:
        explained[cause.rows] = True
    causes, above = [], question.problem.signs > 0
    most = min(MAX_FACTOR_LEVELS, len(above) // MIN_ROWS_A_LEVEL)
    for name, block, start in table.columns():
        if block.kind != "number" or not block.typed:
            continue
        floats = block.floats[question.rows, 0]
        if (floats % 1).any() or not 2 < len(levels := np.unique(floats)) <= most:
            continue
        groups = [np.flatnonzero(floats == level) for level in levels]
        pure = [rows for rows in groups if above[rows].all() or not above[rows].any()]
        pure = [rows for rows in pure if not explained[rows].all()]
        if pure and all(value.denominator == 1 for value in block.by_value(question.rows)):
            for rows in pure:
                value = block.cell(question.rows[rows[0]])
                causes.append(Cause(name, start, "=", value, rows, int(above[rows[0]])))
    return causes


def level_counts(block: Block, question: Question) -> tuple[Array, Array]:
    """How many rows of each of the two classes have each level."""
    ones, signs = block.floats[question.rows].T, question.problem.signs
    return ones @ (signs < 0).astype(np.int64), ones @ (signs > 0).astype(np.int64)


def _pure_levels(name: str, block: Block, start: int, question: Question) -> Iterator[Cause]:
    below, above = level_counts(block, question)
    ones: Csr = block.floats[question.rows]
    by_level = ones.tocsc()
    for j in np.flatnonzero((below > 0) != (above > 0)).tolist():
        relation, value = ("has", f"'{block.levels[j]}'") if block.kind == "text" else ("=", block.levels[j])
        rows = by_level.indices[by_level.indptr[j] : by_level.indptr[j + 1]]
        yield Cause(name, start + j, relation, value, rows, int(above[j] > 0))


def _cut(name: str, block: Block, start: int, question: Question) -> Iterator[Cause]:
    """The rows on each side of a value that neither class crosses."""
    floats = block.floats[question.rows, 0]
    classes = [np.flatnonzero(question.problem.signs == sign) for sign in (-1, 1)]

    def edge(rows: Array, sign: int) -> tuple[Exact, Array]:
        """The greatest exact value of these rows, or the least if `sign` is -1, and the rows that have it."""
        near = rows[sign * floats[rows] == (sign * floats[rows]).max()]
        groups = block.by_value(question.rows[near])
        value = max(groups) if sign > 0 else min(groups)
        return value, near[groups[value]]

    for low, high in ((0, 1), (1, 0)):
        # Rounding keeps the order, so only values whose floats tie need to be compared exactly.
        if floats[classes[low]].max() > floats[classes[high]].min():
            continue
        (top, at_top), (bottom, at_bottom) = edge(classes[low], 1), edge(classes[high], -1)
        if top > bottom:
            continue
        for side, at_edge, relation in ((low, at_top, "<"), (high, at_bottom, ">")):
            rows, shown = classes[side], at_edge[0]
            if top == bottom:  # both classes have the cut point itself
                rows = np.setdiff1d(rows, at_edge)
            else:
                relation += "="
            if not len(rows):
                continue
            if np.ptp(floats[rows]) == 0 and len(block.by_value(question.rows[rows])) == 1:
                relation, shown = "=", rows[0]
            yield Cause(name, start, relation, block.cell(question.rows[shown]), rows, side)
