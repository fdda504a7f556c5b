"""The compiled loop, against a naive one and against theory."""

import os
import shutil
import signal
import subprocess
import sys
import time
import tracemalloc
from pathlib import Path

import numpy as np
import pytest
import scipy.sparse
from numpy.testing import assert_allclose, assert_array_equal
from scipy.sparse import csr_array

import rosenblatt
from rosenblatt import Perceptron
from rosenblatt.engine import jit as machine
from rosenblatt.engine import run
from rosenblatt.engine.epochs import train
from rosenblatt.engine.order import epoch_orders
from rosenblatt.engine.rule import Rule
from rosenblatt.engine.state import State
from rosenblatt.engine.stopping import Stopping

VARIANTS = [
    {},
    {"margin": 0.7, "eta0": 0.3},
    {"fit_intercept": False},
    {"penalty": "l2", "alpha": 0.01},
    {"penalty": "l2", "alpha": 0.3, "eta0": 0.5},  # strong enough to fold the scale in many times
    {"penalty": "l1", "alpha": 0.02, "eta0": 0.5},
    {"penalty": "elasticnet", "alpha": 0.1, "l1_ratio": 0.3, "margin": 0.2},
]


def noisy(seed, classes, rows=60, columns=7):
    random = np.random.default_rng(seed)
    X = random.normal(size=(rows, columns)) * (random.random((rows, columns)) < 0.6)
    return X, random.permutation(np.arange(rows) % classes)


def naive(X, signs, order, eta0=1, margin=0, fit_intercept=True, penalty=None, alpha=0, l1_ratio=0):
    """One neuron's weights and bias after every row, with none of the loop's tricks."""
    l1_share = {"l1": 1, "elasticnet": l1_ratio}.get(penalty, 0)
    w, b, owed, paid, path = np.zeros(X.shape[1]), 0.0, 0.0, np.zeros(X.shape[1]), []
    for x, sign in zip(X[order], signs[order], strict=True):
        wrong = sign * (w @ x + b) <= margin
        w = w * (1 - (1 - l1_share) * eta0 * alpha)
        if wrong:
            w, b = w + eta0 * sign * x, b + eta0 * sign * fit_intercept
        if l1_share:
            owed += l1_share * eta0 * alpha
            for j in np.flatnonzero((x != 0) & (w != 0)):
                new = max(0, w[j] - owed - paid[j]) if w[j] > 0 else min(0, w[j] + owed - paid[j])
                paid[j] += new - w[j]
                w[j] = new
        path.append([*w, b])
    return np.array(path)


def weights_of(model):
    return np.column_stack([model.coef_, model.intercept_])


@pytest.mark.parametrize("average", [False, True])
@pytest.mark.parametrize("classes", [2, 3])
@pytest.mark.parametrize("variant", VARIANTS, ids=str)
def test_the_loop_matches_a_naive_one(variant, classes, average):
    for seed in range(4):
        X, y = noisy(seed, classes)
        shuffle = seed % 2 == 1
        order = epoch_orders("shuffle" if shuffle else "cycle", len(y), seed, 0, 4)
        model = Perceptron(
            max_iter=4, tol=None, shuffle=shuffle, random_state=seed, average=average, **variant
        )
        positives = [1] if classes == 2 else range(classes)
        paths = [naive(X, np.where(y == k, 1, -1), order, **variant) for k in positives]
        expected = [path.mean(axis=0) if average else path[-1] for path in paths]
        assert_allclose(weights_of(model.fit(X, y)), expected, atol=1e-8)


@pytest.mark.parametrize("classes", [2, 5])
@pytest.mark.parametrize("variant", VARIANTS, ids=str)
def test_storage_does_not_matter(variant, classes):
    model = Perceptron(max_iter=4, tol=None, average=True, **variant)
    for seed in range(4):
        X, y = noisy(seed, classes)
        assert_allclose(weights_of(model.fit(csr_array(X), y)), weights_of(model.fit(X, y)), atol=1e-8)


