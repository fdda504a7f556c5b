"""`Perceptron`, a faster stand-in for scikit-learn's."""

import warnings
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any, Self

import numpy as np
import scipy.sparse
from sklearn import get_config
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils.validation import check_is_fitted

from rosenblatt.base.arrays import Array, Matrix, dense, require_finite_rows, require_well_formed
from rosenblatt.base.errors import InputError
from rosenblatt.base.labels import class_numbers
from rosenblatt.base.linear import Linear, linear_scores, neuron_count
from rosenblatt.base.result import Keep, StopReason
from rosenblatt.engine.epochs import Outcome, separates, train
from rosenblatt.engine.jit import thread_count
from rosenblatt.engine.replay import Replay
from rosenblatt.engine.retry import retry_in_standard_units
from rosenblatt.engine.run import Run
from rosenblatt.engine.state import State
from rosenblatt.engine.stopping import Stopping
from rosenblatt.estimators.checkpoint import Checkpoint, as_array, starting_state
from rosenblatt.estimators.history import RescaledHistory
from rosenblatt.estimators.holdout import hold_out
from rosenblatt.estimators.online import Online, is_harmless
from rosenblatt.estimators.parameters import PerceptronParameters
from rosenblatt.estimators.weighting import class_weights, row_weights
from rosenblatt.proof.diagnose import diagnose
from rosenblatt.show.history import History
from rosenblatt.show.names import Names


class Perceptron(PerceptronParameters):
    """The perceptron, one neuron for two classes and otherwise one for each class against the rest.

    It takes every parameter of `sklearn.linear_model.Perceptron`, and four more.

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
            same_classes = old_classes is None or np.array_equal(old_classes, self.classes_)
            if resume:
                self._require_as_many_classes(old_classes, self.classes_)
            in_pocket, averaging = None, False
            if resume and same_classes and coef_init is None and intercept_init is None:
                state: Callable[[], State] = partial(self._resumed_state(X).copy, X.dtype)
                in_pocket, averaging = self._in_pocket(), self._is_averaging()
            else:
                if resume:
                    coef_init = self.coef_ if coef_init is None else coef_init
                    intercept_init = self.intercept_ if intercept_init is None else intercept_init
                state = partial(self._new_state, X, self._seed(), coef_init, intercept_init)
            run = self._run(X, labels, sample_weight, state())
            if run.row_weights is not None and not run.row_weights.any():
                raise InputError("Sample weights must contain at least one non-zero number.")
            held_out_error = hold_out(run, self.validation_fraction) if self.early_stopping else None

            keep = self._keep(auto=self.tol is not None, averaging=averaging)
            settles = self._stops_when_separated()
            stopping = Stopping(
                int(self.max_iter) * run.epoch_length,
                when_clean=settles,
                on_cycle=settles and not self.shuffle,
                tol=self.tol,
                patience=self.n_iter_no_change,
            )
            self._train(
                lambda: replace(run, state=state()), stopping, keep, held_out_error, in_pocket, averaging
            )
            if settles and self.stop_reason_ != "separated" and not self.early_stopping:
                self._retry(run, stopping)
            self.t_ = 1.0 + self.n_iter_ * len(labels)
            if self.tol is not None and self.stop_reason_ == "max_iter":
                message = f"Training was still improving after max_iter={self.max_iter} epochs. Raise it."
                warnings.warn(message, ConvergenceWarning, stacklevel=2)
        return self

    def partial_fit(self, X: Any, y: Any, classes: Any = None, sample_weight: Any = None) -> Self:
        """Learn from one pass over a batch. The first call must name all the `classes`."""
        online = self._online
        if online and sample_weight is None and self._is_plain(X) and self._parameters_are_checked():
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
            if run.row_weights is not None and not run.row_weights.any():
                self._skip_batch(run)
                return self
            keep = self._keep(auto=False, averaging=self._is_averaging())
            if not (self.pocket or self.record or self.verbose) and is_harmless(run):
                self._quick_epoch(run, keep)
            else:
                stopping, in_pocket = Stopping(len(y), when_clean=False), self._in_pocket()
                self._train(lambda: replace(run, state=state.copy(X.dtype)), stopping, keep, None, in_pocket)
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

    def _is_averaging(self) -> bool:
        """Whether the last call returned its average."""
        return self._checkpoint is not None and self._checkpoint.kept == "average"

    @staticmethod
    def _require_as_many_classes(old: Array | None, new: Array) -> None:
        """As in scikit-learn, a warm start hands the weights to the new classes in sorted order."""
        if old is not None and len(old) != len(new):
            raise InputError(f"warm_start needs {len(old)} classes, as in the last fit, not {len(new)}.")

    def _in_pocket(self) -> Linear | None:
        """The weights that a resumed pocket has to beat."""
        if not (self.pocket and hasattr(self, "coef_")):
            return None
        return Linear(np.atleast_2d(as_array(self.coef_)), np.atleast_1d(self.intercept_))

    def _skip_batch(self, run: Run) -> None:
        """A batch with no weight teaches nothing. As the first batch, it leaves weights of zero."""
        require_finite_rows(run.X)
        if not hasattr(self, "coef_"):
            self._publish(run.state, "last", run.state.last())
            self.n_iter_, self.t_ = 0, 1.0
            self.stop_reason_: StopReason = "max_iter"

    def _quick_epoch(self, run: Run, keep: Keep) -> None:
        """One pass with no stopper. It works in a copy, in case of Ctrl-C, unless the batch is tiny."""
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
        averaging: bool = False,
    ) -> None:
        result = train(begin, stopping, keep, held_out_error, _report if self.verbose else None, in_pocket)
        if averaging and keep == "auto" and result.kept == "last":
            result = _prefer_average(result)
        self._publish(result.run.state, result.kept, result.model)
        self.n_iter_, self.stop_reason_ = len(result.mistakes), result.reason
        if self.record:
            self._keep_history(Replay.of(begin(), result))

    def _retry(self, run: Run, stopping: Stopping) -> None:
        """Replace an unseparated result, if it was only the units of the data that stood in the way."""
        if found := retry_in_standard_units(run, stopping):
            state, replay = found
            self._publish(state, "last", state.last())
            self.n_iter_, self.stop_reason_ = len(replay.result.mistakes), "separated"
            if self.verbose:
                print(f"-- Started again in standard units, and separated the rows in epoch {self.n_iter_}")
            if self.record:
                self._keep_history(replay)

    def _keep_history(self, replay: Replay) -> None:
        names = Names.of(getattr(self, "feature_names_in_", None), self.n_features_in_, self.classes_)
        self.history_ = (RescaledHistory if replay.units else History)(replay, names, diagnose=diagnose)

    def _publish(self, state: State, kept: Keep, model: Linear) -> None:
        self._checkpoint, self._online = Checkpoint.of(state, kept, model), None
        self.coef_, self.intercept_ = model.weights, model.biases
        self.__dict__.pop("history_", None)


def _prefer_average(result: Outcome) -> Outcome:
    """The average remembers earlier data, so it stays unless it gets one of the new rows wrong."""
    average = result.run.state.averaged()
    return replace(result, model=average, kept="average") if separates(average, result.run) else result


def _report(run: Run, updates: Array) -> None:
    first = run.steps // run.epoch_length - len(updates) + 1
    for epoch, count in enumerate(updates, first):
        print(f"-- Epoch {epoch}: {count} of {run.epoch_length} rows changed the weights")
