"""The rules of `base/values.py`, for a whole column.

They run once for each distinct cell. In a column where nearly all cells differ, that would be slow, so
Polars parses the digits and the rules read only the text around them, which seldom differs.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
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
from rosenblatt.base.values import CATEGORY, DAY, DIGITS, SEPARATORS, Notation

if TYPE_CHECKING:
    from rosenblatt.read.table import Batch

FEW_CELLS = 50  # Up to this many are faster to read one by one.
NO_ROWS = np.zeros(0, int)
_SPACES = "[ '’\u00a0\u202f]"
_STAMP = (
    r"^(?P<day>[^:午]*[ T])?(?P<hour>[0-9]{1,2}):(?P<minute>[0-5][0-9])"
    r"(?::(?P<second>[0-5][0-9])(?:\.(?P<fraction>[0-9]{1,9}))?)?"
    r"(?P<rest> ?[AaPp][Mm]|Z| UTC| ?[+-][0-9]{2}(?::?[0-9]{2})?)?$"
)
_DOTTED_STAMP = _STAMP.replace("):(?P<minute>", r")\.(?P<minute>").replace("(?::(?P<s", r"(?:\.(?P<s")
# The same days come back in every batch.
_seconds = lru_cache(maxsize=1 << 16)(rules.seconds)


def quantities(batch: Batch, column: str, notation: Notation) -> Array:
    """The float nearest to each cell's exact value, or NaN. Infinity is left for the caller."""
    return parse_quantities(batch, column, notation)[0]


def parse_quantities(batch: Batch, column: str, notation: Notation) -> tuple[Array, Array]:
    """The `quantities`, and the indices of the cells that hold anything but a plain number."""
    cells = batch.cells[column]
    if cells.dtype == pl.Float64 and notation.kind == "number" and not notation.unit:
        return cells.to_numpy(), NO_ROWS  # This only saves time.
    return _parse(cells, notation, _mark(batch, column, notation))


def read_quantities(cells: pl.Series, notation: Notation, mark: str | None) -> Array:
    """As `quantities`, under a given decimal mark or date order."""
    return _parse(cells, notation, mark)[0]


def _parse(cells: pl.Series, notation: Notation, mark: str | None) -> tuple[Array, Array]:
    cells = cells if notation.kind == "number" else cells.cast(pl.String)
    values, limit = _plain_numbers(cells, notation, mark), notation.percent_limit
    if limit and notation.unit:  # A bare number over the limit is a percentage, which the rules must read.
        values = np.where(np.abs(values) > limit, np.nan, values)
    elif cells.dtype != pl.String:
        return values, NO_ROWS
    if np.isnan(values).sum() == cells.null_count():
        return values, NO_ROWS
    rows = np.flatnonzero(np.isnan(values) & cells.is_not_null().to_numpy())
    values, (texts, mark) = values.copy(), _as_text(cells if len(rows) == len(cells) else cells[rows], mark)
    # Take the larger reading of each percentage, and then the smaller of those that are over the limit.
    values[rows] = _by_rules(texts, replace(notation, percent_limit=np.inf) if limit else notation, mark)
    if limit and len(over := np.flatnonzero(np.abs(values[rows]) > limit)):
        values[rows[over]] = _by_rules(texts[over], replace(notation, percent_limit=0), mark)
    return values, rows


def _plain_numbers(cells: pl.Series, notation: Notation, mark: str | None) -> Array:
    """The numbers that a cast can read, with NaN for the other cells."""
    if notation.kind != "number" or not _takes_bare_numbers(notation.unit):
        return np.full(len(cells), np.nan)
    if cells.dtype == pl.Float32 or cells.dtype.is_decimal():
        return _floats(cells.cast(pl.String))  # Then 0.1 is the same float as in a text file.
    if cells.dtype != pl.String or mark == "." or not cells.str.contains(".", literal=True).any():
        return _floats(cells)
    return np.full(len(cells), np.nan)


def _as_text(cells: pl.Series, mark: str | None) -> tuple[pl.Series, str | None]:
    """The cells as text, and the decimal mark of that text."""
    if cells.dtype == pl.String:
        return cells, mark
    return (cells.cast(pl.Int8) if cells.dtype == pl.Boolean else cells).cast(pl.String), "."


def _by_rules(cells: pl.Series, notation: Notation, mark: str | None) -> Array:
    """Read the cells by the vectorised steps where those apply, and the rest one by one."""
    values = np.full(len(cells), np.nan)
    steps = [_bare_numbers, _numbers_with_units] if notation.kind == "number" else [_stamps]
    for step in steps if notation.has_vectorised_rules else ():
        if len(rows := np.flatnonzero(np.isnan(values))) > FEW_CELLS:
            values[rows] = step(cells[rows], notation, mark)
    if len(rows := np.flatnonzero(np.isnan(values))):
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
        cells, mark = _as_text(cells, mark)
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


