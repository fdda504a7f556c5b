"""The columns that say something about a row, rather than give it features: its weight, group and time."""

from collections.abc import Iterable

import numpy as np
import polars as pl

from rosenblatt.base.arrays import Array
from rosenblatt.base.reporter import option
from rosenblatt.base.values import Notation
from rosenblatt.features.cells import category_keys, quantities
from rosenblatt.features.marks import settle_marks
from rosenblatt.features.notation import find_notation
from rosenblatt.read.table import Batch

WEIGHT = Notation("number")
LARGEST_WEIGHT = 1e15


def row_weights(batch: Batch, column: str) -> Array:
    """Each row's weight. None is ever filled in, since that would change what the data says."""
    weights = quantities(batch, column, WEIGHT)
    if (is_bad := ~((weights >= 0) & (weights <= LARGEST_WEIGHT))).any():
        cause = f"{{}} is no weight. Each row needs a number from 0 to {LARGEST_WEIGHT:.0e}."
        raise batch.error(cause, column, pl.Series(is_bad))
    return weights


def group_hashes(batch: Batch, column: str) -> Array:
    """The same number for the rows of one group, however it is spelt. Empty cells are one group."""
    return category_keys(batch, column).str.to_lowercase().hash().to_numpy()


def time_notation(sample: list[Batch], batches: Iterable[Batch], column: str) -> Notation:
    """How the column that orders the rows is written. It may hold dates, times or numbers."""
    if (notation := find_notation(sample, column)) is None:
        raise sample[0].origin.error(f"{option('time')} needs dates, times or numbers.", column=column)
    return settle_marks(batches, {column: notation})[column]


def ages(batch: Batch, column: str, notation: Notation) -> Array:
    """A number that is least for the latest row. A row with no time counts as the oldest."""
    return np.nan_to_num(-quantities(batch, column, notation), nan=np.finfo(float).max)
