"""Printing what a model has learnt and how well it does."""

from typing import Any

import numpy as np

from rosenblatt.cli.console import print_table
from rosenblatt.engine.course import Layered
from rosenblatt.engine.values import Linear
from rosenblatt.logic.truth import hidden_names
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
    learnt, features, units = model.learnt, model.encoder.features, model.encoder.units()
    lone, side = len(model.classes) == 2, "of 0 or more" if model.fires_at_zero else "above 0"
    meaning = f"a score {side} means {quoted(model.classes[1:])}" if lone else "the highest score wins"
    neurons = ["weight"] if lone else [printable(label, 24) for label in model.classes]
    if isinstance(learnt, Linear):
        _print_layer(
            f"Weights in the data's own units ({meaning})", learnt, units, features, neurons, most, digits
        )
    elif isinstance(learnt, Layered):
        hidden = hidden_names(len(learnt.first.biases), features)
        _print_layer(
            "Hidden sigmoid neurons, in the data's own units",
            learnt.first,
            units,
            features,
            hidden,
            most,
            digits,
        )
        _print_layer(f"Output ({meaning})", learnt.output, (0.0, 1.0), hidden, neurons, most, digits)
    else:
        print(
            "\nKernel model: " + ", ".join(f"{name} {value}" for name, value in model.summary().items()) + "."
        )


def _print_layer(
    title: str,
    layer: Linear,
    units: tuple[Any, Any],
    inputs: list[str],
    neurons: list[str],
    most: int | None,
    digits: int,
) -> None:
    """The strongest weights are those that move the score most, whatever their units."""
    own, shown = layer.for_raw_values(*units), np.arange(len(inputs))
    if most is not None and len(inputs) > most:
        shown = np.argsort(-np.abs(layer.weights).max(axis=0), kind="stable")[:most]
        title += f", the {most} strongest of {len(inputs):,}"
    print(f"\n{title}")
    rows = [[printable(inputs[j], 48), *(number(w, digits) for w in own.weights[:, j])] for j in shown]
    print_table([["", *neurons], *rows, [BIAS, *(number(b, digits) for b in own.biases)]])
