"""Converting one worksheet's cells to text, with merged cells filled in and errors marked."""

from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import timedelta

from python_calamine import CalamineSheet, CellError

from rosenblatt.read.formats.workbook_limits import Range, SheetScan
from rosenblatt.read.layout import Row

UNSAVED = "#UNSAVED!"  # stands for a formula that has no saved value
FAILED = "#ERROR!"  # stands for an error cell whose text we do not have


@dataclass(frozen=True)
class Sheet:
    name: str
    rows: list[Row]  # Consecutive blank rows are collapsed into one.
    errors: set[str]  # the texts that stand for errors, such as #DIV/0!


def read_sheet(grid: CalamineSheet, merged: list[Range], scan: SheetScan) -> Sheet:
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
    width = max(grid.end[1] + 1, scan.columns)
    left_padding, right_padding = [""] * grid.start[1], [""] * (width - grid.end[1] - 1)
    typed: Sequence[Sequence[object]] = grid.to_python(preserve_errors=True)
    cells = {
        row: [*left_padding, *map(text, values), *right_padding]
        for row, values in enumerate(typed, grid.start[0])
        if values.count("") < len(values)
    }
    durations = scan.durations if scan.origin.dialect.cell_rules.long_times else {}
    for (row, column), days in durations.items():
        cells[row][column] = str(timedelta(milliseconds=round(days * 86_400_000)))
    for marker, positions in ((UNSAVED, scan.unsaved), (FAILED, scan.failed)):
        for row, column in positions:
            cells.setdefault(row, [""] * width)[column] = marker
            errors.add(marker)
    if merged and cells:
        _fill_merged(cells, merged, scan)
    blank = {row + 1: [""] * width for row in sorted(cells)[:-1] if row + 1 not in cells}
    return Sheet(grid.name, [(row + 1, values) for row, values in sorted((cells | blank).items())], errors)


def _fill_merged(cells: dict[int, list[str]], merged: list[Range], scan: SheetScan) -> None:
    """Copy each merged cell's value over its range.

    Rows and columns that hold nothing of their own stay empty: there the merging only makes a cell larger.
    """
    rows = sorted(cells)
    columns = [index for index, column in enumerate(zip(*cells.values(), strict=True)) if any(column)]
    spans, cells_left = [], len(rows) * len(columns)
    for (top, left), (bottom, right) in merged:
        if top in cells and left < len(cells[top]) and cells[top][left]:
            span_rows = rows[bisect_left(rows, top) : bisect_right(rows, bottom)]
            span_columns = columns[bisect_left(columns, left) : bisect_right(columns, right)]
            cells_left -= len(span_rows) * len(span_columns)
            if cells_left < 0:
                raise scan.origin.error("its merged cells overlap, so the workbook is damaged.")
            spans.append((cells[top][left], span_rows or [top], span_columns or [left]))
    for value, span_rows, span_columns in spans:
        if len(span_columns) == 1:
            for row in span_rows:
                cells[row][span_columns[0]] = value
    # A cell that spans columns is not copied if it is alone in its row, or above the table's first full row.
    # It is then a title or a note.
    filled = {row: len(cells[row]) - cells[row].count("") for row in rows}
    usual = Counter(filled.values()).most_common(1)[0][0]
    table_top = next(row for row in rows if filled[row] >= usual)
    for value, span_rows, span_columns in spans:
        if len(span_columns) > 1 and span_rows[0] >= table_top and filled[span_rows[0]] > 1:
            for row in span_rows:
                for column in span_columns:
                    cells[row][column] = value
