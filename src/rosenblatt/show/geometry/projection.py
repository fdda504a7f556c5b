"""Showing many features in two dimensions without misleading.

A slice or a PCA plane puts many points on the wrong side of the line that it draws. A plane that contains
the weights does not, because whatever it leaves out has no effect on the scores. Such a plane exists for
up to three classes. As the weights change it turns with them, as little as it can.
"""

import numpy as np

from rosenblatt.base.arrays import Array, Matrix, dense
from rosenblatt.base.linear import Linear
from rosenblatt.base.text import printable
from rosenblatt.show.names import Names
from rosenblatt.show.words import Phrase, Text


class FixedPlane:
    """One or two features, shown as they are. With one, a point's height is its row number."""

    def __init__(self, names: Names) -> None:
        self.names = names

    def axes(self) -> tuple[Text, Text]:
        across, *up = (printable(name, 40) for name in self.names.features)
        return across, up[0] if up else Phrase("row")

    def points(self, X: Matrix) -> Array:
        X = self.names.original_values(dense(X))
        return X if X.shape[1] == 2 else np.column_stack([X, self.names.row_numbers(np.arange(len(X)))])

    def view(self, X: Matrix, model: Linear) -> tuple[Array, Linear]:
        model = self.names.original_weights(model)
        padding = np.zeros((len(model.biases), 2 - model.weights.shape[1]))
        return self.points(X), Linear(np.hstack([model.weights, padding]), model.biases)


class TurningPlane:
    """A plane that contains the weights. For two classes, its final x axis is the signed distance."""

    def __init__(self, X: Matrix, final: Linear) -> None:
        self.X = X.astype(np.float64)
        self.center = np.asarray(self.X.mean(axis=0)).ravel()
        # Angles are measured in standard deviations, so that no feature counts for more by its units.
        spread = self.X.std(axis=0) if isinstance(X, np.ndarray) else np.ones(X.shape[1])
        self.spread = np.where(spread > 1e-12 * np.abs(self.center), spread, 1.0)
        self.final_axes = self._directions(final)
        while self.final_axes.shape[1] < 2:
            self.final_axes = np.column_stack([self.final_axes, self._widest_direction(self.final_axes)])
        self.stretch = np.ones(2)
        if len(final.biases) == 1 and final.weights.any():
            w = final.weights[0].astype(np.float64)
            self.final_axes[:, 0] *= np.sign(self.final_axes[:, 0] @ (w * self.spread))
            length = np.linalg.norm(w * self.spread)
            self.center -= self.final_axes[:, 0] * self.spread * (self.center @ w + final.biases[0]) / length
            self.stretch[0] = length / np.linalg.norm(w)

    def view(self, X: Matrix, model: Linear) -> tuple[Array, Linear]:
        """The points in the plane, and the model that scores them there."""
        plane = self._directions(model)
        if plane.shape[1] < 2:
            # Complete the plane with the part of the final axes that is orthogonal to it.
            residual = self.final_axes - plane @ (plane.T @ self.final_axes)
            rest = np.linalg.svd(residual, full_matrices=False)[0]
            plane = np.column_stack([plane, rest])[:, :2]
        # Rotate within the plane to match the final view as closely as possible (orthogonal Procrustes).
        u, _, vt = np.linalg.svd(plane.T @ self.final_axes)
        plane = plane @ u @ vt
        flat = Linear((model.weights * self.spread) @ plane / self.stretch, model.scores(self.center))
        return self._project(X, plane) * self.stretch, flat

    def _project(self, X: Matrix, directions: Array) -> Array:
        directions = directions / self.spread[:, None]
        return np.asarray(X @ directions - self.center @ directions)

    def _directions(self, model: Linear) -> Array:
        """Up to two directions along which the scores differ most."""
        weights = model.weights * self.spread
        if len(weights) > 1:
            weights = weights - weights.mean(axis=0)
        directions, sizes, _ = np.linalg.svd(weights.T, full_matrices=False)
        return np.asarray(directions[:, sizes > 1e-10 * sizes[0]][:, :2])

    def _widest_direction(self, taken: Array) -> Array:
        """The direction of greatest variance that is orthogonal to those taken, by power iteration."""
        start = np.random.default_rng(0).normal(size=len(self.center))
        direction = np.zeros_like(start)
        for _ in range(30):
            along = self._project(self.X, direction[:, None])[:, 0]
            # A little of the starting vector keeps the direction defined if no variance is left.
            direction = (self.X.T @ along - self.center * along.sum()) / self.spread + 1e-6 * start
            direction -= taken @ (taken.T @ direction)
            direction /= np.linalg.norm(direction)
        return direction
