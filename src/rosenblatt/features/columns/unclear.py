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
from rosenblatt.features.cells import NO_ROWS, quantities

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


def unclear_rows(batch: Batch, column: str, notation: Notation, not_plain: Array) -> Array:
    """The indices of the cells that may have been meant the other way.

    `not_plain` comes from `parse_quantities`. Searching only those cells keeps plain columns fast.
    """
    limit = notation.percent_limit
    if not len(not_plain) or (limit is None and notation.short_times != "unclear"):
        return NO_ROWS
    texts = batch.cells[column][not_plain].cast(pl.String)
    if limit is None:
        return np.asarray(not_plain[texts.str.contains(SHORT_TIME).to_numpy()])
    signed = not_plain[texts.str.contains(PERCENT_SIGN).to_numpy()]
    rows = np.delete(np.arange(len(batch)), signed) if notation.unit else signed
    if not len(rows):
        return NO_ROWS
    sizes = np.abs(quantities(batch.take(rows), column, replace(notation, percent_limit=math.inf)))
    is_small = (sizes > 0) & (sizes <= limit)
    # A workbook drops every % sign, so beside such signs it is the fractions that are in doubt.
    if notation.unit and len(signed):
        return np.asarray(rows[is_small])
    return np.asarray(rows[(sizes > limit) | (is_small & (not notation.unit and limit <= SMALL_LIMIT))])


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
