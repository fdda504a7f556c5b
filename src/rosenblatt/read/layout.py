"""Finding where a sheet's table starts, and whether its first row names the columns."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import pairwise

import polars as pl

from rosenblatt.base.report import option
from rosenblatt.base.text import count, quoted
from rosenblatt.read.cells import MISSING, looks_like_number, shown_mark
from rosenblatt.read.options import ReadOptions
from rosenblatt.read.table import Batch, Origin, check_width, column_names, from_rows, name_key, unnamed

MAX_TITLE_ROWS = 20
_DATE = re.compile(r"\d{1,4}[-/.年]\d{1,2}[-/.月]\d{1,4}")
Row = tuple[int, list[str]]  # the line on which it starts, and its cells


@dataclass(frozen=True)
class Layout:
    names: list[str]
    named: bool
    first_line: int  # of the data
    margin: int  # empty columns on the left
    spare: int  # empty columns on the right
    origin: Origin

    def batch(self, rows: Iterable[Row]) -> Batch:
        """The data among a run of rows. Rows above the table's first are passed over."""
        below = (row for row in rows if row[0] >= self.first_line)
        kept = {row[0]: cells for row in below if (cells := self.fit(row, self.origin)) is not None}
        return from_rows(list(kept.values()), list(kept), self.names, self.origin)

    def fit(self, row: Row, origin: Origin) -> list[str] | None:
        """The row's cells, one for each column; None if it is blank."""
        line, cells = row
        end = self.margin + len(self.names)
        if not any(cell.strip() for cell in cells):
            return None
        if len(cells) < end or any(cell.strip() for cell in cells[: self.margin] + cells[end:]):
            cause = f"the row has {count(len(cells), 'cell')}, but the table has {count(end, 'column')}."
            raise origin.error(
                f"{cause} Mend the row, or give {option('delimiter')} if the columns are split wrongly.", line
            )
        return cells[self.margin : end]


def find_layout(head: list[Row], options: ReadOptions, origin: Origin) -> Layout:
    """Judge from the first rows."""
    rows = [(line, [cell.strip() for cell in cells]) for line, cells in head]
    filled = [row for row in rows if any(row[1])]
    if not filled:
        raise origin.error("the file is empty.")
    width = Counter(len(cells) for _, cells in filled[::-1]).most_common(1)[0][0]
    check_width(width, origin)
    titles = _count_titles(filled, width, {line for line, cells in rows if not any(cells)})
    if titles:
        lines = ", ".join(str(line) for line, _ in filled[:titles])
        title = quoted([next(filter(None, filled[0][1]))])
        origin.notes.append(f"Skipped the title above the table ({origin.unit} {lines}): {title}.")
    (line, first), *body = filled[titles:]

    whole = [cells for _, cells in body if len(cells) == width]
    used = [any(column) for column in zip((first + [""] * width)[:width], *whole, strict=True)]
    margin, end = used.index(True), width - used[::-1].index(True)
    if len(first) != width and (len(first) < end or any(first[end:])):
        # The first row sets the width, so that the error names the first row that differs from it.
        width = end = len(first)
        whole = [cells for _, cells in body if len(cells) == width]
    first, columns = first[margin:end], [[cells[j] for cells in whole] for j in range(margin, end)]
    if not origin.decimal_given:
        cells = pl.Series(
            [cell for column in columns[:500] for cell in column if looks_like_number(cell)], dtype=pl.String
        )
        origin.decimal = "." if origin.decimal == "." else shown_mark(cells) or origin.decimal

    named = _is_header(first, columns, options, origin, line) if options.header is None else options.header
    names = column_names(first, origin) if named else [unnamed(place) for place in range(len(first))]
    first_line = line if not named else body[0][0] if body else rows[-1][0] + 1
    return Layout(names, named, first_line, margin, width - end, origin)


def _count_titles(rows: list[Row], width: int, blank_lines: set[int]) -> int:
    """Titles are the leading rows that fill only the start of a row, with words."""
    usual = Counter(sum(map(bool, cells)) for _, cells in rows[::-1]).most_common(1)[0][0]
    for place, (line, cells) in enumerate(rows[: min(MAX_TITLE_ROWS, len(rows) - 1)]):
        words = [cell for cell in cells if cell]
        set_apart = any(line < blank < rows[min(place + 3, len(rows) - 1)][0] for blank in blank_lines)
        lone = len(words) == 1 and (usual > 1 or len(cells) < width) and (bool(cells[0]) or usual > 2)
        short = (
            len(words) < usual
            and (2 * len(words) <= usual or set_apart)
            and (len(cells) < width or not cells[-1])
        )
        comment = words[0].startswith(("# ", "sep=")) and len(cells) != width
        if looks_like_number(words[0]) or not (lone or short or comment):
            return place
    return min(MAX_TITLE_ROWS, len(rows) - 1)


def _is_value(cell: str) -> bool:
    return looks_like_number(cell) or bool(_DATE.match(cell))


def _is_header(
    first: list[str], columns: list[list[str]], options: ReadOptions, origin: Origin, line: int
) -> bool:
    """Each column votes on whether its first cell is unlike the cells below it."""
    expected = {name_key(name) for name in options.known_names}
    if any(name_key(cell) in expected and not _is_value(cell) for cell in first):
        return True
    numbered = _counts_up([cell for cell in first if _is_value(cell)])  # 0, 1, 2 or 2019, 2020
    if numbered and sum(name_key(cell) in expected for cell in first) > 2:
        return True
    votes = 0
    for cell, column in zip(first, columns, strict=True):
        below = [value for value in column if value and value.lower() not in MISSING]
        repeats = len(below) >= 3 and 2 * len(set(below)) <= len(below) + 1
        if not cell or not below:
            continue
        if 2 * sum(map(_is_value, below)) > len(below):
            if not _is_value(cell):
                votes += cell.lower() not in MISSING
            elif not numbered:
                votes -= 1
            elif len(below) >= 10:
                votes += (repeats and cell not in below) or not any(value.isdecimal() for value in below)
        elif cell in below:
            votes -= 1
        elif repeats:
            votes += 1
    if votes == 0 and options.trained and not options.trained.named:
        return False
    if votes == 0 and any(map(_is_value, first)) and not all(map(_is_value, first)) and len(columns[0]) >= 3:
        cause = (
            f"{quoted(first)} could be the names of the columns, or data. "
            f"Give {option('header', True)} or {option('header', False)}."
        )
        raise origin.error(cause, line)
    return votes > 0 if votes else not any(map(_is_value, first))


def _counts_up(cells: list[str]) -> bool:
    if len(cells) < 2 or not all(cell.isascii() and cell.isdecimal() and len(cell) < 9 for cell in cells):
        return False
    gaps = {int(b) - int(a) for a, b in pairwise(cells)}
    return len(gaps) == 1 and (gaps == {1} or (len(cells) > 3 and min(gaps) > 0))
