"""Array types, and helpers for dense and sparse matrices. Importing them does not load Numba."""

import math
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from typing import TYPE_CHECKING, Any, NamedTuple, Protocol, TypeAlias

import numpy as np
from numpy.typing import NDArray

from rosenblatt.base.errors import InputError

if TYPE_CHECKING:
    from scipy.sparse import csr_array

    Csr: TypeAlias = csr_array
else:  # SciPy is slow to import.
    Csr = Any

Array = NDArray[Any]
Matrix: TypeAlias = Array | Csr  # rows × features


class Block(NamedTuple):
    """Encoded rows, with their class numbers and whatever else is known of each."""

    X: Matrix
    labels: Array
    weights: Array | None = None
    keys: Array | None = None  # the group or age by which rows are split
    lines: Array | None = None  # in their file

    def take(self, rows: Array) -> "Block":
        """The rows with these rising numbers."""
        if len(rows) == len(self.labels):
            return self
        return Block._make(None if part is None else part[rows] for part in self)

    @classmethod
    def concatenated(cls, blocks: "Sequence[Block]", X: Matrix | None = None) -> "Block":
        """One block of them all. `X` is their features, if those are stacked already."""
        matrices, *others = zip(*blocks, strict=True)
        rest = [None if parts[0] is None else np.concatenate(parts) for parts in others]
        return cls._make([stack(matrices) if X is None else X, *rest])


class Batches(Protocol):
    """Encoded training rows with their int32 class numbers. They may be too many to hold in memory."""

    def __len__(self) -> int:
        """The number of rows."""

    @property
    def fit_in_memory(self) -> bool: ...

    def whole(self) -> Block:
        """All the rows, if they fit in memory."""

    def mixed(self, random: "np.random.Generator") -> Iterator[Block]:
        """Every row once, in batches that are roughly stratified by class.

        A batch may be overwritten once the next is asked for.
        """


def evenly(count: int, most: int) -> Array:
    """At most `most` evenly spaced indices, from 0 to `count` − 1."""
    return np.linspace(0, count - 1, min(most, count)).round().astype(np.int64)


def dense(X: Matrix) -> Array:
    return X if isinstance(X, np.ndarray) else np.asarray(X.toarray())


def not_finite(X: Matrix, row: int) -> InputError:
    """The error for a row whose score is not finite, because it holds NaN or infinity, or overflowed."""
    values = dense(X[row : row + 1])[0]
    bad_columns = np.flatnonzero(~np.isfinite(values))
    if len(bad_columns):
        column = bad_columns[0]
        found = "NaN" if np.isnan(values[column]) else "infinity"
        return InputError(f"Input X contains {found} at row {row}, column {column} (counting from 0).")
    return InputError(f"The score of row {row} overflowed {X.dtype}. Scale the data down, or lower the rate.")


def require_finite(scores: Array, X: Matrix) -> Array:
    """Return the scores, or raise InputError if any is not finite.

    NaN or infinity in a row carries over to its scores, which are far fewer numbers to check than X.
    """
    if math.isfinite(np.vdot(scores, scores)):  # This is a fast test that allocates nothing.
        return scores
    finite = np.isfinite(scores)
    if not finite.all():  # Otherwise only the sum of squares overflowed.
        raise not_finite(X, int(np.argwhere(~finite)[0, 0]))
    return scores


def require_finite_rows(X: Matrix) -> None:
    """Raise InputError if a row holds NaN or infinity. Row sums stand in for the scores."""
    with np.errstate(invalid="ignore", over="ignore"):
        require_finite(np.asarray(X.sum(axis=1)).reshape(-1, 1), X)


def weights_overflowed(X: Matrix) -> InputError:
    return InputError(f"The weights overflowed {X.dtype}. Scale the data down, or lower the rate.")


def require_well_formed(X: Any) -> None:
    """Refuse a CSR or CSC matrix whose indices are out of bounds. Anything else passes.

    SciPy's own `check_format` rewrites the user's matrix, and reads the indices twice.
    """
    layout = getattr(X, "format", None)
    if not isinstance(layout, str) or layout not in ("csr", "csc") or X.ndim != 2:
        return
    lines, width = X.shape if layout == "csr" else X.shape[::-1]
    starts, stored = X.indptr, min(len(X.indices), len(X.data))
    if len(starts) != lines + 1 or starts[0] != 0 or starts[-1] > stored or (starts[1:] < starts[:-1]).any():
        raise InputError("The sparse matrix is malformed: indptr must rise from 0 to the number of values.")
    # Read as unsigned, a negative index is huge, so one pass finds both faults.
    indices = X.indices[: starts[-1]].view(f"u{X.indices.itemsize}")
    if len(indices) and indices.max() >= width:
        found = X.indices[indices.argmax()]
        raise InputError(f"The sparse matrix is malformed: the index {found} is outside 0 to {width - 1}.")


def stack(parts: Iterable[Matrix], rows: int | None = None, room: Array | None = None) -> Matrix:
    """Concatenate matrices by rows.

    If the total number of `rows` is given, dense parts are copied as they arrive, so that they are never all
    in memory. `room` is an optional output buffer, whose first rows are used.
    """
    if rows is None:
        parts = list(parts)
        rows = sum(part.shape[0] for part in parts)
    parts = iter(parts)
    first = next(parts)
    if first.shape[0] == rows:
        return first
    if not isinstance(first, np.ndarray):
        import scipy.sparse

        return scipy.sparse.vstack([first, *parts], format="csr")
    whole = np.empty((rows, first.shape[1]), first.dtype) if room is None else room[:rows]
    start = 0
    for part in chain([first], parts):
        whole[start : start + len(part)] = part
        start += len(part)
    return whole
