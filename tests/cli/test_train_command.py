"""`rosenblatt train`."""

from pathlib import Path

import pytest


def test_a_neuron_reads_true_and_false_as_one_and_zero(folder, cli):
    Path("words.csv").write_text("x1,x2,y\nFALSE,FALSE,0\nFALSE,TRUE,0\ntrue,False,0\nTRUE,1,1\n")
    cli("train", "words.csv", "--model", "neuron", "--out", "m.json")
    assert cli("inspect", "m.json", "--json").json["weights"] == {"1": {"x1": 2, "x2": 1, "(bias)": -3}}


def test_a_holdout_of_no_rows_is_reported(and_gate, cli):
    assert "Nothing was tested" in cli("train", "and.csv", "--holdout", 0.01).err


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
