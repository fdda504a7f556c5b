"""`Perceptron`, a faster stand-in for scikit-learn's."""

import warnings
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from numbers import Integral, Real
from operator import attrgetter
from typing import Any, ClassVar, Literal, Self

import numpy as np
import scipy.sparse
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils._param_validation import Interval, StrOptions
from sklearn.utils.validation import check_is_fitted

from rosenblatt.engine.labels import class_numbers
from rosenblatt.engine.linear import Keep, train
from rosenblatt.engine.log import Log
from rosenblatt.engine.machine import thread_count
from rosenblatt.engine.run import Run
from rosenblatt.engine.state import State
from rosenblatt.engine.stopping import Stopping
from rosenblatt.engine.values import (
    Array,
    Linear,
    Matrix,
    Rule,
    dense,
    linear_scores,
    neuron_count,
    require_finite,
)
from rosenblatt.errors import InputError
from rosenblatt.estimators.base import Classifier
from rosenblatt.estimators.checkpoint import Checkpoint, as_array, starting_state
from rosenblatt.estimators.holdout import hold_out
from rosenblatt.estimators.online import MOST_WEIGHTS, Online
from rosenblatt.estimators.weighting import class_weights, row_weights
from rosenblatt.show.history import History

# A batch whose squares add up to less than this is finite and too small to overflow, even in float32.
HARMLESS = 1e20


