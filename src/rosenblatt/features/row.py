"""`RowEncoder`: from one row to its features. It needs only the standard library, as `export` copies it."""

import reprlib
from array import array
from collections.abc import Mapping, Sequence
from typing import Any

from rosenblatt.base.errors import InputError
from rosenblatt.features.columns.base import CellEncoder, RowFeatures
from rosenblatt.features.columns.category import CategoryCell
from rosenblatt.features.columns.libsvm import LibsvmCell
from rosenblatt.features.columns.number import NumberCell, RawNumberCell
from rosenblatt.features.columns.text import TextCell
from rosenblatt.features.format_1 import load_notation
from rosenblatt.features.row_cells import RowMarks, find_cells

CELL_ENCODERS: dict[str, type[CellEncoder]] = {
    "number": NumberCell,
    "date": NumberCell,
    "time": NumberCell,
    "category": CategoryCell,
    "text": TextCell,
    "libsvm": LibsvmCell,
}


class RowEncoder:
    """Encodes rows. That changes nothing in it, so threads can share it."""

    def __init__(self, columns: Sequence[Mapping[str, Any]], raw: bool, layouts: list[list[str]]) -> None:
        """`layouts` are the orders in which a model that had no header takes values without names."""
        self.raw, self.layouts = raw, layouts
        self.names = [column["name"] for column in columns]
        self.notations = [load_notation(column["notation"]) for column in columns]
        self.columns = [
            (RawNumberCell if raw else CELL_ENCODERS[column["kind"]])(column, notation)
            for column, notation in zip(columns, self.notations, strict=True)
        ]
        self.only_kind = columns[0]["kind"] if len(columns) == 1 else None

    def encode(self, row: Any) -> tuple[list[int], Sequence[float]]:
        """The indices of the row's features, and their values."""
        return self.encode_cells(self.cells(row), None)

    def encode_cells(
        self, cells: list[Any], file_marks: Mapping[str, str] | None
    ) -> tuple[list[int], Sequence[float]]:
        marks = RowMarks(cells, self.notations, file_marks)
        features: RowFeatures = {}
        for column, cell in zip(self.columns, cells, strict=False):
            column.add(cell, features, marks)
        values = list(features.values())
        return list(features), values if self.raw else array("f", values)  # float32, as in training

    def cells(self, row: Any) -> list[Any]:
        """The row's value for each column."""
        if self.only_kind == "text" and isinstance(row, str):
            return [row]
        row = row if type(row) is dict else self._as_dict(row)
        if self.only_kind == "libsvm":
            return [row]
        try:
            return [row[name] for name in self.names]
        except KeyError:
            pass
        return find_cells(row, self.names, self.layouts)

    def _as_dict(self, row: Any) -> dict[Any, Any]:
        if hasattr(row, "keys"):  # This takes in a pandas Series, and a row of sqlite3.
            return dict(row)
        if hasattr(row, "_asdict"):
            return dict(row._asdict())
        if self.layouts and (isinstance(row, list | tuple) or getattr(row, "ndim", 0) == 1):
            return dict(enumerate(row))
        forms = {"libsvm": "{index: value}", "text": "{column: value} or a text"}
        wanted = forms.get(str(self.only_kind), "{column: value}")
        raise InputError(f"One row must be a dict {wanted}, not {reprlib.repr(row)}.")
