"""Decorators that mark functions for Numba, and helpers for running them on threads.

Numba is slow to import, so it is loaded only when machine code is first needed.
"""

from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from functools import cache, cached_property
from itertools import pairwise
from typing import Any, Generic, TypeVar, cast

import numpy as np

from rosenblatt.base.arrays import Array

Function = TypeVar("Function", bound=Callable[..., Any])
Helper = Callable[..., Any]
Item = TypeVar("Item")
Result = TypeVar("Result")

# Each entry is a helper that compiled code may call, the body to compile for it, and the options.
_HELPERS: list[tuple[Any, Any, dict[str, Any]]] = []


class Compiled(Generic[Function]):
    """A function in two forms: `python`, which a debugger can step through, and `machine_code`."""

    def __init__(self, function: Function) -> None:
        self.function = function
        self.python = np.errstate(all="ignore")(function)  # machine code does not warn of overflow either

    @cached_property
    def machine_code(self) -> Function:
        from rosenblatt.engine import compiler  # loads Numba

        for number in range(len(_HELPERS)):
            _register(number)
        return cast(Function, compiler.dispatcher(self.function) or self.python)

    def for_types_of(self, *arguments: Any) -> Function:
        """The machine code for exactly these types. It does not look at types again, which saves 2 µs."""
        code: Any = self.machine_code
        if code is not self.python:
            code = code.compile(tuple(map(code.typeof_pyval, arguments)))
        return cast(Function, code)


@cache
def _register(number: int) -> None:
    from rosenblatt.engine import compiler

    helper, body, options = _HELPERS[number]
    if helper is prefetch:
        body = lambda array, byte: compiler.prefetch(array, byte)  # noqa: E731
    compiler.inline(helper, body, **options)


def inlined(function: Function) -> Function:
    """Let compiled functions call this helper. To Python it stays a plain function."""
    _HELPERS.append((function, function, {}))
    return function


def by_storage(dense: Helper, sparse: Helper, sparse_options: dict[str, Any] | None = None) -> Helper:
    """An inlined helper with one body for a dense matrix as its first argument, and one for a CSR one."""

    def helper(X: Any, *others: Any) -> Any:
        return (dense if isinstance(X, np.ndarray) else sparse)(X, *others)

    _HELPERS.append((helper, dense, {"dense": True}))
    _HELPERS.append((helper, sparse, {"dense": False, **(sparse_options or {})}))
    return helper


@inlined
def prefetch(array: Array, byte: Any) -> None:
    """In machine code, start loading this byte of the array into the cache. In Python, nothing."""


def thread_count(n_jobs: int | None = None) -> int:
    """The threads to use. None means every core; as in joblib, -1 does too, and -2 means all but one."""
    import numba

    cores: int = numba.config.NUMBA_NUM_THREADS
    if not n_jobs:
        return cores
    return n_jobs if n_jobs > 0 else max(1, cores + 1 + n_jobs)


def split_range(count: int, parts: int) -> list[tuple[int, int]]:
    """Split range(count) into (start, stop) pairs of nearly equal length: at least one, at most `parts`."""
    parts = max(1, min(count, parts))
    return list(pairwise(count * part // parts for part in range(parts + 1)))


def in_threads(function: Callable[[Item], Result], items: Iterable[Item]) -> list[Result]:
    """Call the function on every item at once. No thread outlives the call, so forking stays safe."""
    first, *others = items
    if not others:
        return [function(first)]
    with ThreadPoolExecutor(len(others)) as pool:
        started = [pool.submit(function, item) for item in others]
        return [function(first), *(job.result() for job in started)]
