"""A model's weights with their names, in the data's own units."""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from rosenblatt.base.arrays import Array
from rosenblatt.base.linear import Linear
from rosenblatt.base.text import hidden_names
from rosenblatt.features.encoder import BIAS, Encoder
from rosenblatt.features.schema import Label


class NamedLayer(NamedTuple):
    inputs: list[str]
    neurons: Sequence[Label]
    own_units: Linear
    strengths: Array  # how far each input moves the scores of the training rows, whatever its units

    def by_name(self) -> dict[Label, dict[str, float]]:
        return {
            neuron: {**dict(zip(self.inputs, weights.tolist(), strict=True)), BIAS: float(bias)}
            for neuron, weights, bias in zip(
                self.neurons, self.own_units.weights, self.own_units.biases, strict=True
            )
        }


def named_layers(
    layers: dict[str, Linear], encoder: Encoder, classes: list[Label], centred: bool = False
) -> dict[str, NamedLayer]:
    """Each layer's inputs are the neurons of the one before. A lone output goes by the second class."""
    named, inputs = {}, encoder.features
    for place, (name, layer) in enumerate(layers.items(), 1):
        hidden = hidden_names(len(layer.biases), inputs)
        neurons: Sequence[Label] = hidden if place < len(layers) else classes[-len(layer.biases) :]
        own_units = layer.for_raw_values(*encoder.units()) if place == 1 else layer
        named[name] = NamedLayer(inputs, neurons, own_units, np.abs(layer.weights).max(axis=0))
        if centred and place == 1:
            named[name] = _centred(named[name], encoder)
        inputs = hidden
    return named


def _centred(layer: NamedLayer, encoder: Encoder) -> NamedLayer:
    """The same scores, with each category's weight measured from its column's average.

    A row sets one of a column's categories, so what their weights have in common is really bias. A value
    that sets none of them then needs a weight of its own, which is listed as "(any other)".
    """
    inputs, weights, strengths, biases = [], [], [], layer.own_units.biases
    for column, (start, end) in zip(encoder.columns, pairwise(encoder.starts), strict=True):
        own, shares = layer.own_units.weights[:, start:end], column.one_hot_shares()
        average = own @ shares
        own, biases = own - np.outer(average, shares > 0), biases + average
        inputs += layer.inputs[start:end]
        weights.append(own)
        # A feature that few rows have moves few scores, however large its weight.
        strengths.append(np.abs(own).max(axis=0) * column.units()[1] * np.sqrt(column.frequencies()))
        if shares.any():
            inputs.append(f"{column.name} = (any other)")
            weights.append(-average[:, None])
            strengths.append(np.zeros(1))
    return NamedLayer(inputs, layer.neurons, Linear(np.hstack(weights), biases), np.concatenate(strengths))
