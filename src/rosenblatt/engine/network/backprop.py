"""A layer of sigmoid neurons, the gradient of its loss, and the steps that follow that gradient."""

from dataclasses import dataclass

import numpy as np

from rosenblatt.base.arrays import Array, Matrix
from rosenblatt.base.linear import Linear, winners


def sigmoid(z: Array) -> Array:
    """1 / (1 + e⁻ᶻ), in a form that cannot overflow."""
    return np.asarray(0.5 + 0.5 * np.tanh(0.5 * z))


@dataclass(frozen=True)
class Network:
    """Sigmoid neurons that feed one threshold neuron for two classes, or else one for each class."""

    first: Linear
    output: Linear

    def hidden(self, X: Matrix) -> Array:
        sums = self.first.scores(X)
        # The sigmoid would turn infinity into a harmless 0 or 1, and so hide a bad row.
        return np.where(np.isfinite(sums), sigmoid(sums), np.nan)

    def scores(self, X: Matrix) -> Array:
        return self.output.scores(self.hidden(X))

    @classmethod
    def within(cls, parameters: Array, inputs: int, hidden: int, outputs: int) -> "Network":
        """A network whose weights are views of one flat array, so that one step moves them all."""
        w1, w2, b1, b2 = np.split(parameters, np.cumsum([inputs * hidden, hidden * outputs, hidden]))
        return cls(Linear(w1.reshape(inputs, hidden).T, b1), Linear(w2.reshape(hidden, outputs).T, b2))


def backpropagate(
    network: Network, X: Matrix, labels: Array, penalty: float, weights: Array | None = None
) -> tuple[float, int, Array]:
    """The loss on these rows, how many are wrong, and the gradient in the order of `Network.within`.

    The loss is the mean of each row's cross-entropy times its weight, plus `penalty` times half the
    sum of the squared weights.
    """
    w1, w2 = network.first.weights.T, network.output.weights.T

    # Forwards, from the inputs to the loss.
    h = sigmoid(X @ w1 + network.first.biases)
    scores = h @ w2 + network.output.biases
    losses, d_losses = cross_entropy(scores, labels)
    row_weights = np.ones(len(labels), scores.dtype) if weights is None else weights
    d_scores = d_losses * row_weights[:, None] / len(labels)
    loss = float(losses @ row_weights) / len(labels) + penalty / 2 * float(np.vdot(w1, w1) + np.vdot(w2, w2))

    # Backwards, by the chain rule. d_x is the gradient of the loss with respect to x.
    d_w2 = h.T @ d_scores + penalty * w2
    d_h = np.dot(d_scores, w2.T)
    d_sums = d_h * h * (1 - h)  # the sigmoid's derivative is h(1 − h)
    d_w1 = X.T @ d_sums + penalty * w1

    gradient = np.concatenate([d_w1.ravel(), d_w2.ravel(), d_sums.sum(axis=0), d_scores.sum(axis=0)])
    return loss, int(np.count_nonzero(winners(scores) != labels)), gradient


def cross_entropy(scores: Array, labels: Array) -> tuple[Array, Array]:
    """For each row, −log(the probability given to the right class), and its gradient for each score.

    A threshold has no gradient, so training uses a sigmoid instead, or softmax for many classes.
    """
    if scores.shape[1] == 1:
        t = labels[:, None].astype(scores.dtype)
        return np.logaddexp(0, scores * (1 - 2 * t))[:, 0], sigmoid(scores) - t
    right = np.arange(len(labels)), labels
    scores = scores - scores.max(axis=1, keepdims=True)
    log_probabilities = scores - np.log(np.exp(scores).sum(axis=1, keepdims=True))
    errors = np.exp(log_probabilities)
    errors[right] -= 1
    return -log_probabilities[right], errors


class Adam:
    """Kingma and Ba's Adam: each weight moves by its mean gradient, divided by the root mean square."""

    def __init__(self, parameters: Array, rate: float) -> None:
        self.parameters, self.rate, self.steps = parameters, rate, 0
        self.mean, self.square = np.zeros_like(parameters), np.zeros_like(parameters)

    def step(self, gradient: Array) -> None:
        self.steps += 1
        self.mean += 0.1 * (gradient - self.mean)
        self.square += 0.01 * (gradient * gradient - self.square)
        # Both means start at 0, which makes them too small at first.
        correction = (1 - 0.99**self.steps) ** 0.5 / (1 - 0.9**self.steps)
        self.parameters -= self.rate * correction * self.mean / (np.sqrt(self.square) + 1e-7)
