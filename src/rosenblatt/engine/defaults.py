"""The default ways to train each kind of model on encoded rows, chosen so that they need no tuning."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from rosenblatt.base.arrays import Array, Batches, Block, Matrix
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
LONGEST_ROW = 5  # In further training, a row is damped if its squared length passes this many margins.


def squared_lengths(X: Matrix) -> Array:
    return np.asarray(np.einsum("ij,ij->i", X, X) if isinstance(X, np.ndarray) else X.power(2).sum(axis=1))


def rule_for(X: Matrix, classes: int) -> Rule:
    """The default rule for these rows: with a margin, and joint if there are more than two classes."""
    return Rule(margin=margin_for(np.mean(squared_lengths(X), dtype=np.float64)), joint=classes > 2)


def margin_for(mean_squared_length: float) -> float:
    return float(f"{MARGIN_IN_UPDATES * (1 + mean_squared_length):.2g}")


def epochs_for(rows: int) -> int:
    """The default limit on epochs for so many rows."""
    return int(np.clip(STEPS // rows, MIN_EPOCHS, MAX_EPOCHS))


def train_perceptron(
    rows: Batches, classes: int, *, epochs: int | None = None, seed: int = 0, record: bool = False,
    class_weights: Array | None = None, progress: Callable[[int], None] = lambda rows: None,
    start: Linear | None = None, margin: float | None = None,
) -> tuple[FitResult[Linear], Replay | None, Linear, float]:  # fmt: skip
    """Train with a margin on shuffled rows, and average the weights unless the rows end up separated.

    Returns the result, its replay if `record` is set, the last weights and the margin. Give those two as
    `start` and `margin` to go on with further rows. A class's weight multiplies its rows' updates.
    """
    random = np.random.default_rng([seed, 2])
    run = _first_run(rows, classes, seed, class_weights, random)
    margin = margin or run.rule.margin
    run.rule = run.rule._replace(margin=margin)
    if start:
        run.state.weights[:], run.state.biases[:] = start.weights, start.biases

    def row_weights(block: Block) -> Array | None:
        if not start:
            return block.weights
        return _damping(block.X, LONGEST_ROW * margin) * (1 if block.weights is None else block.weights)

    stopping = Stopping((epochs or epochs_for(len(rows))) * len(rows))
    if not rows.fit_in_memory:
        run.state.prepare(average=True, l1=False)
        run.X = run.X[:0].copy()  # This frees the first batch.
        result = run_epochs(Stream(rows, run, run.state, random, progress, row_weights), stopping, "auto")
        return result, None, run.state.last(), margin
    run.row_weights = row_weights(rows.whole())
    result, end = run_in_memory(run.fork, stopping, "auto", lambda _, new: progress(len(new) * len(rows)))
    return result, Replay.of(run, result, end.rule) if record else None, end.state.last(), margin


def _first_run(
    rows: Batches, classes: int, seed: int, class_weights: Array | None, random: np.random.Generator
) -> Run:
    """A run from weights of 0, over all the rows or over their first batch."""
    X, labels, *_ = rows.whole() if rows.fit_in_memory else next(rows.mixed(random))
    state = State.zeros(X, neuron_count(classes), seed)
    # Unweighted classes get weights of 1, so that the same machine code serves both cases.
    by_class = weights_by_neuron(np.ones(classes) if class_weights is None else class_weights)
    return Run(X, labels, rule_for(X, classes), state, "shuffle", by_class, threads=thread_count())


def _damping(X: Matrix, longest: float) -> Array:
    """A weight for each row. Further rows keep the old scale, so one outlier could outweigh all the rest."""
    return np.asarray(longest / np.maximum(longest, squared_lengths(X).astype(np.float64)))


@dataclass
class Stream:
    """The `Source` for rows that are read a batch at a time. It takes whole epochs."""

    rows: Batches
    settings: Run  # each batch's run is this one with the batch put in
    state: State
    random: np.random.Generator
    progress: Callable[[int], None]
    row_weights: Callable[[Block], Array | None]
    steps: int = 0

    @property
    def epoch_length(self) -> int:
        return len(self.rows)

    def take_steps(self, steps: int) -> EpochCounts:
        counts = np.zeros((2, 1), np.int64)
        for block in self.rows.mixed(self.random):
            X, labels = block.X, block.labels
            run = replace(self.settings, X=X, labels=labels, row_weights=self.row_weights(block))
            counts += EpochCounts.of(run.take_steps(len(labels)), len(labels))
            self.progress(len(labels))
            del block, X, run  # Otherwise two batches would be in memory while the next is read.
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
