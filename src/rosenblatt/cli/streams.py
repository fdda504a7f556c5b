"""Standard output and standard error, which may be closed or full at any moment."""

import errno
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stderr, redirect_stdout, suppress
from typing import Any

from rosenblatt.base.files import buffered, unwritable
from rosenblatt.base.reporter import end_progress

CLOSED_PIPE = (errno.EPIPE, errno.EINVAL)  # Windows reports a closed pipe as EINVAL.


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
            self._handle_failure(error)
        return len(text)

    def flush(self) -> None:
        try:
            self._stream.flush()
        except OSError as error:
            self._handle_failure(error)

    def _handle_failure(self, error: OSError) -> None:
        # Redirect to the null device, or Python would flush the stream again at exit and print an error.
        with suppress(OSError), open(os.devnull, "wb") as null_device:
            os.dup2(null_device.fileno(), self._stream.fileno())
        if self._required:
            if error.errno in CLOSED_PIPE:
                raise OutputClosed
            raise unwritable("standard output", error)


@contextmanager
def guarded_streams() -> Iterator[None]:
    """Turn a failed write to standard output into a clear error, and ignore one to standard error."""
    # A stream that was closed before Python started is None, and the null device stands in for it.
    with open(os.devnull, "w", encoding="utf-8") as null_device, buffered(sys.stdout or null_device) as out:
        output: Any = GuardedStream(out, required=True)
        notes: Any = GuardedStream(sys.stderr or null_device, required=False)
        with redirect_stdout(output), redirect_stderr(notes):
            yield
