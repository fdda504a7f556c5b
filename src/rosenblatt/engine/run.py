"""A training run over rows in memory. It chooses the order of the rows, and shares neurons among threads."""

import math
from dataclasses import dataclass, field, replace
from typing import NamedTuple, Self

import numpy as np

from rosenblatt.base.arrays import Array, Matrix, not_finite, require_finite
from rosenblatt.base.linear import Linear, targets
from rosenblatt.engine.jit import in_threads, split_range
from rosenblatt.engine.order import MIN_ROWS_FOR_RUNS, Order, epoch_orders
from rosenblatt.engine.perceptron import Counters, Examples, Rule, Trace, apply_rule
from rosenblatt.engine.rows import rows_of
from rosenblatt.engine.state import State

ROW_OVERHEAD = 20  # visiting a row costs about this many multiply-adds, however short it is
PADDING = 16  # keeps each thread's scores off the others' cache lines
LONG_EPOCH = 1000  # rows
NEAREST_ROWS = 100  # only so many rows, those nearest the boundary, are checked for rounding


class Limits(NamedTuple):
    """How a run's work is divided into calls and threads. None of this changes the result."""

    work_per_call: int = 200_000_000  # multiply-adds; Python sees Ctrl-C only between compiled calls
    work_per_thread: int = 1_000_000  # multiply-adds; starting a thread takes about as long
    python_steps: int = 0  # how many steps run uncompiled at first, which is safe only in exact arithmetic


class ScoreTooLarge(Exception):
    """A score reached the rule's `max_score` after this many steps."""

    def __init__(self, steps: int) -> None:
        self.steps = steps


class EpochCounts(NamedTuple):
    """The number of mistakes and of updates in each of some epochs."""

    mistakes: Array
    updates: Array

    @classmethod
    def of(cls, trace: Trace, epoch_length: int) -> Self:
        """Add up a trace that starts at the beginning of an epoch."""
        mistakes, updates = trace.mistakes, trace.updates
        starts = np.arange(0, len(updates), epoch_length)
        if len(starts) == 1 or epoch_length > LONG_EPOCH:  # Counting is then much faster than `reduceat`.
            parts = [slice(start, start + epoch_length) for start in starts.tolist()]
            return cls(
                *np.array([[np.count_nonzero(one[part]) for part in parts] for one in (mistakes, updates)])
            )
        return cls(np.add.reduceat(mistakes, starts), np.add.reduceat(updates, starts))


