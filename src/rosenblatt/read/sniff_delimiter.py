"""Finding the delimiter: the one that gives the most consistent table."""

import re
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from rosenblatt.base.limits import MAX_COLUMNS
from rosenblatt.base.reporter import option
from rosenblatt.base.spellings import name_key
from rosenblatt.read.cell_patterns import is_comment, looks_like_number
from rosenblatt.read.options import ReadOptions
from rosenblatt.read.table import Origin

ONE_COLUMN = "\0"  # no text holds it, so each line is one cell
DELIMITERS = {
    "\t": "TSV",
    ",": "CSV",
    ";": "CSV with semicolons",
    "|": "CSV with bars",
    " ": "aligned columns",
}
LINES, CELLS = 200, 50  # that are judged
FEW_LINES = 3
_QUOTED = re.compile(r'(?<![^,;\t| \n])"(?:[^"]|"")*+"(?![^,;\t| \n])')
_DELIMITER_IN_A_CELL = re.compile(r"[;\t|]|  |,(?! )")
_NUMBER_WITH_COMMAS = re.compile(
    r"[^\d,;\t|]*+(\d{1,3}(,\d{2,3})*,\d{3}(\.\d+)?|\d[\d. ']*+,\d+([eE][+-]?\d+)?)[^\d,;\t|]*"
)


@dataclass(frozen=True)
class _Reading:
    """The first lines, as one delimiter would split them."""

    delimiter: str
    rows: list[list[str]]  # those of the commonest width
    score: float  # a point for each, or half if some other delimiter is left in its cells

    @property
    def width(self) -> int:
        return len(self.rows[0]) if self.rows else 0


def find_delimiter(sample: str, options: ReadOptions, origin: Origin) -> str:
    """`sample` is the start of the file, with plain line ends."""
    if options.delimiter:
        return _given(options.delimiter, origin)
    if declared := re.match(r'"?sep=([,;\t|])"?\n', sample):  # Excel's own hint
        return declared[1]
    sample = sample.split("\n", (options.header_line or 1) - 1)[-1]
    if options.trained and (delimiter := _by_known_names(sample, options)):
        return delimiter
    lines = [line for line in _QUOTED.sub("x", sample).split("\n") if line.strip()]
    if not options.prose:
        lines = [line for line in lines if not is_comment(line)] or lines
    lines = lines[:LINES]
    readings = _readings(lines)
    if origin.is_paused and options.prose and len(lines) < FEW_LINES:
        # A comma in a pipe's first text must not split all the texts that follow.
        readings = [reading for reading in readings if reading.delimiter == "\t"]
    if options.trained and (delimiter := _as_trained(lines, readings, options)):
        return delimiter
    tables = [reading for reading in readings if len(reading.rows) >= min(2, len(lines) - 1)]
    if not tables or _is_one_column_of_numbers(lines):
        return ONE_COLUMN
    best, *tied = (table.delimiter for table in tables if table.score == max(t.score for t in tables))
    if best != "\t" and set(tied) - {" ", best}:  # a tab is seldom part of a cell, and a space often is
        raise origin.error(
            f"more than one character could part the columns. Name it with {option('delimiter')}."
        )
    return best


def split_at_gaps(line: str) -> list[str]:
    return re.split(r"\s{2,}", line.strip(), maxsplit=MAX_COLUMNS)


def _given(name: str, origin: Origin) -> str:
    delimiter = {"tab": "\t", "\\t": "\t", "space": " "}.get(name, name)
    if len(delimiter) != 1 or delimiter in '"\r\n' or not delimiter.isascii():
        raise origin.error(f"{option('delimiter')} must be one character, 'tab' or 'space', not {name!r}.")
    return delimiter


def _splitters() -> list[tuple[str, Callable[[str], list[str]]]]:
    plain = [
        (mark, partial(str.split, sep=mark.strip(" ") or None, maxsplit=MAX_COLUMNS)) for mark in DELIMITERS
    ]
    return [*plain, (" ", split_at_gaps)]


