"""`Tagger` and `Segmenter`, as a Python caller uses them."""

import multiprocessing
import pickle
import random
import re
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import pytest

from rosenblatt import InputError, Segmenter, Tagger, load
from rosenblatt.tagging import chain
from rosenblatt.tagging.features import Features, attributes, default_templates, own_features

LEXICON = {
    "DET": ["the", "a", "this"],
    "NOUN": ["dog", "bark", "saw", "station", "nation", "motion"],
    "VERB": ["bark", "saw", "walked", "talked", "jumped"],
}


def corpus(count, seed=0):
    draw = random.Random(seed)
    tags = [["DET", "NOUN", "VERB", "DET", "NOUN"][: draw.choice([2, 3, 5])] for _ in range(count)]
    return [[draw.choice(LEXICON[tag]) for tag in sentence] for sentence in tags], tags


def each_token(form, sentences):
    return [list(map(form, sentence)) for sentence in sentences]


@pytest.fixture(scope="module")
def tagger():
    return Tagger().fit(*corpus(100))


def test_context_and_endings_settle_ambiguous_and_unseen_words(tagger):
    assert tagger.predict_one(["the", "saw", "saw", "a", "bark"]) == ["DET", "NOUN", "VERB", "DET", "NOUN"]
    assert tagger.predict([[], ["a", "lotion", "leaked"], []]) == [[], ["DET", "NOUN", "VERB"], []]
    assert tagger.predict_one([]) == tagger.predict([]) == []
    assert (tagger.knows("dog"), tagger.knows("lotion")) == (True, False)
    assert (tagger.commonest_tags["walked"], tagger.columns, tagger.scheme) == ("VERB", 1, None)


@pytest.mark.parametrize(
    "form",
    [
        np.str_,
        lambda word: ("?", word),
        lambda word: {"word": np.str_(word), np.str_("long"): len(word) > 3, "size": np.float32(len(word))},
        lambda word: {word: 0.01},
        lambda word: [word, *word],
    ],
)
def test_every_form_of_token_learns_and_survives_a_file_and_a_pickle(form, tmp_path):
    (sentences, tags), (test, true) = corpus(100), corpus(30, seed=1)
    trained = Tagger().fit(each_token(form, sentences), map(np.array, tags))
    trained.save(tmp_path / "tagger.json")
    for model in (load(tmp_path / "tagger.json"), pickle.loads(pickle.dumps(trained))):
        assert model.predict(each_token(form, test)) == trained.predict(each_token(form, test))
        assert model.state_features_ == trained.state_features_
        assert model.transition_features_ == trained.transition_features_
    assert trained.score(each_token(form, test), true) > 0.95


def test_generators_are_read_once_and_the_seed_settles_the_model(tagger):
    sentences, tags = corpus(100)
    again = Tagger().fit(map(iter, sentences), map(iter, tags))
    assert (
        again.state_features_ == tagger.state_features_ != Tagger(seed=1).fit(sentences, tags).state_features_
    )
    assert again.predict(map(iter, sentences)) == tags
    assert (sentences, tags) == corpus(100)


def test_features_are_those_that_the_templates_name():
    features = Features("words", 2, [[("shape", -1), ("suffix2", 0)], [("column2", 1)]])
    tokens = [("McCoy-2", "a"), ("RAN", "b"), ("RAN", "b")]
    _, numbers, _ = features.rows(tokens, np.array([0, 2, 3]), grow=True)
    assert features.names(numbers) == [
        *("shape[-1]=(none) suffix2=-2", "column2[+1]=b"),
        *("shape[-1]=XxXx-9 suffix2=an", "column2[+1]=(none)"),
        *("shape[-1]=(none) suffix2=an", "column2[+1]=(none)"),
    ]
    assert features.rows([("new", "b")], np.array([0, 1]))[1].tolist() == [0, numbers[-1]]


def test_the_table_numbers_keys_as_a_dict_does_while_it_grows():
    features, seen = Features("words", 1, default_templates("words", 1)), {}
    for keys in np.random.default_rng(0).integers(0, 9, (20, 500, 4), np.int32):
        expected = [seen.setdefault(tuple(key), len(seen) + 1) for key in keys]
        assert features.numbers(keys, grow=True).tolist() == expected


@pytest.mark.parametrize(
    ("word", "shape"),
    [
        ("Москва", "Xx"),
        ("食べる", "漢あ"),
        ("コーヒー", "ア"),
        ("人々", "漢"),
        ("１２月", "9漢"),
        ("हिन्दी", "x"),
        ("", ""),
    ],
)
def test_shapes_suit_any_script(word, shape):
    assert attributes(word)[2] == shape


