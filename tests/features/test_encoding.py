"""What each kind of column becomes."""

import json
from datetime import date, timedelta

import numpy as np
import pandas as pd
import polars as pl
import pytest
from tables import sized

import rosenblatt
from rosenblatt.base.limits import Sizes

ROWS = 120
COUNT = np.arange(1, ROWS + 1)
NOISE = np.random.default_rng(0).normal(size=ROWS).round(3)
SHUFFLED = np.random.default_rng(1).permutation(COUNT)


def learn(columns, labels=COUNT > 60, **options):
    return sized(rosenblatt.train)({**columns, "noise": NOISE, "y": labels}, holdout=0, **options)


def kinds(model):
    return {
        column.name: column.kind for column in model.pipeline.encoder.columns
    } | model.pipeline.schema.left_out


@pytest.mark.parametrize(
    ("name", "values", "kind"),
    [
        ("price", 100_000 + 1_337 * SHUFFLED, "number"),
        ("year", 1900 + COUNT, "number"),
        ("x", COUNT, "identifier"),
        ("month", [f"{2000 + n // 12}-{n % 12 + 1:02}" for n in COUNT], "date"),
        ("月", [f"{2000 + n // 12}年{n % 12 + 1}月" for n in COUNT], "date"),
        ("mood", ["😀" * n for n in range(1, ROWS + 1)], "text"),
        ("paid", 500 + 7 * COUNT, "number"),
        ("NO", SHUFFLED % 70, "number"),
        ("index", 900 + 3 * SHUFFLED, "number"),
        ("id", COUNT, "identifier"),
        ("index", SHUFFLED - 1, "identifier"),
        ("customerid", COUNT, "identifier"),
        ("PassengerId", [None, *(9000 + COUNT[1:]).tolist()], "identifier"),
        ("顧客番号", 50_000 + SHUFFLED, "identifier"),
        ("order", [f"A-{n:05}" for n in SHUFFLED], "identifier"),
        ("shop_id", COUNT % 4, "category"),
        ("postcode", [f"0{1000 + n % 5}" for n in COUNT], "category"),
        ("same", [3] * ROWS, "constant"),
        ("word", ["a"] * ROWS, "constant"),
        ("blank", [None] * ROWS, "constant"),
    ],
)
def test_only_constants_and_identifiers_are_left_out(name, values, kind):
    assert kinds(learn({name: values}))[name] == kind


def test_a_short_count_is_a_feature_without_a_header_but_not_under_a_blank_name(tmp_path, cli):
    path, body = tmp_path / "t.csv", "".join(f"{n},{NOISE[n - 1]},{int(n > 30)}\n" for n in COUNT[:60])
    path.write_text(body)
    assert kinds(rosenblatt.train(path))["column 1"] == "number"
    path.write_text(",noise,y\n" + body)
    assert "Left out as identifier: column 1" in cli("train", path).err


def test_a_large_file_gives_the_same_model_as_a_small_one(tmp_path):
    codes, gaps = [f"0{1000 + n % 5}" for n in COUNT], [None, *NOISE[1:]]
    pl.DataFrame({"n": NOISE, "code": codes, "gaps": gaps, "y": COUNT % 2}).write_csv(tmp_path / "t.csv")
    small = rosenblatt.train(tmp_path / "t.csv")
    assert sized(rosenblatt.train)(tmp_path / "t.csv", sizes=Sizes(large_file=0)).weights() == small.weights()


def test_a_column_that_was_asked_for_is_kept():
    assert kinds(rosenblatt.train({"id": COUNT, "y": COUNT > 60}, features="id")) == {"id": "number"}


@pytest.mark.parametrize(("usual", "rare"), [(0, 1), ("no", "yes"), (None, "yes")])
def test_a_value_too_rare_for_the_sample_is_not_constant(usual, rare):
    assert (
        kinds(learn({"alarm": [usual] * (ROWS - 1) + [rare]}, sizes=Sizes(sample_rows=10)))["alarm"]
        != "constant"
    )


def test_numbers_are_standardised_and_categories_are_one_hot(encoded):
    data = {"n": [1, 3, None, 5], "c": ["a", "b", "a", "c"], "y": [0, 1, 0, 1]}
    step = 2 / np.std([1, 3, 5])
    expected = [[-step, 1, 0, 0], [0, 0, 1, 0], [0, 1, 0, 0], [step, 0, 0, 1]]
    np.testing.assert_allclose(encoded(rosenblatt.train(data), data), expected, atol=1e-6)