def category_keys(
    batch: Batch, column: str, notation: Notation = CATEGORY, known: Iterable[str] = ()
) -> pl.Series:
    """Each cell's `category_key`, which is "" for an empty one.

    If the categories are as typed, a stored number takes the spelling that it has among the `known` keys.
    """
    if notation.as_typed:
        return _typed_keys(batch.cells[column], known)
    cells = _whole_as_integers(batch.cells[column]).cast(pl.String)
    distinct = cells.drop_nulls().unique()
    if len(distinct) > FEW_CELLS:  # Only the cells that pass this filter can differ from their keys.
        distinct = distinct.filter(
            (normalised(distinct) != distinct)
            | distinct.str.contains(r"^0[0-9]|\.0+$")
            | distinct.is_in(list(rules.RESPELT_KEYS))
        )
    keys = {cell: rules.category_key(cell, notation) for cell in distinct.to_list()}
    if respelt := {cell: key for cell, key in keys.items() if key != cell}:
        cells = cells.replace(respelt)
    return cells.fill_null("") if cells.has_nulls() else cells


def _typed_keys(cells: pl.Series, known: Iterable[str]) -> pl.Series:
    if cells.dtype != pl.String:
        spellings, is_float = rules.Spellings(known), cells.dtype.is_float()
        texts = (cells.fill_nan(None) if is_float else cells).cast(pl.String)
        cells = _each(texts, lambda text: spellings.key(text, is_float), pl.String)
    return cells.fill_null("")


def _whole_as_integers(cells: pl.Series) -> pl.Series:
    """Codes that were parsed as floats lose their ".0" at once, which saves respelling each of them."""
    if cells.dtype == pl.Float64 and (cells.is_between(0, 1e15) & (cells == cells.floor())).all():
        return cells.cast(pl.Int64)
    return cells


def count_categories(
    batches: Iterable[Batch], notations: Mapping[str, Notation], most: int = 20 * MAX_CATEGORIES,
    known: Sequence[str] = (),
) -> dict[str, pl.DataFrame]:  # fmt: skip
    """Each column's keys with their counts, commonest first. Beyond `most`, the rarest are forgotten."""
    counts = dict.fromkeys(notations, pl.DataFrame(schema={"key": pl.String, "count": pl.UInt32}))
    for batch in batches:
        for name, notation in notations.items():
            keys = category_keys(batch, name, notation, known)
            both = pl.concat([counts[name], keys.rename("key").value_counts()])
            counts[name] = commonest(both, "key", most)
    return counts


def commonest(counts: pl.DataFrame, key: str, most: int) -> pl.DataFrame:
    """The keys with the greatest total counts. Ties go by the key, so that the order is always the same."""
    return counts.group_by(key).agg(pl.sum("count")).sort(["count", key], descending=[True, False]).head(most)


def is_ascii(texts: pl.Series) -> pl.Series:
    return texts.str.len_bytes() == texts.str.len_chars()


def normalised(texts: pl.Series) -> pl.Series:
    """The texts in Unicode's form NFKC. Normalising is slow, so it skips ASCII, which it never changes."""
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
def _takes_bare_numbers(unit: str) -> bool:
    return rules.quantity(1, Notation("number", unit=unit)) is not None


def _days(cell: str, notation: Notation, mark: str | None) -> float | None:
    seconds = _seconds(cell, notation, mark)
    return None if seconds is None else float(seconds / DAY)


def _plain_digits(digits: pl.Series, mark: str) -> pl.Series:
    return digits.str.replace_all(SEPARATORS[mark], "", literal=True).str.replace(",", ".", literal=True)


def _bare_numbers(cells: pl.Series, notation: Notation, mark: str | None) -> Array:
    if mark is None or rules.quantity(1, notation) != 1:
        return np.full(len(cells), np.nan)
    fits = cells.str.contains(f"^-?(?:{DIGITS[mark]})$") & (cells.str.len_bytes() < rules.LONGEST_CELL)
    return np.where(fits.to_numpy(), _floats(_plain_digits(cells, mark)), np.nan)


def _numbers_with_units(cells: pl.Series, notation: Notation, mark: str | None) -> Array:
    """Numbers such as -$5 or 5%. The rules read each form with 1 for its digits, for its sign and scale."""

    def factor(cell: str) -> str | None:
        if (text := rules.plain_number(cell, notation, mark)) is None:
            return None
        negative, digits, power = Decimal(text).normalize().as_tuple()
        return f"{'-' if negative else '+'}e{power}" if digits == (1,) else None

    either = mark or "."
    spaced = rf"[0-9]{{1,3}}(?:{_SPACES}[0-9]{{3}})+(?:[{either}][0-9]+)?"
    number = DIGITS[mark] if mark else "[0-9]+"  # With no mark, only whole numbers are unambiguous.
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
    if cells.str.contains(":", literal=True).any():
        pattern = _STAMP
    elif notation.dotted_times and cells.str.contains(r"[ T][0-9]{1,2}\.").any():
        pattern = _DOTTED_STAMP
    else:
        return np.full(len(cells), np.nan)
    day, hour, minute, second, fraction, rest = cells.str.extract_groups(pattern).struct.unnest()
    if notation.short_times == "m:ss":  # There are few short times, so they are left to the rules.
        minute = minute.set(second.is_null(), None)
    origin, scale = ("1970-01-01 ", DAY) if notation.kind == "date" else ("", 1)
    days = _each(day.fill_null(""), lambda day: _seconds(day + "0:00", notation, mark), pl.Int64)
    hours = hour + ":00:00" + rest.fill_null("")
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
