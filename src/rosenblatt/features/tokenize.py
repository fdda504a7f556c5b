"""Tokenising: the terms of one text, and by the same rules those of a whole column.

A term is a word ("good"), a pair of words ("not good") or a fragment of a word ("# goo").
`text_terms` needs only the standard library, since `export` copies it.
"""

from __future__ import annotations

import re
import sys
from functools import cache, lru_cache
from itertools import pairwise
from unicodedata import normalize

from rosenblatt.base.lazy import pl
from rosenblatt.base.values import Notation
from rosenblatt.features.cells import is_ascii, normalised
from rosenblatt.features.characters import LETTER_RANGES, SIGN_RANGES, UNSPACED_RANGES

LONGEST_WORD, LONGEST_RUN = 40, 64
LAST_ASCII = 0x7F
FRAGMENT = "#"  # It starts every fragment, and no other term.
# A character of Korean is a whole syllable, so its fragments are shorter.
HANGUL, FRAGMENT_SIZES, HANGUL_FRAGMENT_SIZES = "[가-힣]", (4,), (1, 2, 3)
# The capital of ı is I in Turkish, and that of i is İ, whose lower case is otherwise i with a second dot.
OTHER_I = "ı|i\u0307"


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


def text_terms(text: str, notation: Notation) -> list[str]:
    """Every occurrence of a term."""
    text = normalize("NFKC", text).lower()
    if text.isascii():  # `re` is several times faster with the short classes
        words, runs = re.findall(word_pattern(LAST_ASCII), text), []
    else:
        text = re.sub(OTHER_I, "i", text) if notation.one_i else text
        words, runs = re.findall(word_pattern(), text), re.findall(RUN_PATTERN, text)
    terms = words + [gram for run in runs for size in (1, 2) for gram in _grams(run, size)]
    if notation.by_characters:
        terms += [gram for word in words for gram in _grams(f" {word} ", 3)]
    if notation.ngrams:
        terms += map(" ".join, pairwise(words))
        for word in words:
            terms += word_fragments(word)
    return terms


@lru_cache(maxsize=10_000)
def word_fragments(word: str) -> tuple[str, ...]:
    """Its character n-grams, which its other forms and misspellings share. Spaces stand for its ends."""
    sizes = HANGUL_FRAGMENT_SIZES if re.search(HANGUL, word) else FRAGMENT_SIZES
    return tuple(FRAGMENT + gram for size in sizes for gram in _grams(f" {word} ", size) if gram != " ")


def _grams(run: str, size: int) -> list[str]:
    return [run[start : start + size] for start in range(len(run) - size + 1)]


def column_terms(texts: pl.Series, notation: Notation) -> tuple[pl.DataFrame, pl.DataFrame]:
    """`text_terms` for every row, as a line (row, term) for each occurrence: the words, and other terms.

    What lies inside a word is left to `terms_of_words`, so that it is worked out once for each distinct one.
    """
    text = normalised(texts.cast(pl.String)).str.to_lowercase()
    frame = text.rename("term").to_frame().with_row_index("row")
    row, term, others = pl.col("row"), pl.col("term"), [frame.clear()]
    if is_ascii(text).all():
        words = _matches(frame, word_pattern(LAST_ASCII))
    else:
        if notation.one_i:
            frame = frame.with_columns(term.str.replace_all(OTHER_I, "i"))
        words, runs = _matches(frame, word_pattern()), _matches(frame, RUN_PATTERN)
        others += [_column_grams(runs, 1), _column_grams(runs, 2)]
    if notation.ngrams:
        others.append(words.with_columns(term=term + " " + term.shift(-1)).filter(row == row.shift(-1)))
    return words, pl.concat(others)


def terms_of_words(words: pl.Series, notation: Notation) -> pl.DataFrame:
    """Each word with its trigrams and fragments, as a line (row, term) for each. The row is the word's."""
    term, found = pl.col("term"), [words.to_frame("term").with_row_index("row")]
    padded = found[0].with_columns(term=" " + term + " ")
    if notation.by_characters:
        found.append(_column_grams(padded, 3))
    if notation.ngrams:
        is_korean = words.str.contains(HANGUL)
        grams = [_column_grams(padded.filter(~is_korean), size) for size in FRAGMENT_SIZES]
        grams += [_column_grams(padded.filter(is_korean), size) for size in HANGUL_FRAGMENT_SIZES]
        found.append(pl.concat(grams).filter(term != " ").with_columns(term=FRAGMENT + term))
    return pl.concat(found)


def _matches(frame: pl.DataFrame, pattern: str) -> pl.DataFrame:
    return frame.with_columns(pl.col("term").str.extract_all(pattern)).explode("term").drop_nulls()


def _column_grams(runs: pl.DataFrame, size: int) -> pl.DataFrame:
    starts = pl.int_ranges(0, pl.col("term").str.len_chars().cast(pl.Int64) - size + 1)
    spread = runs.with_columns(start=starts).explode("start").drop_nulls()
    return spread.select("row", pl.col("term").str.slice(pl.col("start"), size))
