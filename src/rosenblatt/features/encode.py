"""From a batch of cells to a matrix of features."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import polars as pl

from rosenblatt.base.arrays import Array, Matrix
from rosenblatt.base.errors import InputError
from rosenblatt.base.reporter import option, warn
from rosenblatt.features.cells import category_keys, gap_words, loose_keys, quantities, refuse_infinite
from rosenblatt.features.changes import ColumnChanges, describe
from rosenblatt.features.columns import Category, Date, FreeText, Indexed, Number
from rosenblatt.features.encoder import Encoder
from rosenblatt.features.row import FARTHEST
from rosenblatt.features.term_counts import CutTexts, TermCounter
from rosenblatt.features.values import Notation
from rosenblatt.read.table import Batch, Origin

MAX_WARNINGS = 20


class Entries(NamedTuple):
    """Some of a column's features: the value at each (row, place)."""

    rows: Array | slice
    places: Array | int
    values: Array | float = 1.0


class BatchEncoder:
    """Encodes the batches of one table, and notices where they differ from the training data."""

    def __init__(
        self, encoder: Encoder, notations: Mapping[str, Notation], sources: Sequence[str] = (),
        cut: Mapping[str, CutTexts] = {},
    ) -> None:  # fmt: skip
        """`sources` are the table's names for the encoder's columns, if they differ."""
        self.encoder, self.notations = encoder, notations
        self.sources = sources or [column.name for column in encoder.columns]
        self.changes = [ColumnChanges(column) for column in encoder.columns]
        self.counters = {
            column.name: TermCounter(column, cut.get(column.name))
            for column in encoder.columns
            if isinstance(column, FreeText)
        }

    def __call__(self, batch: Batch) -> Matrix:
        encoder = self.encoder
        for changes in self.changes:
            changes.rows += len(batch)
        if encoder.raw:
            return np.column_stack(
                [self._raw(batch, *pair) for pair in zip(self.sources, self.changes, strict=True)]
            )
        entries = (
            Entries(rows, start + places, values)
            for source, changes, start in zip(self.sources, self.changes, encoder.starts, strict=False)
            for rows, places, values in self._entries(batch, source, changes)
        )
        if not encoder.sparse:
            # Columns are written whole, which is faster into the transpose.
            transposed = np.zeros((encoder.starts[-1], len(batch)), np.float32)
            for rows, places, values in entries:
                transposed[places, rows] = values
            return np.ascontiguousarray(transposed.T)
        import scipy.sparse

        every = np.arange(len(batch), dtype=np.int32)
        parts = (np.broadcast_arrays(every[rows], places, values) for rows, places, values in entries)
        rows, places, values = map(np.concatenate, zip(*parts, strict=True))
        where, shape = (rows, places.astype(np.int32)), (len(batch), encoder.starts[-1])
        return scipy.sparse.csr_array((values.astype(np.float32), where), shape=shape)

    def report(self, new_table: bool = False) -> None:
        """Warn of what the model could not use, or had not seen the like of."""
        sentences = describe(self.changes, new_table)
        for sentence in sentences[:MAX_WARNINGS]:
            warn(sentence)
        if len(sentences) > MAX_WARNINGS:
            warn(f"There are {len(sentences) - MAX_WARNINGS:,} more warnings like these.")

    def nothing_readable(self, origin: Origin) -> InputError:
        causes = "; ".join(changes.why_unusable() for changes in self.changes[:3])
        return origin.error(f"the model can read nothing in any row: {causes}.")

    def with_ranges(self, widen: bool = False) -> Encoder:
        """The encoder, with the range that each column of quantities has shown.

        With `widen`, that takes in the range that it had, and one that was not known stays so.
        """
        columns = [seen.with_range(widen) for seen in self.changes]
        return replace(self.encoder, columns=columns)

    def _entries(self, batch: Batch, source: str, changes: ColumnChanges) -> list[Entries]:
        match column := changes.column:
            case Number():
                return _quantity(column, self.notations[column.name], batch, source, changes)
            case Category():
                return [_category(column, self.notations[column.name], batch, source, changes)]
            case FreeText():
                return [_text(self.counters[column.name], batch, source, changes)]
            case Indexed():
                return [_indexed(column, batch, changes)]

    def _raw(self, batch: Batch, source: str, changes: ColumnChanges) -> Array:
        """A column as it is, for the textbook neuron, which has no way to fill a gap."""
        values = quantities(batch, source, self.notations[changes.column.name])
        if not (finite := np.isfinite(values)).all():
            advice = f"{option('model', 'neuron')} fills in nothing; the default does."
            raise batch.error(f"{{}} is not a finite number. {advice}", source, pl.Series(~finite))
        changes.add_quantities(batch, source, values)
        changes.filled = changes.known = changes.known + len(batch)
        return values


