"""`Perceptron`, a faster stand-in for scikit-learn's."""

from collections.abc import Callable
from copy import deepcopy
from dataclasses import replace
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any, Self

import numpy as np
import scipy.sparse
from sklearn import get_config
from sklearn.utils.validation import check_is_fitted

from rosenblatt.base.arrays import Array, Matrix, dense, require_finite_rows, require_well_formed
from rosenblatt.base.errors import InputError
from rosenblatt.base.label_encoding import class_numbers
from rosenblatt.base.linear import Linear, linear_scores
from rosenblatt.base.result import FitResult, Keep, StopReason
from rosenblatt.engine.epochs import run_in_memory
from rosenblatt.engine.overlap import a_few_rows_overlap
from rosenblatt.engine.replay import Replay
from rosenblatt.engine.retry import retry_in_standard_units
from rosenblatt.engine.run import Run
from rosenblatt.engine.state import State
from rosenblatt.engine.stopping import Stopping
from rosenblatt.estimators.base import classes_of, fitting
from rosenblatt.estimators.checkpoint import (
    Checkpoint,
    as_array,
    finish_fit,
    new_state,
    resumed_state,
    starts_warm,
    store,
)
from rosenblatt.estimators.history import RescaledHistory
from rosenblatt.estimators.online import Online, is_small
from rosenblatt.estimators.parameters import PerceptronParameters, hold_out, keep_for, run_for, stopping_for
from rosenblatt.proof.quick_check import diagnose
from rosenblatt.show.history import History
from rosenblatt.show.names import Names

if TYPE_CHECKING:
    from sklearn import linear_model


