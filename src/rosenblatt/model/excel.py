"""Writing predictions as an Excel workbook.

The rows wait on disk until the last is read, because a column's type depends on all its cells, and so that
a table which is too large is refused before the slow part begins.
"""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, suppress
from functools import cache
from math import isfinite
from pathlib import Path
from tempfile import TemporaryDirectory

import polars as pl
from rich.cells import cell_len
from xlsxwriter import Workbook  # type: ignore[import-untyped]
from xlsxwriter.exceptions import FileCreateError  # type: ignore[import-untyped]

from rosenblatt.base.arrays import Array
from rosenblatt.base.errors import InputError
from rosenblatt.base.files import PathLike, replacing
from rosenblatt.base.reporter import progress
from rosenblatt.base.spool import Spool
from rosenblatt.base.text import spreadsheet_safe
from rosenblatt.features.matching import MatchedTable
from rosenblatt.features.schema import Label
from rosenblatt.model.answers import Answerer
from rosenblatt.model.copies import Cell, notations_of, typed_cells
from rosenblatt.read.table import Batch, Origin

MAX_ROWS, MAX_COLUMNS, LONGEST_CELL = 1_048_576, 16_384, 32_767  # Excel's own
USE_CSV = "Write a .csv file instead."
NARROWEST, WIDEST = 11, 40  # in characters
Part = tuple[Array, pl.DataFrame, list[pl.Series]]  # line numbers, kept columns and our own columns


def write_workbook(answerer: Answerer, matched: MatchedTable, out: PathLike) -> None:
    table, schema, header = matched.table, matched.schema, answerer.header(matched)
    if len(header) > MAX_COLUMNS:
        raise InputError(f"{out}: a sheet holds {MAX_COLUMNS:,} columns, not {len(header):,}. {USE_CSV}")
    if any(map(_is_too_long, [*header, *answerer.names])):
        raise InputError(f"{out}: a name is longer than a cell's {LONGEST_CELL:,} characters. {USE_CSV}")
    by_name = table.named and schema.format.named
    known = {name: one for ours, one in schema.notations.items() if by_name and (name := table.match(ours))}
    with closing(Spool[Part]()) as parts:
        rows = 0
        for answers in answerer.answers(matched):
            if (rows := rows + len(answers.lines)) >= MAX_ROWS:
                cause = f"a sheet holds {MAX_ROWS - 1:,} rows below its header, and there are more."
                raise InputError(f"{out}: {cause} {USE_CSV}")
            _check_lengths(answers.kept, answers.lines, table.origin)
            parts.append((answers.lines, pl.DataFrame(answers.kept), answerer.columns(answers)))
        batches = (Batch(kept, lines, table.origin) for lines, kept, _ in parts)
        notations = notations_of(batches, known, table.origin)
        labels = {str(label): _label(label) for label in schema.classes}

        def typed_rows() -> Iterator[Sequence[Cell]]:
            for lines, kept, (predictions, *others) in parts:
                columns = [typed_cells(one, notations.get(one.name), one.name in known) for one in kept]
                columns.append((labels[name], "") for name in predictions)
                columns += [((value, "") for value in column) for column in others]
                yield from zip(*columns, strict=True)
                progress("Writing", len(lines))

        with replacing(out) as scratch:
            _write_sheet(header, typed_rows(), scratch)


def _label(label: Label) -> Label:
    return str(label) if isinstance(label, int) and abs(label) >= 10**15 else label


def _is_too_long(text: str) -> bool:
    return len(text.encode("utf-16-le")) > 2 * LONGEST_CELL  # to Excel, an emoji is two characters


def _check_lengths(columns: list[pl.Series], lines: Array, origin: Origin) -> None:
    for cells in (column for column in columns if column.dtype == pl.String):
        for row in (cells.str.len_bytes() > LONGEST_CELL).arg_true():
            if _is_too_long(cells[row]):
                cause = f"a workbook's cell holds {LONGEST_CELL:,} characters, and this has more."
                advice = "Keep only other columns, or write a .csv file."
                raise origin.error(f"{cause} {advice}", int(lines[row]), cells.name)


def _write_sheet(header: list[str], rows: Iterable[Sequence[Cell]], path: Path) -> None:
    """Only one row is in memory at a time. `write_string` never makes a formula or a link."""
    with TemporaryDirectory(ignore_cleanup_errors=True) as folder, path.open("wb") as file:
        book = Workbook(file, {"constant_memory": True, "tmpdir": folder, "use_zip64": True})
        sheet, bold = book.add_worksheet("predictions"), book.add_format({"bold": True, "quote_prefix": True})
        style = cache(lambda form: book.add_format({"num_format": form}) if form else None)
        stays_text = book.add_format({"quote_prefix": True})  # even when the cell is edited
        widths = [max(NARROWEST, cell_len(name) + 2) for name in header]
        try:
            for place, name in enumerate(header):
                sheet.write_string(0, place, name, bold)
            for row, cells in enumerate(rows, 1):
                for place, (value, form) in enumerate(cells):
                    if isinstance(value, bool):
                        sheet.write_boolean(row, place, value)
                    elif isinstance(value, int | float) and isfinite(value):
                        sheet.write_number(row, place, value, style(form))
                        if form:  # too narrow a column would show ####
                            widths[place] = max(widths[place], 17, len(form) + 1)
                    elif value is not None:
                        risky = spreadsheet_safe(text := str(value)) != text
                        sheet.write_string(row, place, text, stays_text if risky else None)
            for place, width in enumerate(widths):
                sheet.set_column(place, place, min(width, WIDEST))
            sheet.freeze_panes(1, 0)
            book.close()
        except FileCreateError as error:
            raise error.args[0] from None  # the OSError, which `replacing` explains
        finally:
            with suppress(OSError):
                sheet.row_data_fh.close()
