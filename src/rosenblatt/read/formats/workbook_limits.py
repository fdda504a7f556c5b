"""Scanning a workbook before it is loaded, to refuse one that is past the limits.

Calamine loads a sheet as a full grid, so one far-off cell can cost gigabytes. The scan also finds what
Calamine does not report: formulas that have no saved value, an .xlsx file's times of 24 hours or more, and
an .ods file's merged and error cells.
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

Position = tuple[int, int]  # row and column, from 0
Range = tuple[Position, Position]  # its first and last cell
Attributes = dict[str, str]
# The kinds of record that hold a cell's value, in [MS-XLS] and [MS-XLSB].
XLS_CELLS = {0x0006, 0x00BD, 0x00D6, 0x00FD, 0x0203, 0x0204, 0x0205, 0x027E}
XLS_MULRK, XLS_BOF, XLS_PASSWORD = 0x00BD, 0x0809, 0x002F
XLSB_CELLS, XLSB_ROW = range(2, 12), 0
# Excel's built-in number formats that show only a time, such as h:mm, and the longest time that it takes.
TIME_FORMATS, MAX_TIME_IN_DAYS = {"18", "19", "20", "21", "45", "47"}, 10_000 / 24
PROTECTED = "the workbook is password-protected. Save a copy without the password."
TOO_MUCH_TEXT = f"its cells hold more text than the limit of {UNPACKED_BYTES >> 20} MB."


@dataclass
class SheetScan:
    """The size of one sheet, and the positions of its special cells."""

    origin: Origin
    rows: int = 0
    columns: int = 0
    values: int = 0
    unsaved: list[Position] = field(default_factory=list)  # formulas that have no saved value
    failed: list[Position] = field(default_factory=list)  # error cells of an .ods file
    merged: list[Range] = field(default_factory=list)
    durations: dict[Position, float] = field(default_factory=dict)  # in days; Calamine takes them for dates

    def add(self, row: int, column: int) -> None:
        """Count a value. We measure the cells, because the size that a sheet declares is often wrong."""
        self.values += 1
        if row >= self.rows or column >= self.columns:
            self.rows, self.columns = max(self.rows, row + 1), max(self.columns, column + 1)
            if self.rows * self.columns > MAX_SHEET_CELLS:
                raise self.origin.error(f"{self.span()}, past the limit of {MAX_SHEET_CELLS:,} cells.")

    def span(self) -> str:
        return f"a sheet spans {self.rows:,} rows and {self.columns:,} columns"


def check_sizes(sheets: list[SheetScan]) -> None:
    """Refuse sheets that are loaded together if they are too large, or large and mostly empty."""
    cells = sum(sheet.rows * sheet.columns for sheet in sheets)
    if mostly_empty(cells, sum(sheet.values for sheet in sheets)):
        largest = max(sheets, key=lambda sheet: sheet.rows * sheet.columns)
        raise largest.origin.error(f"{largest.span()}. {MOSTLY_EMPTY} Delete the far-off cells.")
    if cells > MAX_SHEET_CELLS:
        raise sheets[0].origin.error(f"its sheets together pass the limit of {MAX_SHEET_CELLS:,} cells.")


def scan_xlsx(archive: ZipFile, name: str, origin: Origin) -> SheetScan:
    """Scan the sheet called `name` in an .xlsx workbook."""
    book = list(_elements(archive, "xl/workbook.xml"))
    sheet = next(attributes for tag, attributes in book if tag == "sheet" and attributes["name"] == name)
    link = next(value for key, value in sheet.items() if key.endswith(":id"))
    links = _elements(archive, "xl/_rels/workbook.xml.rels")
    target = next(attributes["Target"] for _, attributes in links if attributes.get("Id") == link)
    scan, row, column = SheetScan(origin), -1, -1
    formulas: dict[Position, str] = {}  # Each formula's saved value, which is "" if it has none.
    times: dict[Position, str] = {}  # The value of each number that is shown as a time.
    in_formula = is_time = False
    element = kind = ""
    shared, time_styles, text_size = _shared_string_lengths(archive), _time_styles(archive), 0

    def start(tag: str, attributes: Attributes) -> None:
        nonlocal row, column, in_formula, is_time, element, kind
        previous, element = element, tag
        if tag == "c":  # a cell
            in_formula, kind = False, attributes.get("t", "n")
            is_time = kind == "n" and attributes.get("s", "0") in time_styles
            if reference := attributes.get("r"):
                letters = reference.rstrip("0123456789")
                row, column = int(reference[len(letters) :]) - 1, _column_number(letters) - 1
            else:
                column += 1
        # A value, an inline string or a cell's formula. Sparklines and drop-down lists have formulas too.
        elif tag in ("v", "is") or (tag == "f" and previous == "c"):
            if not in_formula:
                scan.add(row, column)
            if tag == "f":
                in_formula = True
                # Empty text is a valid result, so a formula of text type always counts as saved.
                formulas[row, column] = "text" if kind in ("str", "inlineStr") else ""
        elif tag == "row":
            row = int(attributes["r"]) - 1 if "r" in attributes else row + 1
            column = -1

    def characters(text: str) -> None:
        nonlocal text_size
        if element != "v":
            return
        if in_formula:
            formulas[row, column] += text.strip()
        if is_time:
            times[row, column] = times.get((row, column), "") + text.strip()
        if kind == "s" and text.isdecimal():
            text_size += shared[int(text)]
            if text_size > UNPACKED_BYTES:
                raise origin.error(TOO_MUCH_TEXT)

    path = target if target.startswith(("/", "xl/")) else f"xl/{target}"
    _parse_xml(archive, posixpath.normpath(path).lstrip("/"), start, characters)
    check_sizes([scan])
    # Some programs save 0 for every formula, and ask Excel to recalculate on loading.
    recalculates = any(attributes.get("fullCalcOnLoad") in ("1", "true") for _, attributes in book)
    all_unsaved = recalculates and set(formulas.values()) <= {"0", ""}
    scan.unsaved = [position for position, value in formulas.items() if all_unsaved or not value]
    days = ((position, float(value or 0)) for position, value in times.items())
    scan.durations = {at: value for at, value in days if value < 0 or 1 <= value < MAX_TIME_IN_DAYS}
    return scan


def _time_styles(archive: ZipFile) -> set[str]:
    """The numbers of the cell styles whose format shows hours or seconds, and no day or year."""
    is_time, styles = dict.fromkeys(TIME_FORMATS, True), list[bool]()
    for tag, attributes in (
        _elements(archive, "xl/styles.xml") if "xl/styles.xml" in part_names(archive) else ()
    ):
        if tag == "numFmt":
            # Quoted text, escaped characters, and colours or locales in brackets are no fields.
            fields = set(re.sub(r'"[^"]*"|[\\_*].|\[[^]]*\]', "", attributes["formatCode"].lower()))
            is_time[attributes["numFmtId"]] = bool(fields & {"h", "s"}) and not fields & {"d", "y"}
        elif tag == "cellXfs":  # The xf elements before this one are named styles, which cells do not count.
            styles.clear()
        elif tag == "xf":
            styles.append(is_time.get(attributes.get("numFmtId", ""), False))
    return {str(number) for number, shows_time in enumerate(styles) if shows_time}


def _shared_string_lengths(archive: ZipFile) -> list[int]:
    """The length of each shared string. It is stored once, but loaded once for each cell that uses it."""
    lengths = [0]

    def start(tag: str, attributes: Attributes) -> None:
        if tag == "si":
            lengths.append(0)

    def characters(text: str) -> None:
        lengths[-1] += len(text)

    if "xl/sharedstrings.xml" in part_names(archive):
        _parse_xml(archive, "xl/sharedStrings.xml", start, characters)
    return lengths[1:]


def scan_ods(archive: ZipFile, origin: Origin) -> dict[str, SheetScan]:
    """Scan every sheet of an .ods workbook, and return the results by sheet name."""
    if any(tag == "encryption-data" for tag, _ in _elements(archive, "META-INF/manifest.xml")):
        raise origin.error(PROTECTED)
    sheets: list[tuple[str, SheetScan]] = []
    row = column = height = copies = text_size = 0

    def start(tag: str, attributes: Attributes) -> None:
        nonlocal row, column, height, copies
        if tag == "table":
            sheets.append((attributes.get("table:name", ""), SheetScan(origin)))
            row = height = 0
        elif tag == "table-row":
            row, column, height = row + height, 0, int(attributes.get("table:number-rows-repeated", 1))
        elif tag in ("table-cell", "covered-table-cell"):
            scan, width = sheets[-1][1], int(attributes.get("table:number-columns-repeated", 1))
            copies = height * width
            has_value = any(key.startswith("office:") for key in attributes)
            if has_value or "table:formula" in attributes:
                scan.add(row + height - 1, column + width - 1)
                characters(attributes.get("office:string-value", "") + attributes.get("table:formula", ""))
                if not has_value:
                    scan.unsaved.append((row, column))
                elif attributes.get("calcext:value-type") == "error":
                    scan.failed.append((row, column))
            down, across = (
                int(attributes.get(f"table:number-{way}-spanned", 1)) for way in ("rows", "columns")
            )
            if down * across > 1:
                scan.merged.append(((row, column), (row + down - 1, column + across - 1)))
            column += width

    def characters(text: str) -> None:
        nonlocal text_size
        if (text_size := text_size + copies * len(text.strip())) > UNPACKED_BYTES:
            raise origin.error(TOO_MUCH_TEXT)

    _parse_xml(archive, "content.xml", start, characters)
    check_sizes([scan for _, scan in sheets])
    return dict(sheets)


def check_xlsb(archive: ZipFile, origin: Origin) -> None:
    """Refuse an .xlsb workbook that is past the limits. Each record is a type, a length and the data."""
    for name in archive.namelist():
        if re.fullmatch(r"xl/\w*sheets/[^/]*\.bin", name, re.IGNORECASE) and "binaryIndex" not in name:
            scan, row = SheetScan(origin), 0
            with archive.open(name) as part:
                while (kind := _read_varint(part)) >= 0:
                    first_field = int.from_bytes(part.read(_read_varint(part))[:4], "little")
                    if kind == XLSB_ROW:
                        row = first_field
                    elif kind in XLSB_CELLS:
                        scan.add(row, first_field)
            check_sizes([scan])


def check_xls(file: IO[bytes], origin: Origin) -> None:
    """Refuse an .xls workbook that is past the limits or needs a password."""
    import olefile  # type: ignore[import-untyped]

    container = olefile.OleFileIO(file)
    if container.exists("EncryptedPackage"):
        raise origin.error(PROTECTED)
    if not (name := next(filter(container.exists, ("Workbook", "Book")), None)):
        raise origin.error("this is an Office document but not a workbook. Save the table as CSV or .xlsx.")
    data, position, sheets = container.openstream(name).read(), 0, [SheetScan(origin)]
    while position + 4 <= len(data):
        kind, length = struct.unpack_from("<HH", data, position)
        if kind == XLS_PASSWORD:
            raise origin.error(PROTECTED)
        if kind == XLS_BOF:
            sheets.append(SheetScan(origin))
        elif kind in XLS_CELLS:
            row, column = struct.unpack_from("<HH", data, position + 4)
            # A MulRk record has 6 bytes of positions, and then 6 bytes for each cell.
            cells = (length - 6) // 6 if kind == XLS_MULRK else 1
            for step in range(cells):
                sheets[-1].add(row, column + step)
        position += 4 + length
    check_sizes(sheets)


def part_names(archive: ZipFile) -> dict[str, str]:
    """The archive's own name for each part, by its name in lower case."""
    return {name.lower().replace("\\", "/"): name for name in archive.namelist()}


