"""Further rows for a trained model, read as `evaluate` reads them and kept under the model's own names."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import replace
from typing import Any

import numpy as np
import polars as pl

from rosenblatt.base.reporter import option, warn
from rosenblatt.base.text import count, quoted
from rosenblatt.dataset.dataset import Dataset, Keeper
from rosenblatt.dataset.roles import ColumnChoice, Roles
from rosenblatt.features.encoder import Encoder
from rosenblatt.features.kinds import CONSTANT
from rosenblatt.features.labels import grow_classes
from rosenblatt.features.matching import MatchedTable, open_matched
from rosenblatt.features.schema import Schema
from rosenblatt.read.options import Data, ReadOptions
from rosenblatt.read.table import Batch


def read_further(
    sources: Sequence[Data], choice: ColumnChoice, reading: Mapping[str, Any],
    schema: Schema, encoder: Encoder, on_disk: ExitStack | None,
) -> Dataset:  # fmt: skip
    """Its classes are the model's and then any new ones. Some may have no rows here."""
    roles = Roles(schema.label, list(schema.notations), chosen=False, categorical=set())
    keeper, constants = Keeper(roles, on_disk), Counter[str]()
    for source in sources:
        with open_matched(source, {**reading, "categorical": choice.categorical}, schema, encoder) as matched:
            _require_agreement(choice, matched)
            table, before = matched.table, keeper.rows
            keeper.expect(table)
            for batch in _under_our_names(matched, constants):
                keeper.add(batch)
            table.report(keeper.rows - before)
    if varied := list(constants):
        warn(
            f"{quoted(varied)} stayed out: constant when the model was first trained, but not here. "
            f"To learn from {'it' if len(varied) == 1 else 'them'}, train without {option('start')}."
        )
    origin = replace(table.origin, name=count(len(sources), "file")) if sources[1:] else table.origin
    classes = grow_classes(schema, keeper.labels, origin)
    return Dataset(
        replace(table, origin=origin), roles, list(classes), keeper.batches, np.array(list(classes.values())),
        keeper.rows, keeper.text_bytes, ReadOptions.of(dict(reading)).sizes, schema.other_labels,
    )  # fmt: skip


def _under_our_names(matched: MatchedTable, varied: Counter[str]) -> Iterator[Batch]:
    """Only the label and the columns in use. Notes in `varied` the constant columns that now differ."""
    table, schema = matched.table, matched.schema
    theirs = dict(zip(schema.notations, matched.sources(), strict=False))  # libsvm has no notations
    theirs[schema.label] = matched.label_column()
    constants = [name for name, reason in schema.left_out.items() if reason == CONSTANT]
    origin = replace(table.origin, marks={})
    for batch in matched.cells():
        marks = table.origin.marks
        origin.marks |= {ours: marks[name] for ours, name in theirs.items() if name in marks}
        for name in constants if table.named else ():
            if (source := table.match(name)) and batch.cells[source].drop_nulls().n_unique() > 1:
                varied[name] += 1
        cells = pl.DataFrame({ours: batch.cells[name] for ours, name in theirs.items()})
        yield replace(batch, cells=cells, origin=origin)


def _require_agreement(choice: ColumnChoice, matched: MatchedTable) -> None:
    """The user may name the columns again, but only as the model has them."""
    table, used, start = matched.table, matched.sources(), option("start")
    if choice.label is not None and (label := table.find(choice.label)) != matched.label_column():
        raise table.origin.error(
            f"the model of {start} predicts {quoted([matched.schema.label])}, not {quoted([label])}."
        )
    wanted, dropped = table.find_all(choice.features), table.find_all(choice.drop)
    left_out = [table.match(name) for name in matched.schema.left_out]
    clashes = {
        "drop": set(dropped) & set(used),
        "features": set(wanted).difference(left_out) ^ set(used) if wanted else set(),
    }
    for name, columns in clashes.items():
        if columns:
            raise table.origin.error(
                f"{option(name)} disagrees with the model about {quoted(sorted(columns))}. "
                f"With {start}, the columns stay those of the model."
            )
