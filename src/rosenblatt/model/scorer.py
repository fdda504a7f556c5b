"""The answer for one row. `RowScorer` needs only the standard library, since `export` copies it."""

import math
from array import array
from collections.abc import Mapping, Sequence
from dataclasses import asdict
from decimal import MAX_PREC, Context, Decimal, localcontext
from operator import mul
from typing import Any

import msgspec
import numpy as np

from rosenblatt.base.errors import InputError
from rosenblatt.base.lazy import sparse
from rosenblatt.base.linear import Linear
from rosenblatt.features.row import RowEncoder
from rosenblatt.features.schema import Label
from rosenblatt.model.pipeline import Pipeline

_NO_ROUNDING = Context(prec=MAX_PREC)


class RowScorer:
    """Predicts one row at a time, from a model's plain data. Threads can share it."""

    def __init__(self, model: Mapping[str, Any]) -> None:
        self.row_encoder = RowEncoder(model["columns"], model["raw"], model["layouts"])
        self.classes: list[Label] = model["classes"]
        self.neurons = list(zip(model["weights"], model["biases"], strict=True))
        self.fires_at_zero, self.exact = model["fires_at_zero"], model["exact"]
        self.calibration, self.threshold = model["calibration"], model["threshold"]

    def predict_one(self, row: Any) -> Label:
        """The class of one row: a dict of cells or Python values, or the text if that is the only column."""
        if self.threshold is not None:
            first, second = self.classes
            return second if self.predict_proba_one(row)[second] >= self.threshold else first
        scores = self.scores(*self.row_encoder.encode(row))
        if len(scores) > 1:
            return self.classes[scores.index(max(scores))]
        return self.classes[scores[0] >= 0 if self.fires_at_zero else scores[0] > 0]

    def predict_proba_one(self, row: Any) -> dict[Label, float]:
        """The probability of each class, which is in proportion to exp(slope · its score) / its weight."""
        if self.calibration is None:
            raise InputError("This model has no probabilities. The default model has, if trained anew.")
        scores = self.scores(*self.row_encoder.encode(row))
        scores = scores if len(scores) > 1 else [0.0, *scores]  # A lone neuron scores the second class.
        slope, weights = self.calibration["slope"], self.calibration["class_weights"]
        logits = [slope * score - math.log(weight) for score, weight in zip(scores, weights, strict=True)]
        highest = max(logits)
        powers = [math.exp(logit - highest) for logit in logits]
        total = sum(powers)
        return {label: power / total for label, power in zip(self.classes, powers, strict=True)}

    def scores(self, indices: list[int], values: Sequence[float]) -> list[float]:
        """w·x + b for each neuron."""
        if self.exact:
            return [_exact_score([w[j] for j in indices], values, b) for w, b in self.neurons]
        return [sum(map(mul, [w[j] for j in indices], values)) + b for w, b in self.neurons]


def _exact_score(weights: Sequence[float], values: Sequence[float], bias: float) -> float:
    """In the decimals that people typed, so that 0.1 + 0.2 − 0.3 is a tie, as it is on paper."""
    with localcontext(_NO_ROUNDING):
        products = (Decimal(repr(w)) * Decimal(repr(x)) for w, x in zip(weights, values, strict=True))
        return float(sum(products, Decimal(repr(bias))))


class NonlinearRowScorer(RowScorer):
    """A `RowScorer` that leaves the scores of a kernel model or a network to its classifier."""

    def __init__(self, pipeline: Pipeline) -> None:
        super().__init__(plain_data(pipeline))
        self.encoder, self.classifier = pipeline.encoder, pipeline.classifier

    def scores(self, indices: list[int], values: Sequence[float]) -> list[float]:
        X = np.zeros((1, self.encoder.width), np.float32)
        X[0, indices] = values
        return list(self.classifier.scores(sparse.csr_array(X) if self.encoder.sparse else X)[0].tolist())


def row_scorer(pipeline: Pipeline) -> RowScorer:
    is_linear = isinstance(pipeline.classifier.scorer, Linear)
    return RowScorer(plain_data(pipeline)) if is_linear else NonlinearRowScorer(pipeline)


def plain_data(pipeline: Pipeline) -> dict[str, Any]:
    """What a `RowScorer` is built from. Only a linear model has weights in it."""
    schema, encoder, classifier = pipeline.schema, pipeline.encoder, pipeline.classifier
    columns = [
        msgspec.to_builtins(column) | {"start": start, "notation": asdict(schema.notations[column.name])}
        for column, start in zip(encoder.columns, encoder.starts, strict=False)
    ]
    names, by_position = schema.format.columns, not schema.format.named and not encoder.reads_libsvm
    linear = classifier.scorer.widened() if isinstance(classifier.scorer, Linear) else None
    return {
        "classes": np.array(schema.classes).tolist(),  # of the one type that a batch gives
        "layouts": [names, [name for name in names if name != schema.label]] if by_position else [],
        "raw": encoder.raw,
        "fires_at_zero": classifier.fires_at_zero,
        "exact": classifier.exact,
        "calibration": msgspec.to_builtins(classifier.calibration),
        "threshold": classifier.threshold,
        "columns": columns,
        "biases": linear.biases.tolist() if linear else [],
        "weights": [array("d", weights.tobytes()) for weights in linear.weights] if linear else [],
    }
