"""A short path for `partial_fit` on one row, where the usual checks cost far more than the learning."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from rosenblatt.base.arrays import Array, Matrix
from rosenblatt.base.linear import Linear
from rosenblatt.engine.rule import Rule
from rosenblatt.engine.run import Run, learn_row
from rosenblatt.engine.state import State

MAX_WEIGHTS = 10_000  # beyond this, copying the weights costs more than the checks do
# Numbers whose squares add up to less than this are finite and too small to overflow, even in float32.
HARMLESS = 1e20
PLAIN_LABELS = (np.generic, int, str, float)


def is_harmless(run: Run) -> bool:
    """Whether the rows are so small that learning from them cannot make the weights overflow."""
    values = run.X if isinstance(run.X, np.ndarray) else run.X.data
    return run.row_weights is None and float(np.vdot(values, values)) < _room_for_rows(run)


def _room_for_rows(run: Run) -> float:
    """What the squares of harmless rows may add up to. The bias's input takes 1."""
    heaviest = 1.0 if run.class_weights is None else float(np.abs(run.class_weights).max())
    return HARMLESS / max(1.0, run.rule.rate * max(1.0, run.state.unit) * heaviest) - 1


@dataclass
class Online:
    """What the last `partial_fit` settled, which holds for as long as nothing else changes."""

    state: State
    rule: Rule
    labels: dict[Any, Array]  # each class's number, as the loop takes it
    harmless: float  # a row whose squares add up to less than this cannot overflow
    published: tuple[bytes, bytes] | None  # the weights and biases that the state stands for

    @classmethod
    def after(cls, run: Run, classes: Array, model: Linear) -> Self | None:
        """The short path that carries on from a harmless run, if it would serve."""
        weights = run.state.weights
        if run.class_weights is not None or weights.size > MAX_WEIGHTS:
            return None
        if not float(np.vdot(weights, weights)) < HARMLESS:  # then even a harmless row's score may overflow
            return None
        labels = {label: np.array([k], np.int32) for k, label in enumerate(classes.tolist())}
        published = model.weights.tobytes(), model.biases.tobytes()
        return cls(run.state, run.rule, labels, _room_for_rows(run), published)

    def learn(self, X: Matrix, y: Any, coef: Any, intercept: Any) -> Linear | None:
        """The new weights, or None if the row needs the full checks. X has the right width."""
        if not (
            type(X) is np.ndarray
            and len(X) == 1
            and X.dtype == self.state.weights.dtype
            and X.flags.c_contiguous
            and self.state.weights.flags.writeable
            and (type(y) is list or (type(y) is np.ndarray and y.ndim == 1))
            and len(y) == 1
            and isinstance(y[0], PLAIN_LABELS)
            and (label := self.labels.get(y[0])) is not None
            and type(coef) is type(intercept) is np.ndarray
            and (coef.tobytes(), intercept.tobytes()) == self.published
            and np.vdot(X, X) < self.harmless
        ):
            return None
        self.published = None  # so that after Ctrl-C, a half-finished step is not carried on from
        learn_row(X, label, self.rule, self.state)
        model = self.state.averaged()
        self.published = model.weights.tobytes(), model.biases.tobytes()
        return model
