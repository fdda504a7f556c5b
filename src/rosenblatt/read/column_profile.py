"""Profiles of the columns, taken from a table's first rows. They help to tell header rows from data."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

from rosenblatt.read.cell_patterns import is_missing, is_value, value_form

MAX_VOTERS = 500  # In a wider table, columns that are evenly spread speak for the others.
UNIT = re.compile(
    r"[(\[].*[)\]]|[%‰$€£¥℃円人歳個件年]|°.?|deg.*|units?|([kcmµμndh]?([mglsvw]|pa|hz|mol)[23²³]?(/\w+)?)"
    r"|h|min|sec|years?|days?|lbs?|ft|in|ppm|usd|eur|jpy",
    re.I,
)
_UNKNOWN = re.compile(r"[<>≤≥#].*|unknown|missing|n\.?[da]\.?|tb[ad]|error|不明|欠測|なし", re.I)


@dataclass(frozen=True)
class Column:
    """What the first cells of a column are like. It is worked out on demand, as few of a wide table's are."""

    cells: Sequence[str]

    @cached_property
    def counts(self) -> Counter[str]:
        return Counter(cell for cell in self.cells if not is_missing(cell))

    @cached_property
    def forms(self) -> dict[str, str]:
        """The `value_form` of each cell that has a value."""
        return {cell: form for cell in self.counts if (form := value_form(cell))}

    @cached_property
    def numeric(self) -> bool:
        """Whether most cells are numbers, dates or times."""
        return 2 * sum(self.counts[cell] for cell in self.forms) > self.counts.total()

    @property
    def repeats(self) -> bool:
        """Whether there are few distinct values, as in a categorical column."""
        return self.counts.total() >= 3 and 2 * len(self.counts) <= self.counts.total() + 1

    @property
    def is_prose(self) -> bool:
        return 4 * sum(cell.count(" ") > 3 for cell in self.counts) > len(self.counts)

    def reads(self, cell: str) -> bool:
        """Whether the cell is a value here. 5kg is one among weights, but 1月 is none among counts."""
        return self.numeric and value_form(cell) in ("number", *self.forms.values())

    def is_stray_word(self, cell: str) -> bool:
        """Whether the cell is a word, in a column of numbers."""
        return self.numeric and not is_missing(cell) and not self.reads(cell)


def columns_of(rows: Sequence[Sequence[str]], width: int) -> list[Column]:
    return [Column([row[index] for row in rows]) for index in range(width)]


def header_votes(row: Sequence[str], columns: Sequence[Column]) -> int:
    """The evidence that a row is a header: +1 for a cell unlike its column, and −1 for a typical one."""
    numbered = counts_up([cell for cell in row if is_value(cell)])  # Names may be 0, 1, 2 or 2019, 2020.
    votes, step = 0, 1 + len(row) // (MAX_VOTERS + 1)
    # Counting from the end gives the last column a vote, since it is often the label.
    for cell, column in zip(row[::-step], columns[::-step], strict=True):
        if not cell or not column.counts:
            continue
        if not column.numeric:
            if cell in column.counts:
                votes -= 1
            elif column.repeats:
                votes += 1
        elif not column.reads(cell):
            if not is_missing(cell):
                votes += 1
        elif not numbered:
            votes -= 1
        elif column.counts.total() >= 10:
            unseen = column.repeats and cell not in column.counts
            if unseen or not any(value.isdecimal() for value in column.counts):
                votes += 1
    return votes


def is_ruled_line(row: Sequence[str]) -> bool:
    """Whether the cells only underline the header, as in Markdown."""
    return all(re.fullmatch(r"[-=:]{3,}", cell) for cell in row)


def describes_columns(row: Sequence[str], columns: Sequence[Column], after_units: bool = False) -> bool:
    """Whether a row below the header gives units or further names: it has words where the numbers are."""
    if not "".join(row).strip("-=:") and set(row) != {"-"}:  # It is a ruled line, or dashes for "no unit".
        return any(column.counts for column in columns)
    pairs = [(cell, column) for cell, column in zip(row, columns, strict=True) if not is_missing(cell)]
    if any(column.numeric and value_form(cell) for cell, column in pairs):
        return False
    words = {cell for cell, column in pairs if column.numeric and cell not in column.counts}
    words = {word for word in words if not _UNKNOWN.fullmatch(word)}
    if len(words) > 1:
        return True
    if any(cell in column.counts for cell, column in pairs):
        return False
    has_new_category = any(column.repeats and not column.numeric for _, column in pairs)
    if not words:
        return after_units and has_new_category and any(column.numeric for column in columns)
    return has_new_category or any(map(UNIT.fullmatch, words))


def counts_up(cells: list[str]) -> bool:
    """Whether the cells are consecutive integers, or at least four integers that rise in equal steps."""
    if len(cells) < 2 or not all(cell.isascii() and cell.isdecimal() and len(cell) < 9 for cell in cells):
        return False
    steps = {int(b) - int(a) for a, b in pairwise(cells)}
    return len(steps) == 1 and (steps == {1} or (len(cells) > 3 and min(steps) > 0))
