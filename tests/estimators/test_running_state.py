"""The running state behind `coef_` survives edits, refusals and Ctrl-C."""

import copy
import pickle
import tracemalloc

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from scipy.sparse import csr_array
from sklearn.base import clone

from rosenblatt import InputError, Perceptron
from rosenblatt.engine.perceptron import apply_rule

RANDOM = np.random.default_rng(0)
X, Y = RANDOM.normal(size=(40, 5)), np.arange(40) % 3


def assert_same_future(model, twin):
    for rows in (slice(0, 1), slice(1, 2), slice(2, 40)):
        for each in (model, twin):
            each.partial_fit(X[rows], Y[rows])
        assert_array_equal(model.coef_, twin.coef_)
        assert_array_equal(model.intercept_, twin.intercept_)
        assert model.t_ == twin.t_


@pytest.mark.parametrize("rows", [1, 40])
def test_returned_weights_are_left_alone_after_sparsify(rows):
    model = Perceptron(tol=None, max_iter=1, margin=1000.0).fit(X, Y)
    returned, before = model.coef_, model.coef_.copy()
    model.sparsify().partial_fit(X[:rows], Y[:rows])
    assert_array_equal(returned, before)


def test_weights_have_an_intercept_of_their_type():
    assert Perceptron(tol=None, max_iter=1).fit(X.astype(np.float32), Y).intercept_.dtype == np.float32


def test_editing_weights_in_place_is_the_same_as_assigning_them():
    edited, assigned = (Perceptron(shuffle=False).fit(X[:3], Y[:3]) for _ in range(2))
    edited.coef_[:] = 0
    assigned.coef_ = np.zeros((3, 5))
    assert_same_future(edited.set_params(average=True), assigned.set_params(average=True))


@pytest.mark.parametrize(("rows", "average"), [(1, False), (40, False), (40, True), (400, True)])
def test_ctrl_c_in_partial_fit_is_as_if_it_was_never_called(monkeypatch, rows, average):
    model = Perceptron(shuffle=False, average=average, margin=1000.0).partial_fit(X, Y, [0, 1, 2])
    twin, loop = copy.deepcopy(model), apply_rule.machine_code

    def interrupted(*arguments):
        result = loop(*arguments)
        if apply_rule.machine_code is interrupted:
            raise KeyboardInterrupt  # Python sees the signal when the compiled call returns
        return result

    with monkeypatch.context() as patch:
        patch.setattr(apply_rule, "machine_code", interrupted)
        patch.setattr(apply_rule, "for_types_of", lambda *_: interrupted)
        with pytest.raises(KeyboardInterrupt):
            model.partial_fit(np.tile(X, (10, 1))[:rows], np.tile(Y, 10)[:rows])
    assert_same_future(model, twin)


@pytest.mark.parametrize("average", [False, True])
def test_sparse_rows_one_at_a_time_are_one_batch(average):
    whole, rows = (Perceptron(shuffle=False, average=average) for _ in range(2))
    for i in range(len(Y)):
        rows.partial_fit(csr_array(X[i : i + 1]), Y[i : i + 1], [0, 1, 2])
    assert_array_equal(rows.coef_, whole.partial_fit(csr_array(X), Y, [0, 1, 2]).coef_)
    with pytest.raises(InputError, match="malformed"):
        rows.partial_fit(csr_array(([1.0], [5], [0, 1]), shape=(1, 5)), [0])


def test_ctrl_c_in_the_one_row_path_keeps_the_weights(monkeypatch):
    model = Perceptron(shuffle=False, margin=1000.0).partial_fit(X[:1], Y[:1], [0, 1, 2])
    twin, signals = copy.deepcopy(model), [KeyboardInterrupt]

    def interrupted(*arguments):
        result = apply_rule.machine_code(*arguments)
        if signals:
            raise signals.pop()
        return result

    with monkeypatch.context() as patch:
        patch.setattr(apply_rule, "for_types_of", lambda *_: interrupted)
        with pytest.raises(KeyboardInterrupt):
            model.partial_fit(X[1:2], Y[1:2])
    assert_same_future(model, twin)


def test_one_row_that_overflows_large_weights_is_refused():
    one = np.ones((1, 1), np.float32)
    model = Perceptron().partial_fit(one * 1e32, [1], [0, 1]).partial_fit(one, [1])
    with pytest.raises(InputError, match="overflowed"):
        model.partial_fit(one * 1e9, [0])
    assert model.t_ == 3


