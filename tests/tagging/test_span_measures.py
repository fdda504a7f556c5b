"""The measures, against seqeval and against counts by hand."""

from random import Random
from types import SimpleNamespace

import pytest
from seqeval.metrics import accuracy_score, classification_report
from seqeval.metrics.sequence_labeling import get_entities

from rosenblatt import Tagger
from rosenblatt.tagging.metrics import evaluate, evaluate_words, scheme_of, spans


@pytest.mark.parametrize("prefixes", ["BI", "I", "BIES"])
def test_spans_are_counted_as_seqeval_counts_them_even_if_ill_formed(prefixes):
    random, names = Random(0), ["O", *(f"{p}-{kind}" for p in prefixes for kind in ("A", "B", "A-B"))]
    true = [random.choices(names, k=random.randint(1, 9)) for _ in range(300)]
    predicted = [[random.choice([tag, tag, random.choice(names)]) for tag in tags] for tags in true]
    for tags in true:
        assert [(kind, start, end - 1) for kind, start, end in spans(tags)] == get_entities(tags)
    tagger = SimpleNamespace(predict=lambda _: predicted, strongest_features=lambda _: {}, columns=None)
    ours, theirs = evaluate(tagger, true, true), classification_report(true, predicted, output_dict=True)
    assert ours.accuracy == pytest.approx(accuracy_score(true, predicted))
    for kind, found in (ours.by_type | {"micro avg": ours}).items():
        expected = [theirs[kind][name] for name in ("precision", "recall", "f1-score")]
        assert [found.precision, found.recall, found.f1] == pytest.approx(expected)


@pytest.mark.parametrize(
    ("tags", "scheme"),
    [
        ("B-A I-A O B-A O I-A", "BIO"),
        ("B I O", "BIO"),
        ("I-A B-A O I-B", "IOB1"),
        ("B-A E-A S-B", "BIOES"),
        ("S-A O", "BIOES"),
        ("S O", None),
        ("O", None),
        ("B-A NOUN", None),
    ],
)
def test_the_scheme(tags, scheme):
    assert scheme_of([tags.split()]) == scheme


def test_the_baseline_and_unseen_words():
    tagger = Tagger().fit([["a", "x"], ["a", "y"], ["b", "a"]], [["D", "N"], ["D", "N"], ["V", "N"]])
    found = tagger.evaluate([["b", "a"], ["a", "new"], ["odd"]], [["V", "N"], ["D", "N"], ["Z"]])
    assert (found.baseline, found.unseen, found.unseen_baseline) == (3 / 5, 2, 1 / 2)
    assert (found.accuracy, found.unseen_accuracy, found.f1) == (4 / 5, 1 / 2, None)
    assert [(true, times) for true, _, times in found.confusions] == [("Z", 1)]


def test_a_word_is_right_only_if_both_its_ends_are():
    found = evaluate_words(SimpleNamespace(predict=lambda _: [["ab", "c", "d", "e"]]), [["ab", "cd", "e"]])
    assert (found.precision, found.recall, found.accuracy) == (2 / 4, 2 / 3, 3 / 4)
