"""Large tables are shuffled in runs of rows, which must teach as well as a full shuffle does."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.sparse import csr_array

from rosenblatt import Perceptron
from rosenblatt.engine.order import MIN_ROWS_FOR_RUNS, epoch_orders

ROWS = MIN_ROWS_FOR_RUNS


def table(classes=2, rare=False):
    random = np.random.default_rng(0)
    X = random.normal(size=(ROWS, 10))
    scores = X @ random.normal(size=(10, classes)) + random.normal(size=(ROWS, classes))
    return X, (scores[:, 0] > np.quantile(scores[:, 0], 0.98)).astype(int) if rare else scores.argmax(axis=1)


@pytest.mark.parametrize("rows", [5, 16, 8191, 8192, 20_011])
def test_runs_show_every_row_once_in_a_new_order_each_epoch(rows):
    orders = epoch_orders("shuffle", rows, 7, 0, 2, in_runs=True).reshape(2, rows)
    assert_array_equal(np.sort(orders), [np.arange(rows)] * 2)
    assert rows <= 16 or (orders[0] != orders[1]).mean() > 0.9
    assert_array_equal(epoch_orders("shuffle", rows, 7, 1, 1, python=True, in_runs=True), orders[1])


ARRANGEMENTS = {
    "by class": lambda X, y: np.argsort(y, kind="stable"),
    "by a feature": lambda X, y: np.argsort(X[:, 0]),
    "alternating": lambda X, y: np.argsort(y, kind="stable").reshape(2, -1).T.ravel(),
}


@pytest.mark.slow
@pytest.mark.parametrize("arrangement", ARRANGEMENTS)
@pytest.mark.parametrize("kind", [{}, {"rare": True}, {"classes": 20}], ids=str)
@pytest.mark.parametrize(("average", "seeds", "slack"), [(True, 2, 0.002), (False, 12, 0.025)])
def test_sorted_rows_are_learnt_as_well_as_mixed_ones(arrangement, kind, average, seeds, slack):
    X, y = table(**kind)

    def accuracy(rows):
        data = X[rows], y[rows]
        models = (Perceptron(max_iter=2, tol=None, average=average, random_state=s) for s in range(seeds))
        return np.mean([model.fit(*data).score(X[:20_000], y[:20_000]) for model in models])

    assert accuracy(ARRANGEMENTS[arrangement](X, y)) > accuracy(slice(None)) - slack


def test_runs_do_not_depend_on_storage_threads_or_pauses_and_can_be_replayed():
    X, y = table()
    model = Perceptron(max_iter=2, tol=None, record=True, n_jobs=1).fit(X, y)
    paused = Perceptron(max_iter=1, tol=None, n_jobs=2).fit(csr_array(X), y).partial_fit(X, y)
    assert_allclose(paused.coef_, model.coef_)
    (last,) = model.history_.replay.steps([2 * ROWS])
    assert_array_equal(last.after.weights, model.coef_)
