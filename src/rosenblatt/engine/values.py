"""The plain values that the engine passes round. Importing them does not load the compiler."""

import math
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from rosenblatt.errors import InputError

Array = NDArray[Any]
Matrix = Any  # a 2-D array or a SciPy CSR matrix
StopReason = Literal["separated", "cycle", "no_progress", "max_iter"]


class Rule(NamedTuple):
    """How a neuron learns. The defaults are the classifier's: a tie is a mistake for either class."""

    rate: float = 1.0
    bias_input: float = 1.0  # Δb = rate · (t − y) · bias_input; 0 keeps the bias as it is
    margin: float = 0.0  # how far a score must be on its own side to count as right
    tie_if_0: bool = True  # the output at a tie when the target is 0
    tie_if_1: bool = False
    shrink: float = 1.0  # L2 multiplies the weights by this at every row
    l1_step: float = 0.0  # L1 pulls each weight this far towards 0 for every row

    def outputs(self, scores: Array, t: Array) -> Array:
        """The y that the loop works out from these scores, for showing and checking."""
        bar = np.where(t, self.margin, -self.margin)
        return np.where(scores == bar, np.where(t, self.tie_if_1, self.tie_if_0), scores > bar)

    @property
    def fires_at_zero(self) -> bool:
        """What a prediction makes of a score of 0."""
        return self.tie_if_1


# (rows seen, L2's pending scale, the sum of that scale over the rows, what L1 has asked of each weight)
Clock = tuple[float, float, float, float]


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


def evenly(count: int, most: int) -> Array:
    """All of range(count), or this many places spread evenly from its first to its last."""
    return np.linspace(0, count - 1, min(most, count)).round().astype(np.int64)


def dense(X: Matrix) -> Array:
    return X if isinstance(X, np.ndarray) else np.asarray(X.toarray())


def not_finite(X: Matrix, row: int) -> InputError:
    """The error for a row whose score is not finite: either its values are at fault, or their size."""
    values = dense(X[row : row + 1])[0]
    for column in np.flatnonzero(~np.isfinite(values)):
        found = "NaN" if np.isnan(values[column]) else "infinity"
        return InputError(f"Input X contains {found} at row {row}, column {column} (counting from 0).")
    return InputError(f"The score of row {row} overflowed {X.dtype}. Scale the data down, or lower the rate.")


def require_finite(scores: Array, X: Matrix) -> Array:
    """NaN or infinity in a row shows in its scores, which are far fewer numbers to look through."""
    if not math.isfinite(np.vdot(scores, scores)) and not (finite := np.isfinite(scores)).all():
        raise not_finite(X, int(np.argwhere(~finite)[0, 0]))
    return scores


def require_finite_rows(X: Matrix) -> None:
    """For rows that no score covers: their sums show NaN and infinity just as well."""
    with np.errstate(invalid="ignore", over="ignore"):
        require_finite(np.asarray(X.sum(axis=1)).reshape(-1, 1), X)


def weights_overflowed(X: Matrix) -> InputError:
    return InputError(f"The weights overflowed {X.dtype}. Scale the data down, or lower the rate.")
