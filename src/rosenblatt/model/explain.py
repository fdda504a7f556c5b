"""Reading a model: its named weights in the data's own units, and each column's share of a score."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from rosenblatt.base.arrays import Array, Matrix
from rosenblatt.base.linear import Linear
from rosenblatt.base.text import hidden_names
from rosenblatt.features.columns import Text
from rosenblatt.features.encoder import BIAS, Encoder, distinct_names
from rosenblatt.features.schema import Label

ANY_OTHER = " = (any other)"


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
    for depth, (name, layer) in enumerate(layers.items(), 1):
        hidden = hidden_names(len(layer.biases), inputs)
        neurons: Sequence[Label] = hidden if depth < len(layers) else classes[-len(layer.biases) :]
        own_units = layer.for_raw_values(*encoder.units()) if depth == 1 else layer
        named[name] = NamedLayer(inputs, neurons, own_units, np.abs(layer.weights).max(axis=0))
        if depth == 1:
            named[name] = _readable(named[name], encoder, centred)
        inputs = hidden
    return named


def _readable(layer: NamedLayer, encoder: Encoder, centred: bool) -> NamedLayer:
    """The first layer without fragments of words. Each word takes in the weights of its own fragments."""
    weights, fragments = layer.own_units.weights.copy(), set[str]()
    for column, (start, end) in zip(encoder.columns, pairwise(encoder.starts), strict=True):
        if isinstance(column, Text):
            weights[:, start:end] = column.readable_weights(weights[:, start:end])
            fragments.update(layer.inputs[start + index] for index in column.fragments())
    layer = layer._replace(own_units=Linear(weights, layer.own_units.biases))
    inputs, neurons, own_units, strengths = _centred(layer, encoder) if centred else layer
    shown = [index for index, name in enumerate(inputs) if name not in fragments]
    own_units = Linear(own_units.weights[:, shown], own_units.biases)
    return NamedLayer([inputs[index] for index in shown], neurons, own_units, strengths[shown])


def _centred(layer: NamedLayer, encoder: Encoder) -> NamedLayer:
    """The same scores, with each category's weight measured from its column's average.

    A row sets one of a column's categories, so what their weights have in common is really bias. A value
    that sets none of them is listed as "(any other)". A number that is clipped is named with its limits.
    """
    inputs, weights, strengths, biases = [], [], [], layer.own_units.biases
    for column, (start, end) in zip(encoder.columns, pairwise(encoder.starts), strict=True):
        own, other = layer.own_units.weights[:, start:end].copy(), np.zeros(len(biases))
        for run in column.one_hots():
            average, filled = own[:, run.features] @ run.shares, own[:, run.features] @ run.fill
            own[:, run.features] = np.where(run.shares > 0, own[:, run.features] - average[:, None], 0)
            biases, other = biases + average, other + (filled - average)
        inputs += [layer.inputs[start] + column.describe_limits(), *layer.inputs[start + 1 : end]]
        weights.append(own)
        # A feature that few rows have moves few scores, however large its weight.
        strengths.append(np.abs(own).max(axis=0) * column.units()[1] * np.sqrt(column.frequencies()))
        if column.one_hots():
            inputs.append(column.name + ANY_OTHER)
            weights.append(other[:, None])
            strengths.append(np.zeros(1))
    return NamedLayer(inputs, layer.neurons, Linear(np.hstack(weights), biases), np.concatenate(strengths))


class Explainer:
    """Splits a linear model's score for a row into a share for each column, and the bias.

    A share is measured from its column's average in training, and the bias takes up the averages.
    """

    def __init__(self, linear: Linear, encoder: Encoder) -> None:
        self.weights, self.reads_libsvm = linear.weights, encoder.reads_libsvm
        self.names = distinct_names(encoder.groups)
        self.starts = np.array([group.start for group in encoder.groups.values()])
        self.averages = np.add.reduceat(linear.weights * encoder.one_hot_shares(), self.starts, axis=1)
        self.biases = linear.biases + self.averages.sum(axis=1)

    def __call__(self, X: Matrix, predicted: Array) -> Iterator[dict[str, float]]:
        """For each row, the shares of the predicted class's score, or of the lone neuron's."""
        neurons = predicted if len(self.biases) > 1 else np.zeros_like(predicted)
        for row, neuron in enumerate(neurons):
            yield self._shares(X, row, neuron) | {BIAS: float(self.biases[neuron])}

    def _shares(self, X: Matrix, row: int, neuron: int) -> dict[str, float]:
        if isinstance(X, np.ndarray):
            sums = np.add.reduceat(X[row] * self.weights[neuron], self.starts)
        else:
            entries = slice(X.indptr[row], X.indptr[row + 1])
            features = X.indices[entries]
            products = X.data[entries] * self.weights[neuron, features]
            if self.reads_libsvm:  # There may be millions of features, so those that are 0 are left out.
                return dict(zip((self.names[j] for j in features), products.tolist(), strict=True))
            columns = self.starts.searchsorted(features, "right") - 1
            sums = np.bincount(columns, products, len(self.names))
        return dict(zip(self.names, (sums - self.averages[neuron]).tolist(), strict=True))