def _readings(lines: list[str]) -> list[_Reading]:
    """One for each delimiter that splits any line."""
    tabbed = [line for line in lines if "\t" in line]
    readings = []
    for delimiter, split in _splitters():
        # Tabs pass for spaces, so the words of a title must not tip the balance between them.
        judged = tabbed if delimiter == " " and 2 * len(tabbed) > len(lines) else lines
        if rows := [cells for cells in map(split, judged) if len(cells) > 1]:
            width = Counter(map(len, rows[::-1])).most_common(1)[0][0]
            readings.append(_reading(delimiter, [cells for cells in rows if len(cells) == width]))
    return readings


def _reading(delimiter: str, rows: list[list[str]]) -> _Reading:
    return _Reading(delimiter, rows, sum(1 if all(map(_is_whole, row[:CELLS])) else 0.5 for row in rows))


def _is_whole(cell: str) -> bool:
    """Whether it holds no delimiter. The comma of "1,5" or of "Smith, J." is none."""
    cell = cell.strip()[:200]
    return not _DELIMITER_IN_A_CELL.search(cell) or bool(_NUMBER_WITH_COMMAS.fullmatch(cell))


def _is_one_column_of_numbers(lines: list[str]) -> bool:
    """Such as "kg" above "1,95"."""
    name, *cells = (line.strip() for line in lines)
    numbers = all(_is_whole(cell) and looks_like_number(cell) and " " not in cell for cell in cells)
    return numbers and _is_whole(name) and not looks_like_number(name) and "," not in name


def _by_known_names(sample: str, options: ReadOptions) -> str | None:
    """The delimiter at which some line splits into the names that the model needs."""
    known = {name_key(name) for name in options.known_names}
    needed = {name_key(name) for name in options.needed} or known
    if all(map(looks_like_number, needed)):
        return None
    for place, line in enumerate(filter(str.strip, sample.split("\n", LINES)[:LINES])):
        if needed == {name_key(line.strip(' "'))} and not (options.prose and place):
            return ONE_COLUMN
        for delimiter, split in _splitters():
            cells = [name_key(cell.strip(' "')) for cell in split(line)]
            # Any sentence may hold a column's name as one of its words.
            enough = known.issuperset(cells) if delimiter == " " or options.prose else True
            if len(cells) > 1 and enough and needed.issubset(cells):
                return delimiter
    return None


def _as_trained(lines: list[str], readings: list[_Reading], options: ReadOptions) -> str | None:
    """For a file without the model's names: the best reading that gives the model's columns."""
    assert options.trained
    columns, usual = len(options.trained.columns), options.trained.delimiter or ","
    if options.prose:
        tables = [reading for reading in readings if _holds_more_than_text(reading, lines, options)]
        return max(tables, key=lambda reading: reading.score).delimiter if tables else ONE_COLUMN
    if columns <= 2 or len(options.needed) == 1:
        readings = [*readings, _reading(ONE_COLUMN, [[line] for line in lines])]
    fitting = [reading for reading in readings if reading.width in (columns, columns - 1, 1)]

    def merit(reading: _Reading) -> tuple[float, bool, bool]:
        return reading.score, reading.delimiter == usual, reading.delimiter == ONE_COLUMN

    best = max(readings, key=merit, default=None)
    if best is None or not fitting:
        return None
    fit = max(fitting, key=merit)
    return fit.delimiter if fit.score == best.score else None


def _holds_more_than_text(reading: _Reading, lines: list[str], options: ReadOptions) -> bool:
    """Whether these lines are rows of a table, and not bare texts that happen to hold the delimiter."""
    assert options.trained
    columns = options.trained.columns
    if reading.delimiter == " ":
        return False
    if any(name_key(cell) == name_key(name) for cell in reading.rows[0] for name in options.needed):
        return lines[0].split(reading.delimiter) == reading.rows[0] or 2 * len(reading.rows) > len(lines)
    if 10 * len(reading.rows) < 9 * len(lines) or reading.width not in (len(columns), len(columns) - 1):
        return False
    if reading.delimiter == "\t":
        return True
    # In a sentence a space follows the comma, and there are words on both sides of it.
    others = [[cell for cell in row if cell != max(row, key=len)] for row in reading.rows]
    spaced = all(row[1].startswith(" ") for row in reading.rows)
    repeated = 2 * len({cell for row in others for cell in row}) <= len(others)
    return not spaced and (repeated or not any(" " in cell for row in others for cell in row))
