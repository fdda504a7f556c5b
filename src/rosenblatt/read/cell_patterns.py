"""What a cell looks like, which tells a header from data."""

import re

import polars as pl

from rosenblatt.base.spellings import ERROR_TEXTS, MISSING

WITH_POINT = r"^[+-]?(([1-9][0-9]{0,2}(,[0-9]{2,3})*,[0-9]{3}|[0-9]+)(\.[0-9]*)?|\.[0-9]+)([eE][+-]?[0-9]+)?$"
WITH_COMMA = r"^[+-]?(([1-9][0-9]{0,2}(\.[0-9]{3})+|[0-9]+)(,[0-9]*)?|,[0-9]+)([eE][+-]?[0-9]+)?$"
LOST_AS_A_FLOAT = r"[+-]?(0[0-9]|[0-9]{16})"  # the start of a code, or of a number that would be rounded
_DATE = re.compile(r"\d{1,4}[-/.年]\d{1,2}[-/.月]\d{1,4}")
_ROUGHLY_A_NUMBER = re.compile(r"[-+−–($€£¥\s]*[.,]?\d[\d.,'’\s]*([eE][+-]?\d+)?[)%$€£¥円]?|[+-]?inf", re.I)


def looks_like_number(cell: str) -> bool:
    return bool(_ROUGHLY_A_NUMBER.fullmatch(cell))


def shown_mark(cells: pl.Series) -> str | None:
    """The decimal mark of most cells that can be read only one way: 1,5 can, and 1,500 cannot."""
    point, comma = cells.str.contains(WITH_POINT), cells.str.contains(WITH_COMMA)
    lead = int((point & ~comma).sum()) - int((comma & ~point).sum())
    # A few cells such as "1,2" in a column of words prove nothing.
    return None if not lead or 2 * (point | comma).sum() < cells.count() else "." if lead > 0 else ","


def is_value(cell: str) -> bool:
    """Whether it is a number or a date, as a column's name seldom is."""
    return looks_like_number(cell) or bool(_DATE.match(cell))


def is_gap(cell: str) -> bool:
    return not cell or cell.lower() in MISSING or cell in ERROR_TEXTS


def is_comment(line: str) -> bool:
    """Whether it starts as only a comment does. "#1" and "#ff0000" do not."""
    return line.lstrip().startswith(("# ", "#\t", "##", "// ", "% "))
