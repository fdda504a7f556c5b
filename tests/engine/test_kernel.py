"""The kernel perceptron, against the algorithm as Freund and Schapire wrote it."""

import subprocess
import sys
import tracemalloc

import numpy as np
import pytest
import scipy.sparse
from scipy.spatial.distance import cdist
from sklearn.datasets import load_digits, make_moons
from sklearn.metrics.pairwise import pairwise_kernels
from sklearn.svm import SVC
from threadpoolctl import threadpool_info, threadpool_limits

from rosenblatt.base.errors import InputError
from rosenblatt.engine.kernel.functions import BlockSizes, Kernel
from rosenblatt.engine.kernel.train import train_kernel
from rosenblatt.estimators.kernel import KernelPerceptron

XOR = np.array([[0.0, 0], [0, 1], [1, 0], [1, 1]]), np.array([0, 1, 1, 0], np.int32)
KERNELS = ["linear", "poly", "rbf", "exponential"]
COMBINATIONS = ["average", "vote", "last"]
STORAGE = [np.asarray, scipy.sparse.csr_matrix]


def noisy(rows, classes, features=5):
    random = np.random.default_rng(1)
    X = random.normal(size=(rows, features)) * (random.random((rows, features)) < 0.8)
    leads = np.sin(X[:, :classes]) + random.normal(0, 0.3, (rows, classes))
    return X, leads.argmax(axis=1).astype(np.int32)


def freund_schapire(gram, test_gram, signs, order, epochs):
    """One neuron, keeping every perceptron with the number of rows that it survived."""
    perceptrons, survived = [np.zeros(len(signs))], [0]
    for row in np.tile(order, epochs):
        if signs[row] * (gram[row] @ perceptrons[-1]) > 0:
            survived[-1] += 1
        else:
            perceptrons.append(perceptrons[-1].copy())
            perceptrons[-1][row] += signs[row]
            survived.append(1)
    scores, share = test_gram @ np.transpose(perceptrons), np.divide(survived, sum(survived))
    return {"last": scores[:, -1], "average": scores @ share, "vote": np.sign(scores) @ share}


@pytest.mark.parametrize("kernel", KERNELS)
@pytest.mark.parametrize("classes", [2, 3])
@pytest.mark.parametrize("storage", STORAGE)
@pytest.mark.parametrize("sizes", [BlockSizes(), BlockSizes(cells=100, rows=17, strip=15, dense_width=0)])
def test_scores_are_those_of_the_plain_algorithm(kernel, classes, storage, sizes):
    rows, labels = noisy(100, classes)
    X, labels = rows[:70], labels[:70]
    options = {"degree": 3, "gamma": 0.3, "coef0": 0.7}
    if kernel == "exponential":
        gram = np.exp(-0.3 * cdist(rows, X))
    else:
        gram = pairwise_kernels(rows, X, kernel, filter_params=True, **options) + 0.7 * (kernel == "linear")
    order = np.random.default_rng(5).permutation(70)
    expected = [
        freund_schapire(gram[:70], gram[70:], np.where(labels == k, 1, -1), order, 4)
        for k in ([1] if classes == 2 else range(classes))
    ]
    for combine in COMBINATIONS:
        result = train_kernel(
            storage(X),
            labels,
            classes,
            kernel=kernel,
            epochs=4,
            combine=combine,
            seed=5,
            sizes=sizes,
            **options,
        )
        for form in STORAGE:
            scores = result.model.scores(form(rows[70:]))
            np.testing.assert_allclose(scores.T, [neuron[combine] for neuron in expected], atol=1e-9)


@pytest.mark.parametrize("combine", COMBINATIONS)
def test_xor_is_learnt_in_any_order(combine):
    for seed in range(50):
        fitted = KernelPerceptron(combine=combine, random_state=seed).fit(*XOR)
        assert (fitted.predict(XOR[0]).tolist(), fitted.stop_reason_) == ([0, 1, 1, 0], "separated")


def test_a_linear_kernel_learns_and_but_not_xor():
    assert KernelPerceptron("linear", max_iter=100).fit(XOR[0], [0, 0, 0, 1]).stop_reason_ == "separated"
    fitted = KernelPerceptron("linear").fit(*XOR)
    assert (fitted.stop_reason_, fitted.n_iter_) == ("max_iter", 10)


@pytest.mark.parametrize("combine", COMBINATIONS)
def test_separated_means_that_the_returned_model_is_right(combine):
    X, y = make_moons(60, noise=0.15, random_state=0)
    fits = [KernelPerceptron(max_iter=epochs, combine=combine, gamma=2).fit(X, y) for epochs in range(1, 40)]
    assert {fitted.score(X, y) for fitted in fits if fitted.stop_reason_ == "separated"} == {1}


@pytest.mark.parametrize("storage", STORAGE)
def test_gamma_scale_is_that_of_svc(storage):
    X, y = noisy(1500, 2)
    gamma = KernelPerceptron(max_iter=1).fit(storage(X), y).model_.kernel.gamma
    assert gamma == pytest.approx(SVC().fit(X, y)._gamma)


