"""`Encoder`: the fitted columns of a model, and the features that they become."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate

import numpy as np

from rosenblatt.base.arrays import Array
from rosenblatt.base.text import listing
from rosenblatt.features.columns import Column, Libsvm, Number, Text

BIAS = "(bias)"
ALWAYS_DENSE = 32  # A matrix with up to this many features is never stored sparse.


@dataclass(frozen=True)
class Encoder:
    """`batch.py` applies it to a table, and `row.py` to one row."""

    columns: Sequence[Column]
    raw: bool = False  # whether numbers stay as they are, in float64, for the textbook neuron

    @cached_property
    def features(self) -> list[str]:
        """The names of the features. They all differ, even if a column is called "(bias)"."""
        return distinct_names(name for column in self.columns for name in column.features())

    @cached_property
    def starts(self) -> list[int]:
        """The index of each column's first feature, and then the number of features."""
        return list(accumulate((column.width() for column in self.columns), initial=0))

    @property
    def width(self) -> int:
        return self.starts[-1]

    @cached_property
    def groups(self) -> dict[str, slice]:
        """The features of each part that is explained and ranked as one, which is usually a column."""
        widths = {name: width for column in self.columns for name, width in column.groups().items()}
        ends = accumulate(widths.values())
        return {name: slice(end - widths[name], end) for name, end in zip(widths, ends, strict=True)}

    @cached_property
    def sparse(self) -> bool:
        """Whether most of a wide row would be zeros."""
        if self.reads_libsvm:
            return not self.units()[0].any()
        filled = sum(not isinstance(column, Text) for column in self.columns)
        return self.width > max(ALWAYS_DENSE, 4 * filled)

    @property
    def reads_libsvm(self) -> bool:
        return isinstance(self.columns[0], Libsvm)

    def units(self) -> tuple[Array, Array]:
        """The center and scale of each feature x: its value in the data's units is center + scale · x."""
        centers, scales = zip(*(column.units() for column in self.columns), strict=True)
        return np.concatenate(centers), np.concatenate(scales)

    def one_hot_shares(self) -> Array:
        return np.concatenate([column.one_hot_shares() for column in self.columns])

    def limits(self) -> dict[str, list[float | None]]:
        """The least and greatest value of each feature that is clipped, with None for an open side."""
        return {
            self.features[start]: list(column.limits)
            for column, start in zip(self.columns, self.starts, strict=False)
            if isinstance(column, Number) and column.limits != (None, None)
        }

    def mean_squares(self) -> Array:
        return np.concatenate([column.mean_squares() for column in self.columns])

    def describe(self) -> str:
        """A sentence for each kind of column."""
        by_kind = defaultdict(list)
        for column in self.columns:
            by_kind[column.description].append(column.summary())
        return " ".join(f"{kind}: {listing(names, 4)}." for kind, names in by_kind.items())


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
