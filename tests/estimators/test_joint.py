"""The joint multiclass rule, against a naive loop."""

import csv

import numpy as np
import pytest
import scipy.sparse
from sklearn.datasets import load_iris

from rosenblatt import Perceptron
from rosenblatt.proof.quick_check import diagnose

rng = np.random.default_rng(0)
X, y = rng.integers(-3, 4, (60, 5)).astype(float), np.arange(60) % 7
ROW_WEIGHTS, CLASS_WEIGHTS = rng.integers(0, 3, 60) / 2, dict(enumerate([1, 2, 0.5, 1, 4, 1, 0]))
IN_ORDER = {"multiclass": "joint", "shuffle": False, "tol": None}
# Three bands: the highest of three lines gets them all right, but no line cuts the middle one from the rest.
BANDS = np.arange(-4.0, 5)[:, None], np.repeat([0, 1, 2], 3)


def naive(X, epochs, margin=0.0, worth=None, l2=0.0, l1=0.0):
    """The weights after every step, with the bias in the last column."""
    w, seen, owed = np.zeros((7, X.shape[1] + 1)), [], 0
    paid = np.zeros_like(w)
    for i in list(range(len(y))) * epochs:
        x, own = np.append(X[i], 1), y[i]
        scores = w @ x
        rival = max((k for k in range(7) if k != own), key=lambda k: scores[k])
        w[:, :-1] *= 1 - l2
        if scores[own] - scores[rival] <= margin:
            w[own] += x * (1 if worth is None else worth[i])
            w[rival] -= x * (1 if worth is None else worth[i])
        owed += l1
        for j in np.flatnonzero(X[i]):
            old = w[:, j].copy()
            w[:, j] = np.sign(old) * np.maximum(0, abs(old) - owed - np.sign(old) * paid[:, j])
            paid[:, j] += w[:, j] - old
        seen.append(w.copy())
    return np.array(seen)


def table(model):
    return np.column_stack([model.coef_, model.intercept_])


@pytest.mark.slow
@pytest.mark.parametrize("storage", [np.asarray, scipy.sparse.csr_array])
@pytest.mark.parametrize("average", [False, True])
@pytest.mark.parametrize("margin", [0, 9])
@pytest.mark.parametrize("weighted", [False, True])
def test_it_is_the_naive_rule(storage, average, margin, weighted):
    by_class, by_row = (CLASS_WEIGHTS, ROW_WEIGHTS) if weighted else (None, None)
    model = Perceptron(max_iter=3, average=average, margin=margin, class_weight=by_class, **IN_ORDER)
    model.fit(storage(X), y, sample_weight=by_row)
    seen = naive(X, 3, margin, by_row * [by_class[k] for k in y] if weighted else None)
    assert np.allclose(table(model), seen.mean(axis=0) if average else seen[-1])


@pytest.mark.parametrize("penalty", ["l1", "l2"])
def test_penalties(penalty):
    rows = X + np.random.default_rng(1).normal(0, 0.1, X.shape)  # no ties for rounding to settle
    model = Perceptron(max_iter=3, average=True, penalty=penalty, alpha=0.02, **IN_ORDER).fit(rows, y)
    assert np.allclose(table(model), naive(rows, 3, **{penalty: 0.02}).mean(axis=0))


@pytest.mark.parametrize("batch", [1, 7])
def test_partial_fit_takes_the_same_steps(batch):
    model = Perceptron(margin=9, **IN_ORDER)
    for start in range(0, 60, batch):
        model.partial_fit(X[start : start + batch], y[start : start + batch], classes=range(7))
    assert np.array_equal(table(model), naive(X, 1, 9)[-1])


def test_a_warm_start_goes_on():
    model = Perceptron(max_iter=1, warm_start=True, **IN_ORDER)
    assert np.array_equal(table(model.fit(X, y).fit(X, y)), naive(X, 2)[-1])


def test_the_pocket_holds_the_best_step():
    best = max(np.mean((X @ w[:, :-1].T + w[:, -1]).argmax(axis=1) == y) for w in naive(X, 3))
    assert Perceptron(max_iter=3, pocket=True, **IN_ORDER).fit(X, y).score(X, y) == best


def test_threads_change_nothing():
    wide = np.random.default_rng(2).normal(size=(3000, 300))
    one, two = (Perceptron(max_iter=2, n_jobs=n, **IN_ORDER).fit(wide, np.arange(3000) % 6) for n in (1, 2))
    assert np.array_equal(table(one), table(two))


@pytest.mark.parametrize("offset", [0, 1000])
def test_separated_means_that_every_prediction_is_right(offset):
    rows, labels = BANDS[0] + offset, BANDS[1]
    model = Perceptron(multiclass="joint").fit(rows, labels)
    assert (model.stop_reason_, model.score(rows, labels)) == ("separated", 1)
    assert Perceptron().fit(rows, labels).stop_reason_ != "separated"


def test_iris_is_not_separated():
    assert Perceptron(multiclass="joint").fit(*load_iris(return_X_y=True)).stop_reason_ == "no_progress"


def test_two_classes_keep_one_neuron():
    joint, alone = (Perceptron(multiclass=way).fit(X, y % 2) for way in ("joint", "ovr"))
    assert joint.coef_.shape == (1, 5)
    assert np.array_equal(table(joint), table(alone))


def test_the_record_has_the_rival_and_the_winner():
    history = Perceptron(max_iter=1, margin=9, record=True, **IN_ORDER).fit(X, y).history_
    for step, after in zip(history, naive(X, 1, 9), strict=True):
        own = y[step.row]
        assert step.scores[step.rival] == np.delete(step.scores, own).max()
        assert np.flatnonzero(step.y).tolist() == [step.rival if step.updated else own]
        assert np.array_equal(step.change.weights, np.outer(step.t - step.y, step.x))
        assert np.array_equal(step.after.weights, after[:, :-1])


def test_the_table_of_steps_shows_what_decided_y(tmp_path):
    Perceptron(max_iter=1, margin=9, record=True, **IN_ORDER).fit(X, y).history_.save(tmp_path / "steps.csv")
    lines = list(csv.DictReader((tmp_path / "steps.csv").read_text("utf-8").splitlines()))
    for row, own in enumerate(y):
        step = lines[7 * row : 7 * row + 7]
        rival, lead = int(step[0]["rival"]), float(step[0]["lead"])
        assert lead == float(step[own]["score"]) - float(step[rival]["score"])
        assert [k for k in range(7) if step[k]["y"] == "1"] == [own if lead > 9 else rival]


def test_the_diagnosis_does_not_deny_what_the_joint_rule_can_learn():
    found = diagnose(*BANDS)
    assert found is None or found.separable


def test_dask_with_one_partition_takes_the_same_steps():
    array = pytest.importorskip("dask.array")
    from rosenblatt.distributed import fit

    model = fit(Perceptron(max_iter=3, margin=9, **IN_ORDER), array.from_array(X), y)
    assert np.allclose(table(model), naive(X, 3, 9).mean(axis=0))
