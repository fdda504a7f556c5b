"""Categories: each value becomes a one-hot feature."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from functools import partial
from typing import TYPE_CHECKING, Annotated, Any, ClassVar, Self

import msgspec
import numpy as np
from msgspec.structs import replace

from rosenblatt.base.arrays import Array
from rosenblatt.base.lazy import pl
from rosenblatt.base.limits import MAX_CATEGORIES
from rosenblatt.base.text import count, quoted
from rosenblatt.base.values import Notation, Spellings, category_key, loose_key
from rosenblatt.features.cells import category_keys, count_categories, loose_keys
from rosenblatt.features.columns.base import (
    CONSTANT,
    EMPTY_CELL,
    CellEncoder,
    Column,
    Entries,
    OneHot,
    RowFeatures,
    Transform,
    is_common,
    positions,
    require_distinct,
)
from rosenblatt.features.exact import GAP, ExactColumn
from rosenblatt.features.row_cells import RowMarks, cell_text

if TYPE_CHECKING:
    from rosenblatt.features.drift import Drift
    from rosenblatt.features.sample import Sample, TrainingRows
    from rosenblatt.features.term_counts import TokenizedTexts
    from rosenblatt.read.table import Batch

Share = Annotated[float, msgspec.Meta(gt=0, le=1)]
NEW_SHARE = 1e-9  # A value that a single row brings is too rare to change its column's average.
MAX_FILLED = 100  # The average of a column sets at most this many features.


class Category(Column, tag="category", frozen=True):
    """A one-hot category. A value that has no feature counts as the column's average."""

    values: Annotated[list[str], msgspec.Meta(min_length=1)]  # "" stands for a missing value
    shares: list[Share] | None = None  # each value's share of the training rows; None means equal shares
    averages_unknown: bool = False  # In formats 1 and 2, a value that has no feature sets nothing.

    description: ClassVar[str] = "Categories, one-hot"

    def __post_init__(self) -> None:
        require_distinct(self.values, *([] if self.shares is None else [self.shares]))
        if self.averages_unknown and self.shares is None:
            raise ValueError("`averages_unknown` needs `shares`")

    @classmethod
    def fit(cls, name: str, notation: Notation, training: TrainingRows) -> Self | str:
        counts = training.category_counts[name]
        respelt = counts.with_columns(key=_commonest_spellings(counts["key"], notation))
        totals = respelt.group_by("key", maintain_order=True).agg(pl.sum("count"))
        # A few gaps get no feature, unless they are all that varies, as in a column of ticks.
        if len(totals) > 2 and not is_common(totals.filter(key="")["count"].sum(), totals["count"].sum()):
            totals = totals.filter(pl.col("key") != "")
        if len(totals) < 2:
            return CONSTANT
        values, rows = totals.head(MAX_CATEGORIES).sort("key")
        shares = (rows / totals["count"].sum()).round_sig_figs(6)
        return cls(name, values.to_list(), shares.to_list(), averages_unknown=True)

    def grow(self, notation: Notation, training: TrainingRows, rows_before: int) -> Self:
        if notation.as_typed:  # A stored number must be counted under the spelling that the model has.
            counted = count_categories(training.batches(), {self.name: notation}, known=self.values)
        else:
            counted = training.category_counts
        keys, counts = counted[self.name]
        sizes = dict(zip(self.values, (self.one_hot_shares() * rows_before).tolist(), strict=True))
        known = dict(zip(loose_keys(pl.Series(self.values), notation), self.values, strict=True))
        for key, loose, spelling, times in zip(
            keys, loose_keys(keys, notation), _commonest_spellings(keys, notation), counts, strict=True
        ):
            value = key if key in sizes else known.get(loose, spelling)
            if value in sizes or len(sizes) < MAX_CATEGORIES:
                sizes[value] = sizes.get(value, 0) + times
        rows = rows_before + int(counts.sum())
        if self.averages_unknown and "" not in self.values and not is_common(sizes.get("", 0), rows):
            rows -= int(sizes.pop("", 0))
        shares = pl.Series(list(sizes.values())) / rows
        return replace(self, values=list(sizes), shares=shares.round_sig_figs(6).to_list())

    def extended(self, added: dict[Any, float]) -> Self:
        return replace(
            self, values=[*self.values, *added], shares=[*self.one_hot_shares().tolist(), *added.values()]
        )

    def transformer(self, notation: Notation, tokenized: TokenizedTexts | None) -> Transform:
        return partial(self._transform, notation, self.one_hots()[0])

    def _transform(
        self, notation: Notation, run: OneHot, batch: Batch, source: str, drift: Drift
    ) -> list[Entries]:
        keys = category_keys(batch, source, notation, self.values)
        known = pl.Series(self.values, dtype=pl.String)
        if len(unseen := keys.filter(~keys.is_in(known.implode())).unique()):
            spellings = dict(zip(loose_keys(known, notation), known, strict=True))
            loose = loose_keys(unseen, notation)
            keys = keys.replace(
                unseen, loose.replace_strict(spellings, default=unseen, return_dtype=pl.String)
            )
        slots, is_filled = positions(keys, known), (keys != "").to_numpy()
        is_unknown = is_filled & (slots < 0)
        drift.filled += int(is_filled.sum())
        drift.known += int((is_filled & ~is_unknown).sum())
        if is_unknown.any():
            cells = batch.cells[source]
            # A number is shown by its key, since a code that was parsed as 7.0 was typed as 7.
            shown = cells if cells.dtype == pl.String else keys
            drift.unknown.add(batch, np.flatnonzero(is_unknown), shown.filter(is_unknown))
        return run.entries(slots)

    @classmethod
    def hashes(cls, batch: Batch, name: str, notation: Notation) -> Array:
        return loose_keys(category_keys(batch, name, notation), notation).hash().to_numpy()

    @classmethod
    def exact(cls, name: str, notation: Notation, rows: Sample) -> ExactColumn:
        height = len(rows.labels)
        written = count_categories(rows.batches, {name: notation}, most=height)[name]["key"]
        keys = rows.keys(name, notation).replace(written, _commonest_spellings(written, notation))
        return ExactColumn.of_indicators(
            "category", lambda level: f"{name} = {level}", np.arange(height), keys.replace("", GAP), height
        )

    def features(self) -> list[str]:
        return [f"{self.name} = {value or GAP}" for value in self.values]

    def one_hots(self) -> list[OneHot]:
        shares = self.shares or [1 / len(self.values)] * len(self.values)
        fill = average_features(shares) if self.averages_unknown else [0.0] * len(shares)
        return [OneHot(0, np.array(shares), np.array(fill))]

    def drift_warnings(self, drift: Drift, new_table: bool) -> list[str]:
        # Held-out rows always have some rare values of their own, so those are not worth a warning.
        if not drift.unknown.total or not (new_table or len(self.values) >= MAX_CATEGORIES):
            return []
        cells = count(drift.unknown.total, "cell")
        return [f"{cells} with {unknown_value(self.averages_unknown)} ({drift.unknown})"]

    def why_unusable(self, drift: Drift) -> str:
        cause = f"no value of {quoted([self.name])} is one that the model knows ({drift.unknown})"
        return f"{cause}. It knows {quoted(self.values)}"

    def expects_missing(self) -> bool:
        return "" in self.values


