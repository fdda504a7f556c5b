"""Making the next item on another thread while the caller works on this one."""

from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextvars import copy_context
from itertools import islice
from typing import TypeVar

Item = TypeVar("Item")


def prefetch(items: Iterable[Item]) -> Iterator[Item]:
    """The same items in the same order. It pays where one side's work releases the GIL."""
    rest, context = iter(items), copy_context()  # which holds the reporter

    def fetch() -> list[Item]:
        return context.run(list, islice(rest, 1))

    with ThreadPoolExecutor(1) as thread:
        coming = thread.submit(fetch)
        while ready := coming.result():
            coming = thread.submit(fetch)
            yield ready.pop()  # so that the caller alone keeps it alive
