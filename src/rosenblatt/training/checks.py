"""Warnings of an accuracy that should not be believed: target leakage, and overfitting."""

from collections.abc import Sequence

import numpy as np

from rosenblatt.base.arrays import Array, Matrix, dense
from rosenblatt.base.hashing import row_hashes
from rosenblatt.base.reporter import option, warn
from rosenblatt.base.text import quoted
from rosenblatt.dataset.encoded import EncodedRows
from rosenblatt.dataset.split import common_rows
from rosenblatt.features.columns import Category
from rosenblatt.features.encoder import Encoder
from rosenblatt.features.schema import Label
from rosenblatt.model.metrics import Evaluation
from rosenblatt.show.words import Phrase, translatable
from rosenblatt.training.validation import at_most

MIN_ROWS, MIN_ROWS_OF_A_CLASS = 50, 10
# Nearest neighbours' errors, as a share of those that chance makes. A column gives a class away if it alone
# makes at most LEAK. The class is simply easy if the other columns together make at most EASY.
LEAK, EASY = 0.05, 0.3
MOST_COLUMNS, NEARLY_ALL = 0.75, 0.9
SUSPECTS, ROWS_FOR_LEAKS, ROWS_AT_ONCE = 5, 3000, 250
WIDE_GAP = 0.1


def warn_of_leaks(
    encoder: Encoder, classes: Sequence[Label], importance: dict[str, float] | None, training: EncodedRows
) -> None:
    """Warn of each leading column that tells the label, or one class, where the other columns do not."""
    if len(groups := encoder.groups) < 2:
        return
    X, labels, *_ = at_most(training.sample(0), ROWS_FOR_LEAKS, 0)
    rows = _distinct_rows(X)
    labels = labels[rows]
    sizes = np.bincount(labels, minlength=len(classes))
    if len(rows) < MIN_ROWS or len(rows) - sizes.max() < MIN_ROWS_OF_A_CLASS:
        return
    columns = {name: X[:, groups[name]][rows] for name in list(importance or ())[:SUSPECTS]}
    told = {name: _what_it_tells(column, labels, sizes) for name, column in columns.items()}
    categories = {column.name for column in encoder.columns if isinstance(column, Category)}
    for name in (name for name in told if told[name].any()):
        # Two leaks must not excuse each other, so all the columns that tell as much are set aside.
        alike = [groups[other] for other in told if told[other][told[name]].all()]
        is_easy = _is_easy(X[rows], labels, alike, len(groups), len(classes))
        leaks, marks_a_class = told[name] & ~is_easy, _marks_a_class(columns[name], labels)
        if leaks[0] or (told[name][0] and marks_a_class):  # A copy of the label leaks even in an easy table.
            found = Phrase("leakOfAll")
        elif leaks.any() and (marks_a_class or name in categories):  # A measurement often sets a class apart.
            leaked = quoted([classes[k] for k in np.flatnonzero(leaks[1:]).tolist()])
            found = Phrase("leakOfSome", leaked)
        else:
            continue
        warn(translatable(Phrase("leak", quoted([name]), found, option("drop"))))


def _distinct_rows(X: Matrix) -> Array:
    """The rows in random order. Copies agree on everything, so each counts once, unless it is common."""
    hashes = row_hashes(X)
    firsts = np.unique(hashes, return_index=True)[1]
    rows = np.union1d(firsts, np.flatnonzero(np.isin(hashes, common_rows(hashes))))
    return np.random.default_rng(0).permutation(rows)


def _what_it_tells(column: Matrix, labels: Array, sizes: Array) -> Array:
    """Whether this column alone tells the whole label, and then whether it tells each class of several."""
    is_told = _errors(labels, _neighbours_by_value(column), len(sizes)) <= LEAK
    can_be_judged = (sizes >= MIN_ROWS_OF_A_CLASS) & (len(sizes) > 2)
    return np.append(is_told[0] and is_told[1:][can_be_judged].all(), is_told[1:] & can_be_judged)


def _neighbours_by_value(column: Matrix) -> Array:
    """For each row, another with the same value in this column, or else one with the next value."""
    hashes = row_hashes(column)
    order = np.lexsort((hashes, dense(column[:, :1])[:, 0]))
    same_as_next = np.diff(hashes[order]) == 0
    looks_back = np.append(False, same_as_next) & ~np.append(same_as_next, False)
    looks_back[-1] = True
    neighbours = np.empty_like(order)
    neighbours[order] = order[np.arange(len(order)) + np.where(looks_back, -1, 1)]
    return neighbours


def _errors(labels: Array, neighbours: Array, classes: int) -> Array:
    """How often a row's neighbour has another class, beside chance: in all, and then for each class.

    Where one class ends and the next begins, one row must be wrong. That row is forgiven.
    """
    theirs, sizes = labels[neighbours], np.bincount(labels, minlength=classes)
    wrong = np.bincount(np.append(labels, theirs)[np.tile(labels != theirs, 2)], minlength=classes)
    by_chance = 2 * sizes * (1 - sizes / len(labels))
    forgiven = np.append(2 * (np.count_nonzero(sizes) - 1), np.full(classes, 2))
    errors = (np.append(wrong.sum(), wrong) - forgiven) / np.append(by_chance.sum(), by_chance).clip(1)
    return np.asarray(errors)


def _is_easy(X: Matrix, labels: Array, suspects: list[slice], columns: int, classes: int) -> Array:
    """Whether the label, and then each class, can be told by most columns, or without the suspects."""
    if len(suspects) >= MOST_COLUMNS * columns:
        return np.ones(1 + classes, bool)
    others = np.delete(np.arange(X.shape[1]), np.r_[*suspects])
    return _errors(labels, _nearest_neighbours(X[:, others]), classes) <= EASY


def _nearest_neighbours(X: Matrix) -> Array:
    """For each row, the nearest other row."""
    squared_lengths, nearest = np.asarray((X * X).sum(axis=1)).ravel(), []
    for start in range(0, X.shape[0], ROWS_AT_ONCE):
        # This is the squared distance, less a term that is the same for all of a row's candidates.
        distances = squared_lengths - 2 * dense(X[start : start + ROWS_AT_ONCE] @ X.T)
        np.fill_diagonal(distances[:, start:], np.inf)
        nearest.append(distances.argmin(axis=1))
    return np.concatenate(nearest)


def _marks_a_class(column: Matrix, labels: Array) -> bool:
    """Whether nearly all the rows of some class share one value, as in a copy of the label."""
    hashes = row_hashes(column)
    return any(
        np.unique(hashes[labels == k], return_counts=True)[1].max() >= NEARLY_ALL * size
        for k, size in enumerate(np.bincount(labels))
        if size >= MIN_ROWS_OF_A_CLASS
    )


def warn_of_overfitting(train: Evaluation, test: Evaluation) -> None:
    """Warn if the training accuracy is above the test accuracy by much, and by more than chance explains."""
    gap, chance = train.accuracy - test.accuracy, (test.accuracy * (1 - test.accuracy) / test.rows) ** 0.5
    if gap > max(WIDE_GAP, 2 * chance):
        warn(translatable(Phrase("wideGap", f"{train.accuracy:.1%}", f"{test.accuracy:.1%}")))
