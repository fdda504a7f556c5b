"""Training a linear model: run epochs until the stopper stops them, and choose the weights to return."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from rosenblatt.base.arrays import Array, Matrix, require_finite, weights_overflowed
from rosenblatt.base.linear import Linear, targets
from rosenblatt.base.result import FitResult, Keep, StopReason
from rosenblatt.engine.pocket import Pocket
from rosenblatt.engine.run import Run
from rosenblatt.engine.stopping import Stopper, Stopping

# Only this many rows, those nearest the boundary, are checked for rounding.
NEAREST_ROWS = 100


@dataclass(frozen=True, kw_only=True)
class Outcome(FitResult[Linear]):
    run: Run  # as it stood at the end


def train(
    begin: Callable[[], Run],
    stopping: Stopping,
    keep: Keep = "last",
    held_out_error: Callable[[Linear], float] | None = None,
    watch: Callable[[Run, Array], None] | None = None,
    in_pocket: Linear | None = None,
) -> Outcome:
    """Train a run made by `begin`. `watch` gets the updates of each epoch, a few epochs at a time."""

    def attempt(run: Run) -> Outcome:
        run.state.prepare(average=keep in ("average", "auto"), l1=run.rule.l1_step > 0)
        pocket = Pocket(run, in_pocket or run.state.last()) if keep == "pocket" else None
        return _train(run, stopping, keep, held_out_error, watch, pocket)

    result = attempt(begin())
    if stopping.when_clean and result.reason == "no_progress" and result.mistakes[-1] == 0:
        # A score that is 0 on paper came out as +1e-17 in the loop and −1e-17 in a prediction.
        # Go again, counting whatever is that close to 0 as a tie.
        run = begin()
        largest = np.abs(result.model.scores(run.X)).max() / run.state.unit
        run.rule = run.rule._replace(margin=run.rule.margin + float(64 * np.finfo(run.X.dtype).eps * largest))
        result = attempt(run)
    return result


def _train(
    run: Run,
    stopping: Stopping,
    keep: Keep,
    held_out_error: Callable[[Linear], float] | None,
    watch: Callable[[Run, Array], None] | None,
    pocket: Pocket | None,
) -> Outcome:
    stopper = Stopper(run, stopping, patient=held_out_error is None)
    batches: list[Array] = []
    reason: StopReason | None = None
    while reason is None:
        replay = run.fork() if pocket else run
        updated = run.advance(stopper.next_batch())
        updates = _count_by_epoch(updated, run.epoch_length)
        batches.append(updates)
        if pocket:
            pocket.search(replay, updated)
        if watch:
            watch(run, updates)
        if held_out_error:
            error_rates = np.array([held_out_error(run.state.averaged())])
        else:
            error_rates = updates / (run.epoch_length * len(run.state.biases))
        reason = stopper.judge(error_rates, bool(updates.any()))
        if stopping.when_clean and updates[-1] == 0 and run.steps % run.epoch_length == 0:
            if separates(run.state.last(), run):
                reason = "separated"
            elif run.order != "sample":  # drawing at random can miss the hard rows
                reason = "no_progress"

    updates, steps = np.concatenate(batches), run.steps
    if reason == "separated":  # the last batch may have gone on past the first clean epoch
        updates = updates[: len(np.trim_zeros(updates, "b")) + 1]
        steps = min(steps, len(updates) * run.epoch_length)
    if keep == "auto":
        keep = "last" if updates[-1] == 0 else "average"
    if pocket:
        pocket.offer(run.state.last())
    model = pocket.best if pocket else run.state.averaged() if keep == "average" else run.state.final()
    if not np.isfinite(model.weights.sum() + model.biases.sum()):
        raise weights_overflowed(run.X)
    if reason != "separated" and updates[-1] == 0 and separates(model, run):
        reason = "separated"
    return Outcome(model, reason, updates, steps, int(updates.sum()), keep, stopper.cycle, run=run)


def _count_by_epoch(updated: Array, epoch_length: int) -> Array:
    if len(updated) <= epoch_length:
        return np.array([np.count_nonzero(updated)])
    return np.add.reduceat(updated, np.arange(0, len(updated), epoch_length), dtype=np.int64)


def separates(model: Linear, run: Run) -> bool:
    """Whether every neuron is right on every training row, scored as a prediction would score it."""
    t = targets(run.labels, len(model.biases))
    scores = require_finite(model.scores(run.X), run.X)
    if run.rule.tie_if_0 != run.rule.tie_if_1:  # a tie is a mistake, so what may be one is too
        _zero_the_doubtful(scores, model, run.X)
    right = (run.rule._replace(margin=0.0).outputs(scores, t) == t).all(axis=1)
    if run.row_weights is not None:
        right |= run.row_weights == 0
    if run.class_weights is not None:
        right |= (run.class_weights[np.arange(t.shape[1]), t.astype(np.intp)] == 0).any(axis=1)
    return bool(run.take(right).all())


def _zero_the_doubtful(scores: Array, model: Linear, X: Matrix) -> None:
    """Set to 0 the scores whose sign could change if their terms were added in another order."""
    distances = np.abs(scores).min(axis=1)
    rows = distances.argpartition(min(NEAREST_ROWS, len(distances) - 1))[:NEAREST_ROWS]
    sizes = Linear(np.abs(model.weights), np.abs(model.biases)).scores(abs(X[rows]))
    scores[rows] *= np.abs(scores[rows]) > 2 * np.finfo(X.dtype).eps * sizes
