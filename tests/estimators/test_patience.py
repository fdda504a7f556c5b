"""A default fit waits long for separable rows, and gives up soon on rows that overlap."""

import numpy as np
import pytest
from scipy.optimize import linprog

from rosenblatt import Perceptron
from rosenblatt.estimators import perceptron

pytestmark = pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")


def table(seed, noise):
    """Columns of all sizes and offsets, with a plane between the classes before some labels are flipped."""
    random = np.random.default_rng(seed)
    rows, columns = random.integers(10, 300), random.integers(1, 12)
    X = random.normal(size=(rows, columns))
    scores = X @ random.normal(size=columns)
    y = (scores > np.median(scores)) ^ (random.random(rows) < noise)
    return X * 10.0 ** random.integers(-2, 3, columns) + 10 * random.normal(size=columns), y


def is_separable(X, y):
    signed = np.column_stack([(X - X.mean(axis=0)) / X.std(axis=0), np.ones(len(X))]) * (2 * y[:, None] - 1)
    return linprog(np.zeros(signed.shape[1]), -signed, -np.ones(len(X)), bounds=(None, None)).success


@pytest.mark.parametrize("noise", [0, 0.01])
def test_giving_up_early_never_costs_a_separable_table(monkeypatch, noise):
    tables = [one for one in (table(seed, noise) for seed in range(60)) if is_separable(*one)]
    found = [Perceptron().fit(X, y).coef_ for X, y in tables]
    monkeypatch.setattr(perceptron, "a_few_rows_overlap", lambda run: False)
    assert len(tables) > 10
    for (X, y), weights in zip(tables, found, strict=True):
        np.testing.assert_array_equal(Perceptron().fit(X, y).coef_, weights)


def test_noisy_rows_take_far_fewer_epochs(monkeypatch):
    tables = [table(seed, 0.1) for seed in range(20)]
    epochs = np.median([Perceptron().fit(X, y).n_iter_ for X, y in tables])
    monkeypatch.setattr(perceptron, "a_few_rows_overlap", lambda run: False)
    assert epochs < np.median([Perceptron().fit(X, y).n_iter_ for X, y in tables]) / 4
