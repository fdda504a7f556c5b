"""How well predictions match labels."""

from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np

from rosenblatt.base.arrays import Array

CUT_OFFS = (0.02, 0.1, 0.3, 0.5, 0.7, 0.9, 0.98)  # either class may be the rare one
LEAST_PROBABILITY = float(np.finfo(float).eps)  # keeps the log loss finite
Z_95 = 1.959963984540054  # 95% of a normal distribution lies within this many standard deviations
MAX_SCORES = 20_000  # kept for each class. Up to here the AUC is exact, and beyond it right to 4 decimals.


@dataclass(frozen=True)
class ScoreCounts:
    """The scores of one class in rising order, with their counts, in bounded memory."""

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
        half_width = Z_95 * (right * (rows - right) / rows + Z_95**2 / 4) ** 0.5
        low, high = (middle - half_width) / (rows + Z_95**2), (middle + half_width) / (rows + Z_95**2)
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
