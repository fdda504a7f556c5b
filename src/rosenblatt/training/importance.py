"""How much each column matters: the rise in log loss when its values are taken from other rows."""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from rosenblatt.base.arrays import Array, Matrix
from rosenblatt.base.linear import Linear
from rosenblatt.engine.calibration import Calibration
from rosenblatt.features.encoder import Encoder
from rosenblatt.training.validation import Fold

MAX_COLUMNS = 500
# Rows to try for each column. A nonlinear model scores them all again for each, so it gets fewer.
ROWS, NONLINEAR_ROWS_IN_ALL, MIN_ROWS = 2000, 20_000, 100


def feature_groups(encoder: Encoder) -> dict[str, slice]:
    """The features of each column. In a libsvm file, each feature is a column."""
    if encoder.reads_libsvm:
        return {name: slice(j, j + 1) for j, name in enumerate(encoder.features)}
    return {
        column.name: slice(*ends)
        for column, ends in zip(encoder.columns, pairwise(encoder.starts), strict=True)
    }


def column_importance(
    folds: list[Fold], calibration: Calibration, encoder: Encoder, X: Matrix, seed: int
) -> dict[str, float]:
    """Greatest first. The other values come from X. Of very many columns, only the likeliest are measured."""
    groups, random = _likeliest(feature_groups(encoder), folds[0]), np.random.default_rng(seed)
    linear = isinstance(folds[0].classifier.learnt, Linear)
    count = (ROWS if linear else int(np.clip(NONLINEAR_ROWS_IN_ALL / len(groups), MIN_ROWS, ROWS))) // len(
        folds
    )
    rises = np.zeros(len(groups))
    for fold in folds:
        rows = np.resize(random.permutation(len(fold.labels)), count)
        others = X[np.resize(random.permutation(X.shape[0]), count)]

        def log_loss(scores: Array, labels: Array = fold.labels[rows]) -> float:
            return -float(
                np.log(calibration.probabilities(scores)[np.arange(count), labels].clip(1e-15)).mean()
            )

        changed = _scores_with_others(fold, rows, others, list(groups.values()))
        rises += np.array([log_loss(scores) for scores in changed]) - log_loss(fold.scores[rows])
    found = dict(zip(groups, (rises / len(folds)).clip(0).round(6).tolist(), strict=True))
    return dict(sorted(found.items(), key=lambda item: -item[1]))


def blended(old: dict[str, float], new: dict[str, float], share: float) -> dict[str, float]:
    """The importance on earlier and on new rows together, of which the new have this share."""
    both = {name: round((1 - share) * old.get(name, 0) + share * new.get(name, 0), 6) for name in old | new}
    return dict(sorted(both.items(), key=lambda item: -item[1])[:MAX_COLUMNS])


def _scores_with_others(fold: Fold, rows: Array, others: Matrix, groups: list[slice]) -> Iterator[Array]:
    """For each group of features in turn, the scores of these rows with that group taken from the others."""
    X, learnt = fold.X[rows], fold.classifier.learnt
    change = others - X
    for group in groups:
        if isinstance(learnt, Linear):
            yield fold.scores[rows] + change[:, group] @ learnt.weights[:, group].T
        else:
            mask = np.zeros(X.shape[1], X.dtype)
            mask[group] = 1
            yield learnt.scores(
                X + (change * mask if isinstance(change, np.ndarray) else change.multiply(mask).tocsr())
            )


def _likeliest(groups: dict[str, slice], fold: Fold) -> dict[str, slice]:
    """The columns whose features are largest, and in a linear model most heavily weighted."""
    if len(groups) <= MAX_COLUMNS:
        return groups
    sizes, learnt = np.asarray(abs(fold.X).sum(axis=0)).ravel(), fold.classifier.learnt
    sizes = sizes * (np.abs(learnt.weights).max(axis=0) if isinstance(learnt, Linear) else 1)
    totals = np.add.reduceat(sizes, [group.start for group in groups.values()])
    items = list(groups.items())
    return dict(items[place] for place in np.argsort(-totals, kind="stable")[:MAX_COLUMNS])
