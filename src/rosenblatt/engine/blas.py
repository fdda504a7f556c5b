"""Parallel matrix products whose result does not depend on the number of cores.

BLAS rounds differently for each number of threads. It is therefore limited to one thread, and our own
threads each take a strip of rows of a fixed size.
"""

import os
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import cache
from threading import Lock

import numpy as np
from threadpoolctl import ThreadpoolController

from rosenblatt.base.arrays import Array, Matrix

STRIP = 256  # rows

# Calls a function on each strip of the matrices' rows, and stacks the results.
InStrips = Callable[..., Array]


def row_slices(rows: int, size: int) -> list[slice]:
    return [slice(first, first + size) for first in range(0, rows, size)]


class _OneBlasThread:
    """Limits BLAS to one thread. That is process-wide, so the first caller sets it and the last lifts it."""

    def __init__(self) -> None:
        self.lock, self.callers, self.threads = Lock(), 0, 1

    def __enter__(self) -> int:
        with self.lock:
            if not self.callers:
                allowed = [library["num_threads"] for library in _blas().info()]
                # threadpoolctl cannot see every BLAS: Accelerate, on macOS, is one that it misses.
                self.threads = max(allowed, default=os.cpu_count() or 1)
                self.limit = _blas().limit(limits=1)
            self.callers += 1
            return self.threads

    def __exit__(self, *_: object) -> None:
        with self.lock:
            self.callers -= 1
            if not self.callers:
                self.limit.restore_original_limits()


one_blas_thread = _OneBlasThread()


@cache
def _blas() -> ThreadpoolController:
    return ThreadpoolController().select(user_api="blas")


@contextmanager
def strip_workers(strip: int = STRIP) -> Iterator[InStrips]:
    """A pool with as many threads as BLAS was allowed. Overflow is silent: callers check the results."""
    with one_blas_thread as threads, ThreadPoolExecutor(threads) as pool, np.errstate(all="ignore"):

        def in_strips(function: Callable[..., Array], *matrices: Matrix) -> Array:
            def work(rows: slice) -> Array:
                with np.errstate(all="ignore"):  # each thread has its own setting
                    return function(*(matrix[rows] for matrix in matrices))

            strips = row_slices(matrices[0].shape[0], strip)
            return np.concatenate(list(pool.map(work, strips))) if len(strips) > 1 else work(slice(None))

        yield in_strips
