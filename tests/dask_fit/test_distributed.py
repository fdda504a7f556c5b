"""Training on Dask collections."""

import doctest
import os
import pickle
import signal
import subprocess
import sys

import dask
import dask.array as da
import dask.dataframe as dd
import numpy as np
import pandas as pd
import pytest
import scipy.sparse
from distributed import Client, LocalCluster, WorkerPlugin
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import SGDClassifier

from rosenblatt import InputError, KernelPerceptron, Perceptron
from rosenblatt.distributed import fit
from rosenblatt.distributed.partitions import partitions_of
from rosenblatt.distributed.shuffling import class_proportions_differ, shuffle


def noisy(rows, classes=2, seed=0, by_class=False):
    random = np.random.default_rng(seed)
    X = random.standard_normal((rows, 10))
    scores = X @ np.random.default_rng(9).standard_normal((10, classes)) + np.arange(classes)
    y = (scores + random.standard_normal(scores.shape)).argmax(axis=1)
    order = np.argsort(y, kind="stable") if by_class else np.arange(rows)
    return X[order], y[order]


def chunked(X, y, rows):
    return da.from_array(X, chunks=(rows, -1)), da.from_array(y, chunks=(rows,))


def rounds(count, **parameters):
    return Perceptron(max_iter=count, tol=None, **parameters)


def weights(model):
    return np.column_stack([model.coef_, model.intercept_])


