"""A model's weights with their names, in the data's own units."""

from collections.abc import Sequence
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
    strengths: Array  # how far each input moves a score, whatever its units

    def by_name(self) -> dict[Label, dict[str, float]]:
        return {
            neuron: {**dict(zip(self.inputs, weights.tolist(), strict=True)), BIAS: float(bias)}
            for neuron, weights, bias in zip(
                self.neurons, self.own_units.weights, self.own_units.biases, strict=True
            )
        }


def named_layers(layers: dict[str, Linear], encoder: Encoder, classes: list[Label]) -> dict[str, NamedLayer]:
    """Each layer's inputs are the neurons of the one before. A lone output goes by the second class."""
    named, inputs = {}, encoder.features
    for place, (name, layer) in enumerate(layers.items(), 1):
        hidden = hidden_names(len(layer.biases), inputs)
        neurons: Sequence[Label] = hidden if place < len(layers) else classes[-len(layer.biases) :]
        own_units = layer.for_raw_values(*encoder.units()) if place == 1 else layer
        named[name] = NamedLayer(inputs, neurons, own_units, np.abs(layer.weights).max(axis=0))
        inputs = hidden
    return named
