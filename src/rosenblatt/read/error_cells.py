"""Cells that hold a spreadsheet's error, such as #DIV/0!. They are read as missing, and reported."""

from dataclasses import dataclass, field

import numpy as np
import polars as pl

from rosenblatt.base.arrays import Array
from rosenblatt.base.text import count, quoted


@dataclass
class _ColumnErrors:
    first_line: int
    cells: int = 0
    texts: list[str] = field(default_factory=list)


class ErrorCells:
    """Empties the error cells of one file, and remembers where they were."""

    def __init__(self, texts: list[str], unit: str) -> None:
        self.texts, self.unit = texts, unit
        self.found: dict[str, _ColumnErrors] = {}

    def emptied(self, cells: pl.DataFrame, lines: Array) -> pl.DataFrame:
        columns = [column for column in cells if column.dtype == pl.String]
        if not columns or not self.texts:
            return cells
        # Concatenating the columns lets one call search them all.
        is_error = pl.concat([column.rename("") for column in columns]).is_in(self.texts).fill_null(False)
        if not is_error.any():
            return cells
        affected = np.unique(np.flatnonzero(is_error.to_numpy()) // len(cells))
        return cells.with_columns([self._emptied(columns[index], lines) for index in affected])

    def notes(self) -> list[str]:
        return [
            f"The column {quoted([name])} has {count(found.cells, 'error cell')} ({quoted(found.texts)}), "
            f"read as empty. The first is in {self.unit} {found.first_line}."
            for name, found in self.found.items()
        ]

    def _emptied(self, column: pl.Series, lines: Array) -> pl.Series:
        is_error = column.is_in(self.texts).fill_null(False)
        found = self.found.setdefault(column.name, _ColumnErrors(int(lines[is_error.arg_true()[0]])))
        found.cells += int(is_error.sum())
        found.texts = list(dict.fromkeys([*found.texts, *column.filter(is_error)]))
        return column.set(is_error, None)
