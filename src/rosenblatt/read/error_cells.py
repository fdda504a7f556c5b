"""Cells that hold a spreadsheet's error, such as #DIV/0!. In every format they are empty, and reported."""

from dataclasses import dataclass, field

import numpy as np
import polars as pl

from rosenblatt.base.arrays import Array
from rosenblatt.base.text import count, quoted


@dataclass
class _Found:
    first_line: int
    cells: int = 0
    texts: list[str] = field(default_factory=list)


class ErrorCells:
    """Empties the error cells of one file, and remembers where they were."""

    def __init__(self, texts: list[str], unit: str) -> None:
        self.texts, self.unit = texts, unit
        self.found: dict[str, _Found] = {}

    def emptied(self, cells: pl.DataFrame, lines: Array) -> pl.DataFrame:
        columns = [column for column in cells if column.dtype == pl.String]
        if not columns or not self.texts:
            return cells
        # One pass, however many columns.
        is_error = pl.concat([column.rename("") for column in columns]).is_in(self.texts).fill_null(False)
        if not is_error.any():
            return cells
        places = np.unique(np.flatnonzero(is_error.to_numpy()) // len(cells))
        return cells.with_columns([self._emptied(columns[place], lines) for place in places])

    def notes(self) -> list[str]:
        return [
            f"The column {quoted([name])} has {count(found.cells, 'error cell')} ({quoted(found.texts)}), "
            f"read as empty. The first is in {self.unit} {found.first_line}."
            for name, found in self.found.items()
        ]

    def _emptied(self, column: pl.Series, lines: Array) -> pl.Series:
        is_error = column.is_in(self.texts).fill_null(False)
        found = self.found.setdefault(column.name, _Found(int(lines[is_error.arg_true()[0]])))
        found.cells += int(is_error.sum())
        found.texts = list(dict.fromkeys([*found.texts, *column.filter(is_error)]))
        return column.set(is_error, None)
