"""The record of a run. Training is repeatable, so the start is enough: any step is found by replaying."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from rosenblatt.base.arrays import Array, Matrix, dense, evenly
from rosenblatt.base.decimals import without_noise
from rosenblatt.base.linear import Linear, targets
from rosenblatt.base.result import FitResult
from rosenblatt.engine.perceptron import Rule, best_rival, weighted_rate
from rosenblatt.engine.run import Run
from rosenblatt.engine.stopping import MAX_STEPS_AT_ONCE
from rosenblatt.engine.units import Units


@dataclass(frozen=True)
class Step:
    """One row shown to the neurons. `t`, `scores` and `y` have an entry for each neuron.

    `t` and `y` are the rule's own: −1 and +1 for "sign", and a real y for "adaline" and "sigmoid".
    """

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
    worth: Array  # for each neuron, the weights of the row and of its class, which multiply η
    rival: int | None = None  # under the joint rule, the other class with the highest score

    @property
    def lead(self) -> float | None:
        """Under the joint rule, the score of the row's own class minus its rival's."""
        return None if self.rival is None else self.scores[self.t.argmax()] - self.scores[self.rival]


@dataclass(frozen=True)
class Replay:
    """A run's start and result, from which its steps are worked out in the user's units."""

    start: Run
    result: FitResult[Linear]
    # The textbook neuron works in whole numbers: its inputs and weights are multiplied by these.
    x_factor: float = 1.0
    w_factor: float = 1.0
    units: Units | None = None  # those of the run, if not the user's; steps are reported in the user's
    digits: int | None = None  # under a textbook rule, the significant digits that its steps are written with

    @classmethod
    def of(
        cls, start: Run, result: FitResult[Linear], rule: Rule, x_factor: float = 1, w_factor: float = 1
    ) -> Self:
        """The replay of a run that ended with this rule. It copies the data, which the caller may change."""
        weights = None if start.row_weights is None else start.row_weights.copy()
        start = replace(start, X=start.X.copy(), row_weights=weights, rule=rule)
        start.state.prepare(average=False, l1=rule.l1_step > 0)
        if result.steps > start.limits.python_steps:  # machine code is loaded, so every replay may use it
            start.limits = start.limits._replace(python_steps=0)
        return cls(start, result, x_factor, w_factor)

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
        return self._in_users_units(self.start.state.last())

    @property
    def final(self) -> Linear:
        return self._in_users_units(self.result.model)

    def update_numbers(self, most: int) -> list[int]:
        """The numbers of the steps that changed the weights, evenly thinned if there are over `most`."""
        total = int(self.result.updates)
        wanted = evenly(total, most)
        run, numbers, passed = self.start.fork(), [], 0
        while passed < total:
            first = run.steps + 1
            trace = run.take_steps(min(MAX_STEPS_AT_ONCE, self.result.steps - run.steps))
            found = np.flatnonzero(trace.updates) + first
            numbers += found[wanted[(wanted >= passed) & (wanted < passed + len(found))] - passed].tolist()
            passed += len(found)
        return numbers

    def steps(self, numbers: Iterable[int] | None = None) -> Iterator[Step]:
        """The steps with these numbers, which must be in ascending order, or all of them."""
        run = self.start.fork()
        for number in range(1, self.result.steps + 1) if numbers is None else numbers:
            while run.steps < number - 1:
                run.take_steps(min(MAX_STEPS_AT_ONCE, number - 1 - run.steps))
            yield self._take_step(run)

    def _take_step(self, run: Run) -> Step:
        row, before = int(run.upcoming(1)[0]), run.state.last()
        trace, after = run.take_steps(1), run.state.last()
        x = dense((self.units.X if self.units else run.X)[row : row + 1])
        t = targets(run.labels[row : row + 1], len(before.biases))[0]
        scores = trace.scores * run.state.unit / (self.x_factor * self.w_factor)
        if run.rule.descends:
            scores = without_noise(scores, self._magnitudes(before))
        y = run.rule.own_outputs(scores if run.rule.descends else trace.scores, t)
        change = Linear(after.weights - before.weights, after.biases - before.biases)
        # Under the joint rule, every neuron takes the weight of the row's own class.
        pairs = [(int(t.argmax()), 1)] * len(t) if run.rule.joint else enumerate(map(int, t))
        factors = [weighted_rate(1, run.class_weights, run.row_weights, row, k, t_k) for k, t_k in pairs]
        return Step(
            run.steps, (run.steps - 1) // run.epoch_length + 1, row, x[0] / self.x_factor,
            np.take(run.rule.targets, t), scores, y,
            self._in_users_units(before), self._in_users_units(change, after), self._in_users_units(after),
            bool(trace.updates[0]), np.array(factors),
            best_rival(trace.scores, int(t.argmax())) if run.rule.joint else None,
        )  # fmt: skip

    def _in_users_units(self, model: Linear, like: Linear | None = None) -> Linear:
        """The model in the user's units. Rounding noise is judged by the size of `like`, if that is given."""
        if self.start.rule.descends:  # the decimals grow at every step, so these rules work in floats
            sizes = self._magnitudes(like or model)
            weights = without_noise(model.weights, sizes[:, None] / self._largest_inputs)
            return Linear(weights, without_noise(model.biases, sizes))
        if self.units:
            return self.units.for_raw_values(model)
        return Linear(model.weights / self.w_factor, model.biases / (self.w_factor * self.x_factor))

    def _magnitudes(self, model: Linear) -> Array:
        """For each neuron, the size of the numbers that go into its scores."""
        sizes = np.abs(model.weights) @ self._largest_inputs + np.abs(model.biases)
        return np.asarray(sizes + min(1, self.start.rule.rate))

    @cached_property
    def _largest_inputs(self) -> Array:
        return np.asarray(np.abs(self.start.X).max(axis=0, initial=1))