class Perceptron(Classifier):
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

    _parameter_constraints: ClassVar[dict[str, list[Any]]] = {
        "penalty": [StrOptions({"l2", "l1", "elasticnet"}), None],
        "alpha": [Interval(Real, 0, None, closed="left")],
        "l1_ratio": [Interval(Real, 0, 1, closed="both")],
        "fit_intercept": ["boolean"],
        "max_iter": [Interval(Integral, 1, None, closed="left")],
        "tol": [Interval(Real, 0, None, closed="left"), None],
        "shuffle": ["boolean"],
        "verbose": ["verbose"],
        "eta0": [Interval(Real, 0, None, closed="neither")],
        "n_jobs": [Integral, None],
        "random_state": ["random_state"],
        "early_stopping": ["boolean"],
        "validation_fraction": [Interval(Real, 0, 1, closed="neither")],
        "n_iter_no_change": [Interval(Integral, 1, None, closed="left")],
        "class_weight": [StrOptions({"balanced"}), dict, None],
        "warm_start": ["boolean"],
        "average": [StrOptions({"auto"}), "boolean"],
        "pocket": ["boolean"],
        "margin": [Interval(Real, 0, None, closed="left")],
        "record": ["boolean"],
    }
    coef_: Any
    intercept_: Array
    t_: float
    _online: Online | None = None
    _checked: tuple[Any, ...] = ()  # the parameters when they were last found valid

    def __init__(
        self,
        *,
        penalty: str | None = None,
        alpha: float = 1e-4,
        l1_ratio: float = 0.15,
        fit_intercept: bool = True,
        max_iter: int = 1000,
        tol: float | None = 1e-3,
        shuffle: bool = True,
        verbose: int = 0,
        eta0: float = 1.0,
        n_jobs: int | None = None,
        random_state: Any = 0,
        early_stopping: bool = False,
        validation_fraction: float = 0.1,
        n_iter_no_change: int = 5,
        class_weight: Any = None,
        warm_start: bool = False,
        average: bool | Literal["auto"] = "auto",
        pocket: bool = False,
        margin: float = 0.0,
        record: bool = False,
    ) -> None:
        self.penalty = penalty
        self.alpha = alpha
        self.l1_ratio = l1_ratio
        self.fit_intercept = fit_intercept
        self.max_iter = max_iter
        self.tol = tol
        self.shuffle = shuffle
        self.verbose = verbose
        self.eta0 = eta0
        self.n_jobs = n_jobs
        self.random_state = random_state
        self.early_stopping = early_stopping
        self.validation_fraction = validation_fraction
        self.n_iter_no_change = n_iter_no_change
        self.class_weight = class_weight
        self.warm_start = warm_start
        self.average = average
        self.pocket = pocket
        self.margin = margin
        self.record = record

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
            settles = self.tol is not None and self.penalty is None and keep != "average"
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
        if online and sample_weight is None and self._is_plain(X) and _PARAMETERS(self) == self._checked:
            same_classes = classes is None or list(classes) == list(online.labels)
            if same_classes and (model := online.learn(X, y, self.coef_, self.intercept_)):
                self.coef_, self.intercept_ = model.weights, model.biases
                self.t_ += 1
                return self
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
                X, y = np.ascontiguousarray(X), np.asarray(y)
            else:
                X, y = self._check_rows(X, y, reset=first_call)
            state = self._resumed_state(X) if hasattr(self, "coef_") else self._new_state(X, self._seed())
            run = self._run(X, class_numbers(y, self.classes_), sample_weight, state)
            keep = self._keep(auto=False)
            if self._can_learn_in_place(run):
                state.prepare(average=keep == "average", l1=run.rule.l1_step > 0)
                run.advance(len(y))
                self._publish(state, keep, state.averaged())
                self.n_iter_, self.stop_reason_ = 1, "max_iter"
                if run.class_weights is None and state.weights.size <= MOST_WEIGHTS:
                    labels = {
                        label: np.array([k], np.int32) for k, label in enumerate(self.classes_.tolist())
                    }
                    self._online = Online(state, run.rule, labels, HARMLESS / self.eta0 - 1)
                    self._online.publish(Linear(self.coef_, self.intercept_))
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
            require_finite(np.asarray(X.sum(axis=1)).reshape(-1, 1), X)  # the product skips some columns
            return np.asarray(dense(X @ self.coef_.T) + self.intercept_)
        return linear_scores(X, np.atleast_2d(self.coef_), self.intercept_)

    # From parameters to the engine's terms.

    def _check_parameters(self) -> None:
        parameters = _PARAMETERS(self)
        if parameters != self._checked:  # checking takes longer than learning a row
            self._validate_params()
            if self.pocket and self._keep(auto=False) == "average":
                raise InputError("Choose pocket=True or average=True: each picks the weights to return.")
            self._checked = parameters

    def _keep(self, auto: bool) -> Keep:
        if self.average and self.average != "auto":
            return "average"
        return "pocket" if self.pocket else "auto" if self.average and auto else "last"

    def _rule(self, unit: float) -> Rule:
        strength = 0.0 if self.penalty is None else float(self.eta0 * self.alpha)
        l1_share = (
            1.0 if self.penalty == "l1" else float(self.l1_ratio) if self.penalty == "elasticnet" else 0.0
        )
        return Rule(
            rate=float(self.eta0) / unit,
            bias_input=float(self.fit_intercept),
            margin=float(self.margin) / unit,
            shrink=max(0.0, 1 - (1 - l1_share) * strength),
            l1_step=l1_share * strength / unit,
        )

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
        saved: Checkpoint | None = self.__dict__.get("_checkpoint")
        if saved and saved.state.weights.shape[1] == X.shape[1] and saved.gave(self.coef_, self.intercept_):
            return saved.state
        return self._new_state(X, self._seed(), self.coef_, self.intercept_)

    def _in_pocket(self) -> Linear | None:
        """The weights that a resumed pocket has to beat."""
        if not (self.pocket and hasattr(self, "coef_")):
            return None
        return Linear(np.atleast_2d(as_array(self.coef_)), np.atleast_1d(self.intercept_))

    def _can_learn_in_place(self, run: Run) -> bool:
        """Whether nothing can go wrong part of the way through, so that no copy is needed."""
        values = run.X if isinstance(run.X, np.ndarray) else run.X.data
        weights = run.state.weights
        heaviest = 1.0 if run.class_weights is None else np.abs(run.class_weights).max()
        return (
            not (self.pocket or self.record or self.verbose)
            and weights.dtype == values.dtype
            and weights.flags.writeable
            and weights is not self.__dict__.get("coef_")
            and run.row_weights is None
            and self.eta0 * heaviest * (float(np.vdot(values, values)) + 1) < HARMLESS
        )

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
        self.__dict__.pop("history_", None)
        if self.record:
            names = getattr(self, "feature_names_in_", None)
            self.history_ = History.of(Log.of(begin(), outcome), names, self.classes_)

    def _publish(self, state: State, kept: Keep, model: Linear) -> None:
        self._checkpoint, self._online = Checkpoint.of(state, kept, model), None
        self.coef_, self.intercept_ = model.weights, model.biases


_PARAMETERS = attrgetter(*Perceptron._parameter_constraints)


def _report(run: Run, updates: Array) -> None:
    first = run.steps // run.epoch_length - len(updates) + 1
    for epoch, count in enumerate(updates, first):
        print(f"-- Epoch {epoch}: {count} of {run.epoch_length} rows changed the weights")
