"""Saving a model, and using it on other tables."""

import csv
import json
import subprocess
import sys
from datetime import date
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from sklearn import metrics

import rosenblatt

MODELS = Path(__file__).parents[1] / "models"


@pytest.fixture
def shop(tmp_path, monkeypatch, cli):
    """shop.csv and its model, m.json, in the current folder."""
    monkeypatch.chdir(tmp_path)
    random = np.random.default_rng(0)
    year, price, colour = (
        random.integers(1990, 2025, 90),
        random.normal(5e5, 1e5, 90),
        random.choice(["red", "blue"], 90),
    )
    score = (year - 2007) / 10 + (price - 5e5) / 1e5 + (colour == "red") + random.normal(size=90)
    sold = np.array(["slow", "soon", "fast"])[np.digitize(score, [0, 1])]
    frame = pl.DataFrame({"year": year, "price": price.round(), "colour": colour, "sold": sold})
    frame.write_csv("shop.csv")
    assert cli("train", "shop.csv", "--out", "m.json").code == 0
    return frame


def predictions(cli, path="shop.csv"):
    return cli("predict", "m.json", path, "--json").json["predictions"]


@pytest.mark.parametrize(
    "data", ["v1-table.csv", "v1-sparse.svm", "v1-neuron.csv", "v1-network.csv", "v1-kernel.csv"]
)
def test_files_of_earlier_versions_predict_as_they_did(data):
    path = MODELS / data
    expected = path.with_suffix(".expected").read_text(encoding="utf-8").split()
    assert rosenblatt.load(path.with_suffix(".json")).predict(path).tolist() == expected


@pytest.mark.parametrize("data", ["v1-table.csv", "v1-sparse.svm"])
def test_a_reloaded_model_is_the_same(tmp_path, data):
    model = rosenblatt.train(MODELS / data)
    model.save(tmp_path / "m.json")
    again = rosenblatt.load(tmp_path / "m.json")
    assert (again.encoder, again.weights()) == (model.encoder, model.weights())
    assert again.predict(MODELS / data).tolist() == model.predict(MODELS / data).tolist()


def test_features_whose_names_clash_are_kept_apart(tmp_path):
    data = {"(bias)": [1, 2, 3, 4], "c": ["(missing)", None] * 2, "y": [0, 1] * 2}
    rosenblatt.train(data).save(tmp_path / "m.json")
    assert len(rosenblatt.load(tmp_path / "m.json").weights()[1]) == 4


def test_python_saves_the_same_file_as_the_command(shop):
    rosenblatt.train("shop.csv").save("python.json")
    assert Path("python.json").read_bytes() == Path("m.json").read_bytes()
    saved = json.loads(Path("m.json").read_bytes())
    assert (saved["version"], saved["classes"]) == (1, ["fast", "slow", "soon"])
    assert saved["features"] == ["year", "price", "colour = blue", "colour = red"]


def test_inspected_weights_give_the_predictions(shop, cli):
    weights = cli("inspect", "m.json", "--json").json["weights"]
    exact = np.array([list(neuron.values()) for neuron in weights.values()]).T
    lines = cli("inspect", "m.json").out.replace("−", "-").splitlines()[-5:]
    printed = np.array([line.split()[-3:] for line in lines], dtype=float)
    X = np.c_[shop["year"], shop["price"], shop["colour"] == "blue", shop["colour"] == "red", np.ones(90)]
    for matrix in (exact, printed):
        assert np.array(list(weights))[(X @ matrix).argmax(axis=1)].tolist() == predictions(cli)


def test_a_date_is_weighed_in_days_since_1970():
    days = [date(2024, 1, day) for day in range(1, 29)]
    model = rosenblatt.train({"when": days, "y": [day.day > 14 for day in days]})
    weight, bias = model.weights()[True].values()
    assert 13 < -bias / weight - (date(2023, 12, 31) - date(1970, 1, 1)).days < 16