@pytest.mark.slow
@pytest.mark.parametrize(("classes", "partitions"), [(2, 2), (2, 40), (4, 8)])
def test_sorted_classes_score_within_half_a_point_of_memory(classes, partitions):
    X, y = noisy(40_000, classes, by_class=True)
    test = noisy(40_000, classes, seed=1)
    model = fit(Perceptron(), *chunked(X, y, len(y) // partitions))
    assert model.score(*test) >= Perceptron().fit(X, y).score(*test) - 0.005
    assert model.stop_reason_ == "no_progress"
    assert model.n_iter_ < 30


def test_the_docstring_example():
    (example,) = doctest.DocTestFinder().find(fit)
    assert doctest.DocTestRunner().run(example) == (0, 3)


def test_rounds_follow_the_paper():
    X, y = noisy(300)
    y[:] = np.arange(300) % 2  # equal shares, so that nothing is shuffled
    signed = np.column_stack([X, np.ones(300)]) * (2 * y - 1)[:, None]
    shared, seen = np.zeros(11), []
    for _ in range(3):
        mixed = np.zeros(11)
        for part in (signed[:100], signed[100:]):
            w = shared
            for row in part:
                w = w + 0.5 * row if w @ row <= 0.7 else w
                seen.append(w)
            mixed += w * len(part) / 300
        shared = mixed
    for average, expected in [("auto", np.mean(seen, axis=0)), (False, shared)]:
        model = fit(
            rounds(3, shuffle=False, eta0=0.5, margin=0.7, average=average), *chunked(X, y, (100, 200))
        )
        np.testing.assert_allclose(weights(model)[0], expected)


@pytest.mark.slow
@pytest.mark.parametrize(
    "parameters",
    [
        {"penalty": "l2", "alpha": 0.01},
        {"penalty": "elasticnet", "alpha": 0.01},
        {"class_weight": "balanced"},
        {"class_weight": {1: 3.0}},
        {"fit_intercept": False},
    ],
    ids=str,
)
def test_one_round_on_one_partition_is_scikit_learns_epoch(parameters):
    X, y = noisy(200, classes=3)
    common = {"shuffle": False, "average": False, "penalty": None, "eta0": 0.5, **parameters}
    peer = SGDClassifier("perceptron", learning_rate="constant", max_iter=1, tol=None, **common).fit(X, y)
    np.testing.assert_allclose(
        weights(fit(rounds(1, **common), *chunked(X, y, 200))), weights(peer), atol=1e-9
    )


@pytest.mark.slow
def test_every_container_gives_the_same_model():
    X, y = noisy(600, classes=3, by_class=True)
    dX, dy = chunked(X, y, 200)
    frame = dd.from_pandas(pd.DataFrame(X).assign(y=y), npartitions=3)
    everything = dX[:, 0] < np.inf
    expected = weights(fit(rounds(2), dX, dy))
    for features, labels in [
        (dX.rechunk((200, 3)), dy.rechunk(77)),
        (dX.rechunk((200, 4)).map_blocks(scipy.sparse.csr_matrix), y),
        (dX.map_blocks(scipy.sparse.coo_array), dy[:, None]),
        (dX[everything], dy[everything]),
        (frame.drop(columns="y"), frame["y"]),
        (frame.drop(columns="y"), frame[["y"]]),
        (frame.drop(columns="y"), frame["y"].repartition(npartitions=2)),
        chunked(X, y, (0, 200, 200, 0, 200)),
    ]:
        np.testing.assert_allclose(weights(fit(rounds(2), features, labels)), expected)
    assert not np.allclose(weights(fit(rounds(2, random_state=1), dX, dy)), expected)


def test_a_frame_gives_an_ordinary_estimator():
    X, y = noisy(2000, by_class=True)
    table = pd.DataFrame(X, columns=list("abcdefghij"), dtype=np.float32)
    names = np.array(["no", "yes"])[y]
    frame = dd.from_pandas(table.assign(answer=names), npartitions=5)
    frame = frame[frame["a"] < 99].shuffle("answer")  # leaves partitions with one class, or no rows
    model = pickle.loads(pickle.dumps(fit(Perceptron(), frame[list(table)], frame["answer"])))
    assert model.feature_names_in_.tolist() == list(table)
    assert model.classes_.tolist() == ["no", "yes"]
    assert model.coef_.dtype == np.float32
    assert model.score(table, names) > 0.85
    assert model.partial_fit(table[::7], names[::7]).score(table, names) > 0.75


@pytest.mark.parametrize("partitions", [3, 37])
def test_shuffling_keeps_every_row_with_its_label_and_evens_the_shares(partitions):
    y = np.repeat([0, 1, 2], 1000 * partitions // 3)
    data = partitions_of(*chunked(np.arange(len(y))[:, None], y, 1000))
    parts = dask.compute(*shuffle(data.parts, np.random.default_rng(0)))
    rows = np.concatenate([X[:, 0] for X, _ in parts]).astype(int)
    assert sorted(rows) == list(range(len(y)))
    assert np.array_equal(y[rows], np.concatenate([labels for _, labels in parts]))
    assert class_proportions_differ(data.counts)
    assert not class_proportions_differ(np.array([np.bincount(labels) for _, labels in parts]))


def test_stopping_and_resuming():
    X, y = np.array([[0, 0], [0, 1], [1, 0], [1, 1]]), np.array([1, 1, 1, 0])
    model = fit(Perceptron(n_iter_no_change=100, warm_start=True), *chunked(X, y, 1))
    assert (model.stop_reason_, model.score(X, y)) == ("separated", 1)
    assert fit(model, *chunked(X, y, 2)).n_iter_ == 1
    with pytest.warns(ConvergenceWarning):
        assert fit(Perceptron(max_iter=2), *chunked(*noisy(200), 100)).n_iter_ == 2


def test_bad_input_is_named_and_leaves_the_estimator_alone():
    X, y = noisy(100)
    model = Perceptron().fit(X[:, :3], y)
    before = pickle.dumps(model)
    holed = X.copy()
    holed[57, 4] = np.nan
    dX, dy = chunked(X, y, 50)
    for features, labels, message in [
        (*chunked(holed, y, 50), "partition 1.*NaN at row 7, column 4"),
        (*chunked(holed, np.arange(100) % 2, (0, 50, 50)), "partition 2.*NaN at row 7, column 4"),
        (*chunked(holed, np.arange(100) // 50, 50), "partition 1.*NaN at row 7, column 4"),
        (dX, np.where(np.arange(100) == 3, np.nan, y), "y contains NaN"),
        (dX, dy[:99], "100 rows, but y has 99"),
        (dX, dy * 0, "two classes"),
        (dX, dX, "one column"),
        (dX[:0], dy[:0], "no rows"),
        (dX * 1e200, dy, "overflowed"),
        (X, y, "Dask array"),
        (dd.from_pandas(pd.DataFrame({"town": ["a"] * 100})), y, "'town'"),
    ]:
        with pytest.raises(InputError, match=message):
            fit(model, features, labels)
        assert pickle.dumps(model) == before
    for name in ("pocket", "record", "early_stopping"):
        with pytest.raises(InputError, match=name):
            fit(Perceptron(**{name: True}), dX, dy)
    with pytest.raises(InputError, match="KernelPerceptron"):
        fit(KernelPerceptron(), dX, dy)


def test_dask_is_loaded_lazily_and_asked_for_by_name():
    code = "import sys, rosenblatt; assert 'dask' not in sys.modules; sys.modules['dask'] = None; "
    result = subprocess.run([sys.executable, "-c", code + "rosenblatt.distributed"], capture_output=True)
    assert b"rosenblatt[dask]. In the clone, run: pip install '.[dask]'" in result.stderr


@pytest.mark.slow
def test_killing_a_worker_changes_nothing(tmp_path):
    marker = tmp_path / "killed"

    class DieOnce(WorkerPlugin):
        """The first worker to begin its tenth epoch kills itself, with the partitions that it holds."""

        epochs = 0

        def transition(self, key, start, finish, **_):
            self.epochs += finish == "executing" and str(key).startswith("_local_epoch")
            if self.epochs == 10:
                try:
                    marker.touch(exist_ok=False)
                except FileExistsError:
                    return
                os.kill(os.getpid(), signal.SIGKILL)

    X, y = chunked(*noisy(6000, classes=3, by_class=True), 1000)
    with dask.config.set(scheduler="synchronous"):
        expected = fit(rounds(8), X, y)
    cluster = LocalCluster(
        n_workers=2,
        threads_per_worker=1,
        processes=True,
        host="127.0.0.1",
        dashboard_address="127.0.0.1:0",
        scheduler_kwargs={"dashboard": False},
        local_directory=tmp_path,
    )
    with cluster, Client(cluster) as client:
        client.register_plugin(DieOnce())
        model = fit(rounds(8), X, y)
    assert marker.exists()
    assert np.array_equal(weights(model), weights(expected))
