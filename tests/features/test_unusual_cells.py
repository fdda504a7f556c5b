"""Unseen categories, missing dates and outliers, in a batch, in one row and in an exported file."""

import json
import runpy
import warnings
from datetime import datetime, timedelta
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from tables import sized

import rosenblatt
from rosenblatt.base.limits import Sizes
from rosenblatt.features.columns.outliers import without_outliers

pytestmark = [pytest.mark.filterwarnings("ignore::UserWarning"), pytest.mark.usefixtures("folder")]


def assert_all_forms_agree(model, rows):
    model.save("m.json")
    model.export("scorer.py")
    batch = model.predict_proba(rows)
    for one in (
        rosenblatt.load("m.json").predict_proba_one,
        runpy.run_path("scorer.py")["predict_proba_one"],
    ):
        np.testing.assert_allclose([list(one(row).values()) for row in rows], batch, atol=1e-5)


def shops(levels=2, rows=600):
    random = np.random.default_rng(0)
    level, x = np.minimum(random.geometric(1.5 / levels, rows), levels), random.normal(size=rows)
    y = x + level % 2 + random.logistic(size=rows) > 3
    return pd.DataFrame({"shop": [f"shop {k}" for k in level], "x": x, "y": y})


@pytest.mark.parametrize("levels", [2, 60])  # dense, and sparse
@pytest.mark.parametrize("cell", [None, "a new shop"])
def test_an_unknown_category_scores_the_mean_of_the_training_rows(levels, cell):
    table, row = shops(levels), {"shop": cell, "x": 0.5}
    model = rosenblatt.train(table, "y", categorical=["shop"], holdout=0)
    mean = model.decision_function(table.assign(x=0.5)).mean()
    assert model.decision_function([row])[0] == pytest.approx(mean, abs=1e-4)
    assert model.explain([row])[0]["shop"] == pytest.approx(0, abs=1e-5)
    assert model.pipeline.layers(centred=True)["weights"].by_name()[True]["shop = (any other)"] == 0
    assert_all_forms_agree(model, [row, {"shop": "shop 1", "x": 0.5}])


def test_the_average_of_many_values_is_sparse(encoded):
    table = shops().assign(shop=["head office"] * 200 + [f"shop {k}" for k in range(200)] * 2)
    model, rows = rosenblatt.train(table, "y", categorical=["shop"], holdout=0), [{"shop": "new", "x": 1.0}]
    assert encoded(model, rows).nnz == 2
    assert_all_forms_agree(model, rows)


@pytest.mark.parametrize(("gaps", "has_feature"), [(5, False), (6, True)])
def test_a_gap_is_a_category_only_if_it_is_common(gaps, has_feature):
    table = shops()
    table.loc[: gaps - 1, "shop"] = None
    assert ("shop = (missing)" in rosenblatt.train(table, "y", holdout=0).weights()[True]) == has_feature
    model = rosenblatt.train(table[300:], "y", holdout=0).partial_fit(table[:300])
    assert ("shop = (missing)" in model.weights()[True]) == has_feature


def test_a_new_category_is_learnt_from_the_average():
    model, row = rosenblatt.train(shops(), "y", holdout=0), {"shop": "new", "x": 0.0}
    before = model.predict_proba_one(row)[True]
    model.partial_fit([row | {"y": False}])
    assert before - 0.05 < model.predict_proba_one(row)[True] <= before + 0.001


def test_a_model_that_does_not_say_so_counts_an_unknown_category_for_nothing():
    rosenblatt.train(shops(), "y").save("old.json")
    saved = json.loads(Path("old.json").read_text())
    del saved["columns"][0]["averages_unknown"]
    Path("old.json").write_text(json.dumps(saved))
    model, rows = rosenblatt.load("old.json"), [{"shop": "new", "x": 0.0}]
    with pytest.warns(UserWarning, match="counted for nothing"):
        assert model.decision_function(rows)[0] == pytest.approx(model.weights()[True]["(bias)"], abs=1e-5)
    assert_all_forms_agree(model, rows)


