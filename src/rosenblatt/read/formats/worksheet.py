"""One sheet's cells as text that means the same as they do."""

from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from python_calamine import CalamineSheet, CellError

from rosenblatt.read.formats.workbook_limits import Range, Survey
from rosenblatt.read.layout import Row

UNSAVED = "#UNSAVED!"  # stands for a formula that has no saved value
FAILED = "#ERROR!"  # stands for an error cell whose text we do not have


@dataclass(frozen=True)
class Sheet:
    name: str
    rows: list[Row]  # of a run of blank rows, only the first is kept
    errors: set[str]  # the texts that stand for errors, such as #DIV/0!


def read_sheet(grid: CalamineSheet, merged: list[Range], survey: Survey) -> Sheet:
    errors: set[str] = set()

    def text(value: object) -> str:
        if isinstance(value, float):
            # Excel shows and exports 15 digits, so 0.1 + 0.2 is 0.3. A long whole number may be a code.
            return str(int(value)) if value.is_integer() and abs(value) <= 2**53 else f"{value:.15g}"
        if isinstance(value, bool):
            return "TRUE" if value else "FALSE"
        if isinstance(value, CellError):
            errors.add(value.value)
            return value.value
        return str(value)

    if grid.start is None or grid.end is None:
        return Sheet(grid.name, [], errors)
    width = max(grid.end[1] + 1, survey.columns)
    margins = [""] * grid.start[1], [""] * (width - grid.end[1] - 1)
    typed: Sequence[Sequence[object]] = grid.to_python(preserve_errors=True)
    cells = {
        row: [*margins[0], *map(text, values), *margins[1]]
        for row, values in enumerate(typed, grid.start[0])
        if values.count("") < len(values)
    }
    for mark, places in ((UNSAVED, survey.unsaved), (FAILED, survey.failed)):
        for row, column in places:
            cells.setdefault(row, [""] * width)[column] = mark
            errors.add(mark)
    if merged and cells:
        _fill_merged(cells, merged, survey)
    blank = {row + 1: [""] * width for row in sorted(cells)[:-1] if row + 1 not in cells}
    return Sheet(grid.name, [(row + 1, values) for row, values in sorted((cells | blank).items())], errors)


def _fill_merged(cells: dict[int, list[str]], merged: list[Range], survey: Survey) -> None:
    """Copy each merged cell's value over its range.

    Rows and columns that hold nothing of their own stay empty: there the merging only makes a cell larger.
    """
    rows = sorted(cells)
    columns = [place for place, column in enumerate(zip(*cells.values(), strict=True)) if any(column)]
    spans, room = [], len(rows) * len(columns)
    for (top, left), (bottom, right) in merged:
        if top in cells and left < len(cells[top]) and cells[top][left]:
            down = rows[bisect_left(rows, top) : bisect_right(rows, bottom)]
            across = columns[bisect_left(columns, left) : bisect_right(columns, right)]
            if (room := room - len(down) * len(across)) < 0:
                raise survey.origin.error("its merged cells overlap, so the workbook is damaged.")
            spans.append((cells[top][left], down or [top], across or [left]))
    for value, down, across in spans:
        for row in down if len(across) == 1 else ():
            cells[row][across[0]] = value
    # A wide cell is a title or a note if it is alone in its row, or above the first row that is well filled.
    filled = {row: len(cells[row]) - cells[row].count("") for row in rows}
    usual = Counter(filled.values()).most_common(1)[0][0]
    table_top = next(row for row in rows if filled[row] >= usual)
    for value, down, across in spans:
        if len(across) > 1 and down[0] >= table_top and filled[down[0]] > 1:
            for row in down:
                for column in across:
                    cells[row][column] = value
