"""Reading cells as numbers and as categories, however people write them."""

import numpy as np
import polars as pl

from rosenblatt.base.arrays import Array
from rosenblatt.base.report import option
from rosenblatt.read.cells import MISSING, WITH_COMMA, WITH_POINT, shown_mark
from rosenblatt.read.table import Batch

# Signs, units and spacing that do not change which number is meant.
_RESPELLINGS = [
    ("[−–]", "-"),
    (r"^([+-]?)\s*[$€£¥\\]\s*", "${1}"),
    (r"\s*[$€£¥円%]$", ""),
    (r"^\([$€£¥]?([0-9.,]+)\)$", "-${1}"),
    (r"([0-9])[ '’]([0-9]{3})", "${1}${2}"),
    (r"([0-9])[ '’]([0-9]{3})", "${1}${2}"),
]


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
    pattern, thousands = (WITH_POINT, ",") if mark == "." else (WITH_COMMA, ".")
    fits = spelt.str.contains(pattern)
    plain = (
        spelt.filter(fits).str.replace_all(thousands, "", literal=True).str.replace(",", ".", literal=True)
    )
    return cells.replace(distinct.filter(fits), plain)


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
    either = spelt.str.contains(WITH_POINT) & spelt.str.contains(WITH_COMMA) & spelt.str.contains("[.,]")
    if either.any():
        cause = (
            f"{{}} could have a decimal mark or a thousands separator. "
            f"Give {option('decimal', '.')} or {option('decimal', ',')}"
        )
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


def refuse_infinite(values: Array, batch: Batch, column: str) -> None:
    if (infinite := np.isinf(values)).any():
        cause = "{} is infinite. Give a finite number, or leave the cell empty."
        raise batch.error(cause, column, pl.Series(infinite))


def gap_words(cells: pl.Series) -> pl.Series:
    """What stands where a number should, with "" for every way of writing "missing"."""
    cells = cells.cast(pl.String)
    return cells.set(is_missing(cells), "")
