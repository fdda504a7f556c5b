"""Totals, units and footnotes that have a table's columns, as they do in any sheet.

A row whose label is an ordinary class is always data. Only a row with no label, or one that would be a
class of its own, is looked at here, and in doubt that is data too.
"""

import re
from collections import Counter, deque
from collections.abc import Collection, Iterable
from typing import NamedTuple

import numpy as np
import polars as pl

from rosenblatt.features.schema import Label
from rosenblatt.read.cell_patterns import COMMENT, FOOTNOTE, SUM, TOTAL, is_comment, is_missing, is_value
from rosenblatt.read.column_profile import Column, columns_of, describes_columns
from rosenblatt.read.table import Batch

HEAD_ROWS, TAIL_ROWS, PROFILED_ROWS = 5, 20, 50
_MARKED = f"{COMMENT}|^#|{FOOTNOTE}|{TOTAL}"


class Suspect(NamedTuple):
    line: int
    label: Label | None
    cells: list[str]


class RemarkFinder:
    """Watches the batches of one file. Labels are only known to be rare at the end, so it decides then."""

    def __init__(self, first: Batch, label: str) -> None:
        self.origin, self.label = first.origin, label
        self.first = first.take(np.arange(len(first))[:PROFILED_ROWS])
        self.last = deque[Batch](maxlen=2)  # the ends of the latest batches
        self.suspects: list[Suspect] = []  # rows with a word such as Total or Source

    def watch(self, batch: Batch, counts: Counter[Label]) -> None:
        """`counts` has the labels so far, with this batch's."""
        self.last.append(batch.take(np.arange(len(batch))[-TAIL_ROWS:]))
        labels, lone = batch.cells[self.label], [label for label, times in counts.items() if times == 1]
        if not lone and not labels.has_nulls():
            return
        rare = batch.take(
            np.flatnonzero(labels.is_null() | labels.cast(pl.String).is_in(list(map(str, lone))))
        )
        texts = rare.cells.select(pl.col(pl.String))
        if len(rare) and texts.width:
            is_marked = texts.select(pl.any_horizontal(pl.all().str.contains(_MARKED))).to_series()
            self.suspects += self._rows(rare.take(np.flatnonzero(is_marked.fill_null(False))))

    def remarks(self, ordinary: Collection[Label], stored: Iterable[Batch]) -> dict[int, tuple[str, Suspect]]:
        """The kind of each line that is no data. `stored` is read again only if a total is in doubt."""
        ends = self.first, *self.last
        if not self.suspects and all(label in ordinary for end in ends for label in end.cells[self.label]):
            return {}
        head, tail = self._rows(self.first), [row for batch in self.last for row in self._rows(batch)]
        first_data = min((row.line for row in head[:HEAD_ROWS] if row.label in ordinary), default=0)
        last_data = max((row.line for row in tail if row.label in ordinary), default=np.inf)
        columns = columns_of([row.cells for row in head if row.label in ordinary], self.first.cells.width)
        rows = [row for row in (*head[:HEAD_ROWS], *self.suspects, *tail) if row.label not in ordinary]
        found = {}
        for row in rows:
            if row.line < first_data and describes_columns(row.cells, columns):
                found[row.line] = "units or further names below the header", row
            elif kind := _remark_kind(row, columns, is_below_data=row.line > last_data):
                found[row.line] = kind, row
            elif self._is_total(row, row.line > last_data, ordinary, stored):
                found[row.line] = "totals", row
        return dict(sorted(found.items()))

    def _rows(self, batch: Batch) -> list[Suspect]:
        rows = zip(batch.lines.tolist(), batch.cells[self.label], batch.cells.iter_rows(), strict=True)
        return [Suspect(line, label, ["" if x is None else str(x) for x in row]) for line, label, row in rows]

    def _is_total(
        self, row: Suspect, is_below_data: bool, ordinary: Collection[Label], stored: Iterable[Batch]
    ) -> bool:
        """A total has a word that says so, and only numbers to its right. Groups may stand on its left."""
        index = next((index for index, cell in enumerate(row.cells) if re.search(TOTAL, cell)), None)
        if index is None or not all(is_missing(cell) or is_value(cell) for cell in row.cells[index + 1 :]):
            return False
        name, word = self.first.cells.columns[index], row.cells[index]
        if row.label is None:
            return True
        if name == self.label:  # A rare class may well be called Average.
            return is_below_data and bool(re.search(SUM, word))
        if not (is_missing(str(row.label)) or is_value(str(row.label))):
            return False
        return not self._is_category(name, word, ordinary, stored)

    def _is_category(
        self, name: str, word: str, ordinary: Collection[Label], stored: Iterable[Batch]
    ) -> bool:
        """Whether half the rows with this word have an ordinary class, as those of a firm called Total do."""
        labels = [
            label
            for batch in stored
            if name in batch.cells.columns and self.label in batch.cells.columns
            for label in batch.cells[self.label].filter(batch.cells[name].cast(pl.String) == word)
        ]
        return bool(labels) and 2 * sum(label in ordinary for label in labels) >= len(labels)


def _remark_kind(row: Suspect, columns: list[Column], is_below_data: bool) -> str | None:
    """A comment or a footnote fills one cell, or else has words where the numbers are."""
    filled = [(cell, column) for cell, column in zip(row.cells, columns, strict=True) if cell]
    is_lone = len(filled) == 1
    if not (is_lone or any(column.is_stray_word(cell) for cell, column in filled)):
        return None
    text, its_column = filled[0]
    if its_column.reads(text) or text in its_column.counts:
        return None
    if is_comment(text) or (text.startswith("#") and its_column.numeric):
        return "comments"
    if re.match(FOOTNOTE, text) and (is_below_data or row.label is None):
        return "footnotes"
    is_phrase = (" " in text or not text.isascii()) and not its_column.is_prose
    return "footnotes" if is_below_data and is_lone and is_phrase else None
