"""A short path for `partial_fit` on one row, where the usual checks cost far more than the learning."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from rosenblatt.engine.run import learn_row
from rosenblatt.engine.state import State
from rosenblatt.engine.values import Array, Linear, Rule

MOST_WEIGHTS = 10_000  # beyond this, copying the weights costs more than the checks do


@dataclass
class Online:
    """What the last `partial_fit` settled, which holds for as long as nothing else changes."""

    state: State
    rule: Rule
    labels: dict[Any, Array]  # each class's number, as the loop takes it
    harmless: float  # a row whose squares add up to less than this cannot overflow
    published: tuple[bytes, bytes] = (b"", b"")

    def learn(self, X: Array, y: Any, coef: Any, intercept: Any) -> Linear | None:
        """The new weights, or None if the row needs the full checks. X is a plain array."""
        if not (
            len(X) == 1
            and X.dtype == self.state.weights.dtype
            and X.flags.c_contiguous
            and self.state.weights.flags.writeable
            and (type(y) is list or (type(y) is np.ndarray and y.ndim == 1))
            and len(y) == 1
            and isinstance(y[0], _PLAIN_LABELS)
            and (label := self.labels.get(y[0])) is not None
            and type(coef) is type(intercept) is np.ndarray
            and (coef.tobytes(), intercept.tobytes()) == self.published
            and np.vdot(X, X) < self.harmless
        ):
            return None
        learn_row(X, label, self.rule, self.state)
        return self.publish(self.state.averaged())

    def publish(self, model: Linear) -> Linear:
        self.published = model.weights.tobytes(), model.biases.tobytes()
        return model


_PLAIN_LABELS = (np.generic, int, str, float)
