"""Which rows are held out: a stratified split, which keeps duplicate rows together."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from itertools import islice
from typing import Self

import numpy as np

from rosenblatt.base.arrays import Array
from rosenblatt.base.hashing import uniform
from rosenblatt.base.values import Notation
from rosenblatt.dataset.dataset import Dataset, Rows
from rosenblatt.features.columns import COLUMN_KINDS
from rosenblatt.read.table import Batch

# Duplicates are natural in a table with this few distinct rows, and for a row that is this common.
FEW_DISTINCT, COMMON_TIMES, COMMON_SHARE = 32, 10, 0.01
FIRST_COLUMNS = 10


def common_rows(hashes: Array) -> Array:
    """Among these rows' hashes, those that repeat by nature, and so may stand on both sides of a split."""
    distinct, counts = np.unique(hashes, return_counts=True)
    return (
        distinct
        if len(distinct) <= FEW_DISTINCT
        else distinct[counts > max(COMMON_TIMES, COMMON_SHARE * len(hashes))]
    )


def quantiles(draws: Array, labels: Array, classes: int, share: float) -> Array:
    """For each class, the number below which this share of its draws lie."""
    found = np.full(classes, share)
    for k in np.unique(labels):
        own = np.append(np.sort(draws[labels == k]), 1.0)
        found[k] = own[round(share * (len(own) - 1))]
    return found


class Split(ABC):
    """Says of each row whether it is held out for the test. Every pass gets the same answers."""

    @abstractmethod
    def holding(self, share: float) -> Self:
        """With this share held out."""

    @abstractmethod
    def fold(self, number: int, folds: int) -> Self:
        """With one of several parts held out."""

    @abstractmethod
    def held(self, rows: Rows) -> Array:
        """Whether each row is held out."""

    def unused(self, rows: Rows) -> Array:
        """Whether each row is neither held out nor learnt from."""
        return np.zeros(len(rows.labels), bool)

    def keys(self, rows: Rows) -> Array | None:
        """What the training rows must be split by in their turn, if anything."""
        return None

    def training(self, parts: Iterable[Rows]) -> Iterator[Rows]:
        """The rows to learn from."""
        kept = (rows.take(~(self.held(rows) | self.unused(rows))) for rows in parts)
        return (rows for rows in kept if len(rows.labels))


@dataclass(frozen=True)
class RandomSplit(Split):
    """Each row draws a number that depends only on the seed and the row, so every pass agrees.

    A row is held out if its number is from `low` to below `high` for its class.
    """

    seed: int
    notations: Mapping[str, Notation]
    common: Array | None  # None if the table has no copies, so that rows need not be compared
    sample: tuple[Array, Array]  # the draws and labels of some rows, among which the shares are exact
    low: Array
    high: Array
    # Comparing rows is slow, so the answer for each range of them is kept, in a bit a row.
    _known: dict[range, Array] = field(default_factory=dict, init=False)

    @classmethod
    def of(cls, dataset: Dataset, sample: list[Rows], notations: Mapping[str, Notation], seed: int) -> Self:
        """A split that holds nothing out yet."""
        if dataset.table.sparse:  # A sample of a libsvm file has no features, so they are read again.
            chosen = np.concatenate([part.numbers for part in sample])
            sample = [part.take(np.isin(part.numbers, chosen)) for part in dataset.rows("Sampling")]
        hashes = _row_hashes(sample, notations)
        common = common_rows(hashes) if len(np.unique(hashes)) < len(hashes) else None
        numbers = np.concatenate([part.numbers for part in sample])
        labels = np.concatenate([part.labels for part in sample])
        nothing = np.zeros(len(dataset.classes))
        return cls(seed, notations, common, (draw(numbers, hashes, common, seed), labels), nothing, nothing)

    def holding(self, share: float) -> Self:
        """With this share of each class held out, but never its last row."""
        draws, labels = self.sample
        last = np.zeros(len(self.low))
        np.maximum.at(last, labels, draws)
        high = np.minimum(quantiles(draws, labels, len(last), share), last)
        return replace(self, high=high) if share else self

    def fold(self, number: int, folds: int) -> Self:
        low, high = (quantiles(*self.sample, len(self.low), edge / folds) for edge in (number, number + 1))
        return replace(self, low=low if number else np.zeros_like(low), high=high)

    def held(self, rows: Rows) -> Array:
        if not self.high.any():
            return np.zeros(len(rows.labels), bool)
        span = range(rows.numbers[0], rows.numbers[-1] + 1) if len(rows.numbers) else range(0)
        if self.common is None or len(span) != len(rows.numbers):  # A sample skips rows.
            return self._draw_held(rows)
        if span not in self._known:
            self._known[span] = np.packbits(self._draw_held(rows))
        return np.unpackbits(self._known[span], count=len(span)).astype(bool)

    def _draw_held(self, rows: Rows) -> Array:
        hashes = rows.numbers if self.common is None else _hashes(rows.batch, self.notations)
        draws = draw(rows.numbers, hashes, self.common, self.seed)
        return np.asarray((self.low[rows.labels] <= draws) & (draws < self.high[rows.labels]))


def draw(numbers: Array, hashes: Array, common: Array | None, seed: int) -> Array:
    """A number in [0, 1) for each row. Copies draw the same one, unless they are `common`."""
    alone = True if common is None else np.isin(hashes, common)
    return uniform(np.where(alone, numbers.astype(np.uint64), hashes.astype(np.uint64)), seed)


def _row_hashes(parts: list[Rows], notations: Mapping[str, Notation]) -> Array:
    """The rows' hashes. In a wide table, the first columns often show that all the rows differ."""
    if len(notations) > 2 * FIRST_COLUMNS:
        hashes = _row_hashes(parts, dict(islice(notations.items(), FIRST_COLUMNS)))
        if len(np.unique(hashes)) == len(hashes):
            return hashes
    return np.concatenate([_hashes(part.batch, notations) for part in parts])


def _hashes(batch: Batch, notations: Mapping[str, Notation]) -> Array:
    """The same for rows that have the same values, however those are written."""
    total = np.zeros(len(batch), np.uint64)
    for name, notation in notations.items():
        total = total * np.uint64(1_000_003) + COLUMN_KINDS[notation.kind].hashes(batch, name, notation)
    return total
