"""A model's probabilities, scores and explanations."""

import numpy as np
import polars as pl
import pytest
from tables import MODELS

import rosenblatt
from rosenblatt import InputError


def people(classes=2, towns=3, rows=400):
    """With many towns, the features are sparse."""
    random = np.random.default_rng(0)
    age, sex = random.normal(40, 10, rows), random.choice(["female", "male"], rows, p=[0.3, 0.7])
    town = [f"town {n}" for n in random.integers(towns, size=rows)]
    score = (age - 40) / 10 + 3 * (sex == "female") + random.normal(size=rows)
    return pl.DataFrame(
        {"age": age, "sex": sex, "town": town, "y": np.digitize(score, [2, 0][: classes - 1])}
    )


@pytest.mark.slow
@pytest.mark.parametrize("kind", ["perceptron", "kernel", "network"])
@pytest.mark.parametrize("classes", [2, 3])
def test_the_prediction_follows_from_the_probabilities(kind, classes):
    model = rosenblatt.train(data := people(classes), model=kind)
    probabilities, scores = model.predict_proba(data), model.decision_function(data)
    assert probabilities.sum(axis=1) == pytest.approx(np.ones(400))
    weighted = probabilities * model.calibration().class_weights
    assert model.predict(data).tolist() == weighted.argmax(axis=1).tolist()
    assert model.predict(data).tolist() == (scores > 0 if classes == 2 else scores.argmax(axis=1)).tolist()
    assert list(model.importance())[-1] == "town"


@pytest.mark.parametrize("threshold", [0, 0.1, 0.9, 1])
def test_a_threshold_is_on_the_second_class(threshold):
    model = rosenblatt.train(data := people())
    expected = model.predict_proba(data)[:, 1] >= threshold
    assert model.predict(data, threshold=threshold).tolist() == expected.tolist()


@pytest.mark.parametrize(("classes", "threshold"), [(3, 0.5), (2, 50), (2, float("nan")), (2, "0.5")])
def test_a_threshold_that_means_nothing_is_refused(classes, threshold):
    with pytest.raises(InputError, match="threshold"):
        rosenblatt.train(people(classes)).predict(people(), threshold=threshold)


@pytest.mark.parametrize("towns", [3, 60])
@pytest.mark.parametrize("classes", [2, 3])
def test_the_shares_add_up_to_the_score(classes, towns):
    model = rosenblatt.train(data := people(classes, towns))
    assert model.pipeline.encoder.sparse == (towns == 60)
    data[0, "town"], data[1, "age"] = "nowhere", None
    with pytest.warns(UserWarning, match="nowhere"):
        scores, explained = model.decision_function(data), model.explain(data)
    assert list(explained[0]) == ["age", "sex", "town", "(bias)"]
    assert [sum(row.values()) for row in explained] == pytest.approx(scores.reshape(400, -1).max(axis=1))


@pytest.mark.parametrize("towns", [3, 60])
def test_a_share_is_measured_from_the_average_of_its_column(towns):
    model = rosenblatt.train(data := people(2, towns), holdout=0)
    shares, weights = pl.DataFrame(model.explain(data)), model.weights()[1]
    assert shares.drop("(bias)").mean().row(0) == pytest.approx([0, 0, 0], abs=1e-3)
    ages = data["age"].to_numpy()
    assert shares["age"].to_numpy() == pytest.approx(weights["age"] * (ages - ages.mean()), abs=1e-3)
    assert (shares["sex"] > 0).to_list() in ((data["sex"] == sex).to_list() for sex in ("female", "male"))


@pytest.mark.parametrize("name", ["v1-table.csv", "v1-sparse.svm", "v1-neuron.csv"])
def test_an_old_model_explains_its_rows_but_says_what_it_lacks(name):
    model, data = rosenblatt.load((MODELS / name).with_suffix(".json")), MODELS / name
    totals = [sum(row.values()) for row in model.explain(data)]
    assert totals == pytest.approx(model.decision_function(data).reshape(len(totals), -1).max(axis=1))
    with pytest.raises(InputError, match="has no probabilities"):
        model.predict_proba(data)
    with pytest.raises(InputError, match="has no ranking"):
        model.importance()


def test_only_a_linear_model_explains_its_rows():
    with pytest.raises(InputError, match="not a sum over columns"):
        rosenblatt.train(people(), model="kernel").explain(people())


def test_a_column_called_bias_keeps_its_share():
    data = people().rename({"age": "(bias)"})
    assert list(rosenblatt.train(data).explain(data)[0]) == ["(bias)*", "sex", "town", "(bias)"]


@pytest.mark.parametrize("options", [{}, {"threshold": 0.2}, {"class_weight": "none"}])
@pytest.mark.parametrize("learns_on", [False, True])
def test_shares_are_in_log_odds(options, learns_on):
    data = people()
    model = rosenblatt.train(data, **options)
    if learns_on:
        model.partial_fit(data)
    totals = np.array([sum(row.values()) for row in model.explain(data)])
    first, second = model.predict_proba(data).T
    log_odds = np.log(second / first)
    assert totals - totals[0] == pytest.approx(log_odds - log_odds[0], abs=1e-5)
    if "threshold" in options:
        assert totals == pytest.approx(log_odds - np.log(0.2 / 0.8), abs=1e-5)
