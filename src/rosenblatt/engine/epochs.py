"""The outer loop of training: run epochs until it is time to stop, and choose the weights to return.

The calls down to the rule are `run_epochs` → `Run.take_steps` → `apply_rule`.
"""

from collections.abc import Callable
from dataclasses import replace
from typing import Protocol

import numpy as np

from rosenblatt.base.arrays import Array, weights_overflowed
from rosenblatt.base.linear import Linear
from rosenblatt.base.result import FitResult, Keep, StopReason
from rosenblatt.engine.perceptron import Trace
from rosenblatt.engine.pocket import Pocket
from rosenblatt.engine.run import EpochCounts, Run
from rosenblatt.engine.state import State
from rosenblatt.engine.stopping import Stopper, Stopping


class Source(Protocol):
    """Training rows and the state that learns from them: in memory (`Run`), on disk, or on Dask."""

    state: State
    steps: int  # the number of rows shown so far

    @property
    def epoch_length(self) -> int: ...

    def take_steps(self, steps: int) -> Trace | EpochCounts:
        """Show the next rows. Returns the mistakes and updates, either by step or by epoch."""

    def is_separated_by(self, model: Linear) -> bool: ...


def run_epochs(
    source: Source, stopping: Stopping, keep: Keep = "last",
    watch: Callable[[Array], object] | None = None, pocket: Pocket | None = None,
) -> FitResult[Linear]:  # fmt: skip
    """Train the source's state in place. `watch` is given the number of updates in each new epoch.

    To return an average, the state must have been prepared to keep one.
    """
    stopper = Stopper(stopping, source.epoch_length, source.state)
    counts = []
    reason: StopReason | None = None
    while reason is None:
        latest = source.take_steps(stopper.next_steps())
        if isinstance(latest, Trace):
            latest = EpochCounts.of(latest, source.epoch_length)
        counts.append(latest)
        if pocket:
            pocket.catch_up()
        if watch:
            watch(latest.updates)
        reason = stopper.reason_to_stop(source.steps, latest.updates, source.state)
        if stopping.when_clean and latest.updates[-1] == 0 and source.steps % source.epoch_length == 0:
            if source.is_separated_by(source.state.last()):
                reason = "separated"
            elif not stopping.sampled:
                reason = "no_progress"

    mistakes, updates = np.concatenate(counts, axis=1)
    steps, ended_clean = source.steps, updates[-1] == 0
    if reason == "separated":  # Several epochs run at once, so drop any after the first clean one.
        mistakes = mistakes[: len(np.trim_zeros(updates, "b")) + 1]
        steps = min(steps, len(mistakes) * source.epoch_length)
    if keep == "auto":
        keep = "last" if ended_clean else "average"
    model = pocket.best if pocket else _final_weights(source.state, keep)
    if not np.isfinite(model.weights.sum() + model.biases.sum()):
        raise weights_overflowed(model.weights)
    if reason != "separated" and stopping.verify and ended_clean and source.is_separated_by(model):
        reason = "separated"
    return FitResult(model, reason, mistakes, steps, int(updates.sum()), keep, stopper.cycle)


def _final_weights(state: State, keep: Keep) -> Linear:
    return state.averaged() if keep == "average" else state.last()


def run_in_memory(
    new_run: Callable[[], Run], stopping: Stopping, keep: Keep = "last",
    watch: Callable[[Run, Array], object] | None = None, in_pocket: Linear | None = None,
) -> tuple[FitResult[Linear], Run]:  # fmt: skip
    """`run_epochs` on the `Run` that `new_run` makes. Returns the result, and the run as it ended.

    Rounding can make a score that is 0 on paper +1e-17 in the loop and −1e-17 in a prediction. Training
    then stops with a row still wrong. If so, it starts once more, with a margin as wide as the rounding.
    """
    run = new_run()
    if not stopping.held_out_error and stopping.max_steps > run.epoch_length:
        stopping = replace(stopping, epoch_work=run.row_work * run.epoch_length)
    ended_clean = restarted = False

    def after_epochs(updates: Array) -> None:
        nonlocal ended_clean
        ended_clean = updates[-1] == 0
        if watch:
            watch(run, updates)

    while True:
        run.state.prepare(average=keep in ("average", "auto"), l1=run.rule.l1_step > 0)
        pocket = Pocket(run, in_pocket or run.state.last()) if keep == "pocket" else None
        result = run_epochs(run, stopping, keep, after_epochs, pocket)
        stuck_on_tie = stopping.when_clean and ended_clean and result.reason == "no_progress"
        if restarted or not stuck_on_tie:
            return result, run
        run, restarted = new_run(), True
        rounding = 64 * np.finfo(run.X.dtype).eps * np.abs(result.model.scores(run.X)).max()
        run.rule = run.rule._replace(margin=run.rule.margin + float(rounding) / run.state.unit)
