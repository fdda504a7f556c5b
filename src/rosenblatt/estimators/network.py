"""`SigmoidNetwork`, one hidden layer trained by backpropagation."""

import warnings
from typing import Any, ClassVar, Self

from sklearn.exceptions import ConvergenceWarning

from rosenblatt.base.arrays import Array, Matrix, require_finite
from rosenblatt.base.checks import BOOL, NONE, Allowed, whole_number
from rosenblatt.base.linear import Linear
from rosenblatt.engine.network.backprop import Network
from rosenblatt.engine.network.train import train_network
from rosenblatt.estimators.base import RANDOM_STATE, Classifier, fitting


class SigmoidNetwork(Classifier):
    """A layer of sigmoid neurons that feeds one threshold neuron for two classes, or else one per class.

    Inputs need no scaling. Training that stalls on a pattern, as opposed to noise, starts afresh.

    Parameters
    ----------
    hidden : int, default=2
        The number of sigmoid neurons. Two learn XOR; real tables want 8 to 100.
    max_iter : int or None, default=None
        The most epochs, restarts included. None picks a limit from the number of rows.
    random_state : int, RandomState or None, default=0
    record : bool, default=False
        Keep `history_`, which draws the run. It holds a copy of the data.

    Attributes
    ----------
    coefs_, intercepts_, classes_, n_features_in_, feature_names_in_, n_iter_
        As in scikit-learn's `MLPClassifier`.
    loss_curve_ : list of float
        The mean cross-entropy in each epoch, with a small penalty on the weights. It jumps at a restart.
    restarts_ : int
    stop_reason_ : {"separated", "no_progress", "max_iter"}
    history_ : NonlinearHistory

    Examples
    --------
    >>> from rosenblatt import SigmoidNetwork
    >>> xor = SigmoidNetwork().fit([[0, 0], [0, 1], [1, 0], [1, 1]], [0, 1, 1, 0])
    >>> xor.stop_reason_, xor.predict([[0, 1], [1, 1]]).tolist()
    ('separated', [1, 0])
    """

    _allowed: ClassVar[dict[str, Allowed]] = {
        "hidden": whole_number(1),
        "max_iter": whole_number(1) | NONE,
        "random_state": RANDOM_STATE,
        "record": BOOL,
    }

    def __init__(
        self, hidden: int = 2, *, max_iter: int | None = None, random_state: Any = 0, record: bool = False
    ) -> None:
        self.hidden = hidden
        self.max_iter = max_iter
        self.random_state = random_state
        self.record = record

    def fit(self, X: Any, y: Any) -> Self:
        """Learn from the rows of X and their labels y, starting from random weights."""
        with fitting(self):
            X, y = self._check_rows(X, y, reset=True)
            labels = self._learn_classes(y)
            result = train_network(
                X,
                labels,
                len(self.classes_),
                hidden=self.hidden,
                epochs=self.max_iter,
                seed=self._seed(),
                record=self.record,
            )
            layers = result.model.first, result.model.output
            self.coefs_ = [layer.weights.T for layer in layers]
            self.intercepts_ = [layer.biases for layer in layers]
            self.n_iter_, self.stop_reason_, self.restarts_ = result.epochs, result.reason, result.restarts
            self.loss_curve_ = list(result.batch_losses)
            self._record(X, labels, result)
            if result.reason == "max_iter":
                message = f"Training had not settled after {self.n_iter_} epochs. Raise max_iter."
                warnings.warn(message, ConvergenceWarning, stacklevel=2)
        return self

    def hidden_outputs(self, X: Any) -> Array:
        """What the sigmoid neurons give for each row, as rows × `hidden`, from 0 to 1."""
        X = self._checked_rows(X)
        return require_finite(self._network().hidden(X), X)

    def _scores(self, X: Matrix) -> Array:
        return self._network().scores(X)

    def _network(self) -> Network:
        first, output = (Linear(w.T, b) for w, b in zip(self.coefs_, self.intercepts_, strict=True))
        return Network(first, output)
