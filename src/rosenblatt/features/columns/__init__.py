"""The kinds of column. Each has one module, which owns all that happens to it: see `base.Column`."""

from rosenblatt.features.columns.base import Column
from rosenblatt.features.columns.category import Category
from rosenblatt.features.columns.libsvm import Libsvm
from rosenblatt.features.columns.number import Date, Number, Time
from rosenblatt.features.columns.text import Text

__all__ = ["COLUMN_KINDS", "AnyColumn", "Category", "Column", "Date", "Libsvm", "Number", "Text", "Time"]

AnyColumn = Number | Date | Time | Category | Text | Libsvm
# The class for each `Notation.kind`.
COLUMN_KINDS: dict[str, type[Column]] = {
    "number": Number,
    "date": Date,
    "time": Time,
    "category": Category,
    "text": Text,
    "libsvm": Libsvm,
}
