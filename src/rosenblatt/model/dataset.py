"""A table read for learning: its label, its other columns, and its labelled rows."""

import warnings
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import compress
from typing import Self

import numpy as np
import polars as pl

from rosenblatt.engine.values import Array
from rosenblatt.model.memory import require_memory
from rosenblatt.tables.cells import numbers_or_truths
from rosenblatt.tables.kinds import LEADING_ZERO, Sample
from rosenblatt.tables.labels import Label, LabelReader, count_labels, find_classes
from rosenblatt.tables.table import Batch, Table
from rosenblatt.text import count, quoted

# The encoder learns from at most this many rows, and fewer if they are wide.
SAMPLE_ROWS, SAMPLE_CELLS = 100_000, 4_000_000
# Parsing numbers as they are read saves time and memory only above this size.
LARGE_FILE = 4 << 20
# What encoding and training will take at the least, beside the cells.
BYTES_A_FEATURE, BYTES_A_ROW = 4, 40

Columns = Sequence[str | int]


@dataclass
class Voice:
    """Where notes and progress go. Warnings are the notes that even a Python caller must not miss."""

    note: Callable[[str], None] = lambda text: None
    progress: Callable[[str, int], None] = lambda stage, rows: None
    warn: Callable[[str], None] = warnings.warn

    def reading(self, table: Table, numeric: set[str]) -> Iterator[Batch]:
        """The table's batches, with progress shown."""
        total = 0
        for whole in table.batches(numeric):
            for batch in whole.pieces():
                total += len(batch)
                self.progress("Reading", len(batch))
                yield batch
        if not total:
            raise table.origin.error("it has a header but no rows.")


@dataclass(frozen=True)
class Roles:
    label: str
    features: list[str]
    chosen: bool  # whether the user named the features

    @classmethod
    def of(cls, table: Table, label: str | int | None, features: Columns, drop: Columns) -> Self:
        if table.sparse and (features or drop):
            raise table.origin.error("a libsvm file has no named columns for --features or --drop.")
        dropped = set(table.find_all(drop))
        name = table.columns[-1] if label is None else table.find(label)
        if label is None and name in dropped:
            raise table.origin.error(
                f"{quoted([name])} is the label by default. To drop it, give another --label."
            )
        wanted = table.find_all(features)
        if name in wanted:
            raise table.origin.error(f"{quoted([name])} is the label, so it cannot be a feature too.")
        others = [column for column in wanted or table.columns if column != name and column not in dropped]
        if not others and not table.sparse:
            found = f"there is only the label {quoted([name])}, and no column to learn from."
            raise table.origin.error(f"{found} If the columns were split wrongly, give --delimiter.")
        return cls(name, others, bool(wanted))

    def numeric(self, table: Table) -> set[str]:
        """The features that start with nothing but plain numbers."""
        if table.head is None or table.origin.decimal != "." or table.size < LARGE_FILE:
            return set()
        head = table.head().cells
        cells = pl.concat([head[name] for name in self.features])  # one pass, however many columns
        shape = len(self.features), len(head)
        plain = cells.cast(pl.Float64, strict=False).is_not_null() & ~cells.str.contains(LEADING_ZERO)
        found = plain.to_numpy().reshape(shape).sum(axis=1)
        filled = cells.is_not_null().to_numpy().reshape(shape).sum(axis=1)
        return set(compress(self.features, (found == filled) & (filled > 0)))


