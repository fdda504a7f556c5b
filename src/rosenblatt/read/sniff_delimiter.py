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

ONE_COLUMN = "\0"  # No text contains NUL, so each line is one cell.
DELIMITERS = {
    "\t": "TSV",
    ",": "CSV",
    ";": "CSV with semicolons",
    "|": "CSV with bars",
    " ": "aligned columns",
}
LINES, CELLS = 200, 50  # Only this many lines, and cells of each, are examined.
FEW_LINES = 3
_QUOTED = re.compile(r'(?<![^,;\t| \n])"(?:[^"]|"")*+"(?![^,;\t| \n])')
_DELIMITER_IN_A_CELL = re.compile(r"[;\t|]|  |,(?! )")
_NUMBER_WITH_COMMAS = re.compile(
    r"[^\d,;\t|]*+(\d{1,3}(,\d{2,3})*,\d{3}(\.\d+)?|\d[\d. ']*+,\d+([eE][+-]?\d+)?)[^\d,;\t|]*"
)


@dataclass(frozen=True)
class _Candidate:
    """The first lines, as one delimiter would split them."""

    delimiter: str
    rows: list[list[str]]  # Only the rows of the most common width are kept.
    score: float  # Each row scores 1, or 0.5 if another delimiter is left in its cells.

    @property
    def width(self) -> int:
        return len(self.rows[0]) if self.rows else 0


def find_delimiter(sample: str, options: ReadOptions, origin: Origin) -> str:
    """Choose the delimiter from `sample`, which is the start of the file with LF line ends."""
    if options.delimiter:
        return _parse_option(options.delimiter, origin)
    if declared := re.match(r'"?sep=([,;\t|])"?\n', sample):  # Excel's own hint
        return declared[1]
    sample = sample.split("\n", (options.header_line or 1) - 1)[-1]
    if options.trained and (delimiter := _by_known_names(sample, options)):
        return delimiter
    lines = [line for line in _QUOTED.sub("x", sample).split("\n") if line.strip()]
    if not options.prose:
        lines = [line for line in lines if not is_comment(line)] or lines
    lines = lines[:LINES]
    candidates = _candidates(lines)
    if origin.is_paused and options.prose and len(lines) < FEW_LINES:
        # A comma in a pipe's first text must not split all the texts that follow.
        candidates = [candidate for candidate in candidates if candidate.delimiter == "\t"]
    if options.trained and (delimiter := _as_trained(lines, candidates, options)):
        return delimiter
    tables = [candidate for candidate in candidates if len(candidate.rows) >= min(2, len(lines) - 1)]
    if not tables or _is_one_column_of_numbers(lines):
        return ONE_COLUMN
    top_score = max(table.score for table in tables)
    best, *tied = (table.delimiter for table in tables if table.score == top_score)
    if best != "\t" and set(tied) - {" ", best}:  # A tab wins a tie, and a space loses it.
        raise origin.error(
            f"more than one character could part the columns. Name it with {option('delimiter')}."
        )
    return best


def split_at_gaps(line: str) -> list[str]:
    return re.split(r"\s{2,}", line.strip(), maxsplit=MAX_COLUMNS)


def _parse_option(name: str, origin: Origin) -> str:
    delimiter = {"tab": "\t", "\\t": "\t", "space": " "}.get(name, name)
    if len(delimiter) != 1 or delimiter in '"\r\n' or not delimiter.isascii():
        raise origin.error(f"{option('delimiter')} must be one character, 'tab' or 'space', not {name!r}.")
    return delimiter


def _splitters() -> list[tuple[str, Callable[[str], list[str]]]]:
    """Each delimiter with a function that splits a line. Space has two: at any spaces, or at two or more."""
    plain = [
        (delimiter, partial(str.split, sep=delimiter.strip(" ") or None, maxsplit=MAX_COLUMNS))
        for delimiter in DELIMITERS
    ]
    return [*plain, (" ", split_at_gaps)]


def _candidates(lines: list[str]) -> list[_Candidate]:
    """A candidate for each delimiter that splits at least one line."""
    tabbed = [line for line in lines if "\t" in line]
    candidates = []
    for delimiter, split in _splitters():
        # Splitting at whitespace also splits at tabs, so a title's words must not make space beat tab.
        examined = tabbed if delimiter == " " and 2 * len(tabbed) > len(lines) else lines
        if rows := [cells for cells in map(split, examined) if len(cells) > 1]:
            width = Counter(map(len, rows[::-1])).most_common(1)[0][0]
            candidates.append(_candidate(delimiter, [cells for cells in rows if len(cells) == width]))
    return candidates


