"""What every kind of column must do, and the helpers that the kinds share."""

from __future__ import annotations

import reprlib
from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, Annotated, Any, ClassVar, NamedTuple, Self

import msgspec
import numpy as np

from rosenblatt.base.arrays import Array
from rosenblatt.base.errors import InputError
from rosenblatt.base.lazy import pl
from rosenblatt.base.reporter import warn
from rosenblatt.base.values import Notation
from rosenblatt.features.row_cells import RowMarks, as_cell

if TYPE_CHECKING:
    from rosenblatt.features.drift import Drift
    from rosenblatt.features.exact import ExactColumn
    from rosenblatt.features.sample import Sample, TrainingRows
    from rosenblatt.features.term_counts import TokenizedTexts
    from rosenblatt.read.table import Batch

CONSTANT = "constant"  # the reason for leaving out a column that never varies
# Standardised values are clipped to this, so that multiplying them cannot overflow float32.
LARGEST_FEATURE = 1e12
EMPTY_CELL = "it is empty, so the prediction does without it"
Positive = Annotated[float, msgspec.Meta(gt=0)]
RowFeatures = dict[int, float]  # the value of each feature of one row, by index; the others are 0


class Entries(NamedTuple):
    """Entries of a matrix in coordinate form. Indices count from the column's own first feature."""

    rows: Array | slice
    indices: Array | int
    values: Array | float = 1.0


class OneHot(NamedTuple):
    """A run of a column's features, of which a row sets one."""

    start: int  # counted from the column's own first feature
    shares: Array  # of the training rows that set each
    fill: Array  # the features of a value that is missing or unseen

    @property
    def features(self) -> slice:
        return slice(self.start, self.start + len(self.shares))

    def entries(self, slots: Array) -> list[Entries]:
        """`slots` says which of the features each row sets, with -1 for a row that gets the fill."""
        known, unknown, filled = np.flatnonzero(slots >= 0), np.flatnonzero(slots < 0), self.fill.nonzero()[0]
        fills = np.tile(self.start + filled, len(unknown)), np.tile(self.fill[filled], len(unknown))
        return [Entries(known, self.start + slots[known]), Entries(unknown.repeat(len(filled)), *fills)]


# Takes a batch, the batch's name for the column, and the tally of what differs from the training data.
Transform = Callable[["Batch", str, "Drift"], list[Entries]]


class Column(msgspec.Struct, tag_field="kind", frozen=True):
    """A fitted column: what was learnt about it from the training rows. A model file holds it as it is."""

    name: str

    description: ClassVar[str]  # how the report introduces the columns of this kind
    unit_suffix: ClassVar[str] = ""  # after the name of its first feature

    @property
    def kind(self) -> str:
        return str(self.__struct_config__.tag)

    # Learning and encoding

    @classmethod
    def fit(cls, name: str, notation: Notation, training: TrainingRows) -> Self | str:
        """Learn the column's features, or else give the reason for which it has none."""
        raise NotImplementedError

    def grow(self, notation: Notation, training: TrainingRows, rows_before: int) -> Self:
        """Add features for what is new in these rows. They go last, so old weights keep their meaning."""
        return self

    def extended(self, added: dict[Any, float]) -> Self:
        """With the keys that its one-row form has gained, and what `add_key` gave for each."""
        return self

    def transformer(self, notation: Notation, tokenized: TokenizedTexts | None) -> Transform:
        """The function that encodes this column in each batch of a table."""
        raise NotImplementedError

    def with_range(self, drift: Drift, widen: bool) -> Self:
        """Record the range that encoding has seen, if this kind has one."""
        return self

    @classmethod
    def hashes(cls, batch: Batch, name: str, notation: Notation) -> Array:
        """A hash of each cell's value, however that is written. It finds duplicate rows."""
        raise NotImplementedError

    @classmethod
    def exact(cls, name: str, notation: Notation, rows: Sample) -> ExactColumn:
        """The features for a proof, which are neither scaled nor filled in."""
        raise NotImplementedError

    # Describing the features

    def features(self) -> list[str]:
        """The names of its features."""
        raise NotImplementedError

    def width(self) -> int:
        return len(self.features())

    def summary(self) -> str:
        """Its name and size, for the report."""
        return f"{self.name} ({self.width():,})"

    def groups(self) -> dict[str, int]:
        """The parts that are explained and ranked as one, with the number of features in each."""
        return {self.name: self.width()}

    def units(self) -> tuple[Array, Array]:
        """The center and scale of each feature x: its value in the data's units is center + scale · x."""
        width = self.width()
        return np.zeros(width), np.ones(width)

    def one_hots(self) -> list[OneHot]:
        return []

    def one_hot_shares(self) -> Array:
        """For one-hot features, the share of the training rows that set each. For the others, 0."""
        shares = np.zeros(self.width())
        for run in self.one_hots():
            shares[run.features] = run.shares
        return shares

    def describe_limits(self) -> str:
        """Where its first feature is clipped, as words to follow that feature's name."""
        return ""

    def frequencies(self) -> Array:
        """About what share of the training rows have each feature. It is 1 where that is not known."""
        shares = self.one_hot_shares()
        return np.where(shares > 0, shares, 1.0)

    def mean_squares(self) -> Array:
        """About the mean square of each feature in the training rows."""
        return self.frequencies()

    # Reporting on new data

    def drift_warnings(self, drift: Drift, new_table: bool) -> list[str]:
        """How the encoded cells differed from the training data."""
        raise NotImplementedError

    def why_unusable(self, drift: Drift) -> str:
        """Why none of the cells could be used, although some held a value."""
        raise NotImplementedError

    def expects_missing(self) -> bool:
        """Whether missing values were common enough in training to get a feature."""
        return False


