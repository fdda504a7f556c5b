"""Every entry point refuses a parameter of the wrong type, and names it."""

from fractions import Fraction
from functools import partial

import numpy as np
import pytest

from rosenblatt import (
    Circuit,
    InputError,
    KernelPerceptron,
    Neuron,
    Perceptron,
    SigmoidNetwork,
    integer_weights,
    separability,
)
from rosenblatt.engine.kernel.train import train_kernel
from rosenblatt.engine.network.train import train_network

G, AND = np.array([[0.0, 0], [0, 1], [1, 0], [1, 1]]), np.array([0, 0, 0, 1])
NOT_A_SWITCH = ["no", 1, 0.0, None, [True]]
NOT_A_NUMBER = [True, np.True_, "1", [1], np.ones(2), np.nan, 1j]
NOT_WHOLE = [*NOT_A_NUMBER, 2.0]
NOT_A_WORD = [True, 1, ["last"], np.array(["cycle", "rbf"])]
NOT_NUMBERS = ["11", 1, None, ["1", "1", "1"], [True, True, True], {0: 1, 1: 1, 2: 1}]
NOT_NAMES = ["ab", 2, [1, 2], {"a", "b"}, ["a"], ["a", "b", "c"]]


def fitting(kind):
    return lambda **options: kind(**options).fit(G, AND)


LEARNING = {
    "rate": NOT_A_NUMBER,
    "fires_at_zero": NOT_A_SWITCH,
    "init": NOT_NUMBERS,
    "order": NOT_A_WORD,
    "max_steps seed": NOT_WHOLE,
}
CALLS = {
    "Neuron": (Neuron, LEARNING),
    "Neuron.fit": (lambda names: Neuron().fit(G, AND, names), {"names": NOT_NAMES}),
    "with_weights": (
        partial(Neuron.with_weights, weights=[1, 1], bias=0),
        {"weights": NOT_NUMBERS, "bias threshold": NOT_A_NUMBER, "fires_at_zero": NOT_A_SWITCH},
    ),
    "Circuit": (
        partial(Circuit, function="xor"),
        {**LEARNING, "inputs": NOT_WHOLE, "function": [None, 6, {0, 1}]},
    ),
    "Perceptron": (
        fitting(Perceptron),
        {
            "alpha l1_ratio tol eta0 validation_fraction margin": NOT_A_NUMBER,
            "max_iter n_jobs random_state n_iter_no_change": NOT_WHOLE,
            "fit_intercept shuffle early_stopping warm_start average pocket record": NOT_A_SWITCH,
            "penalty": NOT_A_WORD,
            "verbose": ["1", 1.0, None],
            "class_weight": [*NOT_A_WORD, {0: "2"}, {0: True}],
        },
    ),
    "KernelPerceptron": (
        fitting(KernelPerceptron),
        {
            "kernel combine": NOT_A_WORD,
            "gamma coef0": NOT_A_NUMBER,
            "degree max_iter random_state": NOT_WHOLE,
            "record": NOT_A_SWITCH,
        },
    ),
    "SigmoidNetwork": (
        fitting(SigmoidNetwork),
        {"hidden max_iter random_state": NOT_WHOLE, "record": NOT_A_SWITCH},
    ),
    "train_kernel": (
        partial(train_kernel, G, AND, 2),
        {
            "kernel combine progress": NOT_A_WORD,
            "gamma coef0": NOT_A_NUMBER,
            "degree epochs seed": NOT_WHOLE,
            "record": NOT_A_SWITCH,
        },
    ),
    "train_network": (
        partial(train_network, G, AND, 2),
        {"hidden epochs seed progress": NOT_WHOLE, "record": NOT_A_SWITCH},
    ),
    "separability": (partial(separability, G, AND), {"time_limit": NOT_A_NUMBER}),
    "integer_weights": (partial(integer_weights, "0001"), {"time_limit": NOT_A_NUMBER}),
}


@pytest.mark.parametrize("entry", CALLS)
def test_wrong_types_are_refused_by_name(entry):
    call, wrong = CALLS[entry]
    for names, values in wrong.items():
        for name in names.split():
            for value in values:
                with pytest.raises(InputError, match=f"^{name} must"):
                    call(**{name: value})


@pytest.mark.parametrize("kind", [Perceptron, KernelPerceptron, SigmoidNetwork])
def test_every_parameter_of_an_estimator_is_checked(kind):
    for name in kind().get_params():
        with pytest.raises(InputError, match=f"^{name} must"):
            kind(**{name: object()}).fit(G, AND)


@pytest.mark.parametrize("change", [{"shuffle": 1}, {"eta0": True}, {"max_iter": 1000.0}], ids=str)
def test_a_wrong_type_is_refused_though_it_equals_the_last_value(change):
    model = Perceptron().partial_fit(G, AND, [0, 1]).set_params(**change)
    for learn in (lambda: model.partial_fit(G[:1], AND[:1]), lambda: model.fit(G, AND)):
        with pytest.raises(InputError, match=next(iter(change))):
            learn()


def test_numpys_types_fractions_and_no_limit_are_welcome():
    neuron = Neuron(np.float32(0.5), np.False_, np.zeros(3), max_steps=np.int64(99), seed=np.uint8(1))
    assert neuron.fit(G, AND, np.array(["a", "b"])).names == ["a", "b"]
    proof = separability(G, AND, time_limit=np.inf)
    assert isinstance(proof.bias, Fraction | int)
    assert Neuron.with_weights(proof.weights, bias=proof.bias).predict(G).tolist() == AND.tolist()
    assert (
        Perceptron(shuffle=np.False_, max_iter=np.int32(50), class_weight={0: np.float32(2)})
        .fit(G, AND)
        .score(G, AND)
        == 1
    )
