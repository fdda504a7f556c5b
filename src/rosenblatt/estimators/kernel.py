"""`KernelPerceptron`, which learns curved boundaries by the perceptron rule."""

from numbers import Integral, Real
from typing import Any, ClassVar, Self

from sklearn.utils._param_validation import Interval, StrOptions

from rosenblatt.engine.kernel import COMBINATIONS, MOST_EPOCHS, train_kernel
from rosenblatt.engine.similarity import HIGHEST_DEGREE, KERNELS
from rosenblatt.engine.values import Array, Matrix
from rosenblatt.estimators.base import Classifier


class KernelPerceptron(Classifier):
    """Freund and Schapire's kernel perceptron: one neuron for two classes, and otherwise one a class.

    Parameters
    ----------
    kernel : {"linear", "poly", "rbf"}, default="rbf"
        x·y + coef0, (gamma x·y + coef0)^degree, or exp(−gamma |x − y|²).
    degree : int, default=3
    gamma : "scale" or float, default="scale"
        "scale" is 1 / (n_features · X.var()), as in `SVC`.
    coef0 : float, default=1.0
        It gives the linear and polynomial kernels their bias.
    max_iter : int, default=10
        The number of epochs. Those after one with no mistakes cost nothing, but count in an average or vote.
    combine : {"average", "vote", "last"}, default="average"
        Predict with the mean of the perceptrons met in training, with their vote, or with the last.
    random_state : int, RandomState or None, default=0
        Chooses the order of the rows, which is the same in every epoch.
    record : bool, default=False
        Keep `history_`, which draws the run. It holds a copy of the data.

    Attributes
    ----------
    classes_, n_features_in_, feature_names_in_, n_iter_
        As in scikit-learn.
    stop_reason_ : {"separated", "max_iter"}
        "separated" if an epoch had no mistakes and the model is right on every training row.
    model_ : KernelModel
    history_ : CurvedHistory

    Examples
    --------
    >>> from rosenblatt.estimators.kernel import KernelPerceptron
    >>> X = [[0, 0], [0, 1], [1, 0], [1, 1]]
    >>> KernelPerceptron().fit(X, [0, 1, 1, 0]).predict(X).tolist()
    [0, 1, 1, 0]
    """

    _parameter_constraints: ClassVar[dict[str, list[Any]]] = {
        "kernel": [StrOptions(set(KERNELS))],
        "degree": [Interval(Integral, 1, HIGHEST_DEGREE, closed="both")],
        "gamma": [StrOptions({"scale"}), Interval(Real, 0, None, closed="neither")],
        "coef0": [Interval(Real, None, None, closed="neither")],
        "max_iter": [Interval(Integral, 1, MOST_EPOCHS, closed="both")],
        "combine": [StrOptions(set(COMBINATIONS))],
        "random_state": ["random_state"],
        "record": ["boolean"],
    }

    def __init__(
        self,
        kernel: str = "rbf",
        degree: int = 3,
        gamma: float | str = "scale",
        coef0: float = 1.0,
        max_iter: int = 10,
        combine: str = "average",
        random_state: Any = 0,
        record: bool = False,
    ) -> None:
        self.kernel = kernel
        self.degree = degree
        self.gamma = gamma
        self.coef0 = coef0
        self.max_iter = max_iter
        self.combine = combine
        self.random_state = random_state
        self.record = record

    def fit(self, X: Any, y: Any) -> Self:
        """Learn from the start."""
        with self._all_or_nothing():
            self._validate_params()
            X, y = self._check_rows(X, y, reset=True)
            labels = self._learn_classes(y)
            course = train_kernel(
                X,
                labels,
                len(self.classes_),
                kernel=self.kernel,
                degree=self.degree,
                gamma=self.gamma,
                coef0=self.coef0,
                epochs=self.max_iter,
                combine=self.combine,
                seed=self._seed(),
                record=self.record,
            )
            self.model_, self.stop_reason_, self.n_iter_ = course.model, course.reason, len(course.mistakes)
            self._record(X, labels, course)
        return self

    def _scores(self, X: Matrix) -> Array:
        return self.model_.scores(X)
