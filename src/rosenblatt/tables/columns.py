"""What each kind of column becomes. Each is learnt from a sample, and then applies to any batch."""

from collections import Counter
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, ClassVar

import numpy as np
import polars as pl

from rosenblatt.engine.values import Array
from rosenblatt.tables.cells import category_keys, is_missing, loosely, numbers
from rosenblatt.tables.dates import dates
from rosenblatt.tables.table import Batch
from rosenblatt.tables.tokens import terms

# So that a wild value, in standard deviations, cannot overflow float32 when it is multiplied.
FARTHEST = 1e12
_MONTH = r"^([12][0-9]{3})[-/年](0?[1-9]|1[0-2])月?$"
WEEKDAYS = ["Thursday", "Friday", "Saturday", "Sunday", "Monday", "Tuesday", "Wednesday"]  # from 1970-01-01


@dataclass
class Encoded:
    """A column's features for one batch: one that every row has, then entries of a sparse block."""

    values: Array | None = None
    rows: Array | None = None
    places: Array | None = None
    amounts: Array | float = 1.0
    strays: Counter[str] = field(default_factory=Counter)  # cells that could not be read


@dataclass(frozen=True)
class Column:
    kind: ClassVar[str]
    name: str

    def features(self) -> list[str]:
        raise NotImplementedError

    def encode(self, batch: Batch, source: str) -> Encoded:
        """`source` is the column's name in this batch."""
        raise NotImplementedError

    def units(self) -> tuple[Any, Any]:
        """The center and scale of each feature: its own value is center + scale · x."""
        width = len(self.features())
        return np.zeros(width), np.ones(width)


def _one_hot(keys: pl.Series, known: pl.Series) -> tuple[Array, Array]:
    """The rows whose key is known, and the place of each one's key."""
    places = keys.replace_strict(
        known, pl.int_range(len(known), eager=True), default=-1, return_dtype=pl.Int32
    )
    rows = np.flatnonzero(places >= 0)
    return rows, places.to_numpy()[rows]


@dataclass(frozen=True)
class Number(Column):
    """Standardised. A gap gets the mean; common gaps and words, such as "unknown", also get a flag."""

    kind = "number"
    center: float
    scale: float
    flags: list[str]

    @staticmethod
    def read(batch: Batch, source: str) -> pl.Series:
        return numbers(batch, source)

    def features(self) -> list[str]:
        return [self.name, *(f"{self.name} = {flag or '(missing)'}" for flag in self.flags)]

    def units(self) -> tuple[Any, Any]:
        center, scale = super().units()
        center[0], scale[0] = self.center, self.scale
        return center, scale

    def encode(self, batch: Batch, source: str) -> Encoded:
        values = self.read(batch, source).to_numpy()
        with np.errstate(over="ignore"):
            encoded = Encoded(values / self.scale - self.center / self.scale)
        assert encoded.values is not None
        if not max(encoded.values.max(), -encoded.values.min()) < FARTHEST:  # NaN comes this way too
            refuse_infinite(values, batch, source)
            encoded.values = np.nan_to_num(encoded.values).clip(-FARTHEST, FARTHEST)
            gaps = np.flatnonzero(np.isnan(values))
            words = gap_words(batch.cells[source][gaps])
            rows, encoded.places = _one_hot(words, pl.Series(self.flags, dtype=pl.String))
            encoded.rows = gaps[rows]
            encoded.strays.update(words.filter(~words.is_in(["", *self.flags])))
        return encoded


def refuse_infinite(values: Array, batch: Batch, source: str) -> None:
    if (infinite := np.isinf(values)).any():
        raise batch.error(
            "{} is infinite. Give a finite number, or leave the cell empty.", source, pl.Series(infinite)
        )


def gap_words(cells: pl.Series) -> pl.Series:
    """What stands where a number should, with "" for every way of writing "missing"."""
    cells = cells.cast(pl.String)
    return cells.set(is_missing(cells), "")


