"""A `Perceptron`'s starting state, and the checkpoint that `partial_fit` and `warm_start` resume."""

import warnings
from typing import Any, NamedTuple

import numpy as np
import scipy.sparse
from sklearn.exceptions import ConvergenceWarning

from rosenblatt.base.arrays import Array, Matrix
from rosenblatt.base.errors import InputError
from rosenblatt.base.linear import Linear, neuron_count
from rosenblatt.base.result import FitResult
from rosenblatt.engine.state import State
from rosenblatt.estimators.base import seed_of
from rosenblatt.estimators.parameters import PerceptronParameters


class Checkpoint(NamedTuple):
    """The running state, kept apart from `coef_`, which may be its average or a pocketed step."""

    state: State
    averaging: bool  # whether `coef_` is the average
    pocketed: Linear | None  # a copy, since the user may edit `coef_` in place


def store(model: PerceptronParameters, state: State, result: FitResult[Linear]) -> None:
    """Set the fitted attributes, and keep the state behind them."""
    weights, biases = result.model.weights, result.model.biases
    pocketed = Linear(weights.copy(), biases.copy()) if result.kept == "pocket" else None
    model._checkpoint, model._online = Checkpoint(state, result.kept == "average", pocketed), None
    model.coef_, model.intercept_ = weights, biases
    model.n_iter_, model.stop_reason_ = result.epochs, result.reason
    model.__dict__.pop("history_", None)


def finish_fit(model: PerceptronParameters, rows: int, epochs_are: str = "epochs") -> None:
    """Count the rows seen as scikit-learn does, and warn if training was cut short."""
    model.t_ = 1.0 + model.n_iter_ * rows
    if model.tol is not None and model.stop_reason_ == "max_iter":
        message = f"Training was still improving after max_iter={model.max_iter} {epochs_are}. Raise it."
        warnings.warn(message, ConvergenceWarning, stacklevel=3)


def new_state(model: PerceptronParameters, X: Matrix, seed: int, coef: Any, intercept: Any) -> State:
    """A state with the given weights, or zeros for those that are None."""
    # Counting in units of the rate is exact from zero, but would round given weights.
    unit = float(model.eta0) if coef is None and intercept is None else 1.0
    state = State.zeros(X, neuron_count(len(model.classes_)), seed, unit)
    for name, given, array in (("coef", coef, state.weights), ("intercept", intercept, state.biases)):
        if given is not None:
            given = as_array(given).astype(np.float64)
            if np.squeeze(given).shape != np.squeeze(array).shape or not np.isfinite(given).all():
                raise InputError(f"The starting {name} must be finite, of shape {array.shape}.")
            array[...] = given.reshape(array.shape)
    return state


def resumed_state(model: PerceptronParameters, X: Matrix) -> State:
    """The running state, unless there is none or the user has changed `coef_` or `intercept_` since."""
    coef, intercept = getattr(model, "coef_", None), getattr(model, "intercept_", None)
    saved: Checkpoint | None = model._checkpoint
    if saved and saved.state.weights.shape[1] == X.shape[1]:
        expected = saved.pocketed or (saved.state.averaged() if saved.averaging else saved.state.last())
        same_weights = np.array_equal(expected.weights, as_array(coef))
        if same_weights and np.array_equal(expected.biases, as_array(intercept)):
            return saved.state
    return new_state(model, X, seed_of(model.random_state), coef, intercept)


def starts_warm(model: PerceptronParameters, classes: Array) -> bool:
    """Whether `fit` starts from `coef_`. As in scikit-learn, new classes inherit its rows in sorted order."""
    warm = bool(model.warm_start) and hasattr(model, "coef_")
    before = len(getattr(model, "classes_", classes))
    if warm and before != len(classes):
        raise InputError(f"warm_start needs {before} classes, as in the last fit, not {len(classes)}.")
    return warm


def as_array(coef: Any) -> Array:
    return np.asarray(coef.toarray() if scipy.sparse.issparse(coef) else coef)
