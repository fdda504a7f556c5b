"""Reading a new table for a trained model: its columns are matched with the model's, and then encoded."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace

import numpy as np

from rosenblatt.base.arrays import Array, Matrix
from rosenblatt.base.report import note, option
from rosenblatt.base.text import count, quoted
from rosenblatt.features.columns import FreeText, Number
from rosenblatt.features.encode import BatchEncoder
from rosenblatt.features.encoder import Encoder
from rosenblatt.features.labels import NO_LABEL, LabelReader
from rosenblatt.features.schema import Schema
from rosenblatt.read.open import open_table
from rosenblatt.read.options import Data, ReadOptions, TableFormat
from rosenblatt.read.table import Batch, Table


@contextmanager
def open_matched(
    data: Data, options: ReadOptions, schema: Schema, encoder: Encoder
) -> Iterator["MatchedTable"]:
    """Open a table for a model. A few rows show little of their layout, so the schema settles any doubt."""
    one_text = [type(column) for column in encoder.columns] == [FreeText]
    trained, needed = TableFormat(schema.columns, schema.named), [column.name for column in encoder.columns]
    options = replace(options, trained=trained, needed=needed, prose=one_text)
    with open_table(data, options) as table:
        yield MatchedTable(table, schema, encoder, one_text)


@dataclass(frozen=True)
class MatchedTable:
    table: Table
    schema: Schema
    encoder: Encoder
    one_text: bool  # whether the model reads nothing but one column of text

    def batches(self, as_typed: Collection[str] = ()) -> Iterator[tuple[Batch, Matrix]]:
        """Each batch with its features. The cells of the columns `as_typed` stay text."""
        table, sources = self.table, self._sources()
        encode, rows = BatchEncoder(self.encoder, sources), 0
        pairs = zip(sources, self.encoder.columns, strict=True)
        numeric = {name for name, column in pairs if table.origin.decimal == "." and type(column) is Number}
        for batch in table.read(numeric - set(as_typed)):
            if self.one_text and not rows:
                self._refuse_split_text(batch)
            rows += len(batch)
            yield batch, encode(batch)
        table.report(rows)
        encode.report()

    def labelled(self, label: str | int | None = None) -> Iterator[tuple[Matrix, Array]]:
        """The features and class numbers of the rows that have a label. An unseen label is negative."""
        column, reader, any_known = self._label_column(label), LabelReader(self.schema.classes), False
        for batch, X in self.batches():
            labels = reader.read(batch, column)
            any_known |= bool((labels >= 0).any())
            if len(rows := np.flatnonzero(labels != NO_LABEL)):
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

    def _label_column(self, label: str | int | None) -> str:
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

    def _sources(self) -> list[str]:
        """The table's name for each column that the model reads."""
        table, names = self.table, [column.name for column in self.encoder.columns]
        if table.sparse != self.encoder.reads_libsvm:
            forms = ("a table", "a libsvm file") if table.sparse else ("a libsvm file", "a table")
            raise table.origin.error("the model was trained on {}, but this is {}.".format(*forms))
        if table.sparse:
            return names
        if places := self._by_place():
            if self.schema.named or table.named:
                note("Columns are matched by their place, because only one of the two tables has a header.")
            return [places[name] for name in names]
        if not table.named:
            found = f"it has no header and {count(len(table.columns), 'column')}"
            needed = f"the model needs {len(self.schema.columns)}, or one fewer without the label"
            raise table.origin.error(f"{found}, but {needed}.")
        if missing := [name for name in names if table.match(name) is None]:
            raise table.origin.error(
                f"the model needs the missing column {quoted(missing)}. {table.suggestion(missing[0])}"
            )
        return [table.find(name) for name in names]

    def _by_place(self) -> dict[str, str]:
        """Pairs of our name and the table's, where a header is lacking and the widths agree."""
        table, schema = self.table, self.schema
        if table.named and (schema.named or all(table.match(column.name) for column in self.encoder.columns)):
            return {}
        for ours in (schema.columns, [name for name in schema.columns if name != schema.label]):
            if len(ours) == len(table.columns):
                return dict(zip(ours, table.columns, strict=True))
        return {}

    def _refuse_split_text(self, batch: Batch) -> None:
        """A bare text with a comma in it passes for a label and a text, and would lose half its words."""
        if self.table.named or (column := self._by_place().get(self.schema.label)) is None:
            return
        cells = batch.cells[column].cast(str)
        split = cells.str.contains(" ") & ~cells.is_in([str(name) for name in self.schema.classes])
        if split.all(ignore_nulls=False):
            advice = f"If each line is one text, give {option('delimiter', 'tab')}."
            raise batch.error(f"{{}} stands where the label was. {advice}", column, split)
