"""The rules of other textbooks, against worked examples and a naive loop."""

import math
import re
from fractions import Fraction
from itertools import product

import numpy as np
import pytest

from rosenblatt import Circuit, InputError, Neuron

G = [[0, 0], [0, 1], [1, 0], [1, 1]]
AND, XOR = [0, 0, 0, 1], [0, 1, 1, 0]


def weights(model):
    return [*model.weights[0].tolist(), *model.biases.tolist()]


def outcome(neuron):
    return neuron.updates, neuron.weights.tolist(), neuron.bias, neuron.stop_reason


def test_sign_doubles_the_step_rules_weights():
    assert outcome(Neuron(0.1, rule="sign").fit(G, AND)) == (11, [0.4, 0.2], -0.6, "separated")


def test_the_mistake_rule_on_and():
    neuron = Neuron(rule="mistake").fit(G, AND)
    assert outcome(neuron) == (18, [3, 2], -4, "separated")
    assert (neuron.equation, neuron(0, 2)) == ("3·x1 + 2·x2 − 4 > 0", 0)


def test_the_mistake_rule_on_li_hangs_points():
    neuron = Neuron(rule="mistake").fit([[3, 3], [4, 3], [1, 1]], [1, 1, -1])
    assert outcome(neuron) == (7, [1, 1], -3, "separated")
    assert weights(next(iter(neuron.history)).after) == [3, 3, 1]


def test_adaline_gives_the_numbers_on_paper():
    neuron = Neuron(0.1, rule="adaline", max_steps=4).fit(G, AND)
    assert outcome(neuron) == (4, [0.0632, 0.0542], -0.1268, "max_iter")
    assert [step.y[0] for step in neuron.history] == [0, -0.1, -0.19, -0.442]
    assert [step.change.biases[0] for step in neuron.history] == [-0.1, -0.09, -0.081, 0.1442]


def test_what_cancels_on_paper_is_zero():
    history = Neuron(0.1, init=[0.1, 0.2, -0.3], rule="adaline", max_steps=1).fit(G[::-1], AND[::-1]).history
    assert [step.scores[0] for step in history] == [0]


@pytest.mark.parametrize("order", ["cycle", "shuffle"])
def test_adaline_converges_on_least_squares(order):
    neuron = Neuron(0.003, order=order, rule="adaline").fit(G, AND)
    assert (neuron.stop_reason, neuron.learned) == ("converged", True)
    assert [*neuron.weights, neuron.bias] == pytest.approx([1, 1, -1.5], abs=0.02)
    assert neuron.losses[-1] == pytest.approx(0.125, abs=1e-4)


def test_sigmoid_gives_the_numbers_on_paper():
    neuron = Neuron(rule="sigmoid", max_steps=4).fit(G, AND)
    assert [round(step.y[0], 6) for step in neuron.history] == [0.5, 0.377541, 0.293688, 0.136761]
    assert np.round([*neuron.weights, neuron.bias], 6).tolist() == [0.569551, 0.485698, -0.307989]


def test_sigmoid_stops_when_it_is_sure_or_stuck():
    neuron = Neuron(rule="sigmoid").fit(G, AND)
    assert neuron.stop_reason == "separated"
    assert np.abs(1 / (1 + np.exp(-neuron.decision_function(G))) - AND).max() < 0.1
    stuck = Neuron(0.1, rule="sigmoid").fit(G, XOR)
    assert (stuck.stop_reason, stuck.learned) == ("stalled", False)  # zero weights were already the best


@pytest.mark.filterwarnings("ignore:.*diverges")
@pytest.mark.parametrize(
    ("rate", "reason"), [(0.1, "converged"), (0.5, "converged"), (0.6, "stalled"), (0.7, "diverged")]
)
def test_only_a_run_that_ends_below_its_starting_loss_has_converged(rate, reason):
    neuron = Neuron(rate, rule="adaline").fit(G, AND)
    assert (neuron.losses[0], neuron.stop_reason) == (0.5, reason)
    assert (neuron.losses[-1] < 0.5) == (reason == "converged")


def test_a_diverged_run_is_not_learnt_even_with_every_row_right():
    with pytest.warns(UserWarning, match="diverges"):
        neuron = Neuron(3, rule="adaline", init=[0.5, 0]).fit([[-1], [1]], [0, 1])
    assert (neuron.predict([[-1], [1]]).tolist(), neuron.learned) == ([0, 1], False)
    assert "not learnt" in repr(neuron)


def naive(rule, X, labels, rate, start, fires, rows):
    """t, the score, y and the weights (bias last) at each step. Only the sigmoid leaves exact fractions."""
    w, rate = [Fraction(str(value)) for value in start], Fraction(str(rate))
    for row in rows:
        x = [Fraction(str(value)) for value in [*X[row], 1]]
        score = sum(a * b for a, b in zip(w, x, strict=True))
        t = labels[row] if rule == "sigmoid" else 2 * labels[row] - 1
        y = {
            "sign": 1 if score > 0 or (score == 0 and fires) else -1,
            "mistake": t if t * score > 0 else -t,
            "adaline": score,
            "sigmoid": 1 / (1 + math.exp(-score)),
        }[rule]
        error = t * (t * score <= 0) if rule == "mistake" else t - y
        w = [a + rate * error * b for a, b in zip(w, x, strict=True)]
        yield [float(value) for value in (t, score, y, *w)]


