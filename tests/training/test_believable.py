"""Rare classes count, probabilities are true, and an accuracy can be believed."""

import warnings

import numpy as np
import polars as pl
import pytest
from sklearn.linear_model import LogisticRegression
from tables import sized

import rosenblatt
from rosenblatt.base.limits import Sizes
from rosenblatt.engine.calibration import calibrate
from rosenblatt.training.fitting import class_weights


def logistic(rows, seed, bias=-3.0):
    """A table whose true probabilities are known."""
    random = np.random.default_rng(seed)
    a, b, noise = random.normal(size=(3, rows))
    chance = 1 / (1 + np.exp(-(1.5 * a + 0.7 * b + bias)))
    return {"noise": noise, "a": a, "b": b, "y": (random.random(rows) < chance).astype(int)}, chance


def random_texts(rows, copies, seed=0):
    random = np.random.default_rng(seed)
    texts = [" ".join(f"w{n}" for n in random.integers(3000, size=8)) for _ in range(rows)]
    order = random.permutation(rows * copies) % rows
    return {"text": np.array(texts)[order].tolist(), "y": random.integers(2, size=rows)[order]}


def test_calibration_is_logistic_regression_on_the_score():
    data, _ = logistic(20_000, 0)
    peer = LogisticRegression(C=np.inf).fit(data["a"][:, None], data["y"])
    found = calibrate(data["a"][:, None], data["y"], np.ones(2)).probabilities(data["a"][:, None])
    np.testing.assert_allclose(found, peer.predict_proba(data["a"][:, None]), atol=2e-3)


def test_calibration_finds_the_slope_and_biases_of_a_softmax():
    random = np.random.default_rng(0)
    scores = 50 * random.normal(size=(30_000, 3))
    found = calibrate(
        scores, (0.04 * scores + [0, -1, -2] + random.gumbel(size=scores.shape)).argmax(axis=1), np.ones(3)
    )
    assert found.slope == pytest.approx(0.04, rel=0.03)
    assert np.log(found.class_weights) == pytest.approx([0, 1, 2], abs=0.06)


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"class_weight": "balanced"},
        {"class_weight": "none"},
        {"model": "kernel"},
        {"model": "network"},
        {"stream": True},
    ],
    ids=str,
)
def test_probabilities_are_true_whatever_the_class_weights(options):
    model, (test, chance) = (
        sized(rosenblatt.train)(logistic(4000, 0)[0], holdout=0, **options),
        logistic(4000, 1),
    )
    found = model.predict_proba(test)
    assert found[:, 1].mean() == pytest.approx(chance.mean(), abs=0.012)
    assert np.abs(found[:, 1] - chance).mean() < 0.04
    weighted = found * model.pipeline.classifier.calibration.class_weights
    assert (weighted.argmax(axis=1) == model.predict(test)).all()


def test_without_class_weights_the_likeliest_class_is_predicted():
    model = rosenblatt.train(data := logistic(1000, 0)[0], class_weight="none")
    assert (model.predict_proba(data).argmax(axis=1) == model.predict(data)).all()


def test_probabilities_do_not_trust_what_was_memorised():
    confidences = []
    for seed in range(6):  # One draw of random labels can hold a pattern by chance.
        model = rosenblatt.train(data := random_texts(400, 3, seed), holdout=0)
        unseen = [
            " ".join(text.split()[k] for text in data["text"][i : i + 8]) for i in range(50) for k in (0, 1)
        ]
        confidences.append(np.abs(model.predict_proba({"text": unseen}) - 0.5).mean())
    assert np.mean(confidences) < 0.1


def test_class_weights():
    sizes = np.array([100_000, 3125, 1])
    assert class_weights(sizes, "mild") == pytest.approx([1, 4, 10])
    assert class_weights(sizes, "balanced").tolist() == [1, 32, 100_000]
    assert class_weights(sizes, "none").tolist() == [1, 1, 1]


def test_heavier_weights_find_more_of_a_rare_class():
    data, test = logistic(5000, 0, -5)[0], logistic(5000, 1, -5)[0]
    none, mild, balanced = (
        rosenblatt.train(data, class_weight=scheme).evaluate(test).recall[1]
        for scheme in ("none", None, "balanced")
    )
    assert none + 0.1 < mild < balanced - 0.1


def test_a_rare_class_that_one_category_marks_is_found():
    random = np.random.default_rng(0)
    x, mark = random.normal(size=4000), [*random.choice(list("ABCDE"), 3990), *"Z" * 10]
    data = {"x": x, "mark": mark, "y": np.where(np.array(mark) == "Z", "fraud", np.where(x > 0, "hi", "lo"))}
    assert rosenblatt.train(data, holdout=0).evaluate(data).recall[0] == 1


def test_every_band_of_a_score_is_predicted():
    score = np.repeat(np.arange(100), 3)
    data = {"score": score, "band": np.array(["low", "mid", "high"])[np.digitize(score, [10, 50])]}
    assert min(rosenblatt.train(data).evaluate(data).recall) > 0.8


@pytest.mark.parametrize(
    "options", [{}, {"folds": 3}, {"stream": True, "sizes": Sizes(sample_rows=500)}], ids=str
)
def test_copies_stay_on_one_side(options):
    with pytest.warns(UserWarning, match="wide gap"):
        assert sized(rosenblatt.train)(random_texts(400, 3), **options).test_scores.accuracy < 0.65


