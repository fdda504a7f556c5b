"""The rules of `base/values.py`, for a whole column.

They run once for each distinct cell. Where nearly all cells differ, Polars first takes out the digits
that it can cast, and the rules read what is left, which seldom differs.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable
from decimal import Decimal
from fractions import Fraction
from functools import lru_cache
from typing import TYPE_CHECKING, Any

import numpy as np

from rosenblatt.base import values as rules
from rosenblatt.base.arrays import Array
from rosenblatt.base.lazy import pl
from rosenblatt.base.limits import MAX_CATEGORIES
from rosenblatt.base.spellings import MISSING
from rosenblatt.base.values import DAY, DIGITS, SEPARATORS, Notation

if TYPE_CHECKING:
    from rosenblatt.read.table import Batch

FEW_CELLS = 50  # Up to this many are faster to read one by one.
_SPACES = "[ '’\u00a0\u202f]"
_STAMP = (
    r"^(?P<day>[^:午]*[ T])?(?P<hour>[0-9]{1,2}):(?P<minute>[0-5][0-9])"
    r"(?::(?P<second>[0-5][0-9])(?:\.(?P<fraction>[0-9]{1,9}))?)?"
    r"(?P<rest> ?[AaPp][Mm]|Z| UTC| ?[+-][0-9]{2}(?::?[0-9]{2})?)?$"
)
# The same days come back in every batch.
_seconds = lru_cache(maxsize=1 << 16)(rules.seconds)


def quantities(batch: Batch, column: str, notation: Notation) -> Array:
    """The float nearest to each cell's exact value, or NaN. Infinity is left for the caller."""
    return read_quantities(batch.cells[column], notation, _mark(batch, column, notation))


def read_quantities(cells: pl.Series, notation: Notation, mark: str | None) -> Array:
    """As `quantities`, under a given decimal mark or date order."""
    if notation.kind == "number" and cells.dtype != pl.String:
        if cells.dtype == pl.Float32 or cells.dtype.is_decimal():
            cells = cells.cast(pl.String)  # so that 0.1 is the 0.1 of a text file
        return _floats(cells) if _takes_bare_numbers(notation) else np.full(len(cells), np.nan)
    cells = cells.cast(pl.String)
    values = np.full(len(cells), np.nan)
    if notation.kind == "number" and _takes_bare_numbers(notation):
        if mark == "." or not cells.str.contains(".", literal=True).any():
            values = _floats(cells)
        if np.isnan(values).sum() == cells.null_count():
            return values
        values = values.copy()
    steps = [_bare_numbers, _numbers_with_units] if notation.kind == "number" else [_stamps]
    filled = cells.is_not_null().to_numpy()
    for step in steps if notation.has_vectorised_rules else ():
        if len(rows := np.flatnonzero(np.isnan(values) & filled)) > FEW_CELLS:
            values[rows] = step(cells[rows], notation, mark)
    if len(rows := np.flatnonzero(np.isnan(values) & filled)):
        rest = cells[rows]
        if notation.kind == "date":
            values[rows] = _floats(_each(rest, lambda cell: _days(cell, notation, mark), pl.Float64))
        else:
            values[rows] = _floats(_each(rest, lambda cell: rules.quantity(cell, notation, mark), pl.Float64))
    return values


def exact_quantities(batch: Batch, column: str, notation: Notation) -> Callable[[int], Fraction]:
    """The exact value in a row, worked out when asked for. `quantities` is within half an ulp of it."""
    cells, mark = batch.cells[column], _mark(batch, column, notation)
    if cells.dtype != pl.String:
        cells, mark = (cells.cast(pl.Int8) if cells.dtype == pl.Boolean else cells).cast(pl.String), "."
    elif notation.kind == "number":
        too_long = cells.str.contains(rules.HUGE_EXPONENT) | (cells.str.len_bytes() > rules.LONGEST_NUMBER)
        if (
            too_long.any()
            and (too_long := too_long & pl.Series(~np.isnan(quantities(batch, column, notation)))).any()
        ):
            raise batch.error(f"{{}} {rules.TOO_LONG}", column, too_long)

    def exact(row: int) -> Fraction:
        try:
            if (value := rules.exact_quantity(cells[int(row)], notation, mark)) is not None:
                return value
            cause = f"is not a {notation.kind}."
        except OverflowError:
            cause = rules.TOO_LONG
        raise batch.error(f"{{}} {cause}", column, pl.Series(np.arange(len(cells)) == row))

    return exact


