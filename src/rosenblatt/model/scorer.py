"""A linear model's answer for one row. This file needs only the standard library."""

import math
from collections.abc import Mapping, Sequence
from decimal import MAX_PREC, Context, Decimal, localcontext
from operator import mul
from typing import Any

from rosenblatt.base.errors import InputError
from rosenblatt.features.row import RowEncoder

Label = str | int | float | bool
_NO_ROUNDING = Context(prec=MAX_PREC)


class Scorer:
    """Predicts one row at a time, from a model's plain data. Threads can share it."""

    def __init__(self, model: Mapping[str, Any]) -> None:
        self.row_encoder = RowEncoder(model["columns"], model["raw"], model["layouts"])
        self.classes: list[Label] = model["classes"]
        self.neurons = list(zip(model["weights"], model["biases"], strict=True))
        self.fires_at_zero, self.exact = model["fires_at_zero"], model["exact"]
        self.calibration = model["calibration"]

    def predict_one(self, row: Any) -> Label:
        """The class of one row: a dict of cells or Python values, or the text if that is the only column."""
        scores = self.scores(*self.row_encoder.encode(row))
        if len(scores) > 1:
            return self.classes[scores.index(max(scores))]
        return self.classes[scores[0] >= 0 if self.fires_at_zero else scores[0] > 0]

    def predict_proba_one(self, row: Any) -> dict[Label, float]:
        """The probability of each class, which is in proportion to exp(slope · its score) / its weight."""
        if self.calibration is None:
            raise InputError("This model has no probabilities. The default model has, if trained anew.")
        scores = self.scores(*self.row_encoder.encode(row))
        scores = scores if len(scores) > 1 else [0.0, *scores]  # a lone neuron scores the second class
        slope, weights = self.calibration["slope"], self.calibration["class_weights"]
        logits = [slope * score - math.log(weight) for score, weight in zip(scores, weights, strict=True)]
        highest = max(logits)
        powers = [math.exp(logit - highest) for logit in logits]
        total = sum(powers)
        return {label: power / total for label, power in zip(self.classes, powers, strict=True)}

    def scores(self, places: list[int], values: Sequence[float]) -> list[float]:
        """w·x + b for each neuron."""
        if self.exact:
            return [_exact_score([w[place] for place in places], values, b) for w, b in self.neurons]
        return [sum(map(mul, [w[place] for place in places], values)) + b for w, b in self.neurons]


def _exact_score(weights: Sequence[float], values: Sequence[float], bias: float) -> float:
    """In the decimals that people typed, so that 0.1 + 0.2 − 0.3 is a tie, as it is on paper."""
    with localcontext(_NO_ROUNDING):
        products = (Decimal(repr(w)) * Decimal(repr(x)) for w, x in zip(weights, values, strict=True))
        return float(sum(products, Decimal(repr(bias))))
