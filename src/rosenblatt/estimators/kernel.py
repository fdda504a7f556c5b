"""`KernelPerceptron`, which learns curved boundaries by the perceptron rule."""

from typing import Any, ClassVar, Self

from rosenblatt.base.arrays import Array, Matrix
from rosenblatt.base.checks import BOOL, NUMBER, POSITIVE, Allowed, one_of, whole_number
from rosenblatt.engine.kernel.functions import KERNELS, MAX_DEGREE
from rosenblatt.engine.kernel.train import COMBINATIONS, MAX_EPOCHS, train_kernel
from rosenblatt.estimators.base import RANDOM_STATE, Classifier, fitting


class KernelPerceptron(Classifier):
    """Freund and Schapire's kernel perceptron: one neuron for two classes, and otherwise one per class.

    Parameters
    ----------
    kernel : {"linear", "poly", "rbf", "exponential"}, default="rbf"
        x·y + coef0, (gamma x·y + coef0)^degree, exp(−gamma |x − y|²), or exp(−gamma |x − y|).
    degree : int, default=3
    gamma : "scale" or float, default="scale"
        "scale" is 1 / (n_features · X.var()), as in `SVC`. For the exponential kernel it is
        1 / the mean distance between rows.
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
    history_ : NonlinearHistory

    Examples
    --------
    >>> from rosenblatt import KernelPerceptron
    >>> X = [[0, 0], [0, 1], [1, 0], [1, 1]]
    >>> KernelPerceptron().fit(X, [0, 1, 1, 0]).predict(X).tolist()
    [0, 1, 1, 0]
    """

    _allowed: ClassVar[dict[str, Allowed]] = {
        "kernel": one_of(*KERNELS),
        "degree": whole_number(1, MAX_DEGREE),
        "gamma": one_of("scale") | POSITIVE,
        "coef0": NUMBER,
        "max_iter": whole_number(1, MAX_EPOCHS),
        "combine": one_of(*COMBINATIONS),
        "random_state": RANDOM_STATE,
        "record": BOOL,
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
        """Learn from the rows of X and their labels y, forgetting any earlier fit."""
        with fitting(self):
            X, y = self._check_rows(X, y, reset=True)
            labels = self._learn_classes(y)
            result = train_kernel(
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
            self.model_, self.stop_reason_, self.n_iter_ = result.model, result.reason, result.epochs
            self._record(X, labels, result)
        return self

    def _scores(self, X: Matrix) -> Array:
        return self.model_.scores(X)
