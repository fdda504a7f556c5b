"""Cross-validation within the training rows, which gives scores for rows that were not learnt from."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from rosenblatt.base.arrays import Array, Block, Matrix
from rosenblatt.base.hashing import row_hashes, uniform
from rosenblatt.dataset.key_split import key_range
from rosenblatt.dataset.split import common_rows, draw
from rosenblatt.model.pipeline import Classifier

FOLDS = 5
ENOUGH_ROWS, MAX_ROWS_A_FOLD = 2000, 5000
VALUES_HASHED_AT_ONCE = 100_000  # This many fit in the processor's cache.
Parts = list[tuple[Array, Array]]  # for each fold, the rows to learn from and the rows held out


class Fold(NamedTuple):
    """A model, and the rows that were kept from it with their scores."""

    classifier: Classifier
    X: Matrix
    labels: Array
    scores: Array
    weights: Array  # of the rows

    @classmethod
    def of(cls, classifier: Classifier, held: Block) -> "Fold":
        weights = np.ones(len(held.labels)) if held.weights is None else held.weights
        return cls(classifier, held.X, held.labels, classifier.scores(held.X), weights)


def at_most(block: Block, rows: int, seed: int) -> Block:
    """A random choice of about this many rows, with one at least of each class."""
    labels = block.labels
    if len(labels) <= rows:
        return block
    chosen = np.flatnonzero(uniform(np.arange(len(labels)), seed + 1) < rows / len(labels))
    return block.take(np.union1d(chosen, np.unique(labels, return_index=True)[1]))


def cross_validate(
    fit: Callable[[Block], Classifier], block: Block, seed: int, by_time: bool = False
) -> list[Fold]:
    """Hold out one part after another, until enough rows have scores. The block's keys govern the parts."""
    if block.keys is None or np.ptp(block.keys) == 0:
        parts = shuffled_parts(block, seed)
    else:
        parts = _forward_parts(block.keys) if by_time else dealt_parts(block.keys)
    folds: list[Fold] = []
    for kept, held in parts:
        if len(held) and len(kept) and sum(len(fold.labels) for fold in folds) < ENOUGH_ROWS:
            folds.append(Fold.of(fit(block.take(kept)), at_most(block.take(held), MAX_ROWS_A_FOLD, seed)))
    return folds


def shuffled_parts(block: Block, seed: int) -> Parts:
    """Stratified folds, in which duplicate rows stay together."""
    X, labels = block.X, block.labels
    step = max(1, VALUES_HASHED_AT_ONCE * len(labels) // max(1, X.size))
    hashes = np.concatenate([row_hashes(X[start : start + step]) for start in range(0, len(labels), step)])
    return dealt_parts(labels + draw(np.arange(len(labels)), hashes, common_rows(hashes), seed + 2))


def dealt_parts(keys: Array) -> Parts:
    """The distinct keys are dealt to the folds in turn, in rising order."""
    fold_of = np.unique(keys, return_inverse=True)[1] % FOLDS
    return [(np.flatnonzero(fold_of != number), np.flatnonzero(fold_of == number)) for number in range(FOLDS)]


def _forward_parts(ages: Array) -> Parts:
    """Each fold learns only from rows that are older than those it holds out. The latest fold comes first."""
    ranked = np.sort(ages)
    ranges = [key_range(ranked, number, FOLDS, by_time=True) for number in reversed(range(FOLDS))]
    if not any(ranked[0] < high for _, high in ranges):  # Nearly all the rows are of the latest time.
        ranges = [(-np.inf, np.unique(ranked)[1])]
    return [
        (np.flatnonzero(ages >= high), np.flatnonzero((low <= ages) & (ages < high))) for low, high in ranges
    ]


def out_of_fold(folds: list[Fold]) -> tuple[Array, Array, Array]:
    """The scores, labels and weights of all the folds."""
    labels, weights = (
        np.concatenate([fold.labels for fold in folds]),
        np.concatenate([fold.weights for fold in folds]),
    )
    return np.vstack([fold.scores for fold in folds]), labels, weights
