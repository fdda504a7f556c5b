"""Saving a model and loading it again."""

import json

import pytest
from tables import MODELS

import rosenblatt


@pytest.mark.parametrize(
    "data",
    ["v1-table.csv", "v1-sparse.svm", "v1-neuron.csv", "v1-network.csv", "v1-kernel.csv", "v2-table.csv"],
)
def test_files_of_earlier_versions_predict_as_they_did(data):
    path = MODELS / data
    expected = path.with_suffix(".expected").read_text(encoding="utf-8").split()
    assert rosenblatt.load(path.with_suffix(".json")).predict(path).tolist() == expected


@pytest.mark.parametrize("data", ["v1-table.csv", "v1-sparse.svm"])
def test_a_reloaded_model_is_the_same(tmp_path, data):
    model = rosenblatt.train(MODELS / data)
    model.save(tmp_path / "m.json")
    again = rosenblatt.load(tmp_path / "m.json")
    assert (again.pipeline.encoder, again.weights()) == (model.pipeline.encoder, model.weights())
    assert again.predict(MODELS / data).tolist() == model.predict(MODELS / data).tolist()


@pytest.mark.parametrize("path", sorted(MODELS.glob("v1-*.json")), ids=lambda path: path.name)
def test_a_format_1_file_is_saved_again_with_the_same_values(tmp_path, path):
    rosenblatt.load(path).save(tmp_path / "m.json")
    old, new = (json.loads(file.read_bytes()) for file in (path, tmp_path / "m.json"))
    assert (old.pop("version"), new["version"]) == (1, 3)
    assert holds(new, old)
    data = next(file for file in path.parent.glob(path.stem + ".*") if file.suffix in (".csv", ".svm"))
    expected = path.with_suffix(".expected").read_text(encoding="utf-8").split()
    assert rosenblatt.load(tmp_path / "m.json").predict(data).tolist() == expected


def holds(new, old):
    """Whether all that is in the old JSON is in the new."""
    if isinstance(old, dict):
        return all(holds(new[key], value) for key, value in old.items())
    return len(new) == len(old) and all(map(holds, new, old)) if isinstance(old, list) else new == old