def test_a_csr_entry_stored_in_two_parts_counts_as_their_sum():
    X, y = noisy(0, 2)
    whole = csr_array(X)
    values = np.column_stack([whole.data * 3, whole.data * -2]).ravel()
    parts = csr_array((values, whole.indices.repeat(2), whole.indptr * 2), X.shape)
    model = Perceptron(max_iter=4, tol=None, average=True, penalty="l1", alpha=0.02)
    assert_allclose(weights_of(model.fit(parts, y)), weights_of(model.fit(X, y)), atol=1e-8)


@pytest.mark.parametrize("seed", range(20))
def test_novikoffs_bound_on_mistakes(seed):
    random = np.random.default_rng(seed)
    X = np.column_stack([random.normal(size=(200, 1 + seed % 6)), np.ones(200)])
    plane = np.append(random.normal(size=X.shape[1] - 1), 0.1)
    distances = X @ plane / np.linalg.norm(plane)
    X, distances = X[abs(distances) > 0.1], distances[abs(distances) > 0.1]
    model = Perceptron(record=True, random_state=seed, max_iter=10_000).fit(X[:, :-1], distances > 0)
    assert model.stop_reason_ == "separated"
    assert model.history_.replay.result.updates <= (X**2).sum(axis=1).max() / (distances**2).min()


def test_sonar_takes_the_known_number_of_updates():
    path = Path(os.environ.get("ROSENBLATT_DATA", ""), "sonar.csv")
    if not path.is_file():
        pytest.skip("set ROSENBLATT_DATA to a folder that holds sonar.csv")
    cells = np.loadtxt(path, delimiter=",", dtype=str)
    X = np.column_stack([np.rint(cells[:, :-1].astype(float) * 10**4), np.full(len(cells), 10**4)])
    start = run.Run(X, (cells[:, -1] == "R").astype(np.int32), Rule(bias_input=0.0), State.zeros(X, 1))
    result = train(start.fork, Stopping(300_000 * len(X)))
    assert (result.reason, result.updates, len(result.mistakes)) == ("separated", 2_729_231, 275_227)


def test_shuffles_are_fair_permutations():
    orders = epoch_orders("shuffle", 3, 0, 0, 6000).reshape(-1, 3)
    kinds, counts = np.unique(orders, axis=0, return_counts=True)
    assert_array_equal(np.sort(kinds), [[0, 1, 2]] * 6)
    assert_allclose(counts, 1000, atol=120)


@pytest.mark.parametrize("storage", [np.asarray, csr_array])
@pytest.mark.parametrize("variant", [{}, VARIANTS[-1]], ids=str)
def test_threads_do_not_change_the_result(storage, variant, monkeypatch):
    monkeypatch.setattr(machine, "WORK_WORTH_A_THREAD", 1)
    X, y = noisy(0, 11, rows=300, columns=70)
    one, *others = (
        Perceptron(n_jobs=n, n_iter_no_change=2, **variant).fit(storage(X), y) for n in (1, 2, 3, 16)
    )
    for other in others:
        assert_array_equal(weights_of(other), weights_of(one))


def test_cutting_an_epoch_into_calls_does_not_change_the_result(monkeypatch):
    X, y = noisy(0, 3)
    model = Perceptron(max_iter=3, tol=None, average=True, **VARIANTS[-1])
    whole = weights_of(model.fit(X, y))
    monkeypatch.setattr(run, "WORK_PER_CALL", 3000)
    assert_array_equal(weights_of(model.fit(X, y)), whole)


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_c_ordered_floats_are_not_copied(dtype):
    X, y = noisy(0, 2, rows=5000, columns=400)
    X = X.astype(dtype)
    X.setflags(write=False)
    Perceptron().fit(X[:50], y[:50])  # compiling allocates too
    tracemalloc.start()
    try:
        Perceptron(max_iter=2, tol=None).fit(X, y).partial_fit(X, y).predict(X)
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert peak < X.nbytes / 5


