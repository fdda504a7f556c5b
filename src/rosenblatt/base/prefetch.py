"""Prefetching: producing an iterator's next item on another thread while the caller uses this one."""

from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextvars import copy_context
from itertools import islice
from typing import TypeVar

Item = TypeVar("Item")


def prefetch(items: Iterable[Item]) -> Iterator[Item]:
    """Yield the same items in the same order. This saves time if either side releases the GIL."""
    iterator = iter(items)
    context = copy_context()  # The other thread needs the caller's reporter.

    def fetch() -> list[Item]:
        """A list of the next item, or an empty list at the end."""
        return context.run(list, islice(iterator, 1))

    with ThreadPoolExecutor(1) as thread:
        pending = thread.submit(fetch)
        while fetched := pending.result():
            pending = thread.submit(fetch)
            yield fetched.pop()  # Popping drops our reference, so the caller can free the item.
