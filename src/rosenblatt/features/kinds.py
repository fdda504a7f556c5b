"""Deciding from a sample of rows what kind of column each one is."""

import re
from collections.abc import Callable, Iterable, Sequence
from typing import Any

import numpy as np
import polars as pl

from rosenblatt.base.arrays import Array, Csr
from rosenblatt.features.cells import category_keys, gap_words, is_missing, loosely, numbers, refuse_infinite
from rosenblatt.features.columns import (
    Category,
    Column,
    Date,
    FreeText,
    Indexed,
    Number,
)
from rosenblatt.features.dates import days
from rosenblatt.features.tokens import UNSPACED, terms
from rosenblatt.read.table import Batch, unnamed

CONSTANT, IDENTIFIER = "constant", "identifier"
MAX_CATEGORIES, MAX_TERMS = 20_000, 200_000
LEADING_ZERO = r"^0[0-9]+$"
ID_NAME = re.compile(
    r"(?i:(.*[\s_.-])?(id|uuid|guid)|id[\s_.-].*|row[\s_]?(number|num|no|names?)|unnamed: 0"
    r"|__index_level_0__|番号|通し番号|連番|(学籍|出席|顧客|会員|受付|社員)番号)|.*[a-z]I[dD]|.*[^\x00-\x7f]ID"
)

# These may be measurements too (NO is a gas, and "paid" ends in id), so their values must count the rows.
_COUNTER_NAME = re.compile(r"index|no\.?|#|row|.*id", re.IGNORECASE)


class Sample:
    """Some training rows, which may come from several batches and files."""

    def __init__(self, batches: Sequence[Batch], labels: Array) -> None:
        self.batches, self.labels = batches, labels

    def column(self, read: Callable[[Batch, str], pl.Series], name: str) -> pl.Series:
        return pl.concat([read(batch, name) for batch in self.batches])

    def text(self, name: str) -> pl.Series:
        return self.column(lambda batch, name: batch.cells[name].cast(pl.String), name)


def learn_column(sample: Sample, name: str, wanted: bool) -> Column | str:
    """The column's encoding, or why it is left out. One that the user asked for is never an identifier."""
    named_id = not wanted and bool(ID_NAME.fullmatch(name))
    if all(batch.cells[name].dtype == pl.Boolean for batch in sample.batches):
        return _learn_words(sample, name, wanted, named_id)
    values = sample.column(numbers, name).to_numpy()
    if (flags := _flags_if_readable(sample, name, values)) is not None:
        for batch in sample.batches if np.isinf(values).any() else ():
            refuse_infinite(numbers(batch, name).to_numpy(), batch, name)
        if not wanted and _is_identifier(sample, name, values, named_id):
            return IDENTIFIER
        if not _is_code(sample, name, values, named_id):
            return _learn_number(Number, name, values, flags)
    elif sample.text(name).str.contains(r"\d.*[-/. 年].*\d").mean():
        values = sample.column(days, name).to_numpy()
        if (flags := _flags_if_readable(sample, name, values)) is not None:
            weekly = len(values) >= 100 and len(np.unique(np.floor(values[~np.isnan(values)]) % 7)) > 1
            return _learn_number(Date, name, values, flags, weekly)
    return _learn_words(sample, name, wanted, named_id)


def _flags_if_readable(sample: Sample, name: str, values: Array) -> list[str] | None:
    """The gaps common enough to be features; None if too much of the column is not a value."""
    gaps = np.flatnonzero(np.isnan(values))
    if len(gaps) in (0, len(values)):
        return None if len(gaps) else []
    counts = dict(gap_words(sample.text(name)[gaps]).value_counts().iter_rows())
    words, readable = sum(counts.values()) - counts.get("", 0), len(values) - len(gaps)
    few_words = len(counts) - ("" in counts) <= 3
    many_values = len(np.unique(values[~np.isnan(values)])) > 10
    if words > readable / 9 and not (few_words and (words < readable or many_values)):
        return None
    return sorted(word for word, times in counts.items() if times >= max(3, len(values) / 100))


def _learn_number(
    kind: Callable[..., Column], name: str, values: Array, flags: list[str], *more: Any
) -> Column | str:
    known = values[~np.isnan(values)] if np.isnan(values.max()) else values
    low, high = float(known.min()), float(known.max())
    if low == high:
        return kind(name, low, 1.0, flags, *more) if flags else CONSTANT
    size = 2.0 ** (np.frexp(max(-low, high))[1] - 1)  # dividing by it keeps the squares in range
    known = known / size
    return kind(name, float(known.mean() * size), float(known.std() * size), flags, *more)


def _is_identifier(sample: Sample, name: str, values: Array, named_id: bool) -> bool:
    """Distinct whole numbers prove nothing, since prices are too. It takes a name, or the lack of one."""
    if named_id:
        known = values[~np.isnan(values)]
        return _are_whole(known) and 2 * len(np.unique(known)) > len(known)
    if name != unnamed(0) and not _COUNTER_NAME.fullmatch(name):
        return False
    if not _are_whole(values) or len(np.unique(values)) < len(values) or len(values) < 10:
        return False
    last_line = max(batch.lines.max() for batch in sample.batches)
    counts_rows = bool(values.min() >= 0 and values.max() <= 1.25 * last_line)
    has_header = unnamed(1) not in sample.batches[0].cells.columns
    if has_header:  # R and pandas leave the name of their row numbers blank
        return counts_rows
    if counts_rows:
        return _others_have_decimals(sample, name)
    # Serial numbers are long, and say nothing of the class; in a class, their ranks would look random.
    if len(values) < 100 or np.median(values) < 100_000:
        return False
    ranks, sizes = values.argsort().argsort() / len(values) - 0.5, np.bincount(sample.labels).clip(1)
    drift = np.abs(np.bincount(sample.labels, ranks) / sizes)
    spread = np.abs(np.bincount(sample.labels, np.abs(ranks) - 0.25) / sizes)
    return bool(max(drift.max(), spread.max()) < 0.1) and _others_have_decimals(sample, name)


