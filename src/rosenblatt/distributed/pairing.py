"""Splitting X and y into chunks whose rows are in the same order.

Dask optimises each collection by itself, so a step that X and y share may run once for each. A shuffle
leaves rows in an order that depends on their arrival and on the partitions, and both differ between runs.
"""

from collections.abc import Mapping
from typing import Any

import dask.array
import dask.base
import numpy as np
from dask.core import get_dependencies

from rosenblatt.base.errors import InputError

Lazy = Any  # a Dask Delayed

# Dask's names for the tasks that move rows between partitions. A test checks that they are current.
REORDERING_STEPS = ("diskshuffle", "taskshuffle", "p2pshuffle", "hashjoinp2p", "broadcastjoin")


def is_frame(collection: Any) -> bool:
    return dask.base.is_dask_collection(collection) and hasattr(collection, "map_partitions")


def without_rows(frame: Any) -> Any:
    import dask.dataframe.dispatch  # arrays alone need no pandas

    return dask.dataframe.dispatch.make_meta(frame)  # type: ignore[no-untyped-call]


def paired_chunks(X: Any, y: Any) -> tuple[list[list[Lazy]], list[Lazy]]:
    """The chunks of X, by row and column, and those of y. They must be computed in one call."""
    if not dask.base.is_dask_collection(y):
        y = dask.array.from_array(np.asarray(y), chunks=-1)  # type: ignore[no-untyped-call]
    if y.ndim != 1 and y.shape[1:] != (1,):
        raise InputError("y must be one column of labels.")
    x_tasks, y_tasks = dict(X.__dask_graph__()), dict(y.__dask_graph__())
    reordering = _pending_reorderings(x_tasks)
    if reordering != _pending_reorderings(y_tasks):
        raise InputError(
            "X and y do not come from one run of a merge, shuffle or sort, so rows could get other rows' "
            "labels. Pass both as columns of one frame, as in fit(model, frame[columns], frame['label']), "
            "or call frame = frame.persist() before you take X and y from it."
        )
    related = not x_tasks.keys().isdisjoint(y_tasks)
    if related and not reordering and is_frame(X) and is_frame(y) and X.npartitions == y.npartitions:
        # As one collection they can be optimised, so that only the columns in use are read.
        pairs = X.map_partitions(_pair, y, meta=without_rows(X), enforce_metadata=False).to_delayed()
        return [[pair[0]] for pair in pairs], [pair[1] for pair in pairs]
    # Left as they are, shared tasks keep their names, and so run once.
    x_chunks, y_chunks = (_grid(side, optimise=not (related or reordering)) for side in (X, y))
    return x_chunks, [chunk for row in y_chunks for chunk in row]


def _pending_reorderings(tasks: Mapping[Any, Any]) -> set[str]:
    """The names of the reordering steps that are still to run. Equal names mean one and the same run."""

    def inputs(key: Any) -> set[Any]:
        return set(get_dependencies(tasks, key)) - {key}

    names = {key: str(key[0] if isinstance(key, tuple) else key) for key in tasks}
    return {
        name
        for key, name in names.items()
        # A persisted step keeps its name, but only points to its finished result.
        if any(step in name for step in REORDERING_STEPS) and any(map(inputs, inputs(key)))
    }


def _grid(collection: Any, optimise: bool) -> list[list[Lazy]]:
    chunks = collection.to_delayed(optimize_graph=optimise)
    if is_frame(collection) or collection.ndim == 1:
        return [[chunk] for chunk in chunks]
    return [list(row) for row in chunks]


def _pair(X: Any, y: Any) -> tuple[Any, Any]:
    return X, y
