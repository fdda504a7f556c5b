"""The textbook rules, with the numbers that a student gets on paper.

In floats 0.1 + 0.2 − 0.3 is not 0, so ties go astray. Counted in tenths, 1 + 2 − 3 is. Short decimals
are therefore scaled to whole numbers, which the usual loop handles exactly below 2^53. Adaline and
the sigmoid rule work in floats.

An epoch is as many steps as there are rows, in an order that `order.py` draws from the seed. A random start
is NumPy's `default_rng(seed).integers(0, 1000)` / 1000, for w1, ..., wn and then b.

"step", "sign" and "mistake" are checked after epoch 1, and after epoch e again at e + 1 + e // 8:
- "separated", if the latest epoch had no update and every row is right, or if all are right at the limit;
- "cycle", if there were updates, and the weights are those of the start or of an earlier check.

"adaline" and "sigmoid" are checked after every epoch, by the mean loss of all the rows:
- "separated", for "sigmoid" only, if every y is within 0.1 of its t;
- an epoch makes progress if its loss is more than 0.0001·min(1, η·rows) below that of the last one that did,
  and the first always does. After 20 in a row without progress, the run has "diverged" if the loss is more
  than twice that of the start and twice that of zero weights, "stalled" if it is only above that of the
  start, and otherwise "converged";
- "diverged", for "adaline" only, before a step whose |score| is 1000·max(1, the start's largest) or more.
"""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Literal, get_args

import numpy as np

from rosenblatt.base.arrays import Array
from rosenblatt.base.checks import BOOL, NONE, NUMBERS, POSITIVE, one_of, whole_number
from rosenblatt.base.decimals import LARGEST_EXACT, decimal_places, exact_scores, widen
from rosenblatt.base.errors import InputError
from rosenblatt.base.linear import Linear, neuron_count, targets
from rosenblatt.base.reporter import option, warn
from rosenblatt.base.result import FitResult
from rosenblatt.base.text import ALL_DIGITS, FLOAT_DIGITS
from rosenblatt.engine import descent
from rosenblatt.engine.epochs import run_in_memory
from rosenblatt.engine.order import Order
from rosenblatt.engine.perceptron import Neurons, Rule, Variant
from rosenblatt.engine.replay import Replay
from rosenblatt.engine.run import Limits, Run
from rosenblatt.engine.state import State
from rosenblatt.engine.stopping import Stopping

RuleName = Literal["step", "sign", "mistake", "adaline", "sigmoid"]

# The default limit is a few seconds of work, in multiply-adds, within these bounds on epochs.
DEFAULT_WORK = 10_000_000_000
MIN_EPOCHS, MAX_EPOCHS = 20, 1_000_000
# Python does this many multiply-adds in a fraction of the time that it takes to import Numba.
PYTHON_WORK = 100_000


