"""Patterns that tell whether a cell looks like a number, a date, a missing value or a comment."""

import re

import polars as pl

from rosenblatt.base.spellings import ERROR_TEXTS, MISSING

# These match numbers with a decimal point and with a decimal comma, with optional thousands separators.
WITH_POINT = r"^[+-]?(([1-9][0-9]{0,2}(,[0-9]{2,3})*,[0-9]{3}|[0-9]+)(\.[0-9]*)?|\.[0-9]+)([eE][+-]?[0-9]+)?$"
WITH_COMMA = r"^[+-]?(([1-9][0-9]{0,2}(\.[0-9]{3})+|[0-9]+)(,[0-9]*)?|,[0-9]+)([eE][+-]?[0-9]+)?$"
# Parsing as a float would lose a leading zero, as in the code 007, or round a number of 16 digits.
LOST_AS_A_FLOAT = r"[+-]?(0[0-9]|[0-9]{16})"
_DATE = re.compile(r"\d{1,4}[-/.年]\d{1,2}[-/.月]\d{1,4}")
_ROUGHLY_A_NUMBER = re.compile(r"[-+−–($€£¥\s]*[.,]?\d[\d.,'’\s]*([eE][+-]?\d+)?[)%$€£¥円]?|[+-]?inf", re.I)


def looks_like_number(cell: str) -> bool:
    return bool(_ROUGHLY_A_NUMBER.fullmatch(cell))


def detect_decimal_separator(cells: pl.Series) -> str | None:
    """The decimal separator of most of the unambiguous cells, if any. 1,5 is unambiguous; 1,500 is not."""
    point, comma = cells.str.contains(WITH_POINT), cells.str.contains(WITH_COMMA)
    point_votes, comma_votes = int((point & ~comma).sum()), int((comma & ~point).sum())
    # A few cells such as "1,2" in a column of words prove nothing.
    if point_votes == comma_votes or 2 * (point | comma).sum() < cells.count():
        return None
    return "." if point_votes > comma_votes else ","


def is_value(cell: str) -> bool:
    """Whether it is a number or a date, which suggests data rather than a column's name."""
    return looks_like_number(cell) or bool(_DATE.match(cell))


def is_missing(cell: str) -> bool:
    return not cell or cell.lower() in MISSING or cell in ERROR_TEXTS


def is_comment(line: str) -> bool:
    """Whether the line starts with a comment marker. "#1" and "#ff0000" do not."""
    return line.lstrip().startswith(("# ", "#\t", "##", "// ", "% "))
