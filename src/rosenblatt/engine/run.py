"""One run of the loop over one data set: which row comes next, and on which thread."""

from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from operator import call
from typing import Self

import numpy as np

from rosenblatt.base.arrays import Array, Matrix, not_finite
from rosenblatt.engine import prefetch as conveyor
from rosenblatt.engine.jit import in_threads, shares
from rosenblatt.engine.order import Order, epoch_orders
from rosenblatt.engine.perceptron import Rows, rows_of, sweep
from rosenblatt.engine.rule import Clock, Rule
from rosenblatt.engine.state import State

# Python sees Ctrl-C only between compiled calls, so each gets about a tenth of a second of work.
WORK_PER_CALL = 200_000_000
# Visiting a row costs about as much as this many multiply-adds, however short it is.
ROW_OVERHEAD = 20
ROWS_WORTH_DRAWING_AHEAD = 200_000
# Each thread writes its own scores, and this keeps them off the others' cache lines.
PADDING = 16
ONLY_ROW = np.zeros(1, np.uint32)


@dataclass
class Run:
    """A state on its way through the data. The same run from the same state always ends the same."""

    X: Matrix  # C-ordered or CSR, of the weights' dtype
    labels: Array  # int32 class numbers
    rule: Rule
    state: State
    order: Order = "cycle"
    class_weights: Array | None = None  # neurons × (weight of a 0, weight of a 1)
    row_weights: Array | None = None
    rows: Array | None = None  # uint32; train on these rows only
    threads: int = 1
    steps: int = 0  # rows shown so far
    scores: Array = field(default_factory=lambda: np.empty(0))  # those of the last row, after a single step
    _spare: Array | None = None  # the next epoch's order, if another core has drawn it already
    _queue: Array = field(default_factory=lambda: np.empty(0, np.uint32))  # rows drawn but not yet shown

    @property
    def epoch_length(self) -> int:
        return len(self.labels if self.rows is None else self.rows)

    @cached_property
    def row_work(self) -> float:
        """Roughly the multiply-adds that one neuron spends on one row."""
        return float(self.X.size / self.X.shape[0] + ROW_OVERHEAD)

    def take(self, array: Matrix) -> Matrix:
        """The part of a per-row array that this run trains on."""
        return array if self.rows is None else array[self.rows]

    def fork(self) -> Self:
        """An independent run that will take the same steps from here."""
        return replace(self, state=self.state.copy())

    def upcoming(self, steps: int) -> Array:
        """The rows that the next steps will show."""
        if (missing := steps - len(self._queue)) > 0:
            epochs = -(-missing // self.epoch_length)
            drawn = self._draw(epochs) if self._spare is None or epochs > 1 else self._spare
            self._spare = None
            self.state.epochs += epochs
            drawn = drawn if self.rows is None else self.rows[drawn]
            self._queue = np.concatenate([self._queue, drawn]) if len(self._queue) else drawn
        return self._queue[:steps]

    def _draw(self, epochs: int) -> Array:
        return epoch_orders(self.order, self.epoch_length, self.state.seed, self.state.epochs, epochs)

    def advance(self, steps: int) -> Array:
        """Take the next steps. Returns whether each changed the weights."""
        jobs = [partial(self._show, self.upcoming(steps))]
        idle_core = self.threads > 1 and len(self.state.biases) == 1 and isinstance(self.X, np.ndarray)
        if idle_core and self.order != "cycle" and steps >= self.epoch_length >= ROWS_WORTH_DRAWING_AHEAD:
            jobs.append(partial(self._draw, 1))
        updated, *spare = in_threads(call, jobs)
        self._spare = spare[0] if spare else self._spare
        self._queue = self._queue[steps:]
        self.steps += steps
        return updated

    def _show(self, order: Array) -> Array:
        updated = np.zeros(len(order), np.bool_)
        idle_core = len(self.state.biases) == 1 and self.threads > 1
        # A tray is one compiled call, which strong L2 would make too long for Ctrl-C.
        gentle = self.rule.shrink > 0.999
        if idle_core and gentle and self.order != "cycle" and conveyor.pays(self.X, len(order)):
            self._show_from_trays(order, updated)
        else:
            self._show_in_place(order, updated)
        return updated

    def _show_in_place(self, order: Array, updated: Array) -> None:
        neurons = len(self.state.biases)
        step_work = self.row_work * neurons * self._slowdown()
        per_call = max(1, int(WORK_PER_CALL / step_work))
        data, scattered = (rows_of(self.X), self.labels, self.row_weights), self.order != "cycle"
        for start in range(0, len(order), per_call):
            part = slice(start, start + per_call)
            # Neurons learn independently, so how they are shared out changes nothing.
            groups = shares(neurons, step_work * (len(order[part]) - 1), self.threads)
            show = partial(self._sweep, *data, order[part], scattered, updated[part])
            self._settle(order[part], *min(in_threads(show, groups)))

    def _show_from_trays(self, order: Array, updated: Array) -> None:
        start = 0
        for tray, labels in conveyor.trays(self.X, self.labels, order):
            part, in_order = slice(start, start + len(labels)), np.arange(len(labels), dtype=np.uint32)
            row_weights = None if self.row_weights is None else self.row_weights[order[part]]
            result = self._sweep(tray, labels, row_weights, in_order, False, updated[part], (0, 1))
            self._settle(order[part], *result)
            start = part.stop

    def _settle(self, order: Array, reached: int, clock: Clock) -> None:
        """Take in the result of a sweep, which stops short at a score that is not finite."""
        self.state.clock = clock
        if reached < len(order):
            raise not_finite(self.X, int(order[reached]))

    def _slowdown(self) -> float:
        """Strong L2 folds its scale into every weight every few rows, and L1 is slow on each."""
        rule = self.rule
        return 1 + 4 * (1 - rule.shrink) * int(self.X.shape[1]) / self.row_work + (4 if rule.l1_step else 0)

    def _sweep(
        self, X: Rows, labels: Array, row_weights: Array | None, order: Array, scattered: bool,
        updated: Array, group: tuple[int, int],
    ) -> tuple[int, Clock]:  # fmt: skip
        state = self.state
        self.scores = scores = np.empty(len(state.biases) + PADDING)
        return sweep(
            X, labels, order, (*self.rule,), scattered, state.clock,
            state.weights, state.biases, state.weight_sums, state.bias_sums, state.l1_paid,
            self.class_weights, row_weights, *group, scores, updated,
        )  # fmt: skip


def learn_row(x: Matrix, label: Array, rule: Rule, state: State) -> None:
    """One epoch over one harmless row, without the bookkeeping of a `Run`, which costs ten times as much."""
    neurons = len(state.biases)
    _, state.clock = sweep(
        rows_of(x), label, ONLY_ROW, (*rule,), False, state.clock,
        state.weights, state.biases, state.weight_sums, state.bias_sums, state.l1_paid,
        None, None, 0, neurons, np.empty(neurons), np.empty(1, np.bool_),
    )  # fmt: skip
    state.epochs += 1
