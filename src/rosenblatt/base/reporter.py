"""Notes, warnings and progress. They go to the current `Reporter`; the command has its own."""

import inspect
import traceback
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from itertools import takewhile


class Reporter:
    """How a Python caller is told things: by warnings alone, with options named as keywords."""

    def note(self, text: str) -> None:
        """Say what was done."""

    def warn(self, text: str) -> None:
        """Say what no caller should miss, such as data that was left out."""
        frames = (
            frame.f_globals.get("__name__", "") for frame, _ in traceback.walk_stack(inspect.currentframe())
        )
        ours = takewhile(lambda module: module.startswith(("rosenblatt.", "contextlib")), frames)
        warnings.warn(text, stacklevel=1 + len(list(ours)))  # so that it points at the caller's own line

    def progress(self, stage: str, rows: int) -> None:
        """Count more rows as done."""

    def end_progress(self) -> None:
        """Stop showing the count, before other output."""

    def failed(self, error: BaseException) -> None:
        """Take the error of a step that others do not depend on. The command goes on with the others."""
        raise error

    def option(self, name: str, value: object) -> str:
        """An option as the caller would type it. A value of None leaves the value open."""
        return name if value is None else f"{name}={value!r}"


class Silent(Reporter):
    """For work that is repeated, and so has nothing new to say but its progress."""

    def __init__(self) -> None:
        self.outer = _current.get()

    def warn(self, text: str) -> None:
        pass

    def progress(self, stage: str, rows: int) -> None:
        self.outer.progress(stage, rows)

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
    """A step whose failure need not cost the work that remains."""
    try:
        yield
    except (KeyboardInterrupt, SystemExit):
        raise
    except BaseException as error:  # a panic in Polars is not an `Exception`
        _current.get().failed(error)