def office(days=5):
    """From a Monday, every ten minutes."""
    times = pd.Series(pd.date_range("2024-03-04", periods=144 * days, freq="10min"))
    return pd.DataFrame(
        {"when": times.astype(str), "x": np.arange(len(times)) % 7, "y": times.dt.hour // 8 == 1}
    )


def test_a_timestamp_gives_its_hour():
    model = rosenblatt.train(office(), "y")
    assert model.training["test_accuracy"] == 1
    assert ":00-" in str(model).split("What matters")[1].splitlines()[1]
    times = ["07:59:59", "08:00:00", "15:59:59", "16:00:00"]
    rows = [{"when": f"2024-03-06 {time}", "x": 3} for time in times]
    assert model.predict(rows).tolist() == [False, True, True, False]
    assert_all_forms_agree(model, rows)


def test_every_full_hour_begins_its_own_feature(encoded):
    model = rosenblatt.train(office(), "y")
    times = [datetime(1931, 1, 1) + timedelta(hours=1001 * k) for k in range(1000)]
    X = encoded(model, {"when": times, "x": [0] * len(times)})
    assert X[:, 8:32].toarray().argmax(axis=1).tolist() == [time.hour for time in times]


@pytest.mark.parametrize(("days", "has_hours"), [(7, False), (70, True)])
def test_an_hour_that_tells_nothing_is_kept_only_in_a_large_table(days, has_hours):
    table = office(days)
    table["y"] = np.random.default_rng(0).permutation(table["y"])
    assert ("when = 09:00-09:59" in rosenblatt.train(table, "y", holdout=0).weights()[True]) == has_hours


def test_dates_with_no_time_have_no_hours():
    table = office().assign(when=pd.date_range("2020-01-01", periods=720).astype(str))
    assert len(rosenblatt.train(table, "y").weights()[True]) == 1 + 7 + 1 + 1


def test_a_missing_date_and_an_unseen_weekday_count_as_the_average():
    table = office()
    model = rosenblatt.train(table, "y", holdout=0)
    rows = [{"when": None, "x": 3}, {"when": "2024-03-09 12:00:00", "x": 3}]  # a Saturday
    mean = model.decision_function(table.assign(x=3)).mean()
    assert model.decision_function(rows)[0] == pytest.approx(mean, abs=1e-4)
    printed = model.pipeline.layers(centred=True)["weights"].by_name()[True]
    days = (datetime(2024, 3, 9, 12) - datetime(1970, 1, 1)) / timedelta(1)
    terms = {
        "when (days since 1970)": days,
        "when = Saturday": 1,
        "when = 12:00-12:59": 1,
        "x": 3,
        "(bias)": 1,
    }
    by_hand = sum(printed[name] * value for name, value in terms.items())
    assert printed["when = Saturday"] == 0
    assert model.decision_function(rows)[1] == pytest.approx(by_hand, abs=1e-4)
    assert_all_forms_agree(model, rows)
    model.partial_fit(office(7).assign(y=True))
    assert model.weights()[True]["when = Saturday"] > 0


def patients(rows, seed=0):
    random = np.random.default_rng(seed)
    age, z = random.normal(45, 12, rows).round(), random.normal(size=rows)
    return pd.DataFrame({"age": age, "z": z, "y": (age - 45) / 3 + z + random.logistic(size=rows) > 0})


@pytest.mark.parametrize("rows", [100, 500])
@pytest.mark.parametrize(
    "cells", [[9999], [400], [-999], [1e30], [1e308, -1e308], [9999, 999, -999]], ids=str
)
def test_wild_cells_cost_little_and_are_named(rows, cells):
    table, new = patients(rows), patients(4000, seed=1)
    clean = rosenblatt.train(table, "y", holdout=0).evaluate(new).accuracy
    # Each goes in a row of the class that it misleads about.
    places = [table.index[table["y"] == (cell < 0)][k] for k, cell in enumerate(cells)]
    table.loc[places, "age"] = cells
    table.to_csv("t.csv", index=False)
    with pytest.warns(UserWarning, match=rf"'age': {len(cells)} extreme .*; lines? {min(places) + 2}\b"):
        model = rosenblatt.train("t.csv", "y", holdout=0)
    assert model.evaluate(new).accuracy >= clean - 0.02


def test_a_wild_cell_is_named_whether_or_not_it_is_held_out():
    table = patients(100)
    table.loc[7, "age"] = 9999
    for seed in range(6):
        with pytest.warns(UserWarning, match="1 extreme value"):
            rosenblatt.train(table, "y", holdout=0.5, seed=seed)


def test_a_wild_cell_that_a_streams_sample_misses_is_clipped():
    table = patients(5000)
    table.loc[4321, "age"] = -1e30
    table.to_csv("t.csv", index=False)
    with pytest.warns(UserWarning, match="extreme value .* line 4323"):
        model = sized(rosenblatt.train)(
            "t.csv", "y", stream=True, holdout=0, sizes=Sizes(20_000, sample_rows=100)
        )
    assert model.evaluate(patients(4000, seed=1)).accuracy > 0.85


def test_the_printed_weights_say_where_they_stop(cli):
    table, rows = patients(500), [{"age": age, "z": 0.0} for age in (1e6, 50, -1000)]
    table.loc[0, "age"] = 9999
    model = rosenblatt.train(table, "y")
    (low, high), weights = model.summary()["limits"]["age"], model.weights()[True]
    assert low is None
    assert table["age"][1:].max() < high < 400
    by_hand = [weights["age"] * min(row["age"], high) + weights["(bias)"] for row in rows]
    with pytest.warns(UserWarning, match=f"1 extreme value counted as {high:g} "):
        assert model.decision_function(rows).tolist() == pytest.approx(by_hand, rel=1e-5)
    assert_all_forms_agree(model, rows)
    assert f"age, at most {high:g} " in cli("inspect", "m.json").out
    with pytest.raises(rosenblatt.InputError, match="infinite"):
        model.predict([{"age": np.inf, "z": 0.0}])


def test_an_ordinary_column_is_never_clipped():
    with warnings.catch_warnings(action="error"):
        assert "limits" not in rosenblatt.train(patients(500), "y").summary()


def test_long_tails_and_sparse_columns_have_no_outliers():
    random = np.random.default_rng(0)
    gains = np.concatenate([np.zeros(30_000), random.uniform(100, 41_000, 2500), np.full(159, 99_999)])
    for values in (gains, random.exponential(size=1000), np.repeat([0.0, 1], [998, 2]), 1.5 ** np.arange(50)):
        assert len(without_outliers(np.sort(values))) == len(values)


def test_outliers_can_still_mark_a_rare_class():
    random, fraud = np.random.default_rng(0), np.arange(2000) % 200 == 0
    amount = np.where(fraud, random.uniform(2000, 9000, 2000), random.gamma(3, 30, 2000))
    assert rosenblatt.train({"amount": amount, "y": fraud}, holdout=0).training["train_accuracy"] == 1
