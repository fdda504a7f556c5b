"""Fitting a `Perceptron` on Dask: partition the rows, run rounds of mixing, and store the result."""

from dataclasses import replace
from typing import Any

import numpy as np
from sklearn.utils.validation import validate_data

from rosenblatt.base.errors import InputError
from rosenblatt.distributed.mixing import Rounds
from rosenblatt.distributed.partitions import Partitions, partitions_of, persist
from rosenblatt.distributed.shuffling import class_proportions_differ, shuffle
from rosenblatt.engine.epochs import run_epochs
from rosenblatt.engine.run import Run
from rosenblatt.estimators.base import classes_of, fitting, seed_of
from rosenblatt.estimators.checkpoint import finish_fit, new_state, starts_warm, store
from rosenblatt.estimators.parameters import class_weights, keep_for, run_for, stopping_for
from rosenblatt.estimators.perceptron import Perceptron

NEED_ALL_ROWS = ("early_stopping", "pocket", "record")


def fit(estimator: Perceptron, X: Any, y: Any) -> Perceptron:
    """Fit a `Perceptron` on a Dask array or data frame, and return it.

    It runs on the current `dask.distributed.Client`, or on threads if there is none. A round is one
    epoch on every partition, so `max_iter`, `n_iter_no_change` and `n_iter_` count rounds. The model
    depends on `random_state` and the partitioning, and not on the workers.

    Parameters
    ----------
    estimator : Perceptron
    X : Dask array or data frame of shape (rows, features)
    y : Dask array or series, or labels in memory

    Examples
    --------
    >>> import dask.array
    >>> X = dask.array.from_array([[0.0], [1.0], [4.0], [5.0]], chunks=2)
    >>> fit(Perceptron(), X, [0, 0, 1, 1]).predict([[0], [9]]).tolist()
    [0, 1]
    """
    if not isinstance(estimator, Perceptron):
        raise InputError(f"Only a rosenblatt.Perceptron can be mixed, not {estimator!r}.")
    with fitting(estimator):
        for name in NEED_ALL_ROWS:
            if getattr(estimator, name):
                raise InputError(
                    f"{name}=True needs all the rows in one place. Turn it off to train on Dask."
                )
        data = partitions_of(X, y)
        run = _shared_run(estimator, data)
        if class_proportions_differ(data.counts):
            data.require_finite()  # before shuffling, so that an error names the original partition
            parts = persist(*shuffle(data.parts, np.random.default_rng(run.state.seed)))
            data = replace(data, parts=parts, indices=range(len(parts)))
        rows = int(data.counts.sum())
        rounds = Rounds(data.parts, rows, run)
        stopping = replace(stopping_for(estimator, rows), on_cycle=False)

        def report(updates: Any) -> None:
            print(f"-- Round {rounds.steps // rows}: {updates[0]} of {rows} rows changed the weights")

        try:
            result = run_epochs(rounds, stopping, keep_for(estimator), report if estimator.verbose else None)
        except InputError:
            data.require_finite()  # the loop knows the row, but not the partition
            raise
        store(estimator, rounds.state, result)
        finish_fit(estimator, rows, "rounds")
    return estimator


def _shared_run(estimator: Perceptron, data: Partitions) -> Run:
    """The run that every partition copies. It has no rows of its own."""
    classes, numbers = classes_of(data.classes)
    coef = intercept = None
    if starts_warm(estimator, classes):
        coef, intercept = estimator.coef_, estimator.intercept_
    validate_data(estimator, data.header, reset=True, skip_check_array=True)
    estimator.classes_ = classes
    no_rows = np.zeros((0, estimator.n_features_in_), data.dtype)
    state = new_state(estimator, no_rows, seed_of(estimator.random_state), coef, intercept)
    state.unit = 1.0  # Mixed weights are not whole multiples of the rate, so that unit gains nothing.
    run = run_for(estimator, no_rows, numbers, None, state)
    if estimator.class_weight == "balanced":  # by the counts of all partitions
        totals = data.counts.sum(axis=0)
        run.class_weights = class_weights(dict(enumerate(totals.mean() / totals)), numbers, numbers)
    return replace(run, threads=run.threads if estimator.n_jobs else 1)  # Dask already keeps every core busy
