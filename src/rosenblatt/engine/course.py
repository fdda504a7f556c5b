"""How the training of a curved model went, in the terms that every such model shares."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Generic, Protocol, TypeVar, runtime_checkable

from rosenblatt.engine.values import Array, Linear, Matrix, StopReason


class Scorer(Protocol):
    def scores(self, X: Matrix) -> Array:
        """Rows × neurons, with one neuron for two classes; `winners` turns them into classes."""


@runtime_checkable
class Layered(Scorer, Protocol):
    """A layer of hidden neurons that feeds a linear output."""

    @property
    def first(self) -> Linear: ...

    @property
    def output(self) -> Linear: ...

    def hidden(self, X: Matrix) -> Array:
        """The hidden neurons' outputs, from 0 to 1, as rows × neurons."""


Learnt = TypeVar("Learnt", bound=Scorer, covariant=True)


@dataclass(frozen=True)
class Course(Generic[Learnt]):
    model: Learnt
    reason: StopReason
    mistakes: Array  # for each epoch, the rows that it got wrong
    restarts: int = 0
    # If recorded: the model at moments along the way, each with a caption such as "Epoch 12".
    moments: Sequence[tuple[str, Learnt]] = ()
