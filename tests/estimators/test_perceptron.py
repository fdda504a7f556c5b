"""`Perceptron`, against known answers and scikit-learn's."""

import copy
import pickle

import numpy as np
import pandas as pd
import polars as pl
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.sparse import csr_array
from sklearn import config_context, linear_model
from sklearn.calibration import CalibratedClassifierCV
from sklearn.datasets import load_breast_cancer, load_iris, make_classification
from sklearn.exceptions import ConvergenceWarning
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from rosenblatt import InputError, Perceptron
from rosenblatt.engine import retry
from rosenblatt.engine.epochs import run_in_memory

G = np.array([[0.0, 0], [0, 1], [1, 0], [1, 1]])
AND, NAND, XOR = [0, 0, 0, 1], [1, 1, 1, 0], [0, 1, 1, 0]
IN_ORDER = {"max_iter": 5, "tol": None, "shuffle": False}


def noisy(classes=2, rows=200, seed=0):
    return make_classification(
        rows, 6, n_informative=4, n_classes=classes, n_clusters_per_class=1, flip_y=0.1, random_state=seed
    )


def weights_of(model):
    return np.column_stack([model.coef_, model.intercept_])


# Small problems that scikit-learn's gives up on.


@pytest.mark.parametrize(("t", "rate"), [(NAND, 1.0), (AND, 0.001)])
def test_gates_are_always_learnt(t, rate):
    for seed in range(100):
        model = Perceptron(random_state=seed, eta0=rate).fit(G, t)
        assert (model.stop_reason_, model.predict(G).tolist()) == ("separated", t)
        assert_allclose(weights_of(model), rate * weights_of(Perceptron(random_state=seed).fit(G, t)))


@pytest.mark.slow
@pytest.mark.parametrize("index", [np.int32, np.int64])
def test_and_as_csr_gives_the_dense_model(index):
    X = csr_array(G)
    X.indices, X.indptr = X.indices.astype(index), X.indptr.astype(index)
    for seed in range(100):
        model = Perceptron(random_state=seed)
        assert_array_equal(weights_of(model.fit(X, AND)), weights_of(model.fit(G, AND)))


def test_setosa_is_always_learnt_from_the_sepals():
    X, y = load_iris(return_X_y=True)
    for seed in range(100):
        model = Perceptron(random_state=seed).fit(X[:, :2], y == 0)
        assert (model.stop_reason_, model.score(X[:, :2], y == 0)) == ("separated", 1)


UNITS = {
    "hundredths": lambda X: X * 0.01,
    "tiny": lambda X: X * 1e-15,
    "huge": lambda X: X * 1e12,
    "offset": lambda X: X + 1000,
    "mixed": lambda X: (X + np.array([0, -500])) * [1e-6, 1e5],
}
FORMS = {"float64": np.array, "float32": lambda X: X.astype(np.float32), "csr": csr_array}
NEAR_1000, HALVES = np.arange(1000.0, 1004)[:, None], [0, 0, 1, 1]


def assert_learnt(model, X, y):
    assert (model.stop_reason_, model.predict(X).tolist()) == ("separated", list(y))


@pytest.mark.slow
@pytest.mark.parametrize("options", [{}, {"shuffle": False}, {"pocket": True}, {"eta0": 0.1}], ids=str)
@pytest.mark.parametrize("y", [AND, NAND, [0, 1, 2, 2]], ids=str)
@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("units", UNITS)
def test_small_tables_are_learnt_in_any_units(units, form, y, options):
    X = FORMS[form](UNITS[units](G))
    model = Perceptron(**options).fit(X, y)
    assert_learnt(model, X, y)
    assert model.coef_.dtype == X.dtype


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("units", UNITS)
def test_odd_units_are_learnt_through_the_origin(units, form):
    X = FORMS[form](np.column_stack([UNITS[units](G), np.ones(4), np.zeros(4)]))
    model = Perceptron(fit_intercept=False).fit(X, AND)
    assert_learnt(model, X, AND)
    assert model.intercept_.tolist() == [0]


