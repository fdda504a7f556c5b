"""A short path for `partial_fit` on one row, where the usual checks cost far more than the learning."""

from typing import Any

import numpy as np
from scipy.sparse import csr_array

from rosenblatt.base.arrays import Array, Csr, Matrix, require_well_formed
from rosenblatt.base.linear import Linear, linear_scores
from rosenblatt.engine.perceptron import MIN_L2_SCALE, Counters, Examples, Trace, learn
from rosenblatt.engine.rows import rows_of
from rosenblatt.engine.run import Run

# Numbers whose squares add up to less than this are finite and too small to overflow, even in float32.
MAX_SQUARES = 1e20
PLAIN_LABELS = (np.generic, int, str, float)
ONLY_ROW, NO_FEATURES = np.zeros(1, np.uint32), np.zeros(0, np.intp)


class Online:
    """What a one-row `partial_fit` settled, which holds for as long as nothing else changes."""

    dense_loop: Any = None

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"dense_loop": None}  # machine code cannot be pickled

    def __init__(self, run: Run, classes: Array, model: Linear) -> None:
        self.state, self.rule = run.state, run.rule
        self.penalties, self.group = run.rule.penalties, (0, len(classes)) if len(classes) > 2 else None
        self.labels = {label: np.array([k], np.int32) for k, label in enumerate(classes.tolist())}
        self.trace = Trace(np.empty(1, np.bool_), np.empty(1, np.bool_), np.empty(len(model.biases)))
        # A row whose squares add up to less than this cannot overflow, unless the weights are huge already.
        self.max_squares = MAX_SQUARES / max(1.0, run.rule.rate * max(1.0, run.state.unit)) - 1
        if not float(np.vdot(run.state.weights, run.state.weights)) < MAX_SQUARES:
            self.max_squares = 0
        # The `coef_` and `intercept_` that the state stands for. Any others are the user's own.
        self.coef: bytes | None = model.weights.tobytes("A")
        self.intercept: bytes | None = model.biases.tobytes()

    def learn(self, X: Matrix, y: Any, fitted: dict[str, Any]) -> bool:
        """Learn from one row of the right width, unless it needs every check. Returns whether it did.

        `fitted` holds the estimator's attributes. A sparse row takes `coef_` out of it, because working out
        every weight would cost far more than the row. `weights` does that when they are next read.
        """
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
            and ("coef_" not in fitted or _is_still(fitted["coef_"], self.coef))
            and _is_still(fitted.get("intercept_"), self.intercept)
            and np.vdot(values, values) < self.max_squares
        ):
            return False
        row = Examples(rows_of(X), label, None, None)
        arguments = (
            row,
            ONLY_ROW,
            self.rule,
            self.penalties,
            state.neurons,
            self.group,
            state.counters,
            self.trace,
        )
        # L2 now and then rescales every weight, and then a sparse row costs as much as a dense one.
        if not isinstance(X, np.ndarray) and state.counters.l2_scale * self.rule.shrink >= MIN_L2_SCALE:
            self._learn_in_place(arguments, X.indices[: X.indptr[1]], fitted)
            return True
        if "coef_" not in fitted:
            fitted["coef_"] = self.weights()
        self.intercept = None  # so that after Ctrl-C, a half-finished step is not carried on from
        loop = learn.machine_code
        if type(X) is np.ndarray:  # the checks above have fixed the type of every argument
            loop = self.dense_loop = self.dense_loop or learn.for_types_of(*arguments)
        state.counters, state.epochs = Counters(*loop(*arguments)[1]), state.epochs + 1
        model = state.averaged()
        self.coef, self.intercept = model.weights.tobytes("A"), model.biases.tobytes()
        fitted.update(coef_=model.weights, intercept_=model.biases)
        return True

    def _learn_in_place(self, arguments: tuple[Any, ...], features: Array, fitted: dict[str, Any]) -> None:
        """Take a step that changes only the weights of these features."""
        state, before = self.state, self.state.of_features(features)
        try:
            state.counters, state.epochs = Counters(*learn.machine_code(*arguments)[1]), state.epochs + 1
            biases = state.of_features(NO_FEATURES).averaged().biases
        except BaseException:  # the state is the only copy of the weights, so Ctrl-C must leave it whole
            state.restore(features, before)
            raise
        fitted.pop("coef_", None)
        self.coef, self.intercept, fitted["intercept_"] = None, biases.tobytes(), biases

    def weights(self) -> Array:
        """A new `coef_`."""
        weights = self.state.averaged().weights
        self.coef = weights.tobytes("A")
        return weights

    def scores(self, X: Csr, intercept: Array) -> Array:
        """The scores of sparse rows, from only the weights that they use."""
        used = self.state.of_features(X.indices[: X.nnz]).averaged().weights
        packed = csr_array((X.data[: X.nnz], np.arange(X.nnz), X.indptr), (X.shape[0], X.nnz))
        return linear_scores(packed, used, intercept)


def _is_still(array: Any, published: bytes | None) -> bool:
    return type(array) is np.ndarray and array.tobytes("A") == published
