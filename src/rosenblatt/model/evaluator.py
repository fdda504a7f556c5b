"""`Evaluator`: measures a model on labelled rows, a block at a time, and keeps each row's prediction."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from rosenblatt.base.arrays import Array, Block
from rosenblatt.base.lazy import pl
from rosenblatt.base.reporter import note
from rosenblatt.base.text import quoted
from rosenblatt.features.schema import Label, RowRoles
from rosenblatt.model.metrics import Evaluation
from rosenblatt.model.pipeline import Classifier

if TYPE_CHECKING:
    from rosenblatt.features.matching import MatchedTable

KEPT_VALUES = 10_000_000  # Unless they are asked for, predictions are dropped once they take more room.


class Evaluator:
    def __init__(
        self, classifier: Classifier, classes: Sequence[Label], kept_values: float = KEPT_VALUES
    ) -> None:
        self.classifier, self.classes, self.room = classifier, classes, kept_values
        self.total = Evaluation.empty(classifier.classes)
        self.frames: list[pl.DataFrame] = []

    def add(self, block: Block, grouped: bool = False, written_labels: pl.Series | None = None) -> None:
        """If `grouped`, the block's keys are its groups. `written_labels` name the labels never seen."""
        start = 0
        self.room -= len(block.labels) * (3 + self.classifier.classes)
        for scores in self.classifier.scores_in_parts(block.X):
            rows = slice(start, start := start + len(scores))
            weights = None if block.weights is None else block.weights[rows]
            found = self.classifier.evaluate_scores(scores, block.labels[rows], weights)
            self.total += (
                found.with_groups(block.keys[rows], weights) if grouped and block.keys is not None else found
            )
            if self.room >= 0:
                self.frames.append(self._predictions(scores, block, rows, written_labels))

    def result(self) -> Evaluation:
        if self.room < 0 or not self.frames:
            return self.total
        return replace(self.total, predictions=pl.concat(self.frames, how="vertical_relaxed"))

    def _predictions(
        self, scores: Array, block: Block, rows: slice, written: pl.Series | None
    ) -> pl.DataFrame:
        assert block.lines is not None
        names, labels = pl.Series(np.array(self.classes)), block.labels[rows]
        true = names[labels.clip(0)]
        if written is not None and (labels < 0).any():
            true = written[rows].cast(pl.String).zip_with(pl.Series(labels < 0), true.cast(pl.String))
        columns = {
            "line": block.lines[rows],
            "true": true,
            "prediction": names[self.classifier.decide(scores)],
        }
        if calibration := self.classifier.calibration:
            probabilities = calibration.probabilities(scores.astype(np.float64))
            columns |= {
                f"probability {name}": p for name, p in zip(self.classes, probabilities.T, strict=True)
            }
        return pl.DataFrame(columns | ({} if block.weights is None else {"weight": block.weights[rows]}))


def evaluate_table(
    classifier: Classifier, matched: MatchedTable, label: str | int | None, kept_values: float = KEPT_VALUES
) -> Evaluation:
    """Measure a model on a table. Its columns of weights and groups count, if the table has them."""
    from rosenblatt.dataset.row_roles import group_hashes, row_weights  # This loads Polars.

    schema, column = matched.schema, matched.label_column(label)
    weight, group = matched.role_column(schema.row_roles.weight), matched.role_column(schema.row_roles.group)
    evaluator = Evaluator(classifier, schema.classes, kept_values)
    for batch, X, labels in matched.labelled(label, also=[name for name in (weight, group) if name]):
        weights = _as_counts(row_weights(batch, weight), schema.row_roles) if weight else None
        block = Block(X, labels, weights, group_hashes(batch, group) if group else None, batch.lines)
        rows = np.arange(len(batch)) if weights is None else np.flatnonzero(weights)
        if len(rows):
            evaluator.add(block.take(rows), bool(group), batch.cells[column][rows])
    if not evaluator.total.rows:
        raise matched.table.origin.error("every weight is 0.", column=weight)
    if schema.row_roles.weight:
        name = quoted([schema.row_roles.weight])
        note(f"The rows are weighted by {name}." if weight else f"Without {name}, every row counts alike.")
    return evaluator.result()


def _as_counts(weights: Array, roles: RowRoles) -> Array:
    """An `Evaluation` takes whole numbers for counts of rows."""
    return weights.astype(np.int64) if roles.counts and not (weights % 1).any() else weights
