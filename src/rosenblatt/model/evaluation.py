"""How well predictions match labels."""

from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np

from rosenblatt.base.arrays import Array
from rosenblatt.model.ranking import ScoreCounts, area_under_curve

CUT_OFFS = (0.02, 0.1, 0.3, 0.5, 0.7, 0.9, 0.98)  # either class may be the rare one
LEAST_PROBABILITY = float(np.finfo(float).eps)  # keeps the log loss finite
Z_95 = 1.959963984540054  # 95% of a normal distribution lies within this many standard deviations


@dataclass(frozen=True)
class Evaluation:
    """Counts and sums over rows, so that the evaluations of batches add up to that of the whole."""

    confusion: Array  # [true class, predicted class]
    unseen_labels: Array  # for each predicted class, the rows whose label the model never saw
    total_loss: float | None = field(default=None, repr=False)
    ranking: tuple[ScoreCounts, ScoreCounts] | None = field(default=None, repr=False)
    # For two classes with probabilities: the evaluation that each `threshold` of `predict` would give.
    cut_offs: dict[float, "Evaluation"] = field(default_factory=dict, repr=False)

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

    def with_ranking(self, labels: Array, scores: Array) -> Self:
        """With the AUC, from the scores of the second of two classes."""
        first, second = (ScoreCounts.of(scores.compress(labels == k)) for k in (0, 1))
        return replace(self, ranking=(first, second))

    def with_probabilities(self, labels: Array, probabilities: Array) -> Self:
        """With the log loss, and for two classes the cut-offs."""
        known = np.flatnonzero(labels >= 0)
        loss = -np.log(probabilities[known, labels[known]].clip(LEAST_PROBABILITY)).sum()
        cut_offs: dict[float, Evaluation] = {}
        if probabilities.shape[1] == 2:
            groups = [probabilities[:, 1].compress(rows) for rows in (labels == 0, labels == 1, labels < 0)]
            for cut in CUT_OFFS:
                counts = np.array([[np.count_nonzero(p < cut), np.count_nonzero(p >= cut)] for p in groups])
                cut_offs[cut] = type(self)(counts[:-1], counts[-1])
        return replace(self, total_loss=float(loss), cut_offs=cut_offs)

    def __add__(self, other: Self) -> Self:
        """A measure that one of the two lacks is lost, unless that one has no rows."""
        if not (self.rows and other.rows):
            return self if self.rows else other
        ours, theirs = self.ranking, other.ranking
        return type(self)(
            self.confusion + other.confusion,
            self.unseen_labels + other.unseen_labels,
            None
            if self.total_loss is None or other.total_loss is None
            else self.total_loss + other.total_loss,
            (ours[0] + theirs[0], ours[1] + theirs[1]) if ours and theirs else None,
            {cut: at + other.cut_offs[cut] for cut, at in self.cut_offs.items() if other.cut_offs},
        )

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
    def interval(self) -> tuple[float, float]:
        """A 95% interval for the accuracy on more rows like these (Wilson, 1927)."""
        rows, right = self.rows, self.right
        middle = right + Z_95**2 / 2
        reach = Z_95 * (right * (rows - right) / rows + Z_95**2 / 4) ** 0.5
        low, high = (middle - reach) / (rows + Z_95**2), (middle + reach) / (rows + Z_95**2)
        return low if right else 0.0, high if right < rows else 1.0

    @property
    def balanced_accuracy(self) -> float:
        """The mean recall of the classes that have rows. Unseen labels count as one class, never found."""
        recalls = [recall for recall in self.recall if recall is not None]
        return sum(recalls) / (len(recalls) + bool(self.unseen_labels.any()))

    @property
    def log_loss(self) -> float | None:
        """The mean of −log(the probability of the true class), over the rows whose label the model knows."""
        known = int(self.confusion.sum())
        return self.total_loss / known if known and self.total_loss is not None else None

    @property
    def auc(self) -> float | None:
        """The area under the ROC curve, if there are two classes and both have rows."""
        return area_under_curve(*self.ranking) if self.ranking else None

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