@pytest.mark.parametrize("seed", range(18))
@pytest.mark.parametrize("rule", ["sign", "mistake", "adaline", "sigmoid"])
def test_every_step_matches_a_naive_loop(rule, seed):
    random = np.random.default_rng(seed)
    X, labels = (random.integers(-4, 5, (6, 2)) / 10 ** (seed % 2)).tolist(), [0, 1] * 3
    start, rate, fires = (random.integers(-3, 4, 3) / 10).tolist(), [0.01, 0.05][seed // 9], seed % 4 < 2
    order = ["cycle", "shuffle", "sample"][seed % 3]
    neuron = Neuron(rate, fires, start, order, 48, seed, rule).fit(X, labels)
    steps = list(neuron.history)
    found = [[step.t[0], step.scores[0], step.y[0], *weights(step.after)] for step in steps]
    expected = list(naive(rule, X, labels, rate, start, fires, [step.row for step in steps]))
    assert neuron.updates == sum(step.updated for step in steps)
    assert [*neuron.weights, neuron.bias] == found[-1][3:]
    if rule in ("sign", "mistake"):
        assert (found, neuron.exact, neuron.losses) == (expected, True, [])
        return
    np.testing.assert_allclose(found, expected, atol=1e-11)
    scores, t = np.array(expected)[5::6, 3:] @ np.c_[X, np.ones(6)].T, np.array(labels)
    y = 1 / (1 + np.exp(-scores))
    losses = (2 * t - 1 - scores) ** 2 / 2 if rule == "adaline" else -np.log(np.where(t, y, 1 - y))
    assert neuron.losses[1:] == pytest.approx(losses.mean(axis=1))


@pytest.mark.parametrize(
    ("rule", "rate", "X", "t"),
    [
        ("adaline", 1, G, AND),
        ("adaline", 1e6, G, AND),
        ("adaline", 1, np.random.default_rng(0).uniform(0, 1000, (5000, 3)), np.arange(5000) % 2),
        ("sigmoid", 100, G, XOR),
    ],
)
def test_divergence_names_a_rate_that_will_do(rule, rate, X, t):
    with pytest.warns(UserWarning, match="diverges") as caught:
        neuron = Neuron(rate, rule=rule).fit(X, t)
    assert (len(caught), neuron.stop_reason) == (1, "diverged")
    assert weights(list(neuron.history)[-1].after) == [*neuron.weights, neuron.bias]
    calmer = float(re.search(r"rate=(.*)\.$", str(caught[0].message))[1])
    assert Neuron(calmer, rule=rule).fit(X, t).stop_reason in ("converged", "stalled")


@pytest.mark.parametrize("rule", ["sign", "mistake"])
@pytest.mark.parametrize("fires", [True, False])
def test_a_circuit_learns_by_any_rule_that_corrects_mistakes(rule, fires):
    assert Circuit("xor", 3, rule=rule, fires_at_zero=fires).learned


def test_rules_that_do_not_apply_are_refused():
    with pytest.raises(InputError, match="Use step, sign or mistake"):
        Circuit("xor", rule="adaline")
    with pytest.raises(InputError, match="hebb"):
        Neuron(rule="hebb")


def by_hand(equation, row):
    """Whether a printed condition holds, in exact decimals."""
    text = re.sub(r"·x(\d)", lambda name: f"*{row[int(name[1]) - 1]}", equation.replace("−", "-"))
    text = re.sub(r"[\d.]+(e[+-]\d+)?", r"Fraction('\g<0>')", text)
    return int(eval(text.replace("≥", ">=")))


@pytest.mark.slow
@pytest.mark.parametrize("rate", [1 / 3, 1 / 7, math.pi, 0.123456789, 0.333333333333333])
@pytest.mark.parametrize("fires", [True, False])
@pytest.mark.parametrize("init", ["zeros", [1 / 3, 0, 1 / 3, 0]])
def test_a_printed_equation_classifies_as_the_neuron_does(rate, fires, init):
    X = list(product([0, 1], repeat=3))
    for t in list(product([0, 1], repeat=8))[1::3]:
        neuron = Neuron(rate, fires, init, max_steps=2000).fit(X, t)
        outputs = neuron.predict(X).tolist()
        assert neuron.learned == (outputs == list(t)) == (neuron.stop_reason == "separated")
        for equation in (
            neuron.equation,
            neuron.threshold_equation,
            neuron.history.scene(1).frames[-1].equation,
        ):
            assert [by_hand(equation, row) for row in X] == outputs, equation


def test_a_long_rate_only_scales_the_weights():
    neuron = Neuron(1 / 3).fit(G, AND)
    assert (neuron.updates, neuron.equation) == (11, "0.666667·x1 + 0.333333·x2 − 1 ≥ 0")


def test_a_neuron_that_failed_says_so():
    failed, learnt = Neuron().fit(G, XOR), Neuron(rule="sign").fit(G, AND)
    assert "Not learnt" in failed._repr_html_()
    assert "not learnt: the weights go round in a cycle" in repr(failed)
    assert "learnt" not in repr(learnt) + learnt._repr_html_()
    assert "otherwise −1" in learnt._repr_html_()
    assert "not learnt" in repr(Circuit("xor", max_steps=1))