def category_keys(batch: Batch, column: str) -> pl.Series:
    """Each cell's `category_key`, which is "" for an empty one."""
    cells = batch.cells[column].cast(pl.String)
    distinct = cells.drop_nulls().unique()
    if len(distinct) > FEW_CELLS:  # only these can differ from their keys
        distinct = distinct.filter(
            (normalised(distinct) != distinct)
            | distinct.str.contains(r"^0[0-9]|\.0+$")
            | distinct.is_in(list(rules.RESPELT_KEYS))
        )
    if respelt := {cell: key for cell in distinct.to_list() if (key := rules.category_key(cell)) != cell}:
        cells = cells.replace(respelt)
    return cells.fill_null("") if cells.has_nulls() else cells


def count_categories(
    batches: Iterable[Batch], names: list[str], most: int = 20 * MAX_CATEGORIES
) -> dict[str, pl.DataFrame]:
    """Each column's keys with their counts, commonest first. Beyond `most`, the rarest are forgotten."""
    counts = dict.fromkeys(names, pl.DataFrame(schema={"key": pl.String, "count": pl.UInt32}))
    for batch in batches:
        for name in names:
            both = pl.concat([counts[name], category_keys(batch, name).rename("key").value_counts()])
            counts[name] = commonest(both, "key", most)
    return counts


def commonest(counts: pl.DataFrame, key: str, most: int) -> pl.DataFrame:
    """The keys with the greatest total counts. Ties go by the key, so that the order is always the same."""
    return counts.group_by(key).agg(pl.sum("count")).sort(["count", key], descending=[True, False]).head(most)


def is_ascii(texts: pl.Series) -> pl.Series:
    return texts.str.len_bytes() == texts.str.len_chars()


def normalised(texts: pl.Series) -> pl.Series:
    """In Unicode's form NFKC. That is slow to work out, and ASCII is in it already."""
    others = (~is_ascii(texts)).arg_true()
    return texts.clone().scatter(others, texts[others].str.normalize("NFKC")) if len(others) else texts


def loose_keys(keys: pl.Series, notation: Notation) -> pl.Series:
    return _each(keys, lambda key: rules.loose_key(key, notation), pl.String)


def is_missing(cells: pl.Series) -> pl.Series:
    if cells.dtype != pl.String:
        return cells.is_null()
    return cells.str.to_lowercase().is_in(MISSING).fill_null(True)


def missing_markers(cells: pl.Series) -> pl.Series:
    """What stands where a quantity should, with "" for every way of writing "missing"."""
    cells = cells.cast(pl.String)
    return cells.set(is_missing(cells), "")


def refuse_infinite(values: Array, batch: Batch, column: str) -> None:
    if (infinite := np.isinf(values)).any():
        cause = "{} is infinite. Give a finite number, or leave the cell empty."
        raise batch.error(cause, column, pl.Series(infinite))


def _mark(batch: Batch, column: str, notation: Notation) -> str | None:
    return batch.origin.marks.get(column, notation.mark)


def _floats(cells: pl.Series) -> Array:
    return (cells if cells.dtype == pl.Float64 else cells.cast(pl.Float64, strict=False)).to_numpy()


