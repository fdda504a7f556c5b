"""What the cells of a copied column become in a workbook. Whatever might lose something stays text."""

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from datetime import date
from math import isfinite
from unicodedata import normalize

import polars as pl

from rosenblatt.base.values import DAY, TRUTHS, Notation, is_currency, number_parts, quantity
from rosenblatt.features.cells import read_quantities
from rosenblatt.features.marks import FileVotes
from rosenblatt.features.notation import find_notation
from rosenblatt.read.cell_patterns import LOST_AS_A_FLOAT
from rosenblatt.read.table import Batch, Origin

Cell = tuple[str | float | bool | None, str]  # a value and its number format
TEXT, NUMBER = Notation("text"), Notation("number", ".")
# Excel counts days from here, and rightly only from March 1900.
EXCEL_DAYS_TO_1970, FIRST_RIGHT_DAY = (date(1970, 1, 1) - date(1899, 12, 30)).days, 61
# A leading zero, more digits than Excel keeps, or a telephone number.
CODE = rf"^({LOST_AS_A_FLOAT}|０[０-９]|[０-９]{{16}}|\+[0-9 ]{{8,}}$|[0-9]+[eE][0-9]+$)"
PLAIN_WHOLE = r"^(0|-?[1-9][0-9]{0,14})$"
_PLAIN = re.compile(r"[-+.,0-9]+")
_ZONE_OR_MICROSECONDS = re.compile(r"(?i)\d:\d\d.*(z|utc|gmt|jst|[+-]\d|\.\d{3}0*[1-9])")


def notations_of(
    batches: Iterable[Batch], known: Mapping[str, Notation], origin: Origin
) -> dict[str, Notation]:
    """How to read each column, judged on all its rows. `known` has those that the model reads."""
    found: dict[str, Notation] = {}
    as_text: set[str] = set()
    votes = FileVotes(replace(origin, marks={}), {})
    for batch in batches:
        for cells in batch.cells:
            if (name := cells.name) in as_text or not cells.count():
                continue
            if name not in found:
                found[name] = _notation(batch, name, known.get(name), origin)
                if cells.dtype == pl.String:
                    votes.add(name, found[name])
            if _holds_codes(cells, found[name]):
                as_text.add(name)
        votes.count(batch)
    votes.settle(ask=False)
    as_text |= votes.doubtful - origin.marks.keys()
    marks = votes.origin.marks | origin.marks  # the model's own reading comes first
    return {
        name: Notation(one.kind, marks.get(name, one.mark), one.unit, first_year=one.first_year, truths=False)
        for name, one in found.items()
        if name not in as_text
    }


def _notation(batch: Batch, name: str, known: Notation | None, origin: Origin) -> Notation:
    if batch.cells[name].dtype.is_numeric():
        return NUMBER
    if known and known.is_quantity:
        return known
    if known or not (found := find_notation([batch], name)):
        return Notation("category")
    if found.unit not in ("", "%") and not is_currency(found.unit):  # 12A may be a seat
        return TEXT
    # Where its own cells leave the mark open, it is that of the columns which the model reads.
    shown = set(origin.marks.values()).intersection(found.marks)
    return replace(found, mark=shown.pop() if len(shown) == 1 else None)


def _holds_codes(cells: pl.Series, notation: Notation) -> bool:
    """One code makes the column text, so that 001 and 100 sort and match alike."""
    if cells.dtype.is_float():
        return False
    text = cells.cast(pl.String)
    if notation.kind == "category":  # 1.10 is not 1.1 there
        return not (text.str.contains(PLAIN_WHOLE) | text.str.to_lowercase().is_in(list(TRUTHS))).all()
    return notation.kind == "number" and text.str.contains(CODE).any()


def typed_cells(cells: pl.Series, notation: Notation | None, sure: bool) -> Iterator[Cell]:
    """`sure` says that the model reads the column so, and that 1.2.10 is thus no version number."""
    text = cells.cast(pl.String)
    if notation is None or notation.kind == "text":
        yield from ((cell, "") for cell in text.to_list())
        return
    if notation.kind == "category" or cells.dtype.is_numeric():
        notation = replace(NUMBER, truths=False)
    values = read_quantities(text, notation, notation.mark).tolist()
    for cell, value in zip(text.to_list(), values, strict=True):
        if cell is None or not isfinite(value):
            is_truth = cell is not None and cell.lower() in TRUTHS
            yield (cell.lower() == "true" if is_truth else cell), ""
        elif notation.kind == "number":
            yield _number(cell, value, notation)
        elif notation.kind == "date":
            yield _date(cell, value, sure)
        else:  # 12:30 may be minutes and seconds
            is_clock = re.fullmatch(r"\d\d?:\d\d:\d\d", cell) and value < DAY
            yield (value / DAY, "hh:mm:ss") if is_clock else (cell, "")


def _number(cell: str, value: float, notation: Notation) -> Cell:
    """A unit goes into the number's format, so that it is still shown."""
    if abs(value) >= 1e15 and "e" not in cell.lower():
        return cell, ""
    if _PLAIN.fullmatch(cell) or not (parts := number_parts(cell)) or not parts.unit:
        return value, "0" if abs(value) >= 1e11 and value.is_integer() and "e" not in cell.lower() else ""
    if parts.unit == "%":
        return value, "0%" if round(value, 2) == value else "0.0###%"
    if parts.unit != notation.unit or quantity(1, notation) is None:  # 5k is not 5
        return cell, ""
    before, after = re.split(r"\d.*\d|\d", normalize("NFKC", cell), maxsplit=1)
    if any(power for _, power in parts.terms):
        before, after = "", f" {parts.unit}"
    before, after = (re.sub(r"[-+−–‐▲△().,]", "", side).replace("\\", "¥") for side in (before, after))
    return value, f'"{before}"General"{after}"'.replace('""', "")


def _date(cell: str, days: float, sure: bool) -> Cell:
    """A month alone, a time zone and a day before March 1900 have no place in Excel's dates."""
    text, serial = normalize("NFKC", cell), days + EXCEL_DAYS_TO_1970
    numbers = len(re.findall(r"\d+|元", text))
    has_day = numbers > 2 or (numbers == 2 and re.search("[A-Za-z]{3}", text))
    has_year = sure or re.search(r"\d{4}|年", text)
    if not (has_day and has_year) or serial < FIRST_RIGHT_DAY or _ZONE_OR_MICROSECONDS.search(text):
        return cell, ""
    return serial, "yyyy-mm-dd" if days.is_integer() else "yyyy-mm-dd hh:mm:ss"
