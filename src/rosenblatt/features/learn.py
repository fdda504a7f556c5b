"""Learning each column's features from the training rows: its mean and spread, its values, or its terms."""

from collections.abc import Callable, Iterable, Mapping, Sequence

import numpy as np
import polars as pl

from rosenblatt.base.arrays import Csr
from rosenblatt.features.cells import category_keys, gap_words, loose_keys, refuse_infinite
from rosenblatt.features.columns import Category, Column, Date, FreeText, Indexed, Number, Time
from rosenblatt.features.kinds import CATEGORY, CONSTANT, Sample
from rosenblatt.features.term_counts import CutTexts
from rosenblatt.features.values import Notation
from rosenblatt.read.table import Batch

MAX_CATEGORIES, MAX_TERMS = 20_000, 200_000
MIN_ROWS_FOR_WEEKDAYS, MIN_ROWS_FOR_REPEATS = 100, 200


def learn_columns(
    notations: Mapping[str, Notation], sample: Sample, every_batch: Callable[[], Iterable[Batch]],
    cut: Mapping[str, CutTexts],
) -> dict[str, Column | str]:  # fmt: skip
    """Each column's features, or why it has none. Categories come from every row, so that none is lost."""
    categories = [name for name, notation in notations.items() if notation.kind == "category"]
    counts = count_values(every_batch(), categories) if categories else {}
    return {
        name: _category(name, counts[name])
        if name in counts
        else _quantity(sample, name, notation)
        if notation.is_quantity
        else _text(sample, name, notation.by_characters, cut[name])
        for name, notation in notations.items()
    }


def count_values(
    batches: Iterable[Batch], names: list[str], most: int = 20 * MAX_CATEGORIES
) -> dict[str, pl.DataFrame]:
    """Each column's keys with their counts, commonest first. Beyond `most`, the rarest are forgotten."""
    counts = dict.fromkeys(names, pl.DataFrame(schema={"key": pl.String, "count": pl.UInt32}))
    for batch in batches:
        for name in names:
            both = pl.concat([counts[name], category_keys(batch, name).rename("key").value_counts()])
            counts[name] = _commonest(both, "key", most)
    return counts


def _commonest(counts: pl.DataFrame, key: str, most: int) -> pl.DataFrame:
    return counts.group_by(key).agg(pl.sum("count")).sort(["count", key], descending=[True, False]).head(most)


def commonest_spellings(keys: pl.Series) -> pl.Series:
    """For each key, the first that is the same value, as Paris is for PARIS. Keys come commonest first."""
    pairs = pl.DataFrame({"key": keys, "loose": loose_keys(keys, CATEGORY)})
    return pairs.select(pl.first("key").over("loose")).to_series()


def _category(name: str, counts: pl.DataFrame) -> Column | str:
    spelt = counts.with_columns(key=commonest_spellings(counts["key"]))
    totals = spelt.group_by("key", maintain_order=True).agg(pl.sum("count"))
    if len(totals) < 2:
        return CONSTANT
    values, rows = totals.head(MAX_CATEGORIES).sort("key")
    return Category(name, values.to_list(), (rows / totals["count"].sum()).round_sig_figs(6).to_list())


def _quantity(sample: Sample, name: str, notation: Notation) -> Column | str:
    values = sample.quantities(name, notation)
    for batch in sample.batches if np.isinf(values).any() else ():
        refuse_infinite(Sample([batch], sample.labels).quantities(name, notation), batch, name)
    gaps, flags, known = np.flatnonzero(np.isnan(values)), [], values
    if len(gaps):
        counts = gap_words(sample.text(name)[gaps]).rename("word").value_counts().iter_rows()
        flags = sorted(word for word, times in counts if times >= max(3, len(values) / 100))
        known = np.delete(values, gaps)
    if not len(known) or ((low := float(known.min())) == (high := float(known.max())) and not flags):
        return CONSTANT
    size = 2.0 ** (np.frexp(max(-low, high))[1] - 1)  # dividing by it keeps the squares in range
    center, scale = (
        (float((known / size).mean() * size), float((known / size).std() * size))
        if low < high
        else (low, 1.0)
    )
    if notation.kind == "date":
        weekly = len(values) >= MIN_ROWS_FOR_WEEKDAYS and len(np.unique(np.floor(known) % 7)) > 1
        return Date(name, center, scale, flags, weekly=weekly)
    return (Time if notation.kind == "time" else Number)(name, center, scale, flags)


def _text(sample: Sample, name: str, by_characters: bool, cut: CutTexts) -> Column | str:
    counts = count_terms(sample.text(name), cut).sort("term")
    if not len(counts):
        return "having no repeated words"
    idf = inverse_frequencies(counts, len(sample.labels))
    return FreeText(name, by_characters, counts["term"].to_list(), idf)


def count_terms(texts: pl.Series, cut: CutTexts, known: Sequence[str] = ()) -> pl.DataFrame:
    """The terms worth a feature, but for the `known`, with the rows that have each. Commonest first."""
    # A term seen once can only be memorised.
    least = 2 if len(texts) >= MIN_ROWS_FOR_REPEATS else 1
    is_new = ~pl.col("term").is_in(pl.Series(known, dtype=pl.String).implode())
    return _commonest(cut.frequencies(texts).filter(is_new, pl.col("count") >= least), "term", MAX_TERMS)


def inverse_frequencies(counts: pl.DataFrame, rows: int) -> list[float]:
    """The idf of each counted term, among so many rows."""
    return list((1 + np.log((1 + rows) / (1 + counts["count"].to_numpy()))).round(4).tolist())


def learn_indexed(matrices: Iterable[Csr], may_center: bool = True) -> Column | str:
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
    if not may_center or entries < rows * len(indices) / 2:
        return Indexed("features", indices.tolist(), [0.0] * len(indices), sizes.tolist())
    spreads = np.sqrt((squares - means**2).clip(0))
    scales = np.where(spreads > 1e-7, spreads, 1) * sizes
    return Indexed("features", indices.tolist(), (means * sizes).tolist(), scales.tolist())
