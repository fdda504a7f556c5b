"""Platt scaling (1999), from scores to probabilities: one shared slope, and a bias for each class."""

from dataclasses import dataclass

import numpy as np

from rosenblatt.base.arrays import Array

NEWTON_STEPS = 50
# The rough Fisher information in one row about the log of the slope. For a bias, it is this times the
# variance p(1 − p) of the class.
INFORMATION_PER_ROW = 0.2
MAX_LOG_ODDS = 12
# No fit comes near this. Within it, multiplying or dividing a score by the slope cannot overflow.
MAX_SLOPE = 1e100


@dataclass(frozen=True)
class Calibration:
    """A class's probability is in proportion to exp(slope · its score) / its weight.

    So the class with the highest score is the one whose probability times its weight is highest.
    """

    slope: float
    class_weights: list[float]

    def __post_init__(self) -> None:
        if not 1 / MAX_SLOPE <= self.slope <= MAX_SLOPE:
            raise ValueError(f"the `slope` must be from {1 / MAX_SLOPE:g} to {MAX_SLOPE:g}")
        largest = max(self.class_weights, default=1.0)
        if not all(weight > 0 and largest / weight < np.inf for weight in self.class_weights):
            raise ValueError("the `class_weights` must be above 0, and their ratios finite")

    def probabilities(self, scores: Array) -> Array:
        """Rows × classes."""
        scores = for_each_class(scores.astype(np.float64, copy=False))
        return softmax(self.slope * scores - np.log(self.class_weights))


def for_each_class(scores: Array) -> Array:
    """Scores with a column for each class. A lone neuron scores the second class, and the first gets 0."""
    return np.hstack([np.zeros_like(scores), scores]) if scores.shape[1] == 1 else scores


def softmax(logits: Array) -> Array:
    powers: Array = np.exp(logits - logits.max(axis=1, keepdims=True))
    powers /= powers.sum(axis=1, keepdims=True)
    return powers


def calibrate(
    scores: Array, labels: Array, class_weights: Array, slope: float | None = None,
    earlier_sizes: Array | None = None, row_weights: Array | None = None,
) -> Calibration:  # fmt: skip
    """The calibration with the least log loss on these rows, which the model must not have learnt from.

    Newton's method finds it. A prior keeps it finite, and near the `class_weights` and any `slope`. The
    prior is weak, unless it stands for earlier rows: `earlier_sizes` of each class.
    """
    scores = for_each_class(scores.astype(np.float64))
    scores = scores - scores.mean(axis=1, keepdims=True)
    if slope:  # Limit the log-odds, so that one outlier cannot outweigh the earlier rows.
        scores /= np.maximum(1, slope * np.ptp(scores, axis=1, keepdims=True) / MAX_LOG_ODDS)
        spread = 1 / slope
    else:
        spread = float(scores.std()) or 1.0
    rows, classes = scores.shape
    z = scores / spread
    own = np.arange(rows), labels
    w = np.ones(rows) if row_weights is None else row_weights
    # A Gaussian prior on the slope and then the biases.
    prior = np.append(1.0, -np.log(class_weights))
    precision = np.append(0.05, np.ones(classes))
    if earlier_sizes is not None:
        earlier = earlier_sizes.sum()
        variances = earlier_sizes * (1 - earlier_sizes / earlier)
        precision += INFORMATION_PER_ROW * np.append(earlier if slope else 0, variances)

    def loss(theta: Array) -> tuple[float, Array]:
        """The log loss with the prior's penalty, and the probabilities."""
        p = softmax(theta[0] * z + theta[1:])
        log_loss = -(w * np.log(p[own].clip(1e-300))).sum()
        return float(precision @ (theta - prior) ** 2 / 2 + log_loss), p

    theta, (before, p) = prior, loss(prior)
    for _ in range(NEWTON_STEPS):
        centered = z - np.einsum("ij,ij->i", p, z)[:, None]
        wp = w[:, None] * p
        expected, moments = wp.sum(axis=0), wp * centered
        gradient = np.append(-(w * centered[own]).sum(), expected - np.bincount(labels, w, classes))
        gradient += precision * (theta - prior)
        hessian = np.diag(precision + np.append(np.einsum("ij,ij", moments, centered), expected))
        hessian[1:, 1:] -= wp.T @ p
        hessian[0, 1:] = hessian[1:, 0] = moments.sum(axis=0)
        step = np.linalg.solve(hessian, gradient)
        step *= min(1.0, 0.8 * theta[0] / max(step[0], 1e-300))  # This keeps the slope positive.
        while (tried := loss(theta - step))[0] > before and np.abs(step).max() > 1e-9:
            step /= 2
        theta, (before, p) = theta - step, tried
        if np.abs(step).max() < 1e-4:
            break
    return Calibration(float(theta[0]) / spread, np.exp(theta[1:].max() - theta[1:]).tolist())