def test_own_features_are_read_as_crfsuite_reads_them():
    token = {
        "a": "x",
        "b": True,
        "c": 0,
        "d": {"e": "f", "g": 2.5, "h": ["i"]},
        "l": ["u", "v", "u"],
        "s": {"z"},
    }
    # This is what python-crfsuite's ItemSequence gives.
    expected = {"a:x": 1, "b": 1, "c": 0, "d:e:f": 1, "d:g": 2.5, "d:h:i": 1, "l:u": 1, "l:v": 1, "s:z": 1}
    assert own_features(token) == expected


def test_a_script_for_sklearn_crfsuite_runs():
    sentences, tags = corpus(50)
    X = each_token(lambda word: {"bias": 1.0, "word": word}, sentences)
    with pytest.warns(UserWarning, match="ignores CRFsuite's algorithm, c1"):
        crf = Tagger(algorithm="lbfgs", c1=0.1).fit(X=X, y=tags)
    crf.classes_.remove("DET")
    assert (crf.classes_, crf.predict_single(X[0]), crf.score(X, tags)) == ([*LEXICON], tags[0], 1)
    assert crf.state_features_["word:the", "DET"] > 0
    assert crf.transition_features_["DET", "NOUN"] > crf.transition_features_["NOUN", "DET"]
    assert set(crf.strongest_features(3)["DET"]) == {"word:the", "word:a", "word:this"}
    with pytest.raises(TypeError, match="'epoch'"):
        Tagger(epoch=3)


def test_lists_that_look_like_columns_get_a_warning():
    with pytest.warns(UserWarning, match="For columns, give a tuple"):
        Tagger().fit([[["dogs", "NNS"], ["bark", "VBP"]]], [["B-NP", "B-VP"]])


def test_it_learns_on_with_new_words_and_tags_whether_saved_or_not(tmp_path):
    trained, sentence = Tagger().fit(*corpus(100)), ["the", "dog", "walked", "slowly"]
    trained.save(tmp_path / "tagger.json")
    loaded, tags = load(tmp_path / "tagger.json"), ["DET", "NOUN", "VERB", "ADV"]
    for model in (trained, loaded):
        assert model.predict_one(sentence) != tags
        assert model.partial_fit([sentence], [tags]).predict_one(sentence) == tags
        assert model.score(*corpus(50, seed=1)) > 0.95
        assert (model.knows("slowly"), model.knows("nation")) == (True, True)
    assert trained.state_features_ == loaded.state_features_
    assert trained.fit([["a"]], [["only"]]).predict_one(["b", "c"]) == ["only", "only"]


def test_short_training_keeps_a_single_correction():
    sentence, tags = ["one", "two", "three"], ["A", "B", "C"]
    assert Tagger(epochs=1).fit([sentence], [tags]).state_features_["word=two", "B"] == 1


def test_long_training_drops_the_small_weights(tagger, monkeypatch):
    monkeypatch.setattr(chain, "LONG_TRAINING", 100)
    large = {pair: weight for pair, weight in tagger.state_features_.items() if abs(weight) > 1}
    kept = Tagger().fit(*corpus(100)).state_features_
    assert large.items() <= kept.items() < tagger.state_features_.items()
    assert min(map(abs, kept.values())) >= 1


WELL_FORMED = {
    "BIO": (r"(O |B-(.) (I-\2 )*)*", ["O B-x I-x B-y I-y", "B-x B-x O"]),
    "IOB1": (r"(O |I-(.) ([IB]-\2 )*)*", ["O I-x I-x B-x I-y B-y", "I-y O I-x"]),
    "BIOES": (r"(O |S-. |B-(.) (I-\2 )*E-\2 )*", ["O B-x I-x E-x S-y", "S-x B-y I-y E-y"]),
}


@pytest.mark.parametrize("scheme", WELL_FORMED)
def test_predicted_spans_are_well_formed(scheme):
    pattern, examples = WELL_FORMED[scheme]
    tags = [example.split() for example in examples] * 10
    trained = Tagger().fit(tags, tags)  # Each word is its own tag, so shuffled words ask for broken spans.
    trained.partial_fit([["O"]], [["O"]])
    draw = random.Random(0)
    predicted = trained.predict(draw.choices(trained.classes, k=draw.randint(1, 6)) for _ in range(500))
    assert (trained.scheme, trained.predict(tags)) == (scheme, tags)
    assert [found for found in predicted if not re.fullmatch(pattern, " ".join(found) + " ")] == []


def test_threads_may_tag_while_another_trains():
    trained, (sentences, tags) = Tagger().fit(*corpus(100)), corpus(50, seed=1)
    with ThreadPoolExecutor(4) as pool:
        answers = pool.map(trained.predict, [sentences] * 200)
        for number in range(5):
            trained.partial_fit([*sentences, [f"#{number}"]], [*tags, [f"NEW{number}"]])
        assert all(answer == tags for answer in answers)


@pytest.mark.skipif("fork" not in multiprocessing.get_all_start_methods(), reason="needs fork")
def test_a_forked_child_tags(tagger):
    sentences, tags = corpus(20, seed=1)
    assert tagger.predict(sentences) == tags
    with multiprocessing.get_context("fork").Pool(1) as pool:
        assert pool.apply_async(tagger.predict, [sentences]).get(60) == tags