class Perceptron(PerceptronParameters):
    """The perceptron, one neuron for two classes and otherwise one for each class.

    It takes every parameter of `sklearn.linear_model.Perceptron`, and five more.

    Parameters
    ----------
    average : "auto" or bool, default="auto"
        Return the mean of the weights after every row, which is steadier where no line separates
        the data. "auto" does so when `fit` has a `tol` and ends unseparated; `partial_fit` then goes
        on averaging.
    pocket : bool, default=False
        Return the weights with the best training accuracy among those that were tried.
    margin : float, default=0.0
        Also correct a row that is right, unless its score is further than this from 0.
    multiclass : {"ovr", "joint"}, default="ovr"
        How three or more classes learn. "ovr" trains each against the rest, as scikit-learn does. "joint"
        adds a row to its class and takes it from the best rival, unless it leads by more than `margin`.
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

    intercept_: Array
    t_: float
    stop_reason_: StopReason
    _checkpoint: Checkpoint | None = None
    _online: Online | None = None

    @cached_property
    def coef_(self) -> Any:
        """The weights: a plain attribute, except that after sparse rows it is set when it is first read."""
        if self._online is None:
            raise AttributeError(f"{type(self).__name__!r} object has no attribute 'coef_'")
        return self._online.weights()

    def __getstate__(self) -> Any:
        # Reading `coef_` caches it. A shallow copy needs its own, since it shares the running weights.
        getattr(self, "coef_", None)
        return super().__getstate__()

    def fit(
        self, X: Any, y: Any, coef_init: Any = None, intercept_init: Any = None, sample_weight: Any = None
    ) -> Self:
        """Learn from the start, or from where the last call ended if `warm_start` is set.

        Parameters
        ----------
        X : array, data frame or sparse matrix of shape (rows, features)
        y : array of shape (rows,)
        coef_init, intercept_init : array, optional
            The starting weights and biases.
        sample_weight : array of shape (rows,), optional
            A factor for each row's corrections.
        """
        with fitting(self):
            X, y = self._check_rows(X, y, reset=True)
            classes, labels = classes_of(y)
            warm = starts_warm(self, classes)
            same_classes = np.array_equal(getattr(self, "classes_", classes), classes)
            resume = warm and same_classes and coef_init is None and intercept_init is None
            self.classes_ = classes
            if warm:
                coef_init = self.coef_ if coef_init is None else coef_init
                intercept_init = self.intercept_ if intercept_init is None else intercept_init
            if resume:
                starting_state: Callable[[], State] = partial(resumed_state(self, X).copy, X.dtype)
            else:
                starting_state = partial(new_state, self, X, self._seed(), coef_init, intercept_init)
            run = run_for(self, X, labels, sample_weight, starting_state())
            if run.row_weights is not None and not run.row_weights.any():
                raise InputError("Sample weights must contain at least one non-zero number.")
            error = hold_out(run, self.validation_fraction) if self.early_stopping else None
            overlaps: list[bool] = []

            def is_hopeless(state: State) -> bool:
                overlaps.append(a_few_rows_overlap(replace(run, state=state)))
                return overlaps[-1]

            stopping = replace(
                stopping_for(self, run.epoch_length), held_out_error=error, is_hopeless=is_hopeless
            )
            # Wide weights are costly to build. Only a restart or a history needs a second starting state.
            unused = [run.state]

            def new_run() -> Run:
                return replace(run, state=unused.pop() if unused else starting_state())

            self._run_and_store(new_run, stopping, resume)
            may_be_separable = self.stop_reason_ != "separated" and not any(overlaps)
            if stopping.when_clean and may_be_separable and not self.early_stopping:
                self._retry(run, stopping)
            finish_fit(self, len(labels))
        return self

    def partial_fit(self, X: Any, y: Any, classes: Any = None, sample_weight: Any = None) -> Self:
        """Learn from one pass over a batch. The first call must name all the `classes`."""
        online = self._online
        if online and sample_weight is None and self._is_plain(X) and self._parameters_are_checked():
            same_classes = classes is None or list(classes) == list(online.labels)
            if same_classes and online.try_update(X, y, self.__dict__):
                return self
        if online:  # Drop the fast path here, so that a rollback below cannot restore it.
            self.coef_ = self.coef_  # This computes it, if it is not cached yet.
            self._online = None
        with fitting(self):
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
            run = run_for(self, X, class_numbers(y, self.classes_), sample_weight, resumed_state(self, X))
            if run.row_weights is not None and not run.row_weights.any():  # the batch teaches nothing
                require_finite_rows(X)
                if not hasattr(self, "coef_"):
                    store(self, run.state, FitResult(run.state.last(), "max_iter", np.empty(0)))
                    self.t_ = 1.0
                return self
            one_epoch = Stopping(len(y), when_clean=False, verify=False)
            end = self._run_and_store(
                lambda: replace(run, state=run.state.copy(X.dtype)), one_epoch, resume=True
            )
            unweighted = sample_weight is None and self.class_weight is None
            plain = unweighted and not (self.pocket or self.record or self.verbose)
            if plain and is_small(X, len(end.state.biases)):
                self._online = Online(end, self.classes_, Linear(self.coef_, self.intercept_))
            self.t_ = getattr(self, "t_", 1.0) + len(y)
        return self

    def sparsify(self) -> Self:
        """Store `coef_` as a sparse matrix or array, as scikit-learn's `sparse_interface` setting says."""
        check_is_fitted(self)
        wants_array = get_config()["sparse_interface"] == "sparray"
        self.coef_ = (scipy.sparse.csr_array if wants_array else scipy.sparse.csr_matrix)(self.coef_)
        return self

    def densify(self) -> Self:
        """Store `coef_` as an array again."""
        check_is_fitted(self)
        self.coef_ = dense(self.coef_)
        return self

    def to_sklearn(self) -> "linear_model.Perceptron":
        """A fitted `sklearn.linear_model.Perceptron` that predicts alike, for tools that know only that."""
        from sklearn import linear_model

        check_is_fitted(self)
        twin = linear_model.Perceptron()
        fitted = ["classes_", "n_features_in_", "feature_names_in_", "n_iter_", "t_"]
        for name in [*twin.get_params(), *fitted]:
            if hasattr(self, name):
                setattr(twin, name, deepcopy(getattr(self, name)))
        twin.coef_ = np.array(dense(self.coef_), order="C", ndmin=2)
        twin.intercept_ = np.array(self.intercept_, ndmin=1)
        return twin

    def _scores(self, X: Matrix) -> Array:
        if (
            self._online
            and "coef_" not in vars(self)
            and not isinstance(X, np.ndarray)
            and X.nnz < X.shape[1]
        ):
            return self._online.scores(X, self.intercept_)
        if type(self.coef_) is np.ndarray and self.coef_.ndim == 2:
            return linear_scores(X, self.coef_, self.intercept_)
        if scipy.sparse.issparse(self.coef_):
            require_finite_rows(X)  # the product skips some columns
            return np.asarray(dense(X @ self.coef_.T) + self.intercept_)
        return linear_scores(X, np.atleast_2d(self.coef_), self.intercept_)

    def _run_and_store(self, new_run: Callable[[], Run], stopping: Stopping, resume: bool) -> Run:
        """Train and store the result. To `resume` is to continue the last call's average or pocket."""
        averaging = resume and self._checkpoint is not None and self._checkpoint.averaging
        auto: Keep = "auto"
        if stopping.tol is None:
            auto = "average" if averaging else "last"
        keep, in_pocket = keep_for(self, auto), None
        if resume and self.pocket and hasattr(self, "coef_"):
            in_pocket = Linear(np.atleast_2d(as_array(self.coef_)), np.atleast_1d(self.intercept_))
        result, end = run_in_memory(new_run, stopping, keep, _report if self.verbose else None, in_pocket)
        # The average remembers earlier data, so it stays unless it gets one of the new rows wrong.
        if (
            averaging
            and (keep, result.kept) == ("auto", "last")
            and end.is_separated_by(end.state.averaged())
        ):
            result = replace(result, model=end.state.averaged(), kept="average")
        store(self, end.state, result)
        if self.record:
            self._keep_history(Replay.of(new_run(), result, end.rule))
        return end

    def _retry(self, run: Run, stopping: Stopping) -> None:
        """Replace an unseparated result, if training in standard units separates the rows."""
        if found := retry_in_standard_units(run, stopping):
            state, replay = found
            store(self, state, replace(replay.result, model=state.last()))
            if self.verbose:
                print(f"-- Started again in standard units, and separated the rows in epoch {self.n_iter_}")
            if self.record:
                self._keep_history(replay)

    def _keep_history(self, replay: Replay) -> None:
        names = Names.of(getattr(self, "feature_names_in_", None), self.n_features_in_, self.classes_)
        self.history_ = (RescaledHistory if replay.units else History)(replay, names, diagnose=diagnose)


def _report(run: Run, updates: Array) -> None:
    first = run.steps // run.epoch_length - len(updates) + 1
    for epoch, count in enumerate(updates, first):
        print(f"-- Epoch {epoch}: {count} of {run.epoch_length} rows changed the weights")
