"""A gate's truth table, as a table that `separable` can read."""

import os

from rosenblatt.base.arrays import Array
from rosenblatt.base.errors import InputError
from rosenblatt.logic.function import truth_table
from rosenblatt.read.options import Data
from rosenblatt.read.table import distinct_names


def gate_columns(data: Data) -> dict[str, Array] | None:
    """The inputs and the output, if `data` is a function that `gate` takes and no file has that name."""
    if not isinstance(data, str) or os.path.isfile(data):
        return None
    try:
        table = truth_table(data)
    except InputError:  # likelier a sample or a mistyped path, which the reader deals with
        return None
    return dict(zip(distinct_names([*table.names, "label"]), [*table.rows.T, table.outputs], strict=True))
