"""Numbers, dates and times: each becomes one standardised feature, with indicators for missing values."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sized
from functools import partial
from typing import TYPE_CHECKING, Annotated, Any, ClassVar, Self

import msgspec
import numpy as np
from msgspec.structs import replace

from rosenblatt.base.arrays import Array
from rosenblatt.base.lazy import pl
from rosenblatt.base.reporter import option, warn
from rosenblatt.base.spellings import MISSING
from rosenblatt.base.text import ALL_DIGITS, count, number, quoted
from rosenblatt.base.values import Notation, quantity
from rosenblatt.features.cells import missing_markers, parse_quantities, quantities, refuse_infinite
from rosenblatt.features.columns.base import (
    CONSTANT,
    EMPTY_CELL,
    LARGEST_FEATURE,
    CellEncoder,
    Column,
    Entries,
    OneHot,
    Positive,
    RowFeatures,
    Transform,
    is_common,
    one_hot,
    require_distinct,
)
from rosenblatt.features.columns.outliers import Limits, as_bounds, clipping_limits, without_outliers
from rosenblatt.features.columns.unclear import how_unclear_cells_are_read, is_unclear, unclear_rows
from rosenblatt.features.exact import ExactColumn
from rosenblatt.features.row_cells import RowMarks, cell_text

if TYPE_CHECKING:
    from rosenblatt.features.drift import Drift
    from rosenblatt.features.sample import Sample, TrainingRows
    from rosenblatt.features.term_counts import TokenizedTexts
    from rosenblatt.read.table import Batch

FAR = 2  # A value is reported if it is this many standard deviations outside the training range.
MIN_ROWS_FOR_CYCLES = 100
# In a smaller table, 24 features of noise would cost accuracy, so the hour must show that it matters.
ROWS_FOR_ANY_HOURS = 10_000
WEEKDAYS = ["Thursday", "Friday", "Saturday", "Sunday", "Monday", "Tuesday", "Wednesday"]  # from 1970-01-01
HOURS = [f"{hour:02}:00-{hour:02}:59" for hour in range(24)]
ROUNDING = 1e-8  # in hours: as a float of days, 09:00 can fall just short of the hour
Shares = tuple[Annotated[float, msgspec.Meta(ge=0, le=1)], ...]


class Number(Column, tag="number", frozen=True):
    """A standardised number. A missing value gets the mean, and an outlier is clipped."""

    center: float
    scale: Positive
    flags: list[str]  # common words in place of a number, such as "unknown"; "" stands for a missing value
    range: tuple[float, float] | None = None  # the least and greatest training values, if they are known
    limits: Limits = (None, None)  # After training, only a side that had an outlier has one.

    description: ClassVar[str] = "Numbers, standardised"

    def __post_init__(self) -> None:
        require_distinct(self.flags)
        low, high = as_bounds(self.limits)
        if low >= high:
            raise ValueError("`limits` must be the lower and then the upper")

    @classmethod
    def fit(cls, name: str, notation: Notation, training: TrainingRows) -> Self | str:
        sample = training.sample
        values = sample.quantities(name, notation)
        known, flags = values, []
        if not (finite := np.isfinite(values)).all():
            for batch in sample.batches if np.isinf(values).any() else ():
                refuse_infinite(quantities(batch, name, notation), batch, name)
            words = missing_markers(sample.text(name)[np.flatnonzero(~finite)])
            counts = words.rename("word").value_counts().iter_rows()
            flags = sorted(word for word, times in counts if is_common(times, len(values)))
            known = values[finite]
        ordered = np.sort(known)
        if not len(known) or (ordered[0] == ordered[-1] and not flags):
            return CONSTANT
        usual = without_outliers(ordered)
        center, scale = _mean_and_deviation(known if len(usual) == len(known) else usual, usual[0], usual[-1])
        column = cls(name, center, scale, flags, limits=clipping_limits(ordered, usual, scale))
        return column._with_cycles(values, sample.labels)

    def _with_cycles(self, values: Array, labels: Array) -> Self:
        return self

    def transformer(self, notation: Notation, tokenized: TokenizedTexts | None) -> Transform:
        return partial(self._transform, notation)

    def _transform(self, notation: Notation, batch: Batch, source: str, drift: Drift) -> list[Entries]:
        values, shift = _read(notation, batch, source, drift), self.center / self.scale
        clipped = self._clipped(values, batch, source, drift)
        extremes = self._track_range(clipped, batch, source, drift)
        with np.errstate(over="ignore"):
            scaled = clipped / self.scale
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

    def _clipped(self, values: Array, batch: Batch, source: str, drift: Drift) -> Array:
        if self.limits == (None, None):
            return values
        low, high = as_bounds(self.limits)
        if not len(rows := np.flatnonzero((values < low) | (values > high))):
            return values
        refuse_infinite(values, batch, source)
        drift.clipped.add(batch, rows, batch.cells[source][rows])
        return values.clip(low, high)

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
        """A limit that no row reached is dropped, so that most columns are not clipped at all.

        With `widen`, a range that was not known stays so, since these rows are only the latest.
        """
        if drift.low > drift.high or (widen and not self.range):
            return self
        low, high = self.range or (drift.low, drift.high)
        low, high = min(low, drift.low), max(high, drift.high)
        limits = tuple(limit if limit in (low, high) else None for limit in self.limits)
        return replace(self, range=(low, high), limits=limits)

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

    def describe_limits(self) -> str:
        ends = zip(("at least", "at most"), self.limits, strict=True)
        return "".join(f", {words} {number(limit, ALL_DIGITS)}" for words, limit in ends if limit is not None)

    def drift_warnings(self, drift: Drift, new_table: bool) -> list[str]:
        warnings = []
        if drift.unknown.total:
            cells = count(drift.unknown.total, "cell")
            warnings.append(f"{cells} could not be read and counted as missing ({drift.unknown})")
        if drift.unclear.total:
            warnings.append(f"{drift.unclear_cause} ({drift.unclear})")
        if drift.clipped.total:
            reached = [self._written(end) for end in (drift.low, drift.high) if end in self.limits]
            values = count(drift.clipped.total, "extreme value")
            warnings.append(f"{values} counted as {' or '.join(reached)} ({drift.clipped})")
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
    """A standardised number of days, with the weekday and the hour as one-hot features if they vary."""

    weekly: bool = False
    # The share of the training rows on each weekday, and in each hour. Formats 1 and 2 have neither.
    weekday_shares: Shares = ()
    hour_shares: Shares = ()

    description: ClassVar[str] = "Dates, as days"
    unit_suffix: ClassVar[str] = " (days since 1970)"

    def __post_init__(self) -> None:
        super().__post_init__()
        weekdays = len(WEEKDAYS) if self.weekly else 0
        if len(self.weekday_shares) not in (0, weekdays) or len(self.hour_shares) not in (0, len(HOURS)):
            raise ValueError("a date must have a share for each weekday and hour, or for none")

    def _with_cycles(self, values: Array, labels: Array) -> Self:
        if len(values) < MIN_ROWS_FOR_CYCLES:
            return self
        known, labels = values[~np.isnan(values)], labels[~np.isnan(values)]
        weekdays, hours = (
            _shares(counts) if np.count_nonzero(counts) > 1 else () for counts in _cycle_counts(known)
        )
        if len(known) < ROWS_FOR_ANY_HOURS and not _are_related(hour(known), labels):
            hours = ()
        return replace(self, weekly=bool(weekdays), weekday_shares=weekdays, hour_shares=hours)

    def grow(self, notation: Notation, training: TrainingRows, rows_before: int) -> Self:
        values, old = training.sample.quantities(self.name, notation), (self.weekday_shares, self.hour_shares)
        weekdays, hours = (
            _shares(np.multiply(shares, rows_before) + counts) if shares else ()
            for shares, counts in zip(old, _cycle_counts(values[np.isfinite(values)]), strict=True)
        )
        return replace(self, weekday_shares=weekdays, hour_shares=hours)

    def cycles(self) -> list[tuple[list[str], OneHot]]:
        """The names and features of the weekdays and of the hours, where it has them."""
        cycles, start = [], 1 + len(self.flags)
        if self.weekly:
            shares = np.array(self.weekday_shares or [1 / len(WEEKDAYS)] * len(WEEKDAYS))
            cycles.append((WEEKDAYS, OneHot(start, shares, shares if self.weekday_shares else 0 * shares)))
            start += len(WEEKDAYS)
        if self.hour_shares:
            cycles.append((HOURS, OneHot(start, np.array(self.hour_shares), np.array(self.hour_shares))))
        return cycles

    def _cycle_entries(self, values: Array) -> list[Entries]:
        entries, is_date = [], np.isfinite(values)
        for names, run in self.cycles():
            slots = (weekday if names is WEEKDAYS else hour)(np.where(is_date, values, 0)).astype(np.intp)
            entries += run.entries(np.where(is_date & (run.shares[slots] > 0), slots, -1))
        return entries

    def features(self) -> list[str]:
        return super().features() + [f"{self.name} = {slot}" for names, _ in self.cycles() for slot in names]

    def one_hots(self) -> list[OneHot]:
        return [run for _, run in self.cycles()]

    def _written(self, value: float) -> str:
        return str(np.datetime64(math.floor(value), "D"))


class Time(Number, tag="time", frozen=True):
    """A standardised number of seconds: a time of day, or a duration."""

    description: ClassVar[str] = "Times, as seconds"
    unit_suffix: ClassVar[str] = " (seconds)"


def weekday(days: Any) -> Any:
    """The index in `WEEKDAYS`, for one date or an array of them."""
    return days // 1 % 7


def hour(days: Any) -> Any:
    return (days * 24 + ROUNDING) // 1 % 24


def _cycle_counts(days: Array) -> tuple[Array, Array]:
    """How many dates fall on each weekday, and in each hour."""
    weekdays, hours = weekday(days).astype(np.intp), hour(days).astype(np.intp)
    return np.bincount(weekdays, minlength=len(WEEKDAYS)), np.bincount(hours, minlength=len(HOURS))


def _are_related(slots: Array, labels: Array) -> bool:
    """Whether Pearson's χ² is 3 standard deviations above what chance gives, as it is about 1 time in 100."""
    rows, columns = (np.unique(keys, return_inverse=True)[1] for keys in (slots, labels))
    counts = np.zeros((rows.max() + 1, columns.max() + 1))
    np.add.at(counts, (rows, columns), 1)
    expected = np.outer(counts.sum(axis=1), counts.sum(axis=0)) / len(labels)
    freedom = max(1, rows.max() * columns.max())
    return bool((np.square(counts - expected) / expected).sum() > freedom + 3 * np.sqrt(2 * freedom))


