"""Small tables, new messages and ordinary slips."""

import os
import subprocess
import sys
from importlib.metadata import version
from pathlib import Path

import pandas as pd
import pytest

import rosenblatt

AND = "x1,x2,y\n0,0,0\n0,1,0\n1,0,0\n1,1,1\n"
MESSAGES = "".join(
    f"spam\twin a free prize now number {n}\nham\tsee you at home tonight at {n}\n" for n in range(30)
)


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch, cli):
    monkeypatch.chdir(tmp_path)
    Path("and.csv").write_text(AND)
    assert cli("train", "and.csv", "--model", "neuron", "--out", "and.json").code == 0


@pytest.mark.parametrize("header", [False, True])
@pytest.mark.parametrize("count", [1, 3])
def test_every_line_of_bare_text_gets_a_prediction(cli, header, count):
    lines = ["win a free prize", "see you at home tonight", "prize"][:count]
    Path("old.txt").write_text("kind\tmessage\n" * header + MESSAGES)
    Path("new.txt").write_text("message\n" * header + "\n".join(lines))
    cli("train", "old.txt", "--label", 1, "--out", "m.json")
    assert (
        cli("predict", "m.json", "new.txt", "--json").json["predictions"] == ["spam", "ham", "spam"][:count]
    )
    assert cli("evaluate", "m.json", "old.txt", "--json").json["accuracy"] == 1


def test_a_headerless_model_takes_no_row_of_words_for_a_header(cli):
    Path("old.csv").write_text("red,round,apple\nyellow,long,banana\n" * 5)
    Path("new.csv").write_text("yellow,long\nred,round\n")
    cli("train", "old.csv", "--out", "m.json")
    assert cli("predict", "m.json", "new.csv", "--json").json["predictions"] == ["banana", "apple"]


def test_a_neuron_reads_true_and_false_as_one_and_zero(cli):
    Path("words.csv").write_text("x1,x2,y\nFALSE,FALSE,0\nFALSE,TRUE,0\ntrue,False,0\nTRUE,1,1\n")
    cli("train", "words.csv", "--model", "neuron", "--out", "m.json")
    assert cli("inspect", "m.json", "--json").json["weights"] == {"1": {"x1": 2, "x2": 1, "(bias)": -3}}


@pytest.mark.parametrize("comma", ",，、")
def test_columns_are_listed_with_any_comma(cli, comma):
    assert cli("predict", "and.json", "and.csv", "--keep", f"x2{comma}x1").out.startswith("x2,x1,prediction")


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("train iris --out and.csv", "writes JSON"),
        ("sample iris --out and.json", "writes CSV"),
        ("predict and.json and.csv --out answers.xlsx", "writes CSV"),
        ("predict and.json and.csv --keep x1 --json", "cannot go with --json"),
        ("predict and.json gap.csv", "line 2, column 'x1': an empty cell"),
        ("train and.csv --model neuron --epochs 1 --max-steps 99", "not both"),
        ("train and.csv --test missing.csv", "no such file"),
        ("train - --test -", "only once"),
    ],
)
def test_a_slip_is_refused_before_any_work(cli, command, cause):
    Path("gap.csv").write_text("x1,x2\n,1\n")
    before = {path: path.read_bytes() for path in Path().iterdir()}
    result = cli(*command.split())
    assert (result.code, result.out) == (2, "")
    assert result.err.startswith("Error")
    assert cause in result.err
    assert {path: path.read_bytes() for path in Path().iterdir()} == before


def test_a_holdout_of_no_rows_is_reported(cli):
    assert "Nothing was tested" in cli("train", "and.csv", "--holdout", 0.01).err


def test_version(cli):
    assert cli("--version").out == f"rosenblatt {version('rosenblatt')}\n"


@pytest.mark.parametrize("form", [dict, pd.Series])
def test_one_named_row_is_predicted(form):
    model = rosenblatt.load("and.json")
    assert model.predict(form({"x2": 1, "x1": 1})).tolist() == ["1"]
    assert model.predict(form({"x1": "10", "x2": "-50"})).tolist() == ["0"]


def test_a_number_that_names_a_column_means_that_column():
    frame = pd.DataFrame([[0, 0, "no"], [0, 1, "no"], [1, 0, "no"], [1, 1, "yes"]])
    assert rosenblatt.train(frame, label=2).classes == ["no", "yes"]
    assert list(rosenblatt.train(frame, label=2, features=None, drop=0).weights()["yes"]) == ["1", "(bias)"]


@pytest.mark.parametrize(
    "slip", [{"label": [0, 0, 0, 1]}, {"epochs": 2.5}, {"holdout": "0.2"}, {"seed": None}]
)
def test_a_wrong_type_is_an_input_error(slip):
    with pytest.raises(rosenblatt.InputError):
        rosenblatt.train("and.csv", **slip)


def test_a_comma_does_not_cost_a_text_its_first_half(cli):
    Path("old.txt").write_text(MESSAGES)
    Path("new.txt").write_text("win a free prize now, tonight\n")
    cli("train", "old.txt", "--label", 1, "--out", "m.json")
    assert "--delimiter tab" in cli("predict", "m.json", "new.txt").err
    assert cli("predict", "m.json", "new.txt", "--delimiter", "tab").out == "prediction\nspam\n"


@pytest.mark.parametrize("encoding", ["cp932", "ascii"])
def test_an_equation_is_readable_in_a_narrow_encoding(encoding):
    command = [sys.executable, "-m", "rosenblatt", "gate", "and"]
    run = subprocess.run(
        command, capture_output=True, check=True, env=os.environ | {"PYTHONIOENCODING": encoding}
    )
    assert b"2*x1 + 1*x2 >= 3" in run.stdout
    assert b"\\u" not in run.stdout