class CellEncoder:
    """The one-row form of a column. It needs only the standard library, since `export` copies it.

    A warning never quotes the cell, so that Python shows it once and a server does not collect them.
    """

    def __init__(self, column: Mapping[str, Any], notation: Notation) -> None:
        """`column` is as in a model file, with the index of its first feature under "start"."""
        self.name: str = column["name"]
        self.start: int = column["start"]
        self.notation = notation
        self.fill: RowFeatures = {}  # the features of a value that has none of its own
        self.is_quiet = False

    def add(self, value: Any, features: RowFeatures, marks: RowMarks) -> None:
        """Set this column's features."""
        raise NotImplementedError

    def new_keys(self, value: Any) -> list[Any]:
        """The categories, terms or indices of this value that have no feature yet."""
        return []

    def add_key(self, key: Any, index: int, rows: int) -> float:
        """Give a new key the feature `index`, after so many rows. Returns what its column must keep."""
        raise NotImplementedError

    def cell(self, value: Any) -> Any:
        """The value as a table would hold it, or None if it is missing."""
        cell = as_cell(value)
        if isinstance(cell, str) and cell in self.notation.error_texts:
            self.warn(f"the error {cell} was read as empty")
            return None
        return cell

    def warn(self, what: str) -> None:
        if not self.is_quiet:
            warn(f"Column {self.name!r}: {what}.")

    def error(self, value: Any, cause: str) -> InputError:
        shown = "an empty cell" if as_cell(value) is None else reprlib.repr(value)
        return InputError(f"Column {self.name!r}: {shown} {cause}")


def positions(keys: pl.Series, known: pl.Series) -> Array:
    """The index of each key among those that are known, or -1."""
    indices = pl.int_range(len(known), eager=True)
    return keys.replace_strict(known, indices, default=-1, return_dtype=pl.Int32).to_numpy()


def one_hot(keys: pl.Series, known: pl.Series) -> tuple[Array, Array]:
    """The rows whose key is known, and the index of each one's key."""
    indices = positions(keys, known)
    rows = np.flatnonzero(indices >= 0)
    return rows, indices[rows]


def is_common(times: Any, rows: Any) -> bool:
    """Whether a missing value, or a word among numbers, occurs often enough to get a feature."""
    return bool(times >= max(3, rows / 100))


def require_distinct(keys: list[str] | list[int], *parallel_lists: list[float]) -> None:
    """Check the lists of a column that comes from a model file."""
    if any(len(values) != len(set(keys)) for values in (keys, *parallel_lists)):
        raise ValueError("the column's keys must all differ, and its lists be of one length")
