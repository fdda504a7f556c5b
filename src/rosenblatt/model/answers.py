"""A model's answers for a table, a batch at a time, and the columns in which they are written."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import polars as pl

from rosenblatt.base.arrays import Array, Matrix
from rosenblatt.features.encoder import BIAS
from rosenblatt.features.matching import MatchedTable
from rosenblatt.model.pipeline import Pipeline
from rosenblatt.read.table import Batch

REASONS = 3  # for each row of a CSV or a workbook


@dataclass(frozen=True)
class Wanted:
    """What to write beside each prediction, and the threshold that decides it."""

    keep: Sequence[str | int] = ()
    keep_all: bool = False
    probabilities: bool = False
    explain: bool = False
    threshold: float | None = None


class Answers(NamedTuple):
    """For some rows. What was not wanted is None."""

    lines: Array
    kept: list[pl.Series]
    predictions: pl.Series
    probabilities: Array | None
    explanations: list[dict[str, float]] | None


class Answerer:
    """Made before any row is read, so that what the model cannot give is refused at once."""

    def __init__(self, pipeline: Pipeline, wanted: Wanted) -> None:
        self.pipeline, self.wanted = pipeline, wanted
        self.names = pl.Series("prediction", [str(label) for label in pipeline.schema.classes])
        self.decide = pipeline.classifier_at(wanted.threshold).decide
        self.calibration = pipeline.calibration() if wanted.probabilities else None
        self.explain = pipeline.explainer if wanted.explain else None

    def kept(self, matched: MatchedTable) -> list[str]:
        named = matched.table.find_all(self.wanted.keep)
        return matched.table.columns if self.wanted.keep_all else named

    def answers(self, matched: MatchedTable) -> Iterator[Answers]:
        kept = self.kept(matched)
        for batch, X in matched.batches(kept):
            yield from self.answers_for(batch, X, kept)

    def answers_for(self, batch: Batch, X: Matrix, kept: list[str]) -> Iterator[Answers]:
        start = 0
        for scores in self.pipeline.classifier.scores_in_parts(X) if len(batch) else ():
            rows, predicted = slice(start, start + len(scores)), self.decide(scores)
            yield Answers(
                batch.lines[rows],
                [batch.cells[name][rows] for name in kept],
                self.names[predicted],
                self.calibration.probabilities(scores) if self.calibration else None,
                list(self.explain(X[rows], predicted)) if self.explain else None,
            )
            start = rows.stop

    def columns(self, answers: Answers) -> list[pl.Series]:
        """Our own columns, which follow the kept ones."""
        ours = [answers.predictions]
        if answers.probabilities is not None:
            ours += map(pl.Series, (f"probability {name}" for name in self.names), answers.probabilities.T)
        if answers.explanations is not None:
            width = len(self.pipeline.encoder.groups)
            ours.extend(_strongest_reasons(answers.explanations, min(REASONS, width)))
        return ours

    def header(self, matched: MatchedTable) -> list[str]:
        """The names of all the columns. A kept one whose name is ours gets "input " before it."""
        probabilities = np.empty((0, len(self.names))) if self.calibration else None
        no_rows = Answers(np.empty(0), [], self.names[:0], probabilities, [] if self.explain else None)
        ours, kept = [column.name for column in self.columns(no_rows)], self.kept(matched)
        taken = {*ours, *kept}
        return [_unused(name, taken) if name in ours else name for name in kept] + ours


def _unused(name: str, taken: set[str]) -> str:
    while name in taken:
        name = f"input {name}"
    return name


def _strongest_reasons(explanations: list[dict[str, float]], most: int) -> pl.DataFrame:
    """The score, and its parts: the strongest columns' shares, that of the other columns, and the bias."""
    rows = []
    for explanation in explanations:
        shares = [pair for pair in explanation.items() if pair[0] != BIAS]
        shares.sort(key=lambda pair: -abs(pair[1]))
        strongest = [cell for pair in (shares + [(None, 0.0)] * most)[:most] for cell in pair]
        rest = sum(share for _, share in shares[most:])
        rows.append([sum(explanation.values()), *strongest, rest, explanation[BIAS]])
    types: dict[str, type[pl.DataType]] = {"score": pl.Float64}
    for rank in range(1, most + 1):
        types |= {f"reason {rank}": pl.String, f"share {rank}": pl.Float64}
    return pl.DataFrame(rows, types | {"other columns": pl.Float64, BIAS: pl.Float64}, orient="row")
