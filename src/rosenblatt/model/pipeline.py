"""`Pipeline`: the immutable contents of a model. A schema reads, an encoder encodes, a classifier scores."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from rosenblatt.base.arrays import Array, Matrix
from rosenblatt.base.checks import Allowed, is_number
from rosenblatt.base.decimals import exact_scores
from rosenblatt.base.errors import InputError
from rosenblatt.base.linear import Linear, Scorer, winners
from rosenblatt.base.reporter import option
from rosenblatt.engine.calibration import Calibration
from rosenblatt.features.encoder import Encoder
from rosenblatt.features.schema import Schema
from rosenblatt.model.explain import Explainer, NamedLayer, named_layers
from rosenblatt.model.kinds import KINDS
from rosenblatt.model.metrics import Evaluation
from rosenblatt.model.resume import ResumeState

VALUES_AT_ONCE = 2_000_000
TOO_OLD = "Version 0.1.0 saved none, so train it again."
PROBABILITY = Allowed("a probability from 0 to 1", lambda value: is_number(value) and 0 <= value <= 1)


def require_two_classes(classes: int) -> None:
    """Refuse a threshold for a model with more."""
    if classes > 2:
        raise InputError(f"{option('threshold')} needs two classes, and this model has {classes}.")


@dataclass(frozen=True)
class Classifier:
    """The part of a model that works on encoded rows."""

    scorer: Scorer
    classes: int
    fires_at_zero: bool = False
    exact: bool = False  # whether ties are settled in exact decimals, as they were in training
    calibration: Calibration | None = None  # None if it has no probabilities
    threshold: float | None = None  # the probability from which it predicts the second of two classes

    def scores(self, X: Matrix) -> Array:
        """Rows × neurons, with one neuron for two classes."""
        if self.exact and isinstance(self.scorer, Linear) and isinstance(X, np.ndarray):
            return exact_scores(X, self.scorer.weights, self.scorer.biases)
        return self.scorer.scores(X)

    def scores_in_parts(self, X: Matrix) -> Iterator[Array]:
        """The scores, worked out some rows at a time to bound the memory."""
        step = max(256, VALUES_AT_ONCE // (10 * self.classes + X.size // X.shape[0]))
        return (self.scores(X[start : start + step]) for start in range(0, X.shape[0], step))

    def decide(self, scores: Array) -> Array:
        """The class number for each row of scores."""
        if self.threshold is None or self.calibration is None:
            return winners(scores, self.fires_at_zero)
        return (self.calibration.probabilities(scores)[:, 1] >= self.threshold).astype(np.intp)

    def class_numbers(self, X: Matrix) -> Array:
        """The prediction for each row."""
        return np.concatenate([self.decide(scores) for scores in self.scores_in_parts(X)])

    def evaluate(self, X: Matrix, labels: Array, weights: Array | None = None) -> Evaluation:
        """How well it predicts these class numbers. A negative one is a label that it never saw."""
        total, start = Evaluation.empty(self.classes), 0
        for scores in self.scores_in_parts(X):
            rows = slice(start, start := start + len(scores))
            total += self.evaluate_scores(scores, labels[rows], None if weights is None else weights[rows])
        return total

    def evaluate_scores(self, scores: Array, labels: Array, weights: Array | None = None) -> Evaluation:
        found = Evaluation.of(labels, self.decide(scores), self.classes, weights)
        scores, calibration = scores.astype(np.float64, copy=False), self.calibration
        if calibration:
            found = found.with_probabilities(labels, calibration.probabilities(scores), weights)
        if self.classes > 2:
            return found
        if calibration:  # Log-odds, unlike scores, can be ranked together with those of other folds.
            first, second = calibration.class_weights
            scores = calibration.slope * scores + np.log(first / second)
        return found.with_ranking(labels, scores[:, 0], weights)


@dataclass(frozen=True, repr=False)
class Pipeline:
    """All that a model file holds. Training makes a new one, so a caller never sees one half changed."""

    kind: str  # a key of `KINDS`
    schema: Schema
    encoder: Encoder
    classifier: Classifier
    training: dict[str, Any]  # the figures of the latest training
    importance: dict[str, float] | None = None  # of each column, greatest first
    resume: ResumeState | None = None  # None if this kind cannot be trained further

    def calibration(self) -> Calibration:
        """The classifier's calibration, or else an error that says why there is none."""
        if KINDS[self.kind].textbook:
            perceptron = option("model", "perceptron")
            raise InputError(f"The textbook neuron has no probabilities; {perceptron} has.")
        if self.classifier.calibration is None:
            raise InputError(f"This model has no probabilities. {TOO_OLD}")
        return self.classifier.calibration

    def classifier_at(self, threshold: float | None) -> Classifier:
        """The classifier. A threshold, if one is given, overrules its own way of deciding."""
        if threshold is None:
            return self.classifier
        PROBABILITY.check(threshold=threshold)
        require_two_classes(self.classifier.classes)
        return replace(self.classifier, calibration=self.calibration(), threshold=threshold)

    @cached_property
    def explainer(self) -> Explainer:
        """The function from encoded rows to their columns' shares."""
        if not isinstance(linear := self.classifier.scorer, Linear):
            raise InputError(
                f"A {self.kind} model's score is not a sum over columns, so its rows cannot be explained. "
                "`inspect` and `importance()` show which columns matter to it."
            )
        return Explainer(linear, self.encoder)

    def layers(self, centred: bool = False) -> dict[str, NamedLayer]:
        """The weights with their names. If `centred`, a category's are measured from its column's mean."""
        layers = KINDS[self.kind].layers(self.classifier.scorer)
        return named_layers(layers, self.encoder, self.schema.classes, centred)
