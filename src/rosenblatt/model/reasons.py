"""A linear model's score for a row, as the sum of a share for each column and the bias."""

from collections.abc import Iterator

import numpy as np

from rosenblatt.base.arrays import Array, Matrix
from rosenblatt.base.linear import Linear
from rosenblatt.features.encoder import BIAS, Encoder, distinct_names


class Explainer:
    """A column's share is measured from its average in training, and the bias takes up the averages."""

    def __init__(self, line: Linear, encoder: Encoder) -> None:
        self.weights, self.reads_libsvm = line.weights, encoder.reads_libsvm
        if self.reads_libsvm:  # the file has no columns but its features
            self.names, self.starts = encoder.features, np.arange(len(encoder.features))
        else:
            self.names = distinct_names(column.name for column in encoder.columns)
            self.starts = np.array(encoder.starts[:-1])
        self.averages = np.add.reduceat(line.weights * encoder.one_hot_shares(), self.starts, axis=1)
        self.biases = line.biases + self.averages.sum(axis=1)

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
            if self.reads_libsvm:  # there may be millions of features, so those that are 0 are left out
                return dict(zip((self.names[j] for j in features), products.tolist(), strict=True))
            columns = self.starts.searchsorted(features, "right") - 1
            sums = np.bincount(columns, products, len(self.names))
        return dict(zip(self.names, (sums - self.averages[neuron]).tolist(), strict=True))
