"""From one row to its features, as `encode.py` does for a batch.

This file needs only the standard library. A warning never quotes a cell, so that Python shows it once,
and a server that runs for long does not collect one for each value.
"""

import math
import reprlib
from array import array
from collections.abc import Mapping, Sequence, Sized
from typing import Any

from rosenblatt.base.errors import InputError
from rosenblatt.base.reporter import warn
from rosenblatt.base.spellings import ERROR_TEXTS, MISSING
from rosenblatt.features.row_cells import RowMarks, as_cell, cell_text, find_cells
from rosenblatt.features.values import Notation, category_key, loose_key, quantity
from rosenblatt.features.words import text_terms

# So that a wild value, in standard deviations, cannot overflow float32 when it is multiplied.
FARTHEST = 1e12
FAR = 2  # standard deviations beyond the training range
_ERROR_CELLS = frozenset(ERROR_TEXTS)
_EMPTY = "it is empty, so the prediction does without it"

Features = dict[int, float]  # the value at each place; the other features are 0


def usual_values(least: float, most: float, scale: float) -> tuple[float, float]:
    """The bounds past which a value is far outside this training range."""
    lowest = least - FAR * scale
    if least > scale:  # a smaller unit cannot pass zero, however wrong it is
        lowest = max(lowest, least / 10)
    return lowest, most + FAR * scale


class ColumnEncoder:
    """Encodes one cell. `column` is as in a model file, with its `notation` and its first feature's place."""

    def __init__(self, column: Mapping[str, Any]) -> None:
        self.name: str = column["name"]
        self.start: int = column["start"]
        self.notation = Notation(**column["notation"])

    def add(self, value: Any, features: Features, marks: RowMarks) -> None:
        """Set this column's features."""
        raise NotImplementedError

    def cell(self, value: Any) -> Any:
        cell = as_cell(value)
        if isinstance(cell, str) and cell in _ERROR_CELLS and not self.notation.format_1:
            self.warn(f"the error {cell} was read as empty")
            return None
        return cell

    def warn(self, what: str) -> None:
        warn(f"Column {self.name!r}: {what}.")

    def error(self, value: Any, cause: str) -> InputError:
        shown = "an empty cell" if as_cell(value) is None else reprlib.repr(value)
        return InputError(f"Column {self.name!r}: {shown} {cause}")


class QuantityEncoder(ColumnEncoder):
    """A standardised number, date or time, with flags for gaps and for the day of the week."""

    def __init__(self, column: Mapping[str, Any]) -> None:
        super().__init__(column)
        self.center, self.scale = column["center"], column["scale"]
        self.flags = {word: place for place, word in enumerate(column["flags"], self.start + 1)}
        self.weekly = column.get("weekly", False)
        self.takes_bare_numbers = self.notation.kind == "number" and quantity(1, self.notation) is not None
        least, most = column["range"] or (-math.inf, math.inf)
        self.lowest, self.highest = usual_values(least, most, self.scale)

    def add(self, value: Any, features: Features, marks: RowMarks) -> None:
        if type(value) is float and value == value and self.takes_bare_numbers:  # the usual case, quickly
            number: float | None = value
        else:
            number = self.read(cell := self.cell(value), marks)
        if number is None:
            self._add_gap("" if cell is None else cell_text(cell), features)
            return
        if math.isinf(number):
            raise self.error(value, "is infinite. Give a finite number, or None.")
        scaled = number / self.scale - self.center / self.scale
        features[self.start] = scaled if -FARTHEST < scaled < FARTHEST else math.copysign(FARTHEST, scaled)
        if self.weekly:
            features[self.start + 1 + len(self.flags) + math.floor(number) % 7] = 1.0
        if not self.lowest <= number <= self.highest:
            self.warn("a value is far outside the training range")

    def read(self, cell: Any, marks: RowMarks) -> float | None:
        if isinstance(cell, str):
            return marks.quantity(self.name, cell, self.notation)
        if isinstance(cell, int | float) and self.takes_bare_numbers:
            try:
                return float(cell)
            except OverflowError:
                return math.inf
        if isinstance(cell, Sized):
            raise self.error(cell, f"is not one {self.notation.kind}. Give one row at a time.")
        return None if cell is None else quantity(cell, self.notation)

    def _add_gap(self, word: str, features: Features) -> None:
        word = "" if word.lower() in MISSING else word
        if word in self.flags:
            features[self.flags[word]] = 1.0
        else:
            self.warn("a cell could not be read and counted as missing" if word else _EMPTY)


class RawEncoder(QuantityEncoder):
    """A number as it is, for the textbook neuron, which has no way to fill a gap."""

    def add(self, value: Any, features: Features, marks: RowMarks) -> None:
        number = self.read(self.cell(value), marks)
        if number is None or math.isinf(number):
            raise self.error(value, "is not a finite number. The textbook neuron fills in nothing.")
        features[self.start] = number
        if not self.lowest <= number <= self.highest:
            self.warn("a value is far outside the training range")


