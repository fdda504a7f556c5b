"""Learning on from a trained model: `train(start=...)` and `Model.partial_fit`."""

import json
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from tables import sized

from rosenblatt import InputError, load, train
from rosenblatt.base.limits import Sizes

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")
MODELS = Path(__file__).parents[1] / "models"


def table(rows, seed, classes="ab"):
    """Each class has its own place in a number, a category and a text, all of them noisy."""
    random = np.random.default_rng(seed)
    labels = random.choice(list(classes), rows)
    k = np.array([ord(label) - ord("a") for label in labels])
    words = np.where(random.random((rows, 8)) < 0.15, 100 * (1 + k[:, None]), 0)
    words += random.integers(0, 100, words.shape)
    return pl.DataFrame({
        "x": 50 + 10 * (np.cos(2 * k) + random.normal(size=rows)),
        "y": np.sin(2 * k) + random.normal(size=rows),
        "shop": [f"shop {n}" for n in k + random.integers(0, 5, rows)],
        "note": [" ".join(f"word{n}" for n in row) for row in words],
        "kind": labels,
    })  # fmt: skip


def numbers(rows, seed, classes="ab"):
    return table(rows, seed, classes).drop("note")


def saved(model, folder):
    model.save(folder / "saved.json")
    return (folder / "saved.json").read_bytes()


@pytest.mark.slow
@pytest.mark.parametrize(
    ("make", "classes", "points"),
    [
        (numbers, "ab", 2),
        (numbers, "abcd", 2),
        (table, "ab", 2),
        (table, "abcd", 6),  # each instalment has more features than rows, so it is learnt by heart
    ],
)
def test_ten_instalments_end_near_learning_at_once(tmp_path, make, classes, points):
    rows, test, path = make(3000, 0, classes), make(4000, 1, classes), tmp_path / "model.json"
    for number, part in enumerate(rows.iter_slices(300)):
        train(part, holdout=0, start=path if number else None, out=path)
    once, parts = train(rows, holdout=0).evaluate(test), load(path).evaluate(test)
    assert parts.accuracy > once.accuracy - points / 100
    assert parts.log_loss < once.log_loss + points / 40
    assert load(path).training["rows_learnt"] == 3000


def test_saving_in_between_changes_nothing(tmp_path):
    kept = train(table(300, 0))
    again = train(table(300, 0))
    for seed, classes in (1, "ab"), (2, "abc"), (3, "c"):
        again.save(tmp_path / "between.json")
        again = train(table(80, seed, classes), start=tmp_path / "between.json")
        assert kept.partial_fit(table(80, seed, classes)) is kept
    assert saved(kept, tmp_path) == saved(again, tmp_path)


def test_the_old_model_is_scored_on_the_new_rows_and_left_alone(tmp_path):
    old, new = train(table(300, 0)), table(200, 1, "abc")
    before, expected = saved(old, tmp_path), old.evaluate(new)
    model = train(new, start=old)
    assert model.training["accuracy_before"] == np.mean(old.predict(new) == new["kind"].to_numpy())
    assert model.training["log_loss_before"] == pytest.approx(expected.log_loss)
    assert (model.test_scores, model.train_scores.rows) == (None, 200)
    assert saved(old, tmp_path) == before


def test_what_is_new_goes_after_what_was_there():
    model = train(table(400, 0), holdout=0)
    x, _, shop, note = model.pipeline.encoder.columns
    row = {"x": 500, "y": 0, "shop": "kiosk", "note": "zebra word1", "kind": "a"}
    model.partial_fit([row, row | {"shop": "SHOP 1", "note": "zebra"}], epochs=1)
    new_x, _, new_shop, new_note = model.pipeline.encoder.columns
    assert (new_x.center, new_x.scale, new_x.range) == (x.center, x.scale, (x.range[0], 500))
    assert new_shop.values == [*shop.values, "kiosk"]
    assert (new_shop.shares[-1], sum(new_shop.shares)) == pytest.approx((1 / 402, 1), rel=1e-4)
    added = ["# zeb", "#bra ", "#ebra", "#zebr", "zebra", "zebra word1"]
    assert (new_note.terms, new_note.idf[: -len(added)]) == (note.terms + added, note.idf)
    assert new_note.idf[-2] == pytest.approx(1 + np.log(403 / 3), abs=1e-4)


