"""Reading a row of a dense or CSR matrix in the loop, and prefetching the rows that come next."""

from typing import Any

import numpy as np

from rosenblatt.base.arrays import Array, Matrix
from rosenblatt.engine.jit import by_storage, inlined, prefetch

Rows = Any  # a dense matrix, or the (values, columns, row starts) of a CSR one

BYTES_AHEAD, MAX_ROWS_AHEAD = 8192, 32  # enough to keep the memory busy
CACHE_LINE = 64  # bytes


def rows_of(X: Matrix) -> Rows:
    """The matrix as the loop takes it."""
    if isinstance(X, np.ndarray):
        return read_only(X)
    return tuple(read_only(np.ascontiguousarray(part)) for part in (X.data, X.indices, X.indptr))


def read_only(array: Array) -> Array:
    """A read-only view. Some callers' arrays are read-only, and one compiled version should serve all."""
    view = array.view()
    view.setflags(write=False)
    return view


# The places at which row i is stored, and the (feature, value) at one of them.
# Indices are unsigned to spare Numba's check for negative ones.
span = by_storage(
    dense=lambda X, i: (np.uint64(0), np.uint64(X.shape[1])),
    sparse=lambda X, i: (np.uint64(X[2][i]), np.uint64(X[2][i + 1])),
)
entry = by_storage(
    dense=lambda X, i, place: (place, X[i, place]),
    sparse=lambda X, i, place: (np.uint64(X[1][place]), X[0][place]),
)


@inlined
def add_row(X: Rows, i: int, weights: Array, k: Any, factor: float) -> None:
    """w += factor · x"""
    factor = weights.dtype.type(factor)
    start, stop = span(X, i)
    for place in range(start, stop):
        j, x = entry(X, i, place)
        weights[k, j] += factor * x


def _dense_sum(X: Rows, i: int, weights: Array) -> Any:
    total = weights.dtype.type(0)
    for j in range(np.uint64(X.shape[1])):
        total += weights[0, j] * X[i, j]
    return total


def _sparse_sum(X: Rows, i: int, weights: Array) -> Any:
    """Two sums take turns, since each addition must wait for the one before it."""
    (place, stop), one = span(X, i), np.uint64(1)
    even = odd = weights.dtype.type(0)
    while place + one < stop:
        (j, x), (next_j, next_x) = entry(X, i, place), entry(X, i, place + one)
        even, odd = even + weights[0, j] * x, odd + weights[0, next_j] * next_x
        place += one + one
    if place < stop:
        j, x = entry(X, i, place)
        even += weights[0, j] * x
    return even + odd


lone_sum = by_storage(_dense_sum, _sparse_sum, sparse_options={"fastmath": {"contract"}})


def _weighted_sums(X: Rows, i: int, weights: Array, group: tuple[int, int] | None, sums: Array) -> None:
    """sums[k] = w_k · x. Several neurons are taken five at a time, to share the reading of the row."""
    start, stop = span(X, i)
    zero = weights.dtype.type(0)
    if group is None:
        sums[0] = lone_sum(X, i, weights)
        return
    first, last = group
    for k in range(first, last, 5):
        # A short last group repeats its last neuron, so that no sum depends on how neurons are grouped.
        a, b, c = np.uint64(k), np.uint64(min(k + 1, last - 1)), np.uint64(min(k + 2, last - 1))
        d, e = np.uint64(min(k + 3, last - 1)), np.uint64(min(k + 4, last - 1))
        sum_a = sum_b = sum_c = sum_d = sum_e = zero
        for place in range(start, stop):
            j, x = entry(X, i, place)
            sum_a += weights[a, j] * x
            sum_b += weights[b, j] * x
            sum_c += weights[c, j] * x
            sum_d += weights[d, j] * x
            sum_e += weights[e, j] * x
        sums[a], sums[b], sums[c], sums[d], sums[e] = sum_a, sum_b, sum_c, sum_d, sum_e


# Sparse sums are not reordered, because vectorising them needs gather instructions, which are slower.
weighted_sums = by_storage(_weighted_sums, _weighted_sums, sparse_options={"fastmath": {"contract"}})


_bytes_stored = by_storage(
    dense=lambda X: X.size * X.itemsize,
    sparse=lambda X: len(X[0]) * (X[0].itemsize + X[1].itemsize),
)


@inlined
def rows_ahead(X: Rows, labels: Array) -> int:
    """How many steps before its turn a row should be fetched. Short rows pass quickly, so they need more."""
    return int(max(2, min(MAX_ROWS_AHEAD, BYTES_AHEAD * len(labels) // (1 + _bytes_stored(X)))))


@inlined
def prefetch_ahead(X: Rows, labels: Array, order: Array, step: int, ahead: int) -> None:
    """Start loading a later row from memory now, so that it is in the cache when its turn comes."""
    if step + 2 * ahead < len(order):
        soon, later = order[np.uint64(step + ahead)], order[np.uint64(step + 2 * ahead)]
        prefetch_row(X, soon, later)
        prefetch(labels, soon * labels.itemsize)


def _prefetch_dense(X: Rows, soon: int, later: int) -> None:
    prefetch_range(X, soon * X.shape[1], X.shape[1])


def _prefetch_sparse(X: Rows, soon: int, later: int) -> None:
    values, columns, starts = X
    prefetch(starts, later * starts.itemsize)
    start, count = starts[soon], starts[soon + 1] - starts[soon]
    prefetch_range(values, start, count)
    prefetch_range(columns, start, count)


prefetch_row = by_storage(_prefetch_dense, _prefetch_sparse)


@inlined
def prefetch_range(array: Array, start: int, count: int) -> None:
    """Prefetch `count` entries, up to a limit. The processor's own prefetcher takes over on a long row."""
    byte = start * array.itemsize
    last = byte + min(count * array.itemsize, BYTES_AHEAD // 2) - 1
    while byte < last:
        prefetch(array, byte)
        byte += CACHE_LINE
    prefetch(array, last)


def _prefetch_weights(X: Rows, i: int, weights: Array, first: int, last: int) -> None:
    """Start loading the weights that a sparse row will need. The weights of one feature are adjacent."""
    start, stop = span(X, i)
    for place in range(start, stop):
        feature, _ = entry(X, i, place)
        prefetch_range(weights, int(np.int64(feature)) * len(weights) + first, last - first)


prefetch_weights = by_storage(lambda X, i, weights, first, last: None, _prefetch_weights)
