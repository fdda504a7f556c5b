"""Writing predictions as an Excel workbook.

A copied cell becomes a number or a date only if the workbook then shows exactly what was typed. One that
cannot makes its whole column text, so that 001 and 100 sort alike, and no sum skips some rows in silence.

The rows wait on disk until the last is read, because a column's type depends on all its cells, and so that
a table which is too large is refused before the slow part begins.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, suppress
from datetime import datetime, time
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
from rosenblatt.read.table import Origin

MAX_ROWS, MAX_COLUMNS, LONGEST_CELL, MAX_DIGITS = 1_048_576, 16_384, 32_767, 15  # Excel's own
FIRST_RIGHT_DAY = datetime(1900, 3, 1)  # Excel takes 1900 for a leap year.
USE_CSV = "Write a .csv file instead."
NARROWEST, WIDEST = 11, 40  # in characters

_NUMBER = re.compile(
    r"(-?)([$£€¥]?)(0|[1-9]\d*|[1-9]\d{0,2}(?:,\d{3})+)(?:\.(\d{1,20}))?( ?[%€円])?", re.ASCII
)
_DATE = re.compile(  # Only a date that starts with its year leaves no doubt about its order.
    r"(?P<year>\d{4})(?P<separator>[-/])(?P<month>\d\d?)(?P=separator)(?P<day>\d\d?)"
    r"((?P<gap>[ T])(?P<hour>\d\d?):(?P<minute>\d\d)(:(?P<second>\d\d)(\.(?P<fraction>\d{1,3}0{0,6}))?)?)?",
    re.ASCII,
)
_TIME = re.compile(r"([01]\d|2[0-3]):[0-5]\d:[0-5]\d", re.ASCII)  # 12:30 may be minutes and seconds.
# If every number of a column has this form, 1.234 and 1,234 may each be a fraction or over a thousand.
_UNCLEAR_SEPARATOR = r"^\D*([1-9]\d{0,2}[.,]\d{3}|\d+)\D*$"

Cell = tuple[str | float | bool | datetime | time | None, str]  # a value and its number format
Part = tuple[Array, pl.DataFrame, list[pl.Series]]  # line numbers, kept columns and our own columns


def write_workbook(answerer: Answerer, matched: MatchedTable, out: PathLike) -> None:
    header = answerer.header(matched)
    if len(header) > MAX_COLUMNS:
        raise InputError(f"{out}: a sheet holds {MAX_COLUMNS:,} columns, not {len(header):,}. {USE_CSV}")
    if any(map(_is_too_long, [*header, *answerer.names])):
        raise InputError(f"{out}: a name is longer than a cell's {LONGEST_CELL:,} characters. {USE_CSV}")
    with closing(Spool[Part]()) as parts:
        rows = 0
        for answers in answerer.answers(matched):
            if (rows := rows + len(answers.lines)) >= MAX_ROWS:
                cause = f"a sheet holds {MAX_ROWS - 1:,} rows below its header, and there are more."
                raise InputError(f"{out}: {cause} {USE_CSV}")
            _check_lengths(answers.kept, answers.lines, matched.table.origin)
            parts.append((answers.lines, pl.DataFrame(answers.kept), answerer.columns(answers)))
        as_text = _text_columns(cells for _, kept, _ in parts for cells in kept)
        labels = {str(label): _label(label) for label in matched.schema.classes}

        def typed_rows() -> Iterator[Sequence[Cell]]:
            for lines, kept, (predictions, *others) in parts:
                columns = [_copies(cells, cells.name in as_text) for cells in kept]
                columns.append(labels[name] for name in predictions)
                columns += [((value, "") for value in column) for column in others]
                yield from zip(*columns, strict=True)
                progress("Writing", len(lines))

        with replacing(out) as scratch:
            _write_sheet(header, _widths(header, parts), typed_rows(), scratch)


def _text_columns(pieces: Iterable[pl.Series]) -> set[str]:
    """The names of the columns that stay text, given each column in pieces. Words such as NA have no say."""
    text, with_separator, settled = set[str](), set[str](), set[str]()
    for cells in pieces:
        if cells.name in text or cells.dtype.is_float():
            continue
        distinct = cells.unique().cast(pl.String)
        with_digits = distinct.filter(distinct.str.contains(r"\d"))
        if not all(map(_shown_as_typed, with_digits)):
            text.add(cells.name)
        if with_digits.str.contains("[.,]").any():
            with_separator.add(cells.name)
        if not with_digits.str.contains(_UNCLEAR_SEPARATOR).all():
            settled.add(cells.name)
    return text | (with_separator - settled)


def _copies(cells: pl.Series, as_text: bool) -> Iterable[Cell]:
    """The cells of a kept column. Floats and Booleans were never typed, and so need no format."""
    if cells.dtype == pl.Boolean:
        return ((cell, "") for cell in cells.to_list())
    texts = cells.cast(pl.String).to_list()
    if cells.dtype.is_float():  # By way of its text, a 32-bit 0.1 does not become 0.10000000149.
        return ((float(text) if text else None, "") for text in texts)
    if as_text:
        return ((text, "") for text in texts)
    return (_shown_as_typed(text or "") or (text, "") for text in texts)


def _label(label: Label) -> Cell:
    return (_shown_as_typed(str(label)) or (str(label), "")) if type(label) is int else (label, "")


def _shown_as_typed(text: str) -> Cell | None:
    """A value, and a format under which Excel shows it as exactly this text. None if we know of none."""
    if found := _NUMBER.fullmatch(text):
        return _number(*found.groups(""))
    if found := _DATE.fullmatch(text):
        return _date(found.groupdict(""))
    if _TIME.fullmatch(text):
        return time.fromisoformat(text), "hh:mm:ss"
    return (text == "TRUE", "") if text in ("TRUE", "FALSE") else None


def _number(sign: str, currency: str, whole: str, decimals: str, unit: str) -> Cell | None:
    digits = (whole.replace(",", "") + decimals).lstrip("0")
    if len(digits) > MAX_DIGITS or (sign and not digits):  # Excel shows -0 as 0.
        return None
    is_percent = unit.endswith("%")
    exponent = -len(decimals) - (2 if is_percent else 0)
    before = f'"{currency}"' if currency else ""
    after = f'"{unit}"' if unit and not is_percent else unit
    figure = ("#,##0" if "," in whole else "0") + ("." + "0" * len(decimals) if decimals else "")
    return float(f"{sign}{digits or 0}e{exponent}"), before + figure + after


def _date(parts: dict[str, str]) -> Cell | None:
    fields = ("year", "month", "day", "hour", "minute", "second")
    year, month, day, hour, minute, second = (int(parts[name] or 0) for name in fields)
    microsecond = int(parts["fraction"].ljust(6, "0")[:6])
    try:
        moment = datetime(year, month, day, hour, minute, second, microsecond)
    except ValueError:
        return None
    # A backslash makes the next character literal. A bare / would show as the computer's own separator.
    form = f"\\{parts['separator']}".join(["yyyy", "m" * len(parts["month"]), "d" * len(parts["day"])])
    if parts["hour"]:
        form += f"\\{parts['gap']}{'h' * len(parts['hour'])}:mm"
    if parts["second"]:
        form += ":ss"
    if places := len(parts["fraction"]):  # Excel shows milliseconds at most, so later zeros are literal.
        form += "." + "0" * min(places, 3) + "\\0" * (places - 3)
    return (moment, form) if moment >= FIRST_RIGHT_DAY else None


def _widths(header: list[str], parts: Iterable[Part]) -> list[int]:
    """Each column's width. A number or date in too narrow a column would show as ####."""
    longest = list(map(cell_len, header))
    for _lines, kept, (predictions, *_) in parts:
        for place, cells in enumerate([*kept, predictions]):
            lengths = cells.cast(pl.String).str.len_chars().fill_null(0)
            longest[place] = max(longest[place], int(lengths.to_numpy().max(initial=0)))
    return [min(max(NARROWEST, length + 2), WIDEST) for length in longest]


