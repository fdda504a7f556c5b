"""A table that differs from the training data is noticed, by column."""

import warnings

import pytest

import rosenblatt

OLD = {
    "grams": [2700, 3000, 3300, 5000, 5600, 6300],
    "sex": ["male", "female"] * 3,
    "y": ["small"] * 3 + ["big"] * 3,
}


@pytest.fixture
def model(tmp_path):
    rosenblatt.train(OLD).save(tmp_path / "m.json")
    return rosenblatt.load(tmp_path / "m.json")


@pytest.mark.parametrize("method", ["predict", "evaluate"])
@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"sex": ["M", "female"] * 3}, r"'sex': 3 cells .* \('M'; rows 1, 3, 5\)"),
        ({"sex": [None] * 6}, "'sex': it is empty"),
        ({"grams": [None] * 6}, "'grams': it is empty"),
        (
            {"grams": [2.7, 3, 3.3, 5, 5.6, 6.3]},
            "'grams': 6 values far outside the training range, 2700 to 6300",
        ),
        ({"grams": [3000] * 5 + [10**6]}, r"'grams': 1 value far outside .*row 6"),
        ({"grams": ["3000"] * 5 + ["3kg"]}, r"'grams': 1 cell could not be read .*'3kg'; row 6"),
    ],
)
def test_a_change_is_named(model, method, change, message):
    with pytest.warns(UserWarning, match=message):
        getattr(model, method)(OLD | change)


def test_data_like_the_old_passes_in_silence(model):
    with warnings.catch_warnings(action="error"):
        assert model.predict({"grams": [2500, 6600, None], "sex": ["MALE", None, "Female."]})[
            :2
        ].tolist() == ["small", "big"]


def test_nothing_readable_is_an_error(model):
    with pytest.raises(
        rosenblatt.InputError, match=r"'grams' is empty; no value of 'sex'.*knows 'female', 'male'"
    ):
        model.predict({"grams": [None, None], "sex": ["F", "M"]})


def test_categories_past_the_limit_are_reported():
    data = {"user_id": [i // 3 for i in range(63_000)], "y": [i % 2 for i in range(63_000)]}
    with pytest.warns(
        UserWarning, match="'user_id': 3,000 cells with a value that the model has no weight for"
    ):
        rosenblatt.train(data, holdout=0, epochs=1)


@pytest.mark.parametrize(("old", "new"), [(1, 0), (0, 1)])
def test_libsvm_may_count_from_zero_or_from_one(tmp_path, old, new):
    for name, first in (("old", old), ("new", new)):
        (tmp_path / name).write_text("".join(f"{k} {first + k}:1 {first + 3}:0.5\n" for k in [0, 1, 2] * 3))
    with pytest.warns(UserWarning, match=f"numbered from {new}"):
        assert rosenblatt.train(tmp_path / "old").evaluate(tmp_path / "new").accuracy == 1


def test_a_gap_in_one_row_is_no_news_if_training_had_gaps():
    model = rosenblatt.train(
        {"a": [1, None, 3] * 4, "b": ["p", None] * 6, "c": range(12), "y": [0] * 6 + [1] * 6}
    )
    with warnings.catch_warnings(action="error"):
        assert model.predict({"a": [None], "b": [None], "c": [11]}).tolist() == [1]
    with pytest.warns(UserWarning, match="Columns 'a', 'b': they are empty"):
        model.predict({"a": [None] * 12, "b": [None] * 12, "c": range(12)})


def test_rare_categories_of_held_out_rows_are_no_news():
    towns = [f"town{chr(0x4E00 + i)}" if i < 25 else "big" for i in range(200)]
    with warnings.catch_warnings(action="error"):
        model = rosenblatt.train({"town": towns, "y": [0, 1] * 100})
    assert len(model.pipeline.encoder.features) < 26


@pytest.mark.parametrize(("usual", "other"), [("${}", "€{}"), ("{} kg", "{} lb")])
def test_amounts_in_another_unit_are_reported_and_are_not_text(usual, other):
    amounts = [(usual if i % 4 else other).format(3 * i + 0.5) for i in range(80)]
    with pytest.warns(UserWarning, match="'amount': 20 cells could not be read"):
        assert (
            rosenblatt.train({"amount": amounts, "y": [0, 1] * 40}).pipeline.schema.notations["amount"].kind
            == "number"
        )


@pytest.mark.parametrize("lines", ["good, text, fine\nbad\n", "good\ntext\nbad\n"])
def test_the_word_text_in_unlabelled_lines_is_no_header(tmp_path, lines):
    (tmp_path / "old").write_text(
        "__label__a good fine day\n__label__b bad sad text\n" * 2
        + "".join(f"__label__a good day w{i}\n" for i in range(5))
    )
    (tmp_path / "new").write_text(lines)
    assert len(rosenblatt.train(tmp_path / "old").predict(tmp_path / "new")) == lines.count("\n")
