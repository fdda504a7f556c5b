"""Noticing where a table differs from the one that a model was trained on."""

from collections import Counter
from dataclasses import dataclass, field
from math import isnan

import msgspec
import numpy as np
import polars as pl

from rosenblatt.base.arrays import Array
from rosenblatt.base.text import count, listing, number, quoted
from rosenblatt.features.columns import Category, Column, Date, FreeText, Indexed, Number
from rosenblatt.features.learn import MAX_CATEGORIES
from rosenblatt.features.row import usual_values
from rosenblatt.read.table import Batch

FEW_ROWS = 10  # in so few, the gaps that training had too may well fill a column
MAX_VALUES_KEPT, MAX_LINES_NAMED = 1000, 4


@dataclass
class Cells:
    """Some of a column's cells: how many, the commonest, and where the first ones are."""

    total: int = 0
    values: Counter[str] = field(default_factory=Counter)
    lines: list[int] = field(default_factory=list)
    unit: str = "line"

    def add(self, batch: Batch, rows: Array, values: pl.Series) -> None:
        if len(rows):
            self.total, self.unit = self.total + len(rows), batch.origin.unit
            self.lines = list(dict.fromkeys([*self.lines, *batch.lines[rows[:100]].tolist()]))[
                : MAX_LINES_NAMED + 1
            ]
            counts = values.cast(pl.String).rename("value").value_counts()
            self.values.update(
                dict(counts.sort(["count", "value"], descending=[True, False])[:MAX_VALUES_KEPT].rows())
            )
            self.values = Counter(
                dict(self.values.most_common(MAX_VALUES_KEPT))
            )  # a long file has no end of them

    def __str__(self) -> str:
        lines = listing(self.lines[:MAX_LINES_NAMED]) + ", …" * (len(self.lines) > MAX_LINES_NAMED)
        commonest = quoted(value for value, _ in self.values.most_common(4))
        return f"{commonest}; {self.unit}{'s' * (len(self.lines) > 1)} {lines}"


@dataclass
class ColumnChanges:
    """What encoding has met in one column."""

    column: Column
    rows: int = 0
    filled: int = 0  # cells that hold anything
    known: int = 0  # cells that the model could use
    unknown: Cells = field(default_factory=Cells)  # unreadable or unseen
    far: Cells = field(default_factory=Cells)
    low: float = np.inf
    high: float = -np.inf

    def add_quantities(self, batch: Batch, source: str, values: Array) -> tuple[float, float]:
        """Widen the range, and count the values far outside the training range.

        Returns the least and the greatest of the values, which are NaN if any value is.
        """
        column = self.column
        low, high = ends = float(values.min(initial=np.inf)), float(values.max(initial=-np.inf))
        if isnan(low):
            low = float(np.fmin.reduce(values, initial=np.inf))
            high = float(np.fmax.reduce(values, initial=-np.inf))
        self.low, self.high = min(self.low, low), max(self.high, high)
        if isinstance(column, Number) and column.range:
            lowest, highest = usual_values(*column.range, column.scale)
            if low < lowest or high > highest:
                rows = np.flatnonzero((values < lowest) | (values > highest))
                self.far.add(batch, rows, batch.cells[source][rows])
        return ends

    def with_range(self, widen: bool) -> Column:
        column = self.column
        if not isinstance(column, Number) or self.low > self.high or (widen and not column.range):
            return column
        low, high = column.range or (self.low, self.high)
        return msgspec.structs.replace(column, range=(min(low, self.low), max(high, self.high)))

    @property
    def may_grow(self) -> bool:
        """Whether it has cells from which learning on could make new features."""
        return self.filled > 0 and not isinstance(self.column, Number)

    def has_gone_empty(self) -> bool:
        match self.column:
            case Number(flags=words) | Category(values=words) if "" in words and self.rows < FEW_ROWS:
                return False
        return not self.filled and not self.known

    def sentences(self) -> list[str]:
        """What the user should be told, if anything."""
        column, cells, said = self.column, count(self.unknown.total, "cell"), []
        if self.unknown.total:
            what = f"{cells} could not be read and counted as missing"
            if isinstance(column, Category):
                what = f"{cells} with a value that the model has no weight for counted for nothing"
            elif isinstance(column, Indexed):
                what = f"{cells} of features that the model never saw counted for nothing"
            said.append(f"{what} ({self.unknown})")
        if isinstance(column, FreeText) and 2 * self.known < self.filled:
            said.append(
                f"{self.filled - self.known:,} of {self.filled:,} texts had no word that the model knows"
            )
        if isinstance(column, Number) and column.range and self.far.total:
            span = " to ".join(_written(column, value) for value in column.range)
            said.append(
                f"{count(self.far.total, 'value')} far outside the training range, {span} ({self.far})"
            )
        return [f"Column {quoted([column.name])}: {text}." for text in said]

    def why_unusable(self) -> str:
        """For a column of which no cell could be used."""
        column, name = self.column, quoted([self.column.name])
        if not self.filled:
            return f"{name} is empty"
        if isinstance(column, Category):
            knows = f"It knows {quoted(column.values)}"
            return f"no value of {name} is one that the model knows ({self.unknown}). {knows}"
        if isinstance(column, Number):
            return f"no cell of {name} could be read as a {column.kind} ({self.unknown})"
        part = "word" if isinstance(column, FreeText) else "feature"
        return f"no {part} of {name} is one that the model knows"


def describe(changes: list[ColumnChanges], new_table: bool) -> list[str]:
    """The warnings about a table."""
    if not new_table:
        # Held-out rows have rare categories of their own. Only those that were dropped are news.
        changes = [
            one
            for one in changes
            if not isinstance(one.column, Category) or len(one.column.values) >= MAX_CATEGORIES
        ]
    said = [sentence for one in changes for sentence in one.sentences()]
    empty = [one.column.name for one in changes if one.has_gone_empty()]
    if len(empty) > 1:
        return [f"Columns {quoted(empty, 20)}: they are empty, so the predictions do without them.", *said]
    return [f"Column {quoted(empty)}: it is empty, so the predictions do without it."] * len(empty) + said


def _written(column: Number, value: float) -> str:
    return str(np.datetime64(int(np.floor(value)), "D")) if isinstance(column, Date) else number(value)
