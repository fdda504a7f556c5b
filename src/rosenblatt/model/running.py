"""`Running`: what a perceptron keeps beside its weights, so that it can learn on."""

from typing import Annotated, Self

import msgspec
import numpy as np

from rosenblatt.base.arrays import Array
from rosenblatt.base.linear import Linear

STORED = np.dtype("<f4")  # the precision in which the loop works
Count = Annotated[int, msgspec.Meta(ge=0, lt=2**53)]


class Running(msgspec.Struct, frozen=True):
    """A model holds this just as its file does, so saving and loading change nothing.

    The model's own weights are the average so far, with the `offsets` added to its biases.
    """

    rows: Count  # in the average
    class_sizes: list[Count]  # the rows of each class so far
    margin: Annotated[float, msgspec.Meta(gt=0)] | None  # None if it is not known
    offsets: list[float]  # how far calibration has moved each bias
    last: bytes | None = None  # the running weights and then their biases, unless they are the average

    @classmethod
    def of(
        cls,
        rows: int,
        class_sizes: Array,
        margin: float | None,
        offsets: Array,
        last: Linear,
        average: Linear,
    ) -> Self:
        packed, same = _packed(last), _packed(average)
        return cls(rows, class_sizes.tolist(), margin, offsets.tolist(), None if packed == same else packed)

    def average(self, saved: Linear) -> Linear:
        """The model's weights as they were before calibration."""
        return Linear(saved.weights, saved.biases - self.offsets)

    def running(self, saved: Linear) -> Linear:
        """The weights with which the rule left off."""
        if self.last is None:
            return self.average(saved)
        values, size = np.frombuffer(self.last, STORED).astype(np.float64), saved.weights.size
        return Linear(values[:size].reshape(saved.weights.shape), values[size:])

    def check(self, classes: int, neurons: int, features: int) -> None:
        """Raise ValueError unless it belongs to a model of this shape."""
        fits = (len(self.class_sizes), len(self.offsets)) == (classes, neurons)
        if self.last is not None:
            values = np.frombuffer(self.last, STORED)
            fits &= len(values) == neurons * (features + 1) and bool(np.isfinite(values).all())
        if not (fits and self.rows and all(self.class_sizes)):
            raise ValueError("`running` must fit the classes and the features")


def _packed(line: Linear) -> bytes:
    return line.weights.astype(STORED).tobytes() + line.biases.astype(STORED).tobytes()
