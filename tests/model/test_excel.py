"""Predictions as a workbook, read back with calamine and as raw XML."""

import json
from datetime import date, datetime, time
from pathlib import Path
from xml.etree import ElementTree
from zipfile import ZipFile

import polars as pl
import pytest
from python_calamine import CalamineWorkbook

import rosenblatt
from rosenblatt.model import excel
from rosenblatt.model.predict import predict


def columns_of(path):
    header, *rows = (
        CalamineWorkbook.from_path(path).get_sheet_by_index(0, load_merged_cells=False).to_python()
    )
    return dict(zip(header, map(list, zip(*rows, strict=True)), strict=True))


@pytest.fixture
def model(folder):
    return rosenblatt.train({"x": [n + 0.5 for n in range(20)], "y": [0] * 10 + [1] * 10})


def formats_of(path):
    """The number format of each cell below the header, by its address."""
    with ZipFile(path) as book:
        styles, sheet = (
            ElementTree.fromstring(book.read(f"xl/{name}.xml")) for name in ("styles", "worksheets/sheet1")
        )
    codes = {"0": "General", "1": "0", "2": "0.00", "3": "#,##0", "4": "#,##0.00", "9": "0%"}  # built in
    codes |= {one.get("numFmtId"): one.get("formatCode") for one in styles.findall("{*}numFmts/*")}
    by_style = [codes[one.get("numFmtId")] for one in styles.findall("{*}cellXfs/*")]
    return {cell.get("r"): by_style[int(cell.get("s", 0))] for cell in sheet.findall(".//{*}c")}


def test_numbers_and_dates_get_the_format_that_shows_them_as_typed(model):
    cases = [
        ("25", 25, "0"),
        ("1.10", 1.1, "0.00"),
        ("2.0", 2, "0.0"),
        ("-0.00000012", -1.2e-7, "0.00000000"),
        ("123456789012345", 123456789012345, "0"),
        ("1,234,567.50", 1234567.5, "#,##0.00"),
        ("-5%", -0.05, "0%"),
        ("12.50 %", 0.125, "0.00 %"),
        ("-$1,200", -1200, '"$"#,##0'),
        ("5.5 €", 5.5, '0.0" €"'),
        ("2024-01-31", date(2024, 1, 31), r"yyyy\-mm\-dd"),
        ("2024/1/5 9:05", datetime(2024, 1, 5, 9, 5), r"yyyy\/m\/d\ h:mm"),
        ("2024-01-31T12:30:07", datetime(2024, 1, 31, 12, 30, 7), r"yyyy\-mm\-dd\Thh:mm:ss"),
        (
            "2024-1-5 01:02:03.250000",
            datetime(2024, 1, 5, 1, 2, 3, 250000),
            r"yyyy\-m\-d\ hh:mm:ss.000\0\0\0",
        ),
        ("12:30:00", time(12, 30), "hh:mm:ss"),
        ("TRUE", True, "General"),
        ("NA", "NA", "General"),
    ]
    typed, values, formats = map(list, zip(*cases, strict=True))
    pl.DataFrame({"x": 1, "cell": typed}).write_csv("new.csv")
    predict(model, "new.csv", "out.xlsx", keep="cell")
    assert columns_of("out.xlsx")["cell"] == values
    found = formats_of("out.xlsx")
    assert [found[f"A{row}"] for row in range(2, len(cases) + 2)] == formats


def test_one_cell_that_would_show_otherwise_makes_its_column_text(model):
    cells = [
        *[
            "001",
            "+5",
            "-0",
            "-0.0",
            ".5",
            "5.",
            "5-",
            "(555)",
            "−5",
            "１２",
            "1,5",
            "1.234,5",
            "1 234",
            "1/2",
        ],
        *["12E3", "1e400", "1234567890123456", "0.12345678901234567890", "+819012345678", "555-1234"],
        *["12A", "5k", "1.2.10", "MAR-1", "03/04/2021", "31.01.2024", "2024-01", "2024-02-30", "1900-02-28"],
        *["2024-01-31T12:30+09:00", "2024-01-31 12:30:00.000001", "12:30", "25:00:00"],
    ]
    data = {f"c{place}": [cell, "7"] for place, cell in enumerate(cells)}
    predict(model, {"x": [1, 2]} | data, "out.xlsx", keep=list(data))
    assert columns_of("out.xlsx") == data | {"prediction": [0, 0]}


