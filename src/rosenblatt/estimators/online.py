"""A short path for `partial_fit` on one row, where the usual checks cost far more than the learning."""

from typing import Any

import numpy as np

from rosenblatt.base.arrays import Array, Matrix, require_well_formed
from rosenblatt.base.linear import Linear
from rosenblatt.engine.perceptron import Counters, Examples, Trace, learn
from rosenblatt.engine.rows import rows_of
from rosenblatt.engine.run import Run

# Numbers whose squares add up to less than this are finite and too small to overflow, even in float32.
MAX_SQUARES = 1e20
PLAIN_LABELS = (np.generic, int, str, float)
ONLY_ROW = np.zeros(1, np.uint32)


class Online:
    """What a one-row `partial_fit` settled, which holds for as long as nothing else changes."""

    dense_loop: Any = None

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"dense_loop": None}  # machine code cannot be pickled

    def __init__(self, run: Run, classes: Array, model: Linear) -> None:
        self.state, self.rule = run.state, run.rule
        self.labels = {label: np.array([k], np.int32) for k, label in enumerate(classes.tolist())}
        self.trace = Trace(np.empty(1, np.bool_), np.empty(1, np.bool_), np.empty(len(model.biases)))
        # A row whose squares add up to less than this cannot overflow, unless the weights are huge already.
        self.max_squares = MAX_SQUARES / max(1.0, run.rule.rate * max(1.0, run.state.unit)) - 1
        if not float(np.vdot(run.state.weights, run.state.weights)) < MAX_SQUARES:
            self.max_squares = 0
        # The weights and biases that the state stands for.
        self.published: tuple[bytes, bytes] | None = model.weights.tobytes("A"), model.biases.tobytes()

    def learn(self, X: Matrix, y: Any, coef: Any, intercept: Any) -> Linear | None:
        """Learn from one row of the right width. Returns the new weights, or None if it needs every check."""
        state, values = self.state, X
        if type(X) is not np.ndarray:
            require_well_formed(X)
            values = X.data
        if not (
            X.shape[0] == 1
            and values.dtype == state.weights.dtype
            and values.flags.c_contiguous
            and state.weights.flags.writeable
            and (type(y) is list or (type(y) is np.ndarray and y.ndim == 1))
            and len(y) == 1
            and isinstance(y[0], PLAIN_LABELS)
            and (label := self.labels.get(y[0])) is not None
            and type(coef) is type(intercept) is np.ndarray
            and (coef.tobytes("A"), intercept.tobytes()) == self.published
            and np.vdot(values, values) < self.max_squares
        ):
            return None
        self.published = None  # so that after Ctrl-C, a half-finished step is not carried on from
        row, group = (
            Examples(rows_of(X), label, None, None),
            (0, len(intercept)) if len(intercept) > 1 else None,
        )
        arguments = (
            row,
            ONLY_ROW,
            self.rule,
            self.rule.penalties,
            state.neurons,
            group,
            state.counters,
            self.trace,
        )
        loop = learn.machine_code
        if type(X) is np.ndarray:  # the checks above have fixed the type of every argument
            loop = self.dense_loop = self.dense_loop or learn.for_types_of(*arguments)
        _, counters = loop(*arguments)
        state.counters, state.epochs = Counters(*counters), state.epochs + 1
        model = state.averaged()
        self.published = model.weights.tobytes("A"), model.biases.tobytes()
        return model
