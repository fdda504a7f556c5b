"""`FitResult`: how training went, for every kind of model."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Generic, Literal, TypeVar

from rosenblatt.base.arrays import Array
from rosenblatt.base.linear import Scorer

StopReason = Literal["separated", "cycle", "no_progress", "max_iter", "converged", "stalled", "diverged"]
STOPPED = {
    "separated": "every row is right",
    "cycle": "the weights go round in a cycle",
    "no_progress": "the mistakes stopped falling",
    "max_iter": "the limit was reached",
    "converged": "the loss stopped falling",
    "stalled": "the loss settled above where it began",
    "diverged": "the rate is too large, so the loss ended far above where it began",
}
# Which weights to return. "auto" is the last weights if they separate the data, and otherwise the average.
Keep = Literal["last", "average", "auto", "pocket"]
Learnt = TypeVar("Learnt", bound=Scorer, covariant=True)


@dataclass(frozen=True)
class Moment(Generic[Learnt]):
    """A snapshot of a model during training. The counters start from 1, and 0 means not applicable."""

    model: Learnt
    epoch: int = 0
    step: int = 0
    mistake: int = 0  # Only a kernel perceptron counts mistakes here.
    restart: int = 0  # Only a network restarts.
    neuron: int = 0  # In a circuit, this is the neuron being trained. The last is the output.


@dataclass(frozen=True)
class FitResult(Generic[Learnt]):
    """What was learnt, and how the training went."""

    model: Learnt
    reason: StopReason
    mistakes: Array  # the number of misclassified rows in each epoch
    steps: int = 0  # rows shown to a linear model
    updates: int = 0  # how many of those changed the weights
    kept: Keep = "last"  # which weights the model has; never "auto"
    cycle: tuple[int, int] | None = None  # two epochs that ended on the same weights; 0 is the start
    restarts: int = 0
    moments: Sequence[Moment[Learnt]] = ()  # snapshots, if a nonlinear model's training was recorded
    losses: Sequence[float] | Array = ()  # a textbook rule's loss at the start, and after each epoch
    batch_losses: Sequence[float] = ()  # a network's mean loss during each epoch, restarts included

    @property
    def epochs(self) -> int:
        return len(self.mistakes)


@dataclass(frozen=True)
class Diagnosis:
    """A proved answer to whether lines can separate the classes of the training rows."""

    separable: bool
    # If they cannot, this gives rows (counted from 0) of two classes whose convex hulls intersect.
    witness: dict[int, list[int]] = field(default_factory=dict)
    sentence: str = ""
