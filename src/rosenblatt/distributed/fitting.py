"""`fit`: from an estimator's parameters to rounds of mixing, and back to a fitted estimator."""

import warnings
from dataclasses import replace
from typing import Any

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils.validation import validate_data

from rosenblatt.base.arrays import Array, weights_overflowed
from rosenblatt.base.errors import InputError
from rosenblatt.base.result import StopReason
from rosenblatt.distributed.dealing import deal, shares_differ
from rosenblatt.distributed.mixing import as_table, mix
from rosenblatt.distributed.partitions import Partitions, partitions_of, persist
from rosenblatt.engine.run import Run
from rosenblatt.engine.stopping import Stopper, Stopping
from rosenblatt.estimators.perceptron import Perceptron
from rosenblatt.estimators.weighting import class_weights

NEED_ALL_ROWS = ("early_stopping", "pocket", "record")


def fit(estimator: Perceptron, X: Any, y: Any) -> Perceptron:
    """Fit a `Perceptron` on a Dask array or data frame, and return it.

    It runs on the current `dask.distributed.Client`, or on threads if there is none. A round is one
    epoch on every partition, so `max_iter`, `n_iter_no_change` and `n_iter_` count rounds. The model
    depends on `random_state` and the partitioning, and not on the workers.
    """
    if not isinstance(estimator, Perceptron):
        raise InputError(f"Only a rosenblatt.Perceptron can be mixed, not {estimator!r}.")
    with estimator._all_or_nothing():
        estimator._check_parameters()
        for name in NEED_ALL_ROWS:
            if getattr(estimator, name):
                raise InputError(
                    f"{name}=True needs all the rows in one place. Turn it off to train on Dask."
                )
        data = partitions_of(X, y)
        run = _first_run(estimator, data)
        if shares_differ(data.counts):
            data.require_finite()  # while the rows are still in their places
            hands = persist(*deal(data.parts, np.random.default_rng(run.state.seed)))
            data = replace(data, parts=hands, places=range(len(hands)))
        try:
            _train(estimator, data, run)
        except InputError:
            data.require_finite()  # the loop knows the row, but not the partition
            raise
        if estimator.tol is not None and estimator.stop_reason_ == "max_iter":
            message = f"Training was still improving after max_iter={estimator.max_iter} rounds. Raise it."
            warnings.warn(message, ConvergenceWarning, stacklevel=2)
    return estimator


def _first_run(estimator: Perceptron, data: Partitions) -> Run:
    """The run that every partition copies. One blank row stands in for the data."""
    resume = estimator.warm_start and hasattr(estimator, "coef_")
    if resume:
        estimator._require_as_many_classes(estimator.classes_, data.classes)
    validate_data(estimator, data.header, reset=True, skip_check_array=True)
    numbers = estimator._learn_classes(data.classes)
    blank = np.zeros((1, estimator.n_features_in_), data.dtype)
    start = (estimator.coef_, estimator.intercept_) if resume else (None, None)
    state = estimator._new_state(blank, estimator._seed(), *start)
    state.unit = 1.0  # a mean of weights is no whole number of steps
    run = estimator._run(blank, numbers, None, state)
    if estimator.class_weight == "balanced":  # by the counts of all partitions
        totals = data.counts.sum(axis=0)
        run.class_weights = class_weights(dict(enumerate(totals.mean() / totals)), numbers, numbers)
    # Dask already keeps every core busy.
    return replace(run, labels=numbers[:1], threads=run.threads if estimator.n_jobs else 1)


def _train(estimator: Perceptron, data: Partitions, run: Run) -> None:
    def move_to(table: Array) -> None:
        with np.errstate(over="ignore"):
            if not np.isfinite(table.astype(data.dtype)).all():
                raise weights_overflowed(run.X)
        run.state = estimator._new_state(run.X, run.state.seed, table[:, :-1], table[:, -1])
        run.state.epochs = run.steps

    rows = int(data.counts.sum())
    keep = estimator._keep(auto=True)
    settles = estimator._stops_when_separated()
    stopping = Stopping(int(estimator.max_iter), tol=estimator.tol, patience=estimator.n_iter_no_change)
    stopper = Stopper(run, stopping, patient=False)
    sum_of_averages = np.zeros_like(as_table(run.state.last()))
    reason: StopReason | None = None
    while reason is None:
        tally = mix(data.parts, run)
        run.steps += 1  # the blank row makes a round one step long
        if estimator.verbose:
            print(f"-- Round {run.steps}: {tally.updates} of {rows} rows changed the weights")
        if settles and tally.separated:
            reason = "separated"
        else:
            move_to(tally.last / rows)
            sum_of_averages += tally.average / rows
            reason = stopper.judge(np.array([tally.updates / rows]), tally.updates > 0)

    if keep != "last" and reason != "separated":
        move_to(sum_of_averages / run.steps)
        run.state.count_as_average(run.steps * rows)
        estimator._publish(run.state, "average", run.state.averaged())
    else:
        estimator._publish(run.state, "last", run.state.last())
    estimator.n_iter_, estimator.stop_reason_, estimator.t_ = run.steps, reason, 1.0 + run.steps * rows
