"""The sigmoid network: its calculus, what it learns, when it restarts, and what it refuses."""

import itertools
import pickle

import numpy as np
import pytest
import scipy.sparse
from sklearn.datasets import load_digits, make_blobs, make_circles, make_moons
from sklearn.exceptions import ConvergenceWarning
from sklearn.metrics import log_loss
from sklearn.neural_network import MLPClassifier

from rosenblatt.base.errors import InputError
from rosenblatt.base.linear import Layered, winners
from rosenblatt.engine.network.backprop import Network, backpropagate
from rosenblatt.engine.network.train import train_network
from rosenblatt.estimators.network import SigmoidNetwork

FORMS = [np.asarray, scipy.sparse.csr_matrix, scipy.sparse.csr_array]


def parity(bits):
    X = np.array(list(itertools.product([0.0, 1.0], repeat=bits)))
    return X, (X.sum(axis=1) % 2).astype(np.int32)


def learns(X, labels, **options):
    result = train_network(X, labels, 2, **options)
    return result.reason == "separated" and np.array_equal(winners(result.model.scores(X)), labels)


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize(("classes", "outputs"), [(2, 1), (4, 4)])
def test_gradient_agrees_with_finite_differences(form, classes, outputs):
    random = np.random.default_rng(0)
    X, labels = form(random.normal(size=(12, 3))), np.arange(12) % classes
    numbers = random.normal(size=4 * 5 + 6 * outputs)

    def at(numbers):
        return backpropagate(Network.within(numbers, 3, 5, outputs), X, labels, 0.03)

    slopes = [(at(numbers + h)[0] - at(numbers - h)[0]) / 2e-6 for h in np.eye(len(numbers)) * 1e-6]
    np.testing.assert_allclose(at(numbers)[2], slopes, atol=1e-8)


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
@pytest.mark.parametrize("classes", [2, 3])
def test_weights_mean_what_scikit_learns_do(classes):
    X, y = make_blobs(90, centers=classes, cluster_std=3, random_state=0)
    ours = SigmoidNetwork(4).fit(X, y)
    peer = MLPClassifier((4,), activation="logistic", max_iter=1).fit(X, y)
    peer.coefs_, peer.intercepts_ = ours.coefs_, ours.intercepts_
    assert np.array_equal(peer.predict(X), ours.predict(X))
    numbers = np.concatenate([part.ravel() for part in ours.coefs_ + ours.intercepts_])
    loss, wrong, _ = backpropagate(Network.within(numbers, 2, 4, peer.n_outputs_), X, y, 0)
    assert loss == pytest.approx(log_loss(y, peer.predict_proba(X)))
    assert wrong == np.count_nonzero(peer.predict(X) != y)


@pytest.mark.slow
@pytest.mark.parametrize(("bits", "hidden"), [(2, 2), (4, 8)])
def test_parity_is_learnt_on_every_seed(bits, hidden):
    assert [seed for seed in range(100) if not learns(*parity(bits), hidden=hidden, seed=seed)] == []


def test_every_gate_of_two_inputs_is_learnt_constants_included():
    for outputs in itertools.product([0, 1], repeat=4):
        assert learns(parity(2)[0], np.array(outputs, np.int32)), outputs


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize(
    ("scale", "offset", "dtype"),
    [(1, 0, "f4"), (1, 1e6, "f4"), (1e-9, 0, "f8"), (1e200, 0, "f8"), ([1e6, 0.01], [0, 1.7e9], "f8")],
)
def test_units_do_not_matter(form, scale, offset, dtype):
    X, labels = parity(2)
    assert learns(form((X * scale + offset).astype(dtype)), labels)


@pytest.mark.parametrize("seed", range(3))
def test_moons_and_circles_generalise(seed):
    circles = make_circles(600, noise=0.06, factor=0.5, random_state=seed)
    for X, y in (make_moons(600, noise=0.1, random_state=seed), circles):
        X = X * [1000, 0.01] + [5000, -3]
        assert SigmoidNetwork(8, random_state=seed).fit(X[:300], y[:300]).score(X[300:], y[300:]) > 0.97


def test_clouds_at_the_corners_of_xor_are_learnt_by_restarting():
    corners, labels = parity(2)
    X = np.tile(corners, (50, 1)) + np.random.default_rng(0).normal(0, 0.08, (200, 2))
    fits = [SigmoidNetwork(random_state=seed).fit(X, np.tile(labels, 50)) for seed in range(10)]
    assert {fit.stop_reason_ for fit in fits} == {"separated"}
    assert any(fit.restarts_ for fit in fits)


