"""Finding from a sample whether a column holds numbers, dates or times, and in what unit or century."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np
import polars as pl

from rosenblatt.base.arrays import Array
from rosenblatt.base.values import TRUTHS, Notation, is_currency, number_parts, quantity
from rosenblatt.features.cells import is_missing, read_quantities
from rosenblatt.read.table import Batch

NUMBER, DATE, TIME = Notation("number"), Notation("date"), Notation("time")
TRIAL_CELLS = 60  # the distinct cells on which each kind is tried
FEW_WORDS, MANY_VALUES, VALUES_PER_STRAY = 3, 10, 9
# Spreadsheets take two-digit years from here up for the 1900s.
SPREADSHEET_CUT, YEARS_APART = 30, 5


def find_notation(batches: Sequence[Batch], column: str) -> Notation | None:
    """The column's notation, as yet with no mark; None if it holds words, or nothing."""
    parts = [batch.cells[column] for batch in batches]
    floats = [part.cast(pl.Float64, strict=False) for part in parts]
    if all(cast.null_count() == part.null_count() for cast, part in zip(floats, parts, strict=True)):
        return None if all(np.isnan(cast.to_numpy()).all() for cast in floats) else NUMBER
    cells = pl.concat([part.cast(pl.String) for part in parts]).drop_nulls()
    distinct = cells.unique(maintain_order=True)
    candidates = distinct.filter(distinct.str.contains(rf"\d|^(?i:{'|'.join(TRUTHS)})$"))
    if not len(candidates):
        return None
    trial = _trial(candidates)
    read = {NUMBER: 0}
    for notation in (replace(NUMBER, unit=_steady_unit(trial)), DATE, TIME):  # of equals, the first wins
        if max(read.values()) < len(trial):
            read[notation] = sum(_is_readable(cell, notation) for cell in trial)
    notation = max(read, key=lambda notation: read[notation])
    if not read[notation] or len(trial) - read[notation] > max(FEW_WORDS, read[notation]):
        return None
    cells = cells.filter(~is_missing(cells))
    values = _read_any_way(cells, notation)
    if not _has_few_strays(cells, values, notation):
        return None
    return replace(DATE, first_year=_first_year(cells, values)) if notation.kind == "date" else notation


def _trial(cells: pl.Series) -> list[str]:
    """A few of the cells. Every nth would not do, since rows often come in cycles."""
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
    """Whether they are a minority of amounts, such as euros among dollars. As text, each would be a word."""
    parts = [number_parts(cell) for cell in _trial(strays)]
    units = [one.unit for one in parts if one and one.unit]
    words = len(strays) * (1 - len(units) / len(parts))
    return len(strays) < known and words <= known / VALUES_PER_STRAY and len(set(units)) <= FEW_WORDS


def _first_year(cells: pl.Series, days: Array) -> int:
    """The start of the hundred years that two-digit years stand for."""
    earlier = _read_any_way(cells, replace(DATE, first_year=DATE.first_year - 400))  # the same calendar
    known = ~np.isnan(days)
    years = np.floor(days[known]).astype("datetime64[D]").astype("datetime64[Y]").astype(int) + 1970
    is_short = (days != earlier)[known]
    short, full = np.unique(years[is_short] % 100).tolist(), years[~is_short]
    first = DATE.first_year
    if short and short[-1] >= first % 100:  # the column reaches into the 1900s, so 45 is likely 1945
        cut = SPREADSHEET_CUT
        for before, year in pairwise(short):  # unless the years run on, as in 28, 31, 34
            if before < cut <= year <= before + YEARS_APART:
                cut = year + 1
        first = 1900 + (cut if cut < first % 100 else SPREADSHEET_CUT)
    if len(full) and np.ptp(full) < 100:  # so that they stay the same if a spreadsheet shortens them
        first = int(np.clip(first, full.max() - 99, full.min()))
    return first
