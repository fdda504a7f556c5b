"""Which labels are one class, and how they come back."""

import json
import warnings

import pandas as pd
import pytest

import rosenblatt


def table(labels):
    return {"x": [place % 3 for place in range(len(labels))], "y": labels}


def trained(labels, **options):
    return rosenblatt.train(table(labels), **options)


@pytest.mark.parametrize(
    ("labels", "classes"),
    [
        (["Yes", "Yes", "yes", "NO", "No", "No"], ["No", "Yes"]),
        (["Spam", "spam", "spam", "ham", "ham", "HAM"], ["ham", "spam"]),
        (["1", "1", "1.0", "0", "0.00", "0"], [0, 1]),
        (["+1", "+1", "1", "-1", "-1"], ["-1", "+1"]),
        (["TRUE", "TRUE", "1", "FALSE", "FALSE", "false"], ["FALSE", "TRUE"]),
        ([">50K", ">50K", ">50K.", *["<=50K"] * 3], ["<=50K", ">50K"]),
        (["OK", "OK", "ＯＫ", "NG", "NG", "ng"], ["NG", "OK"]),
    ],
)
def test_spellings_are_one_class_under_the_commonest(labels, classes):
    with pytest.warns(UserWarning, match="were read as"):
        model = trained(labels)
    assert model.classes == classes
    assert model.train_scores.rows == len(labels)


@pytest.mark.parametrize(
    "labels",
    [
        ["A", "a", "b"],
        ["AA", "Aa", "aa"],
        ["AA", "Aa", "aa", "unknown"],
        ["AABB", "AaBb", "Aabb", "aabb"],
        ["CO", "Co", "mAb", "MAB"],
        ["01", "1", "2"],
        ["1", "1,000", "2"],
        ["A", "A+", "A-"],
        ["3.1", "3.10", "3.9"],
        ["none", "1", "2"],
    ],
)
def test_labels_that_may_differ_stay_apart(labels):
    assert sorted(map(str, trained(labels * 2).classes)) == sorted(labels)


def test_plain_whole_numbers_come_back_as_numbers(tmp_path):
    (path := tmp_path / "t.csv").write_text("x,Survived\n1,0\n2,0\n8,1\n9,1\n")
    rosenblatt.train(path).save(tmp_path / "m.json")
    frame = pd.read_csv(path)
    assert (rosenblatt.load(tmp_path / "m.json").predict(frame) == frame.Survived).all()


def reloaded(model, tmp_path):
    model.save(tmp_path / "m.json")
    return rosenblatt.load(tmp_path / "m.json")


@pytest.mark.parametrize("labels", [["Yes", "yes", "no"], ["1", "1.0", "NA", "2"]])
def test_a_categorical_label_is_exactly_as_typed(tmp_path, labels):
    model = reloaded(trained(labels * 2, categorical="y"), tmp_path)
    assert sorted(model.classes) == sorted(labels)
    with pytest.warns(UserWarning, match="never saw the labels '2.0', 'NO'"):
        model.evaluate(table([*labels, "NO", "2.0"]))


def test_numbers_in_a_frame_match_classes_as_typed():
    with pytest.warns(UserWarning, match="were read as"):
        assert trained(["01", "02"] * 3, categorical="y").evaluate(table([1, 2])).rows == 2


@pytest.mark.parametrize("labels", [["1", "2", "none"], ["EU", "US", "NA"], ["AA", "Aa", "aa"]])
def test_every_other_class_is_among_the_rest(tmp_path, labels):
    model = reloaded(trained(labels * 4, classes=labels[0]), tmp_path)
    scores = model.evaluate(table(labels * 4))
    assert (scores.rows, scores.baseline) == (12, pytest.approx(8 / 12))


def test_na_among_numbers_is_no_label():
    with pytest.warns(UserWarning, match="2 rows with no label"):
        assert trained(["1", "2", "NA"] * 2).classes == [2, 1]  # The positive class is second.


def test_a_file_without_label_rules_matches_labels_as_it_did(tmp_path):
    trained(["Aa", "3.1", "b"] * 4, classes=["Aa", "3.1"]).save(path := tmp_path / "m.json")
    test = table(["Aa", "aa", "3.10", "none"])
    assert rosenblatt.load(path).evaluate(test).rows == 1
    saved = json.loads(path.read_text())
    del saved["label_rules"]
    path.write_text(json.dumps(saved | {"version": 2}))
    with pytest.warns(UserWarning, match="were read as|1 row with no label"):
        assert reloaded(rosenblatt.load(path), tmp_path).evaluate(test).rows == 3


def test_a_test_label_may_resemble_just_one_class():
    with pytest.warns(UserWarning, match="'0.5', 'm' were read as '0.50', 'M'"):
        assert trained(["M", "0.50"] * 3).evaluate(table(["m", "0.5"])).rows == 2


@pytest.mark.parametrize(
    ("old", "new", "classes"),
    [
        ([0, 1], [1.0, 2.0], [0, 1, 2]),
        ([0, 1], ["1.0", "2.0"], [0, 1, 2]),
        ([0, 1], [1.0, 2.5], [0, 1, 2.5]),
        ([0.5, 1.5], ["0.50", "2"], [0.5, 1.5, 2.0]),
        ([0, 1], ["1", "02"], ["0", "1", "02"]),
        ([0, 1], [1.0, float("inf")], ["0", "1", "inf"]),
        (["3.1", "3.9"], ["3.10", "3.9"], ["3.1", "3.9", "3.10"]),
        (["AA", "aa"], ["Aa", "aa"], ["AA", "aa", "Aa"]),
    ],
)
def test_a_new_class_keeps_the_type_of_the_labels(tmp_path, old, new, classes):
    model = trained(old * 3)
    with pytest.warns(UserWarning, match="gained|were read as"):
        model.partial_fit(table(new * 3))
    assert repr(reloaded(model, tmp_path).classes) == repr(classes)


def test_an_infinite_label_is_a_class_that_can_be_saved(tmp_path):
    labels = [1.5, float("inf"), float("-inf")] * 3
    model = reloaded(trained(labels), tmp_path)
    assert model.classes == ["-inf", "1.5", "inf"]
    assert model.evaluate(table(labels)).rows == 9


def doubts(labels, **options):
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        trained(labels * 5, epochs=1, **options)
    return [str(one.message) for one in caught if "look like" in str(one.message)]


@pytest.mark.parametrize(
    ("labels", "likeness"),
    [
        (["bug", "login", "bug;login"], "lists of tags"),
        (["late fee", "bug", "bug, late fee"], "lists of tags"),
        (["['bug']", "['login']", "['bug', 'login']"], "lists of tags"),
        (list(range(18, 91)), "amounts: 73 different numbers, from 18 to 90"),
    ],
)
def test_labels_that_may_be_no_classes_are_pointed_out(labels, likeness):
    (doubt,) = doubts(labels)
    assert likeness in doubt
    assert not doubts(labels, categorical="y")


@pytest.mark.parametrize(
    "labels",
    [
        ["good", "very good", "not good"],
        ["Sport", "Sport|Tennis", "Sport|Golf"],
        ["Yes, often", "Yes, once", "No"],
        ["1", "1,5", "5"],
        list(range(3, 10)),
        list(range(1, 27)),
        [f"{3 * code:03}" for code in range(30)],
    ],
)
def test_ordinary_classes_raise_no_doubt(labels):
    assert not doubts(labels)
