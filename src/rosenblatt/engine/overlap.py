"""Quick proofs that no line separates a run's rows, so that more epochs would be wasted on them."""

from contextlib import suppress

import numpy as np
from scipy.optimize import nnls

from rosenblatt.base.arrays import Array
from rosenblatt.base.linear import targets
from rosenblatt.engine.run import Run

MAX_WORK = 1_000_000  # rows × columns²; beyond it, the proof costs more than the epochs
MIN_MARGIN = 1e-10  # in standard units; training could never find a narrower margin


def classes_overlap(run: Run) -> bool:
    """Whether some neuron's rows are shown to overlap. They must be dense, and in standard units."""
    rows = run.rows_with_weight()
    if not _can_tell(run, len(rows)):
        return False
    X, each_neuron = run.X[rows], targets(run.labels[rows], len(run.state.biases)).T
    return any(_overlap(X, t, run.rule.bias_input) for t in each_neuron)


@np.errstate(all="ignore")  # Extreme values only make the proof fail.
def a_few_rows_overlap(run: Run) -> bool:
    """Whether some rows of the worst neuron are shown to overlap. They are enough where labels are noisy.

    Take as many rows that it gets wrong as right, and their labels look random. A line separates only about
    two such rows for each column (Cover, 1965).
    """
    half = 3 * run.X.shape[1] // 2 + 10
    if not (
        isinstance(run.X, np.ndarray)
        and run.rule.bias_input
        and _can_tell(run, min(2 * half, run.epoch_length))
    ):
        return False
    rows, t = run.rows_with_weight(), targets(run.labels, len(run.state.biases))
    is_wrong = ((run.state.averaged().scores(run.X) > 0) != t)[rows]
    worst = is_wrong.sum(axis=0).argmax()
    wrong, right = rows[is_wrong[:, worst]], rows[~is_wrong[:, worst]]
    # Even steps through the rows find both classes in a sorted table.
    chosen = np.concatenate([part[:: max(1, len(part) // half)][: half * 5 // 4] for part in (wrong, right)])
    X = run.X[chosen].astype(np.float64)
    X -= X.mean(axis=0)
    scales = np.abs(X).max(axis=0)
    return _overlap(X / np.where(scales > 0, scales, 1), t[chosen, worst], run.rule.bias_input)


def _can_tell(run: Run, rows: int) -> bool:
    some_class_is_ignored = run.class_weights is not None and not run.class_weights.all()
    return not (run.rule.joint or some_class_is_ignored or rows * (run.X.shape[1] + 1) ** 2 > MAX_WORK)


def _overlap(X: Array, t: Array, bias_input: float) -> bool:
    """They do if a weighted average of the rows, each times its target of −1 or +1, is 0 (Gordan, 1873)."""
    signs = np.where(t, 1, -1)
    equations = np.vstack([X.T * signs, bias_input * signs, np.ones(len(X))])
    wanted = np.append(np.zeros(len(equations) - 1), 1)  # The last equation makes the weights add up to 1.
    with suppress(RuntimeError, ValueError):  # The solver gave up, or a value is not finite.
        return bool(np.linalg.norm(equations @ nnls(equations, wanted)[0] - wanted) < MIN_MARGIN)
    return False
