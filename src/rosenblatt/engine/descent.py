"""The epoch loop for Adaline and the sigmoid rule, which are gradient descent on a loss.

They update the weights at every row, so they stop by the loss. `textbook.py` states the conditions.
"""

import math
from dataclasses import replace

import numpy as np

from rosenblatt.base.arrays import Array, require_finite, weights_overflowed
from rosenblatt.base.linear import Linear, targets
from rosenblatt.base.result import FitResult, StopReason
from rosenblatt.engine.perceptron import Variant
from rosenblatt.engine.run import EpochCounts, Run, ScoreTooLarge

MAX_EPOCHS = 10_000  # without a limit from the user
PATIENCE, TOLERANCE = 20, 1e-4
NOISE = 1e-12  # a loss that rises by less than this has only been rounded
SURE_SCORE = math.log(9)  # the sigmoid of this is 0.9
MAX_GROWTH = 1000  # of Adaline's scores


def mean_loss(variant: Variant | None, margins: Array) -> float:
    """The mean of ½(t − y)² or of the cross-entropy. A margin is a score times its target of −1 or +1."""
    return float(np.mean((1 - margins) ** 2 / 2 if variant == Variant.ADALINE else np.logaddexp(0, -margins)))


def descend(first: Run, max_steps: int) -> FitResult[Linear]:
    """Train a fork of this run."""
    run = first.fork()
    if run.rule.variant == Variant.ADALINE:
        largest = np.abs(require_finite(run.state.last().scores(run.X), run.X)).max()
        run.rule = run.rule._replace(max_score=MAX_GROWTH * max(1.0, float(largest)))
    try:
        return _epochs(run, max_steps)
    except ScoreTooLarge as error:  # That step is half applied, so run again and stop just before it.
        return replace(_epochs(first.fork(), error.steps), reason="diverged")


@np.errstate(over="ignore", invalid="ignore")
def _epochs(run: Run, max_steps: int) -> FitResult[Linear]:
    variant, signs = run.rule.variant, np.where(targets(run.labels, len(run.state.biases)), 1, -1)
    at_start = mean_loss(variant, signs * run.state.last().scores(run.X))
    too_high = 2 * max(at_start, mean_loss(variant, np.zeros(1)))
    tolerance = TOLERANCE * min(1, run.rule.rate * run.epoch_length)  # a small rate makes small progress
    counts, losses = [], [at_start]
    best_loss, idle_epochs = math.inf, 0
    reason: StopReason | None = None
    while reason is None:
        trace = run.take_steps(min(run.epoch_length, max_steps - run.steps))
        counts.append(EpochCounts.of(trace, run.epoch_length))
        margins = signs * run.state.last().scores(run.X)
        losses.append(loss := mean_loss(variant, margins))
        if not math.isfinite(loss):
            raise weights_overflowed(run.state.weights)
        if loss < best_loss - tolerance:
            best_loss, idle_epochs = loss, 0
        else:
            idle_epochs += 1
        if variant == Variant.SIGMOID and margins.min() > SURE_SCORE:
            reason = "separated"
        elif idle_epochs == PATIENCE:
            reason = "diverged" if loss > too_high else "stalled" if loss > at_start + NOISE else "converged"
        elif run.steps == max_steps:
            reason = "max_iter"
    mistakes, updates = np.concatenate(counts, axis=1)
    return FitResult(
        run.state.last(), reason, mistakes, run.steps, int(updates.sum()), losses=np.array(losses)
    )


def stable_rate(X: Array, rate: float) -> float:
    """A power of ten, at most half this rate, at which no Adaline step removes over half its error."""
    longest = float(np.hypot.reduce(X, axis=1, initial=1).max())  # the bias has an input of 1
    # This is min(rate, 1 / longest²) / 2, in logarithms so that it cannot overflow.
    exponent = min(math.log10(rate), -2 * math.log10(longest)) - math.log10(2)
    return float(f"1e{math.floor(exponent + 1e-9)}")
