"""The report, as Python shows it: its statements are checked against what the model does."""

import pickle
import re
import warnings
from html import escape
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from tables import MODELS

import rosenblatt

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


@pytest.fixture
def customers():
    random = np.random.default_rng(0)
    spent, plan = random.normal(5000, 1500, 600).round(), random.choice(["basic", "gold"], 600)
    score = (5000 - spent) / 1500 + (plan == "basic") + random.normal(size=600)
    return pl.DataFrame({"spent": spent, "plan": plan, "fate": np.where(score > 1.5, "churned", "stayed")})


@pytest.fixture
def patients():
    """The label is a coin toss for each patient."""
    random, people = np.random.default_rng(0), np.repeat(np.arange(40), 6)
    ill = random.integers(2, size=40)[people]
    return {"patient_id": [f"P{n:03}" for n in people], "pulse": random.normal(size=240), "ill": ill}


def test_python_prints_the_report_of_the_commands(cli, folder, customers):
    customers.write_csv("t.csv")
    model, out = rosenblatt.train("t.csv"), cli("train", "t.csv", "--out", "m.json").out
    assert str(model).split("What to try next")[0] == out.split("What to try next")[0].lstrip()
    assert "`folds=5`" in str(model)
    assert f"{model.evaluate('t.csv')}\n" == cli("evaluate", "m.json", "t.csv").out
    assert str(pickle.loads(pickle.dumps(model))) == str(model)


def test_a_notebook_shows_the_page(folder, customers):
    model = rosenblatt.train(customers, html="t.html", out="m.json")
    scores, loaded = model.evaluate(customers, html="e.html"), rosenblatt.load("m.json")
    assert escape(Path("t.html").read_text("utf-8")) in model._repr_html_()
    assert escape(Path("e.html").read_text("utf-8")) in scores._repr_html_()
    for shown in (str(loaded), loaded._repr_html_(), str(model.test_scores)):
        assert f"{model.test_scores.accuracy:.1%}" in shown


@pytest.mark.parametrize("path", sorted(MODELS.glob("v?-*.json")), ids=lambda path: path.name)
def test_a_model_of_an_earlier_version_has_a_report(path):
    model = rosenblatt.load(path)
    assert f"predicts '{model.label}'" in str(model)
    assert f"predicts '{model.label}'" in model.html()


def test_a_lower_strict_test_stands_beside_the_headline(patients):
    model = rosenblatt.train(patients)
    _, headline, strict, *_ = str(model).splitlines()
    assert "Test accuracy" in headline
    assert f"{model.strict_tests[0].accuracy:.1%}  on values of 'patient_id' that it has not seen" in strict
    assert "group='patient_id'" in strict
    assert not re.search(r"P0\d\d", model.html())


def test_it_says_how_it_was_tested(patients, customers):
    grouped = " ".join(str(rosenblatt.train(patients, group="patient_id")).split())
    assert "the same 'patient_id' stayed on one side" in grouped
    assert "counts the 8 groups" in grouped
    assert "Stricter" not in grouped

    table = customers.with_columns(day=np.arange(600), n=np.arange(600) % 3 + 0.5, spare=np.arange(600) % 7)
    text = str(rosenblatt.train(table, "fate", time="day", weight="n", threshold=0.8, drop="spare"))
    said = ["later ones by 'day'", "weighted by 'n'", "0.8 or more", "class is 'churned'", "choice: spare"]
    assert [words for words in said if words not in text] == []
    assert "at random" not in text
    assert "on 100 rows of another table" in str(rosenblatt.train(customers[100:], test=customers[:100]))


def test_the_effects_are_those_of_the_probabilities(customers):
    model = rosenblatt.train(customers)
    rows = {"spent": [5000, 6000, 5000], "plan": ["gold", "gold", "basic"]}
    stays, churns = model.predict_proba(rows).T
    usual, richer, basic = churns / stays
    divisor = re.search(r"a rise of 1,000 divides the odds of 'churned' by (\S+)", str(model))[1]
    factor = re.search(r"'basic' in place of 'gold' multiplies the odds of 'churned' by (\S+)", str(model))[1]
    assert [float(divisor), float(factor)] == pytest.approx([usual / richer, basic / usual], rel=0.03)


@pytest.mark.parametrize("seed", range(5))
def test_printed_weights_classify_as_the_model_does(seed):
    """Coordinates vary by a ten-thousandth of their size, so the bias must cancel most of the sum."""
    X = np.random.default_rng(seed).normal([139.7, 35.7], 0.01, (90, 2))
    table = {"lon": X[:, 0], "lat": X[:, 1], "y": (X @ [3, 2] > 490.5).astype(int)}
    model = rosenblatt.train(table)
    lines = str(model).replace("−", "-").split(" weight\n")[1].splitlines()[:3]
    *weights, bias = (float(line.split()[-1]) for line in lines)
    assert ((X @ weights + bias > 0) == model.predict(table)).all()


def test_a_constant_answer_has_the_balanced_accuracy_of_guessing():
    model = rosenblatt.train({"x": [1, 2, 11, 12, 21, 22], "y": list("aabbcc")})
    scores = model.evaluate({"x": [1, 1], "y": ["a", "b"]})
    assert re.search(r"Balanced accuracy +50.0% .* guessing gives 50.0%", str(scores))


def test_the_page_repeats_every_warning_but_no_cell(customers):
    table = customers.with_columns(pl.col("spent").cast(pl.String), same=1).select("same", *customers.columns)
    table[7, "spent"], table[9, "fate"] = "call Aiko", None
    with warnings.catch_warnings(record=True, action="always") as given:
        model = rosenblatt.train(table, steps=False)
    assert model.warnings == [str(one.message) for one in given]
    assert "call Aiko" in str(model)
    page = model.html()
    assert "Aiko" not in page
    assert all(words in page for words in ("could not be read", "with no label", "constant: same"))


def test_the_replay_follows_only_where_it_can_teach(folder, customers):
    def has_replay(table, **options):
        rosenblatt.train(table, "fate", html="a.html", **options)
        return 'id="run"' in Path("a.html").read_text("utf-8")

    noted = customers.with_columns(note=pl.format("ring 0900{} or {} today", pl.int_range(600) % 9, "plan"))
    assert has_replay(customers)
    assert not has_replay(noted, text="note")
    assert "0900" not in Path("a.html").read_text("utf-8")
    assert has_replay(noted, text="note", steps=True)
    assert not has_replay(customers, stream=True)
    assert not has_replay(customers, start=rosenblatt.train(customers))


def test_the_page_of_evaluate_replaces_no_input(refused):
    assert "must end in" in refused("evaluate", "m.json", "good.csv", "--html", "good.csv")
