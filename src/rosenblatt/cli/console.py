"""Printing results to standard output."""

import codecs
import json
import sys
from collections.abc import Sequence
from typing import Any

from rosenblatt.base.text import aligned

ASCII_SYMBOLS = str.maketrans({
    "·": "*", "−": "-", "–": "-", "≥": ">=", "≤": "<=", "…": "...", "Δ": "d",
    "∧": "&", "∨": "|", "¬": "~", "⊻": "^", "▶": ">", "²": "^2", "γ": "gamma", "η": "eta",
})  # fmt: skip


def install_ascii_fallback() -> None:
    """Write >= for ≥ on a terminal that lacks it, such as Shift-JIS. Other such characters are escaped."""

    def replace_symbols(error: Any) -> tuple[str, int]:
        missing = error.object[error.start : error.end].translate(ASCII_SYMBOLS)
        return missing.encode("ascii", "backslashreplace").decode(), error.end

    codecs.register_error("ascii-fallback", replace_symbols)
    for stream in (sys.stdout, sys.stderr):
        if hasattr(stream, "reconfigure"):
            stream.reconfigure(errors="ascii-fallback")


def print_json(result: dict[str, Any]) -> None:
    print(json.dumps(result))


def print_table(rows: Sequence[Sequence[object]], left: int = 1) -> None:
    if rows:
        print(aligned(rows, left))
