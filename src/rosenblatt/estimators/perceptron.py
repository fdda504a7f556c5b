"""`Perceptron`, a faster stand-in for scikit-learn's."""

import warnings
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any, Self

import numpy as np
import scipy.sparse
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils.validation import check_is_fitted

from rosenblatt.engine.labels import class_numbers
from rosenblatt.engine.linear import Keep, train
from rosenblatt.engine.log import Log
from rosenblatt.engine.machine import thread_count
from rosenblatt.engine.run import Run
from rosenblatt.engine.sparse import require_well_formed
from rosenblatt.engine.state import State
from rosenblatt.engine.stopping import Stopping
from rosenblatt.engine.values import (
    Array,
    Linear,
    Matrix,
    dense,
    linear_scores,
    neuron_count,
    require_finite_rows,
)
from rosenblatt.errors import InputError
from rosenblatt.estimators.checkpoint import Checkpoint, as_array, starting_state
from rosenblatt.estimators.holdout import hold_out
from rosenblatt.estimators.online import Online, is_harmless
from rosenblatt.estimators.parameters import PerceptronParameters, parameter_values
from rosenblatt.estimators.weighting import class_weights, row_weights
from rosenblatt.show.history import History


class Perceptron(PerceptronParameters):
    """The perceptron, one neuron for two classes and otherwise one for each class against the rest.

    It takes every parameter of `sklearn.linear_model.Perceptron`, and four more.

    Parameters
    ----------
    average : "auto" or bool, default="auto"
        Return the mean of the weights after every row, which is steadier where no line separates
        the data. "auto" does so when `fit` has a `tol` and ends unseparated.
    pocket : bool, default=False
        Return the weights with the best training accuracy among those that were tried.
    margin : float, default=0.0
        Also correct a row that is right, unless its score is further than this from 0.
    record : bool, default=False
        Keep `history_`, which draws and replays the run. It holds a copy of the data.

    Attributes
    ----------
    coef_, intercept_, classes_, n_features_in_, feature_names_in_, n_iter_, t_
        As in scikit-learn.
    stop_reason_ : {"separated", "cycle", "no_progress", "max_iter"}
    history_ : History

    Examples
    --------
    >>> from rosenblatt import Perceptron
    >>> nand = Perceptron().fit([[0, 0], [0, 1], [1, 0], [1, 1]], [1, 1, 1, 0])
    >>> nand.stop_reason_, nand.predict([[0, 1], [1, 1]]).tolist()
    ('separated', [1, 0])
    """

    coef_: Any
    intercept_: Array
    t_: float
    _checkpoint: Checkpoint | None = None
    _online: Online | None = None

    def fit(
        self, X: Any, y: Any, coef_init: Any = None, intercept_init: Any = None, sample_weight: Any = None
    ) -> Self:
        """Learn from the start, or from where the last call ended if `warm_start` is set."""
        with self._all_or_nothing():
            self._check_parameters()
            resume = self.warm_start and hasattr(self, "coef_")
            old_classes = getattr(self, "classes_", None)
            X, y = self._check_rows(X, y, reset=True)
            labels = self._learn_classes(y)
            in_pocket = None
            if resume and coef_init is None and intercept_init is None:
                if old_classes is not None and not np.array_equal(old_classes, self.classes_):
                    raise InputError(f"warm_start needs the classes of the last fit, {old_classes.tolist()}.")
                state: Callable[[], State] = partial(self._resumed_state(X).copy, X.dtype)
                in_pocket = self._in_pocket()
            else:
                if resume:
                    coef_init = self.coef_ if coef_init is None else coef_init
                    intercept_init = self.intercept_ if intercept_init is None else intercept_init
                state = partial(self._new_state, X, self._seed(), coef_init, intercept_init)
            run = self._run(X, labels, sample_weight, state())
            held_out_error = hold_out(run, self.validation_fraction) if self.early_stopping else None

            keep = self._keep(auto=self.tol is not None)
            settles = self._stops_when_separated()
            stopping = Stopping(
                int(self.max_iter) * run.epoch_length,
                when_clean=settles,
                on_cycle=settles and not self.shuffle,
                tol=self.tol,
                patience=self.n_iter_no_change,
            )
            self._train(lambda: replace(run, state=state()), stopping, keep, held_out_error, in_pocket)
            self.t_ = 1.0 + self.n_iter_ * len(labels)
            if self.tol is not None and self.stop_reason_ == "max_iter":
                message = f"Training was still improving after max_iter={self.max_iter} epochs. Raise it."
                warnings.warn(message, ConvergenceWarning, stacklevel=2)
        return self

    def partial_fit(self, X: Any, y: Any, classes: Any = None, sample_weight: Any = None) -> Self:
        """Learn from one pass over a batch. The first call must name all the `classes`."""
        online = self._online
        if online and sample_weight is None and self._is_plain(X) and parameter_values(self) == self._checked:
            same_classes = classes is None or list(classes) == list(online.labels)
            if same_classes and (model := online.learn(X, y, self.coef_, self.intercept_)):
                self.coef_, self.intercept_ = model.weights, model.biases
                self.t_ += 1
                return self
        self._online = None  # outside the block below, so that a failure does not bring it back
        with self._all_or_nothing():
            self._check_parameters()
            if self.early_stopping or self.class_weight == "balanced":
                raise InputError(
                    "partial_fit sees only a batch, so early_stopping and 'balanced' cannot work."
                )
            first_call = "classes_" not in self.__dict__
            if first_call and classes is None:
                raise InputError("classes must be passed on the first call to partial_fit.")
            if first_call:
                self._learn_classes(np.asarray(classes))
            elif classes is not None and set(np.asarray(classes).tolist()) != set(self.classes_.tolist()):
                raise InputError(
                    f"classes={classes!r} is not the same as on the last call: {self.classes_!r}."
                )
            if self._is_plain(X) and type(y) in (list, np.ndarray) and np.shape(y) == X.shape[:1]:
                require_well_formed(X)
                X, y = np.ascontiguousarray(X) if type(X) is np.ndarray else X, np.asarray(y)
            else:
                X, y = self._check_rows(X, y, reset=first_call)
            state = self._resumed_state(X) if hasattr(self, "coef_") else self._new_state(X, self._seed())
            run = self._run(X, class_numbers(y, self.classes_), sample_weight, state)
            keep = self._keep(auto=False)
            if not (self.pocket or self.record or self.verbose) and is_harmless(run):
                self._quick_epoch(run, keep)
            else:
                stopping, in_pocket = Stopping(len(y), when_clean=False), self._in_pocket()
                self._train(lambda: replace(run, state=state.copy(X.dtype)), stopping, keep, None, in_pocket)
            self.t_ = getattr(self, "t_", 1.0) + len(y)
        return self

    def sparsify(self) -> Self:
        """Store `coef_` as a sparse matrix."""
        check_is_fitted(self)
        self.coef_ = scipy.sparse.csr_matrix(self.coef_)
        return self

    def densify(self) -> Self:
        """Store `coef_` as an array again."""
        check_is_fitted(self)
        self.coef_ = dense(self.coef_)
        return self

    def _scores(self, X: Matrix) -> Array:
        if type(self.coef_) is np.ndarray and self.coef_.ndim == 2:
            return linear_scores(X, self.coef_, self.intercept_)
        if scipy.sparse.issparse(self.coef_):
            require_finite_rows(X)  # the product skips some columns
            return np.asarray(dense(X @ self.coef_.T) + self.intercept_)
        return linear_scores(X, np.atleast_2d(self.coef_), self.intercept_)

    def _run(self, X: Matrix, labels: Array, sample_weight: Any, state: State) -> Run:
        return Run(
            X,
            labels,
            self._rule(state.unit),
            state,
            "shuffle" if self.shuffle else "cycle",
            class_weights(self.class_weight, self.classes_, labels),
            row_weights(sample_weight, len(labels)),
            threads=thread_count(self.n_jobs),
        )

    # The running state, which is kept apart from coef_.

    def _new_state(self, X: Matrix, seed: int, coef: Any = None, intercept: Any = None) -> State:
        return starting_state(X, neuron_count(len(self.classes_)), seed, float(self.eta0), coef, intercept)

    def _resumed_state(self, X: Matrix) -> State:
        """The running state, unless the user has changed `coef_` or `intercept_` since it was saved."""
        saved = self._checkpoint
        if saved and saved.state.weights.shape[1] == X.shape[1] and saved.gave(self.coef_, self.intercept_):
            return saved.state
        return self._new_state(X, self._seed(), self.coef_, self.intercept_)

    def _in_pocket(self) -> Linear | None:
        """The weights that a resumed pocket has to beat."""
        if not (self.pocket and hasattr(self, "coef_")):
            return None
        return Linear(np.atleast_2d(as_array(self.coef_)), np.atleast_1d(self.intercept_))

    def _quick_epoch(self, run: Run, keep: Keep) -> None:
        """One pass with no referee. It works in a copy, in case of Ctrl-C, unless the batch is tiny."""
        weights, shared = run.state.weights, self._checkpoint and self._checkpoint.shared
        worth_a_copy = run.X.size > run.X.shape[1]
        if worth_a_copy or shared or weights.dtype != run.X.dtype or not weights.flags.writeable:
            run.state = run.state.copy(run.X.dtype)
        run.state.prepare(average=keep == "average", l1=run.rule.l1_step > 0)
        run.advance(run.epoch_length)
        model = run.state.averaged()
        self._publish(run.state, keep, model)
        self.n_iter_, self.stop_reason_ = 1, "max_iter"
        self._online = Online.after(run, self.classes_, model)

    def _train(
        self,
        begin: Callable[[], Run],
        stopping: Stopping,
        keep: Keep,
        held_out_error: Callable[[Linear], float] | None,
        in_pocket: Linear | None = None,
    ) -> None:
        outcome = train(begin, stopping, keep, held_out_error, _report if self.verbose else None, in_pocket)
        self._publish(outcome.run.state, outcome.kept, outcome.model)
        self.n_iter_, self.stop_reason_ = len(outcome.updates), outcome.reason
        if self.record:
            names = getattr(self, "feature_names_in_", None)
            self.history_ = History.of(Log.of(begin(), outcome), names, self.classes_)

    def _publish(self, state: State, kept: Keep, model: Linear) -> None:
        self._checkpoint, self._online = Checkpoint.of(state, kept, model), None
        self.coef_, self.intercept_ = model.weights, model.biases
        self.__dict__.pop("history_", None)


def _report(run: Run, updates: Array) -> None:
    first = run.steps // run.epoch_length - len(updates) + 1
    for epoch, count in enumerate(updates, first):
        print(f"-- Epoch {epoch}: {count} of {run.epoch_length} rows changed the weights")