def _each(cells: pl.Series, rule: Callable[[str], Any], dtype: type[pl.DataType]) -> pl.Series:
    """The rule's answer for every cell, from one call for each distinct cell."""
    distinct = cells.drop_nulls().unique()
    answers = pl.Series([rule(cell) for cell in distinct.to_list()], dtype=dtype)
    return cells.replace_strict(distinct, answers, default=None, return_dtype=dtype)


@lru_cache
def _takes_bare_numbers(notation: Notation) -> bool:
    return rules.quantity(1, notation) is not None


def _days(cell: str, notation: Notation, mark: str | None) -> float | None:
    seconds = _seconds(cell, notation, mark)
    return None if seconds is None else float(seconds / DAY)


def _plain_digits(digits: pl.Series, mark: str) -> pl.Series:
    return digits.str.replace_all(SEPARATORS[mark], "", literal=True).str.replace(",", ".", literal=True)


def _bare_numbers(cells: pl.Series, notation: Notation, mark: str | None) -> Array:
    if mark is None or not _takes_bare_numbers(notation):
        return np.full(len(cells), np.nan)
    fits = cells.str.contains(f"^-?(?:{DIGITS[mark]})$") & (cells.str.len_bytes() < rules.LONGEST_CELL)
    return np.where(fits.to_numpy(), _floats(_plain_digits(cells, mark)), np.nan)


def _numbers_with_units(cells: pl.Series, notation: Notation, mark: str | None) -> Array:
    """What surrounds the digits gives a sign and a power of ten. The rules read it with 1 for the digits."""

    def factor(cell: str) -> str | None:
        if (text := rules.plain_number(cell, notation, mark)) is None:
            return None
        negative, digits, power = Decimal(text).normalize().as_tuple()
        return f"{'-' if negative else '+'}e{power}" if digits == (1,) else None

    either = mark or "."
    spaced = rf"[0-9]{{1,3}}(?:{_SPACES}[0-9]{{3}})+(?:[{either}][0-9]+)?"
    number = DIGITS[mark] if mark else "[0-9]+"  # with no mark, only these are sure
    if mark:
        number += f"|{spaced}"
    parts = cells.str.extract_groups(rf"^([^\pN.,]*)({number})((?:[^\pN.,][^\pN]*)?)$")
    before, digits, after = parts.struct.unnest()
    factors = _each(before + "1" + after, factor, pl.String)
    plain = (
        factors.str.head(1)
        + _plain_digits(digits.str.replace_all(_SPACES, ""), either)
        + factors.str.slice(1)
    )
    return np.where((cells.str.len_bytes() < rules.LONGEST_CELL).to_numpy(), _floats(plain), np.nan)


def _stamps(cells: pl.Series, notation: Notation, mark: str | None) -> Array:
    """A timestamp is the sum of its day, its hour in its zone, and its minutes and seconds."""
    if not cells.str.contains(":", literal=True).any():
        return np.full(len(cells), np.nan)
    day, hour, minute, second, fraction, rest = cells.str.extract_groups(_STAMP).struct.unnest()
    origin, scale = ("1970-01-01 ", DAY) if notation.kind == "date" else ("", 1)
    days = _each(day.fill_null(""), lambda day: _seconds(day + "0:00", notation, mark), pl.Int64)
    hours = hour + ":00" + rest.fill_null("")
    whole = days + _each(hours, lambda hour: _seconds(origin + hour, notation, mark), pl.Int64)
    whole += 60 * minute.cast(pl.Int64)
    whole += second.cast(pl.Int64).fill_null(0)
    values = _floats(whole) / scale
    nanoseconds = fraction.str.pad_end(9, "0").cast(pl.Int64)
    if len(rows := ((nanoseconds > 0) & whole.is_not_null()).arg_true()):
        # Python's integers divide with one rounding, however long they are.
        pairs = zip(whole[rows].to_list(), nanoseconds[rows].to_list(), strict=True)
        values[rows.to_numpy()] = [(seconds * 10**9 + part) / (scale * 10**9) for seconds, part in pairs]
    return values
