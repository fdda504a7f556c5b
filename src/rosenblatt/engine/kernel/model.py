"""What a kernel perceptron has learnt: the rows that it got wrong, and how much each one counts."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np

from rosenblatt.base.arrays import Array, Matrix
from rosenblatt.engine.blas import InStrips, row_slices, strip_workers
from rosenblatt.engine.kernel.functions import Kernel, finite_rows


@dataclass(frozen=True)
class KernelModel:
    """A trained kernel perceptron. A neuron's score is the sum of its terms, weight · K(x, support row)."""

    kernel: Kernel
    support: Matrix
    terms: Array  # each term's row of `support`
    weights: Array  # terms × neurons
    # For the voted perceptron, the terms are the mistakes in order. Each partial sum is one perceptron, with
    # this many votes (terms × neurons). The score is the votes for minus those against, over all the votes.
    votes: Array | None = None
    biases: Array = None  # type: ignore[assignment]  # one for each neuron; zeros by default

    def __post_init__(self) -> None:
        if self.biases is None:
            object.__setattr__(self, "biases", np.zeros(self.weights.shape[1]))

    def scores(self, X: Matrix) -> Array:
        """Rows × neurons. A row that is not finite, or that overflows, has scores that are not finite."""
        scores = np.empty((X.shape[0], self.weights.shape[1]))
        with strip_workers(self.kernel.sizes.strip) as in_strips:
            for block in row_slices(X.shape[0], self.kernel.sizes.rows):
                rows = X[block]
                scores[block] = np.where(
                    finite_rows(rows)[:, None], self.block_scores(rows, in_strips), np.nan
                )
        return scores + self.biases

    def block_scores(self, rows: Matrix, in_strips: InStrips) -> Array:
        """The scores of one block of rows, without the biases."""
        sums = np.zeros((rows.shape[0], self.weights.shape[1]))
        tally = np.zeros_like(sums)
        for part in row_slices(len(self.terms), self.kernel.sizes.block_rows(self.support)):
            others, weights = self.support[self.terms[part]], self.weights[part]
            if self.votes is None:
                sums += in_strips(self.kernel.summed(others, weights), rows)
            else:
                vote = partial(_vote, self.kernel.against(others), weights, self.votes[part])
                tally += in_strips(vote, rows, sums)
        if self.votes is None:
            return sums
        return np.where(np.isfinite(sums), tally / np.maximum(self.votes.sum(axis=0), 1), np.nan)


def _vote(
    values: Callable[[Matrix], Array], weights: Array, votes: Array, rows: Matrix, sums: Array
) -> Array:
    """The votes of the perceptrons that these terms make. Adds the terms to `sums`, in place."""
    gram, tally = values(rows), np.zeros_like(sums)
    for neuron in np.flatnonzero(weights.any(axis=0)):
        own = np.flatnonzero(weights[:, neuron])
        running = gram.take(own, axis=1) * weights[own, neuron]
        running[:, 0] += sums[:, neuron]
        np.cumsum(running, axis=1, out=running)
        sums[:, neuron] = running[:, -1]
        tally[:, neuron] = np.sign(running) @ votes[own, neuron]
    return tally