@pytest.mark.parametrize("storage", STORAGE)
def test_the_exponential_kernels_scale_is_the_mean_distance(storage):
    X, y = noisy(1500, 2)
    gamma = KernelPerceptron("exponential", max_iter=1).fit(storage(X), y).model_.kernel.gamma
    assert 1 / gamma == pytest.approx(cdist(X, X).mean(), rel=0.05)


@pytest.mark.parametrize("gamma", [0.3, 3, 300])
def test_the_exponential_kernel_is_near_enough_in_float32(gamma):
    X, _ = noisy(300, 2)
    values = Kernel("exponential", 1, gamma, 0, approximate=True).against(X)(X)
    np.testing.assert_allclose(values, np.exp(-gamma * cdist(X, X)), atol=0.02)


@pytest.mark.parametrize("kernel", ["rbf", "exponential"])
@pytest.mark.parametrize(("dtype", "offset"), [(np.float32, 1e4), (np.float64, 1e9)])
def test_a_radial_kernel_learns_far_from_the_origin(kernel, dtype, offset):
    X, y = make_moons(300, noise=0.05, random_state=0)
    X = (X + offset).astype(dtype)
    assert KernelPerceptron(kernel, gamma=3).fit(X, y).score(X, y) == 1


def test_float32_rows_may_have_kernel_values_beyond_float32():
    X, y = load_digits(return_X_y=True)
    fitted = KernelPerceptron("poly", degree=12, gamma=1).fit(X[::2].astype(np.float32), y[::2])
    assert fitted.score(X[1::2].astype(np.float32), y[1::2]) > 0.9


@pytest.mark.parametrize("kernel", KERNELS)
def test_threads_change_nothing(kernel):
    X, y = noisy(1300, 3, features=700)
    X, before, scores = X.astype(np.float32), threadpool_info(), []
    for threads in (1, 3):
        with threadpool_limits(threads):
            scores.append(KernelPerceptron(kernel, max_iter=2).fit(X, y).decision_function(X))
    np.testing.assert_array_equal(*scores)
    KernelPerceptron().fit(*XOR)
    assert threadpool_info() == before


def test_memory_is_far_below_that_of_all_pairs():
    X, y = make_moons(20_000, noise=0.2, random_state=0)
    tracemalloc.start()
    KernelPerceptron(max_iter=2).fit(X, y).predict(X)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < len(X) ** 2 * 8 / 50


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("kernel", "cubic"),
        ("degree", 0),
        ("degree", 2.5),
        ("gamma", 0),
        ("gamma", "auto"),
        ("coef0", np.nan),
        ("epochs", 0),
        ("combine", "best"),
    ],
)
def test_bad_options_are_named(name, value):
    with pytest.raises(InputError, match=name):
        train_kernel(*XOR, 2, **{name: value})


@pytest.mark.parametrize("kernel", KERNELS)
@pytest.mark.parametrize("combine", COMBINATIONS)
@pytest.mark.parametrize("storage", STORAGE)
@pytest.mark.parametrize("value", [np.nan, np.inf])
def test_values_that_are_not_finite_are_refused_without_harm(kernel, combine, storage, value):
    fitted = KernelPerceptron(kernel, combine=combine).fit(*XOR)
    before, X = fitted.decision_function(XOR[0]), XOR[0].copy()
    X[2, 1] = value
    with pytest.raises(InputError, match="row 2, column 1"):
        fitted.predict(storage(X))
    with pytest.raises(InputError, match="row 2, column 1"):
        fitted.fit(storage(X), list("abca"))
    np.testing.assert_array_equal(fitted.decision_function(XOR[0]), before)
    assert fitted.classes_.tolist() == [0, 1]


def test_overflow_is_refused():
    with pytest.raises(InputError, match="overflowed"):
        KernelPerceptron("poly", degree=50, gamma=1).fit(XOR[0] * 1e9, XOR[1])
    with pytest.raises(InputError, match="overflowed"):
        KernelPerceptron("poly", combine="vote").fit(*XOR).predict([[1e200, 1e200]])


def test_a_recorded_run_reports_progress_and_can_be_drawn():
    X, labels = noisy(1500, 2, features=2)
    done = []
    result = train_kernel(X, labels, 2, epochs=2, combine="last", record=True, progress=done.append)
    first = result.moments[0]
    assert (sum(done), len(result.moments), (first.epoch, first.mistake)) == (3000, 60, (1, 1))
    np.testing.assert_array_equal(result.moments[-1].model.scores(X), result.model.scores(X))
    scene = KernelPerceptron(record=True).fit(*XOR).history_.scene(frames=10)
    assert scene.panels[0].views[-1].predicted.tolist() == [0, 1, 1, 0]


def test_the_engine_needs_no_compiler():
    code = "import sys, rosenblatt.engine.kernel.train; sys.exit('numba' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
