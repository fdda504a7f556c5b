"""Rounds of mixing: every partition learns from the same weights, and the results are averaged."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from rosenblatt.base.arrays import Array, weights_overflowed
from rosenblatt.base.linear import Linear
from rosenblatt.distributed.pairing import Lazy
from rosenblatt.distributed.partitions import Part, compute, delayed
from rosenblatt.engine.perceptron import Counters, Neurons
from rosenblatt.engine.run import EpochCounts, Run
from rosenblatt.engine.state import State

# Results are added up on the workers this many at a time, so that the client receives only one.
FAN_IN = 16


class Rounds:
    """The epoch loop's `Source` for rows on Dask, where an epoch is one round."""

    def __init__(self, parts: Sequence[Lazy], rows: int, settings: Run) -> None:
        """Each partition's run is `settings` with its own rows put in."""
        self.parts, self.epoch_length, self.settings = parts, rows, settings
        self.state, self.steps = settings.state, 0
        self.total = np.zeros_like(_as_matrix(self.state.last()))  # the sum of the weights after every row

    def take_steps(self, steps: int) -> EpochCounts:
        state = self.state
        start = State(
            Neurons(state.weights.copy(), state.biases.copy()), seed=state.seed, epochs=state.epochs
        )
        shared = delayed(replace(self.settings, state=start), traverse=False)
        sums = [delayed(_local_epoch)(part, shared, index) for index, part in enumerate(self.parts)]
        while len(sums) > 1:  # a fixed tree, since rounding depends on the order of a sum
            sums = [delayed(_add)(sums[first : first + FAN_IN]) for first in range(0, len(sums), FAN_IN)]
        last, total, mistakes, updates = sums[0].compute()
        self.steps, self.total = self.steps + steps, self.total + total
        with np.errstate(over="ignore", invalid="ignore"):
            state.weights[...], state.biases[...] = last[:, :-1] / steps, last[:, -1] / steps
            if not np.isfinite(state.weights).all():
                raise weights_overflowed(state.weights)
            lag = self.steps * _as_matrix(Linear(state.weights, state.biases)) - self.total  # see `State`
            weight_sums = lag[:, :-1].astype(state.weights.dtype)
        state.neurons = Neurons(state.weights, state.biases, weight_sums, lag[:, -1].copy())
        state.counters = Counters(steps=float(self.steps), scale_sum=float(self.steps))
        state.epochs += 1
        return EpochCounts(mistakes, updates)

    def is_separated_by(self, model: Linear) -> bool:
        shared = delayed((self.settings, model), traverse=False)
        return all(compute(*(delayed(_is_separated)(part, shared) for part in self.parts)))


def _as_matrix(model: Linear) -> Array:
    """Neurons × (features + 1), with the bias at the end."""
    return np.column_stack([model.weights, model.biases]).astype(np.float64, copy=False)


# These run on the workers. They change no argument, so Dask can run them again if a worker is lost.


def _local_epoch(part: Part, shared: Run, index: int) -> list[Any]:
    """Run one epoch on a partition.

    Returns the last and the mean weights, each times the number of rows, then the mistakes and the updates.
    """
    X, labels = part
    start = shared.state
    seed = int(np.random.default_rng([start.seed, index]).integers(2**63))
    state = State.zeros(X, len(start.biases), seed)
    state.weights[...], state.biases[...], state.epochs = start.weights, start.biases, start.epochs
    state.prepare(average=True, l1=shared.rule.l1_step > 0)
    rows = len(labels)
    counts = EpochCounts(np.zeros(1, int), np.zeros(1, int))
    if rows:
        counts = EpochCounts.of(replace(shared, X=X, labels=labels, state=state).take_steps(rows), rows)
    return [rows * _as_matrix(state.last()), rows * _as_matrix(state.averaged()), *counts]


def _add(results: list[list[Any]]) -> list[Any]:
    return [sum(terms) for terms in zip(*results, strict=True)]


def _is_separated(part: Part, shared: tuple[Run, Linear]) -> bool:
    X, labels = part
    settings, model = shared
    return not len(labels) or replace(settings, X=X, labels=labels).is_separated_by(model)
