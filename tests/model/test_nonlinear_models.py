"""The network and the kernel as models: trained from a table, saved, loaded and drawn."""

import json

import numpy as np
import pytest
from drawings import drawn_classes, frames_of, regions_round_marks

import rosenblatt
from rosenblatt.read.samples import sample

KINDS = ["network", "kernel"]


@pytest.mark.slow
@pytest.mark.parametrize("name", ["moons", "circles", "xor"])
@pytest.mark.parametrize("kind", KINDS)
def test_they_learn_what_a_line_cannot(cli, kind, name):
    assert cli("train", name, "--json").json["train_accuracy"] < 0.92
    assert cli("train", name, "--model", kind, "--json").json["test_accuracy"] >= 0.95


@pytest.mark.slow
@pytest.mark.parametrize("text", [False, True])
@pytest.mark.parametrize("kind", KINDS)
def test_a_reloaded_model_scores_exactly_the_same(cli, tmp_path, kind, text):
    frame = sample("iris").to_dict(as_series=False)
    if text:  # makes the matrix sparse
        frame = {"note": [f"seen on day d{i % 50} by the pond" for i in range(150)], **frame}
    model = rosenblatt.train(frame, model=kind)
    model.save(tmp_path / "m.json")
    loaded = rosenblatt.load(tmp_path / "m.json")
    X = np.random.default_rng(0).normal(size=(20, len(model.pipeline.encoder.features))).astype(np.float32)
    assert np.array_equal(
        loaded.pipeline.classifier.scorer.scores(X), model.pipeline.classifier.scorer.scores(X)
    )
    assert (loaded.predict(frame) == frame["species"]).mean() > 0.9
    assert kind in cli("inspect", tmp_path / "m.json").out
    assert cli("inspect", tmp_path / "m.json", "--json").json["model"] == kind


@pytest.mark.slow
@pytest.mark.parametrize("kind", KINDS)
def test_a_damaged_file_is_refused(cli, tmp_path, kind):
    cli("train", "moons", "--model", kind, "--out", path := tmp_path / "m.json")
    contents = json.loads(path.read_text())
    for key in contents["learnt"]:
        path.write_text(json.dumps(contents | {"learnt": contents["learnt"] | {key: [[1]]}}))
        assert cli("predict", path, "moons").code == 2, key


def test_a_setting_of_another_model_is_refused(cli):
    assert "--model network" in cli("train", "moons", "--hidden", 3).err


@pytest.mark.parametrize("data", ["moons", "iris", "breast-cancer"])
@pytest.mark.parametrize("estimator", ["SigmoidNetwork", "KernelPerceptron"])
def test_points_lie_in_the_region_of_their_prediction(estimator, data):
    frame = sample(data)
    X, y = frame[:, :-1].to_numpy(), np.unique(frame[:, -1], return_inverse=True)[1]
    model = getattr(rosenblatt, estimator)(record=True).fit(X, y)
    for panel in model.history_.scene(1).panels:
        assert (drawn_classes(panel.views[-1]) != model.predict(X)).sum() <= (data == "moons")


@pytest.mark.slow
@pytest.mark.parametrize("kind", KINDS)
def test_they_are_drawn_with_each_ring_in_its_own_region(cli, tmp_path, kind):
    gif = tmp_path / "a.gif"
    assert cli("train", "circles", "--model", kind, "--gif", gif, "--plot", tmp_path / "a.png").code == 0
    (first, *_, last), (plot,) = frames_of(gif), frames_of(tmp_path / "a.png")
    # The left of each picture has the inputs, where only a curve puts both rings in their own regions.
    assert regions_round_marks(last[:, :420], 2) == regions_round_marks(plot[:, :600], 2) == [0, 1]
    assert (first[60:-30, 10:420] != last[60:-30, 10:420]).any(axis=2).mean() > 0.05
