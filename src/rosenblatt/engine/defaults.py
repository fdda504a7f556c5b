"""The default way to train a perceptron on encoded rows, chosen so that it needs no tuning."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from rosenblatt.base.arrays import Matrix
from rosenblatt.base.batches import Batches
from rosenblatt.base.linear import Linear, neuron_count
from rosenblatt.base.result import FitResult
from rosenblatt.engine.epochs import train
from rosenblatt.engine.jit import thread_count
from rosenblatt.engine.replay import Replay
from rosenblatt.engine.rule import Rule
from rosenblatt.engine.run import Run
from rosenblatt.engine.state import State
from rosenblatt.engine.stopping import Stopping

# An update moves its own row's score by |x|². A margin of several such moves makes the steps small beside
# the weights, so that noisy rows jolt them less and the boundary keeps clear of both classes.
MARGIN_IN_UPDATES = 4
# Rows to show in all: small tables get many epochs, and large ones few.
STEPS, MIN_EPOCHS, MAX_EPOCHS = 1_000_000, 5, 50


def margin_for(X: Matrix) -> float:
    squares = np.einsum("ij,ij->i", X, X) if isinstance(X, np.ndarray) else X.power(2).sum(axis=1)
    return float(f"{MARGIN_IN_UPDATES * (1 + np.mean(squares, dtype=np.float64)):.2g}")


def epochs_for(rows: int) -> int:
    return int(np.clip(STEPS // rows, MIN_EPOCHS, MAX_EPOCHS))


def train_perceptron(
    rows: Batches, classes: int, *, epochs: int | None = None, seed: int = 0, record: bool = False,
    progress: Callable[[int], None] = lambda rows: None,
) -> tuple[FitResult[Linear], Replay | None]:  # fmt: skip
    """Returns the result, and with `record` its replay."""
    epochs, random = epochs or epochs_for(len(rows)), np.random.default_rng([seed, 2])
    X, labels = rows.whole() if rows.fit_in_memory else next(rows.mixed(random))
    state = State.zeros(X, neuron_count(classes), seed)
    start = Run(X, labels, Rule(margin=margin_for(X)), state, "shuffle", threads=thread_count())
    if rows.fit_in_memory:
        result = train(
            start.fork,
            Stopping(epochs * len(rows)),
            "auto",
            watch=lambda run, updates: progress(len(updates) * len(rows)),
        )
        plain = FitResult(
            result.model, result.reason, result.mistakes, result.steps, result.updates, result.kept
        )
        return plain, Replay.of(start, result) if record else None
    state.prepare(average=True, l1=False)
    start.X = X = X[:1].copy()
    counts: list[int] = []
    while len(counts) < epochs and 0 not in counts:
        counts.append(0)
        for X, labels in rows.mixed(random):
            counts[-1] += int(replace(start, X=X, labels=labels).advance(len(labels)).sum())
            progress(len(labels))
            del X  # or two buffers would be in memory while the next is read
    effort = np.array(counts), len(counts) * len(rows), sum(counts)
    if counts[-1]:
        return FitResult(state.averaged(), "max_iter", *effort, "average"), None
    return FitResult(state.last(), "separated", *effort), None


def warm_up() -> None:
    """Numba loads machine code on first use, so train on two rows."""
    X = np.eye(2, dtype=np.float32)
    train(
        Run(X, np.arange(2, dtype=np.int32), Rule(), State.zeros(X, 1), "shuffle").fork, Stopping(2), "auto"
    )
