"""A column that gives the label away is named, and a table that is simply easy is left alone."""

import warnings

import numpy as np
import pytest

import rosenblatt
from rosenblatt.read.samples import sample

RANDOM = np.random.default_rng(0)
MOOD, NOISE, AMOUNT = RANDOM.choice(["bad", "good", "ok"], 300), RANDOM.normal(size=300), RANDOM.random(300)
BAD = MOOD == "bad"


def leaks(data, label=None, **options):
    with warnings.catch_warnings(record=True, action="always") as found:
        rosenblatt.train(data, label, **options)
    return [str(one.message) for one in found if "gives the label away" in str(one.message)]


@pytest.mark.parametrize(
    "column",
    [
        np.where(BAD, RANDOM.choice(["late", "lost", "rude"], 300), ""),
        np.where(BAD, RANDOM.choice(["late", "lost"], 300), RANDOM.choice(["none", "praise"], 300)),
        np.where(BAD, 1 + AMOUNT, 0),
        np.where(BAD, AMOUNT, np.nan),
    ],
    ids=["category or gap", "categories", "amount or 0", "amount or gap"],
)
def test_a_column_that_gives_one_class_away_is_named_with_it(column):
    (warning,) = leaks({"complaint": column, "x": NOISE, "mood": MOOD})
    assert "'complaint' gives the label away for 'bad':" in warning


def test_two_leaks_do_not_excuse_each_other():
    assert len(leaks({"a": 9 * BAD + AMOUNT, "b": 9 * BAD - AMOUNT**2, "x": NOISE, "y": BAD})) == 2


def test_a_leak_is_found_beside_text():
    words = [" ".join(f"w{n}" for n in row) for row in np.random.default_rng(0).integers(400, size=(300, 8))]
    assert len(leaks({"a": 9 * BAD + AMOUNT, "note": words, "y": BAD})) == 1


def test_a_leak_of_many_small_classes_is_found():
    y = np.arange(300) % 50
    (warning,) = leaks({"shelf": [f"s{k}" for k in y], "x": NOISE, "y": y})
    assert "nearly every row's class" in warning


def test_a_copy_of_the_label_is_named_even_in_an_easy_table():
    iris = sample("iris")
    (warning,) = leaks(iris.with_columns(kind=iris["species"]), "species", classes="setosa,versicolor")
    assert "'kind'" in warning


@pytest.mark.parametrize(
    ("data", "options"),
    [
        ("gaussians", {}),
        ("iris", {}),
        ("iris", {"features": [2, 3]}),
        ("iris", {"classes": "setosa"}),
        ("iris", {"classes": "setosa,versicolor"}),
        ("iris", {"classes": "setosa,virginica"}),
    ],
    ids=str,
)
def test_an_easy_table_raises_no_alarm(data, options):
    assert [found for seed in range(12) for found in leaks(data, seed=seed, **options)] == []
