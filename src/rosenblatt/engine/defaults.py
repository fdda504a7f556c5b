"""The default ways to train each kind of model on encoded rows, chosen so that they need no tuning."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from rosenblatt.base.arrays import Array, Batches, Matrix
from rosenblatt.base.linear import Linear, neuron_count
from rosenblatt.base.result import FitResult
from rosenblatt.engine.epochs import run_epochs, run_in_memory
from rosenblatt.engine.jit import thread_count
from rosenblatt.engine.network.backprop import Network
from rosenblatt.engine.network.penalty import penalty_for
from rosenblatt.engine.network.train import train_network
from rosenblatt.engine.order import epoch_orders
from rosenblatt.engine.perceptron import Rule, weights_by_neuron
from rosenblatt.engine.replay import Replay
from rosenblatt.engine.run import EpochCounts, Run
from rosenblatt.engine.state import State
from rosenblatt.engine.stopping import Stopping

# An update moves its own row's score by |x|². A margin of several such moves makes the steps small beside
# the weights, so that noisy rows jolt them less and the boundary keeps clear of both classes. A wider one
# takes more epochs to fill.
MARGIN_IN_UPDATES, KERNEL_MARGIN_IN_UPDATES = 3, 2
# Rows to show in all: small tables get many epochs, and large ones few.
STEPS, MIN_EPOCHS, MAX_EPOCHS = 1_000_000, 5, 100


def squared_lengths(X: Matrix) -> Array:
    return np.asarray(np.einsum("ij,ij->i", X, X) if isinstance(X, np.ndarray) else X.power(2).sum(axis=1))


def rule_for(X: Matrix, classes: int) -> Rule:
    """The default rule for these rows: with a margin, and joint if there are more than two classes."""
    margin = MARGIN_IN_UPDATES * (1 + np.mean(squared_lengths(X), dtype=np.float64))
    return Rule(margin=float(f"{margin:.2g}"), joint=classes > 2)


def epochs_for(rows: int) -> int:
    """The default limit on epochs for so many rows."""
    return int(np.clip(STEPS // rows, MIN_EPOCHS, MAX_EPOCHS))


@dataclass(frozen=True)
class Paused:
    """Where learning left off, for `resume.py`."""

    last: Linear
    average: Linear
    rows: int
    margin: float | None  # None if it is not known


def train_perceptron(
    rows: Batches, classes: int, *, epochs: int | None = None, seed: int = 0, record: bool = False,
    class_weights: Array | None = None, progress: Callable[[int], None] = lambda rows: None,
) -> tuple[FitResult[Linear], Replay | None, Paused]:  # fmt: skip
    """Train with a margin on shuffled rows, and average the weights unless the rows end up separated.

    Returns the result, its replay if `record` is set, and where it left off. `progress` is told of each
    further number of rows that have been shown. A class's weight multiplies its rows' corrections.
    """
    random = np.random.default_rng([seed, 2])
    start = first_run(rows, classes, seed, class_weights, random)
    result, end = train_from(start, rows, epochs or epochs_for(len(rows)), random, progress)
    replay = Replay.of(start, result, end.rule) if record and rows.fit_in_memory else None
    return result, replay, Paused(end.state.last(), result.model, len(rows), start.rule.margin)


def first_run(
    rows: Batches, classes: int, seed: int, class_weights: Array | None, random: np.random.Generator
) -> Run:
    """A run from weights of 0, over all the rows or over their first batch."""
    X, labels = rows.whole() if rows.fit_in_memory else next(rows.mixed(random))
    state = State.zeros(X, neuron_count(classes), seed)
    # Weights of 1 stand for none, so that the same machine code serves both.
    by_class = weights_by_neuron(np.ones(classes) if class_weights is None else class_weights)
    return Run(X, labels, rule_for(X, classes), state, "shuffle", by_class, threads=thread_count())


def train_from(
    start: Run, rows: Batches, epochs: int, random: np.random.Generator, progress: Callable[[int], None],
    row_weights: Callable[[Matrix], Array | None] = lambda X: None,
) -> tuple[FitResult[Linear], Run]:  # fmt: skip
    """Take the epochs, in memory or a batch at a time. Returns the result, and the run as it ended."""
    stopping = Stopping(epochs * len(rows))
    if rows.fit_in_memory:
        start.row_weights = row_weights(start.X)
        return run_in_memory(
            start.fork, stopping, "auto", lambda _, latest: progress(len(latest) * len(rows))
        )
    start.state.prepare(average=True, l1=False)
    start.X = start.X[:0].copy()  # frees the first batch
    return run_epochs(
        Stream(rows, start, start.state, random, progress, row_weights), stopping, "auto"
    ), start


@dataclass
class Stream:
    """The `Source` for rows that are read a batch at a time. It takes whole epochs."""

    rows: Batches
    settings: Run  # each batch's run is this one with the batch put in
    state: State
    random: np.random.Generator
    progress: Callable[[int], None]
    row_weights: Callable[[Matrix], Array | None]
    steps: int = 0

    @property
    def epoch_length(self) -> int:
        return len(self.rows)

    def take_steps(self, steps: int) -> EpochCounts:
        counts = np.zeros((2, 1), np.int64)
        for X, labels in self.rows.mixed(self.random):
            run = replace(self.settings, X=X, labels=labels, row_weights=self.row_weights(X))
            counts += EpochCounts.of(run.take_steps(len(labels)), len(labels))
            self.progress(len(labels))
            del X, run  # or two batches would be in memory while the next is read
        self.steps += steps
        return EpochCounts(*counts)

    def is_separated_by(self, model: Linear) -> bool:
        return True  # it is asked only after an epoch in which every row cleared a wide margin


def kernel_settings(**given: Any) -> dict[str, Any]:
    """The settings for `train_kernel`: those given, and defaults that suit noisy tables."""
    return {"margin": KERNEL_MARGIN_IN_UPDATES, "joint": given.get("combine") != "vote"} | given


def train_penalised_network(
    X: Matrix, labels: Array, classes: int, *, hidden: int, seed: int = 0, **settings: Any
) -> FitResult[Network]:
    """Train a network with a penalty that suits the rows."""
    penalty = penalty_for(X, labels, classes, hidden, seed)
    return train_network(X, labels, classes, hidden=hidden, seed=seed, penalty=penalty, **settings)


def warm_up() -> None:
    """Start Numba, which is most of the wait for machine code. Which loop is needed depends on the data."""
    epoch_orders("shuffle", rows=2, seed=0, first_epoch=0, epochs=1)
