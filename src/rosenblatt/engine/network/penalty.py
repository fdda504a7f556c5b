"""Choosing the L2 penalty that keeps a network from memorising a small table."""

import numpy as np

from rosenblatt.base.arrays import Array, Matrix, dense
from rosenblatt.engine.network.backprop import cross_entropy
from rosenblatt.engine.network.restarts import MAX_INPUTS, is_truth_table
from rosenblatt.engine.network.train import PENALTY, train_network

STRENGTHS = (0.3, 1.0)  # divided by the number of rows, since more rows need less regularisation
MIN_ROWS = 40  # with fewer, the validation set is too small
MAX_FEATURES = 1000  # trials on more take seconds each
HELD_OUT = 4  # one row in this many


def penalty_for(X: Matrix, labels: Array, classes: int, hidden: int, seed: int = 0) -> float:
    """The penalty with the lowest validation loss, out of a light default and some stronger ones.

    No value suits all data: noisy labels need a strong penalty, but it keeps sharp curves from being learnt.
    """
    rows, features = X.shape
    stronger = [strength / rows for strength in STRENGTHS if strength / rows > 2 * PENALTY]
    if not stronger or rows < MIN_ROWS or features > MAX_FEATURES:
        return PENALTY
    if features <= MAX_INPUTS and is_truth_table(dense(X), labels):
        return PENALTY  # A truth table has no noise, and its held-out rows cannot be predicted.
    by_class = np.lexsort((np.random.default_rng(int(seed) % 2**64).permutation(rows), labels))
    held = by_class[::HELD_OUT]
    kept = np.setdiff1d(by_class, held)

    def held_out_loss(penalty: float) -> float:
        trial = train_network(X[kept], labels[kept], classes, hidden=hidden, penalty=penalty, seed=seed)
        return float(cross_entropy(trial.model.scores(X[held]), labels[held])[0].mean())

    return min([PENALTY, *stronger], key=held_out_loss)
