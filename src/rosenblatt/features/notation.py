"""Finding a column's notation from a sample: what it holds, and how its ambiguous cells are to be read."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise
from typing import Literal

import numpy as np
import polars as pl

from rosenblatt.base.arrays import Array
from rosenblatt.base.values import (
    DAY,
    MISSING_WORDS,
    SHORT_TIME,
    TRUTHS,
    Notation,
    category_key,
    is_currency,
    loose_key,
    number_parts,
    quantity,
)
from rosenblatt.features.cells import is_missing, read_quantities
from rosenblatt.features.columns.unclear import PERCENT_SIGN
from rosenblatt.read.table import Batch

NUMBER, DATE, TIME = Notation("number"), Notation("date", dotted_times=True), Notation("time")
TRIAL_CELLS = 60  # the distinct cells on which each kind is tried
FEW_WORDS, MANY_VALUES, VALUES_PER_STRAY = 3, 10, 9
# Spreadsheets take two-digit years from here up for the 1900s.
SPREADSHEET_CUT, YEARS_APART = 30, 5
SIZED_CELLS = 2000  # This many plain numbers are enough to show how large they run.
MOSTLY = 0.9  # the share of a column's numbers that must be at most 1 for them to count as fractions
HEADROOM = 2  # New values may well be this many times the size of the greatest in training.


def find_notation(batches: Sequence[Batch], column: str) -> Notation | None:
    """The notation of a column of quantities, with no mark yet. None if it holds words, or nothing."""
    parts = [batch.cells[column] for batch in batches]
    floats = [part.cast(pl.Float64, strict=False) for part in parts]
    if all(cast.null_count() == part.null_count() for cast, part in zip(floats, parts, strict=True)):
        if all(np.isnan(cast.to_numpy()).all() for cast in floats):
            return None
        joined = pl.concat(floats) if len(floats) > 1 else floats[0]
        some = joined.to_numpy()[:: 1 + len(joined) // SIZED_CELLS]
        return Notation("number", percent_limit=_percent_limit(some, ""))
    cells = pl.concat([part.cast(pl.String) for part in parts]).drop_nulls()
    distinct = cells.unique(maintain_order=True)
    candidates = distinct.filter(distinct.str.contains(rf"\d|^(?i:{'|'.join(TRUTHS)})$"))
    if not len(candidates):
        return None
    trial = _trial(candidates)
    read = {NUMBER: 0}
    for notation in (replace(NUMBER, unit=_steady_unit(trial)), DATE, TIME):  # The first wins a tie.
        if max(read.values()) < len(trial):
            read[notation] = sum(_is_readable(cell, notation) for cell in trial)
    notation = max(read, key=lambda notation: read[notation])
    if not read[notation] or len(trial) - read[notation] > max(FEW_WORDS, read[notation]):
        return None
    cells = cells.filter(~is_missing(cells))
    values = _read_any_way(cells, notation)
    if not _has_few_strays(cells, values, notation):
        return None
    if notation.kind == "date":
        return replace(DATE, first_year=_first_year(cells, values))
    if notation.kind == "time":
        return replace(TIME, short_times=_short_times(cells, values))
    if notation.unit not in ("", "%"):
        return notation
    is_usual = cells.str.contains(PERCENT_SIGN).to_numpy() == bool(notation.unit)
    limit = _percent_limit(values[is_usual], notation.unit)
    # In a column that has bare percentages and stays below 100%, a bare 1 is one of them.
    if notation.unit and limit and np.nanmax(values[is_usual]) < 1 and (values[~is_usual] > limit).any():
        limit = min(limit, 0.99)
    return replace(notation, percent_limit=limit)


def with_spelling(
    notation: Notation, batches: Sequence[Batch], column: str, declared: bool, by_file: bool
) -> Notation:
    """The notation, and for a category, which of its cells count as one value.

    A column that is `declared` a category is read as typed. If that is `by_file`, as in ARFF, the user has
    not asked for it, so other spellings still match unless they would merge two values.
    """
    if notation.kind != "category":
        return notation
    texts = [batch.cells[column] for batch in batches if batch.cells[column].dtype == pl.String]
    if not texts:  # Stored numbers have no spelling to keep.
        return notation
    distinct = pl.concat(texts).unique()
    words = distinct.drop_nulls()
    if declared and (not by_file or _would_merge(words, notation)):
        return replace(notation, as_typed=True)
    return replace(notation, not_missing=_not_missing(words, distinct.has_nulls()))


def _would_merge(words: pl.Series, notation: Notation) -> bool:
    return len({loose_key(category_key(word), notation) for word in words}) < len(words)


def _not_missing(words: pl.Series, has_empty_cells: bool) -> tuple[str, ...]:
    """The words such as NA that are values, among these distinct cells of a category."""
    if not len(found := words.filter(words.is_in(MISSING_WORDS))):
        return ()
    others = words.filter(~is_missing(words))
    if others.cast(pl.Float64, strict=False).is_not_null().all():
        return ()
    if has_empty_cells:  # The file leaves a missing value empty, so these words mean something else.
        return tuple(sorted(found))
    has_codes = (others.str.contains("^[A-Z]{2}$") & (others != "NO")).any()
    return ("NA",) if has_codes and "NA" in found else ()


def _percent_limit(values: Array, unit: str) -> float | None:
    """`Notation.percent_limit`, from the values of the cells that are written in the column's own unit."""
    sizes = np.abs(values)
    largest = float(np.fmax.reduce(sizes, initial=0))
    if not 0 < largest < 1e300:
        return None
    limit = HEADROOM * largest
    if unit:  # Go at least halfway, by ratio, from the largest as a fraction to the smallest as a percentage.
        limit = max(limit, math.sqrt(largest) * math.sqrt(100 * sizes[sizes > 0].min()))
    elif np.count_nonzero(sizes > 1) <= (1 - MOSTLY) * np.count_nonzero(sizes > 0):
        return None
    # With one significant digit, it reads well in a warning, and columns share their cached results.
    return float(f"{limit:.0e}")


