"""Workbooks: their cells, the choice of a sheet, and the limits."""

import io
import struct
import zipfile
from datetime import date, datetime, time, timedelta

import pytest
import xlsxwriter
import xlwt

from rosenblatt.base.errors import InputError
from rosenblatt.read.open import open_table
from rosenblatt.read.options import Dialect, ReadOptions

TABLE = [["x", "z", "y"], *([str(n), str(n * 1.5 + 0.25), "ab"[n % 2]] for n in range(6))]


def read(path, **options):
    with open_table(path, ReadOptions(**options)) as table:
        rows = [list(row) for batch in table.read() for row in batch.cells.rows()]
        return [table.columns, *rows], table.origin.warnings()


def xlsx(change=lambda book, sheet: None, rows=TABLE, top=0):
    with xlsxwriter.Workbook(out := io.BytesIO(), {"strings_to_numbers": True}) as book:
        sheet = book.add_worksheet("first")
        for place, row in enumerate(rows, top):
            sheet.write_row(place, 0, row)
        change(book, sheet)
    return out.getvalue()


def xls(change=lambda sheet: None):
    book = xlwt.Workbook()
    sheet = book.add_sheet("first", cell_overwrite_ok=True)
    for place, row in enumerate(TABLE):
        for column, cell in enumerate(row):
            sheet.write(place, column, cell if cell.isalpha() else float(cell))
    change(sheet)
    book.save(out := io.BytesIO())
    return out.getvalue()


def zipped(parts):
    with zipfile.ZipFile(out := io.BytesIO(), "w") as archive:
        for name, content in parts.items():
            archive.writestr(name, content)
    return out.getvalue()


def ods_cell(text, more=""):
    return f'<table:table-cell office:value-type="string" {more}><text:p>{text}</text:p></table:table-cell>'


def ods(*last_rows):
    rows = [("", "".join(map(ods_cell, row))) for row in TABLE] + list(last_rows)
    body = "".join(f"<table:table-row {more}>{cells}</table:table-row>" for more, cells in rows)
    return zipped(
        {
            "mimetype": "application/vnd.oasis.opendocument.spreadsheet",
            "META-INF/manifest.xml": "<manifest:manifest/>",
            "content.xml": f'<office:body><table:table table:name="first">{body}</table:table></office:body>',
        }
    )


@pytest.mark.parametrize("form", [xlsx, xls, ods])
def test_every_workbook_format(save, form):
    assert read(save(form()))[0] == TABLE


def test_a_merged_cell_holds_its_value_and_a_title_stays_a_title(save):
    def merge(book, sheet):
        sheet.merge_range("A1:C2", "Survey")
        sheet.merge_range("C4:C6", "c")
        sheet.merge_range("A8:B9", 7)

    rows, _ = read(save(xlsx(merge, top=2)))
    assert rows[0] == TABLE[0]
    assert [row[2] for row in rows[1:]] == list("cccbab")
    assert [row[:2] for row in rows[5:]] == [["7", "7"]] * 2


def test_merged_cells_in_xls_and_ods(save):
    assert read(save(xls(lambda sheet: sheet.write_merge(5, 6, 2, 2, "c"))))[0][-1] == ["5", "7.75", "c"]
    start = ods_cell(8) + ods_cell(9)
    tall = ods_cell("c", 'table:number-rows-spanned="2"')
    assert read(save(ods(("", start + tall), ("", start + "<table:covered-table-cell/>"))))[0][-1][2] == "c"


def test_merging_into_empty_space_adds_nothing(save):
    rows, _ = read(save(xlsx(lambda book, sheet: sheet.merge_range("C7:F30", "b"))))
    assert rows == TABLE


def test_error_cells_are_reported(save):
    rows, notes = read(save(xlsx(lambda book, sheet: sheet.write_formula("B3", "=1/0", None, "#DIV/0!"))))
    assert rows[2] == ["1", None, "b"]
    assert notes == ["The column 'z' has 1 error cell ('#DIV/0!'), read as empty. The first is in row 3."]


@pytest.mark.parametrize("saved", ["", 0])
def test_formulas_with_no_saved_values(save, saved):
    path = save(xlsx(lambda _, sheet: [sheet.write_formula(n, 1, "=A2+1", None, saved) for n in range(1, 7)]))
    with pytest.warns(UserWarning, match="'z' has formulas with no saved values"):
        assert read(path)[0][1] == ["0", None, "a"]
    with pytest.raises(InputError, match="column 'z': it has formulas with no saved values"):
        read(path, needed=["z"])