def _one_hot(keys: pl.Series, known: pl.Series) -> tuple[Array, Array]:
    """The rows whose key is known, and the place of each one's key."""
    places = keys.replace_strict(
        known, pl.int_range(len(known), eager=True), default=-1, return_dtype=pl.Int32
    )
    rows = np.flatnonzero(places >= 0)
    return rows, places.to_numpy()[rows]


def _quantity(
    column: Number, notation: Notation, batch: Batch, source: str, changes: ColumnChanges
) -> list[Entries]:
    values = quantities(batch, source, notation)
    ends, shift = changes.add_quantities(batch, source, values), column.center / column.scale
    with np.errstate(over="ignore"):
        scaled = values / column.scale
        scaled -= shift
    entries, empty, unknown = [], 0, 0
    if not all(abs(end / column.scale - shift) < FARTHEST for end in ends):  # NaN comes this way too
        refuse_infinite(values, batch, source)
        scaled, gaps = np.nan_to_num(scaled).clip(-FARTHEST, FARTHEST), np.flatnonzero(np.isnan(values))
        words = gap_words(batch.cells[source][gaps])
        rows, places = _one_hot(words, pl.Series(column.flags, dtype=pl.String))
        entries.append(Entries(gaps[rows], 1 + places))
        unreadable = np.flatnonzero(~words.is_in(["", *column.flags]))
        changes.unknown.add(batch, gaps[unreadable], words[unreadable])
        empty, unknown = int((words == "").sum()), len(unreadable)
    changes.filled += len(batch) - empty
    changes.known += len(batch) - empty - unknown
    if isinstance(column, Date) and column.weekly:
        rows = np.flatnonzero(~np.isnan(values))
        entries.append(Entries(rows, 1 + len(column.flags) + np.floor(values[rows]).astype(np.int64) % 7))
    return [Entries(slice(None), 0, scaled), *entries]


def _category(
    column: Category, notation: Notation, batch: Batch, source: str, changes: ColumnChanges
) -> Entries:
    keys, known = category_keys(batch, source), pl.Series(column.values, dtype=pl.String)
    if len(unseen := keys.filter(~keys.is_in(known.implode())).unique()):
        spellings = dict(zip(loose_keys(known, notation), known, strict=True))
        respelt = loose_keys(unseen, notation).replace_strict(
            spellings, default=unseen, return_dtype=pl.String
        )
        keys = keys.replace(unseen, respelt)
    rows, places = _one_hot(keys, known)
    unknown = (keys != "").to_numpy().copy()
    changes.filled += int(unknown.sum())
    changes.known += int(unknown[rows].sum())
    unknown[rows] = False
    if unknown.any():
        cells = batch.cells[source]
        shown = cells if cells.dtype == pl.String else keys  # a code that was parsed as 7.0 was typed as 7
        changes.unknown.add(batch, np.flatnonzero(unknown), shown.filter(unknown))
    return Entries(rows, places)


def _text(counter: TermCounter, batch: Batch, source: str, changes: ColumnChanges) -> Entries:
    found = counter(batch.cells[source]).tocoo()
    rows, places, counts = found.row, found.col, found.data
    values = (1 + np.log(counts, dtype=np.float64)) * counter.idf[places]
    lengths = np.sqrt(np.bincount(rows, values**2))
    changes.filled += batch.cells[source].count()
    changes.known += int(np.count_nonzero(lengths))
    return Entries(rows, places, values / lengths[rows])


def _indexed(column: Indexed, batch: Batch, changes: ColumnChanges) -> Entries:
    (centers, scales), matrix = column.units(), batch.matrix
    indices = pl.Series(matrix.indices.astype(np.int64, copy=False))
    kept, places = _one_hot(indices, pl.Series(column.indices))
    rows = np.repeat(np.arange(len(batch)), np.diff(matrix.indptr))
    unseen = np.delete(np.arange(len(indices)), kept) if len(kept) < len(indices) else kept[:0]
    unseen = unseen[matrix.data[unseen] != 0]
    changes.unknown.add(batch, rows[unseen], indices[unseen])
    changes.filled += len(batch)
    changes.known += len(batch) - len(np.setdiff1d(rows[unseen], rows[kept]) if len(unseen) else ())
    rows, values = rows[kept], matrix.data[kept]
    if centers.any():
        full = np.zeros((len(batch), len(centers)))
        full[rows, places] = values
        rows, places = (grid.ravel() for grid in np.indices(full.shape))
        values = (full - centers).ravel()
    return Entries(rows, places, (values / scales[places]).clip(-FARTHEST, FARTHEST))
