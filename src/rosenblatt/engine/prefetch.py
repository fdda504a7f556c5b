"""A use for the second core when there is one neuron: it collects the sparse rows that come next.

In random order they cost as much to fetch as to learn from. Side by side on a tray, they are the same rows
in the same order, so the result does not change. Dense rows gain nothing, since fetching is all their cost.
"""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from itertools import cycle

import numpy as np

from rosenblatt.base.arrays import Array, Matrix
from rosenblatt.engine.perceptron import Rows, gather, read_only, rows_of

# A tray stays in the cache that the cores share, and data with fewer entries than this is there already.
TRAY_ENTRIES, MIN_ENTRIES = 400_000, 4_000_000


def pays(X: Matrix, steps: int) -> bool:
    return not isinstance(X, np.ndarray) and X.nnz * min(1, steps / X.shape[0]) >= MIN_ENTRIES


def trays(X: Matrix, labels: Array, order: Array) -> Iterator[tuple[Rows, Array]]:
    """The rows in `order` with their labels, a tray at a time. Each is good until the next is asked for."""
    room = max(TRAY_ENTRIES, int(np.diff(X.indptr).max()))

    def fill(tray: Rows, start: int) -> tuple[Rows, Array]:
        taken = np.empty(room // 8, labels.dtype)
        count = gather(rows_of(X), labels, order[start:], tray, taken)
        return tuple(map(read_only, tray)), taken[:count]

    in_turn = cycle([tuple(np.zeros(room, part.dtype) for part in rows_of(X)) for _ in range(2)])
    with ThreadPoolExecutor(1) as pool:
        filled, start = fill(next(in_turn), 0), 0
        while (start := start + len(filled[1])) < len(order):
            filling = pool.submit(fill, next(in_turn), start)
            yield filled
            filled = filling.result()
        yield filled
