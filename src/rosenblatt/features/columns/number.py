"""Numbers, dates and times: each becomes one standardised feature, with indicators for missing values."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sized
from functools import partial
from typing import TYPE_CHECKING, Any, ClassVar, Self

import numpy as np
from msgspec.structs import replace

from rosenblatt.base.arrays import Array
from rosenblatt.base.lazy import pl
from rosenblatt.base.reporter import option, warn
from rosenblatt.base.spellings import MISSING
from rosenblatt.base.text import count, number, quoted
from rosenblatt.base.values import Notation, quantity
from rosenblatt.features.cells import missing_markers, parse_quantities, quantities, refuse_infinite
from rosenblatt.features.columns.base import (
    CONSTANT,
    EMPTY_CELL,
    LARGEST_FEATURE,
    CellEncoder,
    Column,
    Entries,
    Positive,
    RowFeatures,
    Transform,
    one_hot,
    require_distinct,
)
from rosenblatt.features.columns.unclear import how_unclear_cells_are_read, is_unclear, unclear_rows
from rosenblatt.features.exact import ExactColumn
from rosenblatt.features.row_cells import RowMarks, cell_text

if TYPE_CHECKING:
    from rosenblatt.features.drift import Drift
    from rosenblatt.features.sample import Sample, TrainingRows
    from rosenblatt.features.term_counts import TokenizedTexts
    from rosenblatt.read.table import Batch

FAR = 2  # A value is reported if it is this many standard deviations outside the training range.
MIN_ROWS_FOR_WEEKDAYS = 100
WEEKDAYS = ["Thursday", "Friday", "Saturday", "Sunday", "Monday", "Tuesday", "Wednesday"]  # from 1970-01-01


class Number(Column, tag="number", frozen=True):
    """A standardised number. A missing value gets the mean."""

    center: float
    scale: Positive
    flags: list[str]  # common words in place of a number, such as "unknown"; "" stands for a missing value
    range: tuple[float, float] | None = None  # the least and greatest training values, if they are known

    description: ClassVar[str] = "Numbers, standardised"

    def __post_init__(self) -> None:
        require_distinct(self.flags)

    @classmethod
    def fit(cls, name: str, notation: Notation, training: TrainingRows) -> Self | str:
        sample = training.sample
        values = sample.quantities(name, notation)
        if np.isinf(values).any():
            for batch in sample.batches:
                refuse_infinite(quantities(batch, name, notation), batch, name)
        missing, flags, known = np.flatnonzero(np.isnan(values)), [], values
        if len(missing):
            counts = missing_markers(sample.text(name)[missing]).rename("word").value_counts().iter_rows()
            flags = sorted(word for word, times in counts if times >= max(3, len(values) / 100))
            known = np.delete(values, missing)
        if not len(known) or (known.min() == known.max() and not flags):
            return CONSTANT
        return cls(name, *_mean_and_deviation(known), flags)._with_cycles(known, len(values))

    def _with_cycles(self, known: Array, rows: int) -> Self:
        return self

    def transformer(self, notation: Notation, tokenized: TokenizedTexts | None) -> Transform:
        return partial(self._transform, notation)

    def _transform(self, notation: Notation, batch: Batch, source: str, drift: Drift) -> list[Entries]:
        values, shift = _read(notation, batch, source, drift), self.center / self.scale
        extremes = self._track_range(values, batch, source, drift)
        with np.errstate(over="ignore"):
            scaled = values / self.scale
            scaled -= shift
        entries, empty, unreadable = self._cycle_entries(values), 0, 0
        # A missing value makes the extremes NaN, which fails this test too.
        if not all(abs(extreme / self.scale - shift) < LARGEST_FEATURE for extreme in extremes):
            refuse_infinite(values, batch, source)
            scaled = np.nan_to_num(scaled).clip(-LARGEST_FEATURE, LARGEST_FEATURE)
            missing = np.flatnonzero(np.isnan(values))
            words = missing_markers(batch.cells[source][missing])
            rows, flags = one_hot(words, pl.Series(self.flags, dtype=pl.String))
            entries.insert(0, Entries(missing[rows], 1 + flags))
            strays = np.flatnonzero(~words.is_in(["", *self.flags]))
            drift.unknown.add(batch, missing[strays], words[strays])
            empty, unreadable = int((words == "").sum()), len(strays)
        drift.filled += len(batch) - empty
        drift.known += len(batch) - empty - unreadable
        return [Entries(slice(None), 0, scaled), *entries]

    def _cycle_entries(self, values: Array) -> list[Entries]:
        return []

    def raw_values(self, notation: Notation, batch: Batch, source: str, drift: Drift) -> Array:
        """The numbers as they are, for the textbook neuron, which cannot fill in a missing one."""
        values = _read(notation, batch, source, drift)
        if not (finite := np.isfinite(values)).all():
            advice = f"{option('model', 'neuron')} fills in nothing; the default does."
            raise batch.error(f"{{}} is not a finite number. {advice}", source, pl.Series(~finite))
        self._track_range(values, batch, source, drift)
        drift.filled += len(batch)
        drift.known += len(batch)
        return values

    def _track_range(self, values: Array, batch: Batch, source: str, drift: Drift) -> tuple[float, float]:
        """Tally the range and the far values. Returns the least and greatest, which are NaN if any is."""
        low, high = extremes = float(values.min(initial=np.inf)), float(values.max(initial=-np.inf))
        if math.isnan(low):
            low = float(np.fmin.reduce(values, initial=np.inf))
            high = float(np.fmax.reduce(values, initial=-np.inf))
        drift.low, drift.high = min(drift.low, low), max(drift.high, high)
        if self.range:
            lowest, highest = usual_bounds(*self.range, self.scale)
            if low < lowest or high > highest:
                rows = np.flatnonzero((values < lowest) | (values > highest))
                drift.far.add(batch, rows, batch.cells[source][rows])
        return extremes

    def with_range(self, drift: Drift, widen: bool) -> Self:
        """With `widen`, a range that was not known stays so, since these rows are only the latest."""
        if drift.low > drift.high or (widen and not self.range):
            return self
        low, high = self.range or (drift.low, drift.high)
        return replace(self, range=(min(low, drift.low), max(high, drift.high)))

    @classmethod
    def hashes(cls, batch: Batch, name: str, notation: Notation) -> Array:
        return pl.Series(quantities(batch, name, notation)).hash().to_numpy()

    @classmethod
    def exact(cls, name: str, notation: Notation, rows: Sample) -> ExactColumn:
        for batch in rows.batches if notation.percent_limit or notation.short_times == "unclear" else ():
            _, not_plain = parse_quantities(batch, name, notation)
            if len(unclear := unclear_rows(batch, name, notation, not_plain)):
                place = f"{batch.origin.unit} {batch.lines[unclear[0]]}"
                warn(f"Column {quoted([name])}: {how_unclear_cells_are_read(notation)} (first in {place}).")
                break
        return ExactColumn.of_quantities(name + cls.unit_suffix, name, notation, rows.batches)

    def features(self) -> list[str]:
        flags = [f"{self.name} = {flag or '(missing)'}" for flag in self.flags]
        return [self.name + self.unit_suffix, *flags]

    def summary(self) -> str:
        return self.name

    def units(self) -> tuple[Array, Array]:
        center, scale = super().units()
        center[0], scale[0] = self.center, self.scale
        return center, scale

    def drift_warnings(self, drift: Drift, new_table: bool) -> list[str]:
        warnings = []
        if drift.unknown.total:
            cells = count(drift.unknown.total, "cell")
            warnings.append(f"{cells} could not be read and counted as missing ({drift.unknown})")
        if drift.unclear.total:
            warnings.append(f"{drift.unclear_cause} ({drift.unclear})")
        if self.range and drift.far.total:
            span = " to ".join(map(self._written, self.range))
            values = count(drift.far.total, "value")
            warnings.append(f"{values} far outside the training range, {span} ({drift.far})")
        return warnings

    def _written(self, value: float) -> str:
        return number(value)

    def why_unusable(self, drift: Drift) -> str:
        return f"no cell of {quoted([self.name])} could be read as a {self.kind} ({drift.unknown})"

    def expects_missing(self) -> bool:
        return "" in self.flags


class Date(Number, tag="date", frozen=True):
    """A standardised number of days and, if `weekly`, the day of the week as one-hot features."""

    weekly: bool = False

    description: ClassVar[str] = "Dates, as days"
    unit_suffix: ClassVar[str] = " (days since 1970)"

    def _with_cycles(self, known: Array, rows: int) -> Self:
        weekdays = np.unique(np.floor(known) % 7)
        return replace(self, weekly=rows >= MIN_ROWS_FOR_WEEKDAYS and len(weekdays) > 1)

    def _cycle_entries(self, values: Array) -> list[Entries]:
        if not self.weekly:
            return []
        rows = np.flatnonzero(np.isfinite(values))
        return [Entries(rows, 1 + len(self.flags) + np.floor(values[rows]).astype(np.int64) % 7)]

    def features(self) -> list[str]:
        weekdays = [f"{self.name} = {day}" for day in WEEKDAYS] if self.weekly else []
        return [*super().features(), *weekdays]

    def one_hot_shares(self) -> Array:
        shares = super().one_hot_shares()
        shares[1 + len(self.flags) :] = 1 / len(WEEKDAYS)
        return shares

    def _written(self, value: float) -> str:
        return str(np.datetime64(math.floor(value), "D"))


class Time(Number, tag="time", frozen=True):
    """A standardised number of seconds: a time of day, or a duration."""

    description: ClassVar[str] = "Times, as seconds"
    unit_suffix: ClassVar[str] = " (seconds)"


def _read(notation: Notation, batch: Batch, source: str, drift: Drift) -> Array:
    """The column's quantities. The cells that are unclear go into the tally."""
    values, not_plain = parse_quantities(batch, source, notation)
    if len(rows := unclear_rows(batch, source, notation, not_plain)):
        drift.unclear.add(batch, rows, batch.cells[source][rows])
        drift.unclear_cause = how_unclear_cells_are_read(notation)
    return values


