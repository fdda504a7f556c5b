"""What a cell looks like: a value, a missing value, or the start of a comment, footnote or total."""

import re
from functools import lru_cache

import polars as pl

from rosenblatt.base.limits import MAX_COLUMNS
from rosenblatt.base.spellings import ERROR_TEXTS, MISSING
from rosenblatt.base.values import DIGITS, Notation, is_currency, is_plain_name, number_parts, quantity

# Parsing as a float would lose a leading zero, as in the code 007, or round a number of 16 digits.
LOST_AS_A_FLOAT = r"[+-]?(0[0-9]|[0-9]{16})"
# Python and Polars read these patterns alike.
COMMENT = r"^(#+([ \t]|$)|##|// |% )"  # "#1" and "#ff0000" are no comments.
FOOTNOTE = (
    r"^((?i:(data )?sources?|notes?|quelle|hinweis|anmerkung|fuente|nota|出典|資料|出所|備考) ?[:：]"
    r"|[(（]?注[0-9０-９]*[)）:：.． ]|[※©†]|```|___|\*+[0-9]*\)? |[(\[]?[0-9a-z][)\]] )"
)
_SUM = r"(sub|sous)?[- ]?tota(l|ls|le|ux)|sum|suma|somme|(zwischen|gesamt)?summe|(ins)?gesamt|итого|всего"
SUM = rf"(?i:^({_SUM})(\W|$)|\W({_SUM})\W*$|(^|[合小中総总累]|\s)\s*[計计]\W*$|^総数$)"
TOTAL = SUM + r"|(?i:^(average|mean|mittelwert|durchschnitt|平均)\W*$)"

_BARE = re.compile(r"[+-]?([0-9]+\.?[0-9]*|inf)", re.IGNORECASE)
_DATE, _TIME = Notation("date"), Notation("time")


def value_form(cell: str) -> str | None:
    """The form of a cell's value: "number", "date", "time", or else its unit. None if it has no value."""
    # These two tests only save time.
    if _BARE.fullmatch(cell):
        return "number"
    if is_plain_name(cell):
        return None
    return _value_form(cell) if len(cell) < 100 and re.search(r"\d", cell) else None


@lru_cache(maxsize=MAX_COLUMNS)  # A header is looked at several times.
def _value_form(cell: str) -> str | None:
    if any(quantity(cell, _DATE, order) is not None for order in _DATE.marks):
        return "date"
    if parts := number_parts(cell):
        return "number" if parts.unit in ("", "%") or is_currency(parts.unit) else parts.unit
    return None if quantity(cell, _TIME) is None else "time"


def looks_like_number(cell: str) -> bool:
    return value_form(cell) == "number"


def is_value(cell: str) -> bool:
    """Whether it is a value in any column. One with a unit may be a name, as 1月 and "2020 Sales" are."""
    return value_form(cell) in ("number", "date", "time")


def is_missing(cell: str) -> bool:
    return not cell or cell.lower() in MISSING or cell in ERROR_TEXTS


def is_comment(line: str) -> bool:
    return bool(re.match(COMMENT, line.lstrip()))


def shows_decimal_points(cells: pl.Series) -> bool:
    """Whether some of these plain numbers must have a decimal point. 1.5 must, and 1.500 need not."""
    return not cells.str.contains(f"^[+-]?(?:{DIGITS[',']})([eE].*)?$").all()
