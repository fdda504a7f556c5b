"""The textbook rule, with the numbers that a student gets on paper.

In floats 0.1 + 0.2 − 0.3 is not 0, so ties go astray. Counted in tenths, 1 + 2 − 3 is. Short decimals
are therefore scaled to whole numbers, which the usual loop handles exactly below 2^53.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from rosenblatt.base.arrays import Array
from rosenblatt.base.checks import BOOL, NONE, NUMBERS, POSITIVE, one_of, whole_number
from rosenblatt.base.decimals import LARGEST_EXACT, decimal_places, widen
from rosenblatt.base.errors import InputError
from rosenblatt.base.linear import neuron_count
from rosenblatt.engine.epochs import train
from rosenblatt.engine.order import Order
from rosenblatt.engine.perceptron import Neurons, Rule
from rosenblatt.engine.replay import Replay
from rosenblatt.engine.run import Limits, Run
from rosenblatt.engine.state import State
from rosenblatt.engine.stopping import Stopping

# Without a limit from the user: a few seconds of work, within these bounds on epochs.
DEFAULT_WORK = 10_000_000_000
MIN_EPOCHS, MAX_EPOCHS = 20, 1_000_000
# Python does this many multiply-adds in a fraction of the time that it takes to import Numba.
PYTHON_WORK = 100_000


@dataclass(frozen=True)
class Textbook:
    """The settings of the textbook rule, which `Neuron` explains."""

    rate: float = 1
    fires_at_zero: bool = True
    init: str | Sequence[float] = "zeros"
    order: Order = "cycle"
    max_steps: int | None = None
    seed: int = 0
    python_work: int = PYTHON_WORK  # an exact run is not compiled until it has done this much

    def __post_init__(self) -> None:
        POSITIVE.check(rate=self.rate)
        BOOL.check(fires_at_zero=self.fires_at_zero)
        (one_of("zeros", "random") | NUMBERS).check(init=self.init)
        one_of("cycle", "shuffle", "sample").check(order=self.order)
        (whole_number(1) | NONE).check(max_steps=self.max_steps)
        whole_number(0).check(seed=self.seed)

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

    def learn(self, X: Array, labels: Array, classes: int = 2) -> tuple[Replay, bool]:
        """Train. Returns the record of the run, and whether all its arithmetic was exact."""
        start = self.starting_weights(neuron_count(classes), X.shape[1])
        x_places, rate_places, start_places = map(decimal_places, (X, np.array(float(self.rate)), start))
        if x_places is not None and rate_places is not None and start_places is not None:
            try:
                w_places = max(x_places + rate_places, start_places)
                return self._run(X, labels, start, (10.0**x_places, 10.0**w_places)), True
            except OverflowError:
                pass
        return self._run(X, labels, start, None), False

    def _run(self, X: Array, labels: Array, start: Array, factors: tuple[float, float] | None) -> Replay:
        x_factor, w_factor = factors or (1.0, 1.0)
        whole = np.rint if factors else np.array
        X = np.ascontiguousarray(whole(X * x_factor))
        rate, fires = float(whole(self.rate * w_factor / x_factor)), bool(self.fires_at_zero)
        # The bias is the weight of an input that is always 1, which is scaled like the others.
        rule = Rule(rate, bias_input=x_factor**2, tie_if_0=fires, tie_if_1=fires)
        weights, biases = whole(start[:, :-1] * w_factor), whole(start[:, -1] * w_factor) * x_factor
        state = State(Neurons(np.ascontiguousarray(weights), biases), seed=int(self.seed))
        first = Run(X, labels.astype(np.int32), rule, state, self.order)
        if factors:
            first.limits = Limits(python_steps=int(self.python_work / first.row_work / len(start)))

        epochs = np.clip(DEFAULT_WORK // (X.size + 60 * len(X)) // len(start), MIN_EPOCHS, MAX_EPOCHS)
        # Updates that add up to nothing prove that no line exists, so a cycle counts in any order.
        stopping = Stopping(
            int(self.max_steps or epochs * len(X)), on_cycle=True, sampled=self.order == "sample"
        )
        result, end = train(first.fork, stopping, watch=_ExactnessGuard(first) if factors else None)
        if result.reason == "max_iter" and first.is_separated_by(result.model):
            result = replace(result, reason="separated")
        return Replay.of(first, result, end.rule, x_factor, w_factor)


class _ExactnessGuard:
    """Raises OverflowError if a score may have passed 2^53 since it was last called."""

    def __init__(self, run: Run) -> None:
        self.largest_x = np.abs(run.X).max(axis=0)
        self.growth = run.rule.rate * (self.largest_x @ self.largest_x + run.rule.bias_input)
        self.bound = self._bound(run)

    def _bound(self, run: Run) -> float:
        return float(
            (np.abs(run.state.weights) @ np.maximum(self.largest_x, 1) + np.abs(run.state.biases)).max()
        )

    def __call__(self, run: Run, updates: Array) -> None:
        if self.bound + updates.sum() * self.growth >= LARGEST_EXACT:
            raise OverflowError
        self.bound = self._bound(run)
