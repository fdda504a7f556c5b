"""Printing what a model has learnt and how well it does."""

from typing import TYPE_CHECKING

import numpy as np

from rosenblatt.base.report import note
from rosenblatt.base.text import count, number, printable, quoted
from rosenblatt.cli.console import print_json, print_table
from rosenblatt.cli.steps import note_if_rounded, print_steps, step_records, why_stopped
from rosenblatt.features.encoder import BIAS
from rosenblatt.model.evaluation import Evaluation
from rosenblatt.model.kinds import KINDS
from rosenblatt.model.layers import named_layers
from rosenblatt.model.model import Model

if TYPE_CHECKING:  # it loads Polars, which `inspect` does without
    from rosenblatt.workflows.fit import TrainedModel

WEIGHTS_PRINTED = 15
LAYER_TITLES = {
    "weights": "Weights in the data's own units ({})",
    "hidden": "Hidden sigmoid neurons, in the data's own units",
    "output": "Output ({})",
}


def print_accuracy(title: str, scores: Evaluation) -> None:
    right = f"{scores.right:,} of {count(scores.rows, 'row')}"
    baseline = f"the commonest class alone gives {_percent(scores.baseline)}"
    print(f"{title}: {_percent(scores.accuracy)} ({right}); {baseline}")


def _percent(share: float | None) -> str:
    """A share as a percentage. Only a perfect score reads 100%."""
    return "–" if share is None else "100%" if share == 1 else f"{min(share, 0.999):.1%}"


def print_confusion(title: str, model: Model, scores: Evaluation, max_columns: int = 12) -> None:
    names = [printable(label, 24) for label in model.classes]
    across = len(names) <= max_columns
    print(f"\n{title} (down: the true class; across: the prediction)" if across else "\nBy class")
    rows = [["", *(names if across else ["rows"]), "precision", "recall"]]
    for name, counts, precision, recall in zip(
        names, scores.confusion, scores.precision, scores.recall, strict=True
    ):
        rows.append([name, *(counts if across else [counts.sum()]), _percent(precision), _percent(recall)])
    if scores.unseen_labels.any():
        counts = scores.unseen_labels
        rows.append(["(never seen)", *(counts if across else [counts.sum()]), "", ""])
    print_table(rows)


def print_weights(model: Model, most: int | None, digits: int = 4) -> None:
    """Print each layer's strongest weights: those that move a score most, whatever their units."""
    kind, classifier = KINDS[model.kind], model.classifier
    side = "of 0 or more" if classifier.fires_at_zero else "above 0"
    meaning = (
        "the highest score wins" if model.classes[2:] else f"a score {side} means {quoted(model.classes[1:])}"
    )
    for name, layer in named_layers(kind.layers(classifier.learnt), model.encoder, model.classes).items():
        title, shown, own = LAYER_TITLES[name].format(meaning), np.arange(len(layer.inputs)), layer.own_units
        if most is not None and len(shown) > most:
            shown = np.argsort(-layer.strengths, kind="stable")[:most]
            title += f", the {most} strongest of {len(layer.inputs):,}"
        print(f"\n{title}")
        neurons = [printable(neuron, 24) for neuron in layer.neurons] if layer.neurons[1:] else ["weight"]
        rows = [
            [printable(layer.inputs[j], 48), *(number(w, digits) for w in own.weights[:, j])] for j in shown
        ]
        print_table([["", *neurons], *rows, [BIAS, *(number(b, digits) for b in own.biases)]])
    if settings := kind.summary(classifier.learnt):
        listed = ", ".join(f"{key} {value}" for key, value in settings.items())
        print(f"\n{model.kind.capitalize()} model: {listed}.")


def print_training(model: "TrainedModel", steps: bool, json: bool) -> None:
    kind, test, replay = KINDS[model.kind], model.test_scores, getattr(model.history, "replay", None)
    if kind.textbook:
        note_if_rounded(model.classifier.exact)
    if json:
        listed = {"steps": step_records(replay)} if steps and replay else {}
        print_json({**model.training, "classes": [str(name) for name in model.classes], **listed})
    else:
        if steps and replay:
            print_steps(replay, model.classifier.exact)
        print(why_stopped(model.result))
        print_accuracy("Training accuracy", model.train_scores)
        if test:
            print_accuracy("Test accuracy", test)
        title = f"Confusion on the {'test' if test else 'training'} rows"
        print_confusion(title, model, test or model.train_scores)
        if len(kind.layers(model.classifier.learnt)) < 2:  # a network's many weights are for `inspect`
            print_weights(model, WEIGHTS_PRINTED)
    if model.diagnosis and kind.linear and model.train_scores.accuracy < 1:
        (note if json else print)(model.diagnosis.sentence)
