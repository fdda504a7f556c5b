"""The vote on decimal marks and date orders."""

from datetime import date

import numpy as np
import polars as pl
import pytest

import rosenblatt
from rosenblatt.base.errors import InputError
from rosenblatt.base.values import Notation
from rosenblatt.features.cells import quantities
from rosenblatt.features.marks import settle_marks, with_marks_settled
from rosenblatt.read.table import Batch, Origin

CSV, TSV, SEMICOLONS = {"delimiter": ",", "decimal_point": True}, {"delimiter": "\t"}, {"delimiter": ";"}
WORKBOOK = {"decimal_point": True}
NAN = float("nan")


def batches(columns, form, size=1000):
    given = {key: form[key] for key in form.keys() & {"decimal", "dates"}}
    origin = Origin("t.csv", **given).sniffed(**{key: form[key] for key in form.keys() - given.keys()})
    table = pl.DataFrame(columns)
    lines = np.arange(len(table)) + 2
    return [Batch(table[at : at + size], lines[at : at + size], origin) for at in range(0, len(table), size)]


def read(columns, form, notation, size):
    settled = with_marks_settled(batches(columns, form, size), dict.fromkeys(columns, notation))
    return np.concatenate([quantities(batch, "x", notation) for batch in settled])


@pytest.mark.parametrize("size", [1, 1000])
@pytest.mark.parametrize(
    ("kind", "cells", "form", "mark"),
    [
        ("number", ["1,250", "0,5"], CSV, ","),
        ("number", ["1,250", "900"], CSV, "."),
        ("number", ["1.250"] * 20 + ["1,5"], CSV, "."),
        ("number", ["1.400"] * 400 + ["1,5 €"], SEMICOLONS, ","),
        ("number", ["1.400", "2.100"], TSV, "."),
        ("number", ["1", "2"], CSV, None),
        ("number", ["1.5", "2.5"], {"decimal": ","}, ","),
        ("number", [1.5, 2.0], CSV, "."),
        ("number", [1.5, 2.0], WORKBOOK, None),
        ("date", ["13/01/55", "25/10/95"], CSV, "dmy"),
        ("date", ["1/2/24", "12/25/24 10:30"], CSV, "mdy"),
        ("date", ["03/01/24", "25/10/24", "14/02/23"], CSV, "dmy"),
        ("date", ["99/01/15", "01/02/03"], CSV, "ymd"),
        ("date", ["01.02.24", "03.04.24"], CSV, "dmy"),
        ("date", ["2024-01-02"], CSV, None),
        ("date", ["01/02/03"], {"dates": "ymd"}, "ymd"),
    ],
)
def test_training_marks(kind, cells, form, mark, size):
    assert settle_marks(batches({"x": cells}, form, size), {"x": Notation(kind)})["x"].mark == mark


@pytest.mark.parametrize(
    ("kind", "cells", "form", "message"),
    [
        ("number", ["200", "1.400"], TSV, r"line 3.*'1\.400'.*decimal='\.' or decimal=','"),
        ("number", ["200", "1.400"], SEMICOLONS, "line 3.*thousands"),
        ("number", ["1.400"], SEMICOLONS, "line 2.*thousands"),
        ("number", ["1,400"], TSV, "line 2.*thousands"),
        ("date", ["23/01/15", "24/11/05"], CSV, "line 2.*'23/01/15'.*dates='dmy' or dates='ymd'"),
        ("date", ["05/04/01", "24/04/01"], CSV, "the day or the year first"),
        ("date", ["1/1/2024", "1/2/2024"], CSV, "line 3.*dates='dmy' or dates='mdy'"),
    ],
)
def test_an_unclear_file_asks(kind, cells, form, message):
    with pytest.raises(InputError, match=message):
        settle_marks(batches({"x": cells}, form), {"x": Notation(kind)})


@pytest.mark.parametrize("size", [1, 1000])
@pytest.mark.parametrize(
    ("columns", "form", "right"),
    [
        ({"x": ["1,250"]}, CSV, [1.25]),
        ({"x": ["1.500"]}, TSV, [1500]),
        ({"x": ["1.5"]}, CSV, [1.5]),
        ({"x": ["1.500", "2.5"]}, CSV, [1500, NAN]),
        ({"x": ["1.500", "2.5", "3.5"]}, CSV, [1.5, 2.5, 3.5]),
        ({"x": ["1.500", "2.500"], "y": ["0.5", "1.5"]}, CSV, [1.5, 2.5]),
        ({"x": ["1.500", "2.500"], "y": ["0.5", "1"]}, CSV, [1500, 2500]),
        ({"x": ["1.125"]}, WORKBOOK, [1.125]),
    ],
)
def test_new_files_for_a_model_of_decimal_commas(columns, form, right, size):
    np.testing.assert_array_equal(read(columns, form, Notation("number", ","), size), right)


def test_one_odd_date_does_not_turn_the_rest_round():
    found = read({"x": ["01/11/2024", "11/13/2024"]}, CSV, Notation("date", "dmy"), 1)
    np.testing.assert_array_equal(found, [(date(2024, 11, 1) - date(1970, 1, 1)).days, NAN])


def test_each_file_has_its_own_marks():
    german, english = batches({"x": ["1,5"]}, SEMICOLONS), batches({"x": ["1.5", "2.5"]}, CSV)
    assert settle_marks(german + english, {"x": Notation("number")})["x"].mark == ","
    assert (german[0].origin.marks, english[0].origin.marks) == ({"x": ","}, {"x": "."})


@pytest.mark.parametrize("cell", ["1.5", "7"])
def test_batches_are_held_back_only_while_the_vote_is_open(cell):
    source = iter(batches({"x": [cell] * 600}, CSV, 200))
    next(with_marks_settled(source, {"x": Notation("number")}))
    assert len(list(source)) == 2


def test_text_in_a_frame_follows_the_schema_as_in_a_file():
    model = rosenblatt.train({"price": ["200,50", "350,00", "1.400,50", "2.100,00"], "y": list("aabb")})
    assert model.predict({"price": ["1.534"]}).tolist() == [model.predict_one({"price": "1.534"})] == ["b"]
