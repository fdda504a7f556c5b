"""`Dataset`: the labelled rows of a table, read once, in batches that wait in a list or on disk."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace
from typing import NamedTuple, Self

import numpy as np

from rosenblatt.base import limits
from rosenblatt.base.arrays import Array, Block, Matrix
from rosenblatt.base.prefetch import prefetch
from rosenblatt.base.reporter import progress
from rosenblatt.base.text import count, quoted
from rosenblatt.dataset.roles import ColumnChoice, Roles
from rosenblatt.dataset.row_roles import row_weights
from rosenblatt.dataset.storage import BatchStore
from rosenblatt.features.labels import THE_REST, LabelReader, find_classes, pick_classes, rules_for
from rosenblatt.features.positive import default_positive, find_positive
from rosenblatt.features.schema import Label, LabelRules, OtherLabels
from rosenblatt.read.open import open_table
from rosenblatt.read.options import Data, ReadOptions
from rosenblatt.read.several import concatenated
from rosenblatt.read.table import Batch, Table

# Counts are learnt as that many rows, unless they would make more rows or cells than this.
MAX_REPEATED_ROWS, MAX_REPEATED_CELLS = 1_000_000, 20_000_000


class Rows(NamedTuple):
    """A batch of labelled rows."""

    batch: Batch
    labels: Array  # class numbers
    numbers: Array  # the index of each among all the labelled rows, from 0

    def take(self, chosen: Array) -> "Rows":
        """The rows at which `chosen` is true."""
        return Rows(self.batch.take(np.flatnonzero(chosen)), self.labels[chosen], self.numbers[chosen])


@dataclass
class Dataset:
    """The rows of a table, with their classes."""

    table: Table
    roles: Roles
    classes: list[Label]
    batches: BatchStore
    class_sizes: Array
    rows_read: int  # those with no label too, but not those of a class that is left out
    text_bytes: int
    label_rules: LabelRules
    other_labels: OtherLabels = "unseen"
    class_totals: Array | None = None  # of the weights, if the rows have any

    @classmethod
    def of(
        cls, table: Table, roles: Roles, classes: dict[Label, int], store: BatchStore,
        label_rules: LabelRules, other_labels: OtherLabels = "unseen",
    ) -> Self:  # fmt: skip
        """`classes` has the number of rows of each."""
        sizes = np.array(list(classes.values()))
        return cls(
            table, roles, list(classes), store, sizes, store.rows, store.text_bytes,
            label_rules, other_labels,
        )  # fmt: skip

    def __len__(self) -> int:
        return int(self.class_sizes.sum())

    def of_classes(self, wanted: Sequence[Label]) -> Self:
        """With only these classes, or with one against the rest."""
        chosen, sizes = pick_classes(self.classes, wanted), self.class_sizes
        if not chosen or len(chosen) == len(sizes):
            return self
        classes, sizes = [self.classes[k] for k in chosen], sizes[chosen]
        if len(chosen) > 1:
            rows = self.rows_read - (len(self) - int(sizes.sum()))
            return replace(self, classes=classes, class_sizes=sizes, rows_read=rows, other_labels="left out")
        sizes = np.append(len(self) - sizes, sizes)
        return replace(self, classes=[THE_REST, str(classes[0])], class_sizes=sizes, other_labels="the rest")

    def with_positive(self, wanted: Label | None) -> Self:
        """With the positive class of two in second place. Against the rest, it is there already."""
        against_rest = self.other_labels == THE_REST
        if wanted is not None:
            positive = find_positive(self.classes, wanted, against_rest)
        elif len(self.classes) == 2 and not against_rest:
            positive = default_positive(self.classes, self.weighted().effective_class_sizes)
        else:
            return self
        if positive == 1:
            return self
        return replace(self, classes=self.classes[::-1], class_sizes=self.class_sizes[::-1])

    def weighted(self) -> Self:
        """With its weights in force. Whole numbers are counts, so each row then comes that many times."""
        if (column := self.roles.of_rows.weight) is None:
            return self
        totals, whole = np.zeros(len(self.classes)), True
        for rows in self.rows("Weighing"):
            weights = row_weights(rows.batch, column)
            totals += np.bincount(rows.labels, weights, len(totals))
            whole &= not (weights % 1).any()
        most = min(MAX_REPEATED_ROWS, MAX_REPEATED_CELLS / len(self.table.columns))
        if not whole or totals.sum() > most:
            return replace(self, class_totals=totals)
        roles = replace(self.roles, of_rows=replace(self.roles.of_rows, counts=True))
        text_bytes = int(self.text_bytes * totals.sum() / len(self))
        return replace(self, roles=roles, class_sizes=totals.astype(np.int64), text_bytes=text_bytes)

    @property
    def effective_class_sizes(self) -> Array:
        """The weight of each class, where a row has a weight of 1 on average."""
        totals = self.class_totals
        return self.class_sizes if totals is None else np.asarray(totals * len(self) / totals.sum())

    def block(self, rows: Rows, X: Matrix, keys: Array | None = None) -> Block:
        """Some rows with their features X. Their weights are 1 on average over the dataset."""
        weights = None
        if self.class_totals is not None and (column := self.roles.of_rows.weight):
            weights = row_weights(rows.batch, column) * (len(self) / self.class_totals.sum())
        return Block(X, rows.labels, weights, keys, rows.batch.lines)

    def label_reader(self) -> LabelReader:
        return LabelReader(self.classes, self.other_labels, self.label_rules)

    def rows(self, stage: str, reader: LabelReader | None = None) -> Iterator[Rows]:
        """One pass over the labelled rows, shown as this stage of the progress."""
        reader, start = reader or self.label_reader(), 0
        for batch in self.batches:
            labels = reader.read(batch, self.roles.label)
            chosen = np.flatnonzero(labels >= 0)
            kept, labels = batch.take(chosen), labels[chosen]
            if self.roles.of_rows.counts and (column := self.roles.of_rows.weight):
                copies = np.repeat(np.arange(len(kept)), row_weights(kept, column).astype(np.int64))
                kept, labels = kept.take(copies), labels[copies]
            if len(kept):
                yield Rows(kept, labels, start + np.arange(len(kept)))
            start += len(kept)
            progress(stage, len(batch))


@contextmanager
def open_sources(
    sources: Sequence[Data], choice: ColumnChoice, options: ReadOptions, seed: int = 0
) -> Iterator[tuple[Table, Roles]]:
    """One or more sources as one table, with the roles of its columns."""
    with open_table(sources[0], replace(options, expected=choice.names, label=choice.label), seed) as first:
        roles = Roles.of(first, choice)
        needed = list(dict.fromkeys([*roles.features, roles.label, *roles.of_rows.columns]))
        yield concatenated(first, sources[1:], needed, options, seed), roles


def read_dataset(
    table: Table, roles: Roles, on_disk: ExitStack | None = None, as_typed: bool = False
) -> Dataset:
    """Read every row. Unless `as_typed`, a large file's numbers are kept as floats and not as text."""
    store = BatchStore(roles, on_disk)
    store.require_room(table)
    as_floats = table.size >= limits.SIZES.large_file and not as_typed
    quantities = [name for name in roles.features if name not in roles.categorical | roles.text]
    batches = table.read(table.plain_numbers(quantities) if as_floats else ())
    for batch in prefetch(batches) if on_disk else batches:
        store.add(replace(batch, cells=batch.cells[[roles.label]]) if table.sparse and as_floats else batch)
        if table.free_form:
            store.watch(batch, roles.label)
    store.remove_remarks(table.origin)
    if roles.of_rows.weight:
        store.remove_weightless(roles.of_rows.weight, table.origin)
    classes = find_classes(store.labels, roles.label, table.origin, roles.label_as_typed)
    table.report(
        store.rows, f" Label: {quoted([roles.label])}, with {count(len(classes), 'class', 'classes')}."
    )
    return Dataset.of(table, roles, classes, store, rules_for(classes, roles.label_as_typed))
