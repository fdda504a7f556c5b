import ast
import re
from pathlib import Path
from typing import get_args

import pytest
from drawings import frames_of

import rosenblatt
from rosenblatt import Circuit, InputError, KernelPerceptron, Neuron, SigmoidNetwork
from rosenblatt.base.result import StopReason
from rosenblatt.engine.textbook import RuleName
from rosenblatt.show.words import Language, Phrase, catalogue, say

PACKAGE = Path(rosenblatt.__file__).parent
G, XOR = [[0, 0], [0, 1], [1, 0], [1, 1]], [0, 1, 1, 0]
# Keys that are not written out where they are looked up.
COMPUTED = {
    *(prefix + reason for prefix in ("", "stopped_") for reason in get_args(StopReason)),
    *(prefix + rule for prefix in ("name_", "output_", "formula_") for rule in get_args(RuleName)),
    *("loss_adaline", "loss_sigmoid"),
    *("final_last", "final_average", "final_pocket", "average", "pocket", "fires", "silent", "mistake"),
    *("final_finished", "finished"),
    *("inputs", "hidden space", "closeUp", "score", "input spread", "score difference 1"),
    *("neuronLearnt", "neuronNotLearnt", "partLearnt", "partNotLearnt"),
    *("neuronGives", "circuitGives", "networkGives", "epochName"),
    *("ruleName", "tieName", "stopName", "verdictName", "thinName", "marginTitle"),
}


def keys_in_the_source():
    for path in PACKAGE.rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_text("utf-8"))):
            if isinstance(node, ast.Call) and getattr(node.func, "id", "") == "Phrase":
                yield from (key.value for key in node.args[:1] if isinstance(key, ast.Constant))
    page = "".join(path.read_text("utf-8") for kind in ("js", "html") for path in PACKAGE.rglob(f"*.{kind}"))
    yield from re.findall(r'(?:data-word=|data-hint=|\bstroke\("\w+", )"(\w+)"', page)
    for first_argument in re.findall(r"\bsay\(([^,()]*)", page):
        yield from re.findall(r'"(\w+)"', first_argument)


def test_the_languages_have_the_same_keys_and_placeholders():
    for key, texts in catalogue().items():
        assert tuple(texts) == get_args(Language), key
        english, japanese = (sorted(re.findall(r"\{.*?\}", text)) for text in texts.values())
        assert english == japanese, key
        assert texts["en"] != texts["ja"], key


def test_every_key_that_is_used_exists_and_none_is_unused():
    assert set(keys_in_the_source()) | COMPUTED == {re.sub("_(one|point)$", "", key) for key in catalogue()}


def test_values_are_filled_in_and_stay_text():
    phrase = Phrase("final_last", Phrase("hiddenLearns", "{1}", 2, 12345))
    assert say(phrase, "en") == "Final: {1} learns: epoch 2, step 12,345"
    assert say(phrase, "ja") == "結果：{1} の学習：エポック 2、ステップ 12,345"


def captions(history):
    return [say(frame.caption, "en") for frame in history.scene(140).frames]


def test_each_kind_of_moment_has_its_caption():
    circuit = captions(Circuit("xor").history)
    assert circuit[:2] == ["Start", "h1 learns: epoch 1, step 1"]
    assert [*dict.fromkeys(text.split(" learns")[0] for text in circuit[1:-1])] == [
        "h1",
        "h2",
        "The output neuron",
    ]
    assert circuit[-1] == "Final: every row is right"
    assert captions(KernelPerceptron(record=True).fit(G, XOR).history_)[0] == "Epoch 1, mistake 1"


def test_only_the_attempt_that_was_kept_is_replayed():
    histories = (SigmoidNetwork(record=True, random_state=seed).fit(G, XOR).history_ for seed in range(20))
    history = next(history for history in histories if history.result.restarts)
    last_attempt = rf"Epoch [\d,]+ \(restart {history.result.restarts}\)"
    assert all(re.fullmatch(last_attempt, text) for text in captions(history)[:-1])


@pytest.mark.filterwarnings("error")  # Matplotlib warns of each missing glyph
def test_a_japanese_picture_has_no_english(tmp_path):
    history = Circuit("xor", 3).history
    history.save(tmp_path / "a.svg", lang="ja")
    texts = re.findall("<!-- (.*) -->", (tmp_path / "a.svg").read_text("utf-8"))
    assert {"隠れ層の空間", "エポック", "8 点中 0 点が誤り"} <= set(texts)
    assert re.findall("[a-z]{3,}", " ".join(texts).lower().replace("xor", "")) == []


def test_the_language_changes_the_captions_of_an_animation(tmp_path):
    for lang in ("en", "ja"):
        Neuron().fit(G, XOR).history.save(tmp_path / f"{lang}.gif", lang=lang)
    for english, japanese in zip(frames_of(tmp_path / "en.gif"), frames_of(tmp_path / "ja.gif"), strict=True):
        assert (english[:32] != japanese[:32]).any()
        assert (english[32:] == japanese[32:]).all()


def test_an_unknown_language_is_refused(tmp_path):
    with pytest.raises(InputError, match="'en' or 'ja', not 'de'"):
        Neuron().fit(G, XOR).history.save(tmp_path / "a.png", lang="de")
