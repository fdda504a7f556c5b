import csv
import re
import subprocess
import sys
import warnings

import numpy as np
import pandas as pd
import pytest
from drawings import drawn_classes, frames_of, regions_round_marks
from PIL import Image, ImageSequence
from sklearn.datasets import load_breast_cancer, load_digits, load_iris

import rosenblatt
from rosenblatt import InputError, Neuron, Perceptron
from rosenblatt.base.linear import Linear
from rosenblatt.show.draw.gif import _letter
from rosenblatt.show.geometry.regions import straight_regions
from rosenblatt.show.words import say

G = [[0, 0], [0, 1], [1, 0], [1, 1]]
BOX = (-1.0, 1.0, -2.0, 2.0)


def test_a_vertical_line():
    regions = straight_regions(Linear(np.array([[1.0, 0.0]]), np.array([-0.5])), BOX)
    assert [sorted(line.tolist()) for line in regions.lines] == [[[0.5, -2], [0.5, 2]]]
    assert regions.areas[1][0][:, 0].min() == regions.areas[0][0][:, 0].max() == 0.5


@pytest.mark.parametrize(
    ("bias", "fires", "shaded"), [(0, True, 1), (0, False, 0), (1, False, 1), (-1, True, 0)]
)
def test_zero_weights_shade_one_region_with_no_line(bias, fires, shaded):
    regions = straight_regions(Linear(np.zeros((1, 2)), np.array([bias])), BOX, fires)
    assert (list(regions.areas), regions.lines) == ([shaded], [])


@pytest.mark.parametrize("load", [load_breast_cancer, load_iris])
def test_many_features_are_drawn_faithfully_in_every_frame(load):
    X, y = load(return_X_y=True)
    model = Perceptron(record=True, tol=None, max_iter=20).fit(X, y)
    views = model.history_.scene(30).panels[0].views
    assert drawn_classes(views[-1]).tolist() == model.predict(X).tolist()
    for view in views:
        assert drawn_classes(view).tolist() == view.predicted.tolist()


def test_the_first_axis_is_the_signed_distance():
    X, y = load_breast_cancer(return_X_y=True)
    model = Perceptron(record=True).fit(X, y)
    points = model.history_.scene(1).panels[0].views[0].points
    assert points[:, 0] == pytest.approx(model.decision_function(X) / np.linalg.norm(model.coef_))


def test_a_view_that_cannot_be_faithful_counts_what_it_misplaces():
    X, y = load_digits(return_X_y=True)
    model = Perceptron(record=True).fit(X[:500], y[:500])
    view = model.history_.scene(1).panels[0].views[0]
    assert view.misplaced == (drawn_classes(view) != model.predict(X[:500])).sum() > 0


def test_one_frame_an_update_and_the_last_is_held(tmp_path):
    neuron = Neuron(rate=0.1).fit(G, [0, 0, 0, 1])
    neuron.history.save(tmp_path / "and.gif")
    with Image.open(tmp_path / "and.gif") as gif:
        durations = [frame.info["duration"] for frame in ImageSequence.Iterator(gif)]
    assert len(durations) == 1 + 11 + 1
    assert durations[-1] > 3 * durations[0]
    frames = neuron.history.scene(140).frames
    assert [frame.point for frame in frames[1:-1]] == [step.row for step in neuron.history if step.updated]
    assert frames[-1].equation == neuron.equation


def test_long_runs_are_thinned_evenly():
    history = Perceptron(record=True, tol=None, max_iter=20).fit(*load_iris(return_X_y=True)).history_
    updates = [step.number for step in history if step.updated]
    places = [updates.index(number) for number in history.replay.update_numbers(50)]
    assert (len(places), places[0], places[-1]) == (50, 0, len(updates) - 1)
    assert np.ptp(np.diff(places)) <= 1


