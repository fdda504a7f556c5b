"""The perceptron rule, and the loop in which every linear model of the package learns.

This is all of it, learning AND:

>>> import numpy as np
>>> X, targets = np.array([[0, 0], [0, 1], [1, 0], [1, 1]]), [0, 0, 0, 1]
>>> w, b, eta = np.zeros(2), 0, 1
>>> for epoch in range(6):
...     for x, t in zip(X, targets):
...         y = int(w @ x + b >= 0)  # the output
...         w += eta * (t - y) * x  # the correction, Δw = η(t − y)x
...         b += eta * (t - y)
>>> w.tolist(), b
([2.0, 1.0], -3)

Below, `output` and `correct` are those lines. `apply_rule` is the inner loop, which adds several neurons,
weighted rows, averaging and penalties. The outer loop is in `epochs.py`.

Many classes have a neuron each, and t is 1 only for the row's own class. Either each neuron answers alone
(one-vs-rest), or they answer jointly: y is 1 only for the winner, which `joint_output` picks.
The same correction then adds the row to its own class, and takes it from the rival that won.

The rules of other textbooks differ only in what they put for t − y, which is in `error_of`.
"""

import math
from enum import IntEnum
from typing import Any, NamedTuple

import numpy as np

from rosenblatt.base.arrays import Array
from rosenblatt.engine.jit import Compiled, inlined
from rosenblatt.engine.rows import (
    Rows,
    add_row,
    entry,
    prefetch_ahead,
    prefetch_weights,
    rows_ahead,
    span,
    weighted_sums,
)


@inlined
def output(score: float, threshold: float, fires_at_tie: bool) -> int:
    """The step function: y is 1 if the score w·x + b is above the threshold, and 0 if it is below."""
    return int((score > threshold) | ((score == threshold) & fires_at_tie))


@inlined
def best_rival(scores: Array, own: int) -> int:
    """The class with the highest score apart from the row's own. A tie goes to the first."""
    rival, best = own, -math.inf
    for k in range(len(scores)):
        if k != own and scores[k] > best:
            rival, best = k, scores[k]
    return rival


@inlined
def joint_output(scores: Array, own: int, margin: float) -> int:
    """The one neuron whose y is 1: the row's own if it leads by more than the margin, or else its rival."""
    rival = best_rival(scores, own)
    return own if scores[own] - scores[rival] > margin else rival


class Variant(IntEnum):
    """The rules of other textbooks. Wherever one is expected, None is the step rule."""

    SIGN = 1
    MISTAKE = 2
    ADALINE = 3
    SIGMOID = 4


@inlined
def sigmoid(score: Any) -> Any:
    return 1 / (1 + np.exp(-score))


@inlined
def error_of(variant: Variant | None, score: float, t: int, y: int) -> float:
    """The rule's own t − y, given the step rule's t and y, which are 0 or 1."""
    if variant is None:
        return t - y
    if variant == Variant.SIGN:  # t and y are −1 or +1
        return 2 * (t - y)
    if variant == Variant.ADALINE:  # t is −1 or +1, and y is the score
        return (2 * t - 1) - score
    if variant == Variant.SIGMOID:
        return float(t - sigmoid(score))
    return t - y  # Δw = ηtx at a mistake, where this is the target, −1 or +1


@inlined
def correct(
    X: Rows, i: int, weights: Array, biases: Array, k: Any, eta: float, error: float,
    bias_input: float, l2_scale: float,
) -> None:  # fmt: skip
    """Correct neuron k, whose error on row i was t − y. In textbooks, the last two arguments are 1."""
    add_row(X, i, weights, k, eta / l2_scale * error)  # Δw = η(t − y)x
    biases[k] += eta * error * bias_input  # Δb = η(t − y)


