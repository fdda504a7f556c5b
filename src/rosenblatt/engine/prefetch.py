"""Gathering shuffled sparse rows on a second core, while the first learns from the ones before.

In random order they cost as much to fetch as to learn from. Side by side in a buffer, they are the same rows
in the same order, so the result does not change. Dense rows gain nothing, since fetching is all their cost.
"""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from itertools import cycle

import numpy as np

from rosenblatt.base.arrays import Array
from rosenblatt.engine.jit import Compiled
from rosenblatt.engine.perceptron import Examples
from rosenblatt.engine.rows import Rows, prefetch_ahead, read_only, span


def gathered(examples: Examples, order: Array, entries: int) -> Iterator[tuple[Examples, Array]]:
    """The rows in `order`, about so many entries at a time. Each batch lasts until the next is asked for."""
    X, labels, class_weights, row_weights = examples
    room = max(entries, int(np.diff(X[2]).max()))

    def fill(buffer: Rows, start: int) -> tuple[Examples, Array]:
        taken = np.empty(room // 8, labels.dtype)
        count = gather.machine_code(X, labels, order[start:], buffer, taken)
        weights = None if row_weights is None else row_weights[order[start : start + count]]
        batch = Examples(tuple(map(read_only, buffer)), taken, class_weights, weights)
        return batch, np.arange(count, dtype=np.uint32)

    buffers = cycle([tuple(np.zeros(room, part.dtype) for part in X) for _ in range(2)])
    with ThreadPoolExecutor(1) as pool:
        filled, start = fill(next(buffers), 0), 0
        while (start := start + len(filled[1])) < len(order):
            filling = pool.submit(fill, next(buffers), start)
            yield filled
            filled = filling.result()
        yield filled


@Compiled
def gather(X: Rows, labels: Array, order: Array, buffer: Rows, taken: Array) -> int:
    """Copy CSR rows, in `order`, into the buffer and their labels into `taken`. Returns how many fit."""
    values, columns, starts = buffer
    for step in range(min(len(order), len(taken))):
        prefetch_ahead(X, labels, order, step)
        start, stop = span(X, order[step])
        end = np.uint64(starts[step])
        if end + stop - start > len(values):
            return step
        for offset in range(stop - start):
            columns[end + offset], values[end + offset] = X[1][start + offset], X[0][start + offset]
        starts[step + 1], taken[step] = end + stop - start, labels[order[step]]
    return min(len(order), len(taken))
