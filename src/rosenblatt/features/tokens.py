"""Cutting a column of free text into terms, as `words.py` does for one text."""

import polars as pl

from rosenblatt.features.cells import is_ascii, normalised
from rosenblatt.features.words import LAST_ASCII, RUN_PATTERN, word_pattern
from rosenblatt.features.words import UNSPACED as UNSPACED


def terms(texts: pl.Series, by_characters: bool) -> pl.DataFrame:
    """A line (row, term) for every occurrence. Short codes and names are cut into character triples."""
    text = normalised(texts.cast(pl.String)).str.to_lowercase()
    frame = text.rename("term").to_frame().with_row_index("row")
    if is_ascii(text).all():
        parts = [words := _found(frame, word_pattern(LAST_ASCII))]
    else:
        words, runs = _found(frame, word_pattern()), _found(frame, RUN_PATTERN)
        parts = [words, _grams(runs, 1), _grams(runs, 2)]
    if by_characters:
        parts.append(_grams(words.with_columns(term=" " + pl.col("term") + " "), 3))
    return pl.concat(parts)


def _found(frame: pl.DataFrame, pattern: str) -> pl.DataFrame:
    return frame.with_columns(pl.col("term").str.extract_all(pattern)).explode("term").drop_nulls()


def _grams(runs: pl.DataFrame, size: int) -> pl.DataFrame:
    starts = pl.int_ranges(0, pl.col("term").str.len_chars().cast(pl.Int64) - size + 1)
    spread = runs.with_columns(start=starts).explode("start").drop_nulls()
    return spread.select("row", pl.col("term").str.slice(pl.col("start"), size))
