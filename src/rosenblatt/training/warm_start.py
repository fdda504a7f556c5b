"""Laying a trained perceptron out for the classes and features that further rows have brought."""

from dataclasses import replace

import numpy as np

from rosenblatt.base.arrays import Array
from rosenblatt.base.errors import InputError
from rosenblatt.base.linear import Linear, neuron_count
from rosenblatt.base.reporter import option
from rosenblatt.engine.calibration import Calibration
from rosenblatt.features.columns import Category
from rosenblatt.features.encoder import Encoder
from rosenblatt.model.pipeline import Classifier, Pipeline
from rosenblatt.model.resume import ResumeState, packed

RECENCY = 3  # the power in polynomial-decay averaging, under which later weights count for more


def linear_state(pipeline: Pipeline) -> tuple[Linear, ResumeState]:
    """A perceptron's weights and its state. Other kinds of model are refused."""
    if pipeline.resume is None or not isinstance(weights := pipeline.classifier.scorer, Linear):
        raise InputError(
            f"A {pipeline.kind} model cannot learn on; only {option('model', 'perceptron')} can. "
            "Train it again on the old rows and the new together."
        )
    return weights, pipeline.resume


def share_of_new_rows(new_rows: int, old_rows: int) -> float:
    """What new rows count for in the average. It goes by rows, however many epochs they get."""
    return float(1 - (old_rows / (old_rows + new_rows)) ** RECENCY)


def blend(old: Linear, new: Linear, share: float) -> Linear:
    weights = old.weights + share * (new.weights - old.weights)
    return Linear(weights, old.biases + share * (new.biases - old.biases))


def widened(old: Pipeline, encoder: Encoder, new_sizes: Array) -> Pipeline:
    """The model in the rule's own units and without offsets, with room for new features and classes.

    `new_sizes` are the further rows of each class.
    """
    (saved, state), classes = linear_state(old), len(new_sizes)
    moves = np.subtract(encoder.starts, old.encoder.starts)[:-1]  # how far each column's features move
    indices = np.arange(old.encoder.width) + np.repeat(moves, np.diff(old.encoder.starts))

    def grown(linear: Linear) -> Linear:
        linear = _one_neuron_a_class(linear) if classes > 2 else linear
        weights, biases = np.zeros((neuron_count(classes), encoder.width)), linear.biases
        # The mean of the others is never the highest, so a new class wins no row until it has learnt to.
        weights[:, indices] = linear.weights.mean(axis=0)
        weights[: len(biases), indices] = linear.weights
        # A new category starts from what it counted for while it was unknown.
        for column, start, end in zip(old.encoder.columns, encoder.starts, encoder.starts[1:], strict=False):
            if isinstance(column, Category):
                (run,), first_new = column.one_hots(), start + len(column.values)
                weights[:, first_new:end] = (weights[:, start:first_new] @ run.fill)[:, None]
        return Linear(weights, np.pad(biases, (0, len(weights) - len(biases)), "mean"))

    known = len(state.class_sizes)
    calibration = old.classifier.calibration and _unshifted(
        old.classifier.calibration, state, new_sizes[known:]
    )
    sizes, offsets = state.class_sizes + [0] * (classes - known), [0.0] * neuron_count(classes)
    return replace(
        old,
        encoder=encoder,
        classifier=Classifier(grown(state.average_weights(saved)), classes, calibration=calibration),
        resume=ResumeState(
            state.rows, sizes, state.margin, offsets, packed(grown(state.last_weights(saved)))
        ),
    )


def _one_neuron_a_class(linear: Linear) -> Linear:
    """A lone neuron's score is the second class's lead over the first. Each takes half of it."""
    if len(linear.biases) > 1:
        return linear
    halves = np.array([-0.5, 0.5])
    return Linear(halves[:, None] * linear.weights, halves * linear.biases)


def _unshifted(calibration: Calibration, state: ResumeState, new_class_sizes: Array) -> Calibration:
    """The same probabilities, from the rule's own scores. A new class is as likely as it is common."""
    slope = calibration.slope * state.scale
    offsets = np.array([0.0, *state.offsets] if len(state.offsets) == 1 else state.offsets)
    logs = np.log(calibration.class_weights) - slope * offsets
    rarities = np.log(np.mean(state.class_sizes) / new_class_sizes).clip(0)
    return Calibration(slope, np.exp(np.append(logs, logs.mean() + rarities)).tolist())
