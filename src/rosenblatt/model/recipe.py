"""The default way to train a perceptron on encoded rows, chosen so that it needs no tuning."""

from collections.abc import Callable

import numpy as np

from rosenblatt.engine.linear import Outcome, train
from rosenblatt.engine.machine import thread_count
from rosenblatt.engine.run import Run
from rosenblatt.engine.state import State
from rosenblatt.engine.stopping import Stopping
from rosenblatt.engine.values import Array, Matrix, Rule, neuron_count

# An update moves its own row's score by |x|². A margin of several such moves makes the steps small beside
# the weights, so that noisy rows jolt them less and the boundary keeps clear of both classes.
MARGIN_IN_UPDATES = 4
# Rows to show in all: small tables get many epochs, and large ones few.
STEPS, FEWEST_EPOCHS, MOST_EPOCHS = 1_000_000, 5, 50


def margin_for(X: Matrix, rows: Array | None = None) -> float:
    """Only `rows` count, if given, so that held-out rows have no say."""
    squares = squared_lengths(X)
    return margin_from(float(np.mean(squares if rows is None else squares[rows], dtype=np.float64)))


def squared_lengths(X: Matrix) -> Array:
    return np.asarray(np.einsum("ij,ij->i", X, X) if isinstance(X, np.ndarray) else X.power(2).sum(axis=1))


def margin_from(mean_squared_length: float) -> float:
    return float(f"{MARGIN_IN_UPDATES * (1 + mean_squared_length):.2g}")


def epochs_for(rows: int) -> int:
    return int(np.clip(STEPS // rows, FEWEST_EPOCHS, MOST_EPOCHS))


def train_perceptron(
    X: Matrix, labels: Array, rows: Array | None, classes: int, epochs: int | None, seed: int,
    progress: Callable[[str, int], None],
) -> tuple[Run, Outcome]:  # fmt: skip
    """Returns the run as it started, and how it ended. `rows` are those to train on, if not all."""
    state = State.zeros(X, neuron_count(classes), seed)
    start = Run(
        X, labels, Rule(margin=margin_for(X, rows)), state, "shuffle", rows=rows, threads=thread_count()
    )
    stopping = Stopping((epochs or epochs_for(start.epoch_length)) * start.epoch_length)
    outcome = train(
        start.fork,
        stopping,
        "auto",
        watch=lambda run, updates: progress("Training", len(updates) * run.epoch_length),
    )
    return start, outcome
