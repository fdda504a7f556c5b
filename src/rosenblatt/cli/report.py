"""Printing what a model has learnt and how well it does."""

import numpy as np

from rosenblatt.cli.console import print_table
from rosenblatt.model.model import Model
from rosenblatt.model.scores import Evaluation
from rosenblatt.tables.encode import BIAS
from rosenblatt.text import count, number, printable, quoted


def print_accuracy(title: str, scores: Evaluation) -> None:
    right = f"{scores.right:,} of {count(scores.rows, 'row')}"
    baseline = f"the commonest class alone gives {_percent(scores.baseline)}"
    print(f"{title}: {_percent(scores.accuracy)} ({right}); {baseline}")


def _percent(share: float | None) -> str:
    """Only a perfect score reads 100%."""
    return "–" if share is None else "100%" if share == 1 else f"{min(share, 0.999):.1%}"


def print_confusion(title: str, model: Model, scores: Evaluation, most_across: int = 12) -> None:
    names = [printable(label, 24) for label in model.classes]
    across = len(names) <= most_across
    print(f"\n{title} (down: the true class; across: the prediction)" if across else "\nBy class")
    rows = [["", *(names if across else ["rows"]), "precision", "recall"]]
    for name, counts, precision, recall in zip(
        names, scores.confusion, scores.precision, scores.recall, strict=True
    ):
        rows.append([name, *(counts if across else [counts.sum()]), _percent(precision), _percent(recall)])
    if scores.strangers.any():
        rows.append(["(never seen)", *(scores.strangers if across else [scores.strangers.sum()]), "", ""])
    print_table(rows)


def print_weights(model: Model, most: int | None, digits: int = 4) -> None:
    """The largest weights are those that move the score most, whatever their units."""
    own, features = model.learnt.for_raw_values(*model.encoder.units()), model.encoder.features
    shown = np.arange(len(features))
    if most is not None and len(features) > most:
        shown = np.argsort(-np.abs(model.learnt.weights).max(axis=0), kind="stable")[:most]
    part = f", the {len(shown)} strongest of {len(features):,}" if len(shown) < len(features) else ""
    lone = len(own.biases) == 1
    meaning = (
        f"a score {'of 0 or more' if model.fires_at_zero else 'above 0'} means {quoted(model.classes[1:])}"
    )
    print(f"\nWeights in the data's own units{part} ({meaning if lone else 'the highest score wins'})")
    header = ["", *(["weight"] if lone else [printable(label, 24) for label in model.classes])]
    rows = [[printable(features[j], 48), *(number(w, digits) for w in own.weights[:, j])] for j in shown]
    print_table([header, *rows, [BIAS, *(number(b, digits) for b in own.biases)]])
