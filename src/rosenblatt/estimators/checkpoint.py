"""Where training starts: from zero, from given weights, or from where the last call ended."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import scipy.sparse

from rosenblatt.base.arrays import Array, Matrix
from rosenblatt.base.errors import InputError
from rosenblatt.base.linear import Linear
from rosenblatt.base.result import Keep
from rosenblatt.engine.state import State


@dataclass(frozen=True)
class Checkpoint:
    """The running state, kept apart from `coef_`, which may be its average or a pocketed step."""

    state: State
    kept: Keep
    pocketed: Linear | None  # a copy, since the user may edit `coef_` in place
    shared: bool  # whether the user was given the state's own weights, which must then never change

    @classmethod
    def of(cls, state: State, kept: Keep, model: Linear) -> Self:
        pocketed = Linear(model.weights.copy(), model.biases.copy()) if kept == "pocket" else None
        return cls(state, kept, pocketed, model.weights is state.weights)

    def gave(self, coef: Any, intercept: Any) -> bool:
        """Whether these are the weights that it gave, or the user has changed them since."""
        model = self.pocketed or (self.state.averaged() if self.kept == "average" else self.state.final())
        return np.array_equal(model.weights, as_array(coef)) and np.array_equal(model.biases, intercept)


def starting_state(X: Matrix, neurons: int, seed: int, rate: float, coef: Any, intercept: Any) -> State:
    # Counting in units of the rate is exact from zero, but would round given weights.
    unit = rate if coef is None and intercept is None else 1.0
    state = State.zeros(X, neurons, seed, unit)
    for name, given, array in (("coef", coef, state.weights), ("intercept", intercept, state.biases)):
        if given is not None:
            given = as_array(given).astype(np.float64)
            if np.squeeze(given).shape != np.squeeze(array).shape or not np.isfinite(given).all():
                raise InputError(f"The starting {name} must be finite, of shape {array.shape}.")
            array[...] = given.reshape(array.shape)
    return state


def as_array(coef: Any) -> Array:
    return np.asarray(coef.toarray() if scipy.sparse.issparse(coef) else coef)