@pytest.mark.slow
def test_odd_units_are_learnt_with_weights_and_a_margin():
    X, weights = np.vstack([NEAR_1000, [[-1e9]]]), [1, 1e-3, 50, 1, 0]
    model = Perceptron(class_weight={0: 100}, margin=1e7).fit(X, [*HALVES, 1], sample_weight=weights)
    assert_learnt(model, NEAR_1000, HALVES)
    assert (np.abs(model.decision_function(NEAR_1000)) > 1e7).all()


def test_odd_units_keep_scikit_learns_weights_without_a_tol():
    ours, theirs = (kind(**IN_ORDER).fit(NEAR_1000, HALVES) for kind in (Perceptron, linear_model.Perceptron))
    assert_array_equal(weights_of(ours), weights_of(theirs))


def test_noisy_data_in_odd_units_keeps_its_first_result():
    X, y = noisy()
    model = Perceptron().fit(X * 100, y)
    averaged = Perceptron(average=True, tol=None, max_iter=model.n_iter_).fit(X * 100, y)
    assert_allclose(weights_of(model), weights_of(averaged))


@pytest.mark.parametrize("fit_intercept", [True, False])
def test_the_history_of_odd_units_ends_on_the_model(fit_intercept, tmp_path):
    X = np.column_stack([NEAR_1000, np.zeros(4), np.ones(4)])
    model = Perceptron(record=True, fit_intercept=fit_intercept).fit(X, HALVES)
    assert_learnt(model, X, HALVES)
    steps = list(model.history_)
    assert len(steps) == 4 * model.n_iter_ == model.t_ - 1
    assert_allclose(steps[-1].after.scores(X)[:, 0], model.decision_function(X))
    for step in steps:
        assert_array_equal(step.x, X[step.row])
        assert_allclose(step.scores, step.before.scores(step.x), atol=1e-3)
    for name in ("run.html", "run.csv", "run.svg"):
        model.history_.save(tmp_path / name)
        assert (tmp_path / name).stat().st_size


def test_learning_goes_on_from_weights_found_in_other_units():
    model = Perceptron(warm_start=True).fit(NEAR_1000, HALVES)
    assert_learnt(model, NEAR_1000, HALVES)
    found = weights_of(model)
    assert_array_equal(weights_of(model.partial_fit(NEAR_1000, HALVES)), found)
    assert_array_equal(weights_of(model.fit(NEAR_1000, HALVES)), found)
    model.partial_fit([[1001.9]], [0])  # one correction moves the boundary, but not out of the data
    assert model.predict([[1000], [1003]]).tolist() == [0, 1]


# Stopping, and which weights come back.


def test_it_says_why_it_stopped():
    assert Perceptron(shuffle=False).fit(G, XOR).stop_reason_ == "cycle"
    assert Perceptron().fit(G, XOR).stop_reason_ == "no_progress"
    assert Perceptron(tol=None, max_iter=70).fit(G, AND).n_iter_ == 70
    with pytest.warns(ConvergenceWarning):
        assert Perceptron(max_iter=1).fit(G, AND).stop_reason_ == "max_iter"


def test_it_is_quick_to_stop_where_epochs_are_dear():
    model = Perceptron().fit(*noisy(rows=100_000))
    assert model.stop_reason_ == "no_progress"
    assert model.n_iter_ < 20


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize(
    "options",
    [{}, {"eta0": 0.1}, {"pocket": True}, {"average": True}, {"penalty": "l2"}, {"tol": None, "eta0": 0.3}],
    ids=str,
)
def test_separated_means_that_predict_gets_every_row_right(options, dtype):
    separated = 0
    for seed in range(240):
        # Tenths make many scores that are 0 on paper and ±1e-17 in floats.
        random = np.random.default_rng(seed)
        X = (random.integers(-4, 5, (7, 5)) / 10).astype(dtype)
        y = np.arange(7) % (2 + seed % 2)
        model = Perceptron(random_state=seed, max_iter=300, **options).fit(X, y)
        if model.stop_reason_ == "separated":
            separated += 1
            for rows in (X, np.asfortranarray(X), csr_array(X)):  # each adds up in its own order
                assert_array_equal(model.predict(rows), y)
            assert [model.predict(row[None])[0] for row in X] == y.tolist()
    assert separated > 50


