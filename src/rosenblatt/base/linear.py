"""Linear models, and what every model has in common: scores, and the classes that they stand for."""

from dataclasses import dataclass
from typing import Protocol, runtime_checkable

import numpy as np

from rosenblatt.base.arrays import Array, Matrix


@dataclass(frozen=True)
class Linear:
    """The weights (neurons × features) and biases of one neuron for two classes, or of one a class."""

    weights: Array
    biases: Array

    def scores(self, X: Matrix) -> Array:
        return linear_scores(X, self.weights, self.biases)

    def widened(self) -> "Linear":
        """In float64 and C order, as a model file gives it back."""
        return Linear(np.ascontiguousarray(self.weights, np.float64), self.biases.astype(np.float64))

    def for_raw_values(self, center: Array | float, scale: Array | float) -> "Linear":
        """The same model for x itself, where this one was trained on (x − center) / scale."""
        weights = self.weights.astype(np.float64) / scale
        return Linear(weights, self.biases - (weights * center).sum(axis=1))


@np.errstate(invalid="ignore", over="ignore")
def linear_scores(X: Matrix, weights: Array, biases: Array) -> Array:
    """w·x + b, as rows × neurons."""
    scores: Array = X @ weights.T + biases
    return scores


def winners(scores: Array, fires_at_zero: bool = False) -> Array:
    """The class that each row of scores stands for."""
    if scores.shape[-1] > 1:
        return np.asarray(scores.argmax(axis=-1))
    return (scores[..., 0] >= 0 if fires_at_zero else scores[..., 0] > 0).astype(np.intp)


def neuron_count(classes: int) -> int:
    return 1 if classes == 2 else classes


def targets(labels: Array, neurons: int) -> Array:
    """Whether each neuron should fire on each row, as rows × neurons."""
    return np.asarray(labels[:, None] == (np.arange(neurons) if neurons > 1 else 1))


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
