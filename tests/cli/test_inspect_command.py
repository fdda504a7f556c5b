"""`rosenblatt inspect`."""

import numpy as np
import pytest

import rosenblatt


def predictions(cli, path="shop.csv"):
    return cli("predict", "m.json", path, "--json").json["predictions"]


def test_inspected_weights_give_the_predictions(shop, cli):
    weights = cli("inspect", "m.json", "--json").json["weights"]
    exact = np.array([list(neuron.values()) for neuron in weights.values()]).T
    lines = cli("inspect", "m.json").out.replace("−", "-").splitlines()[-6:]
    assert lines.pop(-2).startswith("  colour = (any other)")
    printed = np.array([line.split()[-3:] for line in lines], dtype=float)
    X = np.c_[shop["year"], shop["price"], shop["colour"] == "blue", shop["colour"] == "red", np.ones(90)]
    for matrix in (exact, printed):
        assert np.array(list(weights))[(X @ matrix).argmax(axis=1)].tolist() == predictions(cli)


def test_top_keeps_the_strongest_weights_whatever_their_units(folder, cli):
    X = np.random.default_rng(0).normal(size=(500, 3))
    table = {"weak": X[:, 0] / 1000, "strong": X[:, 1] * 1000, "middle": X[:, 2], "y": X @ [1, 9, 3] > 0}
    rosenblatt.train(table, out="m.json")

    def listed(top):
        lines = cli("inspect", "m.json", "--top", top).out.split(" weight\n")[1].splitlines()
        return [line.split()[0] for line in lines]

    assert listed(2) == ["strong", "middle", "(bias)"]
    assert listed(0) == listed(3) == ["weak", "strong", "middle", "(bias)"]
    assert "the 2 strongest of 3" in cli("inspect", "m.json", "--top", 2).out


def test_printed_categories_straddle_zero_and_give_the_score_of_an_unseen_value(shop, cli):
    out = cli("inspect", "m.json").out
    assert out.index("What matters") < out.index("Weights in")
    lines = out.replace("−", "-").splitlines()[-6:]
    year, price, blue, red, other, bias = np.array([line.split()[-3:] for line in lines], dtype=float)
    assert (blue * red < 0).all()
    with pytest.warns(UserWarning, match="green"):
        scores = rosenblatt.load("m.json").decision_function({"year": 2000, "price": 5e5, "colour": "green"})
    assert scores[0] == pytest.approx(2000 * year + 5e5 * price + other + bias, abs=0.01)
