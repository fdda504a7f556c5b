"""`rosenblatt sample`, and the data sets that it writes."""

import numpy as np
import pytest

from rosenblatt.read.samples import sample


def test_gaussians_are_as_described_and_the_textbook_rule_learns_them(cli):
    frame = sample("gaussians")
    for label, mean in ((0, 0), (1, 10)):
        points = frame.filter(label=label).drop("label").to_numpy()
        assert points.shape == (30, 2)
        assert (points.mean(), points.std()) == pytest.approx((mean, 1), abs=0.4)
    result = cli("train", "gaussians", "--model", "neuron", "--json").json
    assert (result["rows"], result["train_accuracy"], result["stop_reason"]) == (60, 1, "separated")


@pytest.mark.parametrize(("name", "loader"), [("iris", "load_iris"), ("breast-cancer", "load_breast_cancer")])
def test_samples_are_scikit_learns(cli, name, loader):
    from sklearn import datasets

    theirs = getattr(datasets, loader)()
    rows = [line.split(",") for line in cli("sample", name).out.splitlines()[1:]]
    assert np.array([row[:-1] for row in rows], float).tolist() == theirs.data.tolist()
    assert [row[-1] for row in rows] == theirs.target_names[theirs.target].tolist()
