"""Encoded rows on disk, in blocks small enough that a buffer can mix many parts of the file."""

from array import array
from collections.abc import Iterator, Sequence

import numpy as np

from rosenblatt.engine.values import Array, Matrix
from rosenblatt.tables.encode import stack
from rosenblatt.tables.spool import Spool

BLOCK_BYTES, BLOCKS_IN_BUFFER = 256 << 10, 384
# Labels, and the order in which rows are shown, take this much for each row.
ROW_BYTES = 12


class Blocks:
    def __init__(self) -> None:
        self._spool: Spool[tuple[Matrix, Array]] = Spool()
        self._heights = array("q")
        self._only_buffer: tuple[Matrix, Array] | None = None
        self.rows = 0

    def add(self, X: Matrix, labels: Array, rows: Array) -> None:
        """Append these rows of X."""
        if not len(rows):
            return
        # A sparse entry has an index beside its value, and is held twice while a buffer is put together.
        row_bytes = ROW_BYTES + X.size / len(labels) * (4 if isinstance(X, np.ndarray) else 16)
        for part in np.array_split(rows, min(len(rows), int(len(rows) * row_bytes / BLOCK_BYTES) + 1)):
            self._spool.append((X[part], labels[part]))
            self._heights.append(len(part))
        self.rows += len(rows)

    def mixed(self, random: np.random.Generator) -> Iterator[tuple[Matrix, Array]]:
        """Every row once, in buffers that each take a random block from every stretch of the file.

        So even in a file sorted by class, each buffer has the classes in about their true shares.
        """
        blocks = len(self._spool)
        buffers = -(-blocks // BLOCKS_IN_BUFFER)
        if buffers == 1:
            self._only_buffer = self._only_buffer or self._read(range(blocks))
            yield self._only_buffer
            return
        stretches = np.arange(-(-blocks // buffers) * buffers).reshape(-1, buffers)
        for places in random.permuted(stretches, axis=1).T:
            yield self._read(places[places < blocks].tolist())

    def in_order(self, at_once: int = 32) -> Iterator[tuple[Matrix, Array]]:
        places = range(len(self._spool))
        return (self._read(places[start : start + at_once]) for start in places[::at_once])

    def _read(self, places: Sequence[int]) -> tuple[Matrix, Array]:
        labels = []

        def matrices() -> Iterator[Matrix]:
            for place in places:
                X, its_labels = self._spool[place]
                labels.append(its_labels)
                yield X

        return stack(matrices(), sum(self._heights[place] for place in places)), np.concatenate(labels)

    def close(self) -> None:
        self._spool.close()
