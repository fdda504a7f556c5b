"""Adding the categories, terms and libsvm features of new rows to a model's columns.

What is new goes after what a column had, whose scale and idf stay, so the old weights keep their meaning.
"""

from collections.abc import Callable, Iterable, Mapping

import numpy as np
import polars as pl
from msgspec.structs import replace

from rosenblatt.base.arrays import Csr
from rosenblatt.features.cells import loose_keys
from rosenblatt.features.columns import Category, Column, FreeText, Indexed
from rosenblatt.features.kinds import Sample
from rosenblatt.features.learn import (
    MAX_CATEGORIES,
    MAX_TERMS,
    commonest_spellings,
    count_terms,
    count_values,
    inverse_frequencies,
    learn_indexed,
)
from rosenblatt.features.term_counts import CutTexts
from rosenblatt.features.values import Notation
from rosenblatt.read.table import Batch


def grow_columns(
    columns: list[Column], notations: Mapping[str, Notation], rows_before: int,
    sample: Sample, every_batch: Callable[[], Iterable[Batch]], cut: Mapping[str, CutTexts],
) -> list[Column]:  # fmt: skip
    """The same columns, with features for what is new in these rows."""
    categories = [column.name for column in columns if isinstance(column, Category)]
    counts = count_values(every_batch(), categories) if categories else {}

    def grown(column: Column) -> Column:
        match column:
            case Category():
                return _category(column, notations[column.name], counts[column.name], rows_before)
            case FreeText():
                return _text(column, sample, cut[column.name], rows_before)
            case Indexed():
                return _indexed(column, (batch.matrix for batch in every_batch()))
        return column

    return list(map(grown, columns))


def _category(column: Category, notation: Notation, counts: pl.DataFrame, rows_before: int) -> Category:
    sizes = dict(zip(column.values, (column.one_hot_shares() * rows_before).tolist(), strict=True))
    known = dict(zip(loose_keys(pl.Series(column.values), notation), column.values, strict=True))
    keys = counts["key"]
    for key, loose, spelt, times in zip(
        keys, loose_keys(keys, notation), commonest_spellings(keys), counts["count"], strict=True
    ):
        value = key if key in sizes else known.get(loose, spelt)
        if value in sizes or len(sizes) < MAX_CATEGORIES:
            sizes[value] = sizes.get(value, 0) + times
    shares = pl.Series(list(sizes.values())) / (rows_before + int(counts["count"].sum()))
    return replace(column, values=list(sizes), shares=shares.round_sig_figs(6).to_list())


def _text(column: FreeText, sample: Sample, cut: CutTexts, rows_before: int) -> FreeText:
    """A new term's idf is among all the rows so far, since the earlier ones lacked it, or nearly."""
    counts = count_terms(sample.text(column.name), cut, known=column.terms)
    counts = counts.head(max(0, MAX_TERMS - len(column.terms))).sort("term")
    idf = inverse_frequencies(counts, rows_before + len(sample.labels))
    return replace(column, terms=column.terms + counts["term"].to_list(), idf=column.idf + idf)


def _indexed(column: Indexed, matrices: Iterable[Csr]) -> Indexed:
    """A new feature is not centred: it was 0 in the earlier rows, and must add nothing to their scores."""
    if not isinstance(found := learn_indexed(matrices, may_center=False), Indexed):
        return column
    new = np.isin(found.indices, column.indices, invert=True)
    indices, scales = np.compress(new, found.indices).tolist(), np.compress(new, found.scales).tolist()
    centers = column.centers + [0.0] * len(indices)
    return replace(column, indices=column.indices + indices, centers=centers, scales=column.scales + scales)