def test_names_stay_text_and_japanese_has_glyphs(tmp_path):
    frame = pd.DataFrame(G, columns=["身長", r"$\broken{$"])
    history = Neuron().fit(frame, ["_猫", "_猫", "_猫", "=犬"]).history
    with warnings.catch_warnings():
        warnings.simplefilter("error")  # Matplotlib warns of each missing glyph
        for name in ("a.png", "a.svg", "a.gif", "a.csv"):
            history.save(tmp_path / name)
    assert "_猫" in (tmp_path / "a.svg").read_text(encoding="utf-8")
    assert not np.array_equal(_letter("猫", 14), _letter("犬", 14))


def test_the_table_of_steps_adds_up(tmp_path):
    Neuron().fit(pd.DataFrame(G, columns=["=a", "b"]), [0, 1, 1, 1]).history.save(tmp_path / "or.csv")
    header, *rows = csv.reader((tmp_path / "or.csv").read_text(encoding="utf-8").splitlines())
    table = np.array(rows, float)
    assert header[3] == "'=a"
    assert table[:, 8:11].cumsum(axis=0).tolist() == table[:, 11:14].tolist()


def test_an_unknown_format_writes_nothing(tmp_path):
    with pytest.raises(InputError, match=r"\.gif"):
        Neuron().fit(G, [0, 0, 0, 1]).history.save(tmp_path / "and.mp4")
    assert not list(tmp_path.iterdir())


@pytest.mark.slow
@pytest.mark.parametrize(
    ("command", "classes"),
    [("gate not", 2), ("gate majority", 2), ("train iris", 3), ("train gaussians --model neuron", 2)],
)
def test_commands_draw_each_class_in_its_own_region(cli, tmp_path, command, classes):
    assert cli(*command.split(), "--gif", tmp_path / "a.gif", "--plot", tmp_path / "a.png").code == 0
    (first, *_, last), (plot,) = frames_of(tmp_path / "a.gif"), frames_of(tmp_path / "a.png")
    assert len(set(regions_round_marks(first, classes))) == 1  # zero weights give every point one class
    assert regions_round_marks(last, classes) == regions_round_marks(plot, classes) == list(range(classes))


def test_rows_go_by_their_lines_in_the_file(cli, tmp_path):
    (data := tmp_path / "xor.csv").write_text("a,b,t\n0,0,n\n5,5,\n0,1,y\n1,0,y\n1,1,n\n")
    history = rosenblatt.train(data, model="neuron", steps=True).history
    history.save(tmp_path / "steps.csv")
    assert pd.read_csv(tmp_path / "steps.csv")["row"][:4].tolist() == [2, 4, 5, 6]
    assert say(history.scene(140).frames[2].caption, "en") == "Epoch 1, step 2: row 4 needs an update"
    assert '"rows":[2,4,5,6]' in history.html()
    cli("separable", data, "--plot", tmp_path / "proof.svg")
    texts = re.findall("<!-- (.*) -->", (tmp_path / "proof.svg").read_text("utf-8"))
    assert {"2", "4", "5", "6", "xor.csv – not separable"} <= set(texts)


def test_a_history_loads_nothing_heavy_until_it_is_drawn():
    program = """
import sys, rosenblatt.show.history, rosenblatt.show.nonlinear
heavy = {"matplotlib", "PIL", "contourpy"} & set(sys.modules)
print(heavy, rosenblatt.show.words.catalogue.cache_info().misses)
"""
    assert subprocess.check_output([sys.executable, "-c", program], text=True).strip() == "set() 0"


@pytest.mark.parametrize(("targets", "green"), [([0, 0, 0, 1], True), ([0, 1, 1, 0], False)])
def test_an_animation_ends_in_green_only_if_the_rows_are_right(tmp_path, targets, green):
    Neuron().fit(G, targets).history.save(tmp_path / "run.gif")
    with Image.open(tmp_path / "run.gif") as gif:
        gif.seek(gif.n_frames - 1)
        red, border_green, blue = gif.convert("RGB").getpixel((1, 1))
    assert (border_green > max(red, blue) + 20) == green
