"""`rosenblatt inspect`."""

import numpy as np


def predictions(cli, path="shop.csv"):
    return cli("predict", "m.json", path, "--json").json["predictions"]


def test_inspected_weights_give_the_predictions(shop, cli):
    weights = cli("inspect", "m.json", "--json").json["weights"]
    exact = np.array([list(neuron.values()) for neuron in weights.values()]).T
    lines = cli("inspect", "m.json").out.replace("−", "-").splitlines()[-5:]
    printed = np.array([line.split()[-3:] for line in lines], dtype=float)
    X = np.c_[shop["year"], shop["price"], shop["colour"] == "blue", shop["colour"] == "red", np.ones(90)]
    for matrix in (exact, printed):
        assert np.array(list(weights))[(X @ matrix).argmax(axis=1)].tolist() == predictions(cli)
