"""The rule for one row at a time, which must mend a mistake at once and yet shrug off a noisy row.

As ever, a row inside the margin is added to its own class and taken from its best rival. Two things differ
from `perceptron.py`, which can count on many epochs and on their average:

- The step is just long enough to reach the margin, up to a limit. This is the passive-aggressive rule of
  Crammer and others (2006).
- As in AdaGrad, each feature has its own rate, which falls with its sum of squares so far. So a new word
  learns at once, while a column that every row has barely moves.
"""

import math
from typing import NamedTuple

import numpy as np

from rosenblatt.base.arrays import Array
from rosenblatt.engine.calibration import INFORMATION_PER_ROW
from rosenblatt.engine.jit import Compiled, inlined
from rosenblatt.engine.perceptron import best_rival

RATE_DECAY = 0.75  # A feature's rate is its sum of squares to the power of minus this.
LONGEST_STEP = 0.5  # for a row of weight 1, in margins
LARGEST_SQUARE = 25  # One wild value must not stop its feature from learning for ever.
PRIOR_ROWS, STEEPEST_GRADIENT = 20, 3
ROUNDING = 1e-9


class OnlineState(NamedTuple):
    """What learns in place. A row is the indices and values of its features, and the bias is one of those."""

    weights: Array  # features × neurons
    squares: Array  # the sum of each feature's squares so far
    margin: float
    log_class_weights: Array  # of the calibration
    shares: Array  # for `log_odds_of` to fill, since machine code allocates nothing

    def with_room_for(self, features: int) -> "OnlineState":
        """New features have weights of 0. Growing by half keeps the mean cost of each constant."""
        if features <= len(self.squares):
            return self
        more = features * 3 // 2 - len(self.squares)
        weights, squares = np.pad(self.weights, ((0, more), (0, 0))), np.pad(self.squares, (0, more))
        return self._replace(weights=weights, squares=squares)


@inlined
def fill_scores(state: OnlineState, indices: Array, x: Array, scores: Array) -> None:
    """w·x for each class. A lone neuron scores the second class, and the first gets 0."""
    neurons, first = state.weights.shape[1], len(scores) - state.weights.shape[1]
    scores[:] = 0
    for i in range(len(x)):
        for k in range(neurons):
            scores[first + k] += state.weights[indices[i], k] * x[i]


@inlined
def shortfall_of(state: OnlineState, scores: Array, own: int) -> tuple[float, int]:
    """By how much the row's own class fails to lead by the margin, and its best rival."""
    rival = best_rival(scores, own)
    return state.margin - (scores[own] - scores[rival]), rival


@inlined
def log_odds_of(state: OnlineState, scores: Array, own: int, slope: float) -> tuple[float, float]:
    """The log-odds of the row's own class against the rest, and its lead over their expected score.

    It also fills in how the rest share their probability.
    """
    shares, total, expected = state.shares, 0.0, 0.0
    for k in range(len(scores)):
        shares[k] = slope * scores[k] - state.log_class_weights[k]
    own_logit, highest = shares[own], shares[best_rival(shares, own)]
    for k in range(len(scores)):
        shares[k] = 0.0 if k == own else math.exp(shares[k] - highest)
        total += shares[k]
    for k in range(len(scores)):
        shares[k] /= total
        expected += shares[k] * scores[k]
    return own_logit - highest - math.log(total), scores[own] - expected


@inlined
def rate(state: OnlineState, feature: int, value: float) -> float:
    return float(max(float(state.squares[feature]), value * value, ROUNDING) ** -RATE_DECAY)


def calibration_rate(rows: int) -> float:
    """The size of a step of the calibration, which is the smaller the more rows went before."""
    return 1 / (INFORMATION_PER_ROW * (rows + PRIOR_ROWS))


@Compiled
def assess(
    state: OnlineState, indices: Array, x: Array, own: int, slope: float, step: float, scores: Array
) -> tuple[bool, float, float]:
    """Fill in a row's `scores`. Returns whether it is inside the margin, its log-odds, and a new slope.

    The row is not learnt yet, so it is a fair test of the calibration, which steps down its log loss.
    """
    fill_scores(state, indices, x, scores)
    log_odds, lead = log_odds_of(state, scores, own, slope)
    doubt = (1 - math.tanh(log_odds / 2)) / 2  # This is 1 − p, in a form that cannot overflow.
    for k in range(len(scores)):
        state.log_class_weights[k] += step / 2 * doubt * (-1 if k == own else state.shares[k])
    gradient = max(-STEEPEST_GRADIENT, min(slope * lead * doubt, STEEPEST_GRADIENT))
    return shortfall_of(state, scores, own)[0] > 0, log_odds, slope * math.exp(step * gradient)


@Compiled
def learn_row(
    state: OnlineState, indices: Array, x: Array, own: int, slope: float, weight: float, log_odds: float,
    scores: Array,
) -> None:  # fmt: skip
    """Move a row towards the margin, and at least so far that its own class has these `log_odds`.

    New words dilute a text's known ones, so without that floor a lesson could leave it worse off.
    """
    for i in range(len(x)):
        state.squares[indices[i]] += min(x[i] * x[i], LARGEST_SQUARE)
    fill_scores(state, indices, x, scores)
    shortfall, rival = shortfall_of(state, scores, own)
    lost = (log_odds - log_odds_of(state, scores, own, slope)[0]) / slope
    if shortfall <= 0 and lost <= 0:
        return

    reach = 0.0  # what a step of 1 adds to the row's score
    for i in range(len(x)):
        reach += rate(state, indices[i], float(x[i])) * x[i] * x[i]
    gain = min(shortfall, LONGEST_STEP * weight * state.margin * reach)  # on the rival
    is_lone = state.weights.shape[1] == 1
    step = max(gain if is_lone else gain / 2, lost + ROUNDING * state.margin) / reach
    for i in range(len(x)):
        change = step * rate(state, indices[i], float(x[i])) * x[i]
        if is_lone:
            state.weights[indices[i], 0] += (own - rival) * change  # own − rival is t − y
        else:
            state.weights[indices[i], own] += change
            state.weights[indices[i], rival] -= change
