"""Standard output and standard error, which may be closed or full at any moment."""

import errno
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stderr, redirect_stdout, suppress
from typing import Any

from rosenblatt.base.files import unwritable
from rosenblatt.base.reporter import end_progress

CLOSED_PIPE = (errno.EPIPE, errno.EINVAL)  # the second is what Windows says


class OutputClosed(Exception):
    """Whoever was reading standard output has stopped, as `head` does."""


class GuardedStream:
    """A stream that discards everything once a write has failed. Only a `required` one raises an error."""

    def __init__(self, stream: Any, required: bool) -> None:
        self._stream, self._required = stream, required

    def __getattr__(self, name: str) -> Any:
        found = getattr(self._stream, name)
        return GuardedStream(found, self._required) if name == "buffer" else found

    def write(self, text: str | bytes) -> int:
        if self._required:
            end_progress()
        try:
            self._stream.write(text)
        except OSError as error:
            self._give_up(error)
        return len(text)

    def flush(self) -> None:
        try:
            self._stream.flush()
        except OSError as error:
            self._give_up(error)

    def _give_up(self, error: OSError) -> None:
        # Python would try the unwritten text again on leaving, and complain.
        with suppress(OSError), open(os.devnull, "wb") as nowhere:
            os.dup2(nowhere.fileno(), self._stream.fileno())
        if self._required:
            raise OutputClosed if error.errno in CLOSED_PIPE else unwritable("standard output", error)


@contextmanager
def guarded_streams() -> Iterator[None]:
    """A failure of standard output gets a name, and one of standard error is ignored."""
    with open(os.devnull, "w", encoding="utf-8") as nowhere:  # for a stream that was closed from the start
        output: Any = GuardedStream(sys.stdout or nowhere, required=True)
        notes: Any = GuardedStream(sys.stderr or nowhere, required=False)
        with redirect_stdout(output), redirect_stderr(notes):
            yield