@dataclass
class Run:
    """Rows, a rule, and the state that is being trained. From a given state, a run is deterministic."""

    X: Matrix  # C-ordered or CSR, of the weights' dtype
    labels: Array  # int32 class numbers
    rule: Rule
    state: State
    order: Order = "cycle"
    class_weights: Array | None = None  # as in `Examples`
    row_weights: Array | None = None
    rows: Array | None = None  # uint32; train on these rows only
    threads: int = 1
    limits: Limits = field(default_factory=Limits)
    steps: int = 0  # rows shown so far
    _queue: Array = field(default_factory=lambda: np.empty(0, np.uint32))  # rows drawn but not yet shown

    @property
    def epoch_length(self) -> int:
        return len(self.labels if self.rows is None else self.rows)

    @property
    def row_work(self) -> float:
        """Roughly the multiply-adds that one neuron spends on one row."""
        return float(self.X.size / self.X.shape[0] + ROW_OVERHEAD)

    def take(self, array: Matrix) -> Matrix:
        """The part of a per-row array that this run trains on."""
        return array if self.rows is None else array[self.rows]

    def rows_with_weight(self) -> Array:
        return np.arange(len(self.labels)) if self.row_weights is None else np.flatnonzero(self.row_weights)

    def fork(self) -> Self:
        """An independent run that will take the same steps from here."""
        return replace(self, state=self.state.copy())

    def upcoming(self, steps: int) -> Array:
        """The rows that the next steps will show."""
        missing = steps - len(self._queue)
        if missing > 0:
            state, epochs = self.state, math.ceil(missing / self.epoch_length)
            python = self.steps + steps <= self.limits.python_steps
            # Only two classes are shuffled in runs. Many sorted classes would lose accuracy by it.
            in_runs = len(state.biases) == 1 and self.epoch_length >= MIN_ROWS_FOR_RUNS
            drawn = epoch_orders(
                self.order, self.epoch_length, state.seed, state.epochs, epochs, python, in_runs
            )
            state.epochs += epochs
            drawn = drawn if self.rows is None else self.rows[drawn]
            self._queue = np.concatenate([self._queue, drawn]) if len(self._queue) else drawn
        return self._queue[:steps]

    def take_steps(self, steps: int) -> Trace:
        """Apply the rule to the next rows. The trace has the scores only after a single step."""
        order = self.upcoming(steps)
        state, rule, neurons = self.state, self.rule, len(self.state.biases)
        loop = (
            apply_rule.python if self.steps + steps <= self.limits.python_steps else apply_rule.machine_code
        )
        examples = Examples(rows_of(self.X), self.labels, self.class_weights, self.row_weights)
        trace = Trace(np.zeros(steps, np.bool_), np.zeros(steps, np.bool_), np.empty(neurons))

        def apply_to(group: tuple[int, int] | None) -> tuple[int, tuple[float, ...]]:
            scores = trace.scores if steps == 1 else np.empty(neurons + PADDING)[:neurons]
            part = Trace(trace.mistakes[done:], trace.updates[done:], scores)
            return loop(examples, rows, rule, rule.penalties, state.neurons, group, state.counters, part)

        step_work = self._step_work()
        per_call = max(1, int(self.limits.work_per_call / step_work))
        for done in range(0, steps, per_call):
            rows = order[done : done + per_call]
            if neurons == 1:
                taken, counters = apply_to(None)
            else:  # One-vs-rest neurons are independent, so threads do not change the result.
                threads = min(self.threads, int(step_work * (len(rows) - 1) / self.limits.work_per_thread))
                groups = split_range(neurons, 1 if rule.joint else threads)
                taken, counters = min(in_threads(apply_to, groups))  # the group that stopped first
            state.counters = Counters(*counters)
            if taken < len(rows):
                if rule.max_score < np.inf:
                    raise ScoreTooLarge(self.steps + done + taken)
                raise not_finite(self.X, int(rows[taken]))
        self._queue, self.steps = self._queue[steps:], self.steps + steps
        return trace

    def _step_work(self) -> float:
        """The multiply-adds of a step. Strong L2 rescales every weight every few rows, and L1 is slow."""
        l2_work = 4 * (1 - self.rule.shrink) * int(self.X.shape[1])
        return len(self.state.biases) * (self.row_work * (5 if self.rule.l1_step else 1) + l2_work)

    def is_separated_by(self, model: Linear) -> bool:
        """Whether the model is right on every training row whose weight is not 0."""
        t = targets(self.labels, len(model.biases))
        scores = require_finite(model.scores(self.X), self.X)
        if self.rule.joint:
            own = np.arange(len(scores)), self.labels
            own_scores, scores[own] = scores[own], -np.inf
            leads = (own_scores - scores.max(axis=1))[:, None]
            # No lead can have larger terms than this model has.
            sizes = Linear(2 * abs(model.weights).max(axis=0)[None], 2 * abs(model.biases).max(keepdims=True))
            _zero_near_ties(leads, sizes, self.X)
            right = leads[:, 0] > 0
        else:
            if self.rule.tie_if_0 != self.rule.tie_if_1:  # A tie is a mistake, so a near tie is too.
                _zero_near_ties(scores, model, self.X)
            right = (self.rule._replace(margin=0.0).outputs(scores, t) == t).all(axis=1)
        if self.row_weights is not None:
            right |= self.row_weights == 0
        if self.class_weights is not None:
            right |= (self.class_weights[np.arange(t.shape[1]), t.astype(np.intp)] == 0).any(axis=1)
        return bool(self.take(right).all())


def _zero_near_ties(scores: Array, model: Linear, X: Matrix) -> None:
    """Set to 0 the scores whose sign could change if their terms were added in another order."""
    distances = np.abs(scores).min(axis=1)
    rows = distances.argpartition(min(NEAREST_ROWS, len(distances) - 1))[:NEAREST_ROWS]
    sizes = Linear(np.abs(model.weights), np.abs(model.biases)).scores(abs(X[rows]))
    scores[rows] *= np.abs(scores[rows]) > 2 * np.finfo(X.dtype).eps * sizes
