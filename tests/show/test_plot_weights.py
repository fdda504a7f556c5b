"""`plot_weights`, and the picture of the weights that `train --plot` draws for many classes."""

import re
from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np
import polars as pl
import pytest

import rosenblatt
from rosenblatt import InputError, KernelPerceptron, Neuron, Perceptron, SigmoidNetwork, plot_weights

G, AND = [[0, 0], [0, 1], [1, 0], [1, 1]], [0, 0, 0, 1]
HEADING = "What each neuron has learnt"


@pytest.fixture(autouse=True)
def _close_figures():
    yield
    plt.close("all")


def images(figure):
    return {ax.get_title(): np.asarray(ax.images[0].get_array()) for ax in figure.axes if ax.images}


def bars(figure):
    names = [label.get_text() for label in figure.axes[0].get_yticklabels()]
    return {
        ax.get_title(): dict(zip(names, [bar.get_width() for bar in ax.patches], strict=True))
        for ax in figure.axes
    }


def texts(path):
    return re.findall("<!-- (.*) -->", Path(path).read_text("utf-8"))


def test_a_neuron_has_a_bar_for_each_input():
    assert bars(plot_weights(Neuron(rate=0.1).fit(G, AND, ["a", "b"]))) == {"1": {"a": 0.2, "b": 0.1}}
    assert bars(plot_weights(Neuron.with_weights([0, 0], bias=1))) == {"1": {"x1": 0, "x2": 0}}


def test_two_classes_share_the_second_ones_neuron():
    model = Perceptron().fit(pl.DataFrame(G, ["a", "b"], orient="row"), ["no", "no", "no", "yes"])
    assert bars(plot_weights(model)) == {"yes": dict(zip("ab", model.coef_[0], strict=True))}


def test_each_class_has_its_image_on_one_scale():
    model = Perceptron(max_iter=5, tol=None).fit(*rosenblatt.sample("digits"))
    figure, largest = plot_weights(model, shape=(4, 16)), abs(model.coef_).max()
    assert list(images(figure)) == list("0123456789")
    assert np.array_equal(list(images(figure).values()), model.coef_.reshape(10, 4, 16))
    assert {ax.images[0].get_clim() for ax in figure.axes[:10]} == {(-largest, largest)}


def test_of_many_inputs_the_largest_weights_are_shown():
    figure = plot_weights(Neuron.with_weights([(-1) ** j * j for j in range(1, 31)], bias=0))
    assert list(bars(figure)["1"]) == [f"x{j}" for j in range(11, 31)]
    assert "The 20 inputs with the largest weights, of 30" in figure.get_suptitle()


def test_a_network_shows_its_first_hidden_neurons():
    network = SigmoidNetwork(41).fit(G, AND)
    figure = plot_weights(network, (1, 2))
    assert np.array_equal(np.vstack(list(images(figure).values())), network.coefs_[0].T[:40])
    assert "The first 40 neurons, of 41" in figure.get_suptitle()


def test_constant_pixels_keep_their_places_in_a_trained_or_loaded_model(folder):
    X, y = rosenblatt.sample("digits")
    names = [f"pixel_{row}_{column}" for row in range(8) for column in range(8)]
    table = {"digit": y, "id": np.arange(len(y)), **dict(zip(names, X.T, strict=True))}
    model = rosenblatt.train(table, "digit", holdout=0, epochs=3, out="m.json")
    encoder = model.pipeline.encoder
    scales = dict(zip(encoder.features, encoder.units()[1], strict=True))
    assert set(names) - set(scales) == {"pixel_0_0", "pixel_4_0", "pixel_4_7"}
    for one in (model, rosenblatt.load("m.json")):
        drawn = images(plot_weights(one, (8, 8)))
        for digit, weights in model.weights().items():
            expected = [weights[name] * scales[name] if name in scales else 0 for name in names]
            assert drawn[str(digit)].ravel() == pytest.approx(expected)


def test_a_models_bars_do_not_depend_on_the_units():
    X, y = rosenblatt.sample("moons")
    metres, millimetres = (
        bars(plot_weights(rosenblatt.train({"a": X[:, 0] * unit, "b": X[:, 1], "y": y})))["1"]
        for unit in (1, 1024)
    )
    assert metres == pytest.approx(millimetres, rel=0.01)


@pytest.mark.filterwarnings("error")  # Matplotlib warns of each missing glyph
@pytest.mark.parametrize("shape", [None, (1, 2)])
def test_names_stay_text_and_japanese_has_glyphs(tmp_path, shape):
    neuron = Neuron().fit(G, ["あ", "あ", "あ", "合格 $\\x$"], ["身長", "$\\oops$"])
    plot_weights(neuron, shape, lang="ja").savefig(tmp_path / "a.svg")
    assert {"合格 $\\x$", "重み", *(() if shape else neuron.names)} <= set(texts(tmp_path / "a.svg"))


@pytest.mark.parametrize("shape", [2, (2,), (1, 2, 1), (-1, -2), (1.0, 2.0), "12", (3, 3)])
def test_a_bad_shape_is_refused_and_leaves_no_figure(shape):
    open_before = plt.get_fignums()
    with pytest.raises(InputError, match="shape"):
        plot_weights(Neuron().fit(G, AND), shape)
    assert plt.get_fignums() == open_before


def test_a_model_without_weights_is_refused():
    kernels = KernelPerceptron().fit(G, AND), rosenblatt.train("xor", model="kernel")
    for model in (Neuron(), Perceptron(), "m.json", *kernels):
        with pytest.raises(InputError, match="to draw"):
            plot_weights(model)


@pytest.mark.slow
@pytest.mark.parametrize(("options", "panels"), [([], 10), (["--classes", "0,1,4,7"], 4)])
def test_train_digits_draws_an_image_for_each_class(cli, folder, options, panels):
    assert cli("train", "digits", "--plot", "a.svg", *options).code == 0
    assert Path("a.svg").read_text("utf-8").count("<image") == panels + 1  # and the colour bar


def corners(dimensions, classes):
    """A table with each class at a corner of a cube."""
    y = np.arange(300) % classes
    centres = np.eye(dimensions) if dimensions == classes else np.array(G)
    X = np.random.default_rng(0).normal(centres[y], 0.1)
    return {**{"ab"[j % 2] + "z" * j: X[:, j] for j in range(dimensions)}, "kind": [f"k{k}" for k in y]}


@pytest.mark.slow
@pytest.mark.parametrize(("dimensions", "classes", "weights"), [(2, 4, False), (3, 3, False), (12, 12, True)])
def test_a_plane_gives_way_to_bars_only_if_it_misleads(folder, dimensions, classes, weights):
    rosenblatt.train(corners(dimensions, classes), plot="a.svg")
    assert any(HEADING in text for text in texts("a.svg")) == weights
    assert "<image" not in Path("a.svg").read_text("utf-8")


@pytest.mark.slow
def test_columns_that_fill_a_square_by_chance_are_no_image(folder):
    X, y = rosenblatt.sample("digits")
    rosenblatt.train({**{"a" * (j + 1): X[:, j] for j in range(64)}, "digit": y}, epochs=3, plot="a.svg")
    assert "<image" not in Path("a.svg").read_text("utf-8")
