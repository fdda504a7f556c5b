"""One row at a time, beside scikit-learn and river: python benchmarks/serving.py

ROSENBLATT_DATA names a folder with penguins.csv and SMSSpamCollection.
"""

import csv
import os
import subprocess
import sys
import warnings
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import pandas as pd
from harness import Comparison, duration, race, report, timed
from river import compose, feature_extraction, linear_model, multiclass, preprocessing
from sklearn.compose import make_column_transformer
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.impute import SimpleImputer
from sklearn.linear_model import Perceptron
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler

import rosenblatt

ROWS = 200


def each(predict: Callable[[Any], Any], rows: Sequence[Any]) -> Callable[[], list[Any]]:
    return lambda: [predict(row) for row in rows]


def compare(
    case: str, target: int, rows: list[Any], ours: Any, peer: Any, inputs: list[Any], river: Any
) -> Comparison:
    """`inputs` are the rows as scikit-learn takes them. Making those is not timed."""
    us, them = race(each(ours.predict_one, rows), each(peer.predict, inputs), repeats=5)
    river_seconds = min(timed(each(river.predict_one, rows)).seconds for _ in range(5))
    alike = np.mean(np.array(us.result) == np.concatenate(them.result))
    note = f"river {duration(river_seconds / len(rows))}; {alike:.0%} of labels as scikit-learn's"
    return Comparison(case, us.seconds / len(rows), them.seconds / len(rows), target, alike > 0.9, note)


def penguins(folder: Path) -> list[Comparison]:
    X = pd.read_csv(folder / "penguins.csv").dropna()
    ours, y = rosenblatt.train(X, "species", model="perceptron"), X.pop("species")
    numbers, words = list(X.select_dtypes("number")), list(X.select_dtypes(exclude="number"))
    encoder = make_column_transformer(
        (make_pipeline(SimpleImputer(), StandardScaler()), numbers),
        (OneHotEncoder(handle_unknown="ignore"), words),
    )
    peer = make_pipeline(encoder, Perceptron()).fit(X, y)
    river = (compose.Select(*numbers) | preprocessing.StandardScaler()) + (
        compose.Select(*words) | preprocessing.OneHotEncoder()
    ) | multiclass.OneVsRestClassifier(linear_model.Perceptron())
    for row, label in zip(X.to_dict("records"), y, strict=True):
        river.learn_one(row, label)
    sample = X.sample(ROWS, random_state=0)
    rows, frames = sample.to_dict("records"), [sample.iloc[[place]] for place in range(ROWS)]
    return [compare("A penguins row", 100, rows, ours, peer, frames, river), whole_process(ours, rows[0])]


def sms(folder: Path) -> Comparison:
    table = pd.read_csv(folder / "SMSSpamCollection", sep="\t", names=["y", "text"], quoting=csv.QUOTE_NONE)
    ours = rosenblatt.train(table, "y", model="perceptron")
    peer = make_pipeline(TfidfVectorizer(sublinear_tf=True), Perceptron()).fit(table["text"], table["y"])
    river = feature_extraction.TFIDF() | linear_model.Perceptron()
    for text, label in zip(table["text"], table["y"], strict=True):
        river.learn_one(text, label == "spam")
    texts = table["text"].sample(ROWS, random_state=0).tolist()
    return compare("An SMS", 20, texts, ours, peer, [[text] for text in texts], river)


def whole_process(model: rosenblatt.Model, row: dict[str, Any]) -> Comparison:
    with TemporaryDirectory() as folder:
        model.save(path := os.path.join(folder, "model.json"))
        scripts = f"import rosenblatt; rosenblatt.load({path!r}).predict_one({row!r})", "import numpy"
        ours, numpy = (partial(subprocess.run, [sys.executable, "-c", one], check=True) for one in scripts)
        us, them = race(ours, numpy, repeats=10)
    case = "Start Python, load, predict a row"
    return Comparison(case, us.seconds, them.seconds, 0.5, note="the peer is `import numpy`")


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    data = Path(os.environ["ROSENBLATT_DATA"])
    one_row, process = penguins(data)
    sys.exit(report([one_row, sms(data), process], "scikit-learn"))
