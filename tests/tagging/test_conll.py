"""Corpora as they really come."""

import gzip
import re
from pathlib import Path

import pytest

from rosenblatt import InputError, read_corpus
from rosenblatt.tagging.conll import read_words

PLAIN = "Ana B-PER\nwon O\n# O\n1 O\n\n#top O\nCoruña B-LOC\n\n"
WORDS = [["Ana", "won", "#", "1"], ["#top", "Coruña"]]
TAGS = [["B-PER", "O", "O", "O"], ["O", "B-LOC"]]
CONLLU = (
    """# newdoc
# text = Don't go
1-2 Don't _ _ _ _ _ _ _ _
1 Do do AUX VB Mood=Imp 3 aux _ _
2 n't not PART RB _ 3 advmod _ _
3 go go VERB VB _ 0 root _ _
3.1 go go VERB VB _ _ _ _ _

1 # # SYM NN _ 0 root _ _

""".replace(" ", "\t")
    .replace("#\tnewdoc", "# newdoc")
    .replace("#\ttext\t=\tDon't\t", "# text = Don't ")
)


def read(text, *label, encoding="utf-8"):
    Path("corpus").write_bytes(text if isinstance(text, bytes) else text.encode(encoding))
    return read_corpus("corpus", *label)


FORMS = {
    "spaces": PLAIN,
    "tabs": PLAIN.replace(" ", "\t"),
    "aligned": PLAIN.replace(" ", "    "),
    "CRLF": PLAIN.replace("\n", "\r\n"),
    "CR": PLAIN.replace("\n", "\r"),
    "no last line end": PLAIN.rstrip(),
    "blank lines with a tab": PLAIN.replace("\n\n", "\n\t\n\n"),
    "trailing tabs": PLAIN.replace("\n", "\t\n"),
    "document starts": "-DOCSTART- -X- -X- O\n\n" + PLAIN + "-DOCSTART- O\n",
    "comments": "# made by hand\n# newdoc\n# id 7\tdomain=en\n" + PLAIN,
    "joined files": "\ufeff" + PLAIN.replace("\n\n#", "\n\n\ufeff#"),
    "numbered": "0 Ana B-PER\n1 won O\n2 # O\n3 1 O\n\n# note\n0 #top O\n1 Coruña B-LOC\n",
    "quoted": re.sub(r"\S+", r'"\g<0>"', PLAIN),
    "UTF-16": PLAIN.encode("utf-16"),
    "gzip": gzip.compress(PLAIN.encode()),
}


@pytest.mark.parametrize("form", FORMS)
def test_each_form_gives_the_same_sentences(form, folder):
    corpus = read(FORMS[form])
    assert (corpus.sentences, corpus.tags) == (WORDS, TAGS)


def test_shift_jis_and_words_that_are_or_hold_spaces(folder):
    words = ["東京", "\u3000", "New York", " ", "へ", "行きました", '"', '"a"']
    assert read("".join(f"{word}\tN\n" for word in words), encoding="cp932").sentences == [words]


def test_numbers_that_are_words_stay(folder):
    corpus = read("1 CD B-NP\n\n2 CD B-NP\ndogs NNS I-NP\n")
    assert corpus.sentences == [[("1", "CD")], [("2", "CD"), ("dogs", "NNS")]]
    assert read("1.5 NUM\n2-3 NUM\n").sentences == [["1.5", "2-3"]]


@pytest.mark.parametrize(("label", "tags"), [(None, "AUX PART VERB"), ("xpos", "VB RB VB"), (5, "VB RB VB")])
def test_conllu_gives_words_alone_with_no_ranges_or_empty_nodes(label, tags, folder):
    corpus = read(CONLLU, label)
    assert corpus.sentences == [["Do", "n't", "go"], ["#"]]
    assert corpus.tags[0] == tags.split()


def test_columns_after_the_tags_are_no_features(folder):
    corpus = read("He PRP B-NP\nran VBD B-VP\n", 2)
    assert (corpus.sentences, corpus.tags) == ([["He", "ran"]], [["PRP", "VBD"]])


@pytest.mark.parametrize(
    ("text", "label", "message"),
    [
        (PLAIN + "lost\n", None, r"line 9: it has 1 column \('lost'\).*tag"),
        (PLAIN.replace(" ", "\t") + "#lost\t\nx\tO\n", None, "line 9: it has 1 column"),
        (PLAIN + "New York B-LOC\n", None, "line 9: it has 3 columns.*tabs"),
        (PLAIN + "\tO\n", None, "line 9: the word is missing"),
        (CONLLU.replace("PART", "_"), None, "line 5: the tag is missing"),
        (CONLLU, "DEPS", "DEPS has no tags"),
        (CONLLU, "FORM", "Choose from LEMMA, UPOS"),
        (PLAIN, 3, "Choose from 2"),
        ("a,b\n1,2\n", None, "no tags.*rosenblatt train"),
        ("", None, "no tags"),
        pytest.param("\n" + "a X\n" * 100_002, None, "line 2: .*limit of 100,000", id="long"),
    ],
)
def test_bad_input_gets_its_line_and_cause(text, label, message, folder):
    with pytest.raises(InputError, match=message):
        read(text, label)


def test_a_long_file_that_is_cut_short_loses_only_its_last_sentence(folder):
    with pytest.warns(UserWarning, match="line 1602: .*left out"):
        assert len(read(PLAIN * 200 + "a O\nb").sentences) == 400
    with pytest.raises(InputError, match="line 1602"):
        read(PLAIN * 200 + "a O\nb\n\n" + PLAIN)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (PLAIN, WORDS),
        ("東京\nへ\n\n行く\n", [["東京", "へ"], ["行く"]]),
        ("東京 へ 行く\n京都 から 来る\n", [["東京", "へ", "行く"], ["京都", "から", "来る"]]),
        ("a b c d\n" * 50 + "\n", [list("abcd")] * 50),
        ("a b\n\nc d\n\ne f\n\n", [["a", "b"], ["c", "d"], ["e", "f"]]),
    ],
)
def test_words_come_from_columns_or_lines(text, words, folder):
    Path("corpus").write_text(text, encoding="utf-8")
    assert read_words("corpus") == words
