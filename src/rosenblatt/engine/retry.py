"""A second try, in standard units, at a small table that training did not separate.

The perceptron needs up to (R/γ)² updates, where R is the length of the longest row and γ the margin
between the classes. Units alone can make that millions, as they do for x = 1000, 1001, 1002, 1003.
"""

from dataclasses import replace

import numpy as np

from rosenblatt.engine.epochs import run_in_memory
from rosenblatt.engine.overlap import classes_overlap
from rosenblatt.engine.replay import Replay
from rosenblatt.engine.run import Run
from rosenblatt.engine.state import State
from rosenblatt.engine.stopping import PATIENT_WORK, Stopping
from rosenblatt.engine.units import Units

MAX_EPOCH_WORK = PATIENT_WORK // 10  # multiply-adds; up to here, a second try takes milliseconds
USUAL_FACTOR = 2.5  # columns within this factor of standard units would gain little


@np.errstate(all="ignore")  # the weights are checked at the end
def retry_in_standard_units(run: Run, stopping: Stopping) -> tuple[State, Replay] | None:
    """Weights that separate the run's rows, and the replay of their training. None if the retry fails."""
    if run.row_work * run.epoch_length > MAX_EPOCH_WORK or (units := _better_units(run)) is None:
        return None
    start = _converted_run(run, units)
    if classes_overlap(start):
        return None
    result, end = run_in_memory(start.fork, replace(stopping, is_hopeless=None))
    if result.reason != "separated":
        return None
    replay = replace(Replay.of(start, result, end.rule), units=units)
    state = State.zeros(run.X, len(run.state.biases), run.state.seed)
    state.weights[...], state.biases[...] = replay.final.weights, replay.final.biases
    state.epochs = len(result.mistakes)
    model = state.last()
    return (state, replay) if np.isfinite(model.scores(run.X)).all() and run.is_separated_by(model) else None


def _better_units(run: Run) -> Units | None:
    """Standard units, or None if the columns are nearly standard already or too many to store densely."""
    rows = run.rows_with_weight()
    columns = np.flatnonzero((run.X[rows] != 0).sum(axis=0))
    if not 0 < len(columns) * run.epoch_length <= MAX_EPOCH_WORK:
        return None
    units = Units.standard(run.X, columns, rows)
    distortion = np.max([units.scale, 1 / units.scale, np.abs(units.center) / units.scale])
    if not USUAL_FACTOR < distortion < np.inf:
        return None
    return units if run.rule.bias_input else units.through_origin(rows)


def _converted_run(run: Run, units: Units) -> Run:
    """The same task in these units, from zero weights."""
    X, rate = units.converted(), run.rule.rate * run.state.unit
    # A later `partial_fit` updates in the user's units. Scaling the weights up keeps it from swamping them.
    growth = max(1.0, float(np.mean(units.center**2 + units.scale**2)))
    state = State.zeros(X, len(run.state.biases), run.state.seed, unit=rate * growth)
    # A margin of one step keeps the boundary off the rows, where converting back could round either way.
    rule = run.rule._replace(rate=1.0, margin=max(1.0, run.rule.margin * run.state.unit / state.unit))
    # Class and row weights become 0 or 1: they cannot improve a separating boundary, and slow the search.
    by_class, by_row = (None if w is None else np.sign(w) for w in (run.class_weights, run.row_weights))
    return Run(X, run.labels, rule, state, run.order, by_class, by_row)
