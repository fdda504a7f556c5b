"""Looking through a workbook before it is loaded.

Calamine loads a sheet as a full grid, so one far-off cell can cost gigabytes, and it must be measured first.
It also says nothing of formulas that have no saved value, nor of an .ods file's merged or error cells.
"""

import posixpath
import re
import struct
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import lru_cache
from typing import IO
from xml.parsers import expat
from zipfile import ZipFile

from rosenblatt.base.limits import MAX_SHEET_CELLS, MOSTLY_EMPTY, UNPACKED_BYTES, mostly_empty
from rosenblatt.read.table import Origin

Place = tuple[int, int]  # row and column, from 0
Range = tuple[Place, Place]  # its first and last cell
Attributes = dict[str, str]
# The kinds of record that hold a cell's value, in [MS-XLS] and [MS-XLSB].
XLS_CELLS = {0x0006, 0x00BD, 0x00D6, 0x00FD, 0x0203, 0x0204, 0x0205, 0x027E}
XLS_SEVERAL_NUMBERS, XLS_START, XLS_PASSWORD = 0x00BD, 0x0809, 0x002F
XLSB_CELLS, XLSB_ROW = range(2, 12), 0
PROTECTED = "the workbook is password-protected. Save a copy without the password."
TOO_MUCH_TEXT = f"its cells hold more text than the limit of {UNPACKED_BYTES >> 20} MB."


@dataclass
class Survey:
    """What was found in one sheet."""

    origin: Origin
    rows: int = 0
    columns: int = 0
    values: int = 0
    unsaved: list[Place] = field(default_factory=list)  # formulas that have no saved value
    failed: list[Place] = field(default_factory=list)  # error cells of an .ods file
    merged: list[Range] = field(default_factory=list)

    def add(self, row: int, column: int) -> None:
        """Count a value. The size that a sheet declares is often wrong, so its cells are what counts."""
        self.values += 1
        if row >= self.rows or column >= self.columns:
            self.rows, self.columns = max(self.rows, row + 1), max(self.columns, column + 1)
            if self.rows * self.columns > MAX_SHEET_CELLS:
                raise self.origin.error(f"{self.span()}, past the limit of {MAX_SHEET_CELLS:,} cells.")

    def span(self) -> str:
        return f"a sheet spans {self.rows:,} rows and {self.columns:,} columns"


def check_filled(sheets: list[Survey]) -> None:
    """Refuse sheets that are loaded together if they are too large, or large and mostly empty."""
    cells = sum(sheet.rows * sheet.columns for sheet in sheets)
    if mostly_empty(cells, sum(sheet.values for sheet in sheets)):
        largest = max(sheets, key=lambda sheet: sheet.rows * sheet.columns)
        raise largest.origin.error(f"{largest.span()}. {MOSTLY_EMPTY} Delete the far-off cells.")
    if cells > MAX_SHEET_CELLS:
        raise sheets[0].origin.error(f"its sheets together pass the limit of {MAX_SHEET_CELLS:,} cells.")


def survey_xlsx(archive: ZipFile, name: str, origin: Origin) -> Survey:
    book = list(_elements(archive, "xl/workbook.xml"))
    sheet = next(found for tag, found in book if tag == "sheet" and found["name"] == name)
    link = next(value for key, value in sheet.items() if key.endswith(":id"))
    links = _elements(archive, "xl/_rels/workbook.xml.rels")
    target = next(found["Target"] for _, found in links if found.get("Id") == link)
    survey, row, column = Survey(origin), -1, -1
    formulas: dict[Place, str] = {}  # the saved value of each
    in_formula = in_value = False
    kind, shared, text_size = "", _shared_lengths(archive), 0

    def start(tag: str, found: Attributes) -> None:
        nonlocal row, column, in_formula, in_value, kind
        in_value = tag == "v"
        if tag == "c":
            in_formula, kind = False, found.get("t", "")
            if reference := found.get("r"):
                letters = reference.rstrip("0123456789")
                row, column = int(reference[len(letters) :]) - 1, _column_number(letters) - 1
            else:
                column += 1
        elif tag in ("v", "is", "f"):
            if not in_formula:
                survey.add(row, column)
            if tag == "f":
                is_text = kind in ("str", "inlineStr")  # saved text may be empty
                in_formula, formulas[row, column] = True, "text" * is_text
        elif tag == "row":
            row, column = int(found.get("r", row + 2)) - 1, -1

    def characters(text: str) -> None:
        nonlocal text_size
        if in_value and in_formula:
            formulas[row, column] += text.strip()
        if in_value and kind == "s" and text.isdecimal():
            text_size += shared[int(text)]
            if text_size > UNPACKED_BYTES:
                raise origin.error(TOO_MUCH_TEXT)

    path = target if target.startswith(("/", "xl/")) else f"xl/{target}"
    _walk(archive, posixpath.normpath(path).lstrip("/"), start, characters)
    check_filled([survey])
    # Some programs save 0 for every formula, and ask Excel to work them out on loading.
    asks = any(found.get("fullCalcOnLoad") in ("1", "true") for _, found in book)
    all_unsaved = asks and set(formulas.values()) <= {"0", ""}
    survey.unsaved = [place for place, value in formulas.items() if all_unsaved or not value]
    return survey


