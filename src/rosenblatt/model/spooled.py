"""A table too large for memory: parsed once onto disk, then gone through a batch at a time."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
import polars as pl

from rosenblatt.engine.values import Array
from rosenblatt.model.dataset import Roles, Voice, rows_by_class, sample_size, tell_what_was_read
from rosenblatt.model.plan import Plan
from rosenblatt.tables.encode import Encoder
from rosenblatt.tables.kinds import Sample, learn_indexed
from rosenblatt.tables.labels import Label, LabelReader, count_labels, find_classes
from rosenblatt.tables.spool import Spool
from rosenblatt.tables.table import Batch, Origin, Table

# Long texts fill the sample before its limit of rows is reached.
SAMPLE_BYTES = 40 << 20
# One value may be written in several ways, and gaps in several more, so two spellings prove no variety.
SPELLINGS = 6

Parsed = tuple[dict[str, Array | pl.Series], Array, Any]  # a batch's columns, lines and matrix


@dataclass
class SpooledDataset:
    table: Table
    roles: Roles
    plan: Plan
    classes: list[Label]
    spool: Spool[Parsed]
    origins: list[Origin]  # of each batch; these go on learning how their file writes numbers
    rows_read: int
    rows_labelled: int

    @classmethod
    def read(cls, table: Table, roles: Roles, plan: Plan, spool: Spool[Parsed], voice: Voice) -> Self:
        counts, origins, rows = count_labels([], roles.label), [], 0
        for batch in voice.reading(table, roles.numeric(table)):
            count_labels([batch], roles.label, counts)
            columns = [batch.cells[roles.label]] if table.sparse else batch.cells.get_columns()
            spool.append(
                ({column.name: _quick_to_pickle(column) for column in columns}, batch.lines, batch.matrix)
            )
            origins.append(batch.origin)
            rows += len(batch)
        classes = find_classes(counts, roles.label, table.origin)
        tell_what_was_read(table, rows, roles, classes, voice)
        return cls(table, roles, plan, classes, spool, origins, rows, sum(counts[name] for name in classes))

    @property
    def held_share(self) -> float:
        return self.plan.held_share(self.rows_labelled)

    def labelled(self, voice: Voice, stage: str, reader: LabelReader) -> Iterator[tuple[Batch, Array, Array]]:
        """Each batch, its class numbers, and which of its rows are held out: the same ones every time."""
        random, seen = np.random.default_rng(self.plan.seed), [0] * len(self.classes)
        for (cells, lines, matrix), origin in zip(self.spool, self.origins, strict=True):
            batch = Batch(pl.DataFrame(cells), lines, origin, matrix)
            labels = reader.read(batch, self.roles.label)
            batch, labels = batch.take(np.flatnonzero(labels >= 0)), labels[labels >= 0]
            held = np.zeros(len(labels), bool)
            for number, rows in enumerate(rows_by_class(labels) if self.held_share else ()):
                # Rounding down the running total keeps each class's share, and never takes its last row.
                due = int(self.held_share * (seen[number] + len(rows))) - int(self.held_share * seen[number])
                held[random.choice(rows, due, replace=False)] = True
                seen[number] += len(rows)
            if len(batch):
                yield batch, labels, held
            voice.progress(stage, len(lines))

    def learn_encoder(self, voice: Voice) -> Encoder:
        """From the training rows alone."""
        batches = self.labelled(voice, "Sampling", LabelReader(self.classes))
        if self.table.sparse:  # a sample would miss most of the rare features
            learnt = learn_indexed(batch.matrix[~held] for batch, _, held in batches)
            return Encoder.of({"features": learnt}, self.table.origin)
        return Encoder.learn(self._sample(batches), self.roles.features, self.roles.chosen)

    def _sample(self, batches: Iterator[tuple[Batch, Array, Array]]) -> Sample:
        """An even choice of training rows, and those that show that a column is not constant."""
        most = min(sample_size(self.table), SAMPLE_BYTES * self.rows_read / self.spool.size)
        chance = most / (self.rows_labelled * (1 - self.held_share))
        random = np.random.default_rng([self.plan.seed, 1])
        spellings: dict[str, set[Any]] = {name: set() for name in self.roles.features}
        piles: defaultdict[Any, _Pile] = defaultdict(_Pile)
        for batch, labels, held in batches:
            kept = np.flatnonzero(~held)
            chosen = np.union1d(kept[random.random(len(kept)) < chance], _novel_rows(batch, kept, spellings))
            if len(chosen):
                piles[_manner(batch)].add(batch.take(chosen), labels[chosen])
        parts = [pile.whole() for pile in piles.values()]
        pieces = [piece for batch, _ in parts for piece in batch.pieces()]
        return Sample(pieces, np.concatenate([labels for _, labels in parts]))


def _quick_to_pickle(column: pl.Series) -> Array | pl.Series:
    return column.to_numpy() if column.dtype == pl.Float64 and not column.has_nulls() else column


def _novel_rows(batch: Batch, rows: Array, spellings: dict[str, set[Any]]) -> Array:
    """Those that bring a new value to a column that has shown few. Other columns leave `spellings`."""
    novel = []
    for name, seen in list(spellings.items()):
        cells = batch.cells[name].gather(rows[:SPELLINGS])
        if cells.n_unique() < SPELLINGS:
            cells = batch.cells[name].gather(rows)
        for place in cells.arg_unique().head(SPELLINGS):
            if cells[place] not in seen:
                seen.add(cells[place])
                novel.append(place)
        if len(seen) >= SPELLINGS:
            del spellings[name]
    return rows[novel]


def _manner(batch: Batch) -> Any:
    """Batches can be joined only if they come from one file and were parsed alike."""
    return id(batch.origin), *batch.cells.dtypes


class _Pile:
    """Small batches, joined as they come, since each has a cost for every column however short it is."""

    def __init__(self) -> None:
        self.batches: list[Batch] = []
        self.labels: list[Array] = []

    def add(self, batch: Batch, labels: Array) -> None:
        if pl.String in batch.cells.dtypes:  # chosen cells would keep the whole batch's text alive
            batch = replace(batch, cells=pl.DataFrame.deserialize(batch.cells.serialize()))
        self.batches.append(batch)
        self.labels.append(labels)
        if len(self.batches) > 32:
            batch, labels = self.whole()
            self.batches, self.labels = [batch], [labels]

    def whole(self) -> tuple[Batch, Array]:
        cells = pl.concat([batch.cells for batch in self.batches], rechunk=True)
        lines = np.concatenate([batch.lines for batch in self.batches])
        return replace(self.batches[0], cells=cells, lines=lines), np.concatenate(self.labels)
