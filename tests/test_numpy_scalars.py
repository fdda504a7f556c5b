"""A NumPy scalar gives the same result as the Python number that it prints as."""

import numpy as np
import pytest

from rosenblatt import Circuit, Neuron, integer_weights, separability, separable
from rosenblatt.proof.problem import Deadline

X, AND = [[0, 0], [0, 1], [1, 0], [1, 1]], [0, 0, 0, 1]
INTEGERS = [np.int8, np.uint8, np.int64, np.uint64]
FLOATS = [np.float16, np.float32, np.float64]


def summary(neuron):
    return neuron.weights.tolist(), neuron.bias, neuron.updates, neuron.exact, neuron.equation


@pytest.mark.parametrize("real", FLOATS)
@pytest.mark.parametrize("rule", ["step", "mistake", "adaline"])
def test_a_rate_keeps_its_decimal(real, rule):
    assert summary(Neuron(real(0.1), rule=rule).fit(X, AND)) == summary(Neuron(0.1, rule=rule).fit(X, AND))


@pytest.mark.parametrize("integer", INTEGERS)
def test_a_neuron_takes_integers(integer):
    def fit(number):
        neuron = Neuron(number(100), init="random", order="shuffle", max_steps=number(127), seed=number(3))
        return summary(neuron.fit(X, AND))

    assert fit(integer) == fit(int)


@pytest.mark.parametrize(("number", "value"), [(t, 2) for t in INTEGERS] + [(t, 0.3) for t in FLOATS])
def test_weights_set_by_hand(number, value):
    weights = [number(value), number(value)]
    neuron = Neuron.with_weights(weights, threshold=number(value))
    assert (neuron.weights.tolist(), neuron.bias) == ([value, value], -value)
    assert (neuron(number(0), number(0)), neuron(number(0), number(1))) == (0, 1)
    assert Neuron.with_weights(weights, bias=number(value)).bias == value


@pytest.mark.parametrize("integer", INTEGERS)
def test_a_circuit_takes_numpy_numbers(integer):
    circuit = Circuit("or", integer(8), rate=np.float32(0.1), order="shuffle", seed=integer(3))
    expected = Circuit("or", 8, rate=0.1, order="shuffle", seed=3)
    assert circuit.learned
    assert list(map(summary, circuit.neurons)) == list(map(summary, expected.neurons))


@pytest.mark.parametrize("number", INTEGERS + FLOATS)
def test_a_time_limit_does_not_round_the_clock(number):
    assert Deadline(number(5), clock=lambda: 1e9).left() == 5
    assert separability(X, AND, time_limit=number(60)).separable
    assert integer_weights([number(bit) for bit in AND], number(60)) == ((1, 1), 2)


@pytest.mark.parametrize("integer", INTEGERS)
def test_the_order_of_columns_may_be_an_array(integer):
    verdict = separability([[0, 0], [0, 0], [1, 1], [1, 1]], [0, 1, 1, 1])
    assert verdict.infinite(np.array([1, 0], integer)) == verdict.infinite([1, 0])


@pytest.mark.parametrize("integer", INTEGERS)
def test_separable_takes_numpy_numbers(integer, monkeypatch):
    monkeypatch.setattr("time.monotonic", lambda: 1e9)  # A float32 near this is a multiple of 64.
    data = {"y": [0, 0, 1, 1, 2], "a": [0, 1, 1, 2, 5], "b": [3, 1, 4, 1, 5]}

    def record(number, seconds):
        classes = [number(0), number(1)]
        return separable(data, number(1), drop=number(3), classes=classes, time_limit=seconds).record

    found = record(integer, np.float32(20))
    assert found == record(int, 20)
    assert found["kind"] == "quasi-complete"