def _short_times(cells: pl.Series, seconds: Array) -> Literal["h:mm", "m:ss", "unclear"]:
    """What times such as 12:30 mean, judged by the column's other times. `seconds` has them as h:mm."""
    is_short, sizes = cells.str.contains(SHORT_TIME).to_numpy(), np.abs(seconds)
    short, others = sizes[is_short & (sizes > 0)], sizes[~is_short & (sizes > 0)]
    if not len(short) or not len(others):
        return "h:mm"
    # The ratio is near 1 if the short times are hours and minutes, and near 60 if they are not.
    ratio, fits_a_day = np.median(short) / np.median(others), short.max() <= DAY
    shows_a_clock = cells.str.contains(r"(?i)^0[0-9]?:[0-9]+:|[ap]\.?m\b|午").any()
    if ratio <= 2 or (fits_a_day and shows_a_clock):
        return "h:mm"
    # Times of day can be up to 24 times the size of one such as 1:07:57.
    return "m:ss" if ratio > (24 if fits_a_day else math.sqrt(60)) else "unclear"


def _trial(cells: pl.Series) -> list[str]:
    """A random few of the cells. Taking every nth would be biased, since rows often come in cycles."""
    return cells[np.sort(np.random.default_rng(0).permutation(len(cells))[:TRIAL_CELLS])].to_list()


def _is_readable(cell: str, notation: Notation) -> bool:
    return any(quantity(cell, notation, mark) is not None for mark in notation.marks or [None])


def _steady_unit(cells: list[str]) -> str:
    """The unit of most numbers. Two cells are enough for a currency, as bare amounts are common."""
    units = Counter(parts.unit for cell in cells if (parts := number_parts(cell)))
    for unit, times in units.most_common():
        if unit and (2 * times > units.total() or (times > 1 and is_currency(unit))):
            return unit
    return ""


def _read_any_way(cells: pl.Series, notation: Notation) -> Array:
    """Each cell under the first mark that reads it. Which mark is right is for the whole file to say."""
    values = np.full(len(cells), np.nan)
    for mark in notation.marks or [None]:
        if len(rows := np.flatnonzero(np.isnan(values))):
            values[rows] = read_quantities(cells[rows], notation, mark)
    return values


def _has_few_strays(cells: pl.Series, values: Array, notation: Notation) -> bool:
    """Whether the other cells are rare, or are a few words such as "absent" that stand for a value."""
    strays, known = cells.filter(np.isnan(values)), values[~np.isnan(values)]
    if len(strays) <= len(known) / VALUES_PER_STRAY:
        return len(known) > 0
    different = len(np.unique(known))
    if strays.n_unique() > FEW_WORDS:
        return bool(notation.unit) and different > MANY_VALUES and _are_in_other_units(strays, len(known))
    # Sizes such as 2XL, or 1LDK beside 2DK, are names that begin with a digit.
    if notation.unit and (different == 1 or strays.str.contains(r"^\d").sum() > 1):
        return False
    return len(strays) < len(known) or different > MANY_VALUES


def _are_in_other_units(strays: pl.Series, known: int) -> bool:
    """Whether the unreadable cells are a minority in a few other units, such as euros among dollars."""
    parts = [number_parts(cell) for cell in _trial(strays)]
    units = [one.unit for one in parts if one and one.unit]
    words = len(strays) * (1 - len(units) / len(parts))
    return len(strays) < known and words <= known / VALUES_PER_STRAY and len(set(units)) <= FEW_WORDS


def _first_year(cells: pl.Series, days: Array) -> int:
    """The start of the hundred years that two-digit years stand for."""
    # The calendar repeats every 400 years, so the same cells are valid and only two-digit years move.
    earlier = _read_any_way(cells, replace(DATE, first_year=DATE.first_year - 400))
    known = ~np.isnan(days)
    years = np.floor(days[known]).astype("datetime64[D]").astype("datetime64[Y]").astype(int) + 1970
    is_short = (days != earlier)[known]
    short, full = np.unique(years[is_short] % 100).tolist(), years[~is_short]
    first = DATE.first_year
    if short and short[-1] >= first % 100:  # The column reaches into the 1900s, so 45 is likely 1945.
        cut = SPREADSHEET_CUT
        for before, year in pairwise(short):  # Years that run on, as in 28, 31, 34, stay in one century.
            if before < cut <= year <= before + YEARS_APART:
                cut = year + 1
        first = 1900 + (cut if cut < first % 100 else SPREADSHEET_CUT)
    # The window holds the four-digit years, so that they stay the same if a spreadsheet shortens them.
    if len(full) and np.ptp(full) < 100:
        first = int(np.clip(first, full.max() - 99, full.min()))
    return first
