"""Batches of cells on disk. Writing them is much of the cost of streaming, so numbers are kept short."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import polars as pl

from rosenblatt.base.arrays import Array, Csr
from rosenblatt.base.spool import Spool
from rosenblatt.read.table import Batch, Origin

MAX_DECIMALS = 7  # float32 holds about so many digits


class Digits(NamedTuple):
    """Numbers without their decimal point, in half the room: 1.25 is 125, with a divisor of 100."""

    digits: Array
    divisor: float

    def numbers(self) -> Array:
        return np.asarray(np.divide(self.digits, self.divisor, dtype=np.float64))


Stored = Digits | Array | pl.Series


class BatchSpool:
    """A list of batches on disk. Every cell comes back exactly as it went in."""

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