@dataclass(frozen=True)
class Textbook:
    """The settings of a textbook rule, which `Neuron` explains."""

    rate: float = 1
    fires_at_zero: bool = True
    init: str | Sequence[float] = "zeros"
    order: Order = "cycle"
    max_steps: int | None = None
    seed: int = 0
    rule: RuleName = "step"
    python_work: int = PYTHON_WORK  # an exact run is not compiled until it has done this much

    def __post_init__(self) -> None:
        POSITIVE.check(rate=self.rate)
        BOOL.check(fires_at_zero=self.fires_at_zero)
        (one_of("zeros", "random") | NUMBERS).check(init=self.init)
        one_of("cycle", "shuffle", "sample").check(order=self.order)
        (whole_number(1) | NONE).check(max_steps=self.max_steps)
        whole_number(0).check(seed=self.seed)
        one_of(*get_args(RuleName)).check(rule=self.rule)

    @property
    def loop_rule(self) -> Rule:
        """The rule as the loop takes it."""
        if self.rule == "mistake":  # a score of 0 is wrong for either class
            return Rule(float(self.rate), variant=Variant.MISTAKE)
        variant = None if self.rule == "step" else Variant[self.rule.upper()]
        fires = bool(self.fires_at_zero)
        return Rule(float(self.rate), tie_if_0=fires, tie_if_1=fires, variant=variant)

    def starting_weights(self, neurons: int, inputs: int) -> Array:
        """One row a neuron: w1, ..., wn, b."""
        shape = (neurons, inputs + 1)
        if not isinstance(self.init, str):
            given = widen(np.asarray(self.init))
            if given.shape != shape[1:]:
                raise InputError(
                    f"The start needs {inputs + 1} finite numbers, a weight for each input and then "
                    f"the bias, not {given.tolist()}."
                )
            return np.tile(given, (neurons, 1))
        if self.init == "random":
            return np.random.default_rng(self.seed).integers(0, 1000, shape) / 1000
        return np.zeros(shape)

    def record_run(self, X: Array, labels: Array, classes: int = 2) -> tuple[Replay, bool]:
        """Train. Returns the record of the run, and whether all its arithmetic was exact."""
        replay, exact = self._record(X, labels, classes)
        return replace(replay, digits=ALL_DIGITS if exact else FLOAT_DIGITS), exact

    def _record(self, X: Array, labels: Array, classes: int) -> tuple[Replay, bool]:
        start = self.starting_weights(neuron_count(classes), X.shape[1])
        if self.loop_rule.descends:
            return self._descend(X, labels, start), False
        x_places, rate_places, start_places = map(decimal_places, (X, np.array(float(self.rate)), start))
        if x_places is not None and rate_places is not None and start_places is not None:
            w_places = max(x_places + rate_places, start_places)
            with suppress(OverflowError):
                return self._run_scaled(X, labels, start, (10.0**x_places, 10.0**w_places)), True
        if x_places is not None and not start.any() and 1e-15 < self.rate < 1e15:
            # From zero, the rate only scales the weights. So count them in units of a long rate such as 1/3.
            with suppress(OverflowError):
                replay = self._run_scaled(X, labels, start, (10.0**x_places, 10.0**x_places / self.rate))
                return _with_ties_kept(replay), False
        return self._run_scaled(X, labels, start, None), False

    def _starting_run(self, X: Array, labels: Array, rule: Rule, weights: Array, biases: Array) -> Run:
        state = State(Neurons(np.array(weights, order="C"), np.array(biases)), seed=int(self.seed))
        return Run(np.ascontiguousarray(X), labels.astype(np.int32), rule, state, self.order)

    def _step_limit(self, run: Run, most_epochs: int) -> int:
        """The most steps to take."""
        epochs = DEFAULT_WORK // (run.X.size + 60 * run.epoch_length) // len(run.state.biases)
        return int(self.max_steps or np.clip(epochs, MIN_EPOCHS, most_epochs) * run.epoch_length)

    def _descend(self, X: Array, labels: Array, start: Array) -> Replay:
        first = self._starting_run(X.astype(np.float64), labels, self.loop_rule, start[:, :-1], start[:, -1])
        result = descent.descend(first, self._step_limit(first, descent.MAX_EPOCHS))
        if result.reason == "diverged":
            warn(
                f"The {self.rule} rule diverges at a rate of {self.rate:g}: its corrections overshoot, so "
                f"the loss ends far above where it began. "
                f"Try {option('rate', descent.stable_rate(X, self.rate))}."
            )
        return Replay.of(first, result, first.rule)

    def _run_scaled(
        self, X: Array, labels: Array, start: Array, factors: tuple[float, float] | None
    ) -> Replay:
        """Train with the inputs and the weights multiplied by `factors`, which make them whole numbers."""
        x_factor, w_factor = factors or (1.0, 1.0)
        rounded = np.rint if factors else np.array  # Without factors, the numbers are used as they are.
        # The bias is the weight of an input that is always 1, which is scaled like the others.
        rate = float(rounded(self.rate * w_factor / x_factor))
        rule = self.loop_rule._replace(rate=rate, bias_input=x_factor**2)
        weights, biases = rounded(start[:, :-1] * w_factor), rounded(start[:, -1] * w_factor) * x_factor
        first = self._starting_run(rounded(X * x_factor), labels, rule, weights, biases)
        if factors:
            first.limits = Limits(python_steps=int(self.python_work / first.row_work / len(start)))

        result, rule = self._run_to_end(first, exact=bool(factors))
        if not factors and result.reason == "separated" and not _right_in_decimals(first, result.model):
            # A row is right only through rounding. Train again, with a margin wider than the rounding.
            first.rule = rule._replace(margin=rule.margin + 8 * _rounding_bound(result.model, first.X))
            result, rule = self._run_to_end(first, exact=False)
            if result.reason == "separated" and not _right_in_decimals(first, result.model):
                result = replace(result, reason="max_iter")
        return Replay.of(first, result, rule, x_factor, w_factor)

    def _run_to_end(self, first: Run, exact: bool) -> tuple[FitResult[Linear], Rule]:
        # Updates that add up to nothing prove that no line exists, so a cycle counts in any order.
        stopping = Stopping(
            self._step_limit(first, MAX_EPOCHS), on_cycle=True, sampled=self.order == "sample"
        )
        result, end = run_in_memory(first.fork, stopping, watch=_ExactnessGuard(first) if exact else None)
        if result.reason == "max_iter" and first.is_separated_by(result.model):
            result = replace(result, reason="separated")
        return result, end.rule


