"""Notes, warnings and progress. They go to the current `Reporter`; the command has its own."""

import inspect
import traceback
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar


class Reporter:
    """The default reporter, for Python callers. It shows only warnings, and names options as keywords."""

    def note(self, text: str) -> None:
        """Say what was done."""

    def warn(self, text: str) -> None:
        """Say what no caller should miss, such as data that was left out."""
        # The warning should point at the caller's own line, so skip the frames inside this package.
        stacklevel = 1
        for frame, _ in traceback.walk_stack(inspect.currentframe()):
            if not frame.f_globals.get("__name__", "").startswith(("rosenblatt.", "contextlib")):
                break
            stacklevel += 1
        warnings.warn(text, stacklevel=stacklevel)

    def progress(self, stage: str, rows: int) -> None:
        """Count more rows as done."""

    def end_progress(self) -> None:
        """Stop showing the count, before other output."""

    def failed(self, error: BaseException) -> None:
        """Handle the error of an independent step. The command defers it and runs the remaining steps."""
        raise error

    def option(self, name: str, value: object) -> str:
        """An option as the caller would type it. With a value of None, only its name is given."""
        return name if value is None else f"{name}={value!r}"


class Silent(Reporter):
    """A reporter that passes on only progress, for repeated work whose warnings were already given."""

    def __init__(self) -> None:
        self.outer = _current.get()

    def warn(self, text: str) -> None:
        pass

    def progress(self, stage: str, rows: int) -> None:
        self.outer.progress(stage, rows)

    def option(self, name: str, value: object) -> str:
        return self.outer.option(name, value)


class _Recording(Reporter):
    """A reporter that passes on everything, and keeps the warnings."""

    def __init__(self, kept: list[str]) -> None:
        self.outer, self.kept = _current.get(), kept

    def note(self, text: str) -> None:
        self.outer.note(text)

    def warn(self, text: str) -> None:
        self.kept.append(text)
        self.outer.warn(text)

    def progress(self, stage: str, rows: int) -> None:
        self.outer.progress(stage, rows)

    def end_progress(self) -> None:
        self.outer.end_progress()

    def failed(self, error: BaseException) -> None:
        self.outer.failed(error)

    def option(self, name: str, value: object) -> str:
        return self.outer.option(name, value)


_current: ContextVar[Reporter] = ContextVar("reporter", default=Reporter())  # noqa: B039


@contextmanager
def reporting_to(reporter: Reporter) -> Iterator[None]:
    token = _current.set(reporter)
    try:
        yield
    finally:
        _current.reset(token)


@contextmanager
def keeping_warnings(kept: list[str]) -> Iterator[None]:
    """Add each warning to the list, as well as giving it."""
    with reporting_to(_Recording(kept)):
        yield


def note(text: str) -> None:
    _current.get().note(text)


def warn(text: str) -> None:
    _current.get().warn(text)


def progress(stage: str, rows: int) -> None:
    _current.get().progress(stage, rows)


def end_progress() -> None:
    _current.get().end_progress()


def option(name: str, value: object = None) -> str:
    """For messages: `header=False` to a Python caller, and `--no-header` on the command line."""
    return _current.get().option(name, value)


@contextmanager
def separately() -> Iterator[None]:
    """Run an independent step. If it fails, the reporter decides whether the later steps still run."""
    try:
        yield
    except (KeyboardInterrupt, SystemExit):
        raise
    except BaseException as error:  # A panic in Polars is not an `Exception`.
        _current.get().failed(error)