@pytest.mark.parametrize(
    ("value", "shown_as", "text"),
    [
        (0.1 + 0.7, "General", "0.8"),
        (1234567890123456, "0", "1234567890123456"),
        (0.85, "0%", "0.85"),
        (date(2024, 1, 2), "dd/mm/yy", "2024-01-02"),
        (datetime(2024, 1, 2, 3, 4, 5, 250_000), "dd/mm/yy hh:mm", "2024-01-02 03:04:05.250000"),
        (time(10, 30, 5), "hh:mm", "10:30:05"),
        (timedelta(hours=26), "[h]:mm", "1 day, 2:00:00"),
        *[(1.1, shown_as, "1 day, 2:24:00") for shown_as in ("h:mm", "hh:mm:ss", '[Red]h"d"mm', "mm:ss.0")],
        (1, "h:mm AM/PM", "1 day, 0:00:00"),
        (60.5, "h:mm", "60 days, 12:00:00"),
        (-0.25, "h:mm", "-1 day, 18:00:00"),
        (45293.5, "h:mm", "2024-01-02 12:00:00"),
        (1, "yyyy-mm-dd", "1900-01-01"),
        (1.5, "d/m/yy h:mm", "1900-01-01 12:00:00"),
        (1.5, '0.0" hours"', "1.5"),
        (1.5, r"0.0\h", "1.5"),
    ],
)
def test_values_as_text(save, value, shown_as, text):
    path = save(xlsx(lambda book, sheet: sheet.write(3, 1, value, book.add_format({"num_format": shown_as}))))
    assert read(path)[0][3][1] == text


def test_the_sheet_that_has_the_columns(save):
    def second(book, _):
        sheet = book.add_worksheet("second")
        for place, row in enumerate(TABLE):
            sheet.write_row(place, 0, row)

    path = save(xlsx(second, [["about"], ["a survey"]]))
    with pytest.raises(InputError, match=r"no column 'y'\. It is on the sheet 'second'"):
        read(path, expected=["y"])
    assert read(path, needed=["x", "z"])[0] == TABLE
    assert read(path)[0] == TABLE


@pytest.mark.parametrize("needed", [False, True])
def test_a_glossary_does_not_hide_the_sheet_that_has_the_columns(save, needed):
    def data(book, _):
        sheet = book.add_worksheet("Data")
        for place, row in enumerate(TABLE):
            sheet.write_row(place, 0, row)

    path = save(xlsx(data, [["Name", "Meaning"], ["x", "The width"], ["y", "The kind"], ["z", "The depth"]]))
    if needed:
        assert read(path, needed=["x", "z"], trained=Dialect(TABLE[0], True))[0] == TABLE
    else:
        with pytest.raises(InputError, match=r"no column 'y'\. It is on the sheet 'Data'"):
            read(path, expected=["y"])
    assert read(path, expected=["Meaning"])[0][0] == ["Name", "Meaning"]


@pytest.mark.parametrize(
    "decorate",
    [
        lambda _, sheet: sheet.add_sparkline("E2", {"range": "first!A2:B2"}),
        lambda _, sheet: sheet.conditional_format(
            "B2:B7", {"type": "data_bar", "data_bar_2010": True, "min_type": "num", "min_value": 1}
        ),
    ],
    ids=["sparkline", "data bar"],
)
def test_a_formula_outside_the_cells_changes_none(save, decorate):
    assert read(save(xlsx(decorate))) == (TABLE, [])


def test_a_drop_down_list_from_another_sheet_changes_no_cell(save):
    with zipfile.ZipFile(io.BytesIO(xlsx())) as archive:
        parts = {name: archive.read(name) for name in archive.namelist()}
    rule = "<x14:dataValidation><x14:formula1><xm:f>lists!A1:A2</xm:f></x14:formula1></x14:dataValidation>"
    end = f"<extLst><ext><x14:dataValidations>{rule}</x14:dataValidations></ext></extLst></worksheet>"
    parts["xl/worksheets/sheet1.xml"] = parts["xl/worksheets/sheet1.xml"].replace(
        b"</worksheet>", end.encode()
    )
    assert read(save(zipped(parts))) == (TABLE, [])


def test_an_error_cell_in_ods(save):
    failed = ods_cell("#DIV/0!", 'office:string-value="" calcext:value-type="error"')
    rows, notes = read(save(ods(("", ods_cell(8) + failed + ods_cell("a")))))
    assert rows[-1] == ["8", None, "a"]
    assert "'z' has 1 error cell" in notes[0]


@pytest.mark.slow
def test_one_long_text_in_many_cells_is_refused(save):
    with pytest.raises(InputError, match="more text than the limit"):
        read(save(xlsx(rows=[["x" * 32_000] * 20] * 900)))


def far_xlsb():
    row, number = b"\x00\x04" + struct.pack("<I", 1_000_000), b"\x05\x10" + struct.pack("<IId", 9000, 0, 1)
    return zipped({"xl/workbook.bin": "", "xl/worksheets/sheet1.bin": row + number})


@pytest.mark.parametrize(
    "content",
    [
        lambda: xlsx(lambda book, sheet: sheet.write(1_000_000, 40, 1)),
        lambda: xls(lambda sheet: sheet.write(65_000, 250, 1)),
        lambda: ods(
            ('table:number-rows-repeated="999999"', ods_cell(1, 'table:number-columns-repeated="40"'))
        ),
        far_xlsb,
    ],
)
def test_a_small_file_cannot_span_a_huge_grid(save, content):
    with pytest.raises(InputError, match=r"a sheet spans .*limit"):
        read(save(content()))


def test_a_password_is_named(save):
    code_page, password = b"\x42\x00\x02\x00\xb0\x04", b"\x2f\x00\x02\x00\x01\x00"
    with pytest.raises(InputError, match="password-protected"):
        read(save(xls().replace(code_page, password)))
