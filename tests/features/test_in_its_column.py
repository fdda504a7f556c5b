"""A cell is read in the light of its column, and where that stays unclear, a warning says so."""

import json
import random
import runpy
import warnings
from datetime import datetime, timedelta

import numpy as np
import polars as pl
import pytest
from tables import MODELS

import rosenblatt
from rosenblatt.base.values import Notation, exact_quantity, quantity
from rosenblatt.features.cells import quantities
from rosenblatt.features.notation import find_notation
from rosenblatt.read.table import Batch, Origin

SCORES = ["10", "30", "0", "70", "90", "100"]
FRACTIONS = ["0.1", "0.3", "0", "0.7", "0.9", "1"]
RATIOS = ["0.5", "0.8", "1.1", "1.4", "1.8"]
DISCOUNTS = ["1%", "10%", "25%", "40%"]
RATES = ["0.5%", "1.25%", "3.5%"]
CODES = ["038", "38", "250", "250.0", "abc", "ABC", "NA", "7"]


def batch(cells):
    return Batch(pl.DataFrame({"x": cells}), np.arange(len(cells)) + 2, Origin("t.csv"))


def trained(cells, **options):
    """A model in which every other cell is of the class b."""
    labels = ["ab"[place % 2] for place in range(len(cells))]
    with warnings.catch_warnings(action="ignore"):
        return rosenblatt.train({"x": cells * 10, "y": labels * 10}, holdout=0, **options)


def values_of(model):
    return model.pipeline.encoder.columns[0].values


def warned(call, *arguments):
    with warnings.catch_warnings(record=True, action="always") as caught:
        call(*arguments)
    return " ".join(str(warning.message) for warning in caught)


@pytest.mark.parametrize(
    ("column", "right"),
    [
        (SCORES, {"85%": 85, "1%": 1, "0.5 %": 0.5, "110%": 110, "0.85": 0.85, "500": 500}),
        (FRACTIONS, {"85%": 0.85, "1%": 0.01, "85": 85}),
        ([*FRACTIONS * 5, "9999"], {"85%": 0.85}),
        (RATIOS, {"120%": 1.2}),
        ([*SCORES, "85%"], {"85%": 85}),
        (DISCOUNTS, {"25": 0.25, "1": 0.01, "(25)": -0.25, "0.25": 0.25, "0.55": 0.55, "0": 0, "90%": 0.9}),
        (["1%", "20%", "60%", "25"], {"1": 0.01, "0.7": 0.7}),
        (["0.1%", "50%", "100%"], {"1": 1, "0.5": 0.5, "50": 0.5}),
        (["20%", "150%", "300%"], {"2.5": 2.5, "250": 2.5}),
        (RATES, {"0.85": 0.0085, "0.0085": 0.0085, "2": 0.02}),
        (["53:34", "1:07:57", "49:54"], {"53:34": 3214, "9:05": 545, "-0:30": -30, "1:07:57": 4077}),
        (["1:23", "1:23.4", "1:31"], {"1:23": 83}),
        (["09:00", "12:30"], {"12:30": 45_000}),
        (["09:00", "12:30", "14:15:30"], {"12:30": 45_000}),
        (["09:00", "12:30", "00:15:30"], {"12:30": 45_000}),
        (["9:00", "12:30", "1:05 AM"], {"12:30": 45_000}),
        (["37:30", "40:00:00", "41:15"], {"37:30": 135_000}),
    ],
)
def test_the_column_settles_what_a_cell_means(column, right):
    notation = find_notation([batch(column)], "x")
    assert {cell: quantity(cell, notation) for cell in right} == right
    assert {cell: float(exact_quantity(cell, notation)) for cell in right} == right
    for times in 1, 60:  # Only a long column takes the vectorised steps.
        assert quantities(batch([*right] * times), "x", notation).tolist() == [*right.values()] * times


