"""Printing results to standard output."""

import codecs
import json
import sys
from collections.abc import Sequence
from typing import Any

from rosenblatt.base.text import printable

PLAIN_SIGNS = str.maketrans({
    "·": "*", "−": "-", "–": "-", "≥": ">=", "≤": "<=", "…": "...", "Δ": "d",
    "∧": "&", "∨": "|", "¬": "~", "⊻": "^", "▶": ">",
})  # fmt: skip


def spell_out_missing_signs() -> None:
    """Write >= for ≥ on a terminal that lacks it, such as Shift-JIS. Other missing letters are escaped."""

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
    """Print a table with the first `left` columns aligned left, and the rest right."""
    from rich.cells import cell_len

    cells = [[printable(cell, 200) for cell in row] for row in rows]
    widths = [max(map(cell_len, column)) for column in zip(*cells, strict=True)]
    for row in cells:
        gaps = [" " * (width - cell_len(cell)) for cell, width in zip(row, widths, strict=True)]
        padded = [cell + gaps[j] if j < left else gaps[j] + cell for j, cell in enumerate(row)]
        print("  " + "  ".join(padded).rstrip())
