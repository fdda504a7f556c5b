"""`Classifier`: the part of a model that works on encoded rows."""

from collections.abc import Iterator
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

    def scores_in_parts(self, X: Matrix) -> Iterator[Array]:
        """The scores, worked out some rows at a time to bound the memory."""
        step = max(256, VALUES_AT_ONCE // (10 * self.classes + X.size // X.shape[0]))
        return (self.scores(X[start : start + step]) for start in range(0, X.shape[0], step))

    def class_numbers(self, X: Matrix) -> Array:
        """The prediction for each row."""
        return np.concatenate([winners(scores, self.fires_at_zero) for scores in self.scores_in_parts(X)])

    def evaluate(self, X: Matrix, labels: Array) -> Evaluation:
        """How well it predicts these class numbers. A negative one is a label that it never saw."""
        total = Evaluation.empty(self.classes)
        for scores in self.scores_in_parts(X):
            total += self.evaluate_scores(scores, labels[total.rows : total.rows + len(scores)])
        return total

    def evaluate_scores(self, scores: Array, labels: Array) -> Evaluation:
        found = Evaluation.of(labels, winners(scores, self.fires_at_zero), self.classes)
        scores, calibration = scores.astype(np.float64, copy=False), self.calibration
        if calibration:
            found = found.with_probabilities(labels, calibration.probabilities(scores))
        if self.classes > 2:
            return found
        if calibration:  # log odds, unlike scores, can be ranked together with those of other folds
            first, second = calibration.class_weights
            scores = calibration.slope * scores + np.log(first / second)
        return found.with_ranking(labels, scores[:, 0])
