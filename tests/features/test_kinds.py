"""What each column is taken for: the same by `train` and `separable`, at any length."""

import numpy as np
import polars as pl
import pytest
from tables import sized

import rosenblatt
from rosenblatt.base.limits import Sizes


def table(name, values):
    random = np.random.default_rng(0)
    return {
        name: values,
        "x": random.normal(size=len(values)).round(2),
        "y": random.choice(["a", "b"], len(values)),
    }


def kind(data, name, **options):
    schema = sized(rosenblatt.train)(data, epochs=1, **options).pipeline.schema
    return schema.left_out.get(name) or schema.notations[name].kind


def shuffled(values):
    return np.random.default_rng(1).permutation(values)


@pytest.mark.parametrize(
    ("name", "make", "few", "many"),
    [
        ("place", lambda n: np.arange(1, n + 1), "number", "identifier"),
        ("entry", lambda n: shuffled(np.arange(50_000, 50_000 + n)), "number", "identifier"),
        ("Sr. No.", lambda n: np.arange(1, n + 1), "identifier", "identifier"),
        ("row.names", lambda n: np.arange(1, n + 1), "identifier", "identifier"),
        ("項番", lambda n: np.arange(n), "identifier", "identifier"),
        ("Unnamed: 0", lambda n: 7 * np.arange(n), "identifier", "identifier"),
        ("year", lambda n: 1850 + np.arange(n), "number", "number"),
        ("price", lambda n: shuffled(1000 + 37 * np.arange(n)), "number", "number"),
        ("No", lambda n: np.arange(n) % 7, "number", "number"),
        ("file", lambda n: [f"2031K{91 * i:06}" for i in range(n)], "text", "identifier"),
        ("file", lambda n: [f"{91 * i:06}" for i in range(n)], "category", "identifier"),
        ("case no", lambda n: [f"K-{91 * i}/B" for i in range(n)], "identifier", "identifier"),
        ("region", lambda n: [f"{1 + i % 8:03}" for i in range(n)], "category", "category"),
        ("region_code", lambda n: np.arange(n) % 8, "category", "category"),
        ("month", lambda n: [f"{1 + i % 12:02}" for i in range(n)], "number", "number"),
        ("count", lambda n: ["007", *(str(i * i % 41) for i in range(1, n))], "number", "number"),
        ("mass", lambda n: [f"{i + 1}kg" for i in range(n)], "number", "number"),
    ],
)
def test_codes_and_counters(name, make, few, many):
    for rows, expected in ((60, few), (150, many)):
        data = table(name, make(rows))
        assert kind(data, name) == expected
        assert (name in rosenblatt.separable(data).left_out_columns) == (expected == "identifier")


def test_a_counter_stays_if_it_is_asked_for_or_alone():
    data = table("step", np.arange(200))
    assert kind(data, "step", features=["step", "x"]) == kind(data, "step", drop="x") == "number"


def test_a_counter_may_start_again_in_each_file(tmp_path):
    for name in "ab":
        pl.DataFrame(table("entry", np.arange(150))).write_csv(tmp_path / name)
    assert kind([tmp_path / "a", tmp_path / "b"], "entry") == "identifier"


def test_a_column_can_be_declared_a_category(cli, folder):
    pl.DataFrame({"ward": [1, 2, 3] * 4, "y": list("aba") * 4}).write_csv("t.csv")
    assert not cli("separable", "t.csv", "--json").json["separable"]
    assert cli("separable", "t.csv", "--categorical", "ward", "--json").json["separable"]
    assert (
        cli("train", "t.csv", "--categorical", "ward", "--out", "m.json", "--json").json["train_accuracy"]
        == 1
    )
    assert cli("predict", "m.json", "t.csv", "--categorical", "ward").out.split()[1:4] == list("aba")
    cli("train", "t.csv", "--out", "m.json")
    assert "trained" in cli("predict", "m.json", "t.csv", "--categorical", "ward").err


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize("stream", [False, True])
@pytest.mark.parametrize(
    ("name", "make", "expected"),
    [
        ("user_id", lambda i: i // 10, "category"),
        ("user", lambda i: f"u{i // 10}", "category"),
        ("visit", lambda i: i // 10, "number"),
        ("user_id", lambda i: i, "identifier"),
        ("area", lambda i: f"{i % 7 + 90 * (i < 9000) + 10:03}", "category"),
    ],
)
def test_neither_the_sample_nor_the_first_batch_decides(tmp_path, name, make, expected, stream):
    pl.DataFrame(table(name, [make(i) for i in range(20_000)])).write_csv(tmp_path / "t.csv")
    small = Sizes(batch_bytes=20_000, large_file=0, sample_rows=300)
    assert (
        kind(tmp_path / "t.csv", name, sizes=small, stream=stream)
        == kind(tmp_path / "t.csv", name)
        == expected
    )


def test_a_category_too_rare_for_the_sample_is_kept():
    data = table("town", [f"t{i % 20}" if i else "rare" for i in range(5000)])
    assert (
        "town = rare"
        in sized(rosenblatt.train)(data, holdout=0, sizes=Sizes(sample_rows=100)).pipeline.encoder.features
    )


def test_train_and_separable_see_the_same_features():
    data = {"year": ["year 1", "Year 1", "year 2", "year 3", "year 1"] * 3, "y": list("ababa") * 3}
    model, found = rosenblatt.train(data, diagnose=True), rosenblatt.separable(data)
    assert (
        model.pipeline.encoder.features
        == found.features
        == ["year = year 1", "year = year 2", "year = year 3"]
    )
    assert model.diagnosis.separable is found.separable is False


def test_rows_that_differ_are_never_called_equal(cli, folder):
    (folder / "t.csv").write_text(
        "text,y\nwe use C++ all day,a\nwe use C# all day,b\nnobody here likes that,a\n"
    )
    out = cli("separable", "t.csv").out
    assert "Line 2 (a) and line 3 (b) are alike in the features used" in out
    assert "equal" not in out
