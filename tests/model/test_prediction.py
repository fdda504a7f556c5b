"""Using a model on other tables."""

import numpy as np
import pandas as pd
import polars as pl
import pytest

import rosenblatt


@pytest.mark.parametrize("form", [dict, pd.Series])
def test_one_named_row_is_predicted(and_gate, form):
    model = rosenblatt.load("and.json")
    assert model.predict(form({"x2": 1, "x1": 1})).tolist() == [1]
    assert model.predict(form({"x1": "10", "x2": "-50"})).tolist() == [0]


def predictions(cli, path="shop.csv"):
    return cli("predict", "m.json", path, "--json").json["predictions"]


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


def test_an_unseen_category_counts_as_the_average(shop):
    model = rosenblatt.load("m.json")
    red = (shop["colour"] == "red").mean()
    scores = [
        w["year"] * shop["year"] + w["price"] * shop["price"] + w["(bias)"]
        + w["colour = red"] * red + w["colour = blue"] * (1 - red)
        for w in model.weights().values()
    ]  # fmt: skip
    predicted = model.predict(shop.with_columns(colour=pl.lit("green")))
    assert predicted.tolist() == [model.classes[place] for place in np.argmax(scores, axis=0)]


def test_a_missing_column_is_named(shop):
    with pytest.raises(rosenblatt.InputError, match=r"missing column 'price'.*'prices'"):
        rosenblatt.load("m.json").predict(shop.rename({"price": "prices"}))


def test_a_feature_is_never_scored_as_the_label():
    model = rosenblatt.train([[0, 0, 5], [1, 1, 6]], label=1)
    with pytest.raises(rosenblatt.InputError, match="label column"):
        model.evaluate([[0, 5], [1, 6]])
