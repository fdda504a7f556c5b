"""The cells of one row: finding them by name, and reading Python's values as a table's cells.

This file needs only the standard library.
"""

import re
from collections import Counter
from collections.abc import Mapping, Sized
from decimal import Decimal
from difflib import get_close_matches
from functools import cached_property
from typing import Any

from rosenblatt.base.errors import InputError
from rosenblatt.base.spellings import name_key
from rosenblatt.base.values import DOTTED_DATE, Notation, quantity, readings

_THOUSANDS = re.compile(r"[.,．，]\d{3}(?!\d)")  # Only a number with this in it can have two readings.
_YEAR_FIRST = re.compile(r"[0-9]{4}")


def find_cells(row: Mapping[Any, Any], names: list[str], layouts: list[list[str]]) -> list[Any]:
    """The values under these names, in any letter case. A row with none of them is matched by position."""
    alike: dict[str, list[Any]] = {}
    for key in row:
        alike.setdefault(name_key(key), []).append(key)
    keys = {name: [name] if name in row else alike.get(name_key(name), []) for name in names}
    if not (missing := [name for name in names if len(keys[name]) != 1]):
        return [row[keys[name][0]] for name in names]
    for layout in layouts:
        if len(layout) == len(row) and len(missing) == len(names):
            by_name = dict(zip(layout, row.values(), strict=True))
            return [by_name[name] for name in names]
    cause = f"The model needs the missing column{'s' * (len(missing) > 1)} {_listed(missing)}."
    if near := get_close_matches(name_key(missing[0]), alike.keys() - set(map(name_key, names)), n=1):
        cause += f" Did you mean {alike[near[0]][0]!r}?"
    elif keys[missing[0]]:
        cause += f" It could be any of {_listed(keys[missing[0]])}."
    raise InputError(cause)


def _listed(names: list[Any], most: int = 6) -> str:
    return ", ".join(map(repr, names[:most])) + f" and {len(names) - most:,} more" * (len(names) > most)


def as_cell(value: Any) -> Any:
    """The value as a cell: text is stripped, a missing value is None, and NumPy's types become Python's."""
    if isinstance(value, str):
        return value.strip() or None
    if isinstance(value, Sized):
        return value
    try:
        if value != value:  # NaN and NaT
            return None
    except (TypeError, ArithmeticError):  # pandas' NA, and Decimal's signalling NaN
        return None
    if not hasattr(value, "dtype"):
        return value
    if value.dtype.kind == "f":
        return float(str(value))  # Then float32's 0.1 is the same float as in a text file.
    if value.dtype.kind in "Mm" and value.dtype != "datetime64[D]":
        value = value.astype(f"{value.dtype.kind}8[us]")
    return value.item()


def cell_text(cell: Any) -> str:
    """A cell as a table writes it, which for a small float is not as Python does."""
    if isinstance(cell, float):
        return f"{Decimal(repr(cell)):f}" if 1e-5 <= abs(cell) < 1e-4 else repr(cell).replace("e-0", "e-")
    return str(cell).lower() if isinstance(cell, bool) else str(cell)


class RowMarks:
    """Reads a row's written quantities. Its own cells settle a decimal mark or date order, as a file's do."""

    def __init__(
        self, cells: list[Any], notations: list[Notation], settled: Mapping[str, str] | None
    ) -> None:
        """`settled` has the marks that a file's other rows have shown, by column."""
        self.cells, self.notations, self.settled = cells, notations, settled

    def quantity(self, name: str, cell: str, notation: Notation) -> float | None:
        """The cell's value. Try the row's own cells, then the model's mark, then the usual one."""
        if self.settled and name in self.settled:
            return quantity(cell, notation, self.settled[name])
        is_number = notation.kind == "number"
        usual = notation.mark or ("." if is_number else None)
        if notation.kind == "time" or (not is_number and _YEAR_FIRST.match(cell)):
            return quantity(cell, notation, usual)
        is_clear = is_number and not _THOUSANDS.search(cell)
        if is_clear and (value := quantity(cell, notation, usual)) is not None:
            return value
        found = readings(cell, notation)
        if len(set(found.values())) > 1 and not (is_number and notation.votes_alone):
            votes = self._votes[notation.kind, notation.mark]
            most = max(votes[mark] for mark in found)
            found = {mark: value for mark, value in found.items() if votes[mark] == most}
        if len(set(found.values())) <= 1:
            return next(iter(found.values()), None)
        if usual in found:
            return found[usual]
        if "dmy" in found and re.match(DOTTED_DATE, cell):
            return found["dmy"]
        raise InputError(f"Column {name!r}: {cell!r} could be several dates. Write it as YYYY-MM-DD.")

    @cached_property
    def _votes(self) -> dict[tuple[str, str | None], Counter[str]]:
        """How many cells each mark can read. Columns that the model writes differently are counted apart."""
        votes: dict[tuple[str, str | None], Counter[str]] = {}
        for cell, notation in zip(map(as_cell, self.cells), self.notations, strict=True):
            if isinstance(cell, str) and notation.marks:
                marks = list(readings(cell, notation))
                for mark in {None, notation.mark}:
                    votes.setdefault((notation.kind, mark), Counter()).update(marks)
        return votes
