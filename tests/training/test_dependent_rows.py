"""Tests by group, by time and in file order, and weights."""

import warnings
from datetime import date, timedelta

import numpy as np
import polars as pl
import pytest
from sklearn import metrics
from sklearn.model_selection import GroupKFold, StratifiedKFold, TimeSeriesSplit
from tables import SMALL, noisy, sized

import rosenblatt
from rosenblatt import InputError
from rosenblatt.training.fitting import Fitter
from rosenblatt.training.strict import ordered_parts
from rosenblatt.training.validation import dealt_parts

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")
train = sized(rosenblatt.train)


def people(count=40, visits=6, seed=0):
    """Each person has a signature, and a label that is a coin toss."""
    random = np.random.default_rng(seed)
    who = np.repeat(np.arange(count), visits)
    X = random.normal(size=(count, 30))[who] + random.normal(0, 0.2, (len(who), 30))
    ill = random.permutation(count) % 2
    return pl.DataFrame(X).with_columns(patient=pl.Series([f"P{k:05}" for k in who]), ill=ill[who])


def drifting(rows=400, seed=0):
    """The effect of x is reversed in the last fifth of the time."""
    random = np.random.default_rng(seed)
    x, days = random.normal(size=rows), [date(2020, 1, 1) + timedelta(n) for n in range(rows)]
    y = (x > 0) ^ (np.arange(rows) >= 0.8 * rows)
    return pl.DataFrame({"day": days, "x": x, "y": y.astype(int)}).sample(fraction=1, shuffle=True, seed=seed)


def warned(*arguments, **options):
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        model = train(*arguments, **options)
    return model, " ".join(str(warning.message) for warning in caught)


@pytest.mark.parametrize("seed", range(5))
def test_the_folds_in_file_order_are_scikit_learns(seed):
    labels = np.sort(np.arange(3)).tolist() + np.random.default_rng(seed).integers(3, size=60 + seed).tolist()
    theirs = [held.tolist() for _, held in StratifiedKFold(5).split(labels, labels)]
    assert [held.tolist() for _, held in ordered_parts(np.array(labels))] == theirs


def test_the_folds_by_group_are_scikit_learns_where_groups_are_equal():
    groups = np.random.default_rng(0).permutation(np.repeat(np.arange(20), 4))
    theirs = {tuple(held) for _, held in GroupKFold(5).split(groups, groups=groups)}
    assert {tuple(held) for _, held in dealt_parts(groups)} == theirs


def test_the_folds_by_time_are_scikit_learns():
    table = drifting(103).sort("day")
    model = train(table, time="day", folds=4)
    theirs = list(TimeSeriesSplit(4).split(table))
    assert (model.test_predictions["line"] - 1).to_list() == [row for _, held in theirs for row in held]
    assert [(fold.predictions["line"] - 1).to_list() for fold in model.fold_scores] == [
        list(h) for _, h in theirs
    ]


def test_people_in_file_order_are_found_without_their_column():
    model, said = warned(people().drop("patient"))
    assert model.training["test_accuracy"] > 0.85 > 0.7 > model.training["strict_accuracy"]
    assert "other stretches of the file" in said


@pytest.mark.parametrize(("count", "options"), [(40, {}), (40, {"folds": 3}), (1500, {"stream": True})])
def test_shuffled_people_are_found_by_their_column(count, options):
    table = people(count, 10).sample(fraction=1, shuffle=True, seed=0)
    model, said = warned(table, **options)
    assert model.training["strict_accuracy"] < 0.7
    assert "values of 'patient' that it has not seen" in said
    assert "group='patient'" in said


def test_drift_is_found_by_the_date():
    model, said = warned(drifting())
    assert model.training["strict_accuracy"] < 0.3
    assert "time='day'" in said


