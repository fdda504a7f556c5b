"""The settings and counters of the learning rule."""

from typing import NamedTuple

import numpy as np

from rosenblatt.base.arrays import Array


class Rule(NamedTuple):
    """How a neuron learns. The defaults are the classifier's: a tie is a mistake for either class."""

    rate: float = 1.0
    bias_input: float = 1.0  # Δb = rate · (t − y) · bias_input; 0 keeps the bias as it is
    margin: float = 0.0  # how far a score must be on its own side to count as right
    tie_if_0: bool = True  # the output at a tie when the target is 0
    tie_if_1: bool = False
    shrink: float = 1.0  # L2 multiplies the weights by this at every row
    l1_step: float = 0.0  # L1 pulls each weight this far towards 0 for every row

    def outputs(self, scores: Array, t: Array) -> Array:
        """The y that the loop works out from these scores, for showing and checking."""
        bar = np.where(t, self.margin, -self.margin)
        return np.where(scores == bar, np.where(t, self.tie_if_1, self.tie_if_0), scores > bar)

    @property
    def fires_at_zero(self) -> bool:
        """What a prediction makes of a score of 0."""
        return self.tie_if_1


# (rows seen, L2's pending scale, the sum of that scale over the rows, what L1 has asked of each weight)
Clock = tuple[float, float, float, float]
