"""Which of two classes is the positive one."""

import numpy as np
import pytest

import rosenblatt
from rosenblatt.features.positive import default_positive

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


def table(**sizes):
    """Each class lies further along x than the one before."""
    numbers = np.repeat(np.arange(len(sizes)), list(sizes.values()))
    x = 3 * numbers + np.random.default_rng(0).normal(size=len(numbers))
    return {"x": x, "y": np.array(list(sizes))[numbers]}


@pytest.mark.parametrize(
    ("no", "yes"),
    [
        (0, 1), (-1, 1), (2, 1), (0.0, 1.0), ("-1", "+1"), ("０", "１"), (False, True), ("FALSE", "TRUE"),
        ("no", "Yes"), ("unknown", "YES"), ("N", "Y"), ("f", "t"), ("いいえ", "はい"), ("なし", "あり"),
        ("無", "有"), ("×", "○"), ("陰性", "陽性"), ("nein", "ja"), ("negative", "positive"),
    ],
)  # fmt: skip
def test_the_class_that_means_yes_is_positive_however_common(no, yes):
    assert default_positive([no, yes], np.array([10, 90])) == 1
    assert default_positive([yes, no], np.array([90, 10])) == 0


@pytest.mark.parametrize(
    "classes", [["churned", "stayed"], ["x", "y"], ["en", "ja"], ["01", "02"], ["1,000", "500"], ["1", "yes"]]
)
def test_otherwise_it_is_the_clearly_rarer_or_else_the_later(classes):
    found = [default_positive(classes, np.array([first, 100 - first])) for first in (5, 40, 45, 50, 55, 95)]
    assert found == [0, 0, 1, 1, 1, 1]


@pytest.mark.parametrize("options", [{}, {"stream": True}, {"folds": 3}], ids=str)
def test_scores_thresholds_and_reasons_are_about_the_positive_class(options):
    model = rosenblatt.train(data := table(stayed=270, churned=30), **options)
    assert model.classes == ["stayed", "churned"]
    assert model.weights()["churned"]["x"] > 0
    assert model.explain({"x": [5]})[0]["x"] > 0
    flagged = model.predict(data, threshold=0.8) == "churned"
    assert 0 < flagged.sum() < 40
    assert (flagged == (model.predict_proba(data)[:, 1] >= 0.8)).all()
    assert model.evaluate(data).confusion.sum(axis=1).tolist() == [270, 30]


def test_the_user_overrules_it_in_any_spelling():
    assert rosenblatt.train(table(stayed=27, churned=9), positive="Stayed").classes == ["churned", "stayed"]
    for zero in (0, "0", np.int64(0), False):
        assert rosenblatt.train({"x": [1, 2, 8, 9], "y": [0, 0, 1, 1]}, positive=zero).classes == [1, 0]


@pytest.mark.parametrize("weight", [9, 4.5])
def test_rarity_goes_by_weight(weight):
    data = table(a=10, b=20) | {"n": [weight] * 10 + [1] * 20}
    assert rosenblatt.train(data, "y", drop="n").classes == ["b", "a"]
    assert rosenblatt.train(data, "y", weight="n").classes == ["a", "b"]
    data["n"] = [1] * 10 + [weight] * 20
    assert rosenblatt.train(data, "y", weight="n").classes == ["b", "a"]


def test_it_is_chosen_among_the_classes_that_are_picked():
    data = table(a=10, b=30, c=90)
    assert rosenblatt.train(data).classes == ["a", "b", "c"]
    assert rosenblatt.train(data, classes="a,b").classes == ["b", "a"]
    assert rosenblatt.train(data, classes="a,b", positive="b").classes == ["a", "b"]
    for positive in (None, "c"):
        assert rosenblatt.train(data, classes="c", positive=positive).classes == ["the rest", "c"]


@pytest.mark.parametrize("run", [rosenblatt.train, rosenblatt.separable])
@pytest.mark.parametrize(
    ("classes", "positive", "cause"),
    [(None, "a", "needs two classes"), ("a,b", "c", "no class 'c'"), ("a", "the rest", "class is 'a'")],
)
def test_a_class_that_cannot_be_positive_is_refused(run, classes, positive, cause):
    with pytest.raises(rosenblatt.InputError, match=cause):
        run(table(a=5, b=5, c=5), classes=classes, positive=positive)


def test_in_the_textbook_neuron_the_greater_label_fires():
    data = {"x": [0, 1, 2, 3], "y": [1, 2, 2, 2]}
    assert rosenblatt.train(data, model="neuron").classes == [1, 2]
    model = rosenblatt.train(data, model="neuron", positive=1)
    assert (model.classes, model.predict(data).tolist()) == ([2, 1], data["y"])


def test_a_model_that_learns_on_keeps_it():
    model, later = rosenblatt.train(table(stayed=45, churned=5)), table(stayed=5, churned=200)
    assert rosenblatt.train(later, start=model, positive="churned").classes == ["stayed", "churned"]
    with pytest.raises(rosenblatt.InputError, match="cannot change the positive class"):
        rosenblatt.train(later, start=model, positive="stayed")
    assert model.partial_fit(later).classes == ["stayed", "churned"]


def test_separable_keeps_the_signs_of_r_unless_told():
    data = {"dose": [0, 0, 0, 0, 1], "y": ["alive", "dead", "dead", "dead", "alive"]}
    usual, turned = rosenblatt.separable(data), rosenblatt.separable(data, positive="alive")
    assert (usual.classes, usual.infinite) == (["alive", "dead"], {"dose": "-"})
    assert (turned.classes, turned.infinite) == (["dead", "alive"], {"dose": "+"})
    assert rosenblatt.separable(data, positive="dead").record == usual.record
    found = rosenblatt.separable("iris", classes="setosa,virginica", positive="setosa")
    assert found.classes == ["virginica", "setosa"]