@dataclass
class Dataset:
    table: Table
    roles: Roles
    classes: list[Label]
    batches: list[Batch]
    labels: Array  # of all the batches, one after another
    rows_read: int

    @classmethod
    def read(cls, table: Table, roles: Roles, voice: Voice, as_typed: bool = False) -> Self:
        batches, counts, still_needed = [], count_labels([], roles.label), 0
        for batch in voice.reading(table, set() if as_typed else roles.numeric(table)):
            count_labels([batch], roles.label, counts)
            if table.sparse and table.size >= LARGE_FILE and not as_typed:  # the text is no longer needed
                batch = replace(batch, cells=batch.cells.select(roles.label))
            batches.append(batch)
            values = batch.matrix.size if table.sparse else len(batch) * len(roles.features)
            still_needed += BYTES_A_FEATURE * values + BYTES_A_ROW * len(batch)
            require_memory(still_needed, table.origin)
        classes = find_classes(counts, roles.label, table.origin)
        reader = LabelReader(classes)
        labels = np.concatenate([reader.read(batch, roles.label) for batch in batches])
        dataset = cls(table, roles, classes, batches, labels, len(labels))
        tell_what_was_read(table, len(labels), roles, classes, voice)
        for note in reader.notes(table.origin):
            voice.warn(note)
        dataset.keep(np.flatnonzero(labels >= 0))
        return dataset

    @property
    def lines(self) -> Array:
        return np.concatenate([batch.lines for batch in self.batches])

    def take(self, rows: Array) -> list[Batch]:
        """The rows with these rising numbers."""
        starts = np.cumsum([0, *map(len, self.batches)])
        parts = np.split(rows, np.searchsorted(rows, starts[1:-1]))
        return [
            batch.take(part - start)
            for batch, part, start in zip(self.batches, parts, starts, strict=False)
            if len(part)
        ]

    def keep(self, rows: Array) -> None:
        self.batches, self.labels = self.take(rows), self.labels[rows]

    def sample(self, rows: Array, random: np.random.Generator) -> Sample:
        """A bounded, even choice among these rows."""
        if not self.table.sparse and len(rows) > (most := sample_size(self.table)):
            chosen = np.sort(random.choice(rows, most, replace=False))
            rows = np.union1d(chosen, self._rare_rows(rows, chosen))
        return Sample(self.take(rows), self.labels[rows])

    def _rare_rows(self, rows: Array, chosen: Array) -> Array:
        """For each column that only looks constant in the chosen rows, some rows in which it differs."""
        found = [rows[:0]]
        for name in self.roles.features:
            cells = pl.concat(
                [batch.cells[name].to_frame() for batch in self.batches], how="vertical_relaxed"
            )[name]
            first = cells[int(chosen[0])]
            if cells[chosen[:20]].eq_missing(first).all() and cells[chosen].eq_missing(first).all():
                found.append(rows[cells.ne_missing(first).to_numpy()[rows]][:3])
        return np.concatenate(found)


def raw_numbers(batch: Batch, names: Sequence[str]) -> Array:
    """The columns as they are, for the textbook neuron, which has no way to fill a gap."""
    columns = [numbers_or_truths(batch, name).to_numpy() for name in names]
    for name, values in zip(names, columns, strict=True):
        if not (finite := np.isfinite(values)).all():
            cause = "{} is not a finite number. --model neuron fills in nothing; the default does."
            raise batch.error(cause, name, pl.Series(~finite))
    return np.column_stack(columns)


def rows_by_class(labels: Array) -> list[Array]:
    by_class = np.argsort(labels.astype(np.int16), kind="stable")
    return np.split(by_class, np.cumsum(np.bincount(labels))[:-1])


def sample_size(table: Table) -> int:
    return int(np.clip(SAMPLE_CELLS // len(table.columns), 1000, SAMPLE_ROWS))


def tell_what_was_read(table: Table, rows: int, roles: Roles, classes: list[Label], voice: Voice) -> None:
    label = f"Label: {quoted([roles.label])}, with {count(len(classes), 'class', 'classes')}."
    for note in [f"{what_was_read(table, rows)} {label}", *table.origin.notes]:
        voice.note(note)


def what_was_read(table: Table, rows: int) -> str:
    form = (
        table.form
        + ("" if table.named else ", no header")
        + (", decimal commas" if table.origin.decimal == "," else "")
    )
    return f"Read {count(rows, 'row')} from {table.origin.name} ({form})."
