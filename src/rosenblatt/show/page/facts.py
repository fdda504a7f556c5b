"""The numbers that the page writes out: the weights, and each step's arithmetic."""

from collections.abc import Sequence

import numpy as np

from rosenblatt.base.arrays import Array
from rosenblatt.base.linear import Linear
from rosenblatt.base.text import printable
from rosenblatt.engine.replay import Step

MAX_INPUTS = 6
Facts = dict[str, object]  # goes to the page as JSON


def short(values: Array | float) -> object:
    """Numbers for JSON. Short decimals stay exact, and others are rounded to 5 significant digits."""
    if isinstance(values, np.ndarray):
        return [short(value) for value in values]
    value = float(f"{values:.13g}")
    if isinstance(values, np.float32) or value != float(f"{value:.10g}"):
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


def layer_facts(layer: Linear, inputs: Array | slice = slice(None)) -> list[Facts]:
    return [{"k": k, "w": short(w[inputs]), "b": short(layer.biases[k])} for k, w in enumerate(layer.weights)]


def _change(step: Step, k: int) -> Array:
    """Δw as Δb·x. The recorded value is after − before, whose last digit may have a rounding error."""
    recorded, from_x = step.change.weights[k], step.change.biases[k] * step.x
    rounding = np.finfo(recorded.dtype).eps * (np.abs(step.after.weights[k]) + np.abs(recorded))
    return np.asarray(np.where(np.abs(recorded - from_x) <= rounding, from_x, recorded))


def step_facts(step: Step, inputs: Array, features: Sequence[str]) -> Facts:
    """One step's arithmetic."""
    about: Facts = {"step": step.number, "epoch": step.epoch, "updated": step.updated}
    if len(inputs) < len(features) and not step.x[inputs].all():  # a sum of zeros would explain nothing
        inputs = strongest_terms(step)
        about["inputs"] = [printable(features[j], 40) for j in inputs]
    neurons = []
    if step.lead is not None:
        about |= {"rival": step.rival, "lead": short(step.lead)}
    for k, weights in enumerate(step.before.weights):
        neuron = {"k": k, "w": short(weights[inputs]), "b": short(step.before.biases[k])}
        neuron |= {"score": short(step.scores[k]), "t": int(step.t[k]), "y": short(step.y[k])}
        if len(inputs) < len(weights):
            neuron["rest"] = short(np.delete(weights, inputs) @ np.delete(step.x, inputs))
        if step.change.weights[k].any() or step.change.biases[k]:
            neuron |= {"dw": short(_change(step, k)[inputs]), "db": short(step.change.biases[k])}
            if step.worth[k] != 1:
                neuron["worth"] = short(step.worth[k])
            neuron |= {"newW": short(step.after.weights[k, inputs]), "newB": short(step.after.biases[k])}
        neurons.append(neuron)
    return about | {"x": short(step.x[inputs]), "neurons": neurons}
