"""Printing results to standard output."""

import codecs
import json
import shutil
import sys
from collections.abc import Iterable, Sequence
from contextlib import closing
from pathlib import Path
from typing import Any

from rosenblatt.base.files import ScratchFile, replacing
from rosenblatt.base.text import printable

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


def print_json(result: dict[str, Any]) -> None:
    print(json.dumps(result))


def print_table(rows: Sequence[Sequence[object]], left: int = 1) -> None:
    """The first `left` columns are aligned left, and the rest right."""
    from rich.cells import cell_len

    cells = [[printable(cell, 200) for cell in row] for row in rows]
    widths = [max(map(cell_len, column)) for column in zip(*cells, strict=True)]
    for row in cells:
        gaps = [" " * (width - cell_len(cell)) for cell, width in zip(row, widths, strict=True)]
        padded = [
            cell + gap if j < left else gap + cell
            for j, (cell, gap) in enumerate(zip(row, gaps, strict=True))
        ]
        print("  " + "  ".join(padded).rstrip())


def write_whole(parts: Iterable[str], path: Path | None, contents: str) -> None:
    """Write to a file, or else to standard output, only once all the parts are made.

    So an error leaves no half result in a pipe.
    """
    with closing(ScratchFile(contents)) as pending:
        for part in parts:
            pending.write(part.encode())
        pending.file.seek(0)
        if path is None:
            sys.stdout.flush()
            shutil.copyfileobj(pending.file, sys.stdout.buffer)
        else:
            with replacing(path) as scratch, scratch.open("wb") as file:
                shutil.copyfileobj(pending.file, file)
