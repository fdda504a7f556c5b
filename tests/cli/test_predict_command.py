"""`rosenblatt predict`."""

import csv
from pathlib import Path

import pytest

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
