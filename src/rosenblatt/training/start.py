"""`Start`: a trained model, laid out for the classes and features that further rows have brought."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from rosenblatt.base.arrays import Array
from rosenblatt.base.errors import InputError
from rosenblatt.base.linear import Linear, neuron_count
from rosenblatt.base.reporter import option
from rosenblatt.engine.calibration import Calibration
from rosenblatt.engine.defaults import Paused
from rosenblatt.features.encoder import Encoder
from rosenblatt.model.kinds import KINDS
from rosenblatt.model.parts import Parts
from rosenblatt.model.running import Running


@dataclass(frozen=True)
class Start:
    paused: Paused
    class_sizes: Array  # of the earlier rows
    calibration: Calibration | None  # of the average, whose biases have not been moved
    was_moved: bool
    ranking: dict[str, float] | None

    @classmethod
    def of(cls, model: Parts, encoder: Encoder, new_sizes: Array) -> Self:
        """`new_sizes` are the further rows of each class. New features and classes get weights of 0."""
        running, saved, classes = running_of(model), model.classifier.learnt, len(new_sizes)
        assert isinstance(saved, Linear)
        old = model.encoder.starts
        places = np.arange(old[-1]) + np.repeat(np.subtract(encoder.starts, old)[:-1], np.diff(old))

        def grown(line: Linear) -> Linear:
            line = _one_neuron_a_class(line) if classes > 2 else line
            weights, biases = np.zeros((neuron_count(classes), encoder.starts[-1])), line.biases
            # The mean of the others is never the highest, so a new class wins no row until it has learnt to.
            weights[:, places] = line.weights.mean(axis=0)
            weights[: len(biases), places] = line.weights
            return Linear(weights, np.pad(biases, (0, len(weights) - len(biases)), "mean"))

        last, average = grown(running.running(saved)), grown(running.average(saved))
        sizes = np.pad(running.class_sizes, (0, classes - len(running.class_sizes)))
        calibration = model.classifier.calibration
        calibration = calibration and _unmoved(calibration, running, new_sizes[len(running.class_sizes) :])
        paused = Paused(last, average, running.rows, running.margin)
        return cls(paused, sizes, calibration, any(running.offsets), model.ranking)


def running_of(model: Parts) -> Running:
    """A format 1 model goes on from its weights. It kept no class sizes, so they count as equal."""
    if not KINDS[model.kind].resumes:
        raise InputError(
            f"A {model.kind} model cannot learn on; only {option('model', 'perceptron')} can. "
            "Train it again on the old rows and the new together."
        )
    if model.running:
        return model.running
    classes, rows = len(model.schema.classes), model.training.get("rows")
    rows = max(rows, classes) if isinstance(rows, int) else classes
    return Running(rows, [rows // classes] * classes, None, [0.0] * neuron_count(classes))


def _one_neuron_a_class(line: Linear) -> Linear:
    """A lone neuron's score is the second class's lead over the first. Each takes half of it."""
    if len(line.biases) > 1:
        return line
    halves = np.array([-0.5, 0.5])
    return Linear(halves[:, None] * line.weights, halves * line.biases)


def _unmoved(calibration: Calibration, running: Running, new_class_sizes: Array) -> Calibration:
    """The same probabilities, from scores without the offsets. A new class is as likely as it is common."""
    offsets = np.array([0.0] * (len(running.offsets) == 1) + running.offsets)
    logs = np.log(calibration.class_weights) - calibration.slope * offsets
    rarities = np.log(np.mean(running.class_sizes) / new_class_sizes).clip(0)
    return replace(calibration, class_weights=np.exp(np.append(logs, logs.mean() + rarities)).tolist())
