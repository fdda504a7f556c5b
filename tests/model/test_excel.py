"""Predictions as a workbook, read back with calamine and as raw XML."""

import json
from datetime import date, datetime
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


def test_each_column_comes_back_as_what_it_is(model):
    cases = {
        "x": (["1,5", "19,25"], [1.5, 19.25]),
        "amount": (["1.234", "2.000"], [1234, 2000]),
        "code": (["001", "100"], None),
        "card": (["1234567890123456", "7"], None),
        "phone": (["+819012345678", "+4930123456"], None),
        "seat": (["12A", "13A"], None),
        "share": (["12,5%", "3%"], [0.125, 0.03]),
        "price": (["5,50 €", "-3 €"], [5.5, -3]),
        "day": (["31.01.2024", "01.02.2024"], [date(2024, 1, 31), date(2024, 2, 1)]),
        "moment": (["2024-01-31 12:30", "1850-01-01"], [datetime(2024, 1, 31, 12, 30), "1850-01-01"]),
        "zoned": (["2024-01-31T12:30+09:00", "2024-01"], None),
        "version": (["1.2.10", "1.3.11"], None),
        "truth": (["TRUE", "FALSE"], [True, False]),
        "gap": (["", "4"], ["", 4]),
        "名前": (["山田 太郎", "ｶﾀｶﾅ😀"], None),
        "prediction": (["a", "b"], None),
    }
    pl.DataFrame({name: typed for name, (typed, _) in cases.items()}).write_csv("new.csv", separator=";")
    predict(model, "new.csv", "out.xlsx", keep_all=True, probabilities=True, explain=True)
    found = columns_of("out.xlsx")
    assert found.pop("prediction") == [0, 1]
    found["prediction"] = found.pop("input prediction")
    assert {name: found[name] for name in cases} == {name: b or a for name, (a, b) in cases.items()}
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
