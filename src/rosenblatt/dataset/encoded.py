"""Encoded rows, in a list or on disk."""

import math
from array import array
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import cycle
from typing import Self

import numpy as np

from rosenblatt.base import limits
from rosenblatt.base.arrays import Array, Block, Matrix, stack
from rosenblatt.base.prefetch import prefetch
from rosenblatt.base.spool import Spool

ROW_BYTES = 12  # for a row's label and its position in the order


class EncodedRows:
    """The `Batches` that a model learns from. On disk, blocks are small, so that a buffer can mix many."""

    def __init__(self, store: list[Block] | Spool[Block], most_rows: int = 0) -> None:
        """Given `most_rows`, dense rows in memory go straight into one matrix."""
        self.most_rows = most_rows if isinstance(store, list) else 0
        self._matrix: Array | None = None
        self.store, self.sizes, self.heights = store, limits.SIZES, array("q")

    @classmethod
    def of(cls, block: Block) -> Self:
        """Rows that are in memory already."""
        blocks = cls([])
        blocks.add(block, np.arange(len(block.labels)))
        return blocks

    def __len__(self) -> int:
        return sum(self.heights)

    @property
    def fit_in_memory(self) -> bool:
        """Whether they take no more memory than the two buffers that streaming would."""
        return isinstance(self.store, list) or len(self.store) <= 2 * self.sizes.blocks_in_buffer

    def add(self, block: Block, rows: Array) -> None:
        """Append these rows of the block."""
        if not len(rows):
            return
        X = block.X
        if self.most_rows and isinstance(X, np.ndarray):
            if self._matrix is None:
                self._matrix = np.empty((self.most_rows, X.shape[1]), X.dtype)
            # Under its default mode, `take` would copy the rows through a buffer.
            X = X.take(rows, axis=0, out=self._matrix[len(self) :][: len(rows)], mode="clip")
            block, rows = block._replace(X=None).take(rows)._replace(X=X), np.arange(len(rows))
        # A sparse entry has an index beside its value, and is held twice while a buffer is put together.
        row_bytes = ROW_BYTES + X.size / X.shape[0] * (4 if isinstance(X, np.ndarray) else 16)
        count = 1 if isinstance(self.store, list) else 1 + int(len(rows) * row_bytes / self.sizes.block_bytes)
        for part in filter(len, np.array_split(rows, count)):
            self.store.append(block.take(part))
            self.heights.append(len(part))

    def whole(self) -> Block:
        return self._whole

    @cached_property
    def _whole(self) -> Block:
        if self._matrix is not None:
            return Block.concatenated(list(self.store), self._matrix[: len(self)])
        return self._join(range(len(self.store)))

    def mixed(self, random: np.random.Generator) -> Iterator[Block]:
        """Every row once, in buffers that each take a random block from every part of the file.

        So even in a file sorted by class, each buffer has the classes in about their true shares.
        The next buffer is read while the caller learns from this one.
        """
        return prefetch(self._buffers(random))

    def _buffers(self, random: np.random.Generator) -> Iterator[Block]:
        blocks = len(self.heights)
        buffers = math.ceil(blocks / self.sizes.blocks_in_buffer)
        strata = np.arange(math.ceil(blocks / buffers) * buffers).reshape(-1, buffers)
        most_rows = len(strata) * max(self.heights)
        spaces = cycle(self._space(most_rows) for _ in range(2))  # reused, since fresh memory is slow
        for indices in random.permuted(strata, axis=1).T:
            yield self._join(indices[indices < blocks].tolist(), next(spaces))

    def _space(self, rows: int) -> Array | None:
        """Space for so many dense rows. What is never written takes no memory."""
        X = self.store[0].X
        return np.empty((rows, X.shape[1]), X.dtype) if isinstance(X, np.ndarray) else None

    def sample(self, seed: int) -> Block:
        """All the rows, or else one buffer of them."""
        return self.whole() if self.fit_in_memory else next(self._buffers(np.random.default_rng(seed)))

    def in_order(self, at_once: int = 32) -> Iterator[Block]:
        if self.fit_in_memory:
            return iter([self.whole()] if self.heights else [])
        indices = range(len(self.store))
        return prefetch(self._join(indices[start : start + at_once]) for start in indices[::at_once])

    def _join(self, indices: Sequence[int], space: Array | None = None) -> Block:
        rest = []

        def matrices() -> Iterator[Matrix]:
            for index in indices:
                # A list is emptied on the way, so that no row is in memory twice.
                block = self.store.pop(0) if isinstance(self.store, list) else self.store[index]
                rest.append(block._replace(X=None))
                yield block.X

        X = stack(matrices(), sum(self.heights[index] for index in indices), space)
        return Block.concatenated(rest, X)