def test_auto_averages_only_what_it_cannot_separate():
    X, y = noisy(3)
    model = Perceptron().fit(X, y)
    averaged = Perceptron(average=True, tol=None, max_iter=model.n_iter_).fit(X, y)
    assert_allclose(weights_of(model), weights_of(averaged))
    assert_array_equal(
        weights_of(Perceptron().fit(G, AND)), weights_of(Perceptron(average=False).fit(G, AND))
    )


def test_a_margin_is_kept():
    scores = Perceptron(margin=3, eta0=0.5).fit(G, AND).decision_function(G)
    assert (scores * [-1, -1, -1, 1] > 3).all()


@pytest.mark.parametrize("classes", [2, 3])
def test_the_pocket_holds_the_best_weights_visited(classes):
    X, y = noisy(classes, rows=40)
    model = Perceptron(pocket=True, record=True, **IN_ORDER).fit(X, y)
    visited = [step.after.scores(X) for step in model.history_.replay.steps()]
    best = max(np.mean((s[:, 0] > 0 if classes == 2 else s.argmax(axis=1)) == y) for s in visited)
    assert model.score(X, y) == best


def test_a_warm_start_does_not_empty_the_pocket():
    X, y = noisy()
    model = Perceptron(pocket=True, warm_start=True, tol=None, max_iter=1)
    scores = [model.fit(X, y).score(X, y) for _ in range(15)]
    assert scores == sorted(scores)


def test_early_stopping_holds_rows_out():
    X, y = noisy(rows=1000)
    model = Perceptron(early_stopping=True, validation_fraction=0.2, record=True).fit(X, y)
    assert model.stop_reason_ == "no_progress"
    assert 5 < model.n_iter_ < 30
    assert model.score(X, y) > 0.8
    assert len({step.row for step in model.history_.replay.steps(range(1, 1601))}) == 800


# The same weights as scikit-learn's.


@pytest.mark.slow
@pytest.mark.parametrize("weighted", [False, True])
@pytest.mark.parametrize("classes", [2, 3])
@pytest.mark.parametrize(
    "options",
    [
        {},
        {"eta0": 0.3, "fit_intercept": False},
        {"penalty": "l2", "alpha": 0.01},
        {"penalty": "l1", "alpha": 0.01, "eta0": 0.5},
        {"penalty": "elasticnet", "alpha": 0.01, "l1_ratio": 0.4},
        {"class_weight": "balanced"},
        {"class_weight": {0: 0.3, 1: 2.1}},
    ],
    ids=str,
)
def test_the_weights_are_scikit_learns(options, classes, weighted):
    X, y = noisy(classes)
    weights = np.random.default_rng(0).random(len(y)) if weighted else None
    ours = Perceptron(**IN_ORDER, **options).fit(X, y, sample_weight=weights)
    theirs = linear_model.Perceptron(**IN_ORDER, **options).fit(X, y, sample_weight=weights)
    assert_allclose(weights_of(ours), weights_of(theirs), atol=1e-8)
    assert (ours.n_iter_, ours.t_) == (theirs.n_iter_, theirs.t_)


@pytest.mark.parametrize("dtype", [np.float32, np.float64, np.int64])
@pytest.mark.parametrize("classes", [2, 3])
def test_whole_numbers_match_exactly_in_value_and_type(classes, dtype):
    X, y = noisy(classes)
    X = X.round().astype(dtype)
    ours, theirs = Perceptron(**IN_ORDER).fit(X, y), linear_model.Perceptron(**IN_ORDER).fit(X, y)
    assert_array_equal(ours.coef_, theirs.coef_, strict=True)
    assert_array_equal(ours.intercept_, theirs.intercept_, strict=True)
    assert_array_equal(ours.decision_function(X), theirs.decision_function(X), strict=True)


