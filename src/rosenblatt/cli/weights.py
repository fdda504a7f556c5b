"""Printing what a model has learnt: the columns that matter, its weights, and how it decides."""

import numpy as np

from rosenblatt.base.text import listing, number, printable, quoted
from rosenblatt.cli.console import print_table
from rosenblatt.features.encoder import BIAS
from rosenblatt.model.kinds import KINDS
from rosenblatt.model.model import Model

IMPORTANCE = "the rise in log loss when a column is shuffled"
LAYER_TITLES = {
    "weights": "Weights in the data's own units ({})",
    "hidden": "Hidden sigmoid neurons, in the data's own units",
    "output": "Output ({})",
}


def decision_rule(model: Model, most: int | None = None, threshold: float | None = None) -> str:
    """How a prediction follows from the probabilities, naming at most this many class weights."""
    if (threshold := model.pipeline.classifier_at(threshold).threshold) is not None:
        return (
            f"It predicts {quoted(model.classes[1:])} when the probability of that is {threshold:g} or more."
        )
    weights = model.calibration().class_weights
    if len(weights) == 2:
        implied = number(weights[0] / sum(weights), 3)
        return f"It predicts {quoted(model.classes[1:])} when the probability of that is above {implied}."
    if len(set(weights)) == 1:
        return "It predicts the class with the highest probability."
    pairs = [
        f"{printable(name, 24)} ×{number(weight, 3)}"
        for name, weight in zip(model.classes, weights, strict=True)
    ]
    return (
        f"It predicts the class with the highest weighted probability: {listing(pairs, most or len(pairs))}."
    )


def print_importance(model: Model, most: int | None) -> None:
    ranked = list(model.importance().items())
    cut = f", the first {most} of {len(ranked):,}" if most and len(ranked) > most else ""
    print(f"\nWhat matters ({IMPORTANCE}){cut}")
    print_table([[printable(name, 48), f"{rise:z.4f}".replace("-", "−")] for name, rise in ranked[:most]])


def print_weights(model: Model, most: int | None, digits: int = 4, gap: str = "\n") -> None:
    """Print each layer's strongest weights: those that move the scores most, whatever their units."""
    kind, classifier = KINDS[model.kind], model.pipeline.classifier
    side = "of 0 or more" if classifier.fires_at_zero else "above 0"
    meaning = (
        "the highest score wins"
        if len(model.classes) > 2
        else f"a score {side} means {quoted(model.classes[1:])}"
    )
    layers = model.pipeline.layers(centred=True)
    for name, layer in layers.items():
        title, shown, own = LAYER_TITLES[name].format(meaning), np.arange(len(layer.inputs)), layer.own_units
        if most is not None and len(shown) > most:
            shown = np.argsort(-layer.strengths, kind="stable")[:most]
            title += f", the {most} strongest of {len(layer.inputs):,}"
        print(gap + title)
        neurons = (
            [printable(neuron, 24) for neuron in layer.neurons] if len(layer.neurons) > 1 else ["weight"]
        )
        rows = [
            [printable(layer.inputs[j], 48), *(number(w, digits) for w in own.weights[:, j])] for j in shown
        ]
        print_table([["", *neurons], *rows, [BIAS, *(number(b, digits) for b in own.biases)]])
    if settings := kind.summary(classifier.scorer):
        listed = ", ".join(f"{key} {value}" for key, value in settings.items())
        print(f"{gap}{model.kind.capitalize()} model: {listed}.")
