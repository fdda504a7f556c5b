"""Cross-validation within the training rows, which gives scores for rows that were not learnt from."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from rosenblatt.base.arrays import Array, Matrix
from rosenblatt.base.hashing import row_hashes, uniform
from rosenblatt.dataset.encoded import Block
from rosenblatt.dataset.split import common_rows, draw
from rosenblatt.model.pipeline import Classifier

FOLDS = 5
ENOUGH_ROWS, MAX_ROWS_A_FOLD = 2000, 5000
VALUES_HASHED_AT_ONCE = 100_000  # This many fit in the processor's cache.


class Fold(NamedTuple):
    """A model, and the rows that were kept from it with their scores."""

    classifier: Classifier
    X: Matrix
    labels: Array
    scores: Array


def at_most(block: Block, rows: int, seed: int) -> Block:
    """A random choice of about this many rows, with one at least of each class."""
    X, labels = block
    if len(labels) <= rows:
        return block
    chosen = np.flatnonzero(uniform(np.arange(len(labels)), seed + 1) < rows / len(labels))
    chosen = np.union1d(chosen, np.unique(labels, return_index=True)[1])
    return X[chosen], labels[chosen]


def cross_validate(
    fit: Callable[[Block], Classifier], block: Block, seed: int, enough: int = ENOUGH_ROWS
) -> list[Fold]:
    """Hold out a fifth of each class after another, until `enough` rows have scores. Copies stay together."""
    X, labels = block
    step = max(1, VALUES_HASHED_AT_ONCE * len(labels) // max(1, X.size))
    hashes = np.concatenate([row_hashes(X[start : start + step]) for start in range(0, len(labels), step)])
    draws = draw(np.arange(len(labels)), hashes, common_rows(hashes), seed + 2)
    # Sorted by class and draw, the distinct rows are dealt to the folds in turn.
    fold_of = np.unique(labels + draws, return_inverse=True)[1] % FOLDS
    folds: list[Fold] = []
    for number in range(FOLDS):
        held, kept = np.flatnonzero(fold_of == number), np.flatnonzero(fold_of != number)
        if len(held) and len(kept) and sum(len(fold.labels) for fold in folds) < enough:
            classifier = fit((X[kept], labels[kept]))
            rows, their_labels = at_most((X[held], labels[held]), MAX_ROWS_A_FOLD, seed)
            folds.append(Fold(classifier, rows, their_labels, classifier.scores(rows)))
    return folds


def out_of_fold(folds: list[Fold]) -> tuple[Array, Array]:
    """The scores and labels of all the folds."""
    return np.vstack([fold.scores for fold in folds]), np.concatenate([fold.labels for fold in folds])