def test_a_third_class_is_learnt():
    model, test = train(table(500, 0, "ac")), table(3000, 2, "abc")
    with pytest.warns(UserWarning, match="gained the class 'b'"):
        model.partial_fit(table(900, 1, "abc"))
    once = train(pl.concat([table(500, 0, "ac"), table(900, 1, "abc")])).evaluate(test)
    assert model.classes == ["a", "c", "b"]
    assert model.evaluate(test).accuracy > once.accuracy - 0.03
    assert model.evaluate(test).log_loss < once.log_loss + 0.08


@pytest.mark.parametrize(
    ("old", "new", "classes"),
    [
        ([0, 1], ["1.0", "10", "2", "NA"], [0, 1, 2, 10]),
        ([0, 1], ["1", "other"], ["0", "1", "other"]),
        (["no", "yes"], ["YES", "Maybe", "maybe", "maybe"], ["no", "yes", "maybe"]),
        (["no", "yes"], [7], ["no", "yes", "7"]),
    ],
)
def test_labels_keep_their_spelling_and_type(old, new, classes):
    model = train({"x": [0, 1], "kind": old}).partial_fit({"x": range(len(new)), "kind": new})
    assert model.classes == classes


@pytest.mark.parametrize(("picked", "added"), [("a,b", "ab"), ("a", "abcd")])
def test_picked_classes_stay_picked(picked, added):
    old, new = train(numbers(300, 0, "abc"), classes=picked, holdout=0), numbers(200, 1, "abcd")
    model = train(new, start=old, classes=picked)
    assert model.classes == old.classes
    assert model.pipeline.resume.rows - old.pipeline.resume.rows == new["kind"].is_in(list(added)).sum()
    assert model.pipeline.resume.class_sizes[picked == "a"] == sum(
        (rows["kind"] == "a").sum() for rows in (numbers(300, 0, "abc"), new)
    )


SMALL_BATCHES = {
    "one class": lambda rows: rows.filter(pl.col("kind") == "a"),
    "wrong labels": lambda rows: rows.head(5).with_columns(pl.col("kind").replace({"a": "b", "b": "a"})),
    "a mistyped class": lambda rows: rows.head(1).with_columns(kind=pl.lit("typo")),
    "a wild value": lambda rows: rows.head(6).with_columns(x=pl.lit(1e9)),
}


@pytest.mark.slow
@pytest.mark.parametrize("make", [table, numbers])
@pytest.mark.parametrize("classes", ["ab", "abc"])
@pytest.mark.parametrize("batch", SMALL_BATCHES)
def test_one_small_batch_does_not_wreck_a_model(make, classes, batch):
    model, test = train(make(1000, 0, classes), holdout=0), make(3000, 1, classes)
    before = model.evaluate(test)
    after = model.partial_fit(SMALL_BATCHES[batch](make(30, 2, classes))).evaluate(test)
    assert after.accuracy > before.accuracy - 0.015
    assert after.log_loss < before.log_loss + 0.03


@pytest.mark.slow
@pytest.mark.parametrize("scheme", ["none", "mild", "balanced"])
@pytest.mark.parametrize("classes", ["ab", "abc"])
def test_a_mistyped_class_does_no_harm_later_either(scheme, classes):
    model, test = train(numbers(1000, 0, classes), class_weight=scheme), numbers(3000, 1, classes)
    before = model.evaluate(test)
    for batch in numbers(1, 3, "z"), *(numbers(30, seed, classes) for seed in range(9, 14)):
        assert model.partial_fit(batch).evaluate(test).accuracy > before.accuracy - 0.02


def test_a_large_batch_that_lacks_a_class_is_warned_of():
    with pytest.warns(UserWarning, match="have no 'b', which the model may partly forget"):
        train(numbers(100, 0)).partial_fit(numbers(100, 1, "a"))


