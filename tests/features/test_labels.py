"""Which labels are one class, and how they come back."""

import pandas as pd
import pytest

import rosenblatt


def trained(labels):
    return rosenblatt.train({"x": [place % 3 for place in range(len(labels))], "y": labels})


@pytest.mark.parametrize(
    ("labels", "classes"),
    [
        (["Yes", "Yes", "yes", "NO", "No", "No"], ["No", "Yes"]),
        (["1", "1", "1.0", "0", "0.00", "0"], [0, 1]),
        (["+1", "+1", "1", "-1", "-1"], ["-1", "+1"]),
        (["TRUE", "TRUE", "1", "FALSE", "FALSE", "false"], ["FALSE", "TRUE"]),
        ([">50K", ">50K", ">50K.", "<=50K"], ["<=50K", ">50K"]),
        (["OK", "OK", "ＯＫ", "NG", "NG", "ng"], ["NG", "OK"]),
    ],
)
def test_spellings_are_one_class_under_the_commonest(labels, classes):
    with pytest.warns(UserWarning, match="were read as"):
        model = trained(labels)
    assert model.classes == classes
    assert model.train_scores.rows == len(labels)


@pytest.mark.parametrize(
    "labels", [["A", "a", "b"], ["AA", "Aa", "aa"], ["01", "1", "2"], ["1", "1,000", "2"], ["A", "A+", "A-"]]
)
def test_labels_that_may_differ_stay_apart(labels):
    assert sorted(map(str, trained(labels * 2).classes)) == sorted(labels)


def test_plain_whole_numbers_come_back_as_numbers(tmp_path):
    (path := tmp_path / "t.csv").write_text("x,Survived\n1,0\n2,0\n8,1\n9,1\n")
    rosenblatt.train(path).save(tmp_path / "m.json")
    frame = pd.read_csv(path)
    assert (rosenblatt.load(tmp_path / "m.json").predict(frame) == frame.Survived).all()
