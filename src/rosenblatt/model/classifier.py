"""`Classifier`: the part of a model that works on encoded rows."""

from dataclasses import dataclass

import numpy as np

from rosenblatt.base.arrays import Array, Matrix
from rosenblatt.base.decimals import exact_scores
from rosenblatt.base.linear import Linear, Scorer, winners
from rosenblatt.engine.calibration import Calibration
from rosenblatt.model.evaluation import Evaluation

VALUES_AT_ONCE = 2_000_000


@dataclass(frozen=True)
class Classifier:
    learnt: Scorer
    classes: int
    fires_at_zero: bool = False
    exact: bool = False  # whether ties are settled in exact decimals, as they were in training
    calibration: Calibration | None = None  # None if it has no probabilities

    def scores(self, X: Matrix) -> Array:
        """Rows × neurons, with one neuron for two classes."""
        if self.exact and isinstance(self.learnt, Linear) and isinstance(X, np.ndarray):
            return exact_scores(X, self.learnt.weights, self.learnt.biases)
        return self.learnt.scores(X)

    def class_numbers(self, X: Matrix) -> Array:
        """The prediction for each row, worked out a part at a time to bound the memory."""
        step = max(256, VALUES_AT_ONCE // (10 * self.classes + X.size // X.shape[0]))
        parts = (X[start : start + step] for start in range(0, X.shape[0], step))
        return np.concatenate([winners(self.scores(part), self.fires_at_zero) for part in parts])

    def evaluate(self, X: Matrix, labels: Array) -> Evaluation:
        """How well it predicts these class numbers. A negative one is a label that it never saw."""
        return Evaluation.of(labels, self.class_numbers(X), self.classes)
