"""Writing a model's predictions for a table, a batch at a time."""

import json
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import polars as pl

from rosenblatt.base.text import spreadsheet_safe
from rosenblatt.features.matching import open_matched
from rosenblatt.model.model import Model
from rosenblatt.read.options import Data


def predictions(
    model: Model, data: Data, reading: Mapping[str, Any], keep: Sequence[str] = ()
) -> Iterator[pl.DataFrame]:
    """For each batch, the columns to `keep` and then the prediction, all as text."""
    names = pl.Series("prediction", [str(label) for label in model.classes])
    with open_matched(data, reading, model.schema, model.encoder) as matched:
        kept = matched.table.find_all(keep)
        for batch, X in matched.batches(as_typed=kept):
            copies = [batch.cells[name].cast(pl.String) for name in kept]
            copies = [copy.rename("input prediction") if copy.name == names.name else copy for copy in copies]
            yield pl.DataFrame([*copies, names[model.classifier.class_numbers(X)]])


def as_csv(frames: Iterator[pl.DataFrame]) -> Iterator[str]:
    for place, frame in enumerate(frames):
        yield pl.DataFrame(map(_safe, frame)).write_csv(include_header=not place)


def _safe(column: pl.Series) -> pl.Series:
    distinct = column.drop_nulls().unique()
    return column.replace(distinct, list(map(spreadsheet_safe, distinct))).rename(
        spreadsheet_safe(column.name)
    )


def as_json(frames: Iterator[pl.DataFrame]) -> Iterator[str]:
    for place, frame in enumerate(frames):
        yield (", " if place else '{"predictions": [') + json.dumps(frame["prediction"].to_list())[1:-1]
    yield "]}\n"
