"""`rosenblatt evaluate`."""

import numpy as np
import polars as pl
import pytest
from sklearn import metrics

import rosenblatt


def predictions(cli, path="shop.csv"):
    return cli("predict", "m.json", path, "--json").json["predictions"]


@pytest.mark.slow
def test_evaluate_agrees_with_scikit_learn(shop, cli):
    found, pair = cli("evaluate", "m.json", "shop.csv", "--json").json, (shop["sold"], predictions(cli))
    assert found["accuracy"] == metrics.accuracy_score(*pair)
    assert found["baseline"] == shop["sold"].value_counts()["count"].max() / 90
    assert found["confusion"] == metrics.confusion_matrix(*pair).tolist()
    precision = metrics.precision_score(*pair, average=None, zero_division=np.nan)
    np.testing.assert_array_equal(np.array(found["precision"], dtype=float), precision)
    assert found["recall"] == metrics.recall_score(*pair, average=None).tolist()


def test_labels_never_seen_are_reported(shop, cli):
    shop.with_columns(pl.col("sold").replace({"soon": "never", "fast": "fast."})).write_csv("new.csv")
    result = cli("evaluate", "m.json", "new.csv", "--json")
    assert "'never'" in result.err
    assert "'fast.'" in result.err
    assert result.json["unseen_label_rows"] == (shop["sold"] == "soon").sum()
    with pytest.warns(UserWarning, match="never saw"):
        rosenblatt.load("m.json").evaluate("new.csv")


def test_the_measures_of_probabilities_agree_with_scikit_learn(folder, cli):
    model = rosenblatt.train("moons", out="m.json")
    truth = (
        pl.read_csv(cli("sample", "moons").out.encode(), infer_schema=False)[model.label] == model.classes[1]
    )
    found, second = cli("evaluate", "m.json", "moons", "--json").json, model.predict_proba("moons")[:, 1]
    assert found["log_loss"] == pytest.approx(metrics.log_loss(truth, second))
    assert found["auc"] == pytest.approx(metrics.roc_auc_score(truth, second))
    for cut in found["cut_offs"]:
        assert cut["recall"] == metrics.recall_score(truth, second >= cut["threshold"], average=None).tolist()
    assert f"{found['auc']:.3f}" in cli("evaluate", "m.json", "moons").out
