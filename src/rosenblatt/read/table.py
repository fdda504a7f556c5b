"""What every reader gives: named columns, and rows in batches that remember where they came from."""

import re
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from difflib import get_close_matches
from itertools import compress
from typing import Any, Self

import numpy as np
import polars as pl

from rosenblatt.base.arrays import Array, Csr
from rosenblatt.base.errors import InputError
from rosenblatt.base.limits import MAX_COLUMNS
from rosenblatt.base.reporter import note, option, progress, warn
from rosenblatt.base.spellings import ERROR_TEXTS, name_key
from rosenblatt.base.text import count, listing, quoted
from rosenblatt.read.cell_patterns import LOST_AS_A_FLOAT, shows_decimal_points
from rosenblatt.read.error_cells import ErrorCells
from rosenblatt.read.options import Dialect

BATCH_CELLS = 2_000_000
# Without this limit, a batch of short lines would have features far larger than its text.
MAX_BATCH_ROWS = 100_000
# Tokenising takes many times as much memory as the text itself.
MAX_BATCH_TEXT = 1 << 20


class SkippedLines:
    """The lines that were no rows, by kind. A line counts once, however often the table is read."""

    def __init__(self) -> None:
        self.lines: dict[str, set[int]] = {}
        self.examples: dict[str, str] = {}

    def add(self, kind: str, line: int, cells: Sequence[str]) -> None:
        self.lines.setdefault(kind, set()).add(line)
        self.examples.setdefault(kind, ", ".join(filter(None, cells)))

    def sentences(self, unit: str) -> list[str]:
        sentences = []
        for kind, lines in self.lines.items():
            where = f"{unit}{'s' if len(lines) > 1 else ''} {listing(sorted(lines), 12)}"
            example = f": {quoted([self.examples[kind]])}" if self.examples[kind] else ""
            sentences.append(f"Skipped {kind} ({where}){example}.")
        return sentences


@dataclass(frozen=True, eq=False)
class Origin:
    """The file that rows come from, how it is written, and what to tell the user of it."""

    name: str
    unit: str = "line"
    dialect: Dialect = field(default_factory=Dialect)
    decimal: str | None = None  # the mark that the user gave
    dates: str | None = None  # the order that the user gave: dmy, mdy or ymd
    # Only for rows that are read as they come: whether their writer may now be waiting for answers.
    is_paused: Callable[[], bool] | None = None
    # These three gather while the file is read.
    marks: dict[str, str] = field(default_factory=dict)  # the mark or order that each column has voted for
    notes: list[str] = field(default_factory=list)
    skipped: SkippedLines = field(default_factory=SkippedLines)

    def sniffed(self, unit: str = "line", **found: Any) -> Self:
        """The same file, with more of its dialect known."""
        return replace(self, unit=unit, dialect=replace(self.dialect, **found))

    def warnings(self) -> list[str]:
        return [*self.notes, *self.skipped.sentences(self.unit)]

    def error(self, cause: str, line: int | None = None, column: str | None = None) -> InputError:
        index = self.name if line is None else f"{self.name}, {self.unit} {line}"
        return InputError(f"{index}{'' if column is None else f', column {quoted([column])}'}: {cause}")