def test_noise_and_contradictions_cause_no_restarts():
    X, labels = parity(2)
    contradictory = np.vstack([X, X[:1]]), [*labels, 1]
    for rows, y in (make_moons(1000, noise=0.35, random_state=0), contradictory):
        fit = SigmoidNetwork(8).fit(rows, y)
        assert (fit.stop_reason_, fit.restarts_) == ("no_progress", 0)


def test_one_hidden_neuron_does_not_claim_xor():
    fit = SigmoidNetwork(1).fit(*parity(2))
    assert (fit.stop_reason_, fit.score(*parity(2))) == ("no_progress", 0.75)


def test_digits():
    X, y = load_digits(return_X_y=True)
    held = np.arange(len(y)) % 4 == 3
    assert SigmoidNetwork(32).fit(X[~held], y[~held]).score(X[held], y[held]) > 0.955


def test_wide_sparse_rows_learn_as_their_dense_copy_does():
    random = np.random.default_rng(0)
    X = (random.random((300, 800)) < 0.005) * 7.0
    X[:, 0] = random.normal(2000, 10, 300)
    y = X[:, 0] > 2000
    scores = [SigmoidNetwork(4).fit(form(X), y).decision_function(form(X)) for form in FORMS]
    assert np.array_equal(scores[0] > 0, y)
    np.testing.assert_allclose(scores[1:], [scores[0]] * 2, atol=0.01)


def test_the_limit_counts_every_epoch_and_warns():
    X, y = make_moons(600, noise=0.3, random_state=0)
    seen = []
    assert len(train_network(X, y, 2, epochs=3, progress=seen.append).mistakes) == 3
    assert sum(seen) == 3 * 600
    with pytest.warns(ConvergenceWarning, match="3 epochs"):
        assert SigmoidNetwork(max_iter=3).fit(X, y).stop_reason_ == "max_iter"


def test_recording_changes_nothing_and_ends_smoothly_with_room():
    X, labels = parity(2)
    seed = next(seed for seed in range(50) if train_network(X, labels, 2, seed=seed).restarts == 1)
    plain, result = (train_network(X, labels, 2, seed=seed, record=record) for record in (False, True))
    assert isinstance(result.model, Layered)
    assert np.array_equal(plain.model.scores(X), result.model.scores(X))
    assert not plain.moments
    assert 30 <= len(result.moments) <= 100
    assert {moment.restart for moment in result.moments} == {1}
    last = [moment.model.hidden(X) for moment in result.moments]
    assert np.abs(np.diff([*last, result.model.hidden(X)], axis=0)).max() < 0.25
    assert np.abs(result.model.scores(X)).min() > 1.5


def test_history_draws_both_spaces_and_goes_with_the_next_fit():
    fit = pickle.loads(pickle.dumps(SigmoidNetwork(record=True).fit(*parity(2))))
    assert [panel.title for panel in fit.history_.scene(5).panels] == ["inputs", "hidden space"]
    assert not hasattr(fit.set_params(record=False).fit(*parity(2)), "history_")


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize(("value", "name"), [(np.nan, "NaN"), (np.inf, "infinity"), (-np.inf, "infinity")])
def test_bad_values_are_named_and_leave_the_model_as_it_was(form, value, name):
    X, labels = parity(2)
    fit = SigmoidNetwork().fit(X, labels)
    bad = X.copy()
    bad[2, 1] = value
    for call in (lambda: fit.fit(form(bad), labels + 5), lambda: fit.predict(form(bad))):
        with pytest.raises(InputError, match=f"{name} at row 2, column 1"):
            call()
    assert np.array_equal(fit.predict(X), labels)


@pytest.mark.parametrize("option", [{"hidden": 0}, {"hidden": 1.5}, {"hidden": 10**9}, {"epochs": 0}])
def test_bad_options_are_refused(option):
    with pytest.raises(InputError, match=next(iter(option))):
        train_network(*parity(2), 2, **option)


def test_too_many_weights_are_refused():
    with pytest.raises(InputError, match="limit"):
        SigmoidNetwork(1000).fit(scipy.sparse.eye(2, 10**6, format="csr"), [0, 1])