def _with_ties_kept(replay: Replay) -> Replay:
    """Move the final bias in its last digits, if rounding the weights would turn a tie the wrong way."""
    model, final, fires = replay.result.model, replay.final, replay.rule.fires_at_zero
    wanted = _fires(model.scores(replay.start.X), fires)
    # Both floats and exact decimals must give the outputs that training gave.
    ways = final.scores(replay.X), exact_scores(replay.X, final.weights, final.biases)
    if all(np.array_equal(_fires(scores, fires), wanted) for scores in ways):
        return replay
    nudged = Linear(
        model.weights, model.biases + _rounding_bound(model, replay.start.X) * (1 if fires else -1)
    )
    return replace(replay, result=replace(replay.result, model=nudged))


def _fires(scores: Array, at_zero: bool) -> Array:
    return np.asarray(scores >= 0 if at_zero else scores > 0)


def _rounding_bound(model: Linear, X: Array) -> float:
    """An upper bound on the rounding error of any score."""
    sizes = Linear(abs(model.weights), abs(model.biases)).scores(abs(X))
    return float((X.shape[1] + 8) * np.finfo(float).eps * sizes.max())


def _right_in_decimals(run: Run, model: Linear) -> bool:
    """Whether every row is right for someone who works with the weights as they are printed."""
    scores, t = exact_scores(run.X, model.weights, model.biases), targets(run.labels, len(model.biases))
    return np.array_equal(run.rule._replace(margin=0.0).outputs(scores, t), t)


class _ExactnessGuard:
    """Raises OverflowError if a score may have passed 2^53 since it was last called."""

    def __init__(self, run: Run) -> None:
        self.largest_x = np.abs(run.X).max(axis=0)
        largest_error = 2 if run.rule.variant == Variant.SIGN else 1
        self.growth = largest_error * run.rule.rate * (self.largest_x @ self.largest_x + run.rule.bias_input)
        self.bound = self._bound(run)

    def _bound(self, run: Run) -> float:
        return float(
            (np.abs(run.state.weights) @ np.maximum(self.largest_x, 1) + np.abs(run.state.biases)).max()
        )

    def __call__(self, run: Run, updates: Array) -> None:
        if self.bound + updates.sum() * self.growth >= LARGEST_EXACT:
            raise OverflowError
        self.bound = self._bound(run)