@pytest.mark.parametrize(
    ("sentences", "tags", "cause"),
    [
        ([["a"], ["b", "c"]], [["X"], ["X"]], "Sentence 2 has 2 tokens but 1 tag"),
        ([["a"], ["b"]], [["X"]], "tags for 1 sentence, but tokens for 2"),
        (["a b"], [["X", "Y"]], "Sentence 1 must have a list of tokens, not 'a b'"),
        ([["a", "b"]], ["XY"], "Sentence 1 must have a list of tags"),
        ([pd.DataFrame({"word": ["a"]})], [["X"]], "must have a list of tokens"),
        (None, None, "Give a list of tokens for each sentence, not None"),
        ([[]], [[]], "no tokens"),
        ([["a", "b"]], [["X", None]], "Sentence 1, token 2: the tag must be some text, not None"),
        ([["a"]], [[""]], "the tag must be some text"),
        ([[], ["a", np.nan]], [[], ["X", "X"]], "Sentence 2, token 2: .* each text, not nan"),
        ([[("a", "b"), ("c",)]], [["X", "X"]], "token 2: .* a tuple of 2 texts"),
        ([[("a", ["b"])]], [["X"]], "token 1: .* a tuple of 2 texts"),
        ([[{"a": 1}, "b"]], [["X", "X"]], "token 2: .* a dict or a list of features, not 'b'"),
        ([[{"a": {"b": np.nan}}]], [["X"]], "the feature 'a:b' is nan"),
        ([[{"a": None}]], [["X"]], "the feature 'a' is None"),
        ([[{"a": 10**400}]], [["X"]], "the feature 'a' is 1000"),
        ([[{1: 1}]], [["X"]], "the name of a feature must be text"),
        ([["a"] * 100_001], [["X"] * 100_001], "100,001 tokens, and the limit is 100,000"),
        ([["a"] * 501], [list(map(str, range(501)))], "501 different tags, and the limit is 500"),
        ([[("a",) * 21]], [["X"]], "21 columns, and the limit is 20"),
    ],
)
def test_bad_input_gets_its_place_and_cause_and_the_model_stays(tagger, sentences, tags, cause):
    before = tagger.chain
    with pytest.raises(InputError, match=cause):
        tagger.fit(sentences, tags)
    assert tagger.chain is before


def test_other_refusals(tagger, monkeypatch):
    with pytest.raises(InputError, match=r"Sentence 3,001, token 1: .* each text, not 7"):
        tagger.predict([["a"]] * 3000 + [[7]])
    with pytest.raises(InputError, match="Call `fit` first"):
        Tagger().predict_one(["a"])
    with pytest.raises(InputError, match="epochs must be a whole number from 1 up"):
        Segmenter(epochs=0)
    monkeypatch.setattr(chain, "MAX_TAG_WEIGHTS", 100)
    with pytest.raises(InputError, match="the limit of 100 weights"):
        Tagger().fit(*corpus(10))


LINES = ["東京 へ 行く", "京都 から 来る", "大阪 へ 来る", "コーヒー を 飲む 。"]


def test_a_segmenter_learns_from_lines_or_from_lists_of_words(tmp_path):
    Segmenter().fit(iter(LINES)).save(tmp_path / "lines.json")
    Segmenter().fit(line.split() for line in LINES).save(tmp_path / "words.json")
    assert (tmp_path / "lines.json").read_bytes() == (tmp_path / "words.json").read_bytes()
    segmenter = load(tmp_path / "lines.json")
    assert segmenter.predict(["大阪から行く", ""]) == [["大阪", "から", "行く"], []]
    assert segmenter.evaluate(LINES).f1 == 1
    assert segmenter.partial_fit(["名古屋 まで 歩く"]).predict_one("名古屋まで歩く") == [
        "名古屋",
        "まで",
        "歩く",
    ]


def test_words_join_up_to_the_text_again():
    segmenter, draw = Segmenter().fit(LINES), random.Random(0)
    texts = [
        "".join(draw.choices("東京へ行くコーa1😀 \u3000\t\n\x1c\x85", k=draw.randrange(12)))
        for _ in range(500)
    ]
    for text, words in zip(texts, segmenter.predict(texts), strict=True):
        assert "".join(words) == text
        assert all(word.isspace() or [word] == word.split() for word in words)


@pytest.mark.parametrize(
    ("call", "given", "cause"),
    [
        ("fit", "東京 へ", "Give a list of words for each sentence"),
        ("fit", [["東京", 1]], "Sentence 1: a word must be text, not 1"),
        ("predict", "東京へ", "`predict_one` takes a single text"),
        ("predict_one", ["東京"], "must be text"),
    ],
)
def test_a_segmenter_names_bad_input(call, given, cause):
    with pytest.raises(InputError, match=cause):
        getattr(Segmenter().fit(LINES), call)(given)
