"""The rows that columns are fitted to."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl

from rosenblatt.base.arrays import Array
from rosenblatt.base.values import CATEGORY, Notation
from rosenblatt.features.cells import category_keys, count_categories, quantities
from rosenblatt.features.term_counts import TokenizedTexts
from rosenblatt.read.table import Batch


@dataclass(frozen=True)
class Sample:
    """Rows of a table that fit in memory. They may come from several batches and files."""

    batches: Sequence[Batch]
    labels: Array

    def text(self, name: str) -> pl.Series:
        return pl.concat([batch.cells[name].cast(pl.String) for batch in self.batches])

    def keys(self, name: str, notation: Notation = CATEGORY) -> pl.Series:
        return pl.concat([category_keys(batch, name, notation) for batch in self.batches])

    def quantities(self, name: str, notation: Notation) -> Array:
        return np.concatenate([quantities(batch, name, notation) for batch in self.batches])

    def tokenized(self, notations: Mapping[str, Notation]) -> dict[str, TokenizedTexts]:
        """The terms of each text column."""
        return {
            name: TokenizedTexts(self.text(name), notation)
            for name, notation in notations.items()
            if notation.kind == "text"
        }


@dataclass(frozen=True)
class TrainingRows:
    """The rows that are not held out. A sample serves for statistics, and all are read for rare values."""

    notations: Mapping[str, Notation]
    sample: Sample
    batches: Callable[[], Iterable[Batch]]  # makes one pass over all the rows
    tokenized: Mapping[str, TokenizedTexts]

    @cached_property
    def category_counts(self) -> dict[str, pl.DataFrame]:
        """The values of every category with their counts, from a single pass."""
        categories = {name: one for name, one in self.notations.items() if one.kind == "category"}
        return count_categories(self.batches(), categories)
