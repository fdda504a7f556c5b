"""Two classes of rows, held twice: as floats for speed, and exactly for proof."""

import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Any, Self

import numpy as np

from rosenblatt.base.arrays import Array, Matrix, not_finite, require_well_formed
from rosenblatt.base.checks import NONE, NOT_NEGATIVE
from rosenblatt.base.decimals import as_typed
from rosenblatt.base.errors import InputError
from rosenblatt.base.label_encoding import number_labels

Exact = Fraction | int
Row = dict[int, Exact]  # a sparse row: the nonzero values, by column
FLOAT64_ERROR = 2.0**-53
OPERATIONS_PER_SECOND = 2e9


class UndecidedError(TimeoutError):
    """The time ran out before there was a proof."""


class Deadline:
    """The time by which a proof must be found. With None there is no limit."""

    def __init__(self, seconds: float | None, clock: Callable[[], float] = time.monotonic) -> None:
        is_infinite = isinstance(seconds, float | np.floating) and seconds == np.inf
        if not is_infinite:
            (NOT_NEGATIVE | NONE).check(time_limit=seconds)
        self.clock = clock
        # Added to a NumPy float32, the clock's reading would be rounded to that precision.
        self.end = np.inf if seconds is None else clock() + float(seconds)

    def left(self) -> float:
        """The seconds that remain; raises UndecidedError if there are none."""
        if (left := self.end - self.clock()) <= 0:
            raise UndecidedError("The time limit was reached before there was a proof.")
        return left

    def require_time_for(self, operations: float) -> None:
        """Give up before a step that cannot be interrupted, if it would end well past the limit."""
        if operations / OPERATIONS_PER_SECOND > 1 + self.left():
            raise UndecidedError("An exact proof would not finish within the time limit.")


def exactly(value: Any) -> Exact:
    """The exact value of a number or its text. A float stands for the shortest decimal that prints it."""
    if isinstance(value, int | Fraction):
        return value
    if isinstance(value, np.bool_):
        return int(value)
    if type(value) is float and value.is_integer() and abs(value) < 1e15:
        return int(value)
    return as_typed(value)


@dataclass(frozen=True)
class Problem:
    """Two classes of rows to be separated."""

    X: Matrix  # float64, dense or CSR
    signs: Array  # +1 or −1 for each row; 0 leaves the row out
    row: Callable[[int], Row]  # gives a row's exact values
    sizes: Array  # for each column, an upper bound on the magnitude of its values
    # Bounds on the relative and the absolute error of a float in X, against its exact value.
    error: tuple[float, float] = (FLOAT64_ERROR, 5e-324)
    # For each column, whether every exact value is the shortest decimal that prints its float, as in a
    # one-hot column. Such columns can be checked exactly without asking for each `row`, which is slow.
    as_printed: Array | None = None

    @classmethod
    def of(cls, X: Any, y: Any) -> Self:
        """From whatever a user has: lists, arrays, frames or sparse matrices, and any two labels."""
        given = _as_matrix(X)
        try:
            floats = given.astype(np.float64, copy=False)
        except (TypeError, ValueError, OverflowError) as error:
            raise InputError(f"X must hold only numbers within the range of floats: {error}") from error
        problem = cls.of_floats(floats, _signs(y, given.shape[0]), lambda i: _exact_row(given, i))
        if given.dtype == np.float64 or given.dtype.kind in "biu":
            return replace(problem, as_printed=problem.sizes < 2**53)
        if given.dtype.kind == "f" and given.dtype.itemsize < 8:
            limits = np.finfo(given.dtype)
            return replace(problem, error=(float(limits.eps), float(limits.smallest_subnormal)))
        if given.dtype == object and any(isinstance(value, np.float32 | np.float16) for value in given.flat):
            return replace(problem, error=(2.0**-10, 1e-7))
        return problem

    @classmethod
    def of_floats(
        cls, X: Matrix, signs: Array, row: Callable[[int], Row], as_printed: Array | None = None
    ) -> Self:
        """From exact rows, and X, which holds their nearest floats."""
        if isinstance(X, np.ndarray):
            sizes = np.maximum(X.max(axis=0), -X.min(axis=0))
        else:
            sizes = np.zeros(X.shape[1])
            with np.errstate(invalid="ignore"):
                np.maximum.at(sizes, X.indices, np.abs(X.data))
        if not np.isfinite(sizes).all():
            raise not_finite(X, _first_row_not_finite(X))
        return cls(X, signs, row, sizes, as_printed=as_printed)

    @property
    def width(self) -> int:
        return int(self.X.shape[1])

    @property
    def rows(self) -> Array:
        """The numbers of the rows that take part."""
        return np.flatnonzero(self.signs)

    def without(self, rows: Sequence[int] | Array) -> Self:
        signs = self.signs.copy()
        signs[np.asarray(rows, dtype=np.intp)] = 0
        return replace(self, signs=signs)

    def on_columns(self, columns: Sequence[int]) -> Self:
        places = {column: place for place, column in enumerate(columns)}
        return replace(
            self,
            X=self.X[:, list(columns)],
            row=lambda i: {places[j]: value for j, value in self.row(i).items() if j in places},
            sizes=self.sizes[list(columns)],
            as_printed=None,
        )

    def with_constant(self) -> Self:
        """The same problem with a last column of ones, whose weight is the bias."""
        ones = np.ones((len(self.signs), 1))
        if isinstance(self.X, np.ndarray):
            X = np.hstack([self.X, ones])
        else:
            import scipy.sparse

            X = scipy.sparse.csr_array(scipy.sparse.hstack([self.X, ones]))
        sizes = np.append(self.sizes, 1)
        return replace(self, X=X, row=lambda i: {**self.row(i), self.width: 1}, sizes=sizes, as_printed=None)