def _is_too_long(text: str) -> bool:
    return len(text.encode("utf-16-le")) > 2 * LONGEST_CELL  # to Excel, an emoji is two characters


def _check_lengths(columns: list[pl.Series], lines: Array, origin: Origin) -> None:
    for cells in (column for column in columns if column.dtype == pl.String):
        for row in (cells.str.len_bytes() > LONGEST_CELL).arg_true():
            if _is_too_long(cells[row]):
                cause = f"a workbook's cell holds {LONGEST_CELL:,} characters, and this has more."
                advice = "Keep only other columns, or write a .csv file."
                raise origin.error(f"{cause} {advice}", int(lines[row]), cells.name)


def _write_sheet(header: list[str], widths: list[int], rows: Iterable[Sequence[Cell]], path: Path) -> None:
    """Only one row is in memory at a time. `write_string` never makes a formula or a link."""
    with TemporaryDirectory(ignore_cleanup_errors=True) as folder, path.open("wb") as file:
        book = Workbook(file, {"constant_memory": True, "tmpdir": folder, "use_zip64": True})
        sheet, bold = book.add_worksheet("predictions"), book.add_format({"bold": True, "quote_prefix": True})
        style = cache(lambda form: book.add_format({"num_format": form}) if form else None)
        stays_text = book.add_format({"quote_prefix": True})  # even when the cell is edited
        try:
            for place, name in enumerate(header):
                sheet.write_string(0, place, name, bold)
            for row, cells in enumerate(rows, 1):
                for place, (value, form) in enumerate(cells):
                    if isinstance(value, bool):
                        sheet.write_boolean(row, place, value)
                    elif isinstance(value, int | float) and isfinite(value):
                        sheet.write_number(row, place, value, style(form))
                    elif isinstance(value, datetime | time):
                        sheet.write_datetime(row, place, value, style(form))
                    elif value is not None:
                        risky = spreadsheet_safe(text := str(value)) != text
                        sheet.write_string(row, place, text, stays_text if risky else None)
            for place, width in enumerate(widths):
                sheet.set_column(place, place, width)
            sheet.freeze_panes(1, 0)
            book.close()
        except FileCreateError as error:
            raise error.args[0] from None  # the OSError, which `replacing` explains
        finally:
            with suppress(OSError):
                sheet.row_data_fh.close()