def _mean_and_deviation(values: Array) -> tuple[float, float]:
    low, high = float(values.min()), float(values.max())
    if low == high:
        return low, 1.0
    # Dividing by a power of two is exact, and keeps the squares within the range of floats.
    size = 2.0 ** (np.frexp(max(-low, high))[1] - 1)
    scaled = values / size
    return float(scaled.mean() * size), float(scaled.std() * size)


def usual_bounds(least: float, most: float, scale: float) -> tuple[float, float]:
    """The bounds past which a value is far outside this training range."""
    lowest = least - FAR * scale
    if least > scale:  # Catch values in too large a unit, such as kilograms among grams.
        lowest = max(lowest, least / 10)
    return lowest, most + FAR * scale


class NumberCell(CellEncoder):
    """The one-row form of `Number`, `Date` and `Time`."""

    def __init__(self, column: Mapping[str, Any], notation: Notation) -> None:
        super().__init__(column, notation)
        self.center, self.scale = column["center"], column["scale"]
        self.flags = {word: index for index, word in enumerate(column["flags"], self.start + 1)}
        self.weekly = column.get("weekly", False)
        # Among percentages, a bare number may stand for a hundredth of itself.
        is_scaled = notation.unit == "%" and notation.percent_limit is not None
        self.takes_bare_numbers = notation.kind == "number" and not is_scaled and quantity(1, notation) == 1
        least, most = column["range"] or (-math.inf, math.inf)
        self.lowest, self.highest = usual_bounds(least, most, self.scale)

    def add(self, value: Any, features: RowFeatures, marks: RowMarks) -> None:
        # The usual case comes first, for speed. Only NaN differs from itself.
        if type(value) is float and value == value and self.takes_bare_numbers:
            amount: float | None = value
        else:
            amount = self.read(cell := self.cell(value), marks)
        if amount is None:
            self._add_missing("" if cell is None else cell_text(cell), features)
            return
        if math.isinf(amount):
            raise self.error(value, "is infinite. Give a finite number, or None.")
        scaled = amount / self.scale - self.center / self.scale
        if not -LARGEST_FEATURE < scaled < LARGEST_FEATURE:
            scaled = math.copysign(LARGEST_FEATURE, scaled)
        features[self.start] = scaled
        if self.weekly:
            features[self.start + 1 + len(self.flags) + math.floor(amount) % 7] = 1.0
        if not self.lowest <= amount <= self.highest:
            self.warn("a value is far outside the training range")

    def read(self, cell: Any, marks: RowMarks) -> float | None:
        if (isinstance(cell, str) or self.notation.unit) and is_unclear(str(cell), self.notation):
            self.warn(how_unclear_cells_are_read(self.notation))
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

    def _add_missing(self, word: str, features: RowFeatures) -> None:
        word = "" if word.lower() in MISSING else word
        if word in self.flags:
            features[self.flags[word]] = 1.0
        else:
            self.warn("a cell could not be read and counted as missing" if word else EMPTY_CELL)


class RawNumberCell(NumberCell):
    """The one-row form of `Number.raw_values`."""

    def add(self, value: Any, features: RowFeatures, marks: RowMarks) -> None:
        amount = self.read(self.cell(value), marks)
        if amount is None or math.isinf(amount):
            raise self.error(value, "is not a finite number. The textbook neuron fills in nothing.")
        features[self.start] = amount
        if not self.lowest <= amount <= self.highest:
            self.warn("a value is far outside the training range")
