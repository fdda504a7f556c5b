"""What a kernel perceptron has learnt: the rows that it got wrong, and how much each one counts."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np

from rosenblatt.base.arrays import Array, Matrix
from rosenblatt.engine.blas import InStrips, strip_workers
from rosenblatt.engine.kernel.functions import Kernel, finite_rows, rows_at_once

ROWS_AT_ONCE = 4096


@dataclass(frozen=True)
class KernelModel:
    """A neuron's score is the sum, over the terms, of weight · K(x, support row)."""

    kernel: Kernel
    support: Matrix
    terms: Array  # each term's row of `support`
    weights: Array  # terms × neurons
    # To vote, the terms are the mistakes in order, and the sum up to each is a perceptron with this
    # many votes (terms × neurons). The score is then the votes for, less those against, as a share.
    votes: Array | None = None

    def scores(self, X: Matrix) -> Array:
        """Rows × neurons. A row that is not finite, or that overflows, has scores that are not finite."""
        scores = np.empty((X.shape[0], self.weights.shape[1]))
        with strip_workers() as in_strips:
            for first in range(0, X.shape[0], ROWS_AT_ONCE):
                rows = X[first : first + ROWS_AT_ONCE]
                block = self.block_scores(rows, in_strips)
                scores[first : first + ROWS_AT_ONCE] = np.where(finite_rows(rows)[:, None], block, np.nan)
        return scores

    def block_scores(self, rows: Matrix, in_strips: InStrips) -> Array:
        sums = np.zeros((rows.shape[0], self.weights.shape[1]))
        tally, step = np.zeros_like(sums), rows_at_once(self.support)
        for first in range(0, len(self.terms), step):
            part = slice(first, first + step)
            others, weights = self.support[self.terms[part]], self.weights[part]
            if self.votes is None:
                sums += in_strips(self.kernel.summed(others, weights), rows)
            else:
                poll = partial(_poll, self.kernel.against(others), weights, self.votes[part])
                tally += in_strips(poll, rows, sums)
        if self.votes is None:
            return sums
        return np.where(np.isfinite(sums), tally / np.maximum(self.votes.sum(axis=0), 1), np.nan)


def _poll(
    values: Callable[[Matrix], Array], weights: Array, votes: Array, rows: Matrix, sums: Array
) -> Array:
    """The votes of the perceptrons that these terms make. Adds the terms to `sums`, in place."""
    alike, tally = values(rows), np.zeros_like(sums)
    for neuron in np.flatnonzero(weights.any(axis=0)):
        own = np.flatnonzero(weights[:, neuron])
        running = alike.take(own, axis=1) * weights[own, neuron]
        running[:, 0] += sums[:, neuron]
        np.cumsum(running, axis=1, out=running)
        sums[:, neuron] = running[:, -1]
        tally[:, neuron] = np.sign(running) @ votes[own, neuron]
    return tally
