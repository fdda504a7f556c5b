"""Workbooks (.xlsx, .xlsm, .xlsb, .xls and .ods): choosing a sheet, and finding its table."""

import struct
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cache
from typing import IO
from xml.parsers.expat import ExpatError
from zipfile import ZipFile

import polars as pl
from python_calamine import CalamineError, CalamineWorkbook, PasswordError, SheetTypeEnum, SheetVisibleEnum

from rosenblatt.base.errors import InputError
from rosenblatt.base.reporter import option, warn
from rosenblatt.base.spellings import name_key
from rosenblatt.base.text import quoted
from rosenblatt.read import compression
from rosenblatt.read.error_cells import ErrorCells
from rosenblatt.read.formats.workbook_limits import (
    PROTECTED,
    SheetScan,
    check_xls,
    check_xlsb,
    part_names,
    scan_ods,
    scan_xlsx,
)
from rosenblatt.read.formats.worksheet import UNSAVED, Sheet, read_sheet
from rosenblatt.read.layout import find_layout
from rosenblatt.read.options import ReadOptions
from rosenblatt.read.rows import RowParser
from rosenblatt.read.source import peek, too_large, unpacked_limit
from rosenblatt.read.table import Batch, Origin, Table

HEAD_ROWS = 200
# What the libraries, and our scan, raise on a damaged file.
DAMAGE: tuple[type[Exception], ...] = (
    *compression.DAMAGE, CalamineError, ExpatError, struct.error,
    LookupError, NotImplementedError, OSError, StopIteration, ValueError,
)  # fmt: skip


def read_workbook(file: IO[bytes], options: ReadOptions, origin: Origin) -> Table:
    origin = origin.sniffed("row", decimal_point=True)
    try:
        sheet = _choose_sheet(_Workbook(file, origin), options, origin)
    except InputError:
        raise
    except PasswordError as error:
        raise origin.error(PROTECTED) from error
    except DAMAGE as error:
        raise origin.error(f"this is not a workbook that we can read ({error}).") from error
    layout = find_layout(sheet.rows[:HEAD_ROWS], options, origin)
    origin = origin.sniffed("row", header_lines=layout.header_lines)

    @cache
    def whole() -> Batch:
        return _without_errors(RowParser(layout, origin).batch(sheet.rows), sheet.errors, options)

    def batches(numeric: Collection[str]) -> Iterator[Batch]:
        yield whole()

    return Table(
        origin,
        "workbook",
        layout.names,
        batches,
        named=layout.named,
        free_form=True,
    )


class _Workbook:
    """A workbook whose sheets are measured before they are loaded."""

    def __init__(self, file: IO[bytes], origin: Origin) -> None:
        self.origin = origin
        self.xlsx: ZipFile | None = None  # Only .xlsx lets one sheet be scanned and loaded alone.
        self.ods: dict[str, SheetScan] = {}
        if peek(file, 2) != b"PK":
            check_xls(file, origin)
        else:
            archive = ZipFile(file)
            if sum(part.file_size for part in archive.infolist()) > (limit := unpacked_limit(file)):
                raise too_large(limit, origin)
            parts = part_names(archive)
            if "content.xml" in parts:
                self.ods = scan_ods(archive, origin)
            check_xlsb(archive, origin)
            self.xlsx = archive if "xl/workbook.xml" in parts else None
        file.seek(0)
        self.book = CalamineWorkbook.from_filelike(file)
        sheets = [sheet for sheet in self.book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
        self.names = [sheet.name for sheet in sheets]
        self.visible = [sheet.name for sheet in sheets if sheet.visible == SheetVisibleEnum.Visible]

    def sheet(self, name: str) -> Sheet:
        scan = scan_xlsx(self.xlsx, name, self.origin) if self.xlsx else self.ods.get(name)
        scan = scan or SheetScan(self.origin)
        grid = self.book.get_sheet_by_name(name, load_merged_cells=not self.ods)
        return read_sheet(grid, scan.merged if self.ods else grid.merged_cell_ranges, scan)


def _choose_sheet(book: _Workbook, options: ReadOptions, origin: Origin) -> Sheet:
    """The sheet that was named, or the first that holds a table, or the only one with a model's columns."""
    if options.sheet is not None and options.sheet not in book.names:
        raise origin.error(f"there is no sheet {quoted([options.sheet])}, only {quoted(book.names)}.")
    sheets = map(book.sheet, book.visible if options.sheet is None else [options.sheet])
    sheet = next((sheet for sheet in sheets if sheet.rows), None)
    if sheet is None:
        raise origin.error(f"the {'workbook' if options.sheet is None else 'sheet'} is empty.")
    wanted = options.needed or [name for name in options.expected if not name.isdecimal()]
    if not wanted and not _is_table(sheet):  # Skip a cover sheet.
        sheet = next(filter(_is_table, sheets), sheet)
    others = [name for name in book.visible if name != sheet.name]
    if wanted and others and (missing := _missing_columns(wanted, sheet, options)):
        others = [name for name in others if _has_columns(book, name, wanted, options)]
        if len(others) == 1 and options.needed and options.sheet is None:
            sheet = book.sheet(others[0])
        elif others:
            raise origin.error(
                f"the sheet {quoted([sheet.name])} has no column {quoted(missing)}. "
                f"It is on the sheet {quoted(others)}: give {option('sheet', others[0])}."
            )
    if len(book.visible) > 1 and options.sheet is None:
        origin.notes.append(
            f"Read the sheet {quoted([sheet.name])} of {quoted(book.visible)}. "
            f"{option('sheet')} picks another."
        )
    return sheet


def _is_table(sheet: Sheet) -> bool:
    """Whether at least two of its rows have two or more filled cells."""
    return sum(len(cells) - cells.count("") > 1 for _, cells in sheet.rows) > 1


def _missing_columns(names: Sequence[str], sheet: Sheet, options: ReadOptions) -> list[str]:
    """The names that are not in the sheet's header. A glossary has them too, but in its other rows."""
    head = sheet.rows[:HEAD_ROWS]
    found = {name_key(cell) for _, cells in head for cell in set(cells)}
    with suppress(InputError):  # If the header is unclear, it could be any of these rows.
        found &= set(map(name_key, find_layout(head, options, Origin(sheet.name)).names))
    return [name for name in names if name_key(name) not in found]


def _has_columns(book: _Workbook, sheet: str, names: Sequence[str], options: ReadOptions) -> bool:
    try:
        return not _missing_columns(names, book.sheet(sheet), options)
    except InputError:  # A sheet that is past a limit could not be read anyway.
        return False


def _without_errors(batch: Batch, errors: set[str], options: ReadOptions) -> Batch:
    """Empty the error cells and the formulas that have no value, and say where they were."""
    if not errors:
        return batch
    columns, needed = [], set(map(name_key, options.needed))
    for column in batch.cells:
        if (unsaved := column.eq_missing(UNSAVED)).any():
            cause = (
                "has formulas with no saved values. Open the workbook in a spreadsheet, and save it again."
            )
            if name_key(column.name) in needed:
                raise batch.error(f"it {cause}", column.name, unsaved)
            # Warn at once, because an empty label column would stop the run before the notes are shown.
            warn(f"The column {quoted([column.name])} {cause}")
        columns.append(column.set(unsaved, None))
    failed = ErrorCells(list(errors), batch.origin.unit)
    cells = failed.emptied(pl.DataFrame(columns), batch.lines)
    batch.origin.notes.extend(failed.notes())
    return replace(batch, cells=cells)
