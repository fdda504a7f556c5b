"""Learning one row at a time."""

import copy
import multiprocessing
import pickle
import sys
import warnings
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import polars as pl
import pytest
from tables import MODELS

from rosenblatt import InputError, load, train
from rosenblatt.engine import online
from rosenblatt.training.online import OnlineLearner

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


def table(rows, seed, classes="ab", words=100):
    """Each class has its own place in a number, a category and a text, all of them noisy."""
    random = np.random.default_rng(seed)
    k = random.integers(len(classes), size=rows)
    telling = np.where(random.random((rows, 8)) < 0.3, 1000 * (1 + k[:, None]), 0)
    terms = telling + random.integers(0, words, telling.shape)
    return pl.DataFrame({
        "x": 50 + 10 * (np.cos(2 * k) + random.normal(size=rows)),
        "shop": [f"shop {n}" for n in k + random.integers(0, words // 20, rows)],
        "note": [" ".join(f"w{n}" for n in row) for row in terms],
        "kind": [classes[n] for n in k],
    })  # fmt: skip


def probabilities(model, rows):
    return np.array([list(model.predict_proba_one(row).values()) for row in rows.to_dicts()])


@pytest.mark.parametrize("neurons", [1, 3])
def test_a_step_is_that_of_the_formula(neurons):
    random, classes = np.random.default_rng(0), max(2, neurons)
    zeros = np.zeros(classes)
    state = online.OnlineState(np.zeros((5, neurons)), np.ones(5, np.float32), 2.0, zeros, zeros.copy())
    weights, squares = np.zeros((5, classes)), np.ones(5)
    for _ in range(60):
        x, own = random.normal(size=5).astype(np.float32), int(random.integers(classes))
        online.learn_row.machine_code(state, np.arange(5), x, own, 1.0, 1.0, -np.inf, zeros.copy())
        squares += x**2
        scores, direction = x @ weights, x / squares**0.75
        rival = max(set(range(classes)) - {own}, key=lambda k: (scores[k], -k))
        step = np.clip((2 - scores[own] + scores[rival]) / (direction @ x), 0, 2 * online.LONGEST_STEP)
        weights[:, own] += step / 2 * direction
        weights[:, rival] -= step / 2 * direction
    assert state.weights == pytest.approx(weights if neurons > 1 else np.diff(weights), abs=1e-4)


@pytest.mark.parametrize("options", [{}, {"threshold": 0.9}, {"classes": "a"}, {"class_weight": "balanced"}])
@pytest.mark.parametrize("classes", ["ab", "abcd"])
def test_a_row_never_lowers_the_probability_of_its_own_class(classes, options):
    picked = {"classes": "a,b"} if "threshold" in options and len(classes) > 2 else {}
    model, random = train(table(300, 0, classes), **options, **picked), np.random.default_rng(0)
    for row in table(300, 1, classes, words=300).to_dicts():  # Most of these words are new.
        label = model.classes[random.integers(len(model.classes))]
        before = model.predict_proba_one(row)[label]
        assert model.partial_fit(row | {"kind": label}).predict_proba_one(row)[label] >= before


@pytest.mark.parametrize("through", ["a dict", "a file"])
def test_a_missed_text_with_words_of_its_own_is_right_after_one_correction(tmp_path, through):
    model, test = train(table(600, 0)["note", "kind"], holdout=0), table(1000, 1)
    row = {"note": "w1001 w1002 claim your lottery prize", "kind": "b"}
    assert model.predict_one(row) == "a"
    pl.DataFrame([row]).write_csv(tmp_path / "missed.csv")
    taught = copy.copy(model).partial_fit(row if through == "a dict" else tmp_path / "missed.csv")
    assert (taught.predict_one(row), taught.predict([row])[0], model.predict_one(row)) == ("b", "b", "a")
    assert (taught.training["accuracy_before"], taught.training["train_accuracy"]) == (0, 1)
    assert taught.evaluate(test).accuracy > model.evaluate(test).accuracy - 0.01
    assert "0 of 1" in str(taught)


@pytest.mark.parametrize("x", [20, 80, 1e9])
def test_one_noisy_row_does_not_hurt_a_table_model(x):
    model, test = train(table(1000, 0).drop("note"), holdout=0), table(3000, 1)
    before, row = model.evaluate(test), {"x": x, "shop": "shop 2"}
    after = model.partial_fit(row | {"kind": "a" if model.predict_one(row) == "b" else "b"}).evaluate(test)
    assert after.accuracy > before.accuracy - 0.005
    assert after.log_loss < before.log_loss + 0.005


@pytest.mark.parametrize("classes", ["ab", "abc"])
def test_single_rows_batches_the_file_and_the_export_agree(tmp_path, classes):
    model, test = train(table(200, 0, classes)), table(200, 2, classes, words=4000)
    for row in table(500, 1, classes, words=3000).to_dicts():  # It passes 100 shops on the way.
        model.partial_fit(row)
    expected = probabilities(model, test)
    assert model.predict_proba(test) == pytest.approx(expected, abs=1e-5)
    model.save(tmp_path / "model.json")
    model.export(tmp_path / "scorer.py")
    exported = {"__name__": "scorer"}
    exec((tmp_path / "scorer.py").read_text(), exported)
    assert [exported["predict_one"](row) for row in test.to_dicts()] == model.predict(test).tolist()
    for again in load(tmp_path / "model.json"), pickle.loads(pickle.dumps(model)):
        assert probabilities(again, test) == pytest.approx(expected)


def test_a_few_rows_of_a_file_are_learnt_as_dicts_are(tmp_path):
    old, new, test = train(table(200, 0)), table(40, 1, words=200), table(100, 2)
    new.write_csv(tmp_path / "german.csv", separator=";", decimal_comma=True)
    model = copy.copy(old)
    for number, row in enumerate(new.to_dicts()):
        model.partial_fit(row)
        if number == 20:  # Saving in between changes nothing.
            model.save(tmp_path / "between.json")
            model = load(tmp_path / "between.json")
    from_file = train(tmp_path / "german.csv", start=old)
    assert from_file.predict_proba(test) == pytest.approx(model.predict_proba(test))
    assert from_file.training["rows_learnt"] == model.training["rows_learnt"] == old.pipeline.resume.rows + 40
    assert model.partial_fit(table(200, 3)).evaluate(test).accuracy > 0.8


def test_a_loop_of_single_rows_never_copies_the_model(monkeypatch):
    model = train(table(200, 0))
    monkeypatch.setattr(OnlineLearner, "_new_pipeline", None)
    for row in table(30, 1, words=200).to_dicts():
        was_right = model.predict_one(row) == row["kind"]
        model.partial_fit({name.upper(): cell for name, cell in row.items()} | {"X": None})
        model.partial_fit(row)
        assert model.training["accuracy_before"] in (was_right, 1)
    assert (model.classes, model.scores_before.rows) == (["a", "b"], 1)


def test_only_a_cell_that_cannot_be_learnt_is_warned_of():
    model, row = train(table(200, 0)), {"x": 50, "shop": "kiosk", "note": "zzz", "kind": "a"}
    with warnings.catch_warnings(action="error"):
        model.partial_fit(row)
        with pytest.raises(UserWarning, match="could not be read"):
            model.partial_fit(row | {"x": "tall"})
    with pytest.raises(InputError, match="infinite"):
        model.partial_fit(row | {"x": np.inf})
    assert model.training["rows_learnt"] == train(table(200, 0)).pipeline.resume.rows + 1


@pytest.mark.parametrize("name", sorted(path.stem for path in MODELS.glob("v[12]-table.json")))
def test_a_model_of_an_earlier_format_takes_corrections(name):
    model, rows = load(MODELS / f"{name}.json"), pl.read_csv(MODELS / f"{name}.csv", infer_schema=False)
    row, was = rows.row(0, named=True), model.decision_function(rows[:1])
    other = next(label for label in model.classes if label != model.predict_one(row))
    for _ in range(200):
        model.partial_fit(row | {model.label: other})
    assert model.predict_one(row) == model.predict(rows[:1])[0] == other
    assert model.decision_function(rows[:1]) != pytest.approx(was)


def test_other_threads_see_only_whole_models():
    model, (row,) = train(table(100, 0)), table(1, 2, words=300).to_dicts()
    whole, seen, learning = {model.predict_proba_one(row)["a"]}, set(), True

    def serve():
        while learning:
            seen.add(model.predict_proba_one(row)["a"])

    interval = sys.getswitchinterval()
    sys.setswitchinterval(1e-5)
    with ThreadPoolExecutor(1) as pool:
        serving = pool.submit(serve)
        try:
            for lesson in table(500, 1, words=300).to_dicts():
                whole.add(model.partial_fit(lesson).predict_proba_one(row)["a"])
        finally:
            learning = False
            sys.setswitchinterval(interval)
    serving.result()
    assert len(seen) > 1
    assert seen <= whole


def test_no_row_is_lost_between_threads():
    model = train(table(100, 0), holdout=0)
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(model.partial_fit, table(400, 1).to_dicts()))
    assert model.training["rows_learnt"] == 500


@pytest.mark.skipif(sys.platform == "win32", reason="Windows cannot fork")
def test_a_forked_child_can_learn():
    (first, second), model = table(2, 1).to_dicts(), train(table(100, 0))
    child = multiprocessing.get_context("fork").Process(
        target=model.partial_fit(first).partial_fit, args=[second]
    )
    child.start()
    child.join(60)
    child.kill()
    assert child.exitcode == 0
