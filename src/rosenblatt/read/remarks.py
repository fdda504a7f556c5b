"""Lines among a table's rows that are not data: comments, repeated headers, totals and footnotes.

A line is left out only if it both says what it is and does not fit as a row.
"""

import re
from collections.abc import Mapping, Sequence

import numpy as np
import polars as pl

from rosenblatt.base.arrays import Array
from rosenblatt.base.reporter import option
from rosenblatt.base.text import count, listing, quoted
from rosenblatt.read.cell_patterns import is_comment, is_missing, is_value
from rosenblatt.read.column_profile import Column
from rosenblatt.read.table import Batch, Origin
from rosenblatt.read.totals import TOTAL, Totals

_NOTE = (
    r"(?i:(data )?sources?|notes?|quelle|hinweis|anmerkung|fuente|nota|出典|資料|出所|備考) ?[:：]"
    r"|[(（]?注[0-9０-９]*[)）:：.． ]|[※©†]|```|\*+[0-9]*\)? |[(\[]?[0-9a-z][)\]] "
)
_NOT_A_COMMENT = re.compile(r"#([0-9]|N/A|[A-Z/0]+[!?]$)")  # a number, or a spreadsheet's error
TEXT_COLUMNS_SEARCHED = 4  # for a word such as "Total"


class LeftOut:
    """The lines that were left out, kept as one note of each kind however often the table is read."""

    def __init__(self, origin: Origin) -> None:
        self.origin = origin
        self.lines: dict[str, dict[int, str]] = {}
        self.notes: dict[str, str] = {}

    def add(self, kind: str, line: int, cells: Sequence[str]) -> None:
        self.lines.setdefault(kind, {})[line] = ", ".join(filter(None, cells))

    def report(self) -> None:
        for kind, lines in self.lines.items():
            places = f"{self.origin.unit}{'s' * (len(lines) > 1)} {listing(list(lines), 12)}"
            note = f"Skipped {kind} ({places}): {quoted([next(iter(lines.values()))])}."
            notes, earlier = self.origin.notes, self.notes.get(kind)
            place = notes.index(earlier) if earlier in notes else len(notes)
            notes[place : place + 1], self.notes[kind] = [note], note


