"""`Names`: what features, classes and rows are called, and the units in which to show them."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from rosenblatt.base.arrays import Array
from rosenblatt.base.linear import Linear
from rosenblatt.base.text import input_names, printable, weighted_sum

MAX_TERMS = 4


@dataclass(frozen=True)
class Names:
    """The labels and units of a picture or page."""

    features: list[str]
    classes: list[str]
    title: str = ""
    # For a model trained on standardised numbers: the original value is center + scale · x.
    center: Array | float = 0.0
    scale: Array | float = 1.0
    lines: Array | None = None  # each row's line in its file; without them, rows count from 1

    @classmethod
    def of(cls, features: Iterable[object] | None, width: int, classes: Iterable[object]) -> Self:
        """Names from any objects. If `features` is None, they are called x1, x2, ..."""
        return cls(
            list(map(str, input_names(width) if features is None else features)), list(map(str, classes))
        )

    def row_numbers(self, rows: Array | int) -> Array:
        """The numbers that the user sees for these row indices."""
        return np.asarray(rows + 1 if self.lines is None else self.lines[rows])

    def for_rows(self, rows: Array) -> Self:
        """The names for a table of only these rows."""
        return replace(self, lines=self.row_numbers(rows))

    @property
    def standardised(self) -> bool:
        return bool(np.any(self.center != 0) or np.any(self.scale != 1))

    def original_values(self, X: Array) -> Array:
        return np.asarray(X * self.scale + self.center)

    def original_weights(self, model: Linear) -> Linear:
        return model.for_raw_values(self.center, self.scale)

    def equation(self, model: Linear, fires_at_zero: bool, neuron: int = 0) -> str:
        """The firing condition of a single neuron, or the score of one among several, in at most 4 terms."""
        own, features = self.original_weights(model), np.arange(len(self.features))
        if len(features) > MAX_TERMS:
            features = np.sort(np.argpartition(-np.abs(model.weights[neuron]), 2)[:3])
        longest = 22 if len(features) <= 2 else 17
        names = [printable(self.features[j], longest) for j in features]
        if len(features) < len(self.features):
            names[-1] += " + …"
        total = weighted_sum(own.weights[neuron, features].tolist(), names, own.biases[neuron])
        if len(model.biases) > 1:
            return f"{printable(self.classes[neuron], 16)}: {total}"
        return f"{total} {'≥' if fires_at_zero else '>'} 0"
