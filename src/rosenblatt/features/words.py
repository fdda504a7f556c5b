"""The terms of one text, and the patterns that `tokens.py` also cuts a whole column by.

This file needs only the standard library.
"""

import re
import sys
from functools import cache
from unicodedata import normalize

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
    """Every occurrence of a term. Short codes and names are also cut into character triples."""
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
