"""Reading cells as numbers and as categories, however people write them."""

import re

import polars as pl

from rosenblatt.tables.table import Batch

MISSING = ["na", "n/a", "#n/a", "nan", "null", "none", "?", "-", "--", ".", "<na>"]

# Signs, units and spacing that do not change which number is meant.
_RESPELLINGS = [
    ("[−–]", "-"),
    (r"^([+-]?)\s*[$€£¥\\]\s*", "${1}"),
    (r"\s*[$€£¥円%]$", ""),
    (r"^\([$€£¥]?([0-9.,]+)\)$", "-${1}"),
    (r"([0-9])[ '’]([0-9]{3})", "${1}${2}"),
    (r"([0-9])[ '’]([0-9]{3})", "${1}${2}"),
]
_WITH_POINT = (
    r"^[+-]?(([1-9][0-9]{0,2}(,[0-9]{2,3})*,[0-9]{3}|[0-9]+)(\.[0-9]*)?|\.[0-9]+)([eE][+-]?[0-9]+)?$"
)
_WITH_COMMA = r"^[+-]?(([1-9][0-9]{0,2}(\.[0-9]{3})+|[0-9]+)(,[0-9]*)?|,[0-9]+)([eE][+-]?[0-9]+)?$"
_ROUGHLY_A_NUMBER = re.compile(r"[-+−–($€£¥\s]*[.,]?\d[\d.,'’\s]*([eE][+-]?\d+)?[)%$€£¥円]?|[+-]?inf", re.I)


def looks_like_number(cell: str) -> bool:
    return bool(_ROUGHLY_A_NUMBER.fullmatch(cell))


def is_missing(cells: pl.Series) -> pl.Series:
    if cells.dtype != pl.String:
        return cells.is_null()
    return cells.str.to_lowercase().is_in(MISSING).fill_null(True)


def numbers(batch: Batch, column: str) -> pl.Series:
    """The column as floats, with null for whatever is not a number. Infinity is left for the caller."""
    cells = batch.cells[column]
    if cells.dtype == pl.Float32:
        cells = cells.cast(pl.String)  # so that 0.1 is the 0.1 of a text file
    values = cells.cast(pl.Float64, strict=False)
    if cells.dtype == pl.String and (values.null_count() > cells.null_count() or _mark(batch, column) != "."):
        values = plain_numbers(batch, column).cast(pl.Float64, strict=False)
    return values


def numbers_or_truths(batch: Batch, column: str) -> pl.Series:
    """As `numbers`, with a spreadsheet's TRUE and FALSE as 1 and 0."""
    values = numbers(batch, column)
    if not values.has_nulls():
        return values
    words = batch.cells[column].cast(pl.String).str.to_lowercase()
    return values.fill_null(words.replace_strict({"true": 1.0, "false": 0.0}, default=None))


def plain_numbers(batch: Batch, column: str) -> pl.Series:
    """The column's text with every number written as Python would read it, and no digit changed."""
    cells = batch.cells[column].cast(pl.String)
    if (
        _mark(batch, column) == "."
        and cells.cast(pl.Float64, strict=False).null_count() == cells.null_count()
    ):
        return cells
    distinct = cells.drop_nulls().unique()
    distinct = distinct.filter((distinct.str.len_bytes() < 400) & distinct.str.contains(r"^\W*\d|^¥"))
    spelt = _respell(distinct)
    mark = _settle_mark(batch, column, distinct, spelt)
    pattern, thousands = (_WITH_POINT, ",") if mark == "." else (_WITH_COMMA, ".")
    fits = spelt.str.contains(pattern)
    plain = (
        spelt.filter(fits).str.replace_all(thousands, "", literal=True).str.replace(",", ".", literal=True)
    )
    return cells.replace(distinct.filter(fits), plain)


def shown_mark(cells: pl.Series) -> str | None:
    """The decimal mark of most cells that can be read only one way: 1,5 can, and 1,500 cannot."""
    point, comma = cells.str.contains(_WITH_POINT), cells.str.contains(_WITH_COMMA)
    lead = int((point & ~comma).sum()) - int((comma & ~point).sum())
    # A few cells such as "1,2" in a column of words prove nothing.
    return None if not lead or 2 * (point | comma).sum() < cells.count() else "." if lead > 0 else ","


def _respell(cells: pl.Series) -> pl.Series:
    cells = cells.str.normalize("NFKC")
    for pattern, replacement in _RESPELLINGS:
        cells = cells.str.replace_all(pattern, replacement)
    return cells


def _mark(batch: Batch, column: str) -> str | None:
    return batch.origin.marks.get(column, batch.origin.decimal)


def _settle_mark(batch: Batch, column: str, typed: pl.Series, spelt: pl.Series) -> str:
    origin = batch.origin
    if not origin.decimal_given and column not in origin.marks and (shown := shown_mark(spelt)):
        origin.marks[column] = shown
    if mark := _mark(batch, column):
        return mark
    either = spelt.str.contains(_WITH_POINT) & spelt.str.contains(_WITH_COMMA) & spelt.str.contains("[.,]")
    if either.any():
        cause = "{} could have a decimal mark or a thousands separator. Give --decimal . or --decimal ,"
        raise batch.error(cause, column, batch.cells[column].is_in(typed.filter(either).implode()))
    return "."


def category_keys(batch: Batch, column: str) -> pl.Series:
    """The column as text that is the same however it was saved: 007, 7 and 7.0 agree, as do True and TRUE."""
    cells = batch.cells[column].cast(pl.String)
    distinct = cells.drop_nulls().unique()
    keys = distinct.str.normalize("NFKC").str.replace(r"^0*([0-9]+?)(\.0+)?$", "${1}")
    keys = keys.str.replace("^(True|TRUE)$", "true").str.replace("^(False|FALSE)$", "false")
    keys = keys.str.replace(r"^(NA|N/A|#N/A|n/a|NaN|nan|NULL|null|\?|<NA>)$", "")
    changed = keys != distinct
    return cells.replace(distinct.filter(changed), keys.filter(changed)).fill_null("")


def loosely(keys: pl.Series) -> pl.Series:
    """Without letter case or a final full stop. Short codes are left alone, since Aa is not AA."""
    plain = keys.str.to_lowercase().str.strip_suffix(".")
    return plain.zip_with((plain.str.len_chars() > 2) | (plain == "no"), keys)
