"""`rosenblatt train`."""

from pathlib import Path

import pytest
import xlsxwriter


def test_a_neuron_reads_true_and_false_as_one_and_zero(folder, cli):
    Path("words.csv").write_text("x1,x2,y\nFALSE,FALSE,0\nFALSE,TRUE,0\ntrue,False,0\nTRUE,1,1\n")
    cli("train", "words.csv", "--model", "neuron", "--out", "m.json")
    assert cli("inspect", "m.json", "--json").json["weights"] == {"1": {"x1": 2, "x2": 1, "(bias)": -3}}


def test_a_holdout_of_no_rows_is_reported(and_gate, cli):
    assert "Nothing was tested" in cli("train", "and.csv", "--holdout", 0.01).err


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "label", "rows"),
    [
        ("iris.data", None, 150),
        ("sonar.csv", None, 208),
        ("wdbc.data", "2", 569),
        ("penguins.csv", "species", 344),
        ("titanic.csv", "Survived", 891),
        ("winequality-red.csv", None, 1599),
        ("adult.data", None, 32561),
        ("adult.test", None, 16281),
        ("SMSSpamCollection", "1", 5574),
        ("hokkaido_2018zitensyatou.csv", "施錠関係", 3977),
        ("Raisin_Dataset.xlsx", None, 900),
        ("libsvm/heart_scale", None, 270),
        ("libsvm/a9a", None, 32561),
        ("libsvm/a9a.t", None, 16281),
        ("20news/train.jsonl.xz", "label", 11314),
        ("20news/test.jsonl.xz", "label", 7532),
    ],
)
def test_public_tables_train_as_they_are(public_data, cli, name, label, rows):
    assert (
        cli("train", public_data / name, "--json", *(["--label", label] if label else [])).json["rows"]
        == rows
    )


@pytest.mark.parametrize(
    ("flags", "expected"),
    [
        (
            "--kernel poly --degree 2 --gamma 0.25 --coef0 3",
            {"kernel": "poly", "degree": 2, "gamma": 0.25, "coef0": 3},
        ),
        ("--kernel linear --combine vote", {"kernel": "linear", "voted": True}),
        ("", {"kernel": "rbf", "degree": 3, "coef0": 1, "voted": False}),
    ],
)
def test_the_kernels_flags_reach_the_model(folder, cli, flags, expected):
    trained = cli("train", "circles", "--model", "kernel", *flags.split(), "--out", "m.json", "--json").json
    assert expected.items() <= cli("inspect", "m.json", "--json").json.items()
    assert (trained["train_accuracy"] > 0.9) == (expected["kernel"] != "linear")


def test_sheet_picks_the_sheet_in_every_command(folder, cli):
    with xlsxwriter.Workbook("book.xlsx") as book:
        for name, labels in {"first": "abab", "二枚目": "aaabbb"}.items():
            sheet = book.add_worksheet(name)
            sheet.write_column(0, 0, ["width", *(1.5 * n for n in range(len(labels)))])
            sheet.write_column(0, 1, ["kind", *labels])
    second = ["book.xlsx", "--sheet", "二枚目", "--json"]
    assert cli("train", "book.xlsx", "--json").json["rows"] == 4
    assert cli("train", *second, "--out", "m.json").json["rows"] == 6
    assert cli("predict", "m.json", *second).json["predictions"] == list("aaabbb")
    assert cli("evaluate", "m.json", *second).json["accuracy"] == 1
    assert cli("separable", *second).json["separable"]
    missing = cli("train", "book.xlsx", "--sheet", "third")
    assert missing.code == 2
    assert "'二枚目'" in missing.err


@pytest.mark.slow
def test_learning_on_reports_the_old_model_and_may_replace_it(folder, cli):
    cli("train", "iris", "--out", "m.json")
    expected = cli("evaluate", "m.json", "iris", "--json").json["accuracy"]
    assert f"Accuracy before    {expected:.1%}" in cli("train", "iris", "--from", "m.json").out
    found = cli("train", "iris", "--from", "m.json", "--out", "m.json", "--stream", "--json").json
    assert (found["accuracy_before"], found["rows_learnt"]) == (expected, 270)
    assert cli("inspect", "m.json", "--json").json["training"]["rows_learnt"] == 270
