"""Viterbi against brute force, and training against a naive loop."""

from itertools import pairwise, product

import numpy as np
import pytest
from scipy.sparse import csr_array

from rosenblatt.base.linear import Linear
from rosenblatt.engine.order import epoch_orders
from rosenblatt.engine.rows import rows_of
from rosenblatt.engine.viterbi import Sequences, decode, train_sequences


def total(path, scores, transitions):
    return sum(scores[i, k] for i, k in enumerate(path)) + sum(transitions[pair] for pair in pairwise(path))


def brute_force(scores, transitions):
    """The best path. A tie goes to the earlier tag, from the last token backwards."""
    paths = (path[::-1] for path in product(range(len(transitions)), repeat=len(scores)))
    return max(paths, key=lambda path: total(path, scores, transitions))


@pytest.mark.parametrize("spread", [1, 5, 50])  # The wider the tokens' scores, the more tags are skipped.
@pytest.mark.parametrize("forbidden", [0, 0.3])
def test_viterbi_finds_the_best_path(spread, forbidden):
    random = np.random.default_rng(spread)
    for _ in range(100):
        length, tags = random.integers(1, 6), random.integers(2, 5)
        scores = random.integers(-spread, spread + 1, (length, tags)).astype(np.float32)
        transitions = random.integers(-5, 6, (tags, tags)).astype(np.float32)
        transitions[1:][random.random((tags - 1, tags)) < forbidden] = -np.inf
        ends = random.integers(-5, 6, (2, tags)).astype(np.float32)
        X, path = rows_of(csr_array(np.eye(length, 6, dtype=np.float32))), np.empty(length, np.int32)
        weights, room = np.pad(scores, ((0, 2), (0, 0))).T, np.empty((length + 1, tags), np.float32)
        biases = np.zeros(tags, np.float32)
        decode.machine_code(X, np.array([0, length]), weights, biases, transitions, ends, room, path)
        scores[0] += ends[0]
        scores[-1] += ends[1]
        assert tuple(path) == brute_force(scores, transitions)


def naive_training(X, starts, targets, tags, margin, orders):
    """Collins's algorithm as it is printed: add the target's features, subtract the output's, and average."""

    def counts(rows, path):
        phi = np.zeros((tags, X.shape[1] + tags + 1))
        for i, k in enumerate(path):
            phi[k] += [*rows[i], *(np.arange(tags) == path[i - 1]) * (i > 0), 1]
        return phi

    w, history = np.zeros((tags, X.shape[1] + tags + 1)), []
    for sentence in orders:
        rows, t = (array[starts[sentence] : starts[sentence + 1]] for array in (X, targets))
        scores = rows @ w[:, : X.shape[1]].T + w[:, -1] + margin * (np.arange(tags) != t[:, None])
        y = brute_force(scores, w[:, X.shape[1] : -1].T)
        w = w + counts(rows, t) - counts(rows, y)
        history.append(w)
    return np.mean(history, axis=0)


@pytest.mark.parametrize(("seed", "margin"), [(0, 0.0), (1, 2.0), (2, 7.5)])
def test_training_agrees_with_a_naive_loop(seed, margin):
    random, tags, sentences, epochs = np.random.default_rng(seed), 3, 12, 4
    starts = np.append(0, random.integers(1, 5, sentences).cumsum())
    X = random.choice([0, 0, 1, 2, -0.5], (starts[-1], 6)).astype(np.float32)
    targets = random.integers(0, tags, len(X), np.int32)
    zeros = Linear(np.zeros((tags, 6 + tags), np.float32, order="F"), np.zeros(tags))
    model = train_sequences(Sequences(rows_of(csr_array(X)), starts), targets, zeros, margin, epochs, seed)
    expected = naive_training(
        X, starts, targets, tags, margin, epoch_orders("shuffle", sentences, seed, 0, epochs)
    )
    np.testing.assert_allclose(np.column_stack([model.weights, model.biases]), expected, atol=1e-5)
