"""Learning one row at a time: python benchmarks/corrections.py

It measures whether a correction sticks, where learning row by row ends, and the time of a row beside river's.
ROSENBLATT_DATA names a folder with adult.data, adult.test and SMSSpamCollection.
"""

import copy
import csv
import sys
import warnings
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import polars as pl
from harness import Comparison, report, timed
from instalments import DATA, adult
from river import compose, feature_extraction, linear_model, preprocessing

import rosenblatt
from rosenblatt.features.tokenize import text_terms

SEEDS, FIRST_SHARE, TIMED_ROWS = 3, 0.1, 3000
LEAST_MENDED, MOST_POINTS_LOST = 0.8, 0.5


def sms(seed: int) -> tuple[pl.DataFrame, pl.DataFrame]:
    with (DATA / "SMSSpamCollection").open(encoding="utf-8") as file:
        rows = list(csv.reader(file, delimiter="\t", quoting=csv.QUOTE_NONE))
    shuffled = pl.DataFrame(rows, ["label", "text"], orient="row").sample(fraction=1, shuffle=True, seed=seed)
    return shuffled[:4000], shuffled[4000:]


def census(seed: int) -> tuple[pl.DataFrame, pl.DataFrame]:
    numbers = pl.col([f"x{j}" for j in (0, 2, 4, 10, 11, 12)]).cast(float)
    rows, test = (adult(part).with_columns(numbers) for part in ("train", "test"))
    return rows.sample(fraction=1, shuffle=True, seed=seed), test


def corrections(seed: int) -> list[tuple[bool, bool]]:
    """For each missed message, taught alone: whether it is then right, and whether its class is likelier."""
    rows, test = sms(seed)
    model, outcomes = rosenblatt.train(rows, "label", holdout=0, seed=seed), []
    for row in test.filter(test["label"].to_numpy() != model.predict(test)).to_dicts():
        taught, label = copy.copy(model).partial_fit(row), row["label"]
        is_likelier = taught.predict_proba_one(row)[label] >= model.predict_proba_one(row)[label]
        outcomes.append((taught.predict_one(row) == label, is_likelier))
    return outcomes


def row_by_row(rows: pl.DataFrame, test: pl.DataFrame) -> list[float]:
    """The accuracy at once and row by row, and then the log loss of each."""
    first = int(FIRST_SHARE * len(rows))
    model = rosenblatt.train(rows[:first], "label", holdout=0)
    learn_each(model.partial_fit, rows[first:].to_dicts())
    once, online = rosenblatt.train(rows, "label", holdout=0).evaluate(test), model.evaluate(test)
    return [once.accuracy, online.accuracy, once.log_loss, online.log_loss]


def learn_each(learn: Callable[[Any], Any], rows: list[dict[str, Any]]) -> None:
    for row in rows:
        learn(row)


def river_model(ours: rosenblatt.Model) -> Any:
    """River's perceptron, with the features that ours has."""
    notations = ours.pipeline.schema.notations
    if "text" in notations:
        terms = partial(text_terms, notation=notations["text"])
        tfidf = feature_extraction.TFIDF(on="text", strip_accents=False, lowercase=False, tokenizer=terms)
        return tfidf | linear_model.Perceptron()
    numbers = [name for name, notation in notations.items() if notation.kind == "number"]
    scaled = compose.Select(*numbers) | preprocessing.StandardScaler()
    one_hot = compose.Select(*notations.keys() - numbers) | preprocessing.OneHotEncoder(drop_zeros=True)
    return scaled + one_hot | linear_model.Perceptron()


def speed(case: str, rows: pl.DataFrame) -> Comparison:
    """Each row is new to both, since a row that is already learnt costs less."""
    start, later = rosenblatt.train(rows[:-TIMED_ROWS], "label", holdout=0), rows[-TIMED_ROWS:].to_dicts()
    ours, theirs = [], []
    for _ in range(3):
        river = river_model(start)

        def learn_one(row: dict[str, Any], river: Any = river) -> None:
            river.learn_one(row, row["label"] == start.classes[1])

        learn_each(learn_one, rows[:1000].to_dicts())
        ours.append(timed(partial(learn_each, copy.copy(start).partial_fit, later)).seconds)
        theirs.append(timed(partial(learn_each, learn_one, later)).seconds)
    return Comparison(case, min(ours) / TIMED_ROWS, min(theirs) / TIMED_ROWS, 1)


def main() -> int:
    warnings.simplefilter("ignore")
    right, likelier = np.array([one for seed in range(SEEDS) for one in corrections(seed)]).T
    print(f"Of {len(right)} missed messages, {right.sum()} are mended and {likelier.sum()} likelier.\n")
    missed = right.mean() < LEAST_MENDED or not likelier.all()
    print("| Data | At once | Row by row | Log loss at once | Row by row |\n" + "|---" * 5 + "|")
    for name, read in ("SMS", sms), ("adult", census):
        once, online, *losses = np.mean([row_by_row(*read(seed)) for seed in range(SEEDS)], axis=0)
        print(f"| {name} | {once:.1%} | {online:.1%} | {losses[0]:.3f} | {losses[1]:.3f} |")
        missed |= 100 * (once - online) > MOST_POINTS_LOST
    print()
    return report([speed("An SMS", sms(0)[0]), speed("An adult row", census(0)[0])], "river") or int(missed)


if __name__ == "__main__":
    sys.exit(main())
