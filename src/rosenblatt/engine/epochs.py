"""The epoch loop: learn until it is time to stop, and choose the weights to return."""

from collections.abc import Callable
from dataclasses import replace
from typing import Protocol

import numpy as np

from rosenblatt.base.arrays import Array, weights_overflowed
from rosenblatt.base.linear import Linear
from rosenblatt.base.result import FitResult, Keep, StopReason
from rosenblatt.engine.pocket import Pocket
from rosenblatt.engine.run import Run
from rosenblatt.engine.state import State
from rosenblatt.engine.stopping import Stopper, Stopping


class Source(Protocol):
    """Training rows and the state that learns from them: in memory (`Run`), on disk, or on Dask."""

    state: State
    steps: int  # rows shown so far

    @property
    def epoch_length(self) -> int: ...

    def learn(self, steps: int) -> tuple[Array, Array]:
        """Take the next steps. Returns the number of mistakes and of updates in each of their epochs."""

    def is_separated_by(self, model: Linear) -> bool: ...


def run_epochs(
    source: Source, stopping: Stopping, keep: Keep = "last",
    watch: Callable[[Array], object] | None = None, pocket: Pocket | None = None,
) -> FitResult[Linear]:  # fmt: skip
    """Train the source's state in place. `watch` is given the updates of each of the latest epochs.

    To return an average, the state must have been prepared to keep one.
    """
    stopper, counts = Stopper(stopping, source.epoch_length, source.state), []
    reason: StopReason | None = None
    while reason is None:
        counts.append(latest := source.learn(stopper.next_steps()))
        updates = latest[1]
        if pocket:
            pocket.catch_up()
        if watch:
            watch(updates)
        reason = stopper.judge(source.steps, updates, source.state)
        if stopping.when_clean and updates[-1] == 0 and source.steps % source.epoch_length == 0:
            if source.is_separated_by(source.state.last()):
                reason = "separated"
            elif not stopping.sampled:
                reason = "no_progress"

    (mistakes, updates), steps = np.concatenate(counts, axis=1), source.steps
    if reason == "separated":  # the last steps may have gone on past the first clean epoch
        mistakes = mistakes[: len(np.trim_zeros(updates, "b")) + 1]
        steps = min(steps, len(mistakes) * source.epoch_length)
    if keep == "auto":
        keep = "last" if updates[-1] == 0 else "average"
    model = pocket.best if pocket else source.state.averaged() if keep == "average" else source.state.last()
    if not np.isfinite(model.weights.sum() + model.biases.sum()):
        raise weights_overflowed(model.weights)
    if reason != "separated" and stopping.verify and updates[-1] == 0 and source.is_separated_by(model):
        reason = "separated"
    return FitResult(model, reason, mistakes, steps, int(updates.sum()), keep, stopper.cycle)


def train(
    begin: Callable[[], Run], stopping: Stopping, keep: Keep = "last",
    watch: Callable[[Run, Array], object] | None = None, in_pocket: Linear | None = None,
) -> tuple[FitResult[Linear], Run]:  # fmt: skip
    """Train on rows in memory. Returns the result, and the run, which `begin` made, as it ended."""

    last_updates: list[int] = []

    def attempt(run: Run) -> FitResult[Linear]:
        def follow(updates: Array) -> None:
            last_updates[:] = updates[-1:]
            if watch:
                watch(run, updates)

        run.state.prepare(average=keep in ("average", "auto"), l1=run.rule.l1_step > 0)
        pocket = Pocket(run, in_pocket or run.state.last()) if keep == "pocket" else None
        return run_epochs(run, stopping, keep, follow, pocket)

    run = begin()
    if not stopping.held_out_error and stopping.max_steps > run.epoch_length:
        stopping = replace(stopping, epoch_work=run.row_work * run.epoch_length)
    result = attempt(run)
    if stopping.when_clean and result.reason == "no_progress" and last_updates == [0]:
        # A score that is 0 on paper came out as +1e-17 in the loop and −1e-17 in a prediction.
        # Go again, counting whatever is that close to 0 as a tie.
        run = begin()
        rounding = 64 * np.finfo(run.X.dtype).eps * np.abs(result.model.scores(run.X)).max()
        run.rule = run.rule._replace(margin=run.rule.margin + float(rounding) / run.state.unit)
        result = attempt(run)
    return result, run
