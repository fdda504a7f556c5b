"""One text and a column are cut alike, and as Unicode's properties say."""

import random
import re
import sys
import unicodedata
from collections import Counter
from dataclasses import replace

import polars as pl
import pytest

import rosenblatt
from rosenblatt.base.values import Notation
from rosenblatt.features import term_counts
from rosenblatt.features.term_counts import TermCounter, TokenizedTexts
from rosenblatt.features.tokenize import RUN_PATTERN, column_terms, text_terms, word_pattern
from rosenblatt.training.fitting import TEXT_EPOCHS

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
WORDS, NGRAMS = Notation("text"), Notation("text", ngrams=True, one_i=True)
each_notation = pytest.mark.parametrize(
    "notation",
    [WORDS, replace(WORDS, by_characters=True), NGRAMS, replace(NGRAMS, by_characters=True)],
    ids=["words", "trigrams", "ngrams", "both"],
)


@pytest.mark.parametrize(
    ("pattern", "old"), [(word_pattern(), OLD_WORD), (RUN_PATTERN, OLD_RUN)], ids=["words", "runs"]
)
def test_the_patterns_are_those_of_format_1(pattern, old):
    text = "".join(KNOWN) + "".join(f" {one}{one}" for one in KNOWN)
    wanted = pl.Series([text]).str.extract_all(old)[0].to_list()
    assert pl.Series([text]).str.extract_all(pattern)[0].to_list() == wanted
    assert re.findall(pattern, text) == wanted


@each_notation
def test_one_text_has_the_terms_that_it_has_in_a_column(notation):
    r = random.Random(0)
    texts = ["".join(KNOWN[start : start + 100]) for start in range(0, len(KNOWN), 100)]
    tricky = "aZ_9 .'!ΣσİıIßǅ\u0301\u0323\u3099ｶﾞかカー漢々㍿ﬁ①ℹ🅰👍🏽\u200d\ufe0fกำ่한\u1100\u1161"
    for alphabet in tricky, KNOWN[:128], KNOWN[:9000]:
        texts += ["".join(r.choices(alphabet, k=r.randrange(30))) for _ in range(500)]
    texts += ["a" * 100, "語" * 150]
    for column in texts, [text for text in texts if text.isascii()]:
        counted = TokenizedTexts(pl.Series(column), notation)
        found = counted.counts.tocoo()
        terms = zip(found.row.tolist(), counted.terms.gather(found.col), strict=True)
        ours = Counter((row, term) for row, text in enumerate(column) for term in text_terms(text, notation))
        assert ours == dict(zip(terms, found.data.tolist(), strict=True))


def test_the_terms_of_a_short_text():
    assert text_terms("Not GOOD!", WORDS) == ["not", "good", "!"]
    assert text_terms("Not GOOD!", NGRAMS)[3:] == [
        *("not good", "good !"),
        *("# not", "#not ", "# goo", "#good", "#ood "),
    ]
    assert text_terms("좋다", NGRAMS) == ["좋다", "#좋", "#다", "# 좋", "#좋다", "#다 ", "# 좋다", "#좋다 "]


def test_turkish_matches_itself_in_any_case_but_not_for_an_earlier_model():
    assert text_terms("İYİ KIRIK Şık", NGRAMS) == text_terms("iyi kırık ŞIK", NGRAMS)
    assert text_terms("İyi kırık KIRIK", WORDS) == ["i\u0307yi", "kırık", "kirik"]


def random_texts(seed, count):
    r = random.Random(seed)
    texts = ["".join(r.choices("abAB  !.ｶ漢字한", k=r.randrange(25))) for _ in range(count)]
    return [text or None for text in texts]


@pytest.mark.slow
@pytest.mark.parametrize("piece_bytes", [7, 300, 1 << 19])
@each_notation
def test_counts_are_those_of_a_plain_loop(monkeypatch, piece_bytes, notation):
    monkeypatch.setattr(term_counts, "PIECE_BYTES", piece_bytes)
    sample, others = [*random_texts(0, 60), "a " * 300], [*random_texts(1, 30), "b " * 70_000]
    cut = TokenizedTexts(pl.Series(sample), notation)
    having = Counter(term for text in sample[:40] for term in set(text_terms(text or "", notation)))
    assert dict(cut.frequencies(pl.Series(sample[:40])).rows()) == having

    vocabulary = ["unseen", *random.Random(0).sample(sorted(having), len(having) // 2)]
    vocabulary += sorted({"a", "b"} - set(vocabulary))
    for texts in sample, others, random.Random(0).sample(sample + others, 90), [None], ["..."]:
        found = [text_terms(text or "", notation) for text in texts]
        for counter in (
            TermCounter(vocabulary, notation, None),
            TermCounter(vocabulary, notation, cut),
        ):
            counts = counter(pl.Series(texts))
            assert counts.toarray().tolist() == [[its.count(term) for term in vocabulary] for its in found]
            assert counts.has_sorted_indices


def test_a_sample_may_have_no_terms():
    texts = pl.Series(["...", None])
    cut = TokenizedTexts(texts, WORDS)
    assert cut.frequencies(texts).is_empty()
    counts = TermCounter(["a"], WORDS, cut)(pl.Series(["...", "a a"]))
    assert counts.toarray().tolist() == [[0], [2]]


def spam(rows):
    r = random.Random(0)
    words = [f"w{number}" for number in range(200)]
    return {"text": [" ".join(r.sample(words, 20)) for _ in range(rows)], "spam": r.choices("ny", k=rows)}


@pytest.mark.filterwarnings("ignore:There is a wide gap")
def test_training_cuts_each_text_once_however_many_folds(monkeypatch):
    cut = []
    monkeypatch.setattr(
        term_counts, "column_terms", lambda texts, how: cut.extend(texts) or column_terms(texts, how)
    )
    table = spam(120)
    rosenblatt.train(table, folds=3)
    assert cut == table["text"]


@pytest.mark.parametrize(("given", "epochs"), [(None, TEXT_EPOCHS), (30, 30)])
def test_text_gets_few_epochs_unless_they_are_given(given, epochs):
    assert rosenblatt.train(spam(1000), holdout=0, epochs=given).training["epochs"] == epochs