@pytest.mark.slow
def test_rows_one_at_a_time_improve_a_model():
    model, test = train(numbers(20, 0)), numbers(3000, 1)
    for row in numbers(200, 2).to_dicts():
        model.partial_fit(row)
    once = train(pl.concat([numbers(20, 0), numbers(200, 2)]), holdout=0).evaluate(test)
    assert model.evaluate(test).accuracy > once.accuracy - 0.02
    assert model.evaluate(test).log_loss < once.log_loss + 0.05


def test_files_are_read_by_the_models_schema_in_memory_or_on_disk(tmp_path):
    old, new, test = train(numbers(200, 0)), numbers(3000, 1, "abc"), numbers(2000, 2, "abc")
    paths = [tmp_path / "german.csv", tmp_path / "reordered.csv"]
    new[:1500].write_csv(paths[0], separator=";", decimal_comma=True)
    new[1500:].select(new.columns[::-1]).rename(str.upper).write_csv(paths[1])
    whole = train(new, start=old)
    assert train(paths, start=old).predict_proba(test) == pytest.approx(whole.predict_proba(test), abs=1e-4)
    small = Sizes(batch_bytes=20_000, sample_rows=500, block_bytes=2000, blocks_in_buffer=8)
    streamed = sized(train)(paths, start=old, stream=True, sizes=small)
    assert streamed.training["accuracy_before"] == whole.training["accuracy_before"]
    assert streamed.evaluate(test).accuracy == pytest.approx(whole.evaluate(test).accuracy, abs=0.02)


@pytest.mark.parametrize("testing", [{"holdout": 0.25}, {"folds": 3}, {"test": numbers(100, 2)}])
def test_new_rows_can_be_tested_as_the_first_were(testing):
    model = train(numbers(400, 1), start=train(numbers(300, 0), holdout=0), **testing)
    assert model.training["rows_learnt"] == pytest.approx(600 if "holdout" in testing else 700, abs=1)
    assert model.training["test_accuracy"] > 0.7


@pytest.mark.parametrize("rows", [6, 60], ids=["as corrections", "as a batch"])
def test_new_libsvm_features_are_learnt(tmp_path, rows):
    old, new = tmp_path / "old.svm", tmp_path / "new.svm"
    old.write_text("".join(f"{i % 2} {1 + i % 2}:1 {10 + i % 7}:2\n" for i in range(60)))
    new.write_text("".join(f"{i % 2} {5 + i % 2}:4 {10 + i % 7}:2\n" for i in range(rows)))
    model = train(old).partial_fit(new)
    assert model.pipeline.encoder.features[-2:] == ["feature 5", "feature 6"]
    assert model.evaluate(old).accuracy == model.evaluate(new).accuracy == 1


def test_a_column_that_was_constant_stays_out_with_a_warning():
    model = train(numbers(200, 0).with_columns(year=2020), "kind")
    with pytest.warns(UserWarning, match="'year' stayed out"):
        model.partial_fit(numbers(20, 1).with_columns(year=pl.int_range(20)))
    assert model.pipeline.schema.left_out == {"year": "constant"}