@pytest.mark.parametrize(
    "options", [{}, {"penalty": "l2", "alpha": 0.01}, {"class_weight": {0: 2.5}}], ids=str
)
@pytest.mark.parametrize("classes", [2, 3])
def test_partial_fit_gives_scikit_learns_weights(classes, options):
    X, y = noisy(classes)
    ours, theirs = Perceptron(shuffle=False, **options), linear_model.Perceptron(shuffle=False, **options)
    for rows in np.array_split(np.arange(len(y)), 7):
        for model in (ours, theirs):
            model.partial_fit(X[rows], y[rows], classes=range(classes))
    assert_allclose(weights_of(ours), weights_of(theirs), atol=1e-8)
    assert ours.t_ == theirs.t_


def test_averaging_gives_sgd_classifiers_weights():
    X, y = noisy(3)
    theirs = linear_model.SGDClassifier(
        loss="perceptron", penalty=None, learning_rate="constant", eta0=1, average=True, **IN_ORDER
    )
    assert_allclose(weights_of(Perceptron(average=True, **IN_ORDER).fit(X, y)), weights_of(theirs.fit(X, y)))


def test_starting_weights_are_used_and_left_alone():
    X, y = noisy(3)
    coef, intercept = np.ones((3, 6)), np.ones(3)
    ours = Perceptron(**IN_ORDER).fit(X, y, coef, intercept)
    assert (coef == 1).all()
    assert_allclose(
        weights_of(ours), weights_of(linear_model.Perceptron(**IN_ORDER).fit(X, y, coef, intercept))
    )


# Resuming.

RESUMABLE = [{}, {"average": True}, {"average": True, "penalty": "elasticnet", "alpha": 0.01, "eta0": 0.3}]


@pytest.mark.parametrize("options", RESUMABLE, ids=str)
def test_five_warm_epochs_are_one_fit_of_five(options):
    X, y = noisy(3)
    warm = Perceptron(warm_start=True, max_iter=1, tol=None, **options)
    for _ in range(5):
        warm = pickle.loads(pickle.dumps(warm.fit(X, y)))
    assert_array_equal(weights_of(warm), weights_of(Perceptron(max_iter=5, tol=None, **options).fit(X, y)))


@pytest.mark.parametrize("options", RESUMABLE, ids=str)
@pytest.mark.parametrize("chunks", [2, 13, 200])
def test_chunks_do_not_matter(chunks, options):
    X, y = noisy(3)
    model = Perceptron(shuffle=False, **options)
    whole = copy.deepcopy(model).partial_fit(X, y, [0, 1, 2])
    for rows in np.array_split(np.arange(len(y)), chunks):
        model.partial_fit(X[rows], y[rows], [0, 1, 2])
    assert_array_equal(weights_of(model), weights_of(whole))


def test_batches_may_change_dtype_and_storage():
    X, y = noisy(3)
    X = X.round()
    model = Perceptron(shuffle=False)
    for batch in (X, X.astype(np.float32), csr_array(X), X.tolist(), np.asfortranarray(X)):
        model.partial_fit(batch, y, [0, 1, 2])
    assert_array_equal(weights_of(model), weights_of(Perceptron(**IN_ORDER).fit(X, y)))


def test_assigned_weights_replace_the_running_ones():
    model = Perceptron().fit(G, NAND)
    model.coef_, model.intercept_ = np.array([[2.0, 2.0]]), np.array([-3.0])
    assert weights_of(model.partial_fit(G, AND)).tolist() == [[2, 2, -3]]


