"""A fast path for `partial_fit` on a few rows, where validation costs far more than the updates."""

from typing import Any

import numpy as np
from scipy.sparse import csr_array

from rosenblatt.base.arrays import Array, Csr, Matrix, require_well_formed
from rosenblatt.base.linear import Linear, linear_scores
from rosenblatt.engine.order import epoch_orders
from rosenblatt.engine.perceptron import MIN_L2_SCALE, Counters, Examples, Trace, apply_rule
from rosenblatt.engine.rows import rows_of
from rosenblatt.engine.run import Run

# Numbers whose squares add up to less than this are finite and too small to overflow, even in float32.
MAX_SQUARES = 1e20
MAX_ROWS, MAX_WORK = 256, 4_000_000  # the work is in multiply-adds; more is worth sharing among threads
ONLY_ROW, NO_FEATURES = np.zeros(1, np.uint32), np.zeros(0, np.intp)


def is_small(X: Matrix, neurons: int) -> bool:
    return bool(X.shape[0] == 1 or (X.shape[0] <= MAX_ROWS and X.size * neurons <= MAX_WORK))


class Online:
    """Cached state for a fast `partial_fit`. It is valid until a parameter or a weight is changed."""

    dense_loop: Any = None

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"dense_loop": None}  # machine code cannot be pickled

    def __init__(self, run: Run, classes: Array, model: Linear) -> None:
        self.state, self.rule, self.order = run.state, run.rule, run.order
        self.penalties = run.rule.penalties
        self.group = (0, len(classes)) if len(classes) > 2 else None
        self.labels = {label: k for k, label in enumerate(classes.tolist())}
        self.trace = Trace(
            np.empty(MAX_ROWS, np.bool_), np.empty(MAX_ROWS, np.bool_), np.empty(len(model.biases))
        )
        # Rows whose squares add up to less than this cannot overflow, unless the weights are huge already.
        self.max_squares = MAX_SQUARES / max(1.0, run.rule.rate * max(1.0, run.state.unit)) - 1
        if not float(np.vdot(run.state.weights, run.state.weights)) < MAX_SQUARES:
            self.max_squares = 0
        # The bytes of `coef_` and `intercept_` as they were last set, to detect edits by the user.
        self.coef: bytes | None = model.weights.tobytes("A")
        self.intercept: bytes | None = model.biases.tobytes()

    def try_update(self, X: Matrix, y: Any, fitted: dict[str, Any]) -> bool:
        """Train on rows of the right width, unless they need full validation. Returns whether it did.

        `fitted` holds the estimator's attributes. Sparse rows remove `coef_` from it, because computing
        every weight would cost far more than the update. `weights` computes it when it is next read.
        """
        state, values, rows = self.state, X, X.shape[0]
        if type(X) is not np.ndarray:
            require_well_formed(X)
            values = X.data
        if not (
            is_small(X, len(state.biases))
            and values.dtype == state.weights.dtype
            and values.flags.c_contiguous
            and state.weights.flags.writeable
            and (labels := self._labels(y, rows)) is not None
            and ("coef_" not in fitted or _is_unchanged(fitted["coef_"], self.coef))
            and _is_unchanged(fitted.get("intercept_"), self.intercept)
            and np.vdot(values, values) < self.max_squares
        ):
            return False
        # L2 now and then rescales every weight, and then sparse rows change as many as dense ones.
        may_rescale = state.counters.l2_scale * self.rule.shrink**rows < 2 * MIN_L2_SCALE
        features = None if isinstance(X, np.ndarray) or may_rescale else X.indices[: X.nnz]
        before = state.part(features)
        try:
            self._take_steps(X, labels)
            model = (state if features is None else state.part(NO_FEATURES)).averaged()
        except BaseException:  # the state may be the only copy of the weights, so Ctrl-C must leave it whole
            state.restore(before, features)
            raise
        self.intercept, fitted["intercept_"] = model.biases.tobytes(), model.biases
        if features is None:
            self.coef, fitted["coef_"] = model.weights.tobytes("A"), model.weights
        else:
            self.coef = None
            fitted.pop("coef_", None)
        fitted["t_"] += rows
        return True

    def _labels(self, y: Any, rows: int) -> Array | None:
        """The class numbers, or None unless y is a list or an array with a known label for each row."""
        if not (type(y) is list or (type(y) is np.ndarray and y.ndim == 1)) or len(y) != rows:
            return None
        try:
            return np.array(
                [self.labels[label] for label in (y if isinstance(y, list) else y.tolist())], np.int32
            )
        except (KeyError, TypeError):
            return None

    def _take_steps(self, X: Matrix, labels: Array) -> None:
        state, rule, rows = self.state, self.rule, len(labels)
        order = ONLY_ROW if rows == 1 else epoch_orders(self.order, rows, state.seed, state.epochs, 1)
        batch = Examples(rows_of(X), labels, None, None)
        arguments = batch, order, rule, self.penalties, state.neurons, self.group, state.counters, self.trace
        loop = apply_rule.machine_code
        if type(X) is np.ndarray:  # the checks have fixed the type of every argument
            loop = self.dense_loop = self.dense_loop or apply_rule.for_types_of(*arguments)
        _, counters = loop(*arguments)
        state.counters = Counters(*counters)
        state.epochs += 1

    def weights(self) -> Array:
        """A new `coef_`."""
        weights = self.state.averaged().weights
        self.coef = weights.tobytes("A")
        return weights

    def scores(self, X: Csr, intercept: Array) -> Array:
        """The scores of sparse rows, from only the weights that they use."""
        used = self.state.part(X.indices[: X.nnz]).averaged().weights
        packed = csr_array((X.data[: X.nnz], np.arange(X.nnz), X.indptr), (X.shape[0], X.nnz))
        return linear_scores(packed, used, intercept)


def _is_unchanged(array: Any, published: bytes | None) -> bool:
    return type(array) is np.ndarray and array.tobytes("A") == published
