"""The base class of the estimators: it validates input, predicts from scores, and rolls back a failed fit."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, ClassVar

import numpy as np
from scipy.sparse import csr_array, csr_matrix
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import check_random_state
from sklearn.utils.validation import check_is_fitted, validate_data

from rosenblatt.base.arrays import Array, Matrix, require_finite, require_well_formed
from rosenblatt.base.checks import NONE, Allowed, whole_number
from rosenblatt.base.errors import InputError
from rosenblatt.base.label_encoding import number_labels
from rosenblatt.base.linear import Scorer, winners
from rosenblatt.base.result import FitResult
from rosenblatt.proof.quick_check import diagnose
from rosenblatt.show.names import Names
from rosenblatt.show.nonlinear import NonlinearHistory

FLOATS = (np.dtype(np.float64), np.dtype(np.float32))
PLAIN_TYPES = (np.ndarray, csr_array, csr_matrix)
RANDOM_STATE = (
    whole_number(0, 2**32 - 1)
    | Allowed("a RandomState", lambda value: isinstance(value, np.random.RandomState))
    | NONE
)


class Classifier(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """A classifier that predicts from the scores of its subclass's `_scores`."""

    classes_: Array
    n_features_in_: int
    random_state: Any
    record: bool
    _allowed: ClassVar[dict[str, Allowed]]  # for each parameter

    def decision_function(self, X: Any) -> Array:
        """The score of each row: of shape (rows,) for two classes, and otherwise (rows, classes)."""
        scores = self._checked_scores(X)
        return scores[:, 0] if scores.shape[1] == 1 else scores

    def predict(self, X: Any) -> Array:
        """The class with the highest score. With two classes, it is the second if the score is above 0."""
        numbers = winners(self._checked_scores(X))
        return self.classes_.take(numbers)

    def _scores(self, X: Matrix) -> Array:
        raise NotImplementedError

    def _checked_scores(self, X: Any) -> Array:
        X = self._checked_rows(X)
        return require_finite(self._scores(X), X)

    def _checked_rows(self, X: Any) -> Any:
        if type(X) is not np.ndarray:
            require_well_formed(X)
        if not self._is_plain(X):
            check_is_fitted(self)
            X = validate_data(
                self, X, reset=False, accept_sparse="csr", dtype=FLOATS, ensure_all_finite=False
            )
        return X

    def _is_plain(self, X: Any) -> bool:
        """Whether X can skip scikit-learn's checks, which take far longer than one row does."""
        known = self.__dict__
        return (
            type(X) in PLAIN_TYPES
            and X.ndim == 2
            and X.shape[0] > 0
            and X.shape[1] == known.get("n_features_in_")
            and X.dtype in FLOATS
            and "feature_names_in_" not in known
        )

    def _check_parameters(self) -> None:
        for name, allowed in self._allowed.items():
            allowed.check(**{name: getattr(self, name)})

    def _check_rows(self, X: Any, y: Any, reset: bool) -> tuple[Matrix, Array]:
        """Validate X and y. The caller finds any NaN, since a pass for that costs as much as an epoch."""
        require_well_formed(X)
        if reset and _need_no_checks(X, y):
            self.__dict__.pop("feature_names_in_", None)
            self.n_features_in_ = X.shape[1]
            return np.ascontiguousarray(X) if type(X) is np.ndarray else X, y
        X, y = validate_data(
            self, X, y, reset=reset, accept_sparse="csr", dtype=FLOATS, order="C", ensure_all_finite=False
        )
        return X, y

    def _learn_classes(self, y: Array) -> Array:
        self.classes_, labels = classes_of(y)
        return labels

    def _record(self, X: Matrix, labels: Array, result: FitResult[Scorer]) -> None:
        """Set `history_` for a non-linear model, if `record` is set."""
        self.__dict__.pop("history_", None)
        if self.record:
            names = Names.of(getattr(self, "feature_names_in_", None), X.shape[1], self.classes_)
            self.history_: Any = NonlinearHistory(X.copy(), labels, result, names, diagnose=diagnose)

    def _seed(self) -> int:
        return seed_of(self.random_state)

    @contextmanager
    def _all_or_nothing(self) -> Iterator[None]:
        """Undo every change of attribute if the block fails or is interrupted."""
        before = self.__dict__.copy()
        try:
            yield
        except BaseException:
            self.__dict__.clear()
            self.__dict__.update(before)
            raise

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        return tags


def _need_no_checks(X: Any, y: Any) -> bool:
    """Whether scikit-learn's checks would pass them as they are. Those take longer than a small fit."""
    is_matrix = type(X) in PLAIN_TYPES and X.ndim == 2 and min(X.shape) > 0 and X.dtype in FLOATS
    return is_matrix and type(y) is np.ndarray and y.shape == X.shape[:1] and y.dtype.kind in "biuU"


@contextmanager
def fitting(estimator: Classifier) -> Iterator[None]:
    """A block that starts with valid parameters, and leaves the estimator as it was if it fails."""
    with estimator._all_or_nothing():
        estimator._check_parameters()
        yield


def classes_of(y: Array) -> tuple[Array, Array]:
    """The sorted classes, and each label's number among them."""
    classes, labels = number_labels(y)
    if len(classes) < 2:
        raise InputError(f"At least two classes are needed, but got 1 class: {classes.tolist()}.")
    return classes, labels


def seed_of(random_state: Any) -> int:
    if isinstance(random_state, int | np.integer):
        return int(random_state)
    return int(check_random_state(random_state).randint(2**31))
