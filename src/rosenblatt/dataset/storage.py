"""Keeping a table's batches of cells, in memory or on disk."""

from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing
from typing import NamedTuple

import numpy as np
import polars as pl

from rosenblatt.base.arrays import Array, Csr
from rosenblatt.base.spool import Spool
from rosenblatt.dataset.memory import require_memory
from rosenblatt.dataset.remarks import RemarkFinder
from rosenblatt.dataset.roles import Roles
from rosenblatt.dataset.row_roles import WEIGHT, row_weights
from rosenblatt.features.labels import count_labels
from rosenblatt.features.marks import settle_marks
from rosenblatt.features.schema import Label
from rosenblatt.read.table import Batch, Origin, SkippedLines, Table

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
        self._finders: dict[int, RemarkFinder] = {}  # by the id of each file's origin
        self._removed_lines: dict[int, list[int]] = {}

    def __iter__(self) -> Iterator[Batch]:
        for batch in self.batches:
            lines = self._removed_lines.get(id(batch.origin))
            kept = batch.take(np.flatnonzero(~np.isin(batch.lines, lines))) if lines else batch
            if len(kept):
                yield kept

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

    def watch(self, batch: Batch, label: str) -> None:
        """Look for totals and footnotes in the latest batch, given with all the columns of its file."""
        if id(batch.origin) not in self._finders:
            self._finders[id(batch.origin)] = RemarkFinder(batch, label)
        self._finders[id(batch.origin)].watch(batch, self.labels)

    def remove_remarks(self, origin: Origin, is_class: Callable[[Label], bool] = lambda label: False) -> None:
        """Take out the totals and footnotes, with a warning. `is_class` knows a trained model's classes."""
        ordinary = {label for label, times in self.labels.items() if times > 1 or is_class(label)}
        for key, finder in self._finders.items():
            remarks, skipped, source = finder.remarks(ordinary, self.batches), SkippedLines(), finder.origin
            for line, (kind, row) in remarks.items():
                skipped.add(kind, line, row.cells)
                if row.label is not None:
                    del self.labels[row.label]
            self._removed_lines[key], self.rows = list(remarks), self.rows - len(remarks)
            prefix = "" if source.name == origin.name else f"{source.name}: "
            origin.notes.extend([prefix + sentence for sentence in skipped.sentences(source.unit)])
        self._finders.clear()

    def remove_weightless(self, column: str, origin: Origin) -> None:
        """Take out the rows of weight 0, as if the file lacked them."""
        settle_marks(self, {column: WEIGHT})
        removed = 0
        for batch in self:
            labelled = batch.take(np.flatnonzero(batch.cells[self.roles.label].is_not_null()))
            weightless = labelled.take(np.flatnonzero(row_weights(labelled, column) == 0))
            self.labels -= Counter(weightless.cells[self.roles.label])
            self._removed_lines.setdefault(id(batch.origin), []).extend(weightless.lines.tolist())
            removed += len(weightless)
        self.rows -= removed
        if removed and not self.labels:
            raise origin.error("every weight is 0.", column=column)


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
