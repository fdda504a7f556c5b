"""Excel workbooks."""

import re
import zipfile
from collections.abc import Collection, Iterator
from typing import IO, Any

from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

from rosenblatt.base.limits import MAX_SHEET_CELLS
from rosenblatt.base.report import option
from rosenblatt.base.text import quoted
from rosenblatt.read.layout import find_layout
from rosenblatt.read.options import ReadOptions
from rosenblatt.read.source import BLOCK, too_large, unpacked_limit
from rosenblatt.read.table import Batch, Origin, Table, from_rows

HEAD_ROWS = 200
_FILLED_CELL = re.compile(rb"""[<:]c\s(?:[^<>]*\s)?r=["']([A-Z]{1,9})([0-9]{1,12})["'][^<>]*(?<!/)>""")


def read_workbook(file: IO[bytes], options: ReadOptions, origin: Origin) -> Table:
    origin.unit, origin.decimal = "row", origin.decimal or "."
    try:
        _check_size(file, origin)
        file.seek(0)
        book = CalamineWorkbook.from_filelike(file)
        if options.sheet is not None and options.sheet not in book.sheet_names:
            raise origin.error(
                f"there is no sheet {quoted([options.sheet])}, only {quoted(book.sheet_names)}."
            )
        visible = [sheet.name for sheet in book.sheets_metadata if sheet.visible == SheetVisibleEnum.Visible]
        names = visible if options.sheet is None else [options.sheet]
        sheets = (book.get_sheet_by_name(name, load_merged_cells=False) for name in names)
        sheet = next((sheet for sheet in sheets if sheet.height), None)
    except (CalamineError, zipfile.BadZipFile) as error:
        raise origin.error(f"this is not a workbook that we can read ({error}).") from error
    if sheet is None or sheet.start is None:
        raise origin.error("the workbook is empty.")
    if len(visible) > 1 and options.sheet is None:
        origin.notes.append(
            f"Read the sheet {quoted([sheet.name])} of {quoted(visible)}. {option('sheet')} picks another."
        )
    rows = list(enumerate(([_cell(value) for value in row] for row in sheet.to_python()), sheet.start[0] + 1))
    layout = find_layout(rows[:HEAD_ROWS], options, origin)

    def batches(numeric: Collection[str]) -> Iterator[Batch]:
        kept = {
            row[0]: cells
            for row in rows
            if row[0] >= layout.first_line and (cells := layout.fit(row, origin))
        }
        yield from_rows(list(kept.values()), list(kept), layout.names, origin)

    return Table(origin, "workbook", layout.names, batches, named=layout.named)


def _check_size(file: IO[bytes], origin: Origin) -> None:
    """A sheet is loaded as a full grid, so one far-off cell can cost gigabytes."""
    with zipfile.ZipFile(file) as archive:
        if sum(part.file_size for part in archive.infolist()) > (limit := unpacked_limit(file)):
            raise too_large(limit, origin)
        for name in archive.namelist():
            with archive.open(name) as part:
                columns, rows = _extent(part)
            if columns * rows > MAX_SHEET_CELLS:
                size = f"{rows:,} rows and {columns:,} columns"
                raise origin.error(f"a sheet spans {size}, past the limit of {MAX_SHEET_CELLS:,} cells.")


def _extent(sheet: IO[bytes]) -> tuple[int, int]:
    """The last column and row in use. The size that a sheet declares is often wrong."""
    columns, rows, tail = 0, 0, b""
    while columns * rows <= MAX_SHEET_CELLS and (block := sheet.read(BLOCK)):
        if cells := _FILLED_CELL.findall(tail + block):
            letters, digits = map(set, zip(*cells, strict=True))
            columns, rows = max(columns, *map(_column_number, letters)), max(rows, *map(int, digits))
        tail = block[-256:]
    return columns, rows


def _column_number(letters: bytes) -> int:
    return int(sum((letter - ord("@")) * 26**place for place, letter in enumerate(letters[::-1])))


def _cell(value: Any) -> str:
    if isinstance(value, bool):
        return "TRUE" if value else "FALSE"
    return str(value).removesuffix(".0") if isinstance(value, float) else str(value)
