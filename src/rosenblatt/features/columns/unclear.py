"""Cells that their column leaves unclear. Each is read one way, and a warning says which."""

from __future__ import annotations

import math
import re
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from rosenblatt.base.arrays import Array
from rosenblatt.base.lazy import pl
from rosenblatt.base.values import SHORT_TIME, Notation, quantity
from rosenblatt.features.cells import quantities

if TYPE_CHECKING:
    from rosenblatt.read.table import Batch

PERCENT_SIGN = "(?i)[%％]|percent"
# A column with a limit up to this has only small numbers, which may be ratios (1.2) or rates (1.2%).
SMALL_LIMIT = 20


def is_unclear(cell: str, notation: Notation) -> bool:
    """Whether a cell that stands alone may have been meant the other way."""
    if notation.kind == "time":
        return notation.short_times == "unclear" and bool(re.match(SHORT_TIME, cell))
    if (limit := notation.percent_limit) is None:
        return False
    if bool(re.search(PERCENT_SIGN, cell)) == bool(notation.unit):
        return False
    size = abs(quantity(cell, replace(notation, percent_limit=math.inf)) or 0)
    return size > limit or (size > 0 and not notation.unit and limit <= SMALL_LIMIT)


def unclear_rows(batch: Batch, column: str, notation: Notation) -> Array:
    """The indices of the cells that may have been meant the other way."""
    cells = batch.cells[column]
    is_text, limit = cells.dtype == pl.String, notation.percent_limit
    if is_text and notation.short_times == "unclear":
        return cells.str.contains(SHORT_TIME).arg_true().to_numpy()
    if limit is None or not (notation.unit or (is_text and cells.str.contains(PERCENT_SIGN).any())):
        return np.zeros(0, int)
    is_signed = np.zeros(len(cells), bool)
    if is_text:
        is_signed = cells.str.contains(PERCENT_SIGN).fill_null(False).to_numpy()
    if not len(rows := np.flatnonzero(is_signed != bool(notation.unit))):
        return rows
    sizes = np.abs(quantities(batch.take(rows), column, replace(notation, percent_limit=math.inf)))
    is_small = (sizes > 0) & (sizes <= limit)
    # A workbook drops every % sign, so beside such signs it is the fractions that are in doubt.
    if notation.unit and is_signed.any():
        return rows[is_small]
    return rows[(sizes > limit) | (is_small & (not notation.unit and limit <= SMALL_LIMIT))]


def how_unclear_cells_are_read(notation: Notation) -> str:
    """The cause of the doubt and its remedy, for a warning."""
    if notation.kind == "time":
        return "a time like 12:30 was read as hours and minutes. If it is minutes and seconds, write 0:12:30"
    limit = f"{notation.percent_limit:g}"
    if notation.unit:
        rule = f"up to {limit} it was read as a fraction, and above that as a percentage"
        return f"a number has no % sign, so {rule}. Write the sign to be sure"
    rule = f"up to {limit}% the sign was ignored, and above that it divided by 100"
    return f"a number has a % sign, unlike the column, so {rule}. Write it without the sign to be sure"