ENDLESS_FIT = """
import signal
import numpy as np
from rosenblatt import Perceptron
signal.signal(signal.SIGINT, signal.default_int_handler)  # background jobs start with it ignored
X, y = np.random.default_rng(0).random((20_000, 500)), np.arange(20_000) % 400
model = Perceptron(max_iter=1, tol=None).fit(X[:3], y[:3])
try:
    print("ready", flush=True)
    model.set_params(max_iter=10**6).fit(X, y)
except KeyboardInterrupt:
    print(len(model.classes_), "classes", flush=True)
"""


@pytest.mark.skipif(os.name != "posix", reason="sends a POSIX signal")
def test_ctrl_c_answers_within_a_second_and_keeps_the_model():
    with subprocess.Popen([sys.executable, "-c", ENDLESS_FIT], stdout=subprocess.PIPE, text=True) as child:
        try:
            assert child.stdout.readline() == "ready\n"
            time.sleep(0.4)
            child.send_signal(signal.SIGINT)
            sent = time.monotonic()
            assert child.stdout.readline() == "3 classes\n"
            assert time.monotonic() - sent < 1
        finally:
            child.kill()


def test_it_runs_where_no_cache_folder_can_be_written(tmp_path):
    package = tmp_path / "rosenblatt"
    shutil.copytree(Path(rosenblatt.__file__).parent, package, ignore=shutil.ignore_patterns("__pycache__"))
    # A file where each folder should be stops even root, which ignores permissions.
    blocked = package / "engine" / "__pycache__"
    blocked.touch()
    folders = dict.fromkeys(["HOME", "XDG_CACHE_HOME", "NUMBA_CACHE_DIR"], str(blocked))
    code = "import rosenblatt as r; print(r.__file__, r.Neuron().fit([[0], [1]], [1, 0]).stop_reason)"
    done = subprocess.run(
        [sys.executable, "-c", code], cwd=tmp_path, env=os.environ | folders, capture_output=True, text=True
    )
    assert done.stdout == f"{package / '__init__.py'} separated\n", done.stderr
    assert not list(tmp_path.rglob("*.nbc"))


@pytest.mark.parametrize("options", [{}, {"average": True, "penalty": "l1", "class_weight": {0: 2}}])
def test_collecting_rows_on_another_core_changes_nothing(monkeypatch, options):
    monkeypatch.setattr("rosenblatt.engine.prefetch.TRAY_ENTRIES", 16)  # shorter than the longest row
    monkeypatch.setattr("rosenblatt.engine.prefetch.MIN_ENTRIES", 1)
    random = np.random.default_rng(0)
    X = scipy.sparse.csr_array(
        random.normal(size=(200, 30)) * (random.random((200, 30)) < random.random((200, 1)))
    )
    y, weights = random.integers(0, 2, 200), random.random(200)
    one, two = (
        Perceptron(n_jobs=n, tol=None, max_iter=3, **options).fit(X, y, sample_weight=weights) for n in (1, 2)
    )
    assert np.array_equal(one.coef_, two.coef_)
    X.data[X.indptr[150]] = np.nan
    with pytest.raises(ValueError, match="row 150"):
        two.fit(X, y)


def test_drawing_the_next_order_on_another_core_changes_nothing(monkeypatch):
    monkeypatch.setattr("rosenblatt.engine.run.ROWS_WORTH_DRAWING_AHEAD", 1)
    random = np.random.default_rng(0)
    X, y = random.normal(size=(50, 3)), random.integers(0, 2, 50)
    one, two = (
        Perceptron(n_jobs=n, tol=None, max_iter=30, warm_start=True).fit(X, y).fit(X, y) for n in (1, 2)
    )
    assert np.array_equal(one.coef_, two.coef_)
