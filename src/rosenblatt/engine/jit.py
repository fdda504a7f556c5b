"""How the engine uses the machine: compiling, and sharing work between cores."""

from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise
from typing import Any, TypeVar, cast

import numba

from rosenblatt.engine.cache import DiskCache, NoCache

Function = TypeVar("Function", bound=Callable[..., Any])
Item = TypeVar("Item")
Result = TypeVar("Result")

# Reordering sums lets the compiler vectorise them. Full fastmath would also delete the checks for NaN.
# Compiled code here allocates nothing, so it can do without reference counts (_nrt), which cost
# more than a short row does.
OPTIONS = {"nogil": True, "fastmath": {"reassoc", "contract"}, "error_model": "numpy", "_nrt": False}

# Starting a thread takes about as long as this many multiply-adds.
WORK_WORTH_A_THREAD = 1_000_000


def compiled(function: Function) -> Function:
    """Compile on first use, and keep the machine code on disk where a folder can be written."""
    dispatcher = numba.njit(**OPTIONS)(function)
    # Numba has no public way to give one function a cache, and its settings would affect other code too.
    try:
        dispatcher._cache = DiskCache(function, OPTIONS)
    except (RuntimeError, OSError):
        dispatcher._cache = NoCache()
    return cast(Function, dispatcher)


def inlined(function: Function) -> Function:
    """Compile a helper into the compiled functions that call it."""
    return cast(Function, numba.extending.register_jitable(forceinline=True, **OPTIONS)(function))


def implements(stub: Callable[..., Any], **options: Any) -> Callable[[Function], Function]:
    """Like `inlined`, for a helper whose body is chosen by the types of its arguments."""
    decorator = numba.extending.overload(
        stub, jit_options={**OPTIONS, "forceinline": True, **options}, strict=False
    )
    return cast(Callable[[Function], Function], decorator)


def thread_count(n_jobs: int | None = None) -> int:
    """None means every core; as in joblib, -1 does too, and -2 means all but one."""
    cores: int = numba.config.NUMBA_NUM_THREADS
    if not n_jobs:
        return cores
    return n_jobs if n_jobs > 0 else max(1, cores + 1 + n_jobs)


def shares(count: int, work: float, threads: int) -> list[tuple[int, int]]:
    """Cut range(count) into one (first, last) for each thread that the work is worth."""
    parts = max(1, min(count, threads, int(work // WORK_WORTH_A_THREAD)))
    return list(pairwise(count * part // parts for part in range(parts + 1)))


def in_threads(function: Callable[[Item], Result], items: Iterable[Item]) -> list[Result]:
    """Call the function on every item at once. No thread outlives the call, so forking stays safe."""
    first, *others = items
    if not others:
        return [function(first)]
    with ThreadPoolExecutor(len(others)) as pool:
        started = [pool.submit(function, item) for item in others]
        return [function(first), *(job.result() for job in started)]
