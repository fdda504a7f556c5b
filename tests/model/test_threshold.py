"""A threshold that was given in training holds wherever the model decides."""

import json
import runpy

import numpy as np
import polars as pl
import pytest
from matplotlib.figure import Figure
from sklearn.metrics import confusion_matrix

import rosenblatt


def customers(rows, seed):
    random = np.random.default_rng(seed)
    a, b = random.normal(size=(2, rows))
    return {"a": a, "b": b, "y": np.where(2 * a + b + random.logistic(size=rows) > 2, "churned", "stayed")}


DATA, NEW = customers(400, 0), customers(200, 1)


def by_hand(model, threshold):
    return np.where(model.predict_proba(NEW)[:, 1] >= threshold, "churned", "stayed").tolist()


def one_by_one(predict_one):
    return [predict_one({"a": a, "b": b}) for a, b in zip(NEW["a"], NEW["b"], strict=True)]


@pytest.mark.parametrize("threshold", [0, 0.1, np.float32(0.8), 1])
def test_it_holds_in_the_file_for_one_row_and_in_the_export(threshold, tmp_path):
    plain = rosenblatt.train(DATA)
    rosenblatt.train(DATA, threshold=threshold, out=tmp_path / "m.json")
    model, wanted = rosenblatt.load(tmp_path / "m.json"), by_hand(plain, threshold)
    model.export(tmp_path / "m.py")
    np.testing.assert_allclose(model.predict_proba(NEW), plain.predict_proba(NEW), atol=1e-12)
    assert model.predict(NEW).tolist() == wanted != plain.predict(NEW).tolist()
    assert one_by_one(model.predict_one) == wanted
    assert one_by_one(runpy.run_path(str(tmp_path / "m.py"))["predict_one"]) == wanted
    assert np.where(model.decision_function(NEW) > 0, "churned", "stayed").tolist() == wanted
    assert model.predict(NEW, threshold=0.5).tolist() == by_hand(plain, 0.5)


@pytest.mark.parametrize("kind", ["kernel", "network"])
def test_it_holds_for_curves(kind):
    model = rosenblatt.train(DATA, model=kind, threshold=0.8, epochs=5)
    assert model.predict(NEW).tolist() == one_by_one(model.predict_one) == by_hand(model, 0.8)
    assert np.where(model.decision_function(NEW) > 0, "churned", "stayed").tolist() == by_hand(model, 0.8)


@pytest.mark.parametrize("options", [{}, {"folds": 3}, {"test": NEW}, {"stream": True}], ids=range(4))
def test_the_test_measures_it(options):
    scores = rosenblatt.train(DATA, threshold=0.7, **options).test_scores
    at_cut_off = rosenblatt.train(DATA, **options).test_scores.cut_offs[0.7]
    assert scores.confusion.tolist() == at_cut_off.confusion.tolist()


def test_evaluate_takes_one_which_overrules_the_models():
    model = rosenblatt.train(DATA, threshold=0.8)
    tie = model.predict_proba(NEW)[0, 1]
    for given, used in ((None, 0.8), (0.15, 0.15), (tie, tie)):
        wanted = confusion_matrix(NEW["y"], by_hand(model, used), labels=model.classes)
        assert model.evaluate(NEW, threshold=given).confusion.tolist() == wanted.tolist()


def test_it_survives_learning_on_and_does_not_change_what_is_learnt():
    plain, model, more = rosenblatt.train(DATA), rosenblatt.train(DATA, threshold=0.9), customers(100, 2)
    for one in (plain, model):
        one.partial_fit(more).partial_fit({"a": 1, "b": 1, "y": "churned"})
    np.testing.assert_allclose(model.predict_proba(NEW), plain.predict_proba(NEW), atol=1e-5)
    assert model.predict(NEW).tolist() == one_by_one(model.predict_one) == by_hand(plain, 0.9)
    changed = rosenblatt.train(more, start=model, threshold=0.2)
    assert changed.predict(NEW).tolist() == by_hand(changed, 0.2)


def test_a_third_class_ends_it():
    model, row = rosenblatt.train(DATA, threshold=0.9), {"a": 2, "b": 2, "y": "moved"}
    with pytest.warns(UserWarning, match="gained"), pytest.raises(rosenblatt.InputError, match="two classes"):
        rosenblatt.train(row, start=model, threshold=0.9)
    with pytest.warns(UserWarning, match="gained"), pytest.warns(UserWarning, match="no longer applies"):
        assert model.partial_fit(row).pipeline.classifier.threshold is None


def test_pictures_show_it():
    model = rosenblatt.train(DATA, threshold=0.9, holdout=0, steps=True)
    scene, flagged = model.history.scene(1), model.predict(DATA) == "churned"
    assert (scene.panels[0].views[-1].predicted == flagged[scene.rows]).all()
    ax = rosenblatt.plot_boundary(model, DATA, DATA["y"], Figure().subplots())
    is_inside = ax.patches[1].get_path().contains_points(np.column_stack([DATA["a"], DATA["b"]]))
    assert (is_inside == flagged).all()


@pytest.mark.parametrize(
    ("data", "options", "cause"),
    [
        (DATA, {"threshold": 80}, "from 0 to 1"),
        (DATA, {"threshold": float("nan")}, "from 0 to 1"),
        (DATA, {"threshold": 0.5, "model": "neuron"}, "no probabilities"),
        ("iris", {"threshold": 0.5}, "needs two classes"),
    ],
)
def test_one_that_cannot_work_is_refused(data, options, cause):
    with pytest.raises(rosenblatt.InputError, match=cause):
        rosenblatt.train(data, **options)


@pytest.mark.parametrize("damage", [{"threshold": 2}, {"calibration": None}])
def test_a_damaged_one_is_refused(damage, tmp_path):
    rosenblatt.train(DATA, threshold=0.8, out=(path := tmp_path / "m.json"))
    path.write_text(json.dumps(json.loads(path.read_text()) | damage))
    with pytest.raises(rosenblatt.InputError, match=r"damaged.*threshold"):
        rosenblatt.load(path)


def test_the_commands_take_it_and_say_how_they_decide(cli, folder):
    pl.DataFrame(DATA).write_csv("t.csv")
    trained = cli("train", "t.csv", "--positive", "stayed", "--threshold", "0.9", "--out", "m.json")
    rule = "It predicts 'stayed' when the probability of that is {} or more."
    assert rule.format(0.9) in trained.out
    for options, used in (((), 0.9), (("--threshold", "0.3"), 0.3)):
        stayed = (rosenblatt.load("m.json").predict_proba(DATA)[:, 1] >= used).sum()
        predicted = cli("predict", "m.json", "t.csv", *options)
        assert (predicted.out.count("stayed"), rule.format(used) in predicted.err) == (stayed, True)
        assert rule.format(used) in cli("evaluate", "m.json", "t.csv", *options).out
        confusion = cli("evaluate", "m.json", "t.csv", "--json", *options).json["confusion"]
        assert confusion[0][1] + confusion[1][1] == stayed
