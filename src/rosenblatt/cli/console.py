"""Printing. Results go to standard output, and notes and progress to standard error."""

import codecs
import json
import logging
import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any
from unicodedata import east_asian_width

from rosenblatt.files import replacing
from rosenblatt.text import printable

CLEAR_LINE = "\r\x1b[K"
PLAIN_SIGNS = str.maketrans({
    "·": "*", "−": "-", "–": "-", "≥": ">=", "≤": "<=", "…": "...", "Δ": "d",
    "∧": "&", "∨": "|", "¬": "~", "⊻": "^", "▶": ">",
})  # fmt: skip


def spell_out_missing_signs() -> None:
    """A Shift-JIS or ASCII terminal has no ≥, so write >=. Any other letter that it lacks is escaped."""

    def plain(error: Any) -> tuple[str, int]:
        missing = error.object[error.start : error.end].translate(PLAIN_SIGNS)
        return missing.encode("ascii", "backslashreplace").decode(), error.end

    codecs.register_error("plain-signs", plain)
    for stream in (sys.stdout, sys.stderr):
        if hasattr(stream, "reconfigure"):
            stream.reconfigure(errors="plain-signs")


def note(text: str) -> None:
    Progress.clear()
    print(printable(text), file=sys.stderr)


def announce_compiling() -> None:
    """Pass on the engine's first word that it is compiling, since that makes a first run slow."""

    class Once(logging.Handler):
        def emit(self, record: logging.LogRecord) -> None:
            logger.removeHandler(self)
            note(record.getMessage())

    logger = logging.getLogger("rosenblatt")
    logger.setLevel(logging.INFO)
    logger.addHandler(Once())


def print_json(result: dict[str, Any]) -> None:
    print(json.dumps(result))


def print_table(rows: Sequence[Sequence[object]], left: int = 1) -> None:
    """The first `left` columns are aligned left, and the rest right."""
    cells = [[printable(cell, 200) for cell in row] for row in rows]
    widths = [max(map(_width, column)) for column in zip(*cells, strict=True)]
    for row in cells:
        gaps = [" " * (width - _width(cell)) for cell, width in zip(row, widths, strict=True)]
        padded = [
            cell + gap if j < left else gap + cell
            for j, (cell, gap) in enumerate(zip(row, gaps, strict=True))
        ]
        print("  " + "  ".join(padded).rstrip())


def _width(text: str) -> int:
    return len(text) + sum(east_asian_width(character) in "WF" for character in text)


@contextmanager
def csv_output(path: Path | None) -> Iterator[IO[bytes]]:
    """A file that appears whole or not at all, or else standard output."""
    if path is None:
        sys.stdout.flush()
        yield sys.stdout.buffer
    else:
        with replacing(path) as scratch, scratch.open("wb") as file:
            yield file
        note(f"Wrote {path}")


class Progress:
    """A line that counts rows. It shows only on a terminal, and only once the work has taken a while."""

    showing = False

    def __init__(self) -> None:
        self.stage, self.rows = "", 0
        self.stage_started = self.last_call = time.monotonic()
        self.next_showing = self.last_call + 0.5

    def __call__(self, stage: str, rows: int) -> None:
        now = time.monotonic()
        if stage != self.stage:
            self.stage, self.rows, self.stage_started = stage, 0, self.last_call
        self.rows, self.last_call = self.rows + rows, now
        if now >= self.next_showing and sys.stderr.isatty():
            speed = self.rows / max(now - self.stage_started, 1e-3)
            print(
                f"{CLEAR_LINE}{stage}: {self.rows:,} rows, {speed:,.0f} rows a second",
                end="",
                file=sys.stderr,
                flush=True,
            )
            Progress.showing, self.next_showing = True, now + 0.1

    @classmethod
    def clear(cls) -> None:
        if cls.showing:
            print(CLEAR_LINE, end="", file=sys.stderr, flush=True)
            cls.showing = False


@contextmanager
def speaking(before_writing: bool = True) -> Iterator[Any]:
    """A `Voice` that uses the terminal. `before_writing` promises that no file changes until it ends."""
    from rosenblatt.model.dataset import Voice

    try:
        yield Voice(note, Progress(), note)
    except KeyboardInterrupt:
        note("Interrupted. No file was changed." if before_writing else "Interrupted.")
        raise
    finally:
        Progress.clear()
