"""Warnings of an accuracy that should not be believed: target leakage, and overfitting."""

import numpy as np

from rosenblatt.base.arrays import Array, Matrix
from rosenblatt.base.hashing import row_hashes
from rosenblatt.base.reporter import option, warn
from rosenblatt.base.text import quoted
from rosenblatt.dataset.encoded import EncodedRows
from rosenblatt.dataset.split import common_rows
from rosenblatt.features.encoder import Encoder
from rosenblatt.model.metrics import Evaluation
from rosenblatt.training.validation import at_most

MIN_ROWS, MIN_ROWS_OF_OTHER_CLASSES = 50, 10
LEAK = 0.05  # a column gives the label away if it leaves this share of the disagreement that chance does
SUSPECTS, ROWS_FOR_LEAKS = 5, 3000
WIDE_GAP = 0.1


def warn_of_leaks(encoder: Encoder, importance: dict[str, float] | None, training: EncodedRows) -> None:
    """Warn of each leading column that tells the class of nearly every row by itself."""
    (X, labels, *_), groups = at_most(training.sample(0), ROWS_FOR_LEAKS, 0), encoder.groups
    if len(groups) < 2:
        return
    hashes = row_hashes(X)
    # Copies agree on everything, so each counts once.
    rows = np.union1d(
        np.unique(hashes, return_index=True)[1], np.flatnonzero(np.isin(hashes, common_rows(hashes)))
    )
    rows = np.random.default_rng(0).permutation(rows)
    others = len(rows) - np.bincount(labels[rows]).max()
    if len(rows) < MIN_ROWS or others < MIN_ROWS_OF_OTHER_CLASSES:
        return
    for name in list(importance or ())[:SUSPECTS]:
        if _tells_the_class(X[:, groups[name]][rows], labels[rows]):
            advice = f"If it is known when you predict, all is well. If not, name it in {option('drop')}."
            warn(
                f"The column {quoted([name])} gives the label away: "
                f"alone, it tells nearly every row's class. {advice}"
            )


def _tells_the_class(features: Matrix, labels: Array) -> bool:
    """Whether rows with the same value, or for a number the next value, nearly always have the same class."""
    hashes, shares = row_hashes(features), np.bincount(labels) / len(labels)
    repeats = len(np.unique(hashes)) <= len(labels) / 4
    first = (features if isinstance(features, np.ndarray) else features[:, :1].toarray())[:, 0]
    order = np.lexsort((hashes, first))
    differ = np.diff(labels[order]) != 0
    same_value = np.diff(hashes[order]) == 0
    pairs, changes = (
        (same_value.sum(), differ[same_value].sum())
        if repeats
        else (len(differ), differ.sum() - len(shares) + 1)
    )
    return bool(changes <= LEAK * pairs * (1 - shares @ shares))


def warn_of_overfitting(train: Evaluation, test: Evaluation) -> None:
    """Warn if the training accuracy is above the test accuracy by much, and by more than chance explains."""
    gap, chance = train.accuracy - test.accuracy, (test.accuracy * (1 - test.accuracy) / test.rows) ** 0.5
    if gap > max(WIDE_GAP, 2 * chance):
        found = f"There is a wide gap between training accuracy ({train.accuracy:.1%}) and test accuracy"
        warn(f"{found} ({test.accuracy:.1%}): the model has partly memorised its rows. Believe the test.")