class Remarks:
    """Takes the lines that are not data out of each batch in turn."""

    def __init__(
        self, columns: Sequence[Column], above: Sequence[Sequence[str]], left_out: LeftOut, advice: str
    ) -> None:
        """`above` is the rows above the data, and `advice` is for a row of the wrong length."""
        self.columns, self.left_out, self.advice = columns, left_out, advice
        self.above = {_key(row) for row in above if len(_key(row)) > 1 or self._is_no_row(row)}
        first = columns[0]
        self.longest = max(map(len, first.counts), default=0)
        self.prose = _is_prose(first)
        self.hashes = sum(count for cell, count in first.counts.items() if cell.startswith("#")) > 1
        self._restart()

    def _restart(self) -> None:
        self.totals, self.last_line, self.last_footnote = Totals(self.columns), 0, -1
        self.unmarked: tuple[int, int] | None = None  # a short line that is a footnote if no data follows

    def without(self, batch: Batch, ragged: Mapping[int, Sequence[str]]) -> Batch:
        """The batch's data. `ragged` has the cells of those lines that were cut or padded to fit it."""
        if not len(batch):
            return batch
        if batch.lines[0] <= self.last_line:
            self._restart()
        numbers, keep, start = self.totals.numbers(batch.cells), np.ones(len(batch), bool), 0
        doubtful = np.flatnonzero(self._doubtful(batch.cells) | np.isin(batch.lines, list(ragged)))
        for place, values in zip(doubtful.tolist(), batch.cells[doubtful].iter_rows(), strict=True):
            if place > start:
                self.found_data()
                self.totals.add(numbers[start:place])
            line, start = int(batch.lines[place]), place
            row = ["" if value is None else str(value) for value in values]
            set_apart = line - 1 > (batch.lines[place - 1] if place else self.last_line or line)
            kind = self._kind(line, row, ragged.get(line), set_apart)
            if kind or self.totals.is_total(row, numbers[place]):
                self.left_out.add(kind or "totals", line, ragged.get(line, row))
                keep[place], start = False, place + 1
            elif line in ragged:
                raise self._wrong_length(line, len(ragged[line]))
        if start < len(batch):
            self.found_data()
            self.totals.add(numbers[start:])
        self.last_line = int(batch.lines[-1])
        self.left_out.report()
        return batch.take(np.flatnonzero(keep))

    def _doubtful(self, cells: pl.DataFrame) -> Array:
        """A quick first look, so that few rows need to be judged one by one."""
        doubtful = np.zeros(len(cells), bool)
        texts = [place for place, dtype in enumerate(cells.dtypes) if dtype == pl.String]
        starts = [re.escape(row[0]).replace("\\ ", " ") for row in self.above if len(row[0]) < 200]
        for place in {*texts[:TEXT_COLUMNS_SEARCHED], *texts[-1:]}:
            column = cells.to_series(place)
            signs = [TOTAL, *(f"^\ufeff?{start}$" for start in starts)]
            if place == 0:
                signs += [f"^(#|//|% |{_NOTE})", *[r"\pL.* |\p{Han}"] * self.columns[0].numeric]
            if place == 0 or not _is_prose(self.columns[place]):
                doubtful |= _matching(column, "|".join(signs))
        first, *others = cells.iter_columns()
        if others and first.dtype == pl.String and all(column.has_nulls() for column in others):
            doubtful |= pl.DataFrame(others).select(pl.all_horizontal(pl.all().is_null())).to_numpy()[:, 0]
        return doubtful

    def _kind(self, line: int, row: list[str], ragged: Sequence[str] | None, set_apart: bool) -> str | None:
        cells = row if ragged is None else ragged
        text = next(filter(None, cells), "")
        if _key(cells) in self.above:
            return "a repeated header"
        pairs = list(zip(row, self.columns, strict=True))
        own = not is_comment(text)  # whether the columns may have counted this very row
        votes = [_vote(cell, column, own) for cell, column in pairs[1:]]
        fits, clashes = ragged is None and 1 in votes and sum(votes) >= 0, -1 in votes
        misplaced = self.columns[0].is_stray_word(row[0])
        if ragged is None and not misplaced and (fits or self.prose or len(row) == 1):
            return None
        bare = ragged is not None or clashes or not any(row[1:])
        if text.startswith(("#", "//", "% ")) and not _NOT_A_COMMENT.match(text):
            odd = (ragged is not None and not self.hashes) or any(c.is_stray_word(x) for x, c in pairs)
            return "comments" if odd or (is_comment(text) and bare) else None
        if re.search(TOTAL, text) and any(map(is_value, cells[1:])):
            return None
        if ((bare or misplaced) and re.match(_NOTE, text)) or (ragged and text.startswith("*")):
            self.last_footnote = line
            return "footnotes"
        if not fits and self._is_unmarked_footnote(line, cells, ragged is not None, set_apart):
            self.last_footnote = line
            if ragged is not None:
                self.unmarked = self.unmarked or (line, len(ragged))
            return "footnotes"
        return None

    def _is_unmarked_footnote(self, line: int, cells: Sequence[str], ragged: bool, set_apart: bool) -> bool:
        """Words that cannot be the start of a row, as those of a truncated row can."""
        text, *rest = [cell for cell in cells if cell] or [""]
        if is_missing(text) or text[0] in "+-.0123456789" or (rest and not ragged) or len(self.columns) == 1:
            return False
        words = " " in text or not text.isascii()
        if self.columns[0].numeric:
            return words or line == self.last_footnote + 1
        if self.columns[0].counts[text] or any(map(is_value, rest[:1])):
            return False
        sentence = words and len(text) > 2 * self.longest
        apart = set_apart and words and (ragged or sentence) and not self.prose
        return line == self.last_footnote + 1 or apart or (sentence and ragged)

    def _is_no_row(self, row: Sequence[str]) -> bool:
        """Whether a lone cell above the table would be out of place below it too."""
        return any(row) and (self.columns[0].numeric or len(self.columns) > 1)

    def found_data(self) -> None:
        if self.unmarked:
            raise self._wrong_length(*self.unmarked)

    def _wrong_length(self, line: int, cells: int) -> Exception:
        cause = f"the row has {count(cells, 'cell')}, but the table has {count(len(self.columns), 'column')}."
        advice = (
            self.advice or f"Mend the row, or give {option('delimiter')} if the columns are split wrongly."
        )
        return self.left_out.origin.error(f"{cause} {advice}", line)


def _matching(column: pl.Series, pattern: str) -> Array:
    """Whether each cell matches. Where cells repeat, the distinct ones nearly always show that none does."""
    repeats = 2 * column.head(100).n_unique() < min(100, len(column))
    if repeats and not column.unique().str.contains(pattern).any():
        return np.zeros(len(column), bool)
    return column.str.contains(pattern).fill_null(False).to_numpy()


def _key(row: Sequence[str]) -> tuple[str, ...]:
    """What a row says, whatever its padding and letter case. Joined files keep their byte-order marks."""
    return tuple(cell.lstrip("\ufeff").strip('"').lower() for cell in row if cell)


def _vote(cell: str, column: Column, counted: bool) -> int:
    """1 if the cell is like the rest of its column, -1 if it is out of place, and otherwise 0."""
    if is_missing(cell):
        return 0
    if column.numeric:
        return 1 if is_value(cell) else -1
    return 1 if column.counts[cell] > counted else -column.repeats


def _is_prose(column: Column) -> bool:
    return 4 * sum(cell.count(" ") > 3 for cell in column.counts) > len(column.counts)