@pytest.mark.parametrize("rows", [90, 1])
@pytest.mark.parametrize(
    ("change", "header"),
    [
        (lambda frame: frame.select(frame.columns[::-1]), True),
        (lambda frame: frame.drop("sold").with_columns(extra=pl.lit("x")).with_row_index(), True),
        (lambda frame: frame.rename(str.upper), True),
        (lambda frame: frame, False),
        (lambda frame: frame.drop("sold"), False),
    ],
)
def test_columns_are_matched_by_name_or_else_by_place(shop, cli, change, header, rows):
    change(shop.head(rows)).write_csv("new.csv", include_header=header)
    assert predictions(cli, "new.csv") == predictions(cli)[:rows]


def test_an_unseen_category_adds_nothing(shop):
    model = rosenblatt.load("m.json")
    scores = [
        w["year"] * shop["year"] + w["price"] * shop["price"] + w["(bias)"] for w in model.weights().values()
    ]
    predicted = model.predict(shop.with_columns(colour=pl.lit("green")))
    assert predicted.tolist() == [model.classes[place] for place in np.argmax(scores, axis=0)]


def test_a_missing_column_is_named(shop):
    with pytest.raises(rosenblatt.InputError, match=r"missing column 'price'.*'prices'"):
        rosenblatt.load("m.json").predict(shop.rename({"price": "prices"}))


def test_a_feature_is_never_scored_as_the_label():
    model = rosenblatt.train([[0, 0, 5], [1, 1, 6]], label=1)
    with pytest.raises(rosenblatt.InputError, match="label column"):
        model.evaluate([[0, 5], [1, 6]])


def test_evaluate_agrees_with_scikit_learn(shop, cli):
    found, pair = cli("evaluate", "m.json", "shop.csv", "--json").json, (shop["sold"], predictions(cli))
    assert found["accuracy"] == metrics.accuracy_score(*pair)
    assert found["baseline"] == shop["sold"].value_counts()["count"].max() / 90
    assert found["confusion"] == metrics.confusion_matrix(*pair).tolist()
    precision = metrics.precision_score(*pair, average=None, zero_division=np.nan)
    np.testing.assert_array_equal(np.array(found["precision"], dtype=float), precision)
    assert found["recall"] == metrics.recall_score(*pair, average=None).tolist()


def test_labels_never_seen_are_reported(shop, cli):
    shop.with_columns(pl.col("sold").replace({"soon": "never", "fast": "fast."})).write_csv("new.csv")
    result = cli("evaluate", "m.json", "new.csv", "--json")
    assert "'never'" in result.err
    assert "'fast.'" in result.err
    assert result.json["unseen_label_rows"] == (shop["sold"] == "soon").sum()
    with pytest.warns(UserWarning, match="never saw"):
        rosenblatt.load("m.json").evaluate("new.csv")


def test_formulas_are_escaped_in_csv_but_numbers_are_not(tmp_path, cli):
    labels, path, model = ["=1+1", "@a", "-x", "+y", "-1", "+1"], tmp_path / "t.csv", tmp_path / "m.json"
    path.write_text("=k,y\n" + "".join(f"=k{n},{label}\n" for n, label in enumerate(labels)) * 4)
    cli("train", path, "--out", model)
    rows = list(csv.reader(cli("predict", model, path, "--keep", "=k").out.splitlines()))
    assert [row[1] for row in rows[1:7]] == ["'=1+1", "'@a", "'-x", "'+y", "-1", "+1"]
    assert all(row[0].startswith("'=k") for row in rows)
    assert cli("predict", model, path, "--json").json["predictions"][:6] == labels


def test_training_does_not_import_scikit_learn(shop):
    code = "import atexit, sys; atexit.register(lambda: print('sklearn' in sys.modules))\n"
    code += "from rosenblatt.cli import main; main(['train', 'shop.csv', '--drop', 'colour'])"
    result = subprocess.run([sys.executable, "-c", code], capture_output=True, check=True)
    assert result.stdout.split()[-1] == b"False"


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