@pytest.mark.parametrize("seed", range(20))
def test_percentages_that_a_workbook_stores_as_fractions_keep_their_values(seed):
    rng = np.random.default_rng(seed)
    points = (rng.lognormal(size=80) * 10.0 ** rng.integers(-1, 3)).round(rng.integers(1, 3))
    typed = batch([f"{point}%" for point in points])
    notation = find_notation([typed], "x")
    np.testing.assert_allclose(quantities(batch(points / 100), "x", notation), points / 100)


@pytest.mark.parametrize(
    ("column", "cell", "cause"),
    [
        (RATIOS, "2%", "has a % sign"),
        (SCORES, "900%", "has a % sign"),
        (DISCOUNTS, 25.0, "has no % sign"),
        (["3:45", "4:10", "1:02:00"], "3:45", "hours and minutes"),
        (SCORES, "85%", ""),
        (FRACTIONS, "85%", ""),
        (DISCOUNTS, 0.25, ""),
        (["53:34", "1:07:57", "49:54"], "53:34", ""),
    ],
)
def test_only_an_unclear_cell_is_reported(column, cell, cause):
    model = trained(column)
    for said in warned(model.predict, {"x": [cell]}), warned(model.predict_one, {"x": cell}):
        assert cause in said if cause else not said


def test_a_fraction_beside_percent_signs_is_reported_by_its_line(folder, cli):
    (folder / "t.csv").write_text("x,y\n0.1%,a\n20%,a\n0.5,a\n60,b\n90%,b\n100%,b\n")
    assert "has no % sign" in cli("separable", "t.csv").err
    assert "('0.5'; line 4)" in " ".join(cli("train", "t.csv").err.split())


@pytest.mark.parametrize(
    "form", ["%d-%m-%Y %H.%M", "%d.%m.%y %H.%M.%S", "%Y-%m-%d-%H.%M.%S", "%d %b %Y %I.%M %p"]
)
def test_a_time_after_a_date_may_have_dots(form):
    rng = random.Random(0)
    moments = [datetime(2023, 1, 1) + timedelta(minutes=rng.randrange(500_000)) for _ in range(80)]
    cells = [moment.strftime(form) for moment in moments]
    right = [(moment - datetime(1970, 1, 1)) / timedelta(days=1) for moment in moments]
    assert find_notation([batch(cells)], "x").dotted_times
    notation = Notation("date", "dmy", dotted_times=True)
    assert quantities(batch(cells), "x", notation).tolist() == right
    assert [quantity(cell, notation) for cell in cells] == right


def test_dots_that_are_no_time_are_left_alone():
    notation = Notation("date", "dmy", dotted_times=True)
    cells = ["Fri 02.01.70", "2. 01.70", "15.06", "2.1.1970 12.75"]
    assert [quantity(cell, notation) for cell in cells] == [1, 1, None, None]
    assert find_notation([batch(["15.06", "9.30"])], "x").kind == "number"


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        (["EU", "NA", None], ["", "EU", "NA"]),
        (["EU", "NA", "AS"], ["AS", "EU", "NA"]),
        (["agree", "N/A", None], ["", "N/A", "agree"]),
        # R writes NA for a missing value, and the same table from pandas has empty cells there.
        (["male", "NA", "female"], ["", "female", "male"]),
        (["YES", "NA", "NO"], ["", "NO", "YES"]),
        (["001", "NA", "002", None], ["", "1", "2"]),
    ],
)
def test_na_is_a_value_where_the_column_shows_it(cells, values):
    assert values_of(trained(cells)) == values


def test_complete_cases_keep_north_america(folder, cli):
    (folder / "t.csv").write_text("region,y\n" + "NA,a\nEU,b\n,a\n" * 3)
    assert cli("separable", "t.csv", "--complete-cases", "--json").json["rows"] == 6


