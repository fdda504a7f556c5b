"""Test accuracy with default settings, beside scikit-learn's logistic regression on the same rows."""

import csv
import os
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pandas as pd
from sklearn.compose import make_column_transformer
from sklearn.datasets import load_svmlight_files
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler

import rosenblatt

MAX_POINTS_BEHIND = 1.0


def split(table: Any) -> tuple[Any, Any]:
    held = table.index % 4 == 3
    return table[~held], table[held]


def compare(train: Any, test: Any, label: Any, drop: Any = (), text: Any = ()) -> tuple[float, float]:
    """We are told only the label. The peer is also told which columns to drop and which are text."""
    features = train.drop(columns=[label, *drop, *text])
    encoder = make_column_transformer(
        (make_pipeline(SimpleImputer(), StandardScaler()), list(features.select_dtypes("number"))),
        (OneHotEncoder(handle_unknown="ignore"), list(features.select_dtypes(exclude="number"))),
        *((TfidfVectorizer(), name) for name in text),
    )
    peer = make_pipeline(encoder, LogisticRegression(max_iter=1000)).fit(train, train[label])
    return rosenblatt.train(train, str(label), holdout=0).evaluate(test).accuracy, peer.score(
        test, test[label]
    )


def results(folder: Path) -> Iterator[tuple[str, float, float]]:
    def read(name: str, **options: Any) -> Any:
        return pd.read_csv(folder / name, **options)

    names = ["PassengerId", "Name", "Ticket", "Cabin"]
    yield "titanic", *compare(*split(read("titanic.csv")), "Survived", drop=names)
    yield "penguins", *compare(*split(read("penguins.csv")), "species")
    wdbc = read("wdbc.data", header=None).rename(columns=lambda place: f"column {place + 1}")
    yield "wdbc", *compare(*split(wdbc), "column 2", drop=["column 1"])
    yield "red wine", *compare(*split(read("winequality-red.csv", sep=";")), "quality")
    adult = {"header": None, "skipinitialspace": True}
    train, test = read("adult.data", **adult), read("adult.test", skiprows=1, **adult)
    test[14] = test[14].str.rstrip(".")
    yield "adult", *compare(train, test, 14)
    files = [folder / "libsvm/a9a", folder / "libsvm/a9a.t"]
    X, y, X_test, y_test = load_svmlight_files(files)
    peer = LogisticRegression(max_iter=1000).fit(X.toarray(), y).score(X_test.toarray(), y_test)
    yield "a9a", rosenblatt.train(files[0], holdout=0).evaluate(files[1]).accuracy, peer
    sms = read("SMSSpamCollection", sep="\t", names=["label", "text"], quoting=csv.QUOTE_NONE)
    yield "SMS spam", *compare(*split(sms), "label", text=["text"])


def main() -> int:
    if not os.environ.get("ROSENBLATT_DATA"):
        sys.exit("Set ROSENBLATT_DATA to the folder of public data sets.")
    rows = list(results(Path(os.environ["ROSENBLATT_DATA"])))
    ours, peer = (sum(row[column] for row in rows) / len(rows) for column in (1, 2))
    print("| Data | rosenblatt | Logistic regression |\n|---|---|---|")
    for row in [*rows, ("**Mean**", ours, peer)]:
        print("| {} | {:.3f} | {:.3f} |".format(*row))
    return int(100 * (peer - ours) > MAX_POINTS_BEHIND)


if __name__ == "__main__":
    sys.exit(main())