@pytest.mark.parametrize("names", [["a", "b"], [3, 5, 9]], ids=str)
def test_a_warm_start_on_new_class_values_gives_scikit_learns_weights(names):
    X, y = noisy(len(names))
    ours, theirs = (
        kind(warm_start=True, **IN_ORDER).fit(X, y).fit(X, np.take(names, y))
        for kind in (Perceptron, linear_model.Perceptron)
    )
    assert ours.classes_.tolist() == names
    assert_allclose(weights_of(ours), weights_of(theirs))


@pytest.mark.parametrize("interface", ["sparray", "spmatrix"])
def test_sparsify_gives_scikit_learns_type(interface):
    with config_context(sparse_interface=interface):
        ours, theirs = (kind().fit(G, AND).sparsify() for kind in (Perceptron, linear_model.Perceptron))
    assert type(ours.coef_) is type(theirs.coef_)
    assert ours.predict(csr_array(G)).tolist() == ours.partial_fit(G, AND).predict(G).tolist() == AND


# Refusals.


def spoilt(X, value):
    X = X.copy()
    X[-1, 2] = value
    return X


REFUSED = {
    "NaN": lambda X, y: (spoilt(X, np.nan), y),
    "infinity": lambda X, y: (spoilt(X, np.inf), y),
    "sparse NaN": lambda X, y: (csr_array(spoilt(X, np.nan)), y),
    "overflow": lambda X, y: (X * 1e307, y),
    "width": lambda X, y: (X[:, :3], y),
    "length": lambda X, y: (X, y[:-1]),
    "unknown label": lambda X, y: (X, np.append(y[:-1], 7)),
    "missing label": lambda X, y: (X, np.append(y[:-1], np.nan)),
}


@pytest.mark.parametrize("method", ["fit", "partial_fit"])
@pytest.mark.parametrize("fault", REFUSED)
def test_a_refused_call_leaves_the_model_as_it_was(fault, method):
    X, y = noisy(3)
    model = Perceptron(warm_start=True, average=True, max_iter=2, tol=None).fit(X, y)
    untouched = copy.deepcopy(model)
    with pytest.raises(ValueError, match=r"NaN|infinity|overflow|features|shape|samples|classes"):
        getattr(model, method)(*REFUSED[fault](X, y))
    assert_array_equal(weights_of(model), weights_of(untouched))
    assert_array_equal(weights_of(model.partial_fit(X, y)), weights_of(untouched.partial_fit(X, y)))


def test_nan_is_found_in_any_row_held_out_or_not():
    X, y = noisy(rows=20)
    for row in range(20):
        bad = X.copy()
        bad[row, 1] = np.nan
        with pytest.raises(InputError, match=f"NaN at row {row}, column 1"):
            Perceptron(early_stopping=True, validation_fraction=0.5).fit(bad, y)


@pytest.mark.parametrize("weight", [np.nan, np.inf])
def test_class_weights_must_be_finite(weight):
    with pytest.raises(InputError, match="class_weight"):
        Perceptron(class_weight={0: weight}).partial_fit(G, AND, [0, 1])


# Among scikit-learn's tools.


def test_pipeline_search_and_calibration():
    X, y = load_breast_cancer(return_X_y=True)
    pipeline = make_pipeline(StandardScaler(), Perceptron())
    search = GridSearchCV(pipeline, {"perceptron__margin": [0, 1]}, cv=3, error_score="raise").fit(X, y)
    assert search.best_score_ > 0.95
    assert_array_equal(pickle.loads(pickle.dumps(search)).predict(X), search.predict(X))
    chances = CalibratedClassifierCV(pipeline, cv=3).fit(X, y).predict_proba(X)
    assert np.mean(chances.argmax(axis=1) == y) > 0.95


@pytest.mark.parametrize("library", [pd, pl])
def test_frames(library):
    X = library.DataFrame({"a": [0, 0, 1, 1], "b": [False, True, False, True]})
    model = Perceptron(record=True).fit(X, library.Series(["no", "no", "no", "yes"]))
    assert model.feature_names_in_.tolist() == ["a", "b"]
    assert model.predict(X).tolist() == ["no", "no", "no", "yes"]
    with pytest.raises(ValueError, match="feature names"):
        model.predict(X[["b", "a"]])