def test_a_format_1_model_goes_on_from_its_weights():
    model, rows = load(MODELS / "v1-table.json"), MODELS / "v1-table.csv"
    labelled = pl.read_csv(rows, infer_schema=False).with_columns(pl.Series(model.label, model.predict(rows)))
    assert model.partial_fit(labelled[:1]).evaluate(labelled).accuracy > 0.95
    with pytest.raises(InputError, match="no probabilities"):
        model.predict_proba(rows)
    model.partial_fit(labelled.sample(100, with_replacement=True, seed=0))
    assert model.training["rows_learnt"] == 201
    assert model.evaluate(labelled).log_loss < 0.4


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"label": "shop"}, "predicts 'kind', not 'shop'"),
        ({"drop": "x"}, "drop disagrees with the model about 'x'"),
        ({"features": "x,y"}, "features disagrees with the model about 'shop'"),
        ({"categorical": "x"}, "trained as a number"),
        ({"classes": "a"}, "cannot change the classes"),
        ({"model": "kernel"}, "trained with model='perceptron'"),
        ({"class_weight": "none"}, "trained with class_weight='mild'"),
        ({"steps": True}, "cannot go with start"),
        ({"test": numbers(9, 2).drop("kind")}, "label column 'kind' is missing"),
        ({"test": numbers(9, 2).drop("x")}, "missing column 'x'"),
        ({"start": 3}, "start must be a model or its path"),
    ],
)
def test_options_that_contradict_the_model_are_refused(tmp_path, options, message):
    path = tmp_path / "saved.json"
    before = saved(train(numbers(100, 0)), tmp_path)
    with pytest.raises(InputError, match=message):
        train(numbers(50, 1), **{"start": path, "out": path} | options)
    assert path.read_bytes() == before


def test_options_that_agree_with_the_model_can_be_given_again():
    options = {"label": "kind", "drop": "y", "categorical": "shop", "class_weight": "balanced", "holdout": 0}
    assert (
        train(numbers(50, 1), start=train(numbers(100, 0), **options), **options).pipeline.resume.rows == 150
    )


@pytest.mark.parametrize("kind", ["neuron", "kernel", "network"])
def test_other_kinds_of_model_are_refused(kind):
    with pytest.raises(InputError, match=f"A {kind} model cannot learn on"):
        load(MODELS / f"v1-{kind}.json").partial_fit(MODELS / f"v1-{kind}.csv")


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        (numbers(9, 1).drop("kind"), "label column 'kind' is missing"),
        (numbers(9, 1).drop("x"), "missing column 'x'"),
        (numbers(9, 1).with_columns(kind=None), "no row has a label"),
        (numbers(90, 1).with_columns(kind="y"), "looks continuous"),
        (numbers(9, 1, "c").with_columns(x=np.inf), "infinite"),
        ({"x": "tall", "y": None, "shop": None, "kind": "c"}, "can read nothing"),
    ],
)
def test_refused_rows_change_nothing(tmp_path, rows, message):
    model = train(numbers(100, 0))
    before = saved(model, tmp_path)
    with pytest.raises(InputError, match=message):
        model.partial_fit(rows)
    assert saved(model, tmp_path) == before


def test_an_interrupted_call_changes_nothing(tmp_path, monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    model = train(numbers(100, 0))
    before = saved(model, tmp_path)
    monkeypatch.setattr("rosenblatt.training.recipe.warn_of_leaks", interrupt)  # it follows the learning
    with pytest.raises(KeyboardInterrupt):
        model.partial_fit(numbers(100, 1, "abc"))
    assert saved(model, tmp_path) == before


@pytest.mark.parametrize("damage", [{"last": "AAAA"}, {"rows": 0}, {"class_sizes": [5]}, {"offsets": []}])
def test_a_damaged_state_is_refused(tmp_path, damage):
    contents = json.loads(saved(train(numbers(100, 0)), tmp_path))
    contents["running"] |= damage
    (tmp_path / "saved.json").write_text(json.dumps(contents))
    with pytest.raises(InputError, match="damaged"):
        load(tmp_path / "saved.json")


def test_other_threads_see_only_whole_models():
    model, row = train(numbers(100, 0)), {"x": 50, "y": 0, "shop": "shop 4"}
    whole, seen, learning = [model.predict_proba_one(row)], set(), True

    def serve():
        while learning:
            seen.add(tuple(model.predict_proba_one(row).items()))

    interval = sys.getswitchinterval()
    sys.setswitchinterval(1e-5)
    with ThreadPoolExecutor(1) as pool:
        serving = pool.submit(serve)
        try:
            for label in "cdefg":
                whole.append(model.partial_fit(numbers(20, 1, "a" + label)).predict_proba_one(row))
        finally:
            learning = False
            sys.setswitchinterval(interval)
    serving.result()
    assert len(seen) > 1
    assert seen <= {tuple(answer.items()) for answer in whole}
