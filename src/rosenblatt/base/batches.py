"""`Batches`: training rows, which may be too many to hold at once."""

from collections.abc import Iterator
from typing import Protocol

import numpy as np

from rosenblatt.base.arrays import Array, Matrix


class Batches(Protocol):
    """Encoded rows with their int32 class numbers."""

    def __len__(self) -> int:
        """The number of rows."""

    @property
    def fit_in_memory(self) -> bool: ...

    def whole(self) -> tuple[Matrix, Array]:
        """All the rows, if they fit in memory."""

    def mixed(self, random: "np.random.Generator") -> Iterator[tuple[Matrix, Array]]:
        """Every row once, in batches that each have the classes in about their true shares.

        A batch may be overwritten once the next is asked for.
        """