@dataclass(frozen=True)
class Date(Number):
    """A number of days, and if `weekly`, the day of the week."""

    kind = "date"
    weekly: bool = False

    @staticmethod
    def read(batch: Batch, source: str) -> pl.Series:
        """A month, such as 2024-03, stands for its first day."""
        cells = batch.cells[source].cast(pl.String).str.replace(_MONTH, "${1}-${2}-01")
        return dates(replace(batch, cells=cells.to_frame()), source)

    def features(self) -> list[str]:
        weekdays = [f"{self.name} = {day}" for day in WEEKDAYS if self.weekly]
        return [f"{self.name} (days since 1970)", *super().features()[1:], *weekdays]

    def encode(self, batch: Batch, source: str) -> Encoded:
        encoded = super().encode(batch, source)
        if self.weekly:
            days = self.read(batch, source).to_numpy()
            rows = np.flatnonzero(~np.isnan(days))
            places = len(self.flags) + np.floor(days[rows]).astype(np.int64) % 7
            encoded.rows = rows if encoded.rows is None else np.append(encoded.rows, rows)
            encoded.places = places if encoded.places is None else np.append(encoded.places, places)
        return encoded


@dataclass(frozen=True)
class Category(Column):
    """One-hot. A value that was not seen in training sets nothing."""

    kind = "category"
    values: list[str]

    def features(self) -> list[str]:
        return [f"{self.name} = {value or '(missing)'}" for value in self.values]

    def encode(self, batch: Batch, source: str) -> Encoded:
        keys, known = category_keys(batch, source), pl.Series(self.values, dtype=pl.String)
        spellings = dict(zip(loosely(known), known, strict=True))
        strange = keys.filter(~keys.is_in(known.implode())).unique()
        respelt = loosely(strange).replace_strict(spellings, default=strange, return_dtype=pl.String)
        return Encoded(None, *_one_hot(keys.replace(strange, respelt), known))


@dataclass(frozen=True)
class FreeText(Column):
    """TF-IDF: (1 + log count) · rarity for each term, with each row scaled to length 1."""

    kind = "text"
    by_characters: bool
    terms: list[str]
    rarities: list[float]

    def features(self) -> list[str]:
        return [f"{self.name} has '{term}'" for term in self.terms]

    @cached_property
    def _vocabulary(self) -> pl.DataFrame:
        return pl.DataFrame({"term": self.terms, "rarity": self.rarities}).with_row_index("place")

    def encode(self, batch: Batch, source: str) -> Encoded:
        found = terms(batch.cells[source], self.by_characters).join(self._vocabulary, on="term")
        counted = found.group_by("row", "place").agg(pl.len(), pl.first("rarity")).sort("row", "place")
        rows, places, counts, rarities = (column.to_numpy() for column in counted)
        amounts = (1 + np.log(counts)) * rarities
        return Encoded(None, rows, places, amounts / np.sqrt(np.bincount(rows, amounts**2))[rows])


@dataclass(frozen=True)
class Indexed(Column):
    """The features of a libsvm file. Only the indices that training saw take up room."""

    kind = "libsvm"
    indices: list[int]
    centers: list[float]  # all 0 unless the file is dense, since centring fills in the zeros
    scales: list[float]

    def features(self) -> list[str]:
        return [f"feature {index}" for index in self.indices]

    def units(self) -> tuple[Any, Any]:
        return self._arrays[1:]

    @cached_property
    def _arrays(self) -> tuple[Array, Array, Array]:
        return np.array(self.indices), np.array(self.centers), np.array(self.scales)

    def encode(self, batch: Batch, source: str) -> Encoded:
        (indices, centers, scales), matrix = self._arrays, batch.matrix
        found = pl.Series(matrix.indices.astype(np.int64, copy=False))
        kept, places = _one_hot(found, pl.Series(indices))
        rows, amounts = np.repeat(np.arange(len(batch)), np.diff(matrix.indptr))[kept], matrix.data[kept]
        if centers.any():
            full = np.zeros((len(batch), len(indices)))
            full[rows, places] = amounts
            rows, places = (grid.ravel() for grid in np.indices(full.shape))
            amounts = (full - centers).ravel()
        return Encoded(None, rows, places, (amounts / scales[places]).clip(-FARTHEST, FARTHEST))


KINDS: dict[str, type[Column]] = {
    column.kind: column for column in (Number, Date, Category, FreeText, Indexed)
}
