"""How well predictions match labels."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from operator import add
from typing import Any, Self

import numpy as np

from rosenblatt.base.arrays import Array
from rosenblatt.base.lazy import pl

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
    def of(cls, scores: Array, weights: Array | None = None) -> Self:
        return cls(*_totals(scores, weights))._thinned()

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


def _totals(keys: Array, weights: Array | None) -> tuple[Array, Array]:
    """The distinct keys in rising order, and the total weight of each."""
    if weights is None:
        return np.unique(keys, return_counts=True)
    distinct, inverse = np.unique(keys, return_inverse=True)
    return distinct, np.bincount(inverse, weights, len(distinct))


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
    """Counts and sums over rows, so that the evaluations of batches add up to that of the whole.

    With weights, `confusion` and every measure are weighted. Integer weights are counts of rows.
    """

    confusion: Array  # [true class, predicted class]
    unseen_labels: Array  # for each predicted class, the rows whose label the model never saw
    total_loss: float | None = field(default=None, repr=False)
    ranking: tuple[ScoreCounts, ScoreCounts] | None = field(default=None, repr=False)
    # For two classes with probabilities: the evaluation that each `threshold` of `predict` would give.
    cut_offs: dict[float, Evaluation] = field(default_factory=dict, repr=False)

    right: int = 0  # rows, whatever their weights
    rows: int = 0
    squared_weights: float = field(default=0.0, repr=False)  # their sum
    group_weights: tuple[Array, Array] | None = field(
        default=None, repr=False
    )  # the groups, and their totals
    predictions: pl.DataFrame | None = field(default=None, repr=False)  # of each row, if they are kept

    @classmethod
    def of(cls, labels: Array, predicted: Array, classes: int, weights: Array | None = None) -> Self:
        """A negative label is one that the model never saw."""
        pairs = np.where(labels < 0, classes, labels).astype(np.int64) * classes + predicted
        totals = np.bincount(pairs, weights, minlength=(classes + 1) * classes).reshape(-1, classes)
        if weights is None or weights.dtype.kind == "i":
            totals = totals.astype(np.int64)
            right, rows = int(np.trace(totals[:-1])), int(totals.sum())
            return cls(totals[:-1], totals[-1], right=right, rows=rows, squared_weights=rows)
        right, squares = int((labels == predicted).sum()), float(weights @ weights)
        return cls(totals[:-1], totals[-1], right=right, rows=len(labels), squared_weights=squares)

    @classmethod
    def empty(cls, classes: int) -> Self:
        """No rows yet: the start of a sum over batches."""
        return cls.of(np.empty(0, int), np.empty(0, int), classes)

    def with_ranking(self, labels: Array, scores: Array, weights: Array | None = None) -> Self:
        """With the AUC, from the scores of the second of two classes."""
        first, second = (
            ScoreCounts.of(scores.compress(rows), None if weights is None else weights.compress(rows))
            for rows in (labels == 0, labels == 1)
        )
        return replace(self, ranking=(first, second))

    def with_probabilities(self, labels: Array, probabilities: Array, weights: Array | None = None) -> Self:
        """With the log loss, and for two classes the cut-offs."""
        known = np.flatnonzero(labels >= 0)
        losses = -np.log(probabilities[known, labels[known]].clip(LEAST_PROBABILITY))
        cuts = CUT_OFFS if probabilities.shape[1] == 2 else ()
        cut_offs = {cut: Evaluation.of(labels, probabilities[:, 1] >= cut, 2, weights) for cut in cuts}
        loss = losses.sum() if weights is None else losses @ weights[known]
        return replace(self, total_loss=float(loss), cut_offs=cut_offs)

    def with_groups(self, groups: Array, weights: Array | None) -> Self:
        """With each row's group, so that the interval counts groups."""
        return replace(self, group_weights=_totals(groups, weights))

    def __add__(self, other: Self) -> Self:
        """A measure that one of the two lacks is lost, unless that one has no rows."""
        if not (self.rows and other.rows):
            return self if self.rows else other

        def both(name: str, join: Callable[[Any, Any], Any] = add) -> Any:
            ours, theirs = getattr(self, name), getattr(other, name)
            return None if ours is None or theirs is None else join(ours, theirs)

        sums = "confusion", "unseen_labels", "total_loss", "right", "rows", "squared_weights"
        return type(self)(
            **{name: both(name) for name in sums},
            ranking=both("ranking", lambda ours, theirs: tuple(map(add, ours, theirs))),
            cut_offs={cut: at + other.cut_offs[cut] for cut, at in self.cut_offs.items() if other.cut_offs},
            group_weights=both("group_weights", lambda ours, theirs: _totals(*map(np.append, ours, theirs))),
            predictions=both("predictions", lambda *frames: pl.concat(frames, how="vertical_relaxed")),
        )

    @property
    def total_weight(self) -> float:
        return float(self.confusion.sum() + self.unseen_labels.sum())

    @property
    def accuracy(self) -> float:
        return 1.0 if self.right == self.rows else float(np.trace(self.confusion)) / self.total_weight

    @property
    def groups(self) -> int | None:
        return len(self.group_weights[0]) if self.group_weights else None

    @property
    def effective_rows(self) -> float:
        """Kish's effective sample size. A group counts as one row, and uneven weights count for fewer."""
        squares = (self.group_weights[1] ** 2.0).sum() if self.group_weights else self.squared_weights
        return self.total_weight**2 / float(squares)

    @property
    def interval(self) -> tuple[float, float]:
        """A 95% interval for the accuracy on more rows like these (Wilson, 1927)."""
        rows, accuracy = self.effective_rows, self.accuracy
        middle = rows * accuracy + Z_95**2 / 2
        half_width = Z_95 * (rows * accuracy * (1 - accuracy) + Z_95**2 / 4) ** 0.5
        low, high = (middle - half_width) / (rows + Z_95**2), (middle + half_width) / (rows + Z_95**2)
        return low if accuracy else 0.0, high if accuracy < 1 else 1.0

    @property
    def balanced_accuracy(self) -> float:
        """The mean recall of the classes that have rows. Unseen labels count as one class, never found."""
        recalls = [recall for recall in self.recall if recall is not None]
        return sum(recalls) / (len(recalls) + bool(self.unseen_labels.any()))

    @property
    def log_loss(self) -> float | None:
        """The mean of −log(the probability of the true class), over the rows whose label the model knows."""
        known = float(self.confusion.sum())
        return self.total_loss / known if known and self.total_loss is not None else None

    @property
    def auc(self) -> float | None:
        """The area under the ROC curve, if there are two classes and both have rows."""
        return area_under_curve(*self.ranking) if self.ranking else None

    @property
    def baseline(self) -> float:
        """The accuracy of always answering with the commonest class."""
        return float(self.confusion.sum(axis=1).max()) / self.total_weight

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
            float(right / total) if total else None
            for right, total in zip(self.confusion.diagonal(), totals, strict=True)
        ]
