"""Accuracy with default settings, beside scikit-learn: python benchmarks/accuracy.py [line] [auto] [files]"""

import csv
import os
import sys
import time
import warnings
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from sklearn import metrics
from sklearn.compose import make_column_transformer
from sklearn.datasets import load_svmlight_files
from sklearn.ensemble import RandomForestClassifier
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import StratifiedKFold
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler

import rosenblatt

FOLDS, ROWS_FOR_ONE_FOLD = 4, 3000
SEEDS = range(3)  # Each cuts its own folds, and seeds both sides.
MAX_SECONDS_FOR_AUTO = 10


def fitted(peer: Any, train: Any, label: Any, text: Any = ()) -> Any:
    """The peer on standardised numbers, one-hot categories and TF-IDF text."""
    features = train.drop(columns=[label, *text])
    encoder = make_column_transformer(
        (make_pipeline(SimpleImputer(), StandardScaler()), list(features.select_dtypes("number"))),
        (OneHotEncoder(handle_unknown="ignore"), list(features.select_dtypes(exclude="number"))),
        *((TfidfVectorizer(), name) for name in text),
    )
    return make_pipeline(encoder, peer).fit(train, train[label])


def measures(model: Any, classes: Any, test: Any, truth: Any) -> list[float]:
    """Accuracy, balanced accuracy and log loss. A class that training lacked gets a chance of 1e-15."""
    predicted, truth = model.predict(test).astype(str), np.asarray(truth).astype(str)
    chance = (model.predict_proba(test) * (truth[:, None] == np.asarray(classes).astype(str))).sum(axis=1)
    balanced = metrics.balanced_accuracy_score(truth, predicted)
    return [100 * np.mean(predicted == truth), 100 * balanced, -np.log(chance.clip(1e-15)).mean()]


def splits(table: Any) -> Iterator[tuple[int, Any, Any]]:
    """The seed, the training rows and the test rows of each run."""
    for seed in SEEDS:
        folds = list(StratifiedKFold(FOLDS, shuffle=True, random_state=seed).split(table, table["class"]))
        for kept, held in folds[:1] if len(table) >= ROWS_FOR_ONE_FOLD else folds:
            yield seed, table.iloc[kept], table.iloc[held]


def on_a_table(path: Path, model: str, peer: Callable[[int], Any]) -> list[float]:
    """Our three measures, the peer's, and our longest training. Both sides get every column."""
    table, rows, longest = pd.read_csv(path, na_values="?"), [], 0.0
    for seed, train, test in splits(table):
        features, start = list(table.drop(columns="class")), time.perf_counter()
        ours = rosenblatt.train(train, "class", features=features, model=model, holdout=0, seed=seed)
        longest, theirs = max(longest, time.perf_counter() - start), fitted(peer(seed), train, "class")
        rows.append(
            measures(ours, ours.classes, test, test["class"])
            + measures(theirs, theirs.classes_, test, test["class"])
        )
    return [*np.mean(rows, axis=0), longest]


def on_the_tables(folder: Path, model: str, peer: Callable[[int], Any]) -> Any:
    found = {path.stem: on_a_table(path, model, peer) for path in sorted(folder.glob("tables/*.csv"))}
    rows = np.array(list(found.values()))
    found["**Mean**; longest time"] = [*rows[:, :-1].mean(axis=0), rows[:, -1].max()]
    print(
        f"\n| {model} / {type(peer(0)).__name__} | Accuracy | Balanced | Log loss | Seconds |"
        "\n|---|---|---|---|---|"
    )
    for name, row in found.items():
        print(
            "| {0} | {1:.1f} / {4:.1f} | {2:.1f} / {5:.1f} | {3:.3f} / {6:.3f} | {7:.1f} |".format(name, *row)
        )
    return row


def line(folder: Path) -> dict[str, bool]:
    accuracy, balanced, loss, *peer, _ = on_the_tables(
        folder, "perceptron", lambda _: LogisticRegression(max_iter=1000)
    )
    return {
        "accuracy no lower": accuracy >= peer[0],
        "balanced accuracy 4 points higher": balanced >= peer[1] + 4,
        "log loss within 3%": loss <= 1.03 * peer[2],
    }


def auto(folder: Path) -> dict[str, bool]:
    rosenblatt.train("iris", model="auto")  # so that compiling is not timed
    accuracy, balanced, loss, *peer, seconds = on_the_tables(
        folder, "auto", lambda seed: RandomForestClassifier(60, random_state=seed)
    )
    return {
        "accuracy no lower": accuracy >= peer[0],
        "balanced accuracy 1.5 points higher": balanced >= peer[1] + 1.5,
        "log loss lower": loss < peer[2],
        f"no table over {MAX_SECONDS_FOR_AUTO} s": seconds <= MAX_SECONDS_FOR_AUTO,
    }


def on_files(folder: Path) -> Iterator[tuple[Any, ...]]:
    """Each data set's name, our measures, and logistic regression's."""

    def both(train: Any, test: Any, label: str, text: Any = ()) -> tuple[Any, Any]:
        ours, theirs = (
            rosenblatt.train(train, label, holdout=0),
            fitted(LogisticRegression(max_iter=1000), train, label, text),
        )
        return measures(ours, ours.classes, test, test[label]), measures(
            theirs, theirs.classes_, test, test[label]
        )

    sms = pd.read_csv(folder / "SMSSpamCollection", sep="\t", names=["label", "text"], quoting=csv.QUOTE_NONE)
    yield "SMS spam", *both(sms[sms.index % 4 != 3], sms[sms.index % 4 == 3], "label", ["text"])
    news = (
        pd.read_json(folder / f"20news/{part}.jsonl.xz", lines=True)[["text", "label"]]
        for part in ("train", "test")
    )
    yield "20 newsgroups", *both(*news, "label", ["text"])
    adult = {"names": [*"abcdefghijklmn", "income"], "skipinitialspace": True}
    train, test = (
        pd.read_csv(folder / "adult.data", **adult),
        pd.read_csv(folder / "adult.test", skiprows=1, **adult),
    )
    yield "adult", *both(train, test.assign(income=test["income"].str.rstrip(".")), "income")
    paths = [folder / "libsvm/a9a", folder / "libsvm/a9a.t"]
    X, y, X_test, y_test = load_svmlight_files(paths)
    ours, theirs = (
        rosenblatt.train(paths[0], holdout=0),
        LogisticRegression(max_iter=1000).fit(X.toarray(), y),
    )
    truth = np.where(y_test > 0, "+1", "-1")
    yield (
        "a9a",
        measures(ours, ours.classes, paths[1], truth),
        measures(theirs, theirs.classes_, X_test.toarray(), y_test),
    )


def files(folder: Path) -> dict[str, bool]:
    print("\n| perceptron / LogisticRegression | Accuracy | Balanced | Log loss |\n|---|---|---|---|")
    for name, ours, peer in on_files(folder):
        print(
            "| {0} | {1:.1f} / {4:.1f} | {2:.1f} / {5:.1f} | {3:.3f} / {6:.3f} |".format(name, *ours, *peer)
        )
    return {}


def main(names: list[str]) -> int:
    if not os.environ.get("ROSENBLATT_DATA"):
        sys.exit("Set ROSENBLATT_DATA to the folder of public data sets.")
    warnings.simplefilter("ignore")
    missed = False
    for group in (line, auto, files):
        for target, met in (
            group(Path(os.environ["ROSENBLATT_DATA"])).items() if group.__name__ in names else ()
        ):
            print(f"{target}: {'met' if met else 'missed'}")
            missed |= not met
    return int(missed)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:] or ["line", "auto", "files"]))
