"""Everything that learning changes, so that it can be paused, copied and resumed."""

from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from rosenblatt.base.arrays import Array, Matrix
from rosenblatt.base.linear import Linear
from rosenblatt.engine.rule import Clock

WORTH_SHARING = 1 << 20  # bytes


@dataclass
class State:
    """The running weights.

    Two tricks keep a step as cheap as its row. L2 shrinks one number, `scale`, and the true weights
    are `scale · weights`. And the average is not added up row by row: each update is added once to
    `weight_sums`, times the `age` that it missed, so the total is `age · weights − weight_sums`.
    """

    weights: Array
    biases: Array
    weight_sums: Array | None = None
    bias_sums: Array | None = None
    l1_paid: Array | None = None
    clock: Clock = (0.0, 1.0, 0.0, 0.0)
    unit: float = 1.0  # all is counted in this; as the learning rate, it keeps whole numbers whole
    seed: int = 0
    epochs: int = 0  # with the seed, this settles the next epoch's order

    @classmethod
    def zeros(cls, X: Matrix, neurons: int, seed: int = 0, unit: float = 1.0) -> Self:
        # A sparse row touches few features, so it pays to keep each feature's weights together.
        by_feature = not isinstance(X, np.ndarray)
        weights = np.zeros((neurons, X.shape[1]), X.dtype, order="F" if by_feature else "C")
        return cls(weights, np.zeros(neurons), unit=unit, seed=seed)

    def prepare(self, average: bool, l1: bool) -> None:
        """Keep the arrays that the coming run needs, and no others."""
        if not average:
            self.weight_sums = self.bias_sums = None
        elif self.weight_sums is None:
            self.weight_sums, self.bias_sums = self._blank(self.weights.dtype), np.zeros_like(self.biases)
            self.clock = (0.0, self.clock[1], 0.0, self.clock[3])
        if not l1:
            self.l1_paid = None
        elif self.l1_paid is None:
            self.l1_paid = self._blank(np.float64)
            self.clock = (*self.clock[:3], 0.0)

    def count_as_average(self, steps: int) -> None:
        """Let the weights of a new state stand for the mean over this many rows, so that it can go on."""
        self.prepare(average=True, l1=False)
        self.clock = (float(steps), 1.0, float(steps), 0.0)

    def _blank(self, dtype: Any) -> Array:
        # Unlike zeros_like, zeros leaves untouched pages unallocated.
        return np.zeros(self.weights.shape, dtype, order="C" if self.weights.flags.c_contiguous else "F")

    def copy(self, dtype: Any = None) -> Self:
        """An independent state, with weights of this dtype if one is given."""

        def copied(array: Array | None, dtype: Any = None) -> Any:
            return None if array is None else np.array(array, dtype)

        return replace(
            self,
            weights=copied(self.weights, dtype),
            biases=copied(self.biases),
            weight_sums=copied(self.weight_sums, dtype),
            bias_sums=copied(self.bias_sums),
            l1_paid=copied(self.l1_paid),
        )

    def last(self) -> Linear:
        return self._model(self.weights * (self.clock[1] * self.unit), self.biases)

    def final(self) -> Linear:
        """As `last`, but large weights are shared, not copied. Learning must then go on in a copy."""
        # The user may edit shared weights, which would put the sums and L1's account out of step.
        stand_alone = self.weight_sums is None and self.l1_paid is None and self.clock[1] * self.unit == 1
        if stand_alone and self.weights.nbytes > WORTH_SHARING:
            return self._model(self.weights, self.biases)
        return self.last()

    def averaged(self) -> Linear:
        """The mean of the weights after every row seen."""
        steps, _, age, _ = self.clock
        if self.weight_sums is None or self.bias_sums is None or not steps:
            return self.last()
        weights = self.weights * age
        weights -= self.weight_sums
        weights *= self.unit / steps
        return self._model(weights, self.biases - self.bias_sums / steps)

    def _model(self, weights: Array, biases: Array) -> Linear:
        # As in scikit-learn, a lone bias stays float64, and several take the weights' dtype.
        return Linear(weights, (biases * self.unit).astype(weights.dtype if len(biases) > 1 else np.float64))
