"""What the default model learns from short texts, and how it shows that."""

import random
import runpy
from itertools import product
from pathlib import Path

import polars as pl
import pytest
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC

import rosenblatt
from rosenblatt.features.columns import text as text_column
from rosenblatt.features.tokenize import word_fragments

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")
MODELS = Path(__file__).parents[1] / "models"


def table(rows):
    return [{"text": text, "label": label} for text, label in rows]


def negations():
    parts = product(
        ["the meal", "our room", "this phone", "my order", "the trip"],
        ["is", "was"],
        ["", "not "],
        ["good", "bad"],
        ["today", "as usual", "to be honest", "again"],
    )
    return table(
        (f"{thing} {verb} {no}{word} {end}", "pos" if (word == "good") != bool(no) else "neg")
        for thing, verb, no, word, end in parts
    )


def accuracy(rows, test):
    return rosenblatt.train(rows, "label", holdout=0).evaluate(test).accuracy


def test_pairs_of_words_tell_not_good_from_good():
    assert rosenblatt.train(negations(), "label", folds=4).test_scores.accuracy == 1


def test_a_korean_stem_is_known_under_new_endings():
    stems = {
        "맛있": "좋음",
        "재밌": "좋음",
        "훌륭하": "좋음",
        "지루하": "나쁨",
        "불쾌하": "나쁨",
        "나쁘": "나쁨",
    }

    def reviews(endings):
        parts = product(["가게가", "음식이", "영화가"], stems, endings)
        return table((f"진짜 {thing} {stem}{ending}", stems[stem]) for thing, stem, ending in parts)

    assert accuracy(reviews(["고", "다", "구나", "네요"]), reviews(["지만", "다면서"])) == 1


def test_turkish_is_known_in_capitals():
    words = {"iyi": "pos", "şık": "pos", "kırık": "neg", "çirkin": "neg"}
    parts = product(["ürün", "kumaş", "paket"], ["renk", "beden", "fiyat"], words)
    rows = table((f"bu {one} {other} {word}", words[word]) for one, other, word in parts)
    assert accuracy(rows, table([("İYİ", "pos"), ("ŞIK", "pos"), ("KIRIK", "neg"), ("ÇİRKİN", "neg")])) == 1


def test_noisy_labels_are_learnt_as_well_as_by_a_support_vector_machine():
    r = random.Random(0)
    pulls = {"".join(r.choices("abcdefghijklmnop", k=6)): r.gauss(0, 1) for _ in range(1000)}
    texts = [r.sample(list(pulls), 12) for _ in range(5000)]
    labels = [int((sum(map(pulls.get, words)) > 0) != (r.random() < 0.2)) for words in texts]
    texts = list(map(" ".join, texts))
    peer = make_pipeline(TfidfVectorizer(), LinearSVC(C=0.5)).fit(texts[:3000], labels[:3000])
    rows = table(zip(texts, labels, strict=True))
    assert accuracy(rows[:3000], rows[3000:]) > peer.score(texts[3000:], labels[3000:]) - 0.01


def test_long_texts_give_only_words():
    rows = [row | {"text": row["text"] + " and so on" * 50} for row in negations()]
    (column,) = rosenblatt.train(rows, "label").pipeline.encoder.columns
    assert all(term.isalpha() for term in column.terms)


def test_many_classes_get_fewer_terms_and_not_a_refusal(monkeypatch):
    monkeypatch.setattr(text_column, "MAX_WEIGHTS", 200)
    assert rosenblatt.train(negations(), "label").pipeline.encoder.width == 50


def test_a_word_is_shown_with_the_weight_of_its_fragments(cli, tmp_path):
    model = rosenblatt.train(negations(), "label")
    (column,), (shown,) = model.pipeline.encoder.columns, model.weights().values()
    pulls = dict(zip(column.terms, model.pipeline.classifier.scorer.weights[0] * column.idf, strict=True))
    whole = sum(pulls[term] for term in ["good", *word_fragments("good")])
    assert shown["text has 'good'"] * column.idf[column.terms.index("good")] == pytest.approx(whole)
    assert shown["text has 'not good'"] < 0 < shown["text has 'not bad'"]
    model.save(path := tmp_path / "model.json")
    for printed in str(list(shown)), str(model), cli("inspect", path).out:
        assert "not good" in printed
        assert "#" not in printed


def test_one_row_and_the_export_agree_with_a_batch(tmp_path):
    rows = negations() + table(
        [("İYİ değil! 맛있다 맛있고 東京へ", "pos"), ("KIRIK? 지루하다 banana", "neg")]
    )
    model = rosenblatt.train(rows, "label", holdout=0)
    model.export(path := tmp_path / "scorer.py")
    exported = runpy.run_path(str(path))["predict_proba_one"]
    texts = ["not good not good, goodness", "iyi DEĞİL!", "맛있지만 지루", "kırık bananana 東京", "was"]
    for text, expected in zip(texts, model.predict_proba({"text": texts}), strict=True):
        assert list(model.predict_proba_one(text).values()) == pytest.approx(expected)
        assert exported(text) == model.predict_proba_one(text)


@pytest.mark.parametrize("version", [1, 2])
def test_an_earlier_model_learns_on_with_the_terms_of_its_day(version):
    model = rosenblatt.load(MODELS / f"v{version}-table.json")
    old = next(column for column in model.pipeline.encoder.columns if column.kind == "text")
    rows = pl.read_csv(MODELS / f"v{version}-table.csv", infer_schema=False).head(20)
    labels = pl.Series(model.label, model.predict(rows))
    model.partial_fit(rows.with_columns(pl.lit("kırık zebra").alias(old.name), labels))
    new = next(column for column in model.pipeline.encoder.columns if column.name == old.name)
    assert new.terms == [*old.terms, "kırık", "zebra"]
