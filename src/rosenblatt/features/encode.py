"""From a batch of cells to a matrix of features."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import polars as pl

from rosenblatt.base.arrays import Array, Matrix
from rosenblatt.base.report import option, warn
from rosenblatt.base.text import count, quoted
from rosenblatt.features.cells import (
    category_keys,
    gap_words,
    loosely,
    numbers,
    numbers_or_truths,
    refuse_infinite,
)
from rosenblatt.features.columns import Category, Column, Date, FreeText, Indexed, Number
from rosenblatt.features.dates import days
from rosenblatt.features.encoder import Encoder
from rosenblatt.features.tokens import terms
from rosenblatt.read.table import Batch

# So that a wild value, in standard deviations, cannot overflow float32 when it is multiplied.
FARTHEST = 1e12
MAX_WORDS_KEPT = 1000


class Entries(NamedTuple):
    """Some of a column's features: the value at each (row, place)."""

    rows: Array | slice
    places: Array | int
    values: Array | float = 1.0


class BatchEncoder:
    """Encodes the batches of one table, and counts the cells that it could not read."""

    def __init__(self, encoder: Encoder, sources: Sequence[str] | None = None) -> None:
        """`sources` are the table's names for the encoder's columns, if they differ."""
        self.encoder = encoder
        self.sources = sources or [column.name for column in encoder.columns]
        self.unreadable: defaultdict[str, Counter[str]] = defaultdict(Counter)

    def __call__(self, batch: Batch) -> Matrix:
        encoder = self.encoder
        if encoder.raw:
            return _raw_numbers(batch, self.sources)
        entries = (
            Entries(rows, start + places, values)
            for column, source, start in zip(encoder.columns, self.sources, encoder.starts, strict=False)
            for rows, places, values in self._entries(column, batch, source)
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

    def report(self) -> None:
        """Warn of the cells that could not be read."""
        for name, words in list(self.unreadable.items())[:10]:
            commonest = quoted([word for word, _ in words.most_common(4)])
            cells = count(words.total(), "cell")
            warn(f"Column {quoted([name])}: {cells} could not be read and counted as missing ({commonest}).")

    def _entries(self, column: Column, batch: Batch, source: str) -> list[Entries]:
        match column:
            case Number():
                return self._number(column, batch, source)
            case Category():
                return [_category(column, batch, source)]
            case FreeText():
                return [_text(column, batch, source)]
            case Indexed():
                return [_indexed(column, batch)]

    def _number(self, column: Number, batch: Batch, source: str) -> list[Entries]:
        values = (days if isinstance(column, Date) else numbers)(batch, source).to_numpy()
        with np.errstate(over="ignore"):
            scaled = values / column.scale - column.center / column.scale
        entries = []
        if not max(scaled.max(), -scaled.min()) < FARTHEST:  # NaN comes this way too
            refuse_infinite(values, batch, source)
            scaled, gaps = np.nan_to_num(scaled).clip(-FARTHEST, FARTHEST), np.flatnonzero(np.isnan(values))
            words = gap_words(batch.cells[source][gaps])
            rows, places = _one_hot(words, pl.Series(column.flags, dtype=pl.String))
            entries.append(Entries(gaps[rows], 1 + places))
            self._count_unreadable(column.name, words.filter(~words.is_in(["", *column.flags])))
        if isinstance(column, Date) and column.weekly:
            rows = np.flatnonzero(~np.isnan(values))
            entries.append(Entries(rows, 1 + len(column.flags) + np.floor(values[rows]).astype(np.int64) % 7))
        return [Entries(slice(None), 0, scaled), *entries]

    def _count_unreadable(self, name: str, cells: pl.Series) -> None:
        if len(cells):
            words = self.unreadable[name]
            words.update(cells)
            for word, _ in words.most_common()[MAX_WORDS_KEPT:]:  # a long file has no end of them
                words["…"] += words.pop(word)


def _one_hot(keys: pl.Series, known: pl.Series) -> tuple[Array, Array]:
    """The rows whose key is known, and the place of each one's key."""
    places = keys.replace_strict(
        known, pl.int_range(len(known), eager=True), default=-1, return_dtype=pl.Int32
    )
    rows = np.flatnonzero(places >= 0)
    return rows, places.to_numpy()[rows]


def _category(column: Category, batch: Batch, source: str) -> Entries:
    keys, known = category_keys(batch, source), pl.Series(column.values, dtype=pl.String)
    spellings = dict(zip(loosely(known), known, strict=True))
    unseen = keys.filter(~keys.is_in(known.implode())).unique()
    respelt = loosely(unseen).replace_strict(spellings, default=unseen, return_dtype=pl.String)
    return Entries(*_one_hot(keys.replace(unseen, respelt), known))


def _text(column: FreeText, batch: Batch, source: str) -> Entries:
    vocabulary = pl.DataFrame({"term": column.terms, "idf": column.idf}).with_row_index("place")
    found = terms(batch.cells[source], column.by_characters).join(vocabulary, on="term")
    counted = found.group_by("row", "place").agg(pl.len(), pl.first("idf")).sort("row", "place")
    rows, places, counts, idf = (part.to_numpy() for part in counted)
    values = (1 + np.log(counts)) * idf
    return Entries(rows, places, values / np.sqrt(np.bincount(rows, values**2))[rows])


def _indexed(column: Indexed, batch: Batch) -> Entries:
    (centers, scales), matrix = column.units(), batch.matrix
    kept, places = _one_hot(pl.Series(matrix.indices.astype(np.int64, copy=False)), pl.Series(column.indices))
    rows, values = np.repeat(np.arange(len(batch)), np.diff(matrix.indptr))[kept], matrix.data[kept]
    if centers.any():
        full = np.zeros((len(batch), len(centers)))
        full[rows, places] = values
        rows, places = (grid.ravel() for grid in np.indices(full.shape))
        values = (full - centers).ravel()
    return Entries(rows, places, (values / scales[places]).clip(-FARTHEST, FARTHEST))


def _raw_numbers(batch: Batch, names: Sequence[str]) -> Array:
    """The columns as they are, for the textbook neuron, which has no way to fill a gap."""
    columns = [numbers_or_truths(batch, name).to_numpy() for name in names]
    for name, values in zip(names, columns, strict=True):
        if not (finite := np.isfinite(values)).all():
            cause = (
                f"{{}} is not a finite number. "
                f"{option('model', 'neuron')} fills in nothing; the default does."
            )
            raise batch.error(cause, name, pl.Series(~finite))
    return np.column_stack(columns)