def _shares(counts: Array) -> Shares:
    return tuple(pl.Series(counts / counts.sum()).round_sig_figs(6))


def _read(notation: Notation, batch: Batch, source: str, drift: Drift) -> Array:
    """The column's quantities. The cells that are unclear go into the tally."""
    values, not_plain = parse_quantities(batch, source, notation)
    if len(rows := unclear_rows(batch, source, notation, not_plain)):
        drift.unclear.add(batch, rows, batch.cells[source][rows])
        drift.unclear_cause = how_unclear_cells_are_read(notation)
    return values


def _mean_and_deviation(values: Array, least: float, most: float) -> tuple[float, float]:
    if least == most:
        return float(least), 1.0
    # Dividing by a power of two is exact, and keeps the squares within the range of floats.
    size = 2.0 ** (math.frexp(max(-least, most))[1] - 1)
    scaled = values / size
    mean = scaled.sum() / len(values)
    return float(mean * size), math.sqrt(np.square(scaled - mean).sum() / len(values)) * size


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
        self.least, self.most = as_bounds(column["limits"])
        self.cycles = []  # each as its function, its first feature, and its shares
        start = self.start + 1 + len(self.flags)
        if column.get("weekly"):
            self.cycles.append((weekday, start, column["weekday_shares"]))
            start += len(WEEKDAYS)
        if column.get("hour_shares"):
            self.cycles.append((hour, start, column["hour_shares"]))
        # Among percentages, a bare number may stand for a hundredth of itself.
        is_scaled = notation.unit == "%" and notation.percent_limit is not None
        self.takes_bare_numbers = notation.kind == "number" and not is_scaled and quantity(1, notation) == 1
        least, most = column["range"] or (-math.inf, math.inf)
        self.lowest, self.highest = usual_bounds(least, most, self.scale)

    def add(self, value: Any, features: RowFeatures, marks: RowMarks) -> None:
        # The usual case comes first, for speed. NaN fails the test of its size.
        if type(value) in (float, int) and -1e300 < value < 1e300 and self.takes_bare_numbers:
            amount: float | None = value
        else:
            amount = self.read(cell := self.cell(value), marks)
        if amount is None:
            self._add_missing("" if cell is None else cell_text(cell), features)
            return
        if math.isinf(amount):
            raise self.error(value, "is infinite. Give a finite number, or None.")
        if self.cycles:
            self.add_cycles(amount, features)
        if not self.least <= amount <= self.most:
            amount = min(max(amount, self.least), self.most)
            self.warn("an extreme value counted as the column's limit")
        scaled = amount / self.scale - self.center / self.scale
        if not -LARGEST_FEATURE < scaled < LARGEST_FEATURE:
            scaled = math.copysign(LARGEST_FEATURE, scaled)
        features[self.start] = scaled
        if not self.lowest <= amount <= self.highest:
            self.warn("a value is far outside the training range")

    def add_cycles(self, days: float | None, features: RowFeatures) -> None:
        """Set the weekday and the hour. One that is missing, or that training never saw, is the average."""
        for slot_of, start, shares in self.cycles:
            slot = None if days is None else int(slot_of(days))
            if slot is None or (shares and not shares[slot]):
                features.update(enumerate(shares, start))
            else:
                features[start + slot] = 1.0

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
        self.add_cycles(None, features)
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