def _parse_xml(
    archive: ZipFile,
    name: str,
    start: Callable[[str, Attributes], None],
    characters: Callable[[str], None] | None = None,
) -> None:
    """Call `start` with each tag of an XML part, without its prefix, and `characters` with the text."""
    parser = expat.ParserCreate()
    parser.StartElementHandler = lambda tag, attributes: start(tag.rpartition(":")[2], attributes)
    parser.CharacterDataHandler = characters
    with archive.open(part_names(archive)[name.lower()]) as part:
        while block := part.read(1 << 20):
            parser.Parse(block)


def _elements(archive: ZipFile, name: str) -> Iterator[tuple[str, Attributes]]:
    elements: list[tuple[str, Attributes]] = []
    _parse_xml(archive, name, lambda tag, attributes: elements.append((tag, attributes)))
    return iter(elements)


@lru_cache(1 << 14)
def _column_number(letters: str) -> int:
    """The number of a column from its letters: A is 1, Z is 26 and AA is 27."""
    number = 0
    for letter in letters.upper():
        number = 26 * number + ord(letter) - ord("A") + 1
    return number


def _read_varint(part: IO[bytes]) -> int:
    """Read a variable-length integer of up to four bytes. Return -1 at the end of the file."""
    number = 0
    for shift in (0, 7, 14, 21):
        if not (byte := part.read(1)):
            return -1
        number |= (byte[0] & 0x7F) << shift
        if byte[0] < 0x80:
            break
    return number