def test_history_does_not_outlive_its_weights():
    model = Perceptron(record=True, tol=None, max_iter=1).fit(X, Y)
    assert not hasattr(model.set_params(record=False).partial_fit(X, Y), "history_")


@pytest.mark.parametrize("average", [False, True])
def test_the_one_row_path_survives_pickle_clone_and_refusals(average):
    model = Perceptron(average=average).partial_fit(X[:1], Y[:1], [0, 1, 2]).partial_fit(X[1:2], Y[1:2])
    assert_same_future(copy.deepcopy(model), pickle.loads(pickle.dumps(model)))
    twin = pickle.loads(pickle.dumps(model))
    assert not hasattr(clone(model), "coef_")
    with pytest.raises(InputError, match="label"):
        model.set_params(eta0=2.0).partial_fit(X[:1], [7])
    assert_same_future(model, twin.set_params(eta0=2.0))


DETOURS = {
    "none": lambda model: model,
    "pickle": lambda model: pickle.loads(pickle.dumps(model)),
    "sparsify": lambda model: model.sparsify(),
    "record": lambda model: model.set_params(record=True),
    "warm start": lambda model: model.set_params(warm_start=True, tol=None, max_iter=2).fit(X, Y),
}


@pytest.mark.parametrize("detour", DETOURS)
def test_a_model_that_returned_its_average_goes_on_averaging(detour):
    model = Perceptron().fit(X, Y)
    twin = Perceptron(average=True, tol=None, max_iter=model.n_iter_).fit(X, Y)
    assert_same_future(DETOURS[detour](model), DETOURS[detour](twin))


def test_a_warm_start_on_rows_that_are_right_keeps_the_average():
    y = X[:, 0] + np.random.default_rng(1).normal(size=40) > 0
    model = Perceptron(warm_start=True).fit(X, y)
    before, scores = model.coef_, model.decision_function(X)
    rows = [scores.argmin(), scores.argmax()]
    assert model.fit(X[rows], [False, True]).stop_reason_ == "separated"
    assert np.abs(model.coef_ - before).max() < 0.01 * np.abs(before).max()


def test_averaging_can_be_switched_off_and_is_forgotten_by_a_new_fit():
    model = Perceptron().fit(X, Y)
    twin = Perceptron(tol=None, max_iter=model.n_iter_).fit(X, Y)
    assert_same_future(copy.deepcopy(model).set_params(average=False), copy.deepcopy(twin))
    assert_same_future(model.set_params(tol=None, max_iter=twin.n_iter_).fit(X, Y), twin)


def test_a_model_fitted_on_dask_goes_on_averaging():
    array = pytest.importorskip("dask.array")
    from rosenblatt.distributed import fit

    random = np.random.default_rng(0)
    rows = random.normal(size=(4000, 5))
    y = rows[:, 0] + random.normal(size=4000) > 0
    model = fit(Perceptron(), array.from_array(rows, (1000, 5)), array.from_array(y, 1000))
    before = model.score(rows, y)
    for batch in np.split(np.arange(400), 40):
        assert model.partial_fit(rows[batch], y[batch]).score(rows, y) > before - 0.01


@pytest.mark.parametrize("options", [{}, {"average": True, "penalty": "l2"}, {"record": True}], ids=str)
def test_a_batch_with_no_weight_changes_nothing(options):
    model = Perceptron(**options).fit(X, Y)
    twin = copy.deepcopy(model)
    model.partial_fit(X, Y, sample_weight=np.zeros(40))
    assert vars(model).keys() == vars(twin).keys()
    assert_same_future(model, twin)
    with pytest.raises(InputError, match="NaN"):
        model.partial_fit(X * np.nan, Y, sample_weight=0)
    with pytest.raises(InputError, match="non-zero"):
        model.fit(X, Y, sample_weight=np.zeros(40))


def test_a_first_batch_with_no_weight_only_names_the_classes():
    model = Perceptron().partial_fit(X, Y, [0, 1, 2], sample_weight=np.zeros(40))
    assert not model.decision_function(X).any()
    assert_same_future(model.partial_fit(X, Y), Perceptron().partial_fit(X, Y, [0, 1, 2]))


