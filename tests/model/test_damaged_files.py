"""A damaged model file is refused with its cause."""

import copy
import json
from pathlib import Path

import pytest
from tables import MODELS

import rosenblatt


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda text: text[:-40], "cut short"),
        (lambda text: text.replace('"version": 3', '"version": 99'), "newer"),
        (lambda text: "[]", "not a rosenblatt model"),
        (lambda text: text.replace('"biases": [', '"biases": [1, '), "biases"),
    ],
)
def test_bad_model_files(refused, damage, cause):
    Path("m.json").write_text(damage(Path("m.json").read_text()))
    assert cause in refused("predict", "m.json", "good.csv", "--out", "old")
    assert cause in refused("inspect", "m.json")


def damaged_copies(value):
    """The value with one part at a time replaced or removed."""
    yield from (None, "x", -1, [], {}, float("nan"))
    if isinstance(value, dict | list):
        for key in value if isinstance(value, dict) else range(min(len(value), 5)):
            shorter = copy.copy(value)
            del shorter[key]
            yield shorter
            for part in damaged_copies(value[key]):
                changed = copy.copy(value)
                changed[key] = part
                yield changed


@pytest.mark.slow
@pytest.mark.parametrize("data", ["v1-table.csv", "v1-sparse.svm"])
def test_a_damaged_model_is_refused_or_still_works(tmp_path, data):
    refusals, path = 0, tmp_path / "m.json"
    for contents in damaged_copies(json.loads((MODELS / data).with_suffix(".json").read_bytes())):
        path.write_text(json.dumps(contents))
        try:
            model = rosenblatt.load(path)
            assert set(model.predict(MODELS / data)) <= {*model.classes, *map(str, model.classes)}
        except rosenblatt.InputError:
            refusals += 1
    assert refusals > 100


@pytest.mark.parametrize(
    ("part", "key", "value"),
    [
        *(("schema", "mark", value) for value in ("x", "dmy", "", 1)),
        ("schema", "first_year", 10**30),
        ("schema", "percent_limit", -1),
        ("schema", "short_times", "m:ss"),
        ("schema", "as_typed", True),
        ("schema", "marks", ","),
        ("table", "delimiter", ""),
        ("table", "encoding", "rot13"),
        *(("calibration", "slope", value) for value in (1e308, 1e-308, 0)),
        ("calibration", "class_weights", [1e308, 1e-308]),
    ],
)
def test_an_impossible_value_is_named(refused, part, key, value):
    contents = json.loads(Path("m.json").read_bytes())
    contents["calibration"] = {"slope": 1, "class_weights": [1, 1]}
    (contents[part]["width"] if part == "schema" else contents[part])[key] = value
    Path("m.json").write_text(json.dumps(contents))
    message = refused("predict", "m.json", "good.csv")
    assert "damaged" in message
    assert key in message
