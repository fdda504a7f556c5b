"""Linear models, and what every model has in common: scores, and the classes that they stand for."""

from dataclasses import dataclass
from typing import Protocol, runtime_checkable

import numpy as np

from rosenblatt.base.arrays import Array, Matrix


@dataclass(frozen=True)
class Linear:
    """Weights (neurons × features) and biases. Two classes share one neuron, and more have one each."""

    weights: Array
    biases: Array

    def scores(self, X: Matrix) -> Array:
        return linear_scores(X, self.weights, self.biases)

    def widened(self) -> "Linear":
        """The model in float64 and C order, as it would be after saving and loading."""
        return Linear(np.ascontiguousarray(self.weights, np.float64), self.biases.astype(np.float64))

    def for_raw_values(self, center: Array | float, scale: Array | float) -> "Linear":
        """The equivalent model for unscaled x, given that this one was trained on (x − center) / scale."""
        weights = self.weights.astype(np.float64) / scale
        return Linear(weights, self.biases - (weights * center).sum(axis=1))


@np.errstate(invalid="ignore", over="ignore")
def linear_scores(X: Matrix, weights: Array, biases: Array) -> Array:
    """w·x + b, as rows × neurons."""
    scores: Array = X @ weights.T + biases
    return scores


def winners(scores: Array, fires_at_zero: bool = False) -> Array:
    """The predicted class of each row: the highest score, or the sign of a single neuron's score."""
    if scores.shape[-1] > 1:
        return np.asarray(scores.argmax(axis=-1))
    return (scores[..., 0] >= 0 if fires_at_zero else scores[..., 0] > 0).astype(np.intp)


def neuron_count(classes: int) -> int:
    return 1 if classes == 2 else classes


def targets(labels: Array, neurons: int) -> Array:
    """Whether each neuron should fire on each row, as rows × neurons."""
    class_of_neuron = np.arange(neurons) if neurons > 1 else 1  # A single neuron fires for class 1.
    return np.asarray(labels[:, None] == class_of_neuron)


def weights_of_rows(labels: Array, class_weights: Array | None, row_weights: Array | None) -> Array | None:
    """Each row's own weight times that of its class. None if there are neither."""
    if class_weights is None:
        return row_weights
    return np.asarray(np.asarray(class_weights)[labels] * (1 if row_weights is None else row_weights))


class Scorer(Protocol):
    def scores(self, X: Matrix) -> Array:
        """Rows × neurons, with one neuron for two classes; `winners` turns them into classes."""


@runtime_checkable
class Layered(Scorer, Protocol):
    """A layer of hidden neurons that feeds a linear output."""

    @property
    def first(self) -> Linear: ...

    @property
    def output(self) -> Linear: ...

    def hidden(self, X: Matrix) -> Array:
        """The hidden neurons' outputs, from 0 to 1, as rows × neurons."""
