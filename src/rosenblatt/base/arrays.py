"""The plain values that the engine passes round. Importing them does not load the compiler."""

import math
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import TYPE_CHECKING, Any, Protocol, TypeAlias

import numpy as np
from numpy.typing import NDArray

from rosenblatt.base.errors import InputError

if TYPE_CHECKING:
    from scipy.sparse import csr_array

    Csr: TypeAlias = csr_array
else:  # SciPy is slow to load
    Csr = Any

Array = NDArray[Any]
Matrix: TypeAlias = Array | Csr  # rows × features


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


def evenly(count: int, most: int) -> Array:
    """All of range(count), or this many places spread evenly from its first to its last."""
    return np.linspace(0, count - 1, min(most, count)).round().astype(np.int64)


def dense(X: Matrix) -> Array:
    return X if isinstance(X, np.ndarray) else np.asarray(X.toarray())


def not_finite(X: Matrix, row: int) -> InputError:
    """The error for a row whose score is not finite: either its values are at fault, or their size."""
    values = dense(X[row : row + 1])[0]
    for column in np.flatnonzero(~np.isfinite(values)):
        found = "NaN" if np.isnan(values[column]) else "infinity"
        return InputError(f"Input X contains {found} at row {row}, column {column} (counting from 0).")
    return InputError(f"The score of row {row} overflowed {X.dtype}. Scale the data down, or lower the rate.")


def require_finite(scores: Array, X: Matrix) -> Array:
    """NaN or infinity in a row shows in its scores, which are far fewer numbers to look through."""
    if not math.isfinite(np.vdot(scores, scores)) and not (finite := np.isfinite(scores)).all():
        raise not_finite(X, int(np.argwhere(~finite)[0, 0]))
    return scores


def require_finite_rows(X: Matrix) -> None:
    """For rows that no score covers: their sums show NaN and infinity just as well."""
    with np.errstate(invalid="ignore", over="ignore"):
        require_finite(np.asarray(X.sum(axis=1)).reshape(-1, 1), X)


def weights_overflowed(X: Matrix) -> InputError:
    return InputError(f"The weights overflowed {X.dtype}. Scale the data down, or lower the rate.")


def require_well_formed(X: Any) -> None:
    """Refuse a CSR or CSC matrix that points outside itself. Anything else passes.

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
    """One matrix. If its `rows` are known, dense parts are copied in as they come, and never all held.

    They are copied into the first rows of `room`, if that is given.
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
    whole, start = np.empty((rows, first.shape[1]), first.dtype) if room is None else room[:rows], 0
    for part in chain([first], parts):
        whole[start : start + len(part)] = part
        start += len(part)
    return whole