@pytest.mark.parametrize(
    "classes",
    [
        np.array([False, True]),
        np.array([-128, 127], np.int8),
        np.array([0, 255], np.uint8),
        np.array([3, 2**63 + 1], np.uint64),
        np.array([-(2**62), 2**62]),
        np.array([-1.0, 1.0]),
        np.array(["いいえ", "はい"]),
        np.array(["a", "b"], object),
        np.array([1, 2], object),
        np.array(["2020-01-01", "2021-01-01"], "datetime64[D]"),
    ],
    ids=lambda classes: str(classes.dtype),
)
def test_labels_come_back_as_they_were_given(classes):
    y = classes[AND]
    model = Perceptron().fit(G, y).partial_fit(G, y, classes)
    assert_array_equal(model.predict(G), y, strict=True)


def test_sparsify_and_densify_keep_the_scores():
    X, y = noisy(3)
    model = Perceptron(penalty="l1", alpha=0.05, **IN_ORDER).fit(X, y)
    scores = model.decision_function(X)
    assert_allclose(model.sparsify().decision_function(csr_array(X)), scores)
    assert_allclose(model.densify().decision_function(X), scores)


@pytest.mark.parametrize(
    "options", [{}, {"average": True, "eta0": 0.3}, {"penalty": "elasticnet", "margin": 1.0}]
)
@pytest.mark.parametrize("classes", [["a", "b"], [3, 5, 9]])
def test_row_by_row_is_one_batch(options, classes):
    random = np.random.default_rng(0)
    X, y = random.normal(size=(60, 4)), random.choice(classes, 60)
    whole = Perceptron(shuffle=False, **options).partial_fit(X, y, classes=classes)
    rows = Perceptron(**options)
    for i in range(60):
        rows.partial_fit(X[i : i + 1], y[i : i + 1] if i % 2 else [y[i].item()], classes=classes)
    assert (rows.coef_.tolist(), rows.t_) == (whole.coef_.tolist(), whole.t_)


def test_one_row_calls_still_notice_every_change():
    model = Perceptron().partial_fit(np.ones((1, 2)), [1], classes=[0, 1])
    for X, y in [([[np.nan, 1]], [0]), ([[1.0, 1]], [7]), ([[1.0, 1, 1]], [0])]:
        with pytest.raises(ValueError, match=r"NaN|label|features"):
            model.partial_fit(np.array(X), y)
    assert (model.coef_.tolist(), model.t_) == ([[1, 1]], 2)
    model.coef_[0, 0] = 5
    assert model.partial_fit(np.ones((1, 2)), [0]).coef_.tolist() == [[4, 0]]
    assert model.set_params(eta0=2.0).partial_fit(np.ones((1, 2)), [0]).coef_.tolist() == [[2, -2]]


def test_large_weights_once_returned_are_never_changed():
    X = np.random.default_rng(0).normal(size=(4, 200_000))
    model = Perceptron(tol=None, max_iter=1, warm_start=True).fit(X, [0, 1, 0, 1])
    for learn in (model.partial_fit, model.fit):
        returned, copy = model.coef_, model.coef_.copy()
        learn(X := -X, [0, 1, 0, 1])
        assert np.array_equal(returned, copy)
        assert not np.array_equal(model.coef_, copy)


@pytest.mark.parametrize(("options", "tries"), [({}, 0), ({"class_weight": {1: 0}}, 1)], ids=str)
def test_classes_that_overlap_get_no_second_try(monkeypatch, options, tries):
    calls = []
    monkeypatch.setattr(retry, "run_in_memory", lambda *given: calls.append(given) or run_in_memory(*given))
    assert Perceptron(**options).fit(*load_iris(return_X_y=True)).stop_reason_ != "separated"
    assert len(calls) == tries
