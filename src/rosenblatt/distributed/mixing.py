"""One round: every partition learns from the same weights, and the results are mixed."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from rosenblatt.base.arrays import Array
from rosenblatt.base.linear import Linear
from rosenblatt.distributed.pairing import Lazy
from rosenblatt.distributed.partitions import Part, delayed
from rosenblatt.engine.epochs import separates
from rosenblatt.engine.run import Run
from rosenblatt.estimators.checkpoint import starting_state

# Results are added up on the workers this many at a time, so that the client receives only one.
FAN_IN = 16


@dataclass(frozen=True)
class Tally:
    """What some partitions learned. Weights are multiplied by their rows, so that tallies add up."""

    last: Array  # neurons × (features + 1), with the bias at the end
    average: Array
    updates: int
    separated: bool  # whether the weights that they started from got every row right


def as_table(model: Linear) -> Array:
    return np.column_stack([model.weights, model.biases]).astype(np.float64, copy=False)


def mix(parts: Sequence[Lazy], run: Run) -> Tally:
    """`run` has the rule and the shared state; each partition puts in its own rows."""
    shared = delayed(run, traverse=False)
    tallies = [delayed(_learn)(part, shared, place) for place, part in enumerate(parts)]
    while len(tallies) > 1:  # a fixed tree, since rounding depends on the order of a sum
        tallies = [delayed(_add)(tallies[first : first + FAN_IN]) for first in range(0, len(tallies), FAN_IN)]
    total: Tally = tallies[0].compute()
    return total


def _learn(part: Part, shared: Run, place: int) -> Tally:
    """One epoch. It changes none of its arguments, so Dask can run it again if a worker is lost."""
    X, labels = part
    start, rows = shared.state, len(labels)
    if not rows:
        nothing = np.zeros_like(as_table(start.last()))
        return Tally(nothing, nothing, 0, True)
    seed = int(np.random.default_rng([start.seed, place]).integers(2**63))
    state = starting_state(X, len(start.biases), seed, 1.0, start.weights, start.biases)
    state.epochs = start.epochs
    state.prepare(average=True, l1=shared.rule.l1_step > 0)
    run = replace(shared, X=X, labels=labels, state=state)
    updates = int(np.count_nonzero(run.advance(rows)))
    separated = not updates and separates(state.last(), run)
    return Tally(rows * as_table(state.last()), rows * as_table(state.averaged()), updates, separated)


def _add(tallies: list[Tally]) -> Tally:
    return Tally(
        np.sum([tally.last for tally in tallies], axis=0),
        np.sum([tally.average for tally in tallies], axis=0),
        sum(tally.updates for tally in tallies),
        all(tally.separated for tally in tallies),
    )
