"""Permutation importance: the rise in log loss when a column's values are taken from other rows."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from rosenblatt.base.arrays import Array, Block, Matrix
from rosenblatt.base.linear import Linear
from rosenblatt.engine.calibration import Calibration
from rosenblatt.features.encoder import Encoder
from rosenblatt.training.calibrate import ENOUGH_NEW_ROWS
from rosenblatt.training.fitting import Fitter
from rosenblatt.training.validation import Fold
from rosenblatt.training.warm_start import linear_state, share_of_new_rows

MAX_COLUMNS = 500
# Rows to try for each column. A nonlinear model scores them all again for each, so it gets fewer.
ROWS, NONLINEAR_ROWS_IN_ALL, MIN_ROWS = 2000, 20_000, 100


def rank_columns(
    fitter: Fitter, folds: list[Fold], calibration: Calibration | None, sample: Block, rows: int
) -> dict[str, float] | None:
    """Each column's importance, greatest first. An old model's figures are blended in by its rows."""
    start = fitter.start
    if not calibration or (start and rows < ENOUGH_NEW_ROWS):
        return start.importance if start else None
    new = _permutation_importance(folds, calibration, fitter.encoder, sample.X, fitter.options.seed)
    if not (start and (old := start.importance)):
        return new
    share = share_of_new_rows(rows, linear_state(start)[1].rows)
    both = {name: round((1 - share) * old.get(name, 0) + share * new.get(name, 0), 6) for name in old | new}
    return dict(sorted(both.items(), key=lambda item: -item[1])[:MAX_COLUMNS])


def _permutation_importance(
    folds: list[Fold], calibration: Calibration, encoder: Encoder, X: Matrix, seed: int
) -> dict[str, float]:
    """Greatest first. The other values come from X. Of very many columns, only the likeliest are measured."""
    groups, random = _likeliest(encoder.groups, folds[0]), np.random.default_rng(seed)
    linear = isinstance(folds[0].classifier.scorer, Linear)
    rows_a_column = ROWS if linear else int(np.clip(NONLINEAR_ROWS_IN_ALL / len(groups), MIN_ROWS, ROWS))
    count = rows_a_column // len(folds)
    rises = np.zeros(len(groups))
    for fold in folds:
        rows = np.resize(random.permutation(len(fold.labels)), count)
        others = X[np.resize(random.permutation(X.shape[0]), count)]

        log_loss = partial(_log_loss, calibration, fold.labels[rows], fold.weights[rows])
        changed = _scores_with_others(fold, rows, others, list(groups.values()))
        rises += np.array([log_loss(scores) for scores in changed]) - log_loss(fold.scores[rows])
    found = dict(zip(groups, (rises / len(folds)).clip(0).round(6).tolist(), strict=True))
    return dict(sorted(found.items(), key=lambda item: -item[1]))


def _log_loss(calibration: Calibration, labels: Array, weights: Array, scores: Array) -> float:
    right = calibration.probabilities(scores)[np.arange(len(labels)), labels]
    return -float(np.average(np.log(right.clip(1e-15)), weights=weights))


def _scores_with_others(fold: Fold, rows: Array, others: Matrix, groups: list[slice]) -> Iterator[Array]:
    """For each group of features in turn, the scores of these rows with that group taken from the others."""
    X, scorer = fold.X[rows], fold.classifier.scorer
    change = others - X
    for group in groups:
        if isinstance(scorer, Linear):
            yield fold.scores[rows] + change[:, group] @ scorer.weights[:, group].T
        else:
            mask = np.zeros(X.shape[1], X.dtype)
            mask[group] = 1
            yield scorer.scores(
                X + (change * mask if isinstance(change, np.ndarray) else change.multiply(mask).tocsr())
            )


def _likeliest(groups: dict[str, slice], fold: Fold) -> dict[str, slice]:
    """The columns whose features are largest, and in a linear model most heavily weighted."""
    if len(groups) <= MAX_COLUMNS:
        return groups
    sizes, scorer = np.asarray(abs(fold.X).sum(axis=0)).ravel(), fold.classifier.scorer
    sizes = sizes * (np.abs(scorer.weights).max(axis=0) if isinstance(scorer, Linear) else 1)
    totals = np.add.reduceat(sizes, [group.start for group in groups.values()])
    items = list(groups.items())
    return dict(items[place] for place in np.argsort(-totals, kind="stable")[:MAX_COLUMNS])