def sparse_rows(count, width, classes=2):
    random = np.random.default_rng(0)
    columns = random.integers(0, 30, (count, 5)).ravel() * (width // 30)  # some come twice in a row
    rows = csr_array((random.normal(size=count * 5), columns, np.arange(count + 1) * 5), (count, width))
    return rows, random.integers(0, classes, count)


def feed(model, rows, y, places):
    for i in places:
        model.partial_fit(rows[i : i + 1], y[i : i + 1], np.unique(y))
    return model


SPARSE_OPTIONS = [{}, {"average": True}, {"average": True, "penalty": "elasticnet", "alpha": 0.6}]


@pytest.mark.slow
@pytest.mark.parametrize("options", SPARSE_OPTIONS, ids=str)
@pytest.mark.parametrize("classes", [2, 3])
def test_sparse_rows_leave_the_right_weights_however_they_are_read(options, classes):
    rows, y = sparse_rows(40, 300, classes)
    model = Perceptron(shuffle=False, **options)
    for stop in range(5, 41, 5):
        whole = clone(model).partial_fit(rows[:stop], y[:stop], range(classes))
        feed(model, rows, y, range(stop - 5, stop))
        for some in (rows[:3], rows[:1] * 0, csr_array((1, 300))):
            assert_array_equal(model.decision_function(some), whole.decision_function(some))
        readers = [lambda m: m, copy.copy, DETOURS["pickle"], Perceptron.to_sklearn]
        read = readers[stop % 4](model)
        assert_array_equal(read.coef_, whole.coef_)
        assert_array_equal(read.intercept_, whole.intercept_)
    for each in (feed(model, rows, y, [0]), whole.partial_fit(rows[:1], y[:1])):
        each.partial_fit(rows[:1].toarray(), y[:1]).partial_fit(rows[1:2], y[1:2]).partial_fit(rows, y)
    assert_array_equal(model.coef_, whole.coef_)


def test_a_sparse_row_takes_memory_in_proportion_to_itself():
    rows, y = sparse_rows(20, 2**20)
    model = feed(Perceptron(average=True), rows, y, range(5))
    tracemalloc.start()
    try:
        feed(model, rows, y, range(5, 20)).predict(rows)
        assert tracemalloc.get_traced_memory()[1] < 2**20 / 4
    finally:
        tracemalloc.stop()


def test_weights_that_are_read_or_set_between_sparse_rows_are_respected():
    rows, y = sparse_rows(20, 300)
    model = feed(Perceptron(margin=1000.0), rows, y, range(5))
    shallow, before = copy.copy(model), model.coef_.copy()
    assert not np.array_equal(feed(model, rows, y, [5]).coef_, before)
    assert_array_equal(shallow.coef_, before)
    model.coef_[0, 1] = 7  # no row has this feature
    assert feed(model, rows, y, [6, 7]).coef_[0, 1] == 7
    feed(model, rows, y, [8]).coef_ = np.full((1, 300), 3.0)
    assert feed(model, rows, y, [9, 10]).coef_[0, 1] == 3
    assert not hasattr(clone(model), "coef_")


@pytest.mark.parametrize("options", SPARSE_OPTIONS, ids=str)
def test_ctrl_c_in_a_sparse_row_is_as_if_it_was_never_shown(monkeypatch, options):
    rows, y = sparse_rows(10, 300)
    model, twin = (feed(Perceptron(margin=1000.0, **options), rows, y, range(4)) for _ in range(2))
    loop = apply_rule.machine_code

    def interrupted(*arguments):
        loop(*arguments)
        raise KeyboardInterrupt

    with monkeypatch.context() as patch:
        patch.setattr(apply_rule, "machine_code", interrupted)
        with pytest.raises(KeyboardInterrupt):
            feed(model, rows, y, [4])
    assert_array_equal(feed(model, rows, y, range(5, 10)).coef_, feed(twin, rows, y, range(5, 10)).coef_)


@pytest.mark.parametrize("options", SPARSE_OPTIONS, ids=str)
@pytest.mark.parametrize("storage", [csr_array, csr_array.toarray])
@pytest.mark.parametrize("classes", [2, 3])
def test_small_shuffled_batches_take_the_steps_of_the_full_path(options, storage, classes):
    rows, y = sparse_rows(60, 300, classes)
    short, full = Perceptron(**options), Perceptron(record=True, **options)
    for batch in np.split(np.arange(60), [7, 8, 12, 40, 42]):
        for model in (short, full):
            model.partial_fit(storage(rows[batch]), y[batch], range(classes))
    assert_array_equal(short.coef_, full.coef_)
    assert_array_equal(short.intercept_, full.intercept_)
    assert (short.t_, short.n_iter_, short.stop_reason_) == (full.t_, full.n_iter_, full.stop_reason_)