def _shared_lengths(archive: ZipFile) -> list[int]:
    """A text is stored once however many cells hold it, but loaded once for each of them."""
    lengths = [0]

    def start(tag: str, found: Attributes) -> None:
        if tag == "si":
            lengths.append(0)

    def characters(text: str) -> None:
        lengths[-1] += len(text)

    if "xl/sharedstrings.xml" in part_names(archive):
        _walk(archive, "xl/sharedStrings.xml", start, characters)
    return lengths[1:]


def survey_ods(archive: ZipFile, origin: Origin) -> dict[str, Survey]:
    if any(tag == "encryption-data" for tag, _ in _elements(archive, "META-INF/manifest.xml")):
        raise origin.error(PROTECTED)
    sheets: list[tuple[str, Survey]] = []
    row = column = height = copies = text_size = 0

    def start(tag: str, found: Attributes) -> None:
        nonlocal row, column, height, copies
        if tag == "table":
            sheets.append((found.get("table:name", ""), Survey(origin)))
            row = height = 0
        elif tag == "table-row":
            row, column, height = row + height, 0, int(found.get("table:number-rows-repeated", 1))
        elif tag in ("table-cell", "covered-table-cell"):
            survey, width = sheets[-1][1], int(found.get("table:number-columns-repeated", 1))
            copies = height * width
            has_value = any(key.startswith("office:") for key in found)
            if has_value or "table:formula" in found:
                survey.add(row + height - 1, column + width - 1)
                characters(found.get("office:string-value", "") + found.get("table:formula", ""))
                if not has_value:
                    survey.unsaved.append((row, column))
                elif found.get("calcext:value-type") == "error":
                    survey.failed.append((row, column))
            down, across = (int(found.get(f"table:number-{way}-spanned", 1)) for way in ("rows", "columns"))
            if down * across > 1:
                survey.merged.append(((row, column), (row + down - 1, column + across - 1)))
            column += width

    def characters(text: str) -> None:
        nonlocal text_size
        if (text_size := text_size + copies * len(text.strip())) > UNPACKED_BYTES:
            raise origin.error(TOO_MUCH_TEXT)

    _walk(archive, "content.xml", start, characters)
    check_filled([survey for _, survey in sheets])
    return dict(sheets)


def check_xlsb(archive: ZipFile, origin: Origin) -> None:
    for name in archive.namelist():
        if re.fullmatch(r"xl/\w*sheets/[^/]*\.bin", name, re.IGNORECASE) and "binaryIndex" not in name:
            survey, row = Survey(origin), 0
            with archive.open(name) as part:
                while (kind := _seven_bit_number(part)) >= 0:
                    first_field = int.from_bytes(part.read(_seven_bit_number(part))[:4], "little")
                    if kind == XLSB_ROW:
                        row = first_field
                    elif kind in XLSB_CELLS:
                        survey.add(row, first_field)
            check_filled([survey])


def check_xls(file: IO[bytes], origin: Origin) -> None:
    import olefile  # type: ignore[import-untyped]

    container = olefile.OleFileIO(file)
    if container.exists("EncryptedPackage"):
        raise origin.error(PROTECTED)
    if not (name := next(filter(container.exists, ("Workbook", "Book")), None)):
        raise origin.error("this is an Office document but not a workbook. Save the table as CSV or .xlsx.")
    data, place, sheets = container.openstream(name).read(), 0, [Survey(origin)]
    while place + 4 <= len(data):
        kind, length = struct.unpack_from("<HH", data, place)
        if kind == XLS_PASSWORD:
            raise origin.error(PROTECTED)
        if kind == XLS_START:
            sheets.append(Survey(origin))
        elif kind in XLS_CELLS:
            row, column = struct.unpack_from("<HH", data, place + 4)
            for step in range((length - 6) // 6 if kind == XLS_SEVERAL_NUMBERS else 1):
                sheets[-1].add(row, column + step)
        place += 4 + length
    check_filled(sheets)


def part_names(archive: ZipFile) -> dict[str, str]:
    """The archive's own name for each part, by its name in lower case."""
    return {name.lower().replace("\\", "/"): name for name in archive.namelist()}


def _walk(
    archive: ZipFile,
    name: str,
    start: Callable[[str, Attributes], None],
    characters: Callable[[str], None] | None = None,
) -> None:
    """Call `start` with each tag of an XML part, less its prefix, and `characters` with the text."""
    parser = expat.ParserCreate()
    parser.StartElementHandler = lambda tag, found: start(tag.rpartition(":")[2], found)
    parser.CharacterDataHandler = characters
    with archive.open(part_names(archive)[name.lower()]) as part:
        while block := part.read(1 << 20):
            parser.Parse(block)


def _elements(archive: ZipFile, name: str) -> Iterator[tuple[str, Attributes]]:
    elements: list[tuple[str, Attributes]] = []
    _walk(archive, name, lambda tag, found: elements.append((tag, found)))
    return iter(elements)


@lru_cache(1 << 14)
def _column_number(letters: str) -> int:
    return int(
        sum((ord(letter) - ord("@")) * 26**place for place, letter in enumerate(letters.upper()[::-1]))
    )


def _seven_bit_number(part: IO[bytes]) -> int:
    """A number of up to four bytes, each of whose top bit says that another follows; -1 at the end."""
    number = 0
    for shift in (0, 7, 14, 21):
        if not (byte := part.read(1)):
            return -1
        number |= (byte[0] & 0x7F) << shift
        if byte[0] < 0x80:
            break
    return number
