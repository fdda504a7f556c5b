import io
import warnings

import numpy as np
import pandas as pd
import polars as pl
import pytest
from matplotlib.figure import Figure
from sklearn.datasets import load_breast_cancer, load_digits, load_iris
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import rosenblatt
from rosenblatt import Circuit, KernelPerceptron, Neuron, Perceptron, SigmoidNetwork, plot_boundary
from rosenblatt.read.samples import sample

G = [[0, 0], [0, 1], [1, 0], [1, 1]]


def draw(model, X, y):
    return plot_boundary(model, X, y, ax=Figure().subplots())


def regions_of_points(ax, y):
    """The shaded region under each row's mark, read back from the axes."""
    classes, found = np.unique(y), np.empty(len(y), int)
    marks = [line for line in ax.lines if line.get_marker() != "None"]
    for label, line in zip(classes, marks, strict=False):
        inside = [patch.get_path().contains_points(line.get_xydata()) for patch in ax.patches]
        found[np.asarray(y) == label] = np.argmax(inside, axis=0)
    return classes[found]


@pytest.mark.slow
@pytest.mark.parametrize("frame", [pd.DataFrame, pl.DataFrame])
@pytest.mark.parametrize(
    "model",
    [
        Neuron(),
        Perceptron(),
        KernelPerceptron(),
        SigmoidNetwork(),
        make_pipeline(StandardScaler(), Perceptron()),
    ],
)
def test_frames_and_text_labels_name_the_axes_and_legend(model, frame):
    points = sample("gaussians")
    X = frame({"身長": points["x1"].to_numpy(), "$ cost $": points["x2"].to_numpy()})
    y = np.array(["_low", "高い"])[points["label"]]
    with warnings.catch_warnings():
        warnings.simplefilter("error")  # Matplotlib warns of each missing glyph
        ax = draw(model.fit(X, y), X, y)
        ax.figure.savefig(io.BytesIO())
    assert (ax.get_xlabel(), ax.get_ylabel()) == ("身長", "$ cost $")
    assert [text.get_text() for text in ax.get_legend().get_texts()] == ["_low", "高い"]
    assert regions_of_points(ax, y).tolist() == y.tolist()


@pytest.mark.parametrize("load", [load_iris, load_breast_cancer])
@pytest.mark.parametrize("model", [Perceptron(), KernelPerceptron()])
def test_no_point_is_on_the_wrong_side_of_its_prediction(model, load):
    X, y = load(return_X_y=True)
    assert regions_of_points(draw(model.fit(X, y), X, y), y).tolist() == model.predict(X).tolist()


def test_ten_classes_come_with_a_count_of_the_misplaced():
    X, y = load_digits(return_X_y=True)
    model = Perceptron().fit(X, y)
    ax = draw(model, X, y)
    assert f"misplaces {(regions_of_points(ax, y) != model.predict(X)).sum():,} of" in ax.texts[0].get_text()


def test_a_trained_table_model_is_drawn_in_the_datas_own_units():
    frame = sample("gaussians")
    ax = draw(rosenblatt.train(frame), frame, frame["label"])
    assert ax.get_xlim()[1] > frame["x1"].max() > 10
    assert regions_of_points(ax, frame["label"]).tolist() == frame["label"].to_list()


def test_a_circuit_and_a_vertical_line():
    shaded = draw(Circuit("xor"), G, [0, 1, 1, 0]).patches[1].get_path()
    assert shaded.contains_points([(0, 0), (0.6, 0.6), (1.2, 1.2)]).tolist() == [False, True, False]
    line = draw(Neuron.with_weights([1, 0], threshold=0.5), G, [0, 0, 1, 1]).lines[2].get_xydata()
    assert line[:2, 0] == pytest.approx([0.5, 0.5])
