"""The record of a run. Training is repeatable, so the start is enough: any step is found by replaying."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from rosenblatt.base.arrays import Array, Matrix, dense, evenly
from rosenblatt.base.linear import Linear, targets
from rosenblatt.engine.epochs import Outcome
from rosenblatt.engine.rule import Rule
from rosenblatt.engine.run import Run
from rosenblatt.engine.stopping import STEPS_PER_BATCH
from rosenblatt.engine.units import Units


@dataclass(frozen=True)
class Step:
    """One row shown to the neurons. `t`, `scores` and `y` have an entry for each neuron."""

    number: int  # from 1
    epoch: int  # from 1
    row: int  # from 0
    x: Array
    t: Array
    scores: Array
    y: Array
    before: Linear
    change: Linear
    after: Linear
    updated: bool


@dataclass(frozen=True)
class Replay:
    start: Run
    result: Outcome
    # The textbook neuron works in whole numbers: its inputs and weights are multiplied by these.
    x_factor: float = 1.0
    w_factor: float = 1.0
    units: Units | None = None  # those of the run, if not the user's; steps are reported in the user's

    @classmethod
    def of(cls, start: Run, result: Outcome, x_factor: float = 1.0, w_factor: float = 1.0) -> Self:
        """Keep its own copy of the data, which the caller may go on to change."""
        X = start.X.copy()
        weights = None if start.row_weights is None else start.row_weights.copy()
        start = replace(start, X=X, row_weights=weights, rule=result.run.rule)
        start.state.prepare(average=False, l1=start.rule.l1_step > 0)
        return cls(start, replace(result, run=start), x_factor, w_factor)

    @property
    def X(self) -> Matrix:
        if self.units:
            return self.units.X
        return self.start.X if self.x_factor == 1 else self.start.X / self.x_factor

    @property
    def rule(self) -> Rule:
        """The rule in the user's units."""
        rule, unit = self.start.rule, self.start.state.unit
        return rule._replace(rate=rule.rate * unit * self.x_factor / self.w_factor, margin=rule.margin * unit)

    @property
    def first(self) -> Linear:
        return self._unscaled(self.start.state.last())

    @property
    def final(self) -> Linear:
        return self._unscaled(self.result.model)

    def update_numbers(self, most: int) -> list[int]:
        """The numbers of the steps that changed the weights; if there are too many, an even choice."""
        total = int(self.result.updates)
        wanted = evenly(total, most)
        run, numbers, passed = self.start.fork(), [], 0
        while passed < total:
            first = run.steps + 1
            found = np.flatnonzero(run.advance(min(STEPS_PER_BATCH, self.result.steps - run.steps))) + first
            numbers += found[wanted[(wanted >= passed) & (wanted < passed + len(found))] - passed].tolist()
            passed += len(found)
        return numbers

    def steps(self, numbers: Iterable[int] | None = None) -> Iterator[Step]:
        """The steps with these rising numbers, or all of them."""
        run = self.start.fork()
        for number in range(1, self.result.steps + 1) if numbers is None else numbers:
            while run.steps < number - 1:
                run.advance(min(STEPS_PER_BATCH, number - 1 - run.steps))
            yield self._take_step(run)

    def _take_step(self, run: Run) -> Step:
        row, before = int(run.upcoming(1)[0]), run.state.last()
        updated = bool(run.advance(1)[0])
        after = run.state.last()
        x = dense((self.units.X if self.units else run.X)[row : row + 1])
        t = targets(run.labels[row : row + 1], len(before.biases))[0]
        scores = run.scores[: len(t)] * run.state.unit
        y = run.rule.outputs(run.scores[: len(t)], t)
        change = Linear(after.weights - before.weights, after.biases - before.biases)
        return Step(
            run.steps, (run.steps - 1) // run.epoch_length + 1, row, x[0] / self.x_factor,
            t.astype(int), scores / (self.x_factor * self.w_factor), y.astype(int),
            self._unscaled(before), self._unscaled(change), self._unscaled(after), updated,
        )  # fmt: skip

    def _unscaled(self, model: Linear) -> Linear:
        if self.units:
            return self.units.for_raw_values(model)
        return Linear(model.weights / self.w_factor, model.biases / (self.w_factor * self.x_factor))
