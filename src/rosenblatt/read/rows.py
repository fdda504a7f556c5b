"""The lines below a table's header. Every line that has the table's columns is a row.

The exceptions are empty rows and repeats of the lines above the data. A line of another shape is either
a remark or an error. Training may still find that a row is a total or a footnote: see `dataset/remarks.py`.
"""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np
import polars as pl

from rosenblatt.base.arrays import Array
from rosenblatt.base.reporter import option
from rosenblatt.base.text import count
from rosenblatt.read.cell_patterns import FOOTNOTE, TOTAL, is_comment, is_missing, is_value
from rosenblatt.read.layout import Layout, Row, row_key
from rosenblatt.read.table import Batch, Origin, from_rows

_HASH_VALUE = re.compile(r"#([0-9]|N/A|[A-Z/0]+[!?]$)")  # a number, or a spreadsheet's error


class RowParser:
    """Makes batches of one pass over the lines, which must come in order."""

    def __init__(self, layout: Layout, origin: Origin) -> None:
        self.layout, self.origin = layout, origin
        self.last_line = 0  # the latest that was not blank
        self.in_footer = False  # whether that line was a footnote
        self.doubtful: Row | None = None  # a short line that is a footnote only if no data follows
        self.blank_lines: list[int] = []  # since the latest row

    def batch(self, rows: Iterable[Row]) -> Batch:
        """The data among these rows. Those above the table's first are passed over."""
        data, skipped = self._data(rows)
        batch = from_rows(list(data.values()), list(data), self.layout.names, self.origin)
        return self._without_repeats(batch, skipped)

    def cells(self, rows: Iterable[Row]) -> list[list[str]]:
        """As `batch`, but as bare lists, which is far quicker for a few wide rows."""
        data = [[cell.strip() for cell in cells] for cells in self._data(rows)[0].values()]
        return [cells for cells in data if row_key(cells) not in self.layout.repeats]

    def _data(self, rows: Iterable[Row]) -> tuple[dict[int, list[str]], list[int]]:
        """The cells of each line that has the table's columns, and the numbers of the other lines."""
        layout, data, skipped = self.layout, dict[int, list[str]](), []
        start, end = layout.margin, layout.margin + len(layout.names)
        for line, cells in rows:
            if line < layout.first_line:
                continue
            if not any(cell.strip() for cell in cells):
                self._skip_empty(line, has_columns=len(cells) > 1)
                skipped.append(line)
                continue
            if len(cells) < end or any(cell.strip() for cell in cells[:start] + cells[end:]):
                self._skip_remark(line, [cell.strip() for cell in cells])
                skipped.append(line)
            else:
                self._found_data()
                data[line] = cells[start:end]
            self.last_line = line
        return data, skipped

    def regular(self, batch: Batch) -> Batch:
        """The data in a batch that was parsed at once, because each of its lines has the table's columns."""
        self._found_data()
        self.last_line = int(batch.lines[-1]) if len(batch) else self.last_line
        for line in batch.skipped:
            self._skip_empty(line, has_columns=True)
        return self._without_repeats(batch, list(batch.skipped))

    def _found_data(self) -> None:
        if self.doubtful:
            raise self._wrong_length(*self.doubtful)
        for line in self.blank_lines:
            self.origin.skipped.add("empty rows", line, [])
        self.in_footer, self.blank_lines = False, []

    def _skip_empty(self, line: int, has_columns: bool) -> None:
        """A model's answers must be matched with their rows, so its user is told of each that shifts them."""
        if self.layout.for_model and has_columns:
            self.origin.skipped.add("empty rows", line, [])
        elif self.layout.for_model:
            self.blank_lines.append(line)

    def _without_repeats(self, batch: Batch, skipped: list[int]) -> Batch:
        keep = np.ones(len(batch), bool)
        suspects = np.flatnonzero(self._may_be_repeats(batch.cells))
        for index, values in zip(suspects.tolist(), batch.cells[suspects].iter_rows(), strict=True):
            cells = ["" if value is None else str(value) for value in values]
            if row_key(cells) in self.layout.repeats:
                self.origin.skipped.add("a repeated header", int(batch.lines[index]), cells)
                keep[index] = False
        skipped = sorted([*skipped, *batch.lines[~keep].tolist()])
        return replace(batch.take(np.flatnonzero(keep)), skipped=skipped)

    def _may_be_repeats(self, cells: pl.DataFrame) -> Array:
        """A quick first look, at the one column in which each line above the data starts."""
        found = np.zeros(len(cells), bool)
        for index, text in set(self.layout.repeats.values()):
            if (column := cells.to_series(index)).dtype == pl.String:
                pattern = re.escape(text[:200]).replace("\\ ", " ")
                found |= column.str.contains(f'(?i)^\ufeff?"?{pattern}').fill_null(False).to_numpy()
        return found

    def _skip_remark(self, line: int, cells: list[str]) -> None:
        """Note what a line of another shape is, or else raise the error for a broken row."""
        if (kind := self._remark_kind(line, cells)) is None:
            raise self._wrong_length(line, cells)
        self.origin.skipped.add(kind, line, cells)
        self.in_footer = kind in ("footnotes", "totals")

    def _remark_kind(self, line: int, cells: list[str]) -> str | None:
        first, last = self.layout.columns[0], self.layout.columns[-1]
        text, *rest = filter(None, cells)
        if row_key(cells) in self.layout.repeats:
            return "a repeated header"
        if is_comment(text):
            return "comments"
        if text in first.counts or (rest and not last.numeric and rest[-1] in last.counts):
            return None  # It starts or ends as the rows do.
        if text.startswith(("#", "//")):
            rows_have_hashes = sum(times for cell, times in first.counts.items() if cell[0] == "#") > 1
            return None if rows_have_hashes or _HASH_VALUE.match(text) else "comments"
        if re.search(TOTAL, text) and any(map(is_value, rest)):
            return "totals" if self._has_every_number(cells) else None
        if re.match(FOOTNOTE, text) or text.startswith("*") or re.fullmatch(r"[-=_]{3,}", text):
            return "footnotes"
        if not self._cannot_start_a_row(line, text, rest):
            return None
        if not self.layout.for_model:  # In training it may be the rest of a cell that was not quoted.
            self.doubtful = self.doubtful or (line, cells)
        return "footnotes"

    def _has_every_number(self, cells: Sequence[str]) -> bool:
        """Whether a short line lacks only columns of words, or the label at the end."""
        lacking = self.layout.columns[len(cells) - self.layout.margin : -1]
        return not any(column.numeric for column in lacking)

    def _cannot_start_a_row(self, line: int, text: str, rest: list[str]) -> bool:
        """Whether these words are no truncated row, and so are a footnote without a mark."""
        first = self.layout.columns[0]
        if (
            is_missing(text)
            or text[0] in "+-.0123456789"
            or (rest and is_value(rest[0]) and not first.numeric)
        ):
            return False
        is_phrase = " " in text or not text.isascii()
        is_long = len(text) > 2 * max(map(len, first.counts), default=0)
        is_set_apart = line > self.last_line + 1 > 1 and not first.is_prose
        return self.in_footer or (is_phrase and (first.numeric or is_long or is_set_apart))

    def _wrong_length(self, line: int, cells: Sequence[str]) -> Exception:
        columns = count(len(self.layout.names), "column")
        cause = f"the row has {count(len(cells), 'cell')}, but the table has {columns}."
        usual = f"Mend the row, or give {option('delimiter')} if the columns are split wrongly."
        return self.origin.error(f"{cause} {self.layout.advice or usual}", line)
