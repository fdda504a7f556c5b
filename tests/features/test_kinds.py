"""What each column is taken for: the same by `train` and `separable`, at any length."""

import html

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
        ("entry", lambda n: shuffled(np.arange(50_000, 50_000 + n)), "number", "number"),
        ("dose_mg", lambda n: shuffled(np.arange(1, n + 1)), "number", "number"),
        ("temperature", lambda n: np.arange(20, 20 + n), "number", "number"),
        ("uric acid", lambda n: shuffled(np.arange(300, 300 + n)), "number", "number"),
        ("heat index", lambda n: shuffled(np.arange(70, 70 + n)), "number", "number"),
        ("Reynolds number", lambda n: 500 * np.arange(1, n + 1), "number", "number"),
        ("user_id", lambda n: 977 * np.arange(n) - 40_000, "identifier", "identifier"),
        ("even", lambda n: 2 * np.arange(n), "number", "number"),
        ("day", lambda n: np.arange(n) % 140, "number", "number"),
        ("place", lambda n: np.delete(np.arange(n + 2), [7, 30]), "number", "identifier"),
        ("invoice no", lambda n: shuffled(np.arange(7000, 7000 + n)), "identifier", "identifier"),
        ("case", lambda n: [f"2031T{i * 5 // 6:06}" for i in range(n)], "text", "identifier"),
        ("patient", lambda n: [f"P{i // 2:03}" for i in range(n)], "category", "category"),
        ("pressure", lambda n: [f"{100 + i % 61}/{60 + i % 37}" for i in range(n)], "text", "text"),
        ("entry", lambda n: [int(f"{8 + i % 2}{i:0{3 + i % 3}}") for i in range(n)], "number", "identifier"),
        ("price", lambda n: shuffled(np.geomspace(1e3, 1e8, n).astype(int)), "number", "number"),
        ("price", lambda n: shuffled(800_000 + 1237 * np.arange(n)), "number", "number"),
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


@pytest.mark.filterwarnings("ignore:Left out")
def test_a_counter_also_counts_the_rows_that_are_not_learnt():
    data = table("entry", np.arange(400)) | {"y": ["a", "b", "c", None] * 100}
    assert kind(data, "entry") == kind(data, "entry", classes=["a", "b"]) == "identifier"


def test_a_shuffled_dose_separates():
    doses = shuffled(np.arange(1, 111))
    assert rosenblatt.separable(table("dose", doses) | {"y": doses > 55}).kind == "complete"


@pytest.mark.parametrize("classes", [2, 3])
def test_a_verdict_names_the_columns_left_out(classes):
    data = {"ward": [7] * 120} | table("id", np.arange(120)) | {"y": np.arange(120) * classes // 120}
    found, clause = rosenblatt.separable(data), "without 'id' (identifier), 'ward' (constant)"
    headings = [paragraph.splitlines()[0] for paragraph in str(found).split("\n\n")]
    assert "has a finite fit" in headings[0]
    assert all(clause in line for line in [*headings, repr(found)])
    assert clause in html.unescape(found._repr_html_().split("</strong>")[0])
    assert "without" not in str(rosenblatt.separable(data, features="x"))


@pytest.mark.parametrize("values", [["red car", "blue car", "red bus"] * 50, np.arange(150)])
def test_a_column_can_be_declared_text(tmp_path, values):
    pl.DataFrame(data := table("note", values)).write_csv(path := tmp_path / "t.csv")
    assert kind(data, "note") != "text"
    assert kind(data, "note", text="note") == "text"
    assert kind(path, "note", text=1, sizes=Sizes(large_file=0)) == "text"
    model = rosenblatt.train(data, text="note")
    rows = pl.DataFrame(data).to_dicts()
    assert [model.predict_one(row) for row in rows] == model.predict(path).tolist()


def test_the_commands_take_text(cli, folder):
    pl.DataFrame({"note": ["red car", "blue car", "red bus"] * 4, "y": list("aba") * 4}).write_csv("t.csv")
    assert len(cli("separable", "t.csv", "--text", "note", "--json").json["features"]) == 4
    assert "Text, as terms: note" in cli("train", "t.csv", "--text", "note").err
    cli("train", "t.csv", "--out", "m.json")
    for flags, cause in (
        ("--text y", "is the label"),
        ("--text note --categorical note", "cannot be both"),
        ("--text note --model neuron", "takes only numbers"),
        ("--text note --from m.json", "--text disagrees with the model"),
    ):
        assert cause in " ".join(cli("train", "t.csv", *flags.split()).err.split())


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