def _first_row_not_finite(X: Matrix) -> int:
    if isinstance(X, np.ndarray):
        return int(np.argmin(np.isfinite(X).all(axis=1)))
    entry = np.argmin(np.isfinite(X.data))
    return int(np.searchsorted(X.indptr, entry, side="right")) - 1


def _as_matrix(X: Any) -> Matrix:
    """The user's data as an array or a CSR matrix, with a dtype that changes none of its values."""
    if hasattr(X, "tocsr"):
        import scipy.sparse

        require_well_formed(X)
        X = scipy.sparse.csr_array(X, copy=True)
        X.sum_duplicates()
    elif hasattr(X, "columns") and len(set(X.dtypes)) > 1:
        # Converting every column to float64 would round large integers and lengthen float32's decimals.
        columns = [np.asarray(X[name]) for name in X.columns]
        kept = [list(c) if c.dtype in (np.float16, np.float32) else c.tolist() for c in columns]
        fits_float64 = all(
            c.dtype == np.float64 or (c.dtype.kind in "biu" and np.abs(c * 1.0).max(initial=0) < 1e15)
            for c in columns
        )
        X = np.column_stack(columns) if fits_float64 else np.array(kept, dtype=object).T
    elif not isinstance(X, np.ndarray):
        try:
            array = np.asarray(X)
        except ValueError as error:
            raise InputError("The rows of X must all have the same length.") from error
        rounded = (
            isinstance(X, list | tuple) and array.dtype == np.float64 and np.abs(array).max(initial=0) > 1e15
        )
        X = np.array(X, dtype=object) if rounded else array
    if X.ndim != 2 or 0 in X.shape or X.dtype.kind not in "biufOU":
        raise InputError(f"X must be rows of real numbers, not {X.dtype} of shape {X.shape}.")
    return np.asarray(X) if isinstance(X, np.ndarray) else X


def _exact_row(X: Matrix, i: int) -> Row:
    if isinstance(X, np.ndarray):
        columns: Sequence[int] = range(X.shape[1])
        values = X[i]
    else:
        part = slice(X.indptr[i], X.indptr[i + 1])
        columns, values = X.indices[part].tolist(), X.data[part]
    # `tolist` is faster, but it converts to float64, which changes how other floats print.
    is_other_float = values.dtype.kind == "f" and values.dtype.itemsize != 8
    cells = zip(columns, values if is_other_float else values.tolist(), strict=True)
    return {j: exactly(value) for j, value in cells if value}


def _signs(y: Any, rows: int) -> Array:
    """+1 for each row of the greater label, and −1 for the others."""
    y = np.asarray(y)
    if y.shape not in ((rows,), (rows, 1)):
        raise InputError(f"X has {rows} rows, but y has shape {y.shape}.")
    classes, labels = number_labels(y.ravel())
    if len(classes) > 2:
        raise InputError(f"A plane separates two classes, and there are {len(classes)}. Try y == one_class.")
    if len(classes) == 1 and classes[0] not in (0, -1):  # A truth table of all ones is the positive class.
        labels = labels + 1
    return np.asarray(2 * labels - 1, dtype=np.int8)
