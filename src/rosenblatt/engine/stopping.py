"""When to stop training."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from rosenblatt.base.arrays import Array
from rosenblatt.base.linear import Linear
from rosenblatt.base.result import StopReason
from rosenblatt.engine.state import State

# Cheap epochs get more patience: up to this many multiply-adds per neuron, which take a few milliseconds.
# Rows that cannot be separated get less, which is enough for their average to settle.
PATIENT_WORK, SETTLING_WORK = 4_000_000, 300_000
# After this many epochs without progress, a run that hits its limit reports "no_progress", not "max_iter".
CLEARLY_IDLE = 20
MAX_STEPS_AT_ONCE = 4_000_000
# Larger models take long to compare, and in practice never repeat themselves.
MAX_WEIGHTS_FOR_CYCLES = 10_000


@dataclass(frozen=True)
class Stopping:
    """The conditions on which training stops."""

    max_steps: int
    when_clean: bool = True  # stop after an epoch with no update
    on_cycle: bool = False  # stop when the weights come back to where they have been
    tol: float | None = None  # the least fall in the error rate that counts as progress
    patience: int = 5  # epochs to wait for progress
    held_out_error: Callable[[Linear], float] | None = None  # replaces the training error rate
    sampled: bool = False  # rows are drawn at random, so an epoch with no update may have missed some
    verify: bool = True  # after a last epoch with no update, check whether the rows are separated
    epoch_work: float | None = None  # the multiply-adds of an epoch; if known, cheap epochs run in batches
    work_between_checks: float = 0  # the least multiply-adds of such a batch
    is_hopeless: Callable[[State], bool] | None = None  # whether the rows surely cannot be separated


class Stopper:
    """Follows a run, epoch by epoch, and says when it is over."""

    def __init__(self, stopping: Stopping, epoch_length: int, state: State) -> None:
        self.stopping, self.epoch_length = stopping, epoch_length
        self.patience = self._patience_for(SETTLING_WORK if stopping.is_hopeless else PATIENT_WORK)
        self.steps = 0
        self.best_error, self.idle_epochs = np.inf, 0
        self.cycle: tuple[int, int] | None = None  # two epochs that ended on the same weights; 0 is the start
        self.seen: dict[bytes, int] = {}
        self._look_for_cycle(state)

    def _patience_for(self, work: int) -> int:
        return max(self.stopping.patience, int(work / (self.stopping.epoch_work or np.inf)))

    def next_steps(self) -> int:
        """How many steps to take before the next check. A check costs more than a small epoch does."""
        length = self.epoch_length
        # Cycles, and clean epochs of sampled rows, can be missed between checks, so those check more often.
        growth = 8 if self.stopping.on_cycle or self.stopping.sampled else 4
        least = int(self.stopping.work_between_checks / (self.stopping.epoch_work or np.inf))
        epochs = min(max(least, 1 + self.steps // length // growth), MAX_STEPS_AT_ONCE // length)
        if self.stopping.tol is not None:
            epochs = min(epochs, self.patience - self.idle_epochs)
        epochs = max(1, epochs) if self.stopping.epoch_work else 1
        return min(epochs * length, self.stopping.max_steps - self.steps)

    def reason_to_stop(self, steps: int, updates: Array, state: State) -> StopReason | None:
        """The reason to stop, if any, given the steps so far and the updates of the latest epochs."""
        self.steps, stopping = steps, self.stopping
        if stopping.tol is not None:
            errors = updates / (self.epoch_length * len(state.biases))
            if stopping.held_out_error:
                errors = np.array([stopping.held_out_error(state.averaged())])
            best_before = np.minimum.accumulate(np.append(self.best_error, errors))
            progress = np.flatnonzero(errors < best_before[:-1] - stopping.tol)
            self.idle_epochs += len(errors)
            if len(progress):
                self.idle_epochs = len(errors) - 1 - progress[-1]
            self.best_error = best_before[-1]
        if stopping.on_cycle and updates.any() and self._look_for_cycle(state):
            return "cycle"
        if self.patience <= self.idle_epochs < self._patience_for(PATIENT_WORK):
            is_hopeless = stopping.is_hopeless and stopping.is_hopeless(state)
            self.patience = self.patience if is_hopeless else self._patience_for(PATIENT_WORK)
        if self.idle_epochs >= self.patience:
            return "no_progress"
        if steps < stopping.max_steps:
            return None
        return "no_progress" if self.idle_epochs >= max(CLEARLY_IDLE, stopping.patience) else "max_iter"

    def _look_for_cycle(self, state: State) -> bool:
        epoch, within = divmod(self.steps, self.epoch_length)
        if self.stopping.on_cycle and not within and state.weights.size <= MAX_WEIGHTS_FOR_CYCLES:
            earlier = self.seen.setdefault(state.weights.tobytes() + state.biases.tobytes(), epoch)
            if earlier != epoch:
                self.cycle = (earlier, epoch)
        return self.cycle is not None