class Rule(NamedTuple):
    """The settings of the rule. The defaults are the classifier's: a tie is a mistake for either class."""

    rate: float = 1.0  # η
    bias_input: float = 1.0  # Δb is multiplied by this; 0 keeps the bias as it is
    margin: float = 0.0  # a row that is right is corrected too, unless its score is further than this from 0
    tie_if_0: bool = True  # the output at a tie when the target is 0
    tie_if_1: bool = False
    shrink: float = 1.0  # L2 multiplies the weights by this at every row
    l1_step: float = 0.0  # L1 pulls each weight this far towards 0 for every row
    joint: bool = False  # three or more neurons compete, and the margin is a lead over the best rival
    variant: Variant | None = None
    max_score: float = math.inf  # the loop stops at a score of this size

    @property
    def name(self) -> str:
        return self.variant.name.lower() if self.variant else "step"

    @property
    def penalties(self) -> tuple[float, float] | None:
        """`shrink` and `l1_step`, or None if they do nothing."""
        return None if self.shrink == 1 and self.l1_step == 0 else (self.shrink, self.l1_step)

    @property
    def targets(self) -> tuple[int, int]:
        """The t of the lesser label and of the greater."""
        return (0, 1) if self.variant in (None, Variant.SIGMOID) else (-1, 1)

    @property
    def descends(self) -> bool:
        """Whether y is a real number, so that the rule is gradient descent on a loss."""
        return self.variant in (Variant.ADALINE, Variant.SIGMOID)

    @np.errstate(over="ignore")
    def own_outputs(self, scores: Array, t: Array) -> Array:
        """y as the rule's textbook writes it."""
        if self.descends:
            return np.asarray(sigmoid(scores) if self.variant == Variant.SIGMOID else scores)
        return np.take(self.targets, self.outputs(scores, t))

    def outputs(self, scores: Array, t: Array) -> Array:
        """The y of 0 or 1 that the loop works out from a row's scores, for showing and checking."""
        if self.joint:
            return np.asarray(np.arange(len(t)) == joint_output(scores, int(t.argmax()), self.margin))
        threshold = np.where(t, self.margin, -self.margin)
        return np.where(scores == threshold, np.where(t, self.tie_if_1, self.tie_if_0), scores > threshold)

    @property
    def fires_at_zero(self) -> bool:
        """Whether a prediction counts a score of 0 as an output of 1."""
        return self.tie_if_1


class Examples(NamedTuple):
    """What the loop learns from. Here and in `Neurons`, the code for a field that is None compiles away."""

    X: Rows
    labels: Array
    class_weights: Array | None = None  # see `weights_by_neuron`
    row_weights: Array | None = None


def weights_by_neuron(by_class: Array) -> Array:
    """Class weights as the loop takes them: for each neuron, the weight of a target of 0 and of 1."""
    by_class = np.asarray(by_class, np.float64)
    return by_class[None, :] if len(by_class) == 2 else np.column_stack([np.ones(len(by_class)), by_class])


class Neurons(NamedTuple):
    """The arrays that the loop changes, with a row for each neuron. `State` explains the sums."""

    weights: Array
    biases: Array
    weight_sums: Array | None = None
    bias_sums: Array | None = None
    l1_paid: Array | None = None  # how far L1 has moved each weight


class Counters(NamedTuple):
    """Running totals, which spare averaging and the penalties from visiting every weight at every row."""

    steps: float = 0.0  # the rows in the average
    l2_scale: float = 1.0  # the true weights are the stored ones times this
    scale_sum: float = 0.0  # l2_scale, added up over those rows
    l1_owed: float = 0.0  # how far L1 should have moved each weight


class Trace(NamedTuple):
    """What the loop records about the steps that it takes."""

    mistakes: Array  # for each step, whether a neuron's answer was wrong
    updates: Array  # for each step, whether the weights were corrected
    scores: Array  # for each neuron, its score of the latest row