def _are_whole(values: Array) -> bool:
    return np.array_equal(values, np.rint(values))


def _others_have_decimals(sample: Sample, name: str) -> bool:
    """Whether the column stands out as the only one of whole numbers, beside many measurements."""
    first = sample.batches[0]
    others = [numbers(first, other).drop_nulls() for other in first.cells.columns[:40] if other != name]
    measured = sum(bool((column != column.round()).any()) for column in others)
    return measured >= max(8, len(others) - 1)


def _is_code(sample: Sample, name: str, values: Array, named_id: bool) -> bool:
    """Whether the numbers only name things, as postcodes do. 01 to 31 are taken as quantities."""
    if named_id:
        return _are_whole(values[~np.isnan(values)])
    if any(batch.cells[name].dtype != pl.String for batch in sample.batches):
        return False
    text = sample.text(name)
    repeated = 2 * text.n_unique() <= len(text)
    return repeated and bool((text.str.contains(LEADING_ZERO) & (text.str.len_bytes() > 3)).any())


def _learn_words(sample: Sample, name: str, wanted: bool, named_id: bool) -> Column | str:
    keys = sample.column(category_keys, name)
    filled = keys.filter(~is_missing(keys) & (keys != ""))
    distinct = filled.n_unique()
    if keys.n_unique() == 1:
        return CONSTANT
    unique = distinct >= 0.9 * len(keys)
    codes = filled.str.contains(r"^[A-Za-z_#-]*[0-9][0-9_-]*$|^[0-9a-fA-F-]{8,}$").all()
    if (named_id and 2 * distinct > len(keys)) or (unique and codes and len(keys) >= 20 and not wanted):
        return IDENTIFIER
    words = filled.str.count_matches(r"\s+") + 1 + filled.str.count_matches(f"[{UNSPACED}]") / 3
    length = float(words.sum()) / max(1, len(filled))
    if length >= 4:
        is_text = distinct > min(30, len(filled) / 5)
    else:  # phrases that seldom repeat would tell nothing as categories, however few they are
        is_text = distinct > max(5 if length >= 1.5 else 30, len(filled) / 2)
    if not is_text:
        common = keys.rename("key").value_counts().sort(["count", "key"], descending=[True, False])
        common = common.filter(loosely(common["key"]).is_first_distinct())  # the commonest spelling of each
        return Category(name, sorted(common["key"].head(MAX_CATEGORIES)))
    return _learn_text(sample, name, by_characters=length < 2)


def _learn_text(sample: Sample, name: str, by_characters: bool) -> Column | str:
    parts = [
        terms(batch.cells[name], by_characters).unique()["term"].value_counts() for batch in sample.batches
    ]
    counts = pl.concat(parts).group_by("term").agg(pl.sum("count"))
    if len(sample.labels) >= 200:  # a term seen once can only be memorised
        counts = counts.filter(pl.col("count") > 1)
    counts = counts.sort(["count", "term"], descending=[True, False]).head(MAX_TERMS).sort("term")
    idf = 1 + np.log((1 + len(sample.labels)) / (1 + counts["count"].to_numpy()))
    if not len(counts):
        return "having no repeated words"
    return FreeText(name, by_characters, counts["term"].to_list(), idf.round(4).tolist())


def learn_indexed(matrices: Iterable[Csr]) -> Column | str:
    """Holds one matrix at a time. Sums are in units of each feature's largest size, so none overflows."""
    summaries, rows, entries = [], 0, 0
    ratio = pl.col("size") / pl.col("size").max()
    for matrix in matrices:
        values = pl.DataFrame({"index": matrix.indices.astype(np.int64), "value": matrix.data})
        values = values.filter(pl.col("value") != 0)
        rows, entries = rows + matrix.shape[0], entries + len(values)
        value = pl.col("value")
        summaries.append(values.select("index", size=value.abs(), total=value.sign(), square=1.0))
        merged = (
            pl.concat(summaries)
            .group_by("index")
            .agg(pl.max("size"), (pl.col("total") * ratio).sum(), (pl.col("square") * ratio**2).sum())
        )
        summaries = [merged]
    indices, sizes, totals, squares = (column.to_numpy() for column in summaries[0].sort("index"))
    if not len(indices):
        return CONSTANT
    means, squares = totals / rows, squares / rows
    if entries < rows * len(indices) / 2:
        return Indexed("features", indices.tolist(), [0.0] * len(indices), sizes.tolist())
    spreads = np.sqrt((squares - means**2).clip(0))
    scales = np.where(spreads > 1e-7, spreads, 1) * sizes
    return Indexed("features", indices.tolist(), (means * sizes).tolist(), scales.tolist())
