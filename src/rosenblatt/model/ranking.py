"""How well scores rank one class above another, in memory that does not grow with the rows."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from rosenblatt.base.arrays import Array

MAX_SCORES = 20_000  # kept for each class. Up to here the AUC is exact, and beyond it right to 4 decimals.


@dataclass(frozen=True)
class ScoreCounts:
    """The scores of one class in rising order, and how many rows each stands for."""

    scores: Array
    counts: Array

    @classmethod
    def of(cls, scores: Array) -> Self:
        return cls(*np.unique(scores, return_counts=True))._thinned()

    def __add__(self, other: Self) -> Self:
        scores, counts = np.append(self.scores, other.scores), np.append(self.counts, other.counts)
        order = np.argsort(scores, kind="stable")
        return type(self)(scores[order], counts[order])._thinned()

    def _thinned(self) -> Self:
        """If there are too many scores, cut the rows into equal groups and keep the middle score of each."""
        if len(self.scores) <= MAX_SCORES:
            return self
        so_far = np.cumsum(self.counts)
        edges = np.linspace(0, so_far[-1], MAX_SCORES + 1)
        middles = np.searchsorted(so_far, (edges[:-1] + edges[1:]) / 2)
        return type(self)(self.scores[middles], np.diff(edges))


def area_under_curve(first: ScoreCounts, second: ScoreCounts) -> float | None:
    """The chance that a row of the second class scores above one of the first. A tie counts as half."""
    if not (pairs := float(first.counts.sum()) * float(second.counts.sum())):
        return None
    so_far = np.append(0.0, np.cumsum(first.counts))
    below = so_far[np.searchsorted(first.scores, second.scores, "left")]
    not_above = so_far[np.searchsorted(first.scores, second.scores, "right")]
    return min(1.0, float((below + not_above) @ second.counts) / 2 / pairs)
