"""The numbers that the page writes out: the weights, and each step's arithmetic."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from rosenblatt.base.arrays import Array
from rosenblatt.base.linear import Linear
from rosenblatt.base.text import printable, rounded_as_on_paper
from rosenblatt.engine.replay import Step

MAX_INPUTS = 6
Facts = dict[str, object]  # goes to the page as JSON


def short(values: Array | float, digits: int | None = None) -> object:
    """Numbers for JSON. Without `digits`, short decimals stay exact and others get 5 significant digits."""
    if isinstance(values, np.ndarray):
        return [short(value, digits) for value in values]
    value = rounded_as_on_paper(values, digits) if digits else float(f"{values:.13g}")
    if not digits and (isinstance(values, np.float32) or value != float(f"{value:.10g}")):
        integer_digits = len(str(int(abs(value))))  # these are never rounded away
        value = float(f"{value:.{max(5, integer_digits)}g}")
    return int(value) if value.is_integer() and abs(value) < 1e15 else value


def strongest_inputs(model: Linear) -> Array:
    """The inputs with the largest weights, which the page writes out. It adds the others up as one term."""
    return np.sort(np.argsort(-np.abs(model.weights).max(axis=0), kind="stable")[:MAX_INPUTS])


def strongest_terms(step: Step) -> Array:
    """The inputs that add most to this row's score. Those that are 0 come last, even while w is 0."""
    sizes = np.abs(step.before.weights).max(axis=0) * np.abs(step.x)
    order = np.lexsort((step.x == 0, -sizes))
    return np.sort(order[:MAX_INPUTS])


def layer_facts(layer: Linear, inputs: Array | slice = slice(None), digits: int | None = None) -> list[Facts]:
    neurons = enumerate(zip(layer.weights[:, inputs], layer.biases, strict=True))
    return [{"k": k, "w": short(w, digits), "b": short(b, digits)} for k, (w, b) in neurons]


def _change(step: Step, k: int) -> Array:
    """Δw as Δb·x. The recorded value is after − before, whose last digit may have a rounding error."""
    recorded, from_x = step.change.weights[k], step.change.biases[k] * step.x
    rounding = np.finfo(recorded.dtype).eps * (np.abs(step.after.weights[k]) + np.abs(recorded))
    return np.asarray(np.where(np.abs(recorded - from_x) <= rounding, from_x, recorded))


def step_facts(step: Step, inputs: Array, features: Sequence[str], digits: int | None) -> Facts:
    """One step's arithmetic."""
    written = partial(short, digits=digits)
    about: Facts = {"step": step.number, "epoch": step.epoch, "updated": step.updated}
    if len(inputs) < len(features) and not step.x[inputs].all():  # a sum of zeros would explain nothing
        inputs = strongest_terms(step)
        about["inputs"] = [printable(features[j], 40) for j in inputs]
    neurons = []
    if step.lead is not None:
        about |= {"rival": step.rival, "lead": written(step.lead)}
    for k, weights in enumerate(step.before.weights):
        neuron = {"k": k, "w": written(weights[inputs]), "b": written(step.before.biases[k])}
        neuron |= {"score": written(step.scores[k]), "t": int(step.t[k]), "y": written(step.y[k])}
        if len(inputs) < len(weights):
            neuron["rest"] = written(np.delete(weights, inputs) @ np.delete(step.x, inputs))
        if step.change.weights[k].any() or step.change.biases[k]:
            change = step.change.weights[k] if digits else _change(step, k)
            neuron |= {"dw": written(change[inputs]), "db": written(step.change.biases[k])}
            if step.worth[k] != 1:
                neuron["worth"] = written(step.worth[k])
            neuron |= {"newW": written(step.after.weights[k, inputs]), "newB": written(step.after.biases[k])}
        neurons.append(neuron)
    return about | {"x": written(step.x[inputs]), "neurons": neurons}
