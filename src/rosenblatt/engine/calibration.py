"""From scores to probabilities: one slope for all the classes, and a bias for each (Platt, 1999)."""

from dataclasses import dataclass

import numpy as np

from rosenblatt.base.arrays import Array

NEWTON_STEPS = 50
# About how much a row tells of the log of the slope, or of a bias beside the variance of its class.
INFORMATION_A_ROW = 0.2
WIDEST_LOG_ODDS = 12


@dataclass(frozen=True)
class Calibration:
    """A class's probability is in proportion to exp(slope · its score) / its weight.

    So the class with the highest score is the one whose probability times its weight is highest.
    """

    slope: float
    class_weights: list[float]

    def __post_init__(self) -> None:
        if not all(0 < value < np.inf for value in (self.slope, *self.class_weights)):
            raise ValueError("the slope and the class weights must be above 0")

    def probabilities(self, scores: Array) -> Array:
        """Rows × classes."""
        return softmax(self.slope * for_each_class(scores) - np.log(self.class_weights))


def for_each_class(scores: Array) -> Array:
    """A lone neuron's score is that of the second class. The first then scores 0."""
    return np.hstack([np.zeros_like(scores), scores]) if scores.shape[1] == 1 else scores


def softmax(logits: Array) -> Array:
    powers = np.exp(logits - logits.max(axis=1, keepdims=True))
    return np.asarray(powers / powers.sum(axis=1, keepdims=True))


def calibrate(
    scores: Array, labels: Array, class_weights: Array, slope: float | None = None,
    earlier_sizes: Array | None = None,
) -> Calibration:  # fmt: skip
    """The calibration with the least log loss on these rows, which the model must not have learnt from.

    Newton's method finds it. A prior keeps it finite, and near the `class_weights` and any `slope`. The
    prior is weak, unless it stands for earlier rows: `earlier_sizes` of each class.
    """
    scores = for_each_class(scores.astype(np.float64))
    scores = scores - scores.mean(axis=1, keepdims=True)
    if slope:  # one wild row must not outweigh the earlier ones
        scores /= np.maximum(1, slope * np.ptp(scores, axis=1, keepdims=True) / WIDEST_LOG_ODDS)
    spread = 1 / slope if slope else float(scores.std()) or 1.0
    z, (rows, classes) = scores / spread, scores.shape
    targets = np.eye(classes)[labels]
    prior, strength = np.append(1.0, -np.log(class_weights)), np.append(0.05, np.ones(classes))
    if earlier_sizes is not None:
        earlier = earlier_sizes.sum()
        variances = earlier_sizes * (1 - earlier_sizes / earlier)
        strength += INFORMATION_A_ROW * np.append(earlier if slope else 0, variances)

    def loss(guess: Array) -> float:
        right = softmax(guess[0] * z + guess[1:])[np.arange(rows), labels]
        return float(strength @ (guess - prior) ** 2 / 2 - np.log(right.clip(1e-300)).sum())

    guess = prior  # the slope, then the biases
    for _ in range(NEWTON_STEPS):
        p = softmax(guess[0] * z + guess[1:])
        lead = z - (p * z).sum(axis=1, keepdims=True)
        gradient = np.append(((p - targets) * z).sum(), (p - targets).sum(axis=0)) + strength * (
            guess - prior
        )
        hessian = np.diag(strength + np.append((p * lead**2).sum(), p.sum(axis=0)))
        hessian[1:, 1:] -= p.T @ p
        hessian[0, 1:] = hessian[1:, 0] = (p * lead).sum(axis=0)
        step, before = np.linalg.solve(hessian, gradient), loss(guess)
        step *= min(1.0, 0.8 * guess[0] / max(step[0], 1e-300))  # a higher score never means a lower chance
        while loss(guess - step) > before and np.abs(step).max() > 1e-9:
            step /= 2
        guess = guess - step
        if np.abs(step).max() < 1e-4:
            break
    return Calibration(float(guess[0]) / spread, np.exp(guess[1:].max() - guess[1:]).tolist())
