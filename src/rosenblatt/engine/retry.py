"""A second try, in standard units, at a small table that training did not separate.

The perceptron needs up to (R/γ)² updates, where R is the length of the longest row and γ the margin
between the classes. Units alone can make that millions, as they do for x = 1000, 1001, 1002, 1003.
"""

from contextlib import suppress
from dataclasses import replace

import numpy as np
from scipy.optimize import nnls

from rosenblatt.base.arrays import Array
from rosenblatt.base.linear import targets
from rosenblatt.engine.epochs import run_in_memory
from rosenblatt.engine.replay import Replay
from rosenblatt.engine.run import Run
from rosenblatt.engine.state import State
from rosenblatt.engine.stopping import PATIENT_WORK, Stopping
from rosenblatt.engine.units import Units

MAX_EPOCH_WORK = PATIENT_WORK // 10  # multiply-adds; up to here, a second try takes milliseconds
USUAL_FACTOR = 2.5  # columns within this factor of standard units would gain little
MAX_OVERLAP_WORK = 1_000_000  # rows × columns²; beyond it, looking for an overlap costs more than the try
MIN_MARGIN = 1e-10  # in standard units; training could never find a narrower margin


@np.errstate(all="ignore")  # the weights are checked at the end
def retry_in_standard_units(run: Run, stopping: Stopping) -> tuple[State, Replay] | None:
    """Weights that separate the run's rows, and the replay of their training. None if the retry fails."""
    if run.row_work * run.epoch_length > MAX_EPOCH_WORK or (units := _better_units(run)) is None:
        return None
    start = _converted_run(run, units)
    if _classes_overlap(start):
        return None
    result, end = run_in_memory(start.fork, stopping)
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
    rows = _rows_with_weight(run)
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


def _classes_overlap(run: Run) -> bool:
    """Whether a quick test shows that some neuron's rows cannot be separated, so that a retry would fail.

    That is so if a weighted average of the rows, each times its target of −1 or +1, is 0 (Gordan, 1873).
    """
    rows = _rows_with_weight(run)
    X = np.column_stack([run.X[rows], np.full(len(rows), run.rule.bias_input)])
    some_class_is_ignored = run.class_weights is not None and not run.class_weights.all()
    if run.rule.joint or some_class_is_ignored or X.size * X.shape[1] > MAX_OVERLAP_WORK:
        return False
    wanted = np.append(np.zeros(X.shape[1]), 1)  # the last equation makes the weights add up to 1
    for t in targets(run.labels[rows], len(run.state.biases)).T:
        equations = np.vstack([X.T * np.where(t, 1, -1), np.ones(len(X))])
        with suppress(RuntimeError):  # the solver gave up
            if np.linalg.norm(equations @ nnls(equations, wanted)[0] - wanted) < MIN_MARGIN:
                return True
    return False


def _rows_with_weight(run: Run) -> Array:
    return np.arange(len(run.labels)) if run.row_weights is None else np.flatnonzero(run.row_weights)
