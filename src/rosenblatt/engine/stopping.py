"""When to stop training."""

from dataclasses import dataclass, field

import numpy as np

from rosenblatt.base.arrays import Array
from rosenblatt.base.result import StopReason
from rosenblatt.engine.run import Run

# Waiting for progress is worth this many multiply-adds a neuron: a few milliseconds.
PATIENT_WORK = 4_000_000
# A run that reaches its limit after this many idle epochs would not have been helped by a few more.
CLEARLY_IDLE = 20
STEPS_PER_BATCH = 4_000_000
# Larger models take long to compare, and in practice never repeat themselves.
MAX_WEIGHTS_FOR_CYCLES = 10_000


@dataclass(frozen=True)
class Stopping:
    max_steps: int
    when_clean: bool = True  # stop after an epoch with no update
    on_cycle: bool = False  # stop when the weights come back to where they have been
    tol: float | None = None  # the least fall in the error rate that counts as progress
    patience: int = 5  # epochs to wait for progress, or more where they are cheap


@dataclass
class Stopper:
    """Follows a run, epoch by epoch, and says when it is over."""

    run: Run
    stopping: Stopping
    patient: bool = True
    idle: int = 0
    best: float = np.inf
    cycle: tuple[int, int] | None = None  # two epochs that ended on the same weights; 0 is the start
    seen: dict[bytes, int] = field(default_factory=dict)

    def __post_init__(self) -> None:
        cheap_epochs = int(PATIENT_WORK / (self.run.row_work * self.run.epoch_length))
        self.patience = max(self.stopping.patience, cheap_epochs if self.patient else 0)
        self._look_for_cycle()

    @property
    def epochs(self) -> int:
        return self.run.steps // self.run.epoch_length

    def next_batch(self) -> int:
        """How many steps to take before looking again. Looking costs more than a small epoch does."""
        epochs = min(1 + self.epochs // 8, STEPS_PER_BATCH // self.run.epoch_length) if self.patient else 1
        if self.stopping.tol is not None:
            epochs = min(epochs, self.patience - self.idle)
        return min(max(1, epochs) * self.run.epoch_length, self.stopping.max_steps - self.run.steps)

    def judge(self, error_rates: Array, updated: bool) -> StopReason | None:
        """Take in the error rates of the latest epochs."""
        if self.stopping.tol is not None:
            best_before = np.minimum.accumulate(np.append(self.best, error_rates))
            progress = np.flatnonzero(error_rates < best_before[:-1] - self.stopping.tol)
            self.idle = len(error_rates) - 1 - progress[-1] if len(progress) else self.idle + len(error_rates)
            self.best = best_before[-1]
        if updated and self._look_for_cycle():
            return "cycle"
        if self.idle >= self.patience:
            return "no_progress"
        if self.run.steps < self.stopping.max_steps:
            return None
        return "no_progress" if self.idle >= max(CLEARLY_IDLE, self.stopping.patience) else "max_iter"

    def _look_for_cycle(self) -> bool:
        state = self.run.state
        between_epochs = self.run.steps % self.run.epoch_length == 0
        if self.stopping.on_cycle and between_epochs and state.weights.size <= MAX_WEIGHTS_FOR_CYCLES:
            earlier = self.seen.setdefault(state.weights.tobytes() + state.biases.tobytes(), self.epochs)
            if earlier != self.epochs:
                self.cycle = (earlier, self.epochs)
        return self.cycle is not None
