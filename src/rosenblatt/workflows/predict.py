"""Writing a model's predictions for a table, a batch at a time."""

import json
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, closing
from dataclasses import dataclass
from typing import Any, NamedTuple

import polars as pl

from rosenblatt.base.arrays import Array
from rosenblatt.base.spool import Spool
from rosenblatt.base.text import spreadsheet_safe
from rosenblatt.features.encoder import BIAS
from rosenblatt.features.matching import open_matched
from rosenblatt.model.model import Model
from rosenblatt.read.options import Data

REASONS = 3  # for each row of a CSV


@dataclass(frozen=True)
class Wanted:
    """What to write beside each prediction, and the threshold that decides it."""

    keep: Sequence[str] = ()
    probabilities: bool = False
    explain: bool = False
    threshold: float | None = None


class Answers(NamedTuple):
    """For some rows. What was not wanted is None."""

    kept: list[pl.Series]
    predictions: pl.Series
    probabilities: Array | None
    explanations: list[dict[str, float]] | None


def predictions(model: Model, data: Data, reading: Mapping[str, Any], wanted: Wanted) -> Iterator[Answers]:
    names = pl.Series("prediction", [str(label) for label in model.classes])
    decide = model.decider(wanted.threshold)
    calibration = model.calibration() if wanted.probabilities else None
    explain = model.explainer() if wanted.explain else None
    with open_matched(data, reading, model.schema, model.encoder) as matched:
        kept = matched.table.find_all(wanted.keep)
        for batch, X in matched.batches(as_typed=kept):
            start = 0
            for scores in model.classifier.scores_in_parts(X):
                rows, predicted = slice(start, start := start + len(scores)), decide(scores)
                yield Answers(
                    [batch.cells[name][rows].cast(pl.String) for name in kept],
                    names[predicted],
                    calibration.probabilities(scores) if calibration else None,
                    list(explain(X[rows], predicted)) if explain else None,
                )


def as_csv(model: Model, parts: Iterator[Answers]) -> Iterator[str]:
    for place, answers in enumerate(parts):
        ours = [answers.predictions]
        if answers.probabilities is not None:
            ours += map(pl.Series, (f"probability {name}" for name in model.classes), answers.probabilities.T)
        if answers.explanations is not None:
            width = len(model.encoder.features if model.encoder.reads_libsvm else model.encoder.columns)
            ours.extend(_strongest_reasons(answers.explanations, min(REASONS, width)))
        names = {column.name for column in ours}
        taken = names | {copy.name for copy in answers.kept}
        copies = [_renamed(copy, taken) if copy.name in names else copy for copy in answers.kept]
        yield pl.DataFrame(map(_safe, [*copies, *ours])).write_csv(include_header=not place)


def _strongest_reasons(explanations: list[dict[str, float]], most: int) -> pl.DataFrame:
    """The score, and its parts: the strongest columns' shares, that of the other columns, and the bias."""
    rows = []
    for explanation in explanations:
        shares = [pair for pair in explanation.items() if pair[0] != BIAS]
        shares.sort(key=lambda pair: -abs(pair[1]))
        strongest = [cell for pair in (shares + [(None, 0.0)] * most)[:most] for cell in pair]
        rest = sum(share for _, share in shares[most:])
        rows.append([sum(explanation.values()), *strongest, rest, explanation[BIAS]])
    types: dict[str, Any] = {"score": pl.Float64}
    for rank in range(1, most + 1):
        types |= {f"reason {rank}": pl.String, f"share {rank}": pl.Float64}
    return pl.DataFrame(rows, types | {"other columns": pl.Float64, BIAS: pl.Float64}, orient="row")


def _renamed(copy: pl.Series, taken: set[str]) -> pl.Series:
    name = copy.name
    while name in taken:
        name = f"input {name}"
    return copy.rename(name)


def _safe(column: pl.Series) -> pl.Series:
    if column.dtype == pl.String:
        distinct = column.drop_nulls().unique()
        column = column.replace(distinct, list(map(spreadsheet_safe, distinct)))
    return column.rename(spreadsheet_safe(column.name))


def as_json(model: Model, parts: Iterator[Answers], warnings: list[str]) -> Iterator[str]:
    """`warnings` is read last, so it may grow meanwhile. The lists wait on disk for their turn."""
    with ExitStack() as scratch:
        lists: dict[str, Spool[str]] = defaultdict(lambda: scratch.enter_context(closing(Spool[str]())))
        for answers in parts:
            lists["predictions"].append(json.dumps(answers.predictions.to_list()))
            if answers.probabilities is not None:
                lists["probabilities"].append(json.dumps(answers.probabilities.tolist()))
            if answers.explanations is not None:
                lists["explanations"].append(json.dumps(answers.explanations))
        yield "{"
        for key, pieces in lists.items():
            yield f'"{key}": ['
            yield from (", " * bool(place) + piece[1:-1] for place, piece in enumerate(pieces))
            yield "], "
    classes = {"classes": [str(name) for name in model.classes]} if "probabilities" in lists else {}
    yield json.dumps(classes | {"warnings": warnings})[1:] + "\n"
