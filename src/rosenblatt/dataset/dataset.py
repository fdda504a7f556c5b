"""`Dataset`: the labelled rows of a table, read once, in batches that wait in a list or on disk."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace
from typing import NamedTuple, Self

import numpy as np

from rosenblatt.base import limits
from rosenblatt.base.arrays import Array
from rosenblatt.base.prefetch import prefetch
from rosenblatt.base.reporter import progress
from rosenblatt.base.text import count, quoted
from rosenblatt.dataset.roles import ColumnChoice, Roles
from rosenblatt.dataset.storage import BatchStore
from rosenblatt.features.labels import THE_REST, LabelReader, find_classes, pick_classes, rules_for
from rosenblatt.features.schema import Label, LabelRules, OtherLabels
from rosenblatt.read.open import open_table
from rosenblatt.read.options import Data, ReadOptions
from rosenblatt.read.several import concatenated
from rosenblatt.read.table import Batch, Table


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

    def label_reader(self) -> LabelReader:
        return LabelReader(self.classes, self.other_labels, self.label_rules)

    def rows(self, stage: str, reader: LabelReader | None = None) -> Iterator[Rows]:
        """One pass over the labelled rows, shown as this stage of the progress."""
        reader, start = reader or self.label_reader(), 0
        for batch in self.batches:
            labels = reader.read(batch, self.roles.label)
            labelled = labels >= 0
            if labelled.any():
                yield Rows(batch, labels, start + np.cumsum(labelled) - 1).take(labelled)
            start += int(labelled.sum())
            progress(stage, len(batch))


@contextmanager
def open_sources(
    sources: Sequence[Data], choice: ColumnChoice, options: ReadOptions, seed: int = 0
) -> Iterator[tuple[Table, Roles]]:
    """One or more sources as one table, with the roles of its columns."""
    with open_table(sources[0], replace(options, expected=choice.names, label=choice.label), seed) as first:
        roles = Roles.of(first, choice)
        yield concatenated(first, sources[1:], [*roles.features, roles.label], options, seed), roles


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
    classes = find_classes(store.labels, roles.label, table.origin, roles.label_as_typed)
    table.report(
        store.rows, f" Label: {quoted([roles.label])}, with {count(len(classes), 'class', 'classes')}."
    )
    return Dataset.of(table, roles, classes, store, rules_for(classes, roles.label_as_typed))
