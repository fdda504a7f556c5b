"""Tokenising: the terms of one text, and by the same rules those of a whole column.

`text_terms` needs only the standard library, since `export` copies it.
"""

from __future__ import annotations

import re
import sys
from functools import cache
from unicodedata import normalize

from rosenblatt.base.lazy import pl
from rosenblatt.features.cells import is_ascii, normalised
from rosenblatt.features.characters import LETTER_RANGES, SIGN_RANGES, UNSPACED_RANGES

LONGEST_WORD, LONGEST_RUN = 40, 64
LAST_ASCII = 0x7F


def character_class(ranges: str, last: int = sys.maxunicode) -> str:
    """The inside of a [class] that `re` and Polars read alike, without the ranges that start past `last`."""
    ends = ([int(end, 16) for end in span.split("-")] for span in ranges.split())
    return "".join(f"{chr(span[0])}-{chr(span[-1])}" for span in ends if span[0] <= last)


@cache
def word_pattern(last: int = sys.maxunicode) -> str:
    """A word or a sign."""
    letters, signs = character_class(LETTER_RANGES, last), character_class(SIGN_RANGES, last)
    return f"[{letters}]{{1,{LONGEST_WORD}}}|[{signs}]"


UNSPACED = character_class(UNSPACED_RANGES)
RUN_PATTERN = f"[{UNSPACED}]{{1,{LONGEST_RUN}}}"  # its single characters and pairs stand in for words


def text_terms(text: str, by_characters: bool) -> list[str]:
    """Every occurrence of a term. Short codes and names also give character trigrams."""
    text = normalize("NFKC", text).lower()
    if text.isascii():  # `re` is several times faster with the short classes
        words, runs = re.findall(word_pattern(LAST_ASCII), text), []
    else:
        words, runs = re.findall(word_pattern(), text), re.findall(RUN_PATTERN, text)
    pieces = [gram for run in runs for size in (1, 2) for gram in _grams(run, size)] if runs else []
    if by_characters:
        pieces += [gram for word in words for gram in _grams(f" {word} ", 3)]
    return words + pieces


def _grams(run: str, size: int) -> list[str]:
    return [run[start : start + size] for start in range(len(run) - size + 1)]


def column_terms(texts: pl.Series, by_characters: bool) -> pl.DataFrame:
    """`text_terms` for every row: a line (row, term) for each occurrence."""
    text = normalised(texts.cast(pl.String)).str.to_lowercase()
    frame = text.rename("term").to_frame().with_row_index("row")
    if is_ascii(text).all():
        parts = [words := _matches(frame, word_pattern(LAST_ASCII))]
    else:
        words, runs = _matches(frame, word_pattern()), _matches(frame, RUN_PATTERN)
        parts = [words, _column_grams(runs, 1), _column_grams(runs, 2)]
    if by_characters:
        parts.append(_column_grams(words.with_columns(term=" " + pl.col("term") + " "), 3))
    return pl.concat(parts)


def _matches(frame: pl.DataFrame, pattern: str) -> pl.DataFrame:
    return frame.with_columns(pl.col("term").str.extract_all(pattern)).explode("term").drop_nulls()


def _column_grams(runs: pl.DataFrame, size: int) -> pl.DataFrame:
    starts = pl.int_ranges(0, pl.col("term").str.len_chars().cast(pl.Int64) - size + 1)
    spread = runs.with_columns(start=starts).explode("start").drop_nulls()
    return spread.select("row", pl.col("term").str.slice(pl.col("start"), size))
