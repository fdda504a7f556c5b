"""Standardising or whitening a small table, and converting the learnt weights back to the user's units."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from rosenblatt.base.arrays import Array, Matrix, dense
from rosenblatt.base.linear import Linear


@dataclass(frozen=True)
class Units:
    """A row x becomes (x[columns] − center) / scale, and is then projected on `axes` if there are any."""

    X: Matrix  # in the user's units
    columns: Array
    center: Array
    scale: Array
    axes: Array | None = None

    @classmethod
    def standard(cls, X: Matrix, columns: Array, rows: Array) -> Self:
        """Units in which these rows have a mean of 0 and a standard deviation of 1 in every column."""
        values = dense(X[:, columns])[rows].astype(np.float64)
        peak = np.abs(values).max(axis=0)
        values /= peak  # so that the squares neither overflow nor vanish
        spread = values.std(axis=0)
        return cls(X.copy(), columns, values.mean(axis=0) * peak, np.where(spread > 0, spread, 1) * peak)

    def through_origin(self, rows: Array) -> Self:
        """Units that whiten these rows without centring them, which a model with no bias could not undo."""
        units = replace(self, center=np.zeros_like(self.center), scale=np.hypot(self.center, self.scale))
        values = units.converted()[rows]
        _, lengths, directions = np.linalg.svd(values, full_matrices=False)
        significant = lengths > lengths[0] * np.finfo(self.X.dtype).eps  # the rest is rounding error
        return replace(units, axes=directions[significant].T / lengths[significant] * np.sqrt(len(values)))

    def converted(self) -> Array:
        """X in these units, as float64."""
        values = (dense(self.X[:, self.columns]) - self.center) / self.scale
        return np.ascontiguousarray(values if self.axes is None else values @ self.axes)

    def for_raw_values(self, model: Linear) -> Linear:
        """The model that gives X the scores which this one gives the converted rows."""
        if self.axes is not None:
            model = Linear(model.weights @ self.axes.T, model.biases)
        raw = model.for_raw_values(self.center, self.scale)
        weights = np.zeros((len(raw.biases), self.X.shape[1]))
        weights[:, self.columns] = raw.weights
        return Linear(weights, raw.biases)
