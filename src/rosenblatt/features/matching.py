"""Reading a new table for a trained model: its columns are matched with the model's, and then encoded."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from rosenblatt.base.arrays import Array, Matrix
from rosenblatt.base.checks import listed
from rosenblatt.base.reporter import note, option
from rosenblatt.base.spellings import ERROR_TEXTS
from rosenblatt.base.text import count, quoted
from rosenblatt.features.columns import FreeText, Indexed
from rosenblatt.features.encode import BatchEncoder
from rosenblatt.features.encoder import Encoder
from rosenblatt.features.labels import UNSEEN, LabelReader
from rosenblatt.features.marks import with_marks_settled
from rosenblatt.features.schema import Schema
from rosenblatt.read.open import open_table
from rosenblatt.read.options import Data, ReadOptions
from rosenblatt.read.table import Batch, Table


@contextmanager
def open_matched(
    data: Data, reading: Mapping[str, Any], schema: Schema, encoder: Encoder
) -> Iterator["MatchedTable"]:
    """Open a table for a model. A few rows show little of their layout, so the schema settles any doubt."""
    options = ReadOptions.of({key: value for key, value in reading.items() if key != "categorical"})
    one_text = [type(column) for column in encoder.columns] == [FreeText]
    options = replace(options, trained=schema.format, needed=list(schema.notations), prose=one_text)
    with open_table(data, options) as table:
        matched = MatchedTable(table, schema, encoder)
        matched.require_categories(listed(reading.get("categorical")))
        yield matched


@dataclass(frozen=True)
class MatchedTable:
    table: Table
    schema: Schema
    encoder: Encoder

    def batches(self, as_typed: Collection[str] = ()) -> Iterator[tuple[Batch, Matrix]]:
        """Each batch with its features. The cells of the columns `as_typed` stay text."""
        encode, rows = BatchEncoder(self.encoder, self.schema.notations, self.sources()), 0
        for batch in self.cells(as_typed):
            rows += len(batch)
            yield batch, encode(batch)
        self.table.report(rows)
        if not any(changes.known for changes in encode.changes):
            raise encode.nothing_readable(self.table.origin)
        encode.report(new_table=True)

    def cells(self, as_typed: Collection[str] = ()) -> Iterator[Batch]:
        """The batches, with their decimal marks, date orders or libsvm numbering settled."""
        table, sources, columns = self.table, self.sources(), self.encoder.columns
        if isinstance(columns[0], Indexed):
            batches = _numbered_like(columns[0], table.read())
        else:
            notations = {
                source: self.schema.notations[column.name]
                for source, column in zip(sources, columns, strict=True)
            }
            notations = {source: notation for source, notation in notations.items() if notation.is_quantity}
            plain = [source for source, one in notations.items() if one.kind == "number" and one.mark != ","]
            numeric = table.plain_numbers([source for source in plain if source not in as_typed])
            format_1 = any(notation.format_1 for notation in self.schema.notations.values())
            batches = with_marks_settled(table.read(numeric, [] if format_1 else ERROR_TEXTS), notations)
        return batches

    def labelled(self, label: str | int | None = None) -> Iterator[tuple[Matrix, Array]]:
        """The features and class numbers of the rows that have a label. An unseen label is negative."""
        column, reader, any_known = (
            self.label_column(label),
            LabelReader(self.schema.classes, self.schema.other_labels),
            False,
        )
        for batch, X in self.batches():
            labels = reader.read(batch, column)
            any_known |= bool((labels >= 0).any())
            if len(rows := np.flatnonzero((labels >= 0) | (labels == UNSEEN))):
                yield (X, labels) if len(rows) == len(labels) else (X[rows], labels[rows])
        if not any_known:
            found = (
                f"the model never saw any of the labels {quoted(reader.unseen)}"
                if reader.unseen
                else "it is empty"
            )
            raise self.table.origin.error(
                f"{found}. The classes are {quoted(reader.classes)}.", column=column
            )
        reader.report(self.table.origin)

    def require_categories(self, columns: Sequence[str | int]) -> None:
        """Columns can be declared categories only in training. Later, that must agree with the schema."""
        for name in self.table.find_all(columns):
            for source, column in zip(self.sources(), self.encoder.columns, strict=True):
                if source == name and column.kind != "category":
                    cause = f"it was trained as a {column.kind}. Give {option('categorical')} to `train`."
                    raise self.table.origin.error(cause, column=name)

    def label_column(self, label: str | int | None = None) -> str:
        """The table's name for this column, or by default for the one that the model predicts."""
        table, ours = self.table, self.schema.label
        if label is not None:
            return table.find(label)
        places = self._by_place()
        # A headerless table that lacks the label may still have a "column 2".
        if (column := places.get(ours) if places else table.match(ours)) is None:
            raise table.origin.error(
                f"the label column {quoted([ours])} is missing. {table.suggestion(ours)}"
            )
        return column

    def sources(self) -> list[str]:
        """The table's name for each column that the model reads."""
        table, names = self.table, [column.name for column in self.encoder.columns]
        if table.sparse != self.encoder.reads_libsvm:
            forms = ("a table", "a libsvm file") if table.sparse else ("a libsvm file", "a table")
            raise table.origin.error("the model was trained on {}, but this is {}.".format(*forms))
        if table.sparse:
            return names
        if places := self._by_place():
            if self.schema.format.named or table.named:
                note("Columns are matched by their place, because only one of the two tables has a header.")
            return [places[name] for name in names]
        if not table.named:
            found = f"it has no header and {count(len(table.columns), 'column')}"
            needed = f"the model needs {len(self.schema.format.columns)}, or one fewer without the label"
            raise table.origin.error(f"{found}, but {needed}.")
        if missing := [name for name in names if table.match(name) is None]:
            raise table.origin.error(
                f"the model needs the missing column{'s' * (len(missing) > 1)} {quoted(missing)}. "
                + table.suggestion(missing[0])
            )
        return [table.find(name) for name in names]

    def _by_place(self) -> dict[str, str]:
        """Pairs of our name and the table's, where a header is lacking and the widths agree."""
        table, schema = self.table, self.schema
        if table.named and (
            schema.format.named or all(table.match(column.name) for column in self.encoder.columns)
        ):
            return {}
        every = schema.format.columns
        lone = list(schema.notations) if len(schema.notations) == 1 else []
        for ours in (every, [name for name in every if name != schema.label], lone):
            if len(ours) == len(table.columns):
                return dict(zip(ours, table.columns, strict=True))
        return {}


def _numbered_like(column: Indexed, batches: Iterator[Batch]) -> Iterator[Batch]:
    """Some programs number libsvm's features from 0 and others from 1. Follow the training file."""
    known, step, shift = np.array(column.indices), 1 if min(column.indices) else -1, None
    for batch in batches:
        indices = batch.matrix.indices
        other_start = len(indices) > 0 and (indices.min() == 0) == (step == 1)
        off_by_one = (
            other_start
            and 2 * np.isin(indices + step, known, invert=True).sum()
            < np.isin(indices, known, invert=True).sum()
        )
        starts = f"its features are numbered from {int(step < 0)}, and the model's from {int(step > 0)}"
        if shift is None:
            shift = step if off_by_one else 0
            batch.origin.notes += [f"Renumbered the file: {starts}."] * abs(shift)
        # A pipe's batch may be one line, which proves nothing by lacking the feature 0.
        elif off_by_one and not shift and (step == 1 or not batch.origin.is_paused):
            raise batch.origin.error(f"{starts}. Write both files in the same way.")
        indices += shift
        yield batch