def _candidate(delimiter: str, rows: list[list[str]]) -> _Candidate:
    score = sum(1 if all(map(_is_single_cell, row[:CELLS])) else 0.5 for row in rows)
    return _Candidate(delimiter, rows, score)


def _is_single_cell(cell: str) -> bool:
    """Whether it holds no delimiter. The comma in "1,5" or "Smith, J." does not count."""
    cell = cell.strip()[:200]
    return not _DELIMITER_IN_A_CELL.search(cell) or bool(_NUMBER_WITH_COMMAS.fullmatch(cell))


def _is_one_column_of_numbers(lines: list[str]) -> bool:
    """Whether the lines are one name above numbers, such as "kg" above "1,95"."""
    name, *cells = (line.strip() for line in lines)
    numbers = all(_is_single_cell(cell) and looks_like_number(cell) and " " not in cell for cell in cells)
    return numbers and _is_single_cell(name) and not looks_like_number(name) and "," not in name


def _by_known_names(sample: str, options: ReadOptions) -> str | None:
    """The delimiter at which some line splits into the names that the model needs."""
    known = {name_key(name) for name in options.known_names}
    needed = {name_key(name) for name in options.needed} or known
    if all(map(looks_like_number, needed)):
        return None
    for index, line in enumerate(filter(str.strip, sample.split("\n", LINES)[:LINES])):
        if needed == {name_key(line.strip(' "'))} and not (options.prose and index):
            return ONE_COLUMN
        for delimiter, split in _splitters():
            cells = [name_key(cell.strip(' "')) for cell in split(line)]
            # Any sentence may hold a column's name as one of its words.
            enough = known.issuperset(cells) if delimiter == " " or options.prose else True
            if len(cells) > 1 and enough and needed.issubset(cells):
                return delimiter
    return None


def _as_trained(lines: list[str], candidates: list[_Candidate], options: ReadOptions) -> str | None:
    """For a file without the model's header, the best delimiter that gives the model's number of columns."""
    assert options.trained
    columns, usual = len(options.trained.columns), options.trained.delimiter or ","
    if options.prose:
        tables = [candidate for candidate in candidates if _holds_more_than_text(candidate, lines, options)]
        return max(tables, key=lambda candidate: candidate.score).delimiter if tables else ONE_COLUMN
    if columns <= 2 or len(options.needed) == 1:
        candidates = [*candidates, _candidate(ONE_COLUMN, [[line] for line in lines])]
    fitting = [candidate for candidate in candidates if candidate.width in (columns, columns - 1, 1)]

    def rank(candidate: _Candidate) -> tuple[float, bool, bool]:
        return candidate.score, candidate.delimiter == usual, candidate.delimiter == ONE_COLUMN

    best = max(candidates, key=rank, default=None)
    if best is None or not fitting:
        return None
    fit = max(fitting, key=rank)
    return fit.delimiter if fit.score == best.score else None


def _holds_more_than_text(candidate: _Candidate, lines: list[str], options: ReadOptions) -> bool:
    """Whether these lines are rows of a table, and not bare texts that happen to hold the delimiter."""
    assert options.trained
    columns = options.trained.columns
    if candidate.delimiter == " ":
        return False
    if any(name_key(cell) == name_key(name) for cell in candidate.rows[0] for name in options.needed):
        return lines[0].split(candidate.delimiter) == candidate.rows[0] or 2 * len(candidate.rows) > len(
            lines
        )
    if 10 * len(candidate.rows) < 9 * len(lines) or candidate.width not in (len(columns), len(columns) - 1):
        return False
    if candidate.delimiter == "\t":
        return True
    # In a sentence a space follows the comma, and there are words on both sides of it.
    others = [[cell for cell in row if cell != max(row, key=len)] for row in candidate.rows]
    spaced = all(row[1].startswith(" ") for row in candidate.rows)
    repeated = 2 * len({cell for row in others for cell in row}) <= len(others)
    return not spaced and (repeated or not any(" " in cell for row in others for cell in row))
