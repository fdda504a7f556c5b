"""Going on with the default perceptron on further rows."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np

from rosenblatt.base.arrays import Array, Batches, Matrix
from rosenblatt.base.linear import Linear
from rosenblatt.base.result import FitResult
from rosenblatt.engine.defaults import Paused, epochs_for, first_run, squared_lengths, train_from

# Weights count in the average by the rows before them, to this power less 1. Early ones had seen little.
RECENCY = 3
LONGEST_ROW = 5  # its squared length, in margins


def share_of(new_rows: int, paused: Paused) -> float:
    """What so many new rows count for in the average.

    It goes by rows, not steps, so a small batch has a small say however often it is shown.
    """
    return float(1 - (paused.rows / (paused.rows + new_rows)) ** RECENCY)


def resume_perceptron(
    paused: Paused, rows: Batches, classes: int, *, epochs: int | None = None, seed: int = 0,
    class_weights: Array | None = None, progress: Callable[[int], None] = lambda rows: None,
) -> tuple[FitResult[Linear], Paused]:  # fmt: skip
    """Learn on from the running weights. The result's model is the average over the old rows and the new."""
    share, all_rows = share_of(len(rows), paused), paused.rows + len(rows)
    # Many epochs on a few rows would fit their noise, and undo what the others taught.
    epochs = epochs or int(np.ceil(share * epochs_for(all_rows)))
    random = np.random.default_rng([seed, 2])
    start = first_run(rows, classes, seed, class_weights, random)
    start.state.weights[:], start.state.biases[:] = paused.last.weights, paused.last.biases
    start.rule = start.rule._replace(margin=paused.margin or start.rule.margin)
    damped = partial(_damping, LONGEST_ROW * start.rule.margin)
    result, end = train_from(start, rows, epochs, random, progress, damped)
    old, new = paused.average, result.model.widened()
    average = Linear(
        old.weights + share * (new.weights - old.weights), old.biases + share * (new.biases - old.biases)
    )
    paused = Paused(end.state.last(), average, all_rows, start.rule.margin)
    return replace(result, model=average, kept="average"), paused


def _damping(longest: float, X: Matrix) -> Array:
    """A weight for each row. The scale is the old rows', so one wild value could outweigh them all."""
    return np.asarray(longest / np.maximum(longest, squared_lengths(X).astype(np.float64)))