@dataclass(frozen=True)
class Batch:
    """Some rows with their line numbers. Text is stripped, empty cells are null, and numbers stay numbers."""

    cells: pl.DataFrame
    lines: Array
    origin: Origin
    matrix: Csr = None  # the features of a libsvm file, as CSR; the label is in `cells`
    skipped: Sequence[int] = ()  # the lines among and after these rows that were no rows

    def __len__(self) -> int:
        return len(self.lines)

    def take(self, rows: Array) -> Self:
        """The rows at these indices, which must be in ascending order."""
        if len(rows) == len(self):
            return self
        matrix = None if self.matrix is None else self.matrix[rows]
        return replace(self, cells=self.cells[rows], lines=self.lines[rows], matrix=matrix)

    def pieces(self) -> Iterator[Self]:
        """Its rows, in batches that are small enough to encode."""
        texts = [column for column in self.cells if column.dtype == pl.String and self.matrix is None]
        longest = max((int(column.estimated_size()) for column in texts), default=0)
        count = 1 + max(len(self) // (MAX_BATCH_ROWS + 1), longest // MAX_BATCH_TEXT)
        parts = np.array_split(np.arange(len(self)), min(count, max(1, len(self))))
        ends = np.searchsorted(self.skipped, [self.lines[rows[0]] for rows in parts[1:]])
        for rows, skipped in zip(parts, np.split(np.array(self.skipped, int), ends), strict=True):
            yield replace(self.take(rows), skipped=skipped.tolist())

    def error(self, cause: str, column: str, at: pl.Series) -> InputError:
        """The error for the first cell at which `at` is true; `{}` in the cause stands for that cell."""
        row = int(at.fill_null(False).arg_true()[0])
        cell = self.cells[column][row]
        cause = cause.replace("{}", "an empty cell" if cell is None else quoted([cell]))
        return self.origin.error(cause, int(self.lines[row]), column)


@dataclass
class Table:
    """An open table. Its rows can be read any number of times, unless they come from a pipe."""

    origin: Origin
    form: str  # such as "CSV, utf-8"
    columns: list[str]
    # The argument names the columns that are wanted as numbers, which the reader may parse as it goes.
    batches: Callable[[Collection[str]], Iterator[Batch]]
    head: Callable[[], list[list[str]]] | None = None  # the first rows, if the reader can parse numbers
    named: bool = True  # False if the columns are known only by their position
    sparse: bool = False
    size: int = 0  # in bytes, where it is known
    categorical: Collection[str] = ()  # the columns that the file declares as categories
    free_form: bool = False  # whether people can type remarks among its rows, as in a sheet or a CSV file
    live: bool = False  # whether each line of a pipe awaits an answer, so that a batch may have no rows

    def __post_init__(self) -> None:
        check_width(len(self.columns), self.origin)
        self._by_key: dict[str, list[str]] = {}
        for name in self.columns:
            self._by_key.setdefault(name_key(name), []).append(name)

    @property
    def format(self) -> Dialect:
        return replace(self.origin.dialect, columns=self.columns, named=self.named)

    def read(self, numeric: Collection[str] = (), error_texts: list[str] = ERROR_TEXTS) -> Iterator[Batch]:
        """The rows, in batches that are small enough to encode. Cells that hold an error text are emptied."""
        empty, errors = True, dict[str, ErrorCells]()
        for whole in self.batches(numeric):
            file_errors = errors.setdefault(whole.origin.name, ErrorCells(error_texts, whole.origin.unit))
            for batch in replace(whole, cells=file_errors.emptied(whole.cells, whole.lines)).pieces():
                empty = empty and not len(batch)
                progress("Reading", len(batch))
                if len(batch) or (self.live and batch.skipped):
                    yield batch
        if empty:
            raise self.origin.error("it has a header but no rows.")
        for file, found in errors.items():
            notes = [text if file == self.origin.name else f"{file}: {text}" for text in found.notes()]
            self.origin.notes.extend([text for text in notes if text not in self.origin.notes])

    def plain_numbers(self, names: Sequence[str]) -> set[str]:
        """The columns among `names` whose first rows hold only plain numbers, and may be read as floats."""
        if self.head is None or self.origin.decimal == "," or not names:
            return set()
        head, index_of = self.head(), {name: index for index, name in enumerate(self.columns)}
        # With the columns end to end, one pass covers them all.
        cells = pl.Series([row[index_of[name]] or None for name in names for row in head], dtype=pl.String)
        plain = cells.cast(pl.Float64, strict=False).is_not_null()
        if self.origin.dialect.delimiter != "," and not self.origin.decimal:
            # 1.400 may mean 1400, unless other cells show that the point is the decimal separator.
            commas = cells.str.contains(r"^[+-]?[0-9.]+,[0-9]+$").any()
            if commas or not shows_decimal_points(cells.filter(plain)):
                return set()
        plain &= ~cells.str.contains(f"^{LOST_AS_A_FLOAT}")
        found = plain.to_numpy().reshape(len(names), len(head)).sum(axis=1)
        filled = cells.is_not_null().to_numpy().reshape(len(names), len(head)).sum(axis=1)
        return set(compress(names, (found == filled) & (filled > 0)))

    def report(self, rows: int, more: str = "") -> None:
        """Say what was read, and warn of anything that was skipped."""
        form = self.form if self.named else f"{self.form}, no header"
        note(f"Read {count(rows, 'row')} from {self.origin.name} ({form}).{more}")
        for text in self.origin.warnings():
            warn(text)

    def match(self, name: str) -> str | None:
        """The column of this name, in any letter case."""
        alike = self._by_key.get(name_key(name), [])
        if name in alike:
            return name
        return alike[0] if len(alike) == 1 else None

    def find(self, wanted: str | int) -> str:
        """The column that the user means by a name, or else by a number from 1."""
        if (name := self.match(str(wanted))) is not None:  # Names come first, as they may be 0, 1, 2.
            return name
        if str(wanted).isdecimal() and 1 <= int(wanted) <= len(self.columns):
            return self.columns[int(wanted) - 1]
        raise self.origin.error(f"there is no column {quoted([wanted])}. {self.suggestion(str(wanted))}")

    def find_all(self, wanted: Sequence[str | int]) -> list[str]:
        """Like `find` for several columns. One entry may also list several columns with commas."""
        split = [
            [one] if not isinstance(one, str) or self.match(one) else re.split("[,，、]", one)
            for one in wanted
        ]
        return list(dict.fromkeys(self.find(part) for parts in split for part in parts))

    def suggestion(self, name: str) -> str:
        """A hint for a user who asked for a column that does not exist."""
        if not self.named:
            return (
                f"No header was found, so give a number from 1 to {len(self.columns)}, "
                f"or {option('header', True)}."
            )
        near = get_close_matches(name_key(name), list(self._by_key), n=1)
        if near:
            return f"Did you mean {quoted(self._by_key[near[0]])}?"
        return f"The columns are {quoted(self.columns, 12)}."


def check_width(columns: int, origin: Origin) -> None:
    if columns > MAX_COLUMNS:
        raise origin.error(f"it has more columns than the limit, {MAX_COLUMNS:,}.")


def unnamed(index: int) -> str:
    return f"column {index + 1}"


def distinct_names(header: Sequence[str]) -> list[str]:
    """Make the names unique: the second column called "a" becomes "a (2)"."""
    given = [name.strip() or unnamed(index) for index, name in enumerate(header)]
    taken, occurrences, names = set(given), Counter[str](), []
    for name in given:
        occurrences[name] += 1
        while occurrences[name] > 1 and f"{name} ({occurrences[name]})" in taken:
            occurrences[name] += 1
        names.append(name if occurrences[name] == 1 else f"{name} ({occurrences[name]})")
    return names


def column_names(header: Sequence[str], origin: Origin) -> list[str]:
    """Names that are distinct, and that Polars takes literally."""
    names = distinct_names(header)
    if changed := [new for old, new in zip(header, names, strict=True) if old.strip() not in ("", new)]:
        origin.notes.append(f"Some columns have the same name, so the later are called {quoted(changed)}.")
    # To Polars, "*" and "^a$" are patterns. A trailing space prevents that, and `name_key` ignores it.
    return [f"{name} " if name == "*" or (name[0], name[-1]) == ("^", "$") else name for name in names]


def stripped(cells: pl.DataFrame) -> pl.DataFrame:
    """With no spaces round any text, and null for an empty one."""
    texts = [column for column in cells if column.dtype == pl.String]
    return with_replaced(cells, _stripped(pl.DataFrame(texts))) if texts else cells


def with_replaced(cells: pl.DataFrame, columns: Iterable[pl.Series]) -> pl.DataFrame:
    """As `with_columns`, which is slow for thousands of them."""
    by_name = {column.name: column for column in columns}
    return pl.DataFrame([by_name.get(column.name, column) for column in cells])


def tidy(cells: pl.DataFrame, lines: Array, origin: Origin) -> Batch:
    """Strip the text, and skip the empty rows."""
    batch = Batch(cells := stripped(cells), lines, origin)
    if not all(column.has_nulls() for column in cells.iter_columns()):
        return batch
    is_filled = cells.select(pl.any_horizontal(pl.all().is_not_null())).to_series().to_numpy()
    return replace(batch.take(np.flatnonzero(is_filled)), skipped=lines[~is_filled].tolist())


def _stripped(texts: pl.DataFrame) -> list[pl.Series]:
    if texts.width <= texts.height:
        return texts.select(pl.all().str.strip_chars().replace("", None)).get_columns()
    # Polars has a fixed cost for each column, so a wide table is stripped as one long column.
    joined = texts.unpivot(variable_name="\0name", value_name="\0cell").to_series(1).rechunk()
    joined, height = joined.str.strip_chars().replace("", None), texts.height
    return [joined.slice(index * height, height).alias(name) for index, name in enumerate(texts.columns)]


def from_rows(
    rows: Sequence[Sequence[str | None]], lines: Sequence[int], names: list[str], origin: Origin
) -> Batch:
    cells = pl.DataFrame(rows, dict.fromkeys(names, pl.String), orient="row")
    return Batch(stripped(cells), np.array(lines, dtype=np.int64), origin)