@pytest.mark.parametrize("rows", [150, 600, 20_000])
@pytest.mark.parametrize("seed", range(3))
def test_independent_rows_raise_no_alarm(rows, seed):
    random = np.random.default_rng(seed)
    table = noisy(rows, 3, seed).with_columns(
        user_id=random.integers(rows // 5, size=rows),
        day=pl.Series(random.integers(19_000, 20_000, rows)).cast(pl.Date),
    )
    model, said = warned(table.sort("label") if seed else table, "label", seed=seed)
    assert {test.by for test in model.strict_tests} == {"order", "group", "time"}
    assert "may not hold" not in said


def test_without_a_random_split_there_is_no_stricter_test():
    for options in {"holdout": 0}, {"group": "patient"}, {"test": people(seed=1)}:
        assert train(people(), **options).training["strict_accuracy"] is None


@pytest.fixture
def fitted_keys(monkeypatch):
    """The keys of the rows that each cross-validation learns from and holds out."""
    seen, fit_fold, cross_validate = [], Fitter.fit_fold, Fitter.cross_validate

    def watched(self, block):
        kept = []
        monkeypatch.setattr(Fitter, "fit_fold", lambda it, rows: kept.append(rows.keys) or fit_fold(it, rows))
        folds = cross_validate(self, block)
        for keys, fold in zip(kept, folds, strict=True):
            seen.append((keys, block.keys[np.isin(block.X[:, 0], fold.X[:, 0])]))
        return folds

    monkeypatch.setattr(Fitter, "cross_validate", watched)
    return seen


@pytest.mark.parametrize("options", [{}, {"folds": 4}, {"model": "auto"}, {"stream": True, "sizes": SMALL}])
def test_a_group_is_never_on_both_sides_of_any_split(options, fitted_keys):
    table = people().sample(fraction=1, shuffle=True, seed=0)
    model = train(
        table, group="patient", predictions=None if "stream" not in options else "/dev/null", **options
    )
    assert "patient" not in model.pipeline.schema.notations
    for scores in model.fold_scores or [model.test_scores]:
        visits = table["patient"][scores.predictions["line"] - 1].value_counts()["count"]
        assert visits.unique().to_list() == [6]
        assert len(visits) == scores.groups == (10 if "folds" in options else 8)
    assert fitted_keys
    assert not any(set(kept) & set(held) for kept, held in fitted_keys)
    low, high = model.test_scores.interval
    assert low < 0.5 < high
    assert model.test_scores.effective_rows == pytest.approx(model.test_scores.groups)
    assert model.evaluate(table).groups == 40


def test_by_time_only_earlier_rows_are_learnt_from(fitted_keys):
    table = drifting().select("x", "day", "y")
    model = train(table, time="day", drop="day")
    assert sorted(table["day"][model.test_predictions["line"] - 1]) == sorted(table["day"])[-80:]
    assert model.training["test_accuracy"] < 0.1
    assert len(fitted_keys) == 5
    assert all(kept.min() > held.max() for kept, held in fitted_keys)


def counted(rows, seed=0):
    return noisy(rows, seed=seed).with_columns(n=np.random.default_rng(seed).integers(0, 5, rows))


@pytest.mark.parametrize("rows", [12, 300])
@pytest.mark.parametrize("options", [{}, {"folds": 3}, {"model": "kernel"}, {"model": "neuron", "epochs": 3}])
def test_counts_give_the_model_and_the_measures_of_repeated_rows(rows, options):
    table = counted(rows)
    repeated = table[np.repeat(np.arange(rows), table["n"])].drop("n")
    ours, theirs = train(table, weight="n", **options), train(repeated, **options)
    assert ours.training | {"rows": 0} == theirs.training | {"rows": 0}
    assert ours.training["rows"] == (table["n"] > 0).sum()
    assert ours.decision_function(table).tolist() == theirs.decision_function(table).tolist()
    weighted, plain = ours.evaluate(table), theirs.evaluate(repeated)
    assert (weighted.confusion.tolist(), weighted.interval) == (plain.confusion.tolist(), plain.interval)
    assert (weighted.auc, weighted.log_loss) == pytest.approx((plain.auc, plain.log_loss))


@pytest.mark.parametrize("model", ["perceptron", "kernel", "network"])
def test_weights_decide_which_rows_are_believed(model):
    good, bad = noisy(400), noisy(600, seed=1).with_columns(label=1 - pl.col("label"))
    table = pl.concat([good.with_columns(w=2.5), bad.with_columns(w=0.001)]).sample(
        fraction=1, shuffle=True, seed=0
    )
    trained = train(table, "label", weight="w", model=model)
    assert trained.evaluate(noisy(500, seed=2)).accuracy > 0.8
    tested, scores = trained.test_predictions, trained.test_scores
    truth, weights, chances = tested["true"], table["w"][tested["line"] - 1], tested["probability 1"]
    assert scores.accuracy == pytest.approx(
        metrics.accuracy_score(truth, tested["prediction"], sample_weight=weights)
    )
    assert scores.auc == pytest.approx(metrics.roc_auc_score(truth, chances, sample_weight=weights))
    assert scores.log_loss == pytest.approx(metrics.log_loss(truth, chances, sample_weight=weights))
    assert scores.effective_rows == pytest.approx(weights.sum() ** 2 / (weights**2).sum())


def test_a_weight_of_0_is_no_row_and_makes_no_class():
    table = {"x": [1, 2, 8, 9, 1e9], "y": ["a", "a", "b", "b", "c"], "n": [1, 1, 1, 1, 0]}
    model = train(table, weight="n")
    assert model.classes == ["a", "b"]
    assert model.weights() == train({"x": [1.0, 2, 8, 9], "y": ["a", "a", "b", "b"]}).weights()
    assert model.partial_fit(table).classes == ["a", "b"]
    assert model.evaluate(table).rows == 4


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"weight": "w"}, "row 2, column 'w': '-1' is no weight"),
        ({"weight": "gap"}, "row 3, column 'gap': an empty cell is no weight"),
        ({"weight": "zero"}, "every weight is 0"),
        ({"weight": "x", "model": "neuron", "features": "zero"}, "must be counts"),
        ({"group": "y"}, "is the label"),
        ({"group": "zero"}, "at least 3 different values"),
        ({"group": "who", "features": "who"}, "cannot be a feature"),
        ({"group": "who", "folds": 5}, "'who' has too few different values"),
        ({"group": "who", "time": "x"}, "not both"),
        ({"time": "who"}, "needs dates, times or numbers"),
    ],
)
def test_bad_columns_are_refused(options, cause):
    table = {
        "x": [1.5, 2, 8, 9],
        "w": [1, -1, 1, 1],
        "gap": [1, 1, None, 1],
        "zero": [0] * 4,
        "who": list("pqrs"),
    }
    with pytest.raises(InputError, match=cause):
        train(table | {"y": list("abab")}, "y", **options)


@pytest.mark.parametrize("options", [[], ["--folds", 3], ["--test", "t.csv"], ["--stream"]])
def test_the_predictions_file_has_the_tested_rows(folder, cli, options):
    table = noisy(200, 3).with_columns(label=pl.format("={}", "label"))
    table.write_csv("t.csv")
    found = cli("train", "t.csv", "--predictions", "p.csv", "--json", *options).json
    tested = pl.read_csv("p.csv")
    assert tested.columns == [
        "line",
        "true",
        "prediction",
        *(f"probability {name}" for name in found["classes"]),
    ]
    assert tested["true"].to_list() == ("'" + table["label"][tested["line"] - 2]).to_list()
    assert (tested["true"] == tested["prediction"]).mean() == pytest.approx(found["test_accuracy"])
    assert tested[:, 3:].sum_horizontal().to_numpy() == pytest.approx(1)
    assert tested["line"].is_sorted()
