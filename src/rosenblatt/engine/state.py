"""Everything that training changes, kept together so that a run can be paused, copied and resumed."""

from dataclasses import dataclass, field, replace
from typing import Any, Self

import numpy as np

from rosenblatt.base.arrays import Array, Matrix
from rosenblatt.base.linear import Linear
from rosenblatt.engine.perceptron import Counters, Neurons


@dataclass
class State:
    """The running weights.

    Their average is not added up row by row. Each update is added once to `weight_sums`, times the
    `scale_sum` of the rows before it, so the total is `scale_sum · weights − weight_sums`.
    """

    neurons: Neurons
    counters: Counters = field(default_factory=Counters)
    unit: float = 1.0  # weights are stored divided by this; with the learning rate, integer data stays exact
    seed: int = 0
    epochs: int = 0  # with the seed, this determines the next epoch's order

    @classmethod
    def zeros(cls, X: Matrix, neurons: int, seed: int = 0, unit: float = 1.0) -> Self:
        # A sparse row touches few features, so it pays to keep each feature's weights together.
        weights = np.zeros((neurons, X.shape[1]), X.dtype, order="C" if isinstance(X, np.ndarray) else "F")
        return cls(Neurons(weights, np.zeros(neurons)), unit=unit, seed=seed)

    @property
    def weights(self) -> Array:
        return self.neurons.weights

    @property
    def biases(self) -> Array:
        return self.neurons.biases

    def prepare(self, average: bool, l1: bool) -> None:
        """Allocate the arrays for averaging and for L1 if they are needed, and drop them if they are not."""
        weights, biases, weight_sums, bias_sums, l1_paid = self.neurons
        layout: Any = "C" if weights.flags.c_contiguous else "F"  # zeros_like would touch every page
        if not average:
            weight_sums = bias_sums = None
        elif weight_sums is None:
            weight_sums, bias_sums = np.zeros(weights.shape, weights.dtype, layout), np.zeros_like(biases)
            self.counters = self.counters._replace(steps=0.0, scale_sum=0.0)
        if l1 and l1_paid is None:
            l1_paid = np.zeros(weights.shape, np.float64, layout)
            self.counters = self.counters._replace(l1_owed=0.0)
        self.neurons = Neurons(weights, biases, weight_sums, bias_sums, l1_paid if l1 else None)

    def copy(self, dtype: Any = None) -> Self:
        """An independent state, with weights of this dtype if one is given."""
        arrays: list[Any] = [
            None if array is None else np.array(array, kind)
            for array, kind in zip(self.neurons, (dtype, None, dtype, None, None), strict=True)
        ]
        return replace(self, neurons=Neurons(*arrays))

    def part(self, features: Array | None) -> "State":
        """A copy that has only the weights of these features. None means every feature."""
        arrays: list[Any] = []
        for array in self.neurons:
            if array is None:
                arrays.append(None)
            elif features is None or array.ndim == 1:
                arrays.append(array.copy("K"))
            else:
                arrays.append(array[:, features])
        return State(Neurons._make(arrays), self.counters, self.unit, self.seed, self.epochs)

    def restore(self, part: "State", features: Array | None) -> None:
        """Put back the values that `part` copied."""
        for array, saved in zip(self.neurons, part.neurons, strict=True):
            if array is not None:
                array[..., slice(None) if features is None or array.ndim == 1 else features] = saved
        self.counters, self.epochs = part.counters, part.epochs

    def last(self) -> Linear:
        """The weights as they are now."""
        return self._model(self.neurons.weights * (self.counters.l2_scale * self.unit), self.neurons.biases)

    def averaged(self) -> Linear:
        """The mean of the weights after every row seen, or the last ones if no mean is kept."""
        (weights, biases, weight_sums, bias_sums, _), steps = self.neurons, self.counters.steps
        if weight_sums is None or bias_sums is None or not steps:
            return self.last()
        mean = weights * self.counters.scale_sum
        mean -= weight_sums
        mean *= self.unit / steps
        return self._model(mean, biases - bias_sums / steps)

    def _model(self, weights: Array, biases: Array) -> Linear:
        # As in scikit-learn, a lone bias stays float64, and several take the weights' dtype.
        biases = biases * self.unit
        return Linear(weights, biases.astype(weights.dtype) if len(biases) > 1 else biases)
