"""Data drift: where a table differs from the one that a model was trained on."""

from collections import Counter
from dataclasses import dataclass, field

import numpy as np
import polars as pl

from rosenblatt.base.arrays import Array
from rosenblatt.base.text import listing, quoted
from rosenblatt.read.table import Batch

MAX_VALUES_KEPT, MAX_LINES_NAMED = 1000, 4


@dataclass
class CellTally:
    """Some of a column's cells: how many there are, the commonest, and the lines of the first."""

    total: int = 0
    values: dict[str, int] = field(default_factory=dict)  # with their counts, the commonest first
    lines: list[int] = field(default_factory=list)
    unit: str = "line"

    def add(self, batch: Batch, rows: Array, values: pl.Series) -> None:
        if not len(rows):
            return
        self.total, self.unit = self.total + len(rows), batch.origin.unit
        lines = dict.fromkeys([*self.lines, *batch.lines[rows[:100]].tolist()])
        self.lines = list(lines)[: MAX_LINES_NAMED + 1]
        counts = values.cast(pl.String).rename("value").value_counts()
        counts = counts.sort(["count", "value"], descending=[True, False]).head(MAX_VALUES_KEPT)
        together = Counter(self.values) + Counter(dict(counts.rows()))
        # Only the commonest are kept, so that memory does not grow with the file.
        self.values = dict(together.most_common(MAX_VALUES_KEPT))

    def __str__(self) -> str:
        lines = listing(self.lines[:MAX_LINES_NAMED])
        more = ", …" if len(self.lines) > MAX_LINES_NAMED else ""
        commonest = quoted(list(self.values)[:4])
        return f"{commonest}; {self.unit}{'s' if len(self.lines) > 1 else ''} {lines}{more}"


@dataclass
class Drift:
    """What encoding has met in one column. The column's kind puts it into words."""

    filled: int = 0  # cells that hold anything
    known: int = 0  # cells that the model could use
    unknown: CellTally = field(default_factory=CellTally)  # unreadable or unseen
    far: CellTally = field(default_factory=CellTally)  # well outside the training range
    clipped: CellTally = field(default_factory=CellTally)  # beyond the column's limits
    unclear: CellTally = field(default_factory=CellTally)  # read one way, but they may mean another
    unclear_cause: str = ""
    low: float = np.inf
    high: float = -np.inf
