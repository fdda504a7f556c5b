"""Keeping a table's batches of cells, in memory or on disk."""

from collections import Counter
from collections.abc import Iterator
from contextlib import ExitStack, closing
from typing import NamedTuple

import numpy as np
import polars as pl

from rosenblatt.base.arrays import Array, Csr
from rosenblatt.base.spool import Spool
from rosenblatt.dataset.memory import require_memory
from rosenblatt.dataset.roles import Roles
from rosenblatt.features.labels import count_labels
from rosenblatt.features.schema import Label
from rosenblatt.read.table import Batch, Origin, Table

# A table takes at least this share of its size in memory. Reading watches for the rest.
LEAST_MEMORY_PER_BYTE = 0.5
# What encoding and training will take at the least, beside the cells.
BYTES_A_FEATURE, BYTES_A_ROW = 4, 40
MAX_DECIMALS = 7  # float32 holds about so many digits


class BatchStore:
    """Counts batches and keeps them: in a scratch file that lasts as long as `on_disk`, or else in memory."""

    def __init__(self, roles: Roles, on_disk: ExitStack | None) -> None:
        self.roles, self.in_memory = roles, on_disk is None
        self.batches = on_disk.enter_context(closing(BatchSpool())) if on_disk else list[Batch]()
        self.labels = Counter[Label]()
        self.rows = self.text_bytes = self.still_needed = 0

    def require_room(self, table: Table) -> None:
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


class Digits(NamedTuple):
    """Numbers without their decimal point, in half the room: 1.25 is 125, with a divisor of 100."""

    digits: Array
    divisor: float

    def numbers(self) -> Array:
        return np.asarray(np.divide(self.digits, self.divisor, dtype=np.float64))


Stored = Digits | Array | pl.Series


class BatchSpool:
    """A list of batches on disk. Every cell comes back exactly as it went in.

    Writing them is much of the cost of streaming, so numbers are kept short.
    """

    def __init__(self) -> None:
        self.spool: Spool[tuple[dict[str, Stored], Array, Csr]] = Spool()
        self.origins: list[Origin] = []
        self.decimals: dict[str, int] = {}  # the most that each column has needed so far

    def append(self, batch: Batch) -> None:
        with np.errstate(over="ignore"):
            cells = {column.name: self._stored(column) for column in batch.cells}
        self.spool.append((cells, batch.lines, batch.matrix))
        self.origins.append(batch.origin)

    def __iter__(self) -> Iterator[Batch]:
        for (stored, lines, matrix), origin in zip(self.spool, self.origins, strict=True):
            cells = {name: one.numbers() if isinstance(one, Digits) else one for name, one in stored.items()}
            yield Batch(pl.DataFrame(cells), lines, origin, matrix)

    def close(self) -> None:
        self.spool.close()

    def _stored(self, column: pl.Series) -> Stored:
        if column.dtype != pl.Float64 or column.has_nulls():
            return column
        numbers = column.to_numpy()  # NumPy's arrays pickle faster than Polars' do
        while (decimals := self.decimals.get(column.name, 0)) <= MAX_DECIMALS:
            short = Digits(np.rint(numbers * 10.0**decimals).astype(np.float32), 10.0**decimals)
            if (short.numbers() == numbers).all():
                return short
            self.decimals[column.name] = decimals + 1
        return numbers
