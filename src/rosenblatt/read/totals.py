"""Rows of totals. A word such as "Total" proves nothing, so the numbers must also add up."""

import re
from collections import deque
from collections.abc import Sequence

import numpy as np
import polars as pl

from rosenblatt.base.arrays import Array
from rosenblatt.read.cell_patterns import is_missing, is_value
from rosenblatt.read.column_profile import Column

_SUM = r"(sub|sous)?[- ]?tota(l|ls|le|ux)|sum|suma|somme|(zwischen|gesamt)?summe|(ins)?gesamt|итого|всего"
_MEAN = r"average|mean|mittelwert|durchschnitt|平均"
# Python and Polars read this pattern alike.
TOTAL = rf"(?i)^({_SUM})(\W|$)|\W({_SUM})\W*$|[計计]\W*$|^総数$|^({_MEAN})\W*$"
MOST_COLUMNS = 8  # that are added up
TOLERANCE = 0.005  # the cells may have been rounded


class Totals:
    """The running sums of one pass through a table."""

    def __init__(self, columns: Sequence[Column]) -> None:
        self.columns = columns
        numeric = [place for place, column in enumerate(columns) if column.numeric]
        self.places = numeric[: MOST_COLUMNS // 2] + numeric[MOST_COLUMNS // 2 :][-MOST_COLUMNS // 2 :]
        cells = (cell for place in self.places for cell in columns[place].counts)
        self.commas = any(re.search(r",(\d{1,2}|\d{4,})\D*$|\.\d{3},|^0,", cell) for cell in cells)
        self.running = np.zeros((2, len(self.places)))  # each column's sum, and its count of numbers
        self.at_totals: deque[Array] = deque([self.running], 1000)  # what that was at each earlier total
        self.names: set[str] = set()  # words that once failed to add up, and so are data

    def numbers(self, cells: pl.DataFrame) -> Array:
        """Rows × the columns that are added up, with NaN where there is no number."""
        numbers = np.empty((len(cells), len(self.places)), order="F")
        for k, place in enumerate(self.places):
            numbers[:, k] = self._roughly(cells.to_series(place)).to_numpy()
        return numbers

    def add(self, numbers: Array) -> None:
        known = np.isfinite(numbers)
        with np.errstate(all="ignore"):
            self.running = self.running + np.array([numbers.sum(axis=0, where=known), known.sum(axis=0)])

    def is_total(self, row: Sequence[str], numbers: Array) -> bool:
        """Judge a row, once all the data above it has been added."""
        place = next((place for place, cell in enumerate(row) if re.search(TOTAL, cell)), None)
        if place is None or row[place] in self.names:
            return False
        # The names of its groups may stand left of the word. A category to its right marks a row of data.
        described = any(not is_missing(cell) and not is_value(cell) for cell in row[place + 1 :])
        if not described and (self.columns[place].numeric or self._adds_up(row[place], numbers)):
            self.at_totals.append(self.running)
            return True
        if not described and len(self.at_totals) == 1:
            self.names.add(row[place])
        return False

    def _adds_up(self, word: str, numbers: Array) -> bool:
        """Whether most numbers are the sum or mean of all the rows above, or of those since a subtotal."""
        follows_total = len(self.at_totals) > 1 and self.at_totals[-1][1].sum() == self.running[1].sum()
        starts = [np.zeros_like(self.running), *(self.at_totals if follows_total else [self.at_totals[-1]])]
        least_rows = 1 if len(self.at_totals) > 1 or re.search("(?i)sub|zwischen|小", word) else 2
        given = np.isfinite(numbers)
        for start in starts:
            with np.errstate(all="ignore"):
                sums, rows = self.running - start
                is_sum, is_mean = (np.isclose(numbers, x, TOLERANCE, 0) for x in (sums, sums / rows))
            proof = is_sum
            if re.match(f"(?i){_MEAN}", word):
                proof = is_mean & (follows_total or given.sum() > 1)
            proof = proof & (rows >= least_rows) & (numbers != 0)
            # Some columns, such as a year or a rate, are not summed; a sum of many rows is no accident.
            if 2 * (is_sum | is_mean).sum() > given.sum() and proof.any():
                return True
            if (proof & is_sum & (rows >= 5) & (np.abs(numbers) >= 100)).any():
                return True
        return False

    def _roughly(self, cells: pl.Series) -> pl.Series:
        """The numbers, whatever signs and separators surround them."""
        plain = cells.cast(pl.Float64, strict=False)
        if cells.dtype != pl.String or (plain.null_count() == cells.null_count() and not self.commas):
            return plain
        digits = cells.str.replace_all(r"[^0-9,eE-]" if self.commas else r"[^0-9.eE-]", "")
        return digits.str.replace(",", ".", literal=True).cast(pl.Float64, strict=False)
