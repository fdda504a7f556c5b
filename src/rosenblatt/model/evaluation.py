"""How well predictions match labels."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from rosenblatt.base.arrays import Array


@dataclass(frozen=True)
class Evaluation:
    confusion: Array  # [true class, predicted class]
    unseen_labels: Array  # for each predicted class, the rows whose label the model never saw

    @classmethod
    def of(cls, labels: Array, predicted: Array, classes: int) -> Self:
        """A negative label is one that the model never saw."""
        pairs = np.where(labels < 0, classes, labels).astype(np.int64) * classes + predicted
        counts = np.bincount(pairs, minlength=(classes + 1) * classes).reshape(-1, classes)
        return cls(counts[:-1], counts[-1])

    @classmethod
    def empty(cls, classes: int) -> Self:
        """No rows yet: the start of a sum over batches."""
        return cls.of(np.empty(0, int), np.empty(0, int), classes)

    def __add__(self, other: Self) -> Self:
        return type(self)(self.confusion + other.confusion, self.unseen_labels + other.unseen_labels)

    @property
    def rows(self) -> int:
        return int(self.confusion.sum() + self.unseen_labels.sum())

    @property
    def right(self) -> int:
        return int(np.trace(self.confusion))

    @property
    def accuracy(self) -> float:
        return self.right / self.rows

    @property
    def baseline(self) -> float:
        """The accuracy of always answering with the commonest class."""
        return int(self.confusion.sum(axis=1).max()) / self.rows

    @property
    def precision(self) -> list[float | None]:
        """For each class, the share of its predictions that are right; None if it was never predicted."""
        return self._shares(self.confusion.sum(axis=0) + self.unseen_labels)

    @property
    def recall(self) -> list[float | None]:
        """For each class, the share of its rows that were found; None if it has no rows."""
        return self._shares(self.confusion.sum(axis=1))

    def _shares(self, totals: Array) -> list[float | None]:
        return [
            int(right) / int(total) if total else None
            for right, total in zip(self.confusion.diagonal(), totals, strict=True)
        ]