def test_copies_in_a_libsvm_file_stay_on_one_side(tmp_path):
    data = random_texts(300, 3)
    lines = [
        f"{y} " + " ".join(f"{word[1:]}:1" for word in set(text.split()))
        for text, y in zip(*data.values(), strict=True)
    ]
    (tmp_path / "t.svm").write_text("\n".join(lines))
    with warnings.catch_warnings(action="ignore"):
        assert rosenblatt.train(tmp_path / "t.svm").test_scores.accuracy < 0.7


def test_repeats_are_split_where_they_are_the_nature_of_the_table():
    scores = rosenblatt.train({"a": [0, 0, 1, 1] * 50, "b": [0, 1] * 100, "y": [0, 0, 0, 1] * 50}).test_scores
    assert (scores.rows, scores.accuracy) == (40, 1)
    data, _ = logistic(500, 0, 0)
    half_alike = {name: np.append(column, np.zeros(500, column.dtype)) for name, column in data.items()}
    assert rosenblatt.train(half_alike).test_scores.rows == 200


@pytest.mark.parametrize("stream", [False, True])
def test_folds_test_every_row_once_and_then_all_are_learnt(stream):
    model = rosenblatt.train(data := logistic(203, 0, 0)[0], folds=4, stream=stream)
    assert model.test_scores.rows == model.train_scores.rows == 203
    assert np.mean(model.training["fold_accuracies"]) == pytest.approx(
        model.training["test_accuracy"], abs=0.005
    )
    assert model.weights() == rosenblatt.train(data, holdout=0).weights()


@pytest.mark.parametrize(
    "options",
    [
        {"folds": 1},
        {"folds": 3, "holdout": 0.2},
        {"folds": 3, "test": "iris"},
        {"folds": 99},
        {"class_weight": "heavy"},
        {"class_weight": "mild", "model": "neuron"},
        {"model": "auto", "hidden": 3},
        {"model": "auto", "stream": True},
        {"classes": "rose"},
    ],
    ids=str,
)
def test_options_that_cannot_work_are_refused(options):
    with pytest.raises(rosenblatt.InputError):
        sized(rosenblatt.train)("iris", **options)


@pytest.mark.parametrize(
    "leak",
    [
        lambda y: np.array(["open", "refunded"])[y],
        lambda y: y * 9 + np.linspace(0, 1, len(y)),
        lambda y: np.where(y, np.linspace(0, 1, len(y)), np.nan),
    ],
)
def test_a_column_that_gives_the_label_away_is_named(leak):
    data, _ = logistic(400, 0, -1)
    with pytest.warns(UserWarning, match="'status' gives the label away"):
        rosenblatt.train({"status": leak(data["y"])} | data)


@pytest.mark.parametrize("data", ["iris", "breast-cancer", "moons", logistic(2000, 0, -5)[0]], ids=range(4))
def test_healthy_data_gets_no_warning(data):
    with warnings.catch_warnings(action="error"):
        assert rosenblatt.train(data).test_scores.accuracy > 0.7


@pytest.mark.slow
@pytest.mark.parametrize("kind", ["perceptron", "neuron", "kernel", "network"])
def test_columns_are_ranked_by_how_much_they_matter(kind):
    data, _ = logistic(1500, 0, 0)
    data = {"text": random_texts(1500, 1)["text"]} | data if kind == "perceptron" else data
    with warnings.catch_warnings(action="ignore"):
        assert list(rosenblatt.train(data, model=kind, epochs=20).importance())[:2] == ["a", "b"]


@pytest.mark.slow
def test_auto_keeps_the_line_unless_another_is_clearly_better():
    # A lead of half a standard error does come by chance now and then.
    kinds = [rosenblatt.train(logistic(600, seed, 0)[0], model="auto").kind for seed in range(8)]
    assert kinds.count("perceptron") >= 6
    model = rosenblatt.train("circles", model="auto")
    assert model.kind == model.training["model"] != "perceptron"
    assert sum(candidate.chosen for candidate in model.comparison) == 1
    assert model.test_scores.accuracy > 0.95


def test_classes_are_picked_as_in_separable(tmp_path):
    for wanted, classes, rows in (
        ("virginica,Setosa", ["setosa", "virginica"], 100),
        ("setosa", ["the rest", "setosa"], 150),
    ):
        with warnings.catch_warnings(action="ignore"):
            rosenblatt.train("iris", classes=wanted).save(tmp_path / "m.json")
            model = rosenblatt.load(tmp_path / "m.json")
            scores = model.evaluate("iris")
        assert (model.classes, scores.rows, scores.accuracy) == (classes, rows, 1)


def test_titanic_turns_on_sex(public_data):
    with warnings.catch_warnings(action="ignore"):
        assert (
            "Sex"
            in list(rosenblatt.train(pl.read_csv(public_data / "titanic.csv"), "Survived").importance())[:2]
        )


@pytest.mark.parametrize(("classes", "rows"), [(["versicolor", "virginica"], 100), ("setosa", 150)])
def test_rows_of_a_class_that_is_left_out_are_not_counted(classes, rows):
    assert rosenblatt.train("iris", classes=classes).training["rows"] == rows
