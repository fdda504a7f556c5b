"""Turning failures into messages and an exit status, without letting one cost the work that remains."""

import mmap
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Self

from rosenblatt.cli.console import note
from rosenblatt.cli.streams import OutputClosed
from rosenblatt.errors import InputError

# More than a thread's stack, and more than the largest library that is loaded.
ROOM_FOR_A_THREAD, ROOM_FOR_A_LIBRARY = 64 << 20, 256 << 20


class Failures:
    """Runs steps that do not depend on each other. On leaving, reports those that failed, and exits."""

    def __init__(self) -> None:
        self._errors: list[BaseException] = []

    @contextmanager
    def step(self) -> Iterator[None]:
        try:
            yield
        except (KeyboardInterrupt, SystemExit):
            raise
        except BaseException as error:  # a panic in Polars is not an `Exception`
            self._errors.append(error)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: object, ending: BaseException | None, traceback: object) -> None:
        errors = [error for error in self._errors if not isinstance(error, OutputClosed | BrokenPipeError)]
        messages = [_message(error) for error in errors]
        for message in dict.fromkeys(filter(None, messages)):  # pictures often fail for one reason
            note(f"Error: {message}")
        if None in messages:  # a bug, which should show its traceback
            raise errors[messages.index(None)]
        stopped_already = ending and not (isinstance(ending, SystemExit) and not ending.code)
        if self._errors and not stopped_already:
            sys.exit(2 if errors else 1)


def interrupt(*_: object) -> None:
    """The handler of SIGINT, which is Ctrl-C, but also how OpenBLAS says that it has no room for a thread."""
    raise KeyboardInterrupt if _has_room(ROOM_FOR_A_THREAD) else MemoryError


def _message(error: BaseException) -> str | None:
    if isinstance(error, InputError):
        return str(error)
    # A library that cannot be loaded, or cannot start a thread, raises an error of its own.
    if isinstance(error, MemoryError) or not _has_room(ROOM_FOR_A_LIBRARY):
        return "there is not enough memory for this data."
    return str(error) if isinstance(error, OSError) else None


def _has_room(size: int) -> bool:
    try:
        mmap.mmap(-1, size).close()  # only reserved, never touched
    except (OSError, MemoryError):
        return False
    return True
