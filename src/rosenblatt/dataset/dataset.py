"""`Dataset`: the labelled rows of a table, read once, in batches that wait in a list or on disk."""

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass, replace
from typing import NamedTuple, Self

import numpy as np
import polars as pl

from rosenblatt.base.arrays import Array
from rosenblatt.base.limits import Sizes
from rosenblatt.base.prefetch import prefetch
from rosenblatt.base.reporter import progress
from rosenblatt.base.text import count, quoted
from rosenblatt.dataset.memory import require_memory
from rosenblatt.dataset.roles import ColumnChoice, Roles
from rosenblatt.dataset.scratch import BatchSpool
from rosenblatt.dataset.several import joined
from rosenblatt.features.labels import THE_REST, LabelReader, count_labels, find_classes, pick_classes
from rosenblatt.features.schema import Label, OtherLabels
from rosenblatt.read.open import open_table, paths_among
from rosenblatt.read.options import Data, ReadOptions
from rosenblatt.read.table import Batch, Table

# Even numbers with many digits take this much of their size as text. Reading watches for the rest.
LEAST_MEMORY_PER_BYTE = 0.5
# What encoding and training will take at the least, beside the cells.
BYTES_A_FEATURE, BYTES_A_ROW = 4, 40


class Rows(NamedTuple):
    """A batch of labelled rows."""

    batch: Batch
    labels: Array  # class numbers
    numbers: Array  # the place of each among all the labelled rows, from 0

    def take(self, chosen: Array) -> "Rows":
        """The rows at which `chosen` is true."""
        return Rows(self.batch.take(np.flatnonzero(chosen)), self.labels[chosen], self.numbers[chosen])


@dataclass
class Dataset:
    table: Table
    roles: Roles
    classes: list[Label]
    batches: list[Batch] | BatchSpool
    class_sizes: Array
    rows_read: int  # those with no label too, but not those of a class that is left out
    text_bytes: int
    sizes: Sizes
    other_labels: OtherLabels = "unseen"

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
        return LabelReader(self.classes, self.other_labels)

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


def sources_of(data: Data) -> list[Data]:
    """A list of paths is several sources. Any other list is the rows of one."""
    several = isinstance(data, list | tuple) and 0 < len(data) == len(paths_among(data))
    return list(data) if several else [data]


@contextmanager
def open_sources(
    sources: Sequence[Data], choice: ColumnChoice, options: ReadOptions, seed: int = 0
) -> Iterator[tuple[Table, Roles]]:
    """One or more sources as one table, with the roles of its columns."""
    with open_table(sources[0], replace(options, expected=choice.names), seed) as first:
        roles = Roles.of(first, choice)
        yield joined(first, sources[1:], roles.features, roles.label, options, seed), roles


class Keeper:
    """Counts batches and keeps them: in a scratch file that lasts as long as `on_disk`, or else in memory."""

    def __init__(self, roles: Roles, on_disk: ExitStack | None) -> None:
        self.roles, self.in_memory = roles, on_disk is None
        self.batches = on_disk.enter_context(closing(BatchSpool())) if on_disk else list[Batch]()
        self.labels = Counter[Label]()
        self.rows = self.text_bytes = self.still_needed = 0

    def expect(self, table: Table) -> None:
        """Refuse at once a table that cannot fit."""
        if self.in_memory:
            require_memory(table.size * LEAST_MEMORY_PER_BYTE, table.origin)

    def add(self, batch: Batch) -> None:
        count_labels([batch], self.roles.label, self.labels)
        self.batches.append(batch)
        self.rows += len(batch)
        self.text_bytes += sum(
            int(cells.estimated_size()) for cells in batch.cells if cells.dtype == pl.String
        )
        if self.in_memory:
            values = len(batch) * len(self.roles.features) if batch.matrix is None else batch.matrix.size
            self.still_needed += BYTES_A_FEATURE * values + BYTES_A_ROW * len(batch)
            require_memory(self.still_needed, batch.origin)


def read_dataset(
    table: Table, roles: Roles, sizes: Sizes, on_disk: ExitStack | None = None, as_typed: bool = False
) -> Dataset:
    """Read every row. Unless `as_typed`, a large file's numbers are kept as floats and not as text."""
    keeper = Keeper(roles, on_disk)
    keeper.expect(table)
    as_floats = table.size >= sizes.large_file and not as_typed
    quantities = [name for name in roles.features if name not in roles.categorical]
    batches = table.read(table.plain_numbers(quantities) if as_floats else ())
    for batch in prefetch(batches) if on_disk else batches:
        keeper.add(replace(batch, cells=batch.cells[[roles.label]]) if table.sparse and as_floats else batch)
    classes = find_classes(keeper.labels, roles.label, table.origin)
    table.report(
        keeper.rows, f" Label: {quoted([roles.label])}, with {count(len(classes), 'class', 'classes')}."
    )
    class_sizes = np.array(list(classes.values()))
    return Dataset(
        table, roles, list(classes), keeper.batches, class_sizes, keeper.rows, keeper.text_bytes, sizes
    )
