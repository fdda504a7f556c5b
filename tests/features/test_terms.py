"""One text and a column are cut alike, and as Unicode's properties say."""

import random
import re
import sys
import unicodedata

import polars as pl
import pytest

from rosenblatt.features.tokens import terms
from rosenblatt.features.words import RUN_PATTERN, text_terms, word_pattern

# The patterns of version 0.1.0, which its models' terms were cut by.
SCRIPTS = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}ー"
OLD_WORD = rf"[\w&&[^{SCRIPTS}]]{{1,40}}|[!?$£€¥%\p{{Extended_Pictographic}}]"
OLD_RUN = f"[{SCRIPTS}]{{1,64}}"
# Those that both Python's and Polars' versions of Unicode have.
KNOWN = pl.Series(
    [
        one
        for one in map(chr, range(sys.maxunicode + 1))
        if unicodedata.category(one) not in ("Cn", "Cs", "Co")
    ]
)
KNOWN = KNOWN.filter(KNOWN.str.contains(r"\p{Age=16.0}")).to_list()


@pytest.mark.parametrize(
    ("pattern", "old"), [(word_pattern(), OLD_WORD), (RUN_PATTERN, OLD_RUN)], ids=["words", "runs"]
)
def test_the_patterns_are_those_of_format_1(pattern, old):
    text = "".join(KNOWN) + "".join(f" {one}{one}" for one in KNOWN)
    wanted = pl.Series([text]).str.extract_all(old)[0].to_list()
    assert pl.Series([text]).str.extract_all(pattern)[0].to_list() == wanted
    assert re.findall(pattern, text) == wanted


@pytest.mark.parametrize("by_characters", [False, True])
def test_one_text_has_the_terms_that_it_has_in_a_column(by_characters):
    r = random.Random(0)
    texts = ["".join(KNOWN[start : start + 100]) for start in range(0, len(KNOWN), 100)]
    tricky = "aZ_9 .'!Σσİßǅ\u0301\u0323\u3099ｶﾞかカー漢々㍿ﬁ①ℹ🅰👍🏽\u200d\ufe0fกำ่한\u1100\u1161"
    for alphabet in tricky, KNOWN[:128], KNOWN[:9000]:
        texts += ["".join(r.choices(alphabet, k=r.randrange(30))) for _ in range(500)]
    texts += ["a" * 100, "語" * 150]
    ours = [(row, term) for row, text in enumerate(texts) for term in text_terms(text, by_characters)]
    assert sorted(ours) == sorted(terms(pl.Series(texts), by_characters).rows())