def average_features(shares: Sequence[float]) -> list[float]:
    """The mean of the training rows. Of very many values the rare are left out, so that rows stay sparse."""
    least = 1 / MAX_FILLED if len(shares) > MAX_FILLED else 0
    return [share if share >= least else 0.0 for share in shares]


def unknown_value(averaged: bool) -> str:
    effect = "as the column's average" if averaged else "for nothing"
    return f"a value that the model has no weight for counted {effect}"


def _commonest_spellings(keys: pl.Series, notation: Notation) -> pl.Series:
    """For each key, the first that has the same value, as Paris is for PARIS. Keys come commonest first."""
    loose = loose_keys(keys, Notation("category", as_typed=notation.as_typed))
    pairs = pl.DataFrame({"key": keys, "loose": loose})
    return pairs.select(pl.first("key").over("loose")).to_series()


class CategoryCell(CellEncoder):
    """The one-row form of `Category`."""

    def __init__(self, column: Mapping[str, Any], notation: Notation) -> None:
        super().__init__(column, notation)
        self.indices: dict[str, int] = {}
        self.loose_indices: dict[str, int] = {}
        self.as_written: dict[str, int] = {}
        self.spellings = Spellings(())
        for index, key in enumerate(column["values"], self.start):
            self._register(key, index)
        self.averages_unknown = column["averages_unknown"]
        fill = average_features(column["shares"]) if self.averages_unknown else []
        self.fill.update({index: share for index, share in enumerate(fill, self.start) if share})

    def _register(self, key: str, index: int) -> None:
        self.indices[key] = self.loose_indices[loose_key(key, self.notation)] = index
        if category_key(key, self.notation) == key and key not in self.notation.error_texts:
            self.as_written[key] = index
        if self.notation.as_typed:
            self.spellings.add(key)

    def add(self, value: Any, features: RowFeatures, marks: RowMarks) -> None:
        if type(value) is str and value in self.as_written:  # The usual case comes first, for speed.
            features[self.as_written[value]] = 1.0
            return
        key, index = self._find(value)
        if index is not None:
            features[index] = 1.0
        else:
            features.update(self.fill)
            self.warn(unknown_value(self.averages_unknown) if key else EMPTY_CELL)

    def _find(self, value: Any) -> tuple[str, int | None]:
        """The value's key, and its feature if it has one."""
        if (cell := self.cell(value)) is None:
            key = ""
        elif self.notation.as_typed and not isinstance(cell, str):
            key = self.spellings.key(cell_text(cell), isinstance(cell, float))
        else:
            key = category_key(cell_text(cell), self.notation)
        return key, self.indices.get(key, self.loose_indices.get(loose_key(key, self.notation)))

    def new_keys(self, value: Any) -> list[Any]:
        if type(value) is str and value in self.as_written:
            return []
        key, index = self._find(value)
        return [key] if key and index is None and len(self.indices) < MAX_CATEGORIES else []

    def add_key(self, key: Any, index: int, rows: int) -> float:
        self._register(key, index)
        if len(self.indices) == MAX_FILLED + 1:  # From here on, the average leaves out the rare values.
            for rare in [index for index, share in self.fill.items() if share < 1 / MAX_FILLED]:
                del self.fill[rare]
        return NEW_SHARE
