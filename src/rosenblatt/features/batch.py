"""`BatchEncoder`: from a batch of cells to a matrix of features."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import cast

import numpy as np

from rosenblatt.base.arrays import Matrix
from rosenblatt.base.errors import InputError
from rosenblatt.base.lazy import sparse
from rosenblatt.base.reporter import warn
from rosenblatt.base.text import quoted
from rosenblatt.base.values import Notation
from rosenblatt.features.columns import Column, Number
from rosenblatt.features.columns.base import Entries
from rosenblatt.features.drift import Drift
from rosenblatt.features.encoder import Encoder
from rosenblatt.features.term_counts import TokenizedTexts
from rosenblatt.read.table import Batch, Origin

MAX_WARNINGS = 20
FEW_ROWS = 10  # In so few rows, a column that often had missing values may well be empty by chance.


class BatchEncoder:
    """Encodes the batches of one table, and tallies where they differ from the training data."""

    def __init__(
        self, encoder: Encoder, notations: Mapping[str, Notation], sources: Sequence[str] = (),
        tokenized: Mapping[str, TokenizedTexts] = {},
    ) -> None:  # fmt: skip
        """`sources` are the table's names for the encoder's columns, if they differ."""
        self.encoder, self.notations, self.rows = encoder, notations, 0
        self.sources = sources or [column.name for column in encoder.columns]
        self.drifts = [Drift() for _ in encoder.columns]
        self.transforms = [
            column.transformer(notations[column.name], tokenized.get(column.name))
            for column in encoder.columns
        ]

    def __call__(self, batch: Batch) -> Matrix:
        self.rows += len(batch)
        if self.encoder.raw:
            return self._raw(batch)
        return self._sparse(batch) if self.encoder.sparse else self._dense(batch)

    def _entries(self, batch: Batch) -> Iterator[Entries]:
        columns = zip(self.transforms, self.sources, self.drifts, self.encoder.starts, strict=False)
        for transform, source, drift, start in columns:
            for rows, indices, values in transform(batch, source, drift):
                yield Entries(rows, start + indices, values)

    def _dense(self, batch: Batch) -> Matrix:
        # Columns are written whole, which is faster into the transpose.
        transposed = np.zeros((self.encoder.width, len(batch)), np.float32)
        for rows, indices, values in self._entries(batch):
            transposed[indices, rows] = values
        return np.ascontiguousarray(transposed.T)

    def _sparse(self, batch: Batch) -> Matrix:
        every_row = np.arange(len(batch), dtype=np.int32)
        parts = (np.broadcast_arrays(every_row[rows], *rest) for rows, *rest in self._entries(batch))
        rows, indices, values = map(np.concatenate, zip(*parts, strict=True))
        coordinates, shape = (rows, indices.astype(np.int32)), (len(batch), self.encoder.width)
        return sparse.csr_array((values.astype(np.float32), coordinates), shape=shape)

    def _raw(self, batch: Batch) -> Matrix:
        columns = zip(cast("list[Number]", self.encoder.columns), self.sources, self.drifts, strict=True)
        return np.column_stack(
            [one.raw_values(self.notations[one.name], batch, source, drift) for one, source, drift in columns]
        )

    def with_ranges(self, widen: bool = False) -> Encoder:
        """The encoder, with the range that each column has shown. `widen` takes in the range that it had."""
        return replace(self.encoder, columns=[one.with_range(drift, widen) for one, drift in self.tallies()])

    def tallies(self) -> Iterator[tuple[Column, Drift]]:
        return zip(self.encoder.columns, self.drifts, strict=True)

    def report(self, new_table: bool = False) -> None:
        """Warn of what the model could not use, or had not seen the like of."""
        sentences = self._empty_columns()
        for column, drift in self.tallies():
            name = quoted([column.name])
            sentences += [f"Column {name}: {text}." for text in column.drift_warnings(drift, new_table)]
        for sentence in sentences[:MAX_WARNINGS]:
            warn(sentence)
        if len(sentences) > MAX_WARNINGS:
            warn(f"There are {len(sentences) - MAX_WARNINGS:,} more warnings like these.")

    def _empty_columns(self) -> list[str]:
        empty = [
            column.name
            for column, drift in self.tallies()
            if not drift.filled and not (column.expects_missing() and self.rows < FEW_ROWS)
        ]
        if len(empty) > 1:
            return [f"Columns {quoted(empty, 20)}: they are empty, so the predictions do without them."]
        return [f"Column {quoted([name])}: it is empty, so the predictions do without it." for name in empty]

    def nothing_readable(self, origin: Origin) -> InputError:
        """The error for a table in which the model could use no cell."""
        causes = [
            column.why_unusable(drift) if drift.filled else f"{quoted([column.name])} is empty"
            for column, drift in self.tallies()
        ]
        return origin.error(f"the model can read nothing in any row: {'; '.join(causes[:3])}.")
