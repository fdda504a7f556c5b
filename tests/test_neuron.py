"""`Neuron`, against the numbers that a student gets on paper."""

import pickle
from fractions import Fraction
from itertools import product

import numpy as np
import pandas as pd
import pytest

from rosenblatt import InputError, Neuron

G = [[0, 0], [0, 1], [1, 0], [1, 1]]
AND, OR, XOR = [0, 0, 0, 1], [0, 1, 1, 1], [0, 1, 1, 0]


def on_paper(X, t, rate, start, fires_at_zero, steps):
    """The score and the weights (bias last) at each step, in exact fractions."""
    w, rate = [Fraction(str(value)) for value in start], Fraction(str(rate))
    for step in range(steps):
        x = [Fraction(str(value)) for value in [*X[step % len(X)], 1]]
        score = sum(a * b for a, b in zip(w, x, strict=True))
        y = int(score >= 0 if fires_at_zero else score > 0)
        w = [a + rate * (t[step % len(X)] - y) * b for a, b in zip(w, x, strict=True)]
        yield float(score), [float(value) for value in w]


@pytest.mark.parametrize(("fires_at_zero", "updates", "bias"), [(True, 11, -0.3), (False, 10, -0.2)])
def test_and_goes_as_on_paper(fires_at_zero, updates, bias):
    neuron = Neuron(rate=0.1, fires_at_zero=fires_at_zero).fit(G, AND)
    assert (neuron.updates, neuron.weights.tolist(), neuron.bias) == (updates, [0.2, 0.1], bias)
    assert (neuron.threshold, neuron.stop_reason, neuron.exact) == (-bias, "separated", True)
    assert neuron.predict(G).tolist() == AND


@pytest.mark.parametrize("fires_at_zero", [True, False])
def test_xor_is_a_cycle(fires_at_zero):
    neuron = Neuron(fires_at_zero=fires_at_zero).fit(G, XOR)
    assert neuron.stop_reason == "cycle"
    assert neuron.updates < 20


@pytest.mark.slow
def test_or_is_learnt_from_any_start():
    for start in np.random.default_rng(0).uniform(-1, 1, (2000, 3)):
        neuron = Neuron(rate=0.1, init=start.tolist()).fit(G, OR)
        assert (neuron.stop_reason, neuron.predict(G).tolist()) == ("separated", OR)


@pytest.mark.slow
@pytest.mark.parametrize("t", [AND, OR])
def test_the_classic_exercise(t):
    for seed in range(1000):
        neuron = Neuron(rate=0.01, fires_at_zero=False, init="random", order="sample", seed=seed).fit(G, t)
        assert (neuron.stop_reason, neuron.predict(G).tolist()) == ("separated", t), seed


def test_one_neuron_learns_104_of_the_functions_of_three_inputs():
    X = list(product([0, 1], repeat=3))
    reasons = [Neuron().fit(X, t).stop_reason for t in product([0, 1], repeat=8)]
    assert (reasons.count("separated"), reasons.count("cycle")) == (104, 152)


@pytest.mark.parametrize("seed", range(60))
def test_every_step_matches_exact_fractions(seed):
    random = np.random.default_rng(seed)
    X = (random.integers(-4, 5, (6, 2)) / 10 ** (seed % 3)).tolist()
    t, start = random.permutation([0, 0, 0, 1, 1, 1]).tolist(), (random.integers(-3, 4, 3) / 10).tolist()
    rate, fires = [1, 0.1, 0.3, 0.05, 2.5][seed % 5], seed % 2 == 0
    neuron = Neuron(rate, fires, start, max_steps=50).fit(X, t)
    steps = list(neuron.history.replay.steps())
    found = [(step.scores[0], [*step.after.weights[0], *step.after.biases]) for step in steps]
    assert neuron.exact
    assert found == list(on_paper(X, t, rate, start, fires, len(steps)))
    assert [*neuron.weights, neuron.bias] == found[-1][1]
    assert neuron.updates == sum(step.updated for step in steps)


@pytest.mark.parametrize(
    "X", [[[1e9], [-3e9]], [[0.123456789], [-0.3]], [[1 / 3], [-1 / 7]], [[1e30], [-1e30]]]
)
def test_it_falls_back_to_floats_past_2_to_the_53(X):
    neuron = Neuron().fit(X, [0, 1])
    assert not neuron.exact
    assert (neuron.stop_reason, neuron.predict(X).tolist()) == ("separated", [0, 1])


def test_a_long_run_on_small_numbers_stays_exact():
    X = np.random.default_rng(0).integers(0, 10**5, (40, 3)) / 10**4
    assert Neuron(rate=0.1, order="shuffle", max_steps=4_000_000).fit(X, np.arange(40) % 2).exact


@pytest.mark.parametrize("order", ["cycle", "shuffle", "sample"])
def test_separated_means_that_every_row_is_right(order):
    for seed, t in enumerate([AND, OR, XOR] * 40):
        neuron = Neuron(0.1, seed % 2 == 0, "random", order, max_steps=1 + seed, seed=seed).fit(G, t)
        assert (neuron.stop_reason == "separated") == (neuron.predict(G).tolist() == t)
        assert neuron.history.replay.result.steps <= 1 + seed


@pytest.mark.parametrize("order", ["shuffle", "sample"])
def test_xor_is_a_cycle_in_a_random_order_too(order):
    assert Neuron(order=order).fit(G, XOR).stop_reason == "cycle"


def test_ties_in_predictions_are_exact():
    assert Neuron.with_weights([0.1, 0.2], threshold=0.3, fires_at_zero=False)(1, 1) == 0
    assert Neuron.with_weights([0.1, 0.7], bias=-0.8)(1, 1) == 1


def test_frames_text_labels_and_pickle():
    neuron = Neuron().fit(pd.DataFrame(G, columns=["a", "b"]), ["no", "no", "no", "yes"])
    copy = pickle.loads(pickle.dumps(neuron))
    assert (copy.names, copy(1, 1), copy(0, 1)) == (["a", "b"], "yes", "no")


@pytest.mark.parametrize(
    ("options", "X", "t"),
    [
        ({}, [[0, np.nan], [1, 1]], [0, 1]),
        ({}, [[0], [1, 1]], [0, 1]),
        ({}, [[1j], [2]], [0, 1]),
        ({}, [], []),
        ({}, G, [0, 1]),
        ({}, G, [0, 1, 2, 3]),
        ({}, G, [0, 1, None, 1]),
        ({"rate": 0}, G, OR),
        ({"init": [1, 2]}, G, OR),
        ({"init": ["a", "b", "c"]}, G, OR),
        ({"init": "ones"}, G, OR),
        ({"order": "backwards"}, G, OR),
        ({"max_steps": 0}, G, OR),
        ({"seed": -1}, G, OR),
    ],
)
def test_a_refused_fit_leaves_the_neuron_as_it_was(options, X, t):
    neuron = Neuron().fit(G, AND)
    before = neuron.equation
    vars(neuron).update(options)
    with pytest.raises(InputError):
        neuron.fit(X, t)
    assert neuron.equation == before


def test_a_frames_columns_are_matched_by_name():
    frame = pd.DataFrame({"a": [0, 0, 1, 1], "b": [0, 1, 0, 1]})
    neuron = Neuron().fit(frame, [0, 0, 1, 0])
    assert neuron.predict(frame[["b", "a"]]).tolist() == [0, 0, 1, 0]
    with pytest.raises(ValueError, match="'a', 'b', not 'a', 'c'"):
        neuron.predict(frame.rename(columns={"b": "c"}))
