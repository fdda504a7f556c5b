"""Whether to restart a stalled network. A restart can escape a local minimum, but cannot fix noisy labels."""

import math

import numpy as np

from rosenblatt.base.arrays import Array, Matrix, dense

TRUTH_TABLE_RESTARTS, MISSED_CLUSTER_RESTARTS = 40, 8
MAX_INPUTS, MAX_ROWS, MAX_WRONG_ROWS = 12, 4096, 200


def restarts_worth_trying(X: Matrix, labels: Array, wrong: Array) -> int:
    """How many restarts to allow in all, when the best attempt gets the rows numbered `wrong` wrong."""
    if X.shape[1] > MAX_INPUTS:
        return 0  # With many inputs, local minima are rare and all starts end much alike.
    others = _evenly_spaced(np.arange(len(labels)), MAX_ROWS)
    points = dense(X[others])
    if is_truth_table(points, labels[others]):
        return TRUTH_TABLE_RESTARTS
    # A noisy row's nearest neighbour is of another class. If it is of the same, a pattern was missed.
    neighbour_agrees = []
    for row in _evenly_spaced(wrong, MAX_WRONG_ROWS):
        distances = ((points - dense(X[row : row + 1])) ** 2).sum(axis=1)
        distances[others == row] = np.inf
        neighbour_agrees.append(labels[others[distances.argmin()]] == labels[row])
    return MISSED_CLUSTER_RESTARTS if len(wrong) > 2 and np.mean(neighbour_agrees) > 0.7 else 0


def is_truth_table(points: Array, labels: Array) -> bool:
    """Whether the inputs have few values, most of their combinations appear, and no two rows disagree."""
    distinct = len(np.unique(points, axis=0))
    combinations = np.prod([float(len(np.unique(column))) for column in points.T])
    consistent = len(np.unique(np.column_stack([points, labels]), axis=0)) == distinct
    return consistent and bool(distinct <= 8 or combinations <= min(2 * distinct, 2 ** points.shape[1]))


def _evenly_spaced(rows: Array, most: int) -> Array:
    return rows[:: math.ceil(len(rows) / most)]