@pytest.mark.parametrize(
    ("column", "options", "cells"),
    [
        (CODES, {"categorical": "x"}, [*CODES, "Abc", "07", None]),
        (CODES, {"categorical": "x"}, [38, 250, 7, 9]),
        (CODES, {"categorical": "x"}, [38.0, 250.0, 7.0, float("nan")]),
        (["TRUE", "FALSE"], {"categorical": "x"}, [True, False]),
        (["EU", "NA", "AS", None], {}, ["NA", None, "null"]),
        (DISCOUNTS, {}, [25.0, 0.25, 1.0]),
        (DISCOUNTS, {}, [25, 1, 0]),
        (SCORES, {}, ["85%", "900%", "85"]),
        (["53:34", "1:07:57", "49:54"], {}, ["53:34", "1:07:57"]),
        (["13-06-2023 15.06", "14-06-2023 01.49"], {}, ["13-06-2023 20.00"]),
    ],
)
@pytest.mark.filterwarnings("ignore::UserWarning")
def test_a_batch_one_row_and_the_export_agree(tmp_path, column, options, cells):
    trained(column, **options).save(tmp_path / "m.json")
    model = rosenblatt.load(tmp_path / "m.json")
    model.export(tmp_path / "m.py")
    # The second column keeps a row whose cell is empty.
    right = model.predict_proba({"x": cells, "other": [1] * len(cells)})
    for one_row in model.predict_proba_one, runpy.run_path(tmp_path / "m.py")["predict_proba_one"]:
        np.testing.assert_allclose([list(one_row({"x": cell}).values()) for cell in cells], right, atol=1e-6)


def test_declared_categories_are_exactly_as_typed():
    model = trained(CODES, categorical="x")
    assert values_of(model) == sorted(CODES)
    assert model.predict({"x": CODES}).tolist() == list("abababab")
    assert "'Abc'" in warned(model.predict, {"x": ["abc", "Abc"]})
    assert "38.0 (038 or 38)" in warned(model.predict, {"x": [7.0, 38.0]})
    assert values_of(trained(["007", "7.0", "red", "RED", "red"])) == ["7", "red"]


def test_separable_keeps_declared_categories_apart(folder, cli):
    (folder / "t.csv").write_text("dx,y\n038,a\n38,b\n250,a\n250.0,b\n")
    assert cli("separable", "t.csv", "--categorical", "dx", "--json").json["separable"]


def test_declared_categories_of_stored_numbers_match_any_spelling():
    model = trained([1.0, 2.0], categorical="x")
    assert model.predict({"x": ["1", "2", "1.0", "2.0"]}).tolist() == list("abab")


@pytest.mark.parametrize(("values", "as_typed"), [("038,38", True), ("TRUE,FALSE", False)])
def test_arff_values_are_as_typed_only_if_they_would_merge(folder, values, as_typed):
    rows = "{},a\n{},b\n".format(*values.split(",")) * 3
    (folder / "t.arff").write_text(
        f"@relation t\n@attribute x {{{values}}}\n@attribute y {{a,b}}\n@data\n{rows}"
    )
    assert rosenblatt.train("t.arff").pipeline.schema.notations["x"].as_typed == as_typed


def test_partial_fit_adds_only_new_spellings():
    model = trained(["01", "02"], categorical="x")
    model.partial_fit({"x": [1.0, 2.0, 3.0], "y": ["a", "b", "a"]})
    model.partial_fit({"x": ["01", "1"], "y": ["a", "b"]})
    assert values_of(model) == ["01", "02", "3", "1"]


def test_a_format_2_model_meets_the_values_that_it_was_trained_on(tmp_path):
    path = MODELS / "v2-unclear-cells.csv"
    right = json.loads(path.with_suffix(".expected").read_bytes())
    rosenblatt.load(path.with_suffix(".json")).save(tmp_path / "again.json")
    for model in map(rosenblatt.load, [path.with_suffix(".json"), tmp_path / "again.json"]):
        with warnings.catch_warnings(action="ignore"):
            np.testing.assert_allclose(model.predict_proba(path)[:, 1], right, atol=1e-6)
            rows = pl.read_csv(path, infer_schema=False).to_dicts()
            np.testing.assert_allclose([model.predict_proba_one(row)["b"] for row in rows], right, atol=1e-6)
