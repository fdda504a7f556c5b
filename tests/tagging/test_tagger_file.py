"""Saved taggers open in every later version, and a damaged file is refused."""

import json
from pathlib import Path

import pytest

from rosenblatt import InputError, Tagger, load, predict

MODELS = Path(__file__).parents[1] / "models"


@pytest.mark.parametrize("name", ["words", "own", "characters"])
def test_a_file_of_version_1_predicts_as_it_did(name):
    given, expected = json.loads((MODELS / f"tagger1-{name}.expected").read_text(encoding="utf-8"))
    if name == "words":
        given = [list(map(tuple, sentence)) for sentence in given]
    assert load(MODELS / f"tagger1-{name}.json").predict(given) == expected


def places(value, path=()):
    """The path of each value, but only of the first item in each list or long dict."""
    keys = list(value) if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else []
    for key in keys if isinstance(value, dict) and path != ("words",) else keys[:1]:
        yield (*path, key)
        yield from places(value[key], (*path, key))


def test_any_damaged_value_is_refused_or_harmless(tmp_path):
    Tagger().fit([["Ada", "King", "ran"]] * 3, [["B-x", "I-x", "O"]] * 3).save(
        path := tmp_path / "tagger.json"
    )
    text, refused = path.read_text(), set()
    for *parents, key in places(json.loads(text)):
        for damage in (None, -1, 7, 10**30, 1e300, "", "?", [], {}, "removed"):
            holder = contents = json.loads(text)
            for parent in parents:
                holder = holder[parent]
            holder[key] = damage
            if damage == "removed":
                del holder[key]
            path.write_text(json.dumps(contents))
            try:
                tagger = load(path)
            except InputError:
                refused.add([*parents, key][0])
                continue
            assert len(tagger.predict_one(["Ada" if tagger.columns == 1 else ("Ada",) * 7])) == 1
            assert tagger.strongest_features(1).keys() == set(tagger.classes)
    assert refused == json.loads(text).keys()


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ('"version": 1', '"version": 2', "Upgrade rosenblatt"),
        ('"columns": 2', '"columns": 1', "damaged: `templates` must have only known tags and attributes"),
        ('"biases": [', '"biases": [0,', "damaged: `biases` must have a weight for each tag"),
        ('"counts":[', '"counts":[0,', "damaged: `values` must have a value for each"),
        ("\n}", "", "cut short"),
    ],
)
def test_the_damage_is_named(tmp_path, old, new, cause):
    text = (MODELS / "tagger1-words.json").read_text(encoding="utf-8")
    (tmp_path / "tagger.json").write_text(text.replace(old, new, 1), encoding="utf-8")
    with pytest.raises(InputError, match=cause):
        load(tmp_path / "tagger.json")


def test_text_that_is_not_unicode_is_refused_and_leaves_no_file(tmp_path):
    with pytest.raises(InputError, match="not valid Unicode"):
        Tagger().fit([["caf\udce9", "b"]], [["X", "Y"]]).save(tmp_path / "tagger.json")
    assert list(tmp_path.iterdir()) == []


def test_a_table_is_not_given_to_a_tagger():
    with pytest.raises(InputError, match="rosenblatt tag"):
        predict(MODELS / "tagger1-words.json", "iris")
