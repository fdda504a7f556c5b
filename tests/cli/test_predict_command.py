"""`rosenblatt predict`."""

import csv
import re
from pathlib import Path

import polars as pl
import pytest

import rosenblatt

MESSAGES = "".join(
    f"spam\twin a free prize now number {n}\nham\tsee you at home tonight at {n}\n" for n in range(30)
)


@pytest.mark.parametrize("header", [False, True])
@pytest.mark.parametrize("count", [1, 3])
def test_every_line_of_bare_text_gets_a_prediction(folder, cli, header, count):
    lines = ["win a free prize", "see you at home tonight", "prize"][:count]
    Path("old.txt").write_text("kind\tmessage\n" * header + MESSAGES)
    Path("new.txt").write_text("message\n" * header + "\n".join(lines))
    cli("train", "old.txt", "--label", 1, "--out", "m.json")
    assert (
        cli("predict", "m.json", "new.txt", "--json").json["predictions"] == ["spam", "ham", "spam"][:count]
    )
    assert cli("evaluate", "m.json", "old.txt", "--json").json["accuracy"] == 1


def test_a_headerless_model_takes_no_row_of_words_for_a_header(folder, cli):
    Path("old.csv").write_text("red,round,apple\nyellow,long,banana\n" * 5)
    Path("new.csv").write_text("yellow,long\nred,round\n")
    cli("train", "old.csv", "--out", "m.json")
    assert cli("predict", "m.json", "new.csv", "--json").json["predictions"] == ["banana", "apple"]


@pytest.mark.parametrize("comma", ",，、")
def test_columns_are_listed_with_any_comma(and_gate, cli, comma):
    assert cli("predict", "and.json", "and.csv", "--keep", f"x2{comma}x1").out.startswith("x2,x1,prediction")


def test_a_comma_does_not_cost_a_text_its_first_half(folder, cli):
    Path("old.txt").write_text(MESSAGES)
    Path("new.txt").write_text("win a free prize now, tonight\n")
    cli("train", "old.txt", "--label", 1, "--out", "m.json")
    assert cli("predict", "m.json", "new.txt").out == "prediction\nspam\n"
    assert cli("predict", "m.json", "new.txt", "--delimiter", "tab").out == "prediction\nspam\n"


def test_a_neuron_does_not_take_a_blank_cell_for_zero(cli, tmp_path):
    (tmp_path / "gap.csv").write_text("x1,x2\n1,2\n3,\n")
    cli("train", "gaussians", "--model", "neuron", "--out", tmp_path / "m.json")
    result = cli("predict", tmp_path / "m.json", tmp_path / "gap.csv")
    assert result.code == 2
    assert "line 3, column 'x2'" in result.err


def test_formulas_are_escaped_in_csv_but_numbers_are_not(tmp_path, cli):
    labels, path, model = ["=1+1", "@a", "-x", "+y", "-1", "+1"], tmp_path / "t.csv", tmp_path / "m.json"
    path.write_text("=k,y\n" + "".join(f"=k{n},{label}\n" for n, label in enumerate(labels)) * 4)
    cli("train", path, "--out", model)
    rows = list(csv.reader(cli("predict", model, path, "--keep", "=k").out.splitlines()))
    assert [row[1] for row in rows[1:7]] == ["'=1+1", "'@a", "'-x", "'+y", "-1", "+1"]
    assert all(row[0].startswith("'=k") for row in rows)
    assert cli("predict", model, path, "--json").json["predictions"][:6] == labels


def test_probabilities_are_the_librarys_and_the_note_says_how_they_decide(shop, cli):
    model, result = rosenblatt.load("m.json"), cli("predict", "m.json", "shop.csv", "--probabilities")
    written, expected = pl.read_csv(result.out.encode()), model.predict_proba("shop.csv")
    assert written.columns == ["prediction", *(f"probability {name}" for name in model.classes)]
    assert written.drop("prediction").to_numpy() == pytest.approx(expected)
    weights = [float(weight) for weight in re.findall(r"×(\d+\.?\d*)", result.err)]
    assert weights == pytest.approx(model.calibration().class_weights, rel=0.01)
    found = cli("predict", "m.json", "shop.csv", "--probabilities", "--explain", "--json").json
    assert (found["probabilities"], found["classes"]) == (expected.tolist(), model.classes)
    assert (found["explanations"], found["warnings"]) == (model.explain("shop.csv"), [])


def test_the_printed_threshold_is_the_one_that_is_used(folder, cli):
    model = rosenblatt.train("breast-cancer", out="m.json")
    run = ["predict", "m.json", "breast-cancer", "--probabilities", "--json"]
    for result, given in ((cli(*run), None), (cli(*run, "--threshold", 0.05), 0.05)):
        threshold = float(re.search(r"is (?:above )?(0\.\d+)", result.err)[1])
        assert given in (None, threshold)
        assert result.json["predictions"] == [
            model.classes[p > threshold] for _, p in result.json["probabilities"]
        ]


def test_the_strongest_reasons_and_the_rest_add_up_to_the_score(folder, cli):
    model = rosenblatt.train("breast-cancer", out="m.json")
    written = pl.read_csv(cli("predict", "m.json", "breast-cancer", "--explain").out.encode())
    parts = written.select("share 1", "share 2", "share 3", "other columns", "(bias)").sum_horizontal()
    for total in (parts, written["score"]):
        assert total.to_numpy() == pytest.approx(model.decision_function("breast-cancer"))
    strongest = [
        max(list(row)[:-1], key=lambda name: abs(row[name])) for row in model.explain("breast-cancer")
    ]
    assert written["reason 1"].to_list() == strongest


def test_reasons_stay_text_and_kept_columns_keep_their_place(folder, cli):
    Path("t.csv").write_text("=x,score,y\n" + "".join(f"{n},{n % 2},{'ab'[n > 9]}\n" for n in range(20)))
    cli("train", "t.csv", "--out", "m.json")
    written = pl.read_csv(cli("predict", "m.json", "t.csv", "--explain", "--keep", "score").out.encode())
    assert written.columns[:3] == ["input score", "prediction", "score"]
    assert written["reason 1"][0] == "'=x"


@pytest.mark.parametrize("flags", ["--probabilities", "--threshold 0.5"])
def test_a_neuron_says_that_it_has_no_probabilities(and_gate, cli, flags):
    result = cli("predict", "and.json", "and.csv", *flags.split())
    assert (result.code, result.out) == (2, "")
    assert "The textbook neuron has no probabilities" in result.err


@pytest.mark.parametrize("command", ["predict", "evaluate"])
def test_warnings_reach_the_json(shop, cli, command):
    shop.with_columns(pl.col("colour").replace("red", "green")).write_csv("new.csv")
    result = cli(command, "m.json", "new.csv", "--json")
    assert "green" in result.json["warnings"][0]
    assert all(warning in result.err and "Read 90" not in warning for warning in result.json["warnings"])