def test_a_separator_that_may_mark_thousands_or_decimals_needs_another_cell_to_settle_it(model):
    cases = {
        "point": (["1.234", "12"], None),
        "comma": (["1,234", "12"], None),
        "both": (["1,234", "1.234"], None),
        "fraction": (["1.234", "0.125"], [1.234, 0.125]),
        "thousands": (["1,234", "1,234,567"], [1234, 1234567]),
        "whole": (["1234", "12"], [1234, 12]),
    }
    predict(model, {"x": [1, 2]} | {name: a for name, (a, _) in cases.items()}, "out.xlsx", keep=list(cases))
    assert columns_of("out.xlsx") == {name: b or a for name, (a, b) in cases.items()} | {"prediction": [0, 0]}


def test_a_code_in_a_later_batch_makes_the_earlier_rows_text(model, monkeypatch):
    monkeypatch.setattr("rosenblatt.read.formats.frames.MAX_BATCH_ROWS", 256)
    codes = ["100"] * 300 + ["001"]
    predict(model, {"x": [1] * len(codes), "code": codes}, "out.xlsx", keep="code")
    assert columns_of("out.xlsx")["code"] == codes


def test_kept_columns_beside_our_own(model):
    Path("new.csv").write_text("x,gap,名前,prediction\n1.10,,山田 太郎,a\n19.250,4,ｶﾀｶﾅ😀,b\n", "utf-8")
    predict(model, "new.csv", "out.xlsx", keep_all=True, probabilities=True, explain=True)
    found, formats = columns_of("out.xlsx"), formats_of("out.xlsx")
    assert (found["x"], formats["A2"], formats["A3"]) == ([1.1, 19.25], "0.00", "0.000")
    assert (found["gap"], found["名前"]) == (["", 4], ["山田 太郎", "ｶﾀｶﾅ😀"])
    assert (found["input prediction"], found["prediction"]) == (["a", "b"], [0, 1])
    assert found["probability 1"] == pytest.approx(model.predict_proba("new.csv")[:, 1])
    assert found["score"] == pytest.approx(model.decision_function("new.csv"))
    assert found["reason 1"] == ["x", "x"]


def test_dates_in_doubt_and_typed_columns(model):
    data = {"x": [1.234, 2.0], "day": ["01/02/2024", "03/04/2024"], "id": [2**60, 1], "flag": [True, False]}
    predict(model, data, "out.xlsx", keep_all=True)
    assert columns_of("out.xlsx") == data | {"id": [str(2**60), "1"], "prediction": [0, 0]}


def test_text_stays_text(model):
    texts = ["=1+1", "{=A1}", "@SUM(A1)", "https://example.com", "a\x01b\rc\nd", "_x0041_", "<r><t>a</t></r>"]
    predict(model, {"x": [1] * len(texts), "=name": texts}, "out.xlsx", keep="=name")
    assert columns_of("out.xlsx")["=name"] == texts
    sheet = ElementTree.fromstring(ZipFile("out.xlsx").read("xl/worksheets/sheet1.xml"))
    assert not {"f", "hyperlink", "r"} & {element.tag.partition("}")[2] for element in sheet.iter()}


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (lambda: {"x": [1, 2], "note": ["a", "😀" * 16_384]}, "row 2, column 'note'.*32,767 characters"),
        (lambda: pl.DataFrame({"x": range(excel.MAX_ROWS)}), "1,048,575 rows"),
        (lambda: {"x": [1]} | {f"c{n}": [1] for n in range(16_383)}, "16,384 columns, not 16,385"),
    ],
)
def test_excels_limits_are_refused_and_nothing_is_lost(model, folder, data, cause):
    Path("out.xlsx").write_text("precious")
    with pytest.raises(rosenblatt.InputError, match=cause):
        predict(model, data(), "out.xlsx", keep_all=True)
    assert [path.read_text() for path in folder.iterdir()] == ["precious"]


def test_the_command_and_the_call_write_the_same(shop, cli):
    assert cli("predict", "m.json", "shop.csv", "--keep-all", "--out", "a.xlsx").code == 0
    expected = rosenblatt.load("m.json").predict("shop.csv").tolist()
    assert columns_of("a.xlsx") == shop.to_dict(as_series=False) | {"prediction": expected}
    assert cli("predict", "m.json", "shop.csv", "--out", "b.xlsx").code == 0
    assert columns_of("b.xlsx") == {"prediction": expected}
    predict("m.json", "shop.csv", "a.csv", keep_all=True)
    assert Path("a.csv").read_text() == cli("predict", "m.json", "shop.csv", "--keep-all").out
    assert pl.read_csv("a.csv").equals(shop.with_columns(prediction=pl.Series(expected)))
    predict("m.json", "shop.csv", "a.json", json=True)
    assert json.loads(Path("a.json").read_text()) == cli("predict", "m.json", "shop.csv", "--json").json
