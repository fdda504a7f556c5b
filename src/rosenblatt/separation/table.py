"""From a table to exact problems. Values stay as they were typed: nothing is standardised or filled in."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import accumulate
from typing import Self

import numpy as np

from rosenblatt.base.arrays import Array, Matrix, dense
from rosenblatt.base.lazy import sparse
from rosenblatt.base.reporter import note, option, warn
from rosenblatt.base.text import count, listing
from rosenblatt.dataset.dataset import Rows
from rosenblatt.dataset.row_roles import row_weights
from rosenblatt.dataset.sampling import as_sample
from rosenblatt.features.columns import COLUMN_KINDS
from rosenblatt.features.columns.base import CONSTANT
from rosenblatt.features.encoder import ALWAYS_DENSE, describe_left_out
from rosenblatt.features.exact import ExactColumn
from rosenblatt.features.schema import Schema
from rosenblatt.proof.problem import Problem, Row
from rosenblatt.read.table import Origin

DESCRIPTIONS = {
    "number": "Numbers, as typed",
    "date": "Dates, as days since 1970",
    "time": "Times, as seconds",
    "category": "Categories, one-hot",
    "text": "Text, as 1 or 0 for each term",
}


@dataclass(frozen=True)
class Question:
    """Can a plane put the first side below it, and the second above?"""

    sides: tuple[str, str]
    problem: Problem
    lines: Array  # of each row of the problem, in the file
    rows: Array  # and in the table
    against_rest: bool
    counts: Array  # how many rows each stands for

    @property
    def size(self) -> int:
        return int(self.counts.sum())


@dataclass(frozen=True)
class ExactTable:
    """Some rows of a table, with their values exactly as they were typed."""

    origin: Origin
    label: str
    class_names: list[str]
    labels: Array
    lines: Array  # of each row, in the file
    blocks: dict[str, ExactColumn]
    left_out: dict[str, str]  # columns, with the reason for each
    X: Matrix
    complete: Array  # whether each row has all of its numbers
    counts: Array  # how many rows each stands for
    dropped_lines: list[int] = field(default_factory=list)  # of rows that `of_complete_cases` took out

    @classmethod
    def of(
        cls, rows: list[Rows], schema: Schema, origin: Origin, several_files: bool = False,
        counts_column: str | None = None,
    ) -> Self:  # fmt: skip
        every, left_out = as_sample(rows), schema.left_out
        blocks = {
            name: COLUMN_KINDS[notation.kind].exact(name, notation, every)
            for name, notation in schema.notations.items()
        }
        constant = [name for name, block in blocks.items() if block.is_constant()] if len(blocks) > 1 else []
        if len(constant) < len(blocks):  # Equal rows with different labels still deserve their proof.
            left_out = left_out | dict.fromkeys(constant, CONSTANT)
            blocks = {name: block for name, block in blocks.items() if name not in left_out}
        if not blocks:
            raise origin.error(f"only identifiers are left. To use one, name it in {option('features')}.")
        names = list(map(str, schema.classes))
        lines = np.concatenate([batch.lines for batch in every.batches])
        if several_files:  # each has a line 2, so the rows are counted through them all
            origin, lines = replace(origin, unit="row"), np.concatenate([part.numbers for part in rows]) + 1
        X = _side_by_side(list(blocks.values()))
        complete = ~_has_nan(X)
        counts = np.ones(len(lines))
        if counts_column:
            counts = np.concatenate([row_weights(batch, counts_column) for batch in every.batches])
        return cls(origin, schema.label, names, every.labels, lines, blocks, left_out, X, complete, counts)

    @classmethod
    def of_complete_cases(
        cls, rows: list[Rows], schema: Schema, origin: Origin, several_files: bool, counts_column: str | None
    ) -> Self:
        """Without the rows that have a gap in any column used, and so without a level for gaps."""
        table = cls.of(rows, schema, origin, several_files, counts_column)
        kept = table.complete.copy()
        for name, block in table.blocks.items():
            if block.kind in ("category", "text"):
                kept &= (as_sample(rows).keys(name, schema.notations[name]) != "").to_numpy()
        if kept.all() or not kept.any():
            return replace(table, complete=kept)
        parts = np.split(kept, list(accumulate(len(part.labels) for part in rows[:-1])))
        rows = [part.take(wanted) for part, wanted in zip(rows, parts, strict=True) if wanted.any()]
        complete = cls.of(rows, schema, origin, several_files, counts_column)
        return replace(complete, dropped_lines=table.lines[~kept].tolist())

    def columns(self) -> Iterator[tuple[str, ExactColumn, int]]:
        """Each column's name and block, and the number of its first feature."""
        starts = accumulate((len(block.features) for block in self.blocks.values()), initial=0)
        return zip(self.blocks, self.blocks.values(), starts, strict=False)

    @property
    def features(self) -> list[str]:
        return [name for block in self.blocks.values() for name in block.features]

    @property
    def classes(self) -> list[int]:
        """Those that have a complete row."""
        return [int(k) for k in np.unique(self.labels[self.complete])]

    @property
    def incomplete_lines(self) -> list[int]:
        return self.dropped_lines + [int(line) for line in self.lines[~self.complete]]

    def row(self, i: int) -> Row:
        return {
            start + j: value
            for _, block, start in self.columns()
            for j, value in block.row(i).items()
            if value
        }

    def problem(self, rows: Array, above: int = 0) -> Problem:
        """On these complete rows, one class against the others."""
        X = self.X if len(rows) == len(self.labels) else self.X[rows]
        signs = np.where(self.labels[rows] == above, 1, -1).astype(np.int8)
        as_printed = np.array([block.as_printed for block in self.blocks.values() for _ in block.features])
        return Problem.of_floats(X, signs, lambda i: self.row(int(rows[i])), as_printed)

    def question(self, below: int | None, above: int) -> Question:
        """One class against another, or against the rest if `below` is None."""
        rows = np.flatnonzero(self.complete & (below is None or np.isin(self.labels, [below, above])))
        sides = "the rest" if below is None else self.class_names[below], self.class_names[above]
        return Question(
            sides, self.problem(rows, above), self.lines[rows], rows, below is None, self.counts[rows]
        )

    def report(self) -> None:
        """Say what each column became, and warn of what was left out."""
        groups = defaultdict(list)
        for name, block in self.blocks.items():
            groups[DESCRIPTIONS[block.kind]].append(name)
        note(" ".join(f"{kind}: {listing(names)}." for kind, names in groups.items()))
        for sentence in describe_left_out(self.left_out):
            warn(sentence)
        if lines := self.incomplete_lines:
            where = f"{self.origin.unit}{'s' * (len(lines) > 1)} {listing(lines, 20)}"
            gap = "a gap" if self.dropped_lines else "a missing number"
            warn(f"Left out {count(len(lines), 'row')} with {gap}: {where}.")


def _side_by_side(blocks: Sequence[ExactColumn]) -> Matrix:
    width = sum(len(block.features) for block in blocks)
    if width <= max(ALWAYS_DENSE, 4 * len(blocks)):
        return np.ascontiguousarray(np.vstack([dense(block.floats).T for block in blocks]).T)
    return sparse.hstack([sparse.csr_array(block.floats) for block in blocks], format="csr")


def _has_nan(X: Matrix) -> Array:
    """Whether each row holds NaN, which is the only value whose product with 0 is not 0."""
    return np.asarray(np.isnan(X @ np.zeros(X.shape[1])))