@pytest.mark.parametrize("rows", [6, ROWS])
def test_one_stray_word_leaves_a_column_of_numbers(rows):
    with pytest.warns(UserWarning, match="'broken'"):
        model = rosenblatt.train({"n": ["broken", *NOISE[1:rows]], "y": COUNT[:rows] % 2}, holdout=0)
    assert kinds(model) == {"n": "number"}


@pytest.mark.parametrize("form", ["%Y-%m-%d", "%d/%m/%Y", "%m/%d/%Y", "%Y年%m月%d日", "%Y-%m-%d 10:30:00"])
def test_dates_become_days(form):
    days = [date(2020, 1, 1) + timedelta(3 * int(n)) for n in COUNT]
    model = learn({"when": [day.strftime(form) for day in days]})
    assert kinds(model)["when"] == "date"
    assert len(model.pipeline.encoder.features) <= 9
    assert int(model.pipeline.encoder.columns[0].center) in (18443, 18444)  # 1 January 2020 is day 18,262


@pytest.mark.parametrize(
    ("things", "good", "bad"),
    [
        (
            ["この映画は", "昨日の料理は", "あの店は", "新しい本は", "今日の授業は"],
            "最高でした",
            "ひどかった",
        ),
        (["film ", "meal ", "shop ", "book ", "lesson "], "great", "awful"),
    ],
)
def test_text_carries_over_to_new_sentences(things, good, bad):
    texts = [thing + verdict for thing in things for verdict in (good, bad)]
    model = rosenblatt.train({"text": texts[:-2], "y": ["good", "bad"] * 4})
    assert model.predict({"text": texts[-2:]}).tolist() == ["good", "bad"]


def test_wide_results_stay_sparse(encoded):
    data = {"town": [f"town{n % 300}" for n in range(900)], "y": np.arange(900) % 2}
    X = encoded(rosenblatt.train(data, holdout=0), data)
    assert (X.shape, X.nnz) == ((900, 300), 900)


@pytest.mark.parametrize(
    "labels",
    [["007", "+1", "NA"], ["+1", "-1"], ["1.0", "3", "2.50"], ["NA", "EU"], ["TRUE", "false", "None"]],
)
def test_labels_come_back_as_typed(tmp_path, cli, labels):
    path, model = tmp_path / "t.csv", tmp_path / "m.json"
    path.write_text("x,y\n" + "".join(f"k{n},{label}\n" for n, label in enumerate(labels)) * 4)
    cli("train", path, "--out", model)
    assert cli("predict", model, path).out.split() == ["prediction", *labels * 4]


def test_nothing_is_learnt_from_held_out_rows():
    labels = (COUNT > 60).astype(int)
    usual = {"n": NOISE + labels, "c": np.where(COUNT % 3, "a", "b"), "y": labels}
    held = ~np.isin(COUNT, rosenblatt.train(usual, steps=True).history.names.lines)
    assert held.sum() == ROWS // 5
    altered = usual | {
        "n": np.where(held, 1e6 + COUNT / 7, usual["n"]),
        "c": np.where(held, "new", usual["c"]),
    }
    assert rosenblatt.train(usual).weights() == rosenblatt.train(altered).weights()


def test_a_file_and_either_frame_give_the_same_model(tmp_path):
    path = tmp_path / "t.csv"
    pl.DataFrame(
        {
            "id": COUNT,
            "n": NOISE,
            "gaps": [None if n % 9 == 0 else int(n % 13) for n in COUNT],
            "colour": [["red", "青", None][n % 3] for n in COUNT],
            "flag": COUNT % 5 == 0,
            "when": [date(2020, 1, 1) + timedelta(int(n)) for n in SHUFFLED],
            "text": [f"it was number {n % 50} of them" for n in COUNT],
            "y": np.where(NOISE > 0, "up", "down"),
        }
    ).write_csv(path)
    saved = []
    for data in (path, pd.read_csv(path, parse_dates=["when"]), pl.read_csv(path, try_parse_dates=True)):
        rosenblatt.train(data).save(tmp_path / "m.json")
        contents = json.loads((tmp_path / "m.json").read_bytes())
        saved.append({key: contents[key] for key in contents.keys() - {"table", "schema"}})
    assert saved[0] == saved[1] == saved[2]


def test_a_category_is_the_same_in_any_letter_case():
    clean = ["Paris", "Rome"] * 60
    typed = learn({"city": ["PARIS", "rome.", *clean[2:]], "gene": ["AA", "Aa", "aa"] * 40})
    assert typed.weights() == learn({"city": clean, "gene": ["AA", "Aa", "aa"] * 40}).weights()
    assert sum(name.startswith("gene") for name in typed.pipeline.encoder.features) == 3
