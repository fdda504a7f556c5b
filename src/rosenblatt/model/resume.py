"""`ResumeState`: what a perceptron keeps beside its weights, so that it can be trained further."""

from typing import Annotated

import msgspec
import numpy as np

from rosenblatt.base.linear import Linear

PACKED = np.dtype("<f4")  # the precision in which the rule works
Count = Annotated[int, msgspec.Meta(ge=0, lt=2**53)]


class ResumeState(msgspec.Struct, frozen=True):
    """A model holds this just as its file does, so saving and loading change nothing.

    The model's own weights are the average so far, with the `offsets` added to its biases, times `scale`.
    """

    rows: Count  # in the average
    class_sizes: list[Count]  # the rows of each class so far
    margin: Annotated[float, msgspec.Meta(gt=0)] | None  # None if it is not known
    offsets: list[float]  # how far calibration has shifted each bias
    last: bytes | None = None  # the weights at which the rule stopped, unless they are the average
    scale: Annotated[float, msgspec.Meta(gt=0)] = 1.0  # from the rule's units to the model's log-odds
    squares: bytes | None = None  # of each feature and then the bias, once rows were learnt one at a time

    def average_weights(self, saved: Linear) -> Linear:
        """The model's weights as they were before calibration."""
        return Linear(saved.weights / self.scale, saved.biases / self.scale - self.offsets)

    def last_weights(self, saved: Linear) -> Linear:
        if self.last is None:
            return self.average_weights(saved)
        values, size = np.frombuffer(self.last, PACKED).astype(np.float64), saved.weights.size
        return Linear(values[:size].reshape(saved.weights.shape), values[size:])

    def check(self, classes: int, neurons: int, features: int) -> None:
        """Raise ValueError unless it belongs to a model of this shape."""
        fits = (len(self.class_sizes), len(self.offsets)) == (classes, neurons)
        if self.last is not None:
            values = np.frombuffer(self.last, PACKED)
            fits &= len(values) == neurons * (features + 1) and bool(np.isfinite(values).all())
        if self.squares is not None:
            values = np.frombuffer(self.squares, PACKED)
            fits &= len(values) == features + 1 and bool((np.isfinite(values) & (values >= 0)).all())
        if not (fits and self.rows and all(self.class_sizes)):
            raise ValueError("`running` must fit the classes and the features")


def packed(linear: Linear) -> bytes:
    """The weights and then the biases, as `ResumeState.last` holds them."""
    return linear.weights.astype(PACKED).tobytes() + linear.biases.astype(PACKED).tobytes()
