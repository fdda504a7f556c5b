"""The compiled loop, against a naive one and against theory."""

import doctest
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
from numpy.testing import assert_allclose, assert_array_equal
from scipy.sparse import csr_array

import rosenblatt
from rosenblatt import Perceptron
from rosenblatt.engine import perceptron
from rosenblatt.engine.epochs import run_in_memory
from rosenblatt.engine.order import epoch_orders
from rosenblatt.engine.perceptron import Rule
from rosenblatt.engine.run import Limits, Run
from rosenblatt.engine.state import State
from rosenblatt.engine.stopping import Stopping
from rosenblatt.engine.textbook import Textbook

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


@pytest.mark.slow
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


@pytest.mark.slow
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
    start = Run(X, (cells[:, -1] == "R").astype(np.int32), Rule(bias_input=0.0), State.zeros(X, 1))
    result, _ = run_in_memory(start.fork, Stopping(300_000 * len(X)))
    assert (result.reason, result.updates, len(result.mistakes)) == ("separated", 2_729_231, 275_227)


def test_shuffles_are_fair_permutations():
    orders = epoch_orders("shuffle", 3, 0, 0, 6000).reshape(-1, 3)
    kinds, counts = np.unique(orders, axis=0, return_counts=True)
    assert_array_equal(np.sort(kinds), [[0, 1, 2]] * 6)
    assert_allclose(counts, 1000, atol=120)


def test_the_plain_loop_in_the_docstring_runs():
    assert doctest.testmod(perceptron) == (0, 5)


def test_a_correction_inside_the_margin_is_an_update_but_no_mistake():
    X = np.array([[1.0], [-1.0]])
    start = Run(X, np.array([1, 0], np.int32), Rule(bias_input=0.0, margin=2.5), State.zeros(X, 1))
    result, _ = run_in_memory(start.fork, Stopping(100))
    assert (result.mistakes.tolist(), result.updates, result.reason) == ([1, 0, 0], 3, "separated")


def averaged(X, y, rule, threads=1, **limits):
    """The mean weights of three shuffled epochs, with weighted rows and classes."""
    neurons, random = 1 if y.max() == 1 else y.max() + 1, np.random.default_rng(0)
    weights = random.random((neurons, 2)), random.random(len(y))
    start = Run(X, y.astype(np.int32), rule, State.zeros(X, neurons), "shuffle", *weights)
    start.threads, start.limits = threads, Limits(**limits)
    model = run_in_memory(start.fork, Stopping(3 * len(y)), "average")[0].model
    return np.column_stack([model.weights, model.biases])


RULES = [Rule(), Rule(margin=0.2, shrink=0.93, l1_step=0.03)]


@pytest.mark.slow
@pytest.mark.parametrize("storage", [np.asarray, csr_array])
@pytest.mark.parametrize("rule", RULES)
def test_threads_and_calls_do_not_change_the_result(storage, rule):
    X, y = noisy(0, 11, rows=300, columns=70)
    expected = averaged(storage(X), y, rule)
    for threads in (2, 3, 16):
        assert_array_equal(averaged(storage(X), y, rule, threads, work_per_thread=1), expected)
    assert_array_equal(averaged(storage(X), y, rule, work_per_call=30_000), expected)


@pytest.mark.parametrize("rule", RULES)
def test_a_lone_neuron_in_short_calls_is_the_same_and_finds_nan(rule):
    X, y = noisy(0, 2, rows=200, columns=30)
    X = csr_array(X)
    assert_array_equal(averaged(X, y, rule, 2, work_per_call=1000), averaged(X, y, rule))
    X.data[X.indptr[150]] = np.nan
    with pytest.raises(ValueError, match="row 150"):
        averaged(X, y, rule, 2, work_per_call=1000)


@pytest.mark.parametrize("order", ["cycle", "shuffle", "sample"])
def test_an_exact_run_is_the_same_wherever_it_moves_to_machine_code(order):
    X, y = noisy(0, 3, rows=20, columns=3)
    runs = [
        Textbook(0.1, order=order, init="random", max_steps=300, python_work=work).record_run(
            X.round(1), y, 3
        )
        for work in (0, 5000, 10**9)
    ]
    paths = [[(step.row, step.after.weights.tolist()) for step in replay.steps()] for replay, _ in runs]
    assert paths[0] == paths[1] == paths[2]
    for replay, exact in runs:
        assert exact
        assert replay.final.weights.tolist() == paths[0][-1][1]


def test_tiny_exact_runs_do_not_import_numba():
    code = """import sys, rosenblatt as r
for order in ("cycle", "shuffle", "sample"):
    assert list(r.Neuron(0.1, init="random", order=order).fit([[0], [1]], [1, 0]).history)
r.Circuit("xor")
sys.exit("numba" in sys.modules)"""
    subprocess.run([sys.executable, "-c", code], check=True)


@pytest.mark.slow
def test_the_uncompiled_loop_passes_the_same_tests():
    chosen = "(naive and elasticnet) or stored_in_two or short_calls"
    command = [sys.executable, "-m", "pytest", "-q", "-p", "no:cacheprovider", __file__, "-k", chosen]
    done = subprocess.run(
        command, env=os.environ | {"NUMBA_DISABLE_JIT": "1"}, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stdout


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_c_ordered_floats_are_not_copied(dtype):
    X, y = noisy(0, 2, rows=5000, columns=400)
    X = X.astype(dtype)
    X.setflags(write=False)
    Perceptron(max_iter=2, tol=None).fit(X[:50], y[:50])  # loading machine code allocates too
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


@pytest.mark.slow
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
    code = "import rosenblatt as r; print(r.__file__, r.Neuron(1 / 3).fit([[0], [1]], [1, 0]).stop_reason)"
    done = subprocess.run(
        [sys.executable, "-c", code], cwd=tmp_path, env=os.environ | folders, capture_output=True, text=True
    )
    assert done.stdout == f"{package / '__init__.py'} separated\n", done.stderr
    assert not list(tmp_path.rglob("*.nbc"))
