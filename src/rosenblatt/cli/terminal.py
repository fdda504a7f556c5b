"""The command's `Reporter`. Notes, progress and errors go to standard error, and set the exit status."""

import mmap
import sys
import time
from collections.abc import Callable
from typing import Self

from rosenblatt.base.errors import InputError
from rosenblatt.base.reporter import Reporter
from rosenblatt.base.text import printable
from rosenblatt.cli.streams import OutputClosed

CLEAR_LINE = "\r\x1b[K"
INTERRUPTED = 130  # the exit status
# These sizes exceed a thread's stack, and the largest library that we load.
THREAD_BYTES, LIBRARY_BYTES = 64 << 20, 256 << 20


class Terminal(Reporter):
    """As a context manager, it reports the failures when the command ends, and exits."""

    def __init__(self, clock: Callable[[], float] = time.monotonic) -> None:
        self.clock = clock
        self.errors: list[BaseException] = []
        self.noted: set[str] = set()  # Each note is shown only once.
        self.warnings: list[str] = []  # for `--json`
        self.stage, self.rows, self.showing = "", 0, False
        self.stage_started = self.last_call = clock()
        self.next_update = self.last_call + 0.5

    def note(self, text: str) -> None:
        if text not in self.noted:
            self.noted.add(text)
            self._show(text)

    def warn(self, text: str) -> None:
        self.warnings.append(text)
        self._show(text)

    def _show(self, text: str) -> None:
        self.end_progress()
        print(printable(text), file=sys.stderr)

    def option(self, name: str, value: object) -> str:
        name = "from" if name == "start" else name  # `from` is a reserved word in Python.
        prefix = "--no-" if value is False else "--"
        flag = prefix + name.replace("_", "-")
        if value is None or isinstance(value, bool):
            return flag
        return f'{flag} "{value}"' if " " in str(value) else f"{flag} {value}"

    def progress(self, stage: str, rows: int) -> None:
        """Update the progress line. It shows only on a terminal, and only once the work has taken a while."""
        now = self.clock()
        if stage != self.stage:
            self.stage, self.rows, self.stage_started = stage, 0, self.last_call
        self.rows, self.last_call = self.rows + rows, now
        if now >= self.next_update and sys.stderr.isatty():
            speed = self.rows / max(now - self.stage_started, 1e-3)
            line = f"{stage}: {self.rows:,} rows, {speed:,.0f} rows a second"
            print(CLEAR_LINE + line, end="", file=sys.stderr, flush=True)
            self.showing, self.next_update = True, now + 0.1

    def end_progress(self) -> None:
        if self.showing:
            print(CLEAR_LINE, end="", file=sys.stderr, flush=True)
            self.showing = False

    def failed(self, error: BaseException) -> None:
        self.errors.append(error)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: object, ending: BaseException | None, traceback: object) -> None:
        self.end_progress()
        status = ending.code if isinstance(ending, SystemExit) else ending
        if status == INTERRUPTED:
            self.note("Interrupted.")
        errors = [error for error in self.errors if not isinstance(error, OutputClosed | BrokenPipeError)]
        messages = [_message(error) for error in errors]
        for message in filter(None, messages):
            self.note(f"Error: {message}")
        if None in messages:  # An unexpected error is a bug, so show its traceback.
            raise errors[messages.index(None)]
        if self.errors and not status:
            sys.exit(2 if errors else 1)


def interrupt(*_: object) -> None:
    """Handle SIGINT. It usually means Ctrl-C, but OpenBLAS also sends it when it cannot start a thread."""
    if _can_allocate(THREAD_BYTES):
        raise KeyboardInterrupt
    raise MemoryError


def _message(error: BaseException) -> str | None:
    """What to tell the user about an expected error, or None if the error is a bug."""
    if isinstance(error, InputError):
        return str(error)
    # Short of memory, a library may fail to load or to start a thread, and raise any kind of error.
    if isinstance(error, MemoryError) or not _can_allocate(LIBRARY_BYTES):
        return "there is not enough memory for this data."
    return str(error) if isinstance(error, OSError) else None


def _can_allocate(size: int) -> bool:
    try:
        mmap.mmap(-1, size).close()  # This reserves address space without using any memory.
    except (OSError, MemoryError):
        return False
    return True
