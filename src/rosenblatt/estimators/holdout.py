"""The validation rows of early stopping."""

from collections.abc import Callable

import numpy as np
from sklearn.model_selection import StratifiedShuffleSplit

from rosenblatt.base.arrays import require_finite_rows
from rosenblatt.base.errors import InputError
from rosenblatt.base.linear import Linear, winners
from rosenblatt.engine.run import Run


def hold_out(run: Run, fraction: float) -> Callable[[Linear], float]:
    """Take a share of each class out of the run. Returns the error of a model on those rows."""
    split = StratifiedShuffleSplit(1, test_size=fraction, random_state=run.state.seed)
    kept, held = (np.sort(rows) for rows in next(split.split(run.labels, run.labels)))
    run.rows = kept.astype(np.uint32)
    X, labels = run.X[held], run.labels[held]
    weights = None if run.row_weights is None else run.row_weights[held]
    if weights is not None and not weights.any():
        raise InputError("The sample weights of the validation rows are all zero.")
    if not np.isfinite(X.sum()):  # the loop never sees these rows, so it cannot find their NaN
        require_finite_rows(run.X)
    return lambda model: float(np.average(winners(model.scores(X)) != labels, weights=weights))
