"""`Neuron`, the perceptron of the textbooks."""

from collections.abc import Sequence
from html import escape
from typing import Any, Self

import numpy as np

from rosenblatt.base.arrays import Array, dense, require_finite, require_well_formed
from rosenblatt.base.checks import NONE, NUMBER, NUMBERS, Allowed, is_list
from rosenblatt.base.decimals import enough_digits, exact_scores, widen
from rosenblatt.base.errors import InputError
from rosenblatt.base.label_encoding import number_labels
from rosenblatt.base.linear import winners
from rosenblatt.base.result import STOPPED, StopReason
from rosenblatt.base.text import ALL_DIGITS, input_names, number, printable, quoted, weighted_sum
from rosenblatt.engine.order import Order
from rosenblatt.engine.textbook import RuleName, Textbook
from rosenblatt.proof.quick_check import diagnose
from rosenblatt.show.history import History

NAMES = Allowed("a list of strings", lambda names: is_list(names) and all(isinstance(n, str) for n in names))


class Neuron:
    """One neuron, y = step(w·x + b), that learns by error correction: Δw = η(t − y)x, Δb = η(t − y).

    Parameters
    ----------
    rate : float
        The learning rate η.
    fires_at_zero : bool
        Whether a score of exactly 0 gives 1.
    init : "zeros", "random" or [w1, ..., wn, b]
        The starting weights. "random" is uniform in [0, 1), to 3 decimals.
    order : "cycle", "shuffle" or "sample"
        Rows in order, in a new order each epoch, or drawn at random with replacement.
    max_steps : int or None
        The most rows to show. None allows a few seconds of work.
    seed : int
        The seed of the random start and order.
    rule : "step", "sign", "mistake", "adaline" or "sigmoid"
        "sign" has t and y of −1 and +1. "mistake" adds ηtx when t·score ≤ 0, and gives 0 at a tie whatever
        `fires_at_zero` says. "adaline" takes the score as y, and "sigmoid" takes 1 / (1 + e^−score).

    Examples
    --------
    >>> from rosenblatt import Neuron
    >>> neuron = Neuron(rate=0.1).fit([[0, 0], [0, 1], [1, 0], [1, 1]], [0, 0, 0, 1])
    >>> neuron.equation, neuron.updates, neuron.stop_reason
    ('0.2·x1 + 0.1·x2 − 0.3 ≥ 0', 11, 'separated')
    """

    weights: Array
    bias: float
    updates: int
    stop_reason: StopReason
    learned: bool  # whether every training row comes out right, and the run did not diverge
    mistakes: list[int]  # in each epoch, how many rows came out wrong when they were shown
    losses: list[float]  # at the start and after each epoch, under "adaline" and "sigmoid"
    history: History
    exact: bool  # whether every number was exactly the one on paper

    def __init__(
        self,
        rate: float = 1,
        fires_at_zero: bool = True,
        init: str | Sequence[float] = "zeros",
        order: Order = "cycle",
        max_steps: int | None = None,
        seed: int = 0,
        rule: RuleName = "step",
    ) -> None:
        self.rate, self.fires_at_zero, self.init = rate, fires_at_zero, init
        self.order, self.max_steps, self.seed, self.rule = order, max_steps, seed, rule
        self.classes: Array = np.array([0, 1])
        self.names: list[str] = []
        self.exact = True
        self._digits = ALL_DIGITS
        self._textbook()  # This checks the parameters, so that a bad one is refused before `fit`.

    def _textbook(self) -> Textbook:
        rate = _as_float(self.rate) if isinstance(self.rate, np.floating) else self.rate
        return Textbook(rate, self.fires_at_zero, self.init, self.order, self.max_steps, self.seed, self.rule)

    @property
    def fires_at_tie(self) -> bool:
        """Whether a score of 0 predicts 1. This is `fires_at_zero`, but always False under "mistake"."""
        return bool(self.fires_at_zero) and self.rule != "mistake"

    @classmethod
    def with_weights(
        cls,
        weights: Sequence[float],
        *,
        bias: float | None = None,
        threshold: float | None = None,
        fires_at_zero: bool = True,
    ) -> Self:
        """A neuron set by hand, with either a bias or a threshold."""
        NUMBERS.check(weights=weights)
        (NUMBER | NONE).check(bias=bias, threshold=threshold)
        if (bias is None) == (threshold is None):
            raise InputError("Give either a bias or a threshold.")
        neuron = cls(fires_at_zero=fires_at_zero)
        neuron.weights = _as_matrix([weights])[0]
        neuron.bias = (_as_float(bias) if bias is not None else -_as_float(threshold)) + 0.0  # never −0.0
        neuron.names = input_names(len(weights))
        return neuron

    def fit(self, X: Any, t: Any, names: Sequence[str] | None = None) -> Self:
        """Learn to give the targets `t`: 0 and 1, or any two labels, of which the greater is 1."""
        (NAMES | NONE).check(names=names)
        textbook, rows = self._textbook(), _as_matrix(X)
        if names is not None and len(names) != rows.shape[1]:
            raise InputError(f"names must hold one name for each input: {rows.shape[1]}, not {len(names)}.")
        classes, labels = number_labels(_as_targets(t, len(rows)))
        if len(classes) == 1 and classes[0] in (0, 1):  # A constant truth table shows only one class.
            classes, labels = np.array([0, 1], dtype=classes.dtype), labels + int(classes[0])
        if len(classes) != 2:
            raise InputError(f"A neuron tells two classes apart, not {len(classes)}. Perceptron takes more.")
        replay, self.exact = textbook.record_run(rows, labels)
        features = getattr(X, "columns", None) if names is None else names
        self.classes, self.history = classes, History.of(replay, features, classes, diagnose=diagnose)
        self.names = self.history.names.features
        # Adding 0.0 turns −0.0 into 0.0.
        self.weights, self.bias = replay.final.weights[0] + 0.0, float(replay.final.biases[0]) + 0.0
        self.updates, self.stop_reason = int(replay.result.updates), replay.result.reason
        self.mistakes = replay.result.mistakes.tolist()
        self.losses = [float(loss) for loss in replay.result.losses]
        all_right = np.array_equal(self.predict(rows), classes.take(labels))
        self.learned = all_right and self.stop_reason != "diverged"
        self._digits = ALL_DIGITS if self.exact else enough_digits(rows, replay.final, self.fires_at_tie, 6)
        return self

    @property
    def threshold(self) -> float:
        """θ = −b: the neuron fires when w·x reaches it."""
        return 0.0 - self.bias

    def decision_function(self, X: Any) -> Array:
        """The score w·x + b of each row. A frame's columns are matched by name."""
        self._require_weights()
        columns = [str(name) for name in getattr(X, "columns", ())]
        rows, weights, biases = _as_matrix(X), self.weights[None, :], np.array([self.bias])
        if rows.shape[1] != len(self.weights):
            raise InputError(f"The neuron has {len(self.weights)} inputs, but the rows have {rows.shape[1]}.")
        if columns and set(columns) == set(self.names):
            if columns != self.names:
                rows = rows[:, [columns.index(name) for name in self.names]]
        elif columns and self.names != input_names(len(self.names)):
            raise InputError(f"The neuron's inputs are {quoted(self.names)}, not {quoted(columns)}.")
        return exact_scores(rows, weights, biases)[:, 0]

    def predict(self, X: Any) -> Array:
        """The output for each row."""
        numbers = winners(self.decision_function(X)[:, None], self.fires_at_tie)
        return self.classes.take(numbers)

    def score(self, X: Any, t: Any) -> float:
        """The accuracy: the share of the rows whose output is their target."""
        outputs = self.predict(X)
        return float(np.mean(outputs == _as_targets(t, len(outputs))))

    def __call__(self, *inputs: float) -> Any:
        """The output for one row, so that learnt gates compose: `OR(AND(a, b), c)`."""
        return self.predict([inputs]).tolist()[0]

    @property
    def equation(self) -> str:
        """The condition on which it fires, with the bias."""
        self._require_weights()
        return f"{self._sum(self.bias)} {self._comparison} 0"

    @property
    def threshold_equation(self) -> str:
        """The same condition, with the threshold."""
        self._require_weights()
        return f"{self._sum(None)} {self._comparison} {number(self.threshold, self._digits)}"

    def _require_weights(self) -> None:
        if not hasattr(self, "weights"):
            raise InputError("This neuron has no weights yet. Call fit first.")

    def _sum(self, bias: float | None) -> str:
        return weighted_sum(
            self.weights.tolist(), [printable(name) for name in self.names], bias, self._digits
        )

    @property
    def _comparison(self) -> str:
        return "≥" if self.fires_at_tie else ">"

    def _repr_html_(self) -> str:
        if not hasattr(self, "weights"):
            return escape(repr(self))
        equation, rule = f"<strong>{escape(self.equation)}</strong>", self._textbook().loop_rule
        if rule.descends:  # Its y is not the step's output.
            text = f"It fires when {equation}"
        else:
            text = f"<var>y</var> = 1 when {equation}, and otherwise {number(rule.targets[0])}"
        if getattr(self, "learned", True):
            return f"<p>{text}</p>"
        failure = f"<strong>✗ Not learnt:</strong> {STOPPED[self.stop_reason]}."
        return f"<p>{failure}<br>{text}</p>"

    def __repr__(self) -> str:
        if not hasattr(self, "weights"):
            return "<Neuron, not trained>"
        failure = "" if getattr(self, "learned", True) else f"; not learnt: {STOPPED[self.stop_reason]}"
        return f"<Neuron that fires when {self.equation}{failure}>"


def _as_float(value: Any) -> float:
    """A number as a Python float. A NumPy float32 keeps its decimal, so 0.1 stays 0.1."""
    return float(widen(np.array([value]))[0])


def _as_targets(t: Any, rows: int) -> Array:
    targets = np.asarray(t)
    if targets.shape not in ((rows,), (rows, 1)):
        raise InputError(f"There are {rows} rows, but the targets have shape {targets.shape}.")
    return targets.ravel()


def _as_matrix(X: Any) -> Array:
    """The user's rows as a dense matrix of finite float64."""
    require_well_formed(X)
    try:
        rows = widen(dense(X) if hasattr(X, "toarray") else np.asarray(X))
    except (TypeError, ValueError) as error:
        raise InputError(f"The inputs must be rows of numbers, all of one length: {error}") from error
    if rows.ndim != 2 or 0 in rows.shape:
        raise InputError(f"The inputs must be rows of numbers, such as [[0, 1]], not of shape {rows.shape}.")
    return require_finite(rows, rows)