@Compiled
def apply_rule(
    examples: Examples, order: Array, rule: Rule, penalties: tuple[float, float] | None,
    neurons: Neurons, group: tuple[int, int] | None, counters: Counters, trace: Trace,
) -> tuple[int, tuple[float, ...]]:  # fmt: skip
    """Show the rows in `order` to the neurons in `range(*group)`, and correct each one that is wrong.

    The joint rule needs every neuron in the group. A lone neuron has None, and the loops over k compile away.
    Returns the number of steps taken, which falls short at a score that is too large, and the new counters.
    They are a plain tuple, because Numba crashes if Ctrl-C comes while it returns a named one.
    """
    X, labels, class_weights, row_weights = examples
    weights, biases, weight_sums, bias_sums, l1_paid = neurons
    (first, last), scores = neuron_range(group), trace.scores
    first_label = 1 if group is None else 0  # a lone neuron answers "is it class 1?"
    joint = group is not None and rule.joint
    ahead = rows_ahead(X, labels)

    for step in range(len(order)):
        prefetch_ahead(X, labels, order, step, ahead)
        if group is not None and step + 1 < len(order):
            prefetch_weights(X, order[step + 1], weights, first, last)
        i, scale_before = order[step], counters.l2_scale
        weighted_sums(X, i, weights, group, scores)
        if penalties is not None:
            counters = shrink(weights, weight_sums, first, last, penalties, counters)

        own = winner = int(labels[i])
        if joint:  # the winner depends on every score
            for k in range(np.uint64(first), np.uint64(last)):
                scores[k] = scores[k] * scale_before + biases[k]
            winner = joint_output(scores, own, rule.margin)

        for k in range(np.uint64(first), np.uint64(last)):
            t = int(np.int64(k) + first_label == own)
            fires_at_tie = rule.tie_if_1 if t else rule.tie_if_0
            if joint:
                y = int(np.int64(k) == winner)
            else:
                scores[k] = scores[k] * scale_before + biases[k]
                y = output(scores[k], rule.margin * (2 * t - 1), fires_at_tie)
            if not abs(scores[k]) < rule.max_score:  # NaN too
                return step, counters[:]
            error = error_of(rule.variant, scores[k], t, y)
            if error != 0:
                if joint:
                    eta = weighted_rate(rule.rate, class_weights, row_weights, i, own, 1)
                    wrong = scores[winner] >= scores[own]
                else:
                    eta = weighted_rate(rule.rate, class_weights, row_weights, i, k, t)
                    wrong = output(scores[k], 0.0, fires_at_tie) != t
                correct(X, i, weights, biases, k, eta, error, rule.bias_input, counters.l2_scale)
                add_to_sums(X, i, weight_sums, bias_sums, k, eta * error, rule, counters)
                if eta != 0:
                    trace.updates[step] = True
                if wrong:  # not just inside the margin
                    trace.mistakes[step] = True
            truncate(X, i, weights, weight_sums, l1_paid, k, counters)

        steps, l2_scale, scale_sum, l1_owed = counters
        counters = Counters(steps + 1, l2_scale, scale_sum + l2_scale, l1_owed)
    return len(order), counters[:]


@inlined
def neuron_range(group: tuple[int, int] | None) -> tuple[int, int]:
    return (0, 1) if group is None else group


@inlined
def weighted_rate(eta: float, by_class: Array | None, by_row: Array | None, i: int, k: Any, t: int) -> float:
    """The learning rate times the weights of the row and of its class."""
    if by_class is not None:
        eta *= by_class[k, t]
    if by_row is not None:
        eta *= by_row[i]
    return eta


@inlined
def add_to_sums(
    X: Rows, i: int, weight_sums: Array | None, bias_sums: Array | None, k: Any,
    change: float, rule: Rule, counters: Counters,
) -> None:  # fmt: skip
    """Lazy averaging: record a correction times the number of earlier steps, whose weights lacked it."""
    if weight_sums is not None and bias_sums is not None:
        add_row(X, i, weight_sums, k, counters.scale_sum * change / counters.l2_scale)
        bias_sums[k] += counters.steps * change * rule.bias_input


# Penalties.

MIN_L2_SCALE = 1e-4  # a smaller one would cost the stored weights precision


@inlined
def shrink(
    weights: Array, sums: Array | None, first: int, last: int,
    penalties: tuple[float, float], counters: Counters,
) -> Counters:  # fmt: skip
    """Apply one step's penalties lazily. L2 shrinks a scale, which is folded into the weights when small."""
    steps, scale, scale_sum, owed = counters
    factor, l1_step = penalties
    scale *= factor
    if scale < MIN_L2_SCALE:
        for k in range(first, last):
            for j in range(weights.shape[1]):
                if sums is not None:
                    sums[k, j] -= scale_sum * weights[k, j]
                weights[k, j] *= scale
        scale, scale_sum = 1.0, 0.0
    return Counters(steps, scale, scale_sum, owed + l1_step)


@inlined
def truncate(
    X: Rows, i: int, weights: Array, sums: Array | None, paid: Array | None, k: Any, counters: Counters
) -> None:
    """Cumulative L1 (Tsuruoka 2009): pull this row's weights towards 0 by the penalty that they still owe."""
    if paid is None:
        return
    _, scale, scale_sum, owed = counters
    start, stop = span(X, i)
    for place in range(start, stop):
        j, x = entry(X, i, place)
        old = weights[k, j]
        lowered = max(0.0, old - (owed + paid[k, j]) / scale)
        raised = min(0.0, old + (owed - paid[k, j]) / scale)
        new = old if x == 0 or old == 0 else (lowered if old > 0 else raised)
        weights[k, j] = new
        paid[k, j] += scale * (new - old)
        if sums is not None:
            sums[k, j] += scale_sum * (new - old)
