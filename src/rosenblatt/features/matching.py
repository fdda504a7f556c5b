"""Reading a new table for a trained model: its columns are matched with the model's, and then encoded."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from rosenblatt.base.arrays import Array, Matrix
from rosenblatt.base.checks import listed
from rosenblatt.base.reporter import note, option
from rosenblatt.base.text import count, quoted
from rosenblatt.base.values import Notation
from rosenblatt.features.batch import BatchEncoder
from rosenblatt.features.columns import Libsvm
from rosenblatt.features.encoder import Encoder
from rosenblatt.features.labels import UNSEEN, LabelReader
from rosenblatt.features.marks import with_marks_settled
from rosenblatt.features.schema import Schema
from rosenblatt.read.open import open_table
from rosenblatt.read.options import Data, ReadOptions
from rosenblatt.read.several import concatenated, sources_of
from rosenblatt.read.table import Batch, Table


@contextmanager
def open_matched(
    data: Data, reading: Mapping[str, Any], schema: Schema, encoder: Encoder,
    live: bool = False, every_column: bool = False,
) -> Iterator["MatchedTable"]:  # fmt: skip
    """Open a table for a model. A few rows show little of their layout, so the schema settles any doubt.

    `reading` holds the user's keywords. `live` and `every_column` are as in `ReadOptions`.
    """
    first, *others = sources_of(data)
    options = replace(
        ReadOptions.of({key: value for key, value in reading.items() if key != "categorical"}),
        trained=schema.format,
        needed=list(schema.notations),
        quantities=[name for name, notation in schema.notations.items() if notation.is_quantity],
        prose=[column.kind for column in encoder.columns] == ["text"],
        live=live and not others,
        every_column=every_column,
    )
    with open_table(first, options) as table:
        matched = MatchedTable(table, schema, encoder, others, options)
        matched.require_categories(listed(reading.get("categorical")))
        yield matched


@dataclass
class MatchedTable:
    """A table that is open for a model."""

    table: Table
    schema: Schema
    encoder: Encoder
    other_files: Sequence[Data]  # whose rows follow the table's
    options: ReadOptions

    def batches(self, also: Collection[str] = ()) -> Iterator[tuple[Batch, Matrix]]:
        """Each batch with its features. It `also` has these columns, whose cells stay as they were typed."""
        encode = BatchEncoder(self.encoder, self.schema.notations, self.sources())
        for batch in self.cells(also):
            yield batch, encode(batch) if len(batch) else np.empty((0, self.encoder.width))
        self.table.report(encode.rows)
        if not any(drift.known for drift in encode.drifts):
            raise encode.nothing_readable(self.table.origin)
        encode.report(new_table=True)

    def cells(self, also: Collection[str] = ()) -> Iterator[Batch]:
        """The batches, with their decimal marks, date orders or libsvm numbering settled."""
        first, sources = self.encoder.columns[0], self.sources()
        present = set(self.table.columns)
        needed = [name for name in dict.fromkeys([*sources, *also]) if name in present]
        table = self.table = concatenated(self.table, self.other_files, needed, self.options)
        if isinstance(first, Libsvm):
            return first.renumbered(table.read())
        notations = [self.schema.notations[column.name] for column in self.encoder.columns]
        quantities = {source: one for source, one in zip(sources, notations, strict=True) if one.is_quantity}
        if (weight := self.role_column(self.schema.row_roles.weight)) and weight in also:
            quantities[weight] = Notation("number")
        plain = [source for source, one in quantities.items() if one.kind == "number" and one.mark != ","]
        numeric = table.plain_numbers([source for source in plain if source not in also])
        return with_marks_settled(table.read(numeric, sorted(notations[0].error_texts)), quantities)

    def labelled(self, label: str | int | None, also: Sequence[str]) -> Iterator[tuple[Batch, Matrix, Array]]:
        """The rows that have a label, with their features and class numbers. An unseen label is negative."""
        column, any_known = self.label_column(label), False
        reader = LabelReader(self.schema.classes, self.schema.other_labels, self.schema.label_rules)
        for batch, X in self.batches([column, *also]):
            labels = reader.read(batch, column)
            any_known |= bool((labels >= 0).any())
            if len(rows := np.flatnonzero((labels >= 0) | (labels == UNSEEN))):
                yield batch.take(rows), X if len(rows) == len(labels) else X[rows], labels[rows]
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
        by_position = self._by_position()
        # A headerless table that lacks the label may still have a "column 2".
        if (column := by_position.get(ours) if by_position else table.match(ours)) is None:
            raise table.origin.error(
                f"the label column {quoted([ours])} is missing. {table.suggestion(ours)}"
            )
        return column

    def role_column(self, name: str | None) -> str | None:
        """The table's name for the model's column of weights, groups or times, if it has that column."""
        by_position = self._by_position()
        return None if name is None else by_position.get(name) if by_position else self.table.match(name)

    def sources(self) -> list[str]:
        """The table's name for each column that the model reads."""
        table, names = self.table, [column.name for column in self.encoder.columns]
        if table.sparse != self.encoder.reads_libsvm:
            forms = ("a table", "a libsvm file") if table.sparse else ("a libsvm file", "a table")
            raise table.origin.error("the model was trained on {}, but this is {}.".format(*forms))
        if table.sparse:
            return names
        if by_position := self._by_position():
            if self.schema.format.named or table.named:
                note("Columns are matched by their place, because only one of the two tables has a header.")
            return [by_position[name] for name in names]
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

    def _by_position(self) -> dict[str, str]:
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