class CategoryEncoder(ColumnEncoder):
    """One-hot. A value that training did not see sets nothing."""

    def __init__(self, column: Mapping[str, Any]) -> None:
        super().__init__(column)
        self.places = {key: place for place, key in enumerate(column["values"], self.start)}
        self.loose_places = {loose_key(key, self.notation): place for key, place in self.places.items()}
        self.as_written = {key: place for key, place in self.places.items() if self._is_own_key(key)}

    def add(self, value: Any, features: Features, marks: RowMarks) -> None:
        if type(value) is str and value in self.as_written:  # the usual case, quickly
            features[self.as_written[value]] = 1.0
            return
        key = "" if (cell := self.cell(value)) is None else category_key(cell_text(cell))
        place = self.places.get(key, self.loose_places.get(loose_key(key, self.notation)))
        if place is not None:
            features[place] = 1.0
        else:
            self.warn("a value that the model has no weight for counted for nothing" if key else _EMPTY)

    @staticmethod
    def _is_own_key(key: str) -> bool:
        return category_key(key) == key and key not in _ERROR_CELLS


class TextEncoder(ColumnEncoder):
    """TF-IDF: (1 + log count) · idf for each term, scaled to length 1."""

    def __init__(self, column: Mapping[str, Any]) -> None:
        super().__init__(column)
        self.by_characters = column["by_characters"]
        self.terms = dict(zip(column["terms"], enumerate(column["rarities"], self.start), strict=True))

    def add(self, value: Any, features: Features, marks: RowMarks) -> None:
        if (cell := self.cell(value)) is None:
            self.warn(_EMPTY)
            return
        found: Features = {}
        repeats: dict[tuple[int, float], int] = {}
        for term in filter(None, map(self.terms.get, text_terms(cell_text(cell), self.by_characters))):
            place, idf = term
            if place in found:
                repeats[term] = repeats.get(term, 1) + 1
            found[place] = idf
        for (place, idf), times in repeats.items():
            found[place] = (1 + math.log(times)) * idf
        if not (length := math.hypot(*found.values())):
            self.warn("a text had no word that the model knows")
        for place, weight in found.items():
            features[place] = weight / length


class IndexedEncoder:
    """The features of a libsvm row, which is {index: value}."""

    def __init__(self, column: Mapping[str, Any]) -> None:
        self.places = {index: place for place, index in enumerate(column["indices"])}
        self.centers, self.scales = column["centers"], column["scales"]
        self.zeros = {place: self._scaled(place, 0.0) for place, center in enumerate(self.centers) if center}

    def features(self, row: Mapping[Any, Any]) -> Features:
        features = self.zeros.copy()
        for key, value in row.items():
            try:
                index, number = int(str(key)), float(as_cell(value))
            except (TypeError, ValueError, OverflowError):
                index, number = -1, math.nan
            if index < 0 or not math.isfinite(number):
                given = reprlib.repr({key: value})
                raise InputError(f"A libsvm model takes {{index: finite number}}, not {given}.")
            if index in self.places:
                features[self.places[index]] = self._scaled(self.places[index], number)
            elif number:
                warn("A feature that the model never saw counted for nothing.")
        return features

    def _scaled(self, place: int, number: float) -> float:
        return float(max(-FARTHEST, min((number - self.centers[place]) / self.scales[place], FARTHEST)))


class RowEncoder:
    """Encodes rows. It changes nothing once it is built, so threads can share it."""

    def __init__(self, columns: Sequence[Mapping[str, Any]], raw: bool, layouts: list[list[str]]) -> None:
        """`layouts` are the orders in which a model that had no header takes values without names."""
        self.raw, self.layouts = raw, layouts
        self.indexed = IndexedEncoder(columns[0]) if columns[0]["kind"] == "libsvm" else None
        kinds: dict[str, type[ColumnEncoder]] = {"category": CategoryEncoder, "text": TextEncoder}
        other = RawEncoder if raw else QuantityEncoder
        self.columns = [] if self.indexed else [kinds.get(one["kind"], other)(one) for one in columns]
        self.names = [column.name for column in self.columns]
        self.notations = [column.notation for column in self.columns]
        self.takes_text = [column["kind"] for column in columns] == ["text"]

    def encode(self, row: Any) -> tuple[list[int], Sequence[float]]:
        """The places of the row's features, and their values."""
        if self.indexed:
            features = self.indexed.features(self._as_dict(row))
        else:
            cells, features = self._cells(row), {}
            marks = RowMarks(cells, self.notations)
            for column, cell in zip(self.columns, cells, strict=False):
                column.add(cell, features, marks)
        values = list(features.values())
        return list(features), values if self.raw else array("f", values)  # float32, as in training

    def _cells(self, row: Any) -> list[Any]:
        if self.takes_text and isinstance(row, str):
            return [row]
        row = row if type(row) is dict else self._as_dict(row)
        try:
            return [row[name] for name in self.names]
        except KeyError:
            pass
        return find_cells(row, self.names, self.layouts)

    def _as_dict(self, row: Any) -> dict[Any, Any]:
        if hasattr(row, "keys"):  # also a pandas Series, or a row of sqlite3
            return dict(row)
        if hasattr(row, "_asdict"):
            return dict(row._asdict())
        if self.layouts and (isinstance(row, list | tuple) or getattr(row, "ndim", 0) == 1):
            return dict(enumerate(row))
        wanted = "{index: value}" if self.indexed else "{column: value}" + " or a text" * self.takes_text
        raise InputError(f"One row must be a dict {wanted}, not {reprlib.repr(row)}.")
