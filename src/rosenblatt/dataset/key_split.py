"""Splitting by group or by time, so that the test rows are new in the way that future rows will be."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from rosenblatt.base.arrays import Array
from rosenblatt.base.hashing import uniform
from rosenblatt.base.reporter import option, warn
from rosenblatt.base.text import quoted
from rosenblatt.dataset.dataset import Dataset, Rows
from rosenblatt.dataset.row_roles import ages, group_hashes, time_notation
from rosenblatt.dataset.split import Split

MIN_KEYS = 3  # one each to learn from, to calibrate on and to test on
GOLDEN_RATIO = (5**0.5 - 1) / 2


@dataclass(frozen=True)
class KeySplit(Split):
    """Each row has a key: the rank of its group, or its age. It is held out if that is in [low, high)."""

    key_of: Callable[[Rows], Array]
    ranked: Array  # the keys among which shares are counted, in rising order
    by_time: bool = False  # whether only older rows may be learnt from
    low: float = -np.inf
    high: float = -np.inf

    @classmethod
    def by_group(cls, dataset: Dataset, column: str, seed: int) -> Self:
        """Any range of the groups' ranks has the classes in about their true shares."""
        hashes, labels = np.empty(0, np.uint64), np.empty(0, np.int32)
        for rows in dataset.rows("Sampling"):
            hashes, first = np.unique(np.append(hashes, group_hashes(rows.batch, column)), return_index=True)
            labels = np.append(labels, rows.labels)[first]
        _require_variety(len(hashes), dataset, "group", column)
        # The groups are shuffled within each class. Steps of the golden ratio then spread each class evenly.
        shuffled = np.lexsort((uniform(hashes, seed), labels))
        positions = (np.argsort(shuffled) * GOLDEN_RATIO + uniform(np.zeros(1), seed)) % 1
        ranks = np.argsort(np.argsort(positions)).astype(float)
        return cls(
            lambda rows: ranks[np.searchsorted(hashes, group_hashes(rows.batch, column))], np.sort(ranks)
        )

    @classmethod
    def by_age(cls, dataset: Dataset, sample: list[Rows], column: str) -> Self:
        notation = time_notation([rows.batch for rows in sample], dataset.batches, column)
        ranked = np.sort(np.concatenate([ages(rows.batch, column, notation) for rows in sample]))
        _require_variety(len(np.unique(ranked)), dataset, "time", column)
        if ranked[-1] == np.finfo(float).max:
            warn(f"Rows with no time in {quoted([column])} count as the oldest, and so are never tested.")
        return cls(lambda rows: ages(rows.batch, column, notation), ranked, by_time=True)

    def holding(self, share: float) -> Self:
        """With this share of the groups, or the latest rows, held out. Rows of one time stay together."""
        if not share:
            return self
        distinct = np.unique(self.ranked)
        high = self.ranked[min(round(share * len(self.ranked)), len(self.ranked) - 1)]
        return replace(self, high=float(np.clip(high, distinct[1], distinct[-2])))

    def fold(self, number: int, folds: int) -> Self:
        low, high = key_range(self.ranked, number, folds, self.by_time)
        return replace(self, low=low, high=high)

    def keys(self, rows: Rows) -> Array:
        return self.key_of(rows)

    def held(self, rows: Rows) -> Array:
        keys = self.key_of(rows)
        return np.asarray((self.low <= keys) & (keys < self.high))

    def unused(self, rows: Rows) -> Array:
        return self.key_of(rows) < self.low if self.by_time else super().unused(rows)


def key_range(ranked: Array, number: int, folds: int, by_time: bool) -> tuple[float, float]:
    """The keys that one fold holds out. By time, the oldest part is never held out, and fold 0 follows it."""
    if by_time:
        size = len(ranked) // (folds + 1)
        start, end = (folds - 1 - number) * size, (folds - number) * size
    else:
        start, end = number * len(ranked) // folds, (number + 1) * len(ranked) // folds
    edges = np.append(ranked, np.inf)
    return float(edges[start]) if start else -np.inf, float(edges[end]) if end else -np.inf


def _require_variety(different: int, dataset: Dataset, name: str, column: str) -> None:
    if different < MIN_KEYS:
        cause = f"{option(name)} needs at least {MIN_KEYS} different values, not {different}."
        raise dataset.table.origin.error(cause, column=column)
