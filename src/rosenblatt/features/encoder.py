"""`Encoder`: which features a table's columns become. `encode.py` works them out for a batch."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from rosenblatt.base.arrays import Array
from rosenblatt.base.text import listing
from rosenblatt.features.columns import Column, FreeText, Indexed, Number

BIAS = "(bias)"
ALWAYS_DENSE = 32  # features
DESCRIPTIONS = {
    "number": "Numbers, standardised",
    "date": "Dates, as days",
    "time": "Times, as seconds",
    "category": "Categories, one-hot",
    "text": "Text, as terms",
    "libsvm": "Scaled",
}


@dataclass(frozen=True)
class Encoder:
    columns: list[Column]
    raw: bool = False  # the numbers as they are, in float64 and with no gaps, for the textbook neuron

    @cached_property
    def features(self) -> list[str]:
        """The names of the features. They all differ, even if a column is called "(bias)"."""
        return distinct_names(name for column in self.columns for name in column.features())

    @cached_property
    def starts(self) -> list[int]:
        """The place of each column's first feature, and then the number of features."""
        return [0, *np.cumsum([len(column.features()) for column in self.columns]).tolist()]

    @cached_property
    def sparse(self) -> bool:
        """Whether most of a wide row would be zeros."""
        if self.reads_libsvm:
            return not self.units()[0].any()
        filled = sum(not isinstance(column, FreeText) for column in self.columns)
        return self.starts[-1] > max(ALWAYS_DENSE, 4 * filled)

    @property
    def reads_libsvm(self) -> bool:
        return isinstance(self.columns[0], Indexed)

    def units(self) -> tuple[Array, Array]:
        """The center and scale of each feature x: its value in the data's units is center + scale · x."""
        centers, scales = zip(*(column.units() for column in self.columns), strict=True)
        return np.concatenate(centers), np.concatenate(scales)

    def one_hot_shares(self) -> Array:
        return np.concatenate([column.one_hot_shares() for column in self.columns])

    def describe(self) -> str:
        """A sentence for each kind of column."""
        groups = defaultdict(list)
        for column in self.columns:
            size = "" if isinstance(column, Number) else f" ({len(column.features()):,})"
            groups[DESCRIPTIONS[column.kind]].append(column.name + size)
        return " ".join(f"{kind}: {listing(names, 4)}." for kind, names in groups.items())


def distinct_names(wanted: Iterable[str]) -> list[str]:
    """The names, with a * after any that an earlier one or the bias has taken."""
    names = {BIAS: None}
    for name in wanted:
        while name in names:
            name += "*"
        names[name] = None
    return list(names)[1:]


def describe_left_out(left_out: dict[str, str]) -> list[str]:
    """A sentence for each reason for which columns were left out."""
    return [
        f"Left out as {reason}: {listing([name for name in left_out if left_out[name] == reason], 8)}."
        for reason in dict.fromkeys(left_out.values())
    ]
