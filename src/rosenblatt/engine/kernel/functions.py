"""Kernel functions, which measure how alike two rows are. They are computed a block of pairs at a time."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from rosenblatt.base.arrays import Array, Matrix, dense, not_finite
from rosenblatt.base.checks import NUMBER, POSITIVE, one_of, whole_number
from rosenblatt.base.errors import InputError
from rosenblatt.engine.blas import STRIP, row_slices

KERNELS = ("linear", "poly", "rbf", "exponential")
MAX_DEGREE = 100
# An RBF value in float32 is accurate to about 0.1% while gamma |x|² is below this.
# A square root magnifies errors near 0, so the exponential kernel's bound, on gamma² |x|², is lower.
MAX_FLOAT32_EXPONENT, MAX_FLOAT32_SQUARED_EXPONENT = 1e4, 400
# Exponents are clipped here to avoid subnormal numbers, on which arithmetic is slow.
MIN_FLOAT32_EXPONENT = -40
ROWS_FOR_MEAN_DISTANCE = 256


@dataclass(frozen=True)
class BlockSizes:
    """How much is worked on at once. These change the speed and the memory, but not the result."""

    cells: int = 2**21  # in a block of rows
    rows: int = 4096  # scored at once
    strip: int = STRIP  # rows for each thread
    dense_width: int = 1024  # sparse rows up to this wide multiply faster as dense blocks

    def block_rows(self, X: Matrix) -> int:
        """How many rows make a block that is small in memory and quick to multiply."""
        width = X.shape[1] if isinstance(X, np.ndarray) else X.nnz // max(1, X.shape[0])
        return int(np.clip(self.cells // max(1, width), 1, 1024))


DEFAULT_SIZES = BlockSizes()


@dataclass(frozen=True)
class Kernel:
    """x·y + coef0, (gamma x·y + coef0)^degree, exp(−gamma |x − y|²), or exp(−gamma |x − y|)."""

    name: str
    degree: int
    gamma: float
    coef0: float
    sizes: BlockSizes = DEFAULT_SIZES
    approximate: bool = False  # whether values of distances may be float32, which is several times faster

    def __post_init__(self) -> None:
        one_of(*KERNELS).check(kernel=self.name)
        whole_number(1, MAX_DEGREE).check(degree=self.degree)
        POSITIVE.check(gamma=self.gamma)
        NUMBER.check(coef0=self.coef0)

    def against(self, others: Matrix) -> Callable[[Matrix], Array]:
        """A function from rows to their kernel values, as rows × others.

        Unless `approximate` is set, the values are always float64, since a power soon leaves float32's range.
        """
        if others.shape[1] <= self.sizes.dense_width:
            others = dense(others)
        if self.name in ("rbf", "exponential"):
            return self._radial_against(others)

        def values(rows: Matrix) -> Array:
            base = self._dots(rows, others).astype(np.float64, copy=False)
            if self.name == "poly" and self.gamma != 1:
                base *= self.gamma
            base += self.coef0
            return _power(base, self.degree) if self.name == "poly" else base

        return values

    def summed(self, others: Matrix, weights: Array) -> Callable[[Matrix], Array]:
        """A function from rows to Σ weight · K(row, other), as rows × neurons."""
        if self.name == "linear" or (self.name == "poly" and self.degree == 1):
            # The kernel is linear, so the weighted rows can be summed first.
            plane = (weights.T @ others.astype(np.float64, copy=False)).T
            plane = plane * (self.gamma if self.name == "poly" else 1)
            bias = self.coef0 * weights.sum(axis=0)
            return lambda rows: np.asarray(rows.astype(np.float64, copy=False) @ plane + bias)
        values = self.against(others)

        def weighted_sum(rows: Matrix) -> Array:
            gram = values(rows)
            return np.asarray(gram @ weights.astype(gram.dtype, copy=False))

        return weighted_sum

    def _dots(self, rows: Matrix, others: Matrix) -> Array:
        narrow = others.shape[1] <= self.sizes.dense_width
        return dense((dense(rows) if narrow else rows) @ others.T)

    def _radial_against(self, others: Matrix) -> Callable[[Matrix], Array]:
        is_rbf = self.name == "rbf"
        rate = self.gamma if is_rbf else self.gamma * self.gamma
        bound = MAX_FLOAT32_EXPONENT if is_rbf else MAX_FLOAT32_SQUARED_EXPONENT
        squares = self.squared_distances(others, rate, bound if self.approximate else 0)

        def values(rows: Matrix) -> Array:
            exponents = squares(rows)
            if not is_rbf:
                np.sqrt(exponents, out=exponents)
            np.negative(exponents, out=exponents)
            if exponents.dtype == np.float32:
                np.maximum(exponents, MIN_FLOAT32_EXPONENT, out=exponents)
            return np.asarray(np.exp(exponents, out=exponents))

        return values

    def squared_distances(
        self, others: Matrix, rate: float = 1, bound: float = 0
    ) -> Callable[[Matrix], Array]:
        """A function from rows to rate · |row − other|², in float32 if the others are within `bound`."""
        # |x|² − 2 x·y + |y|² loses precision far from the origin, so move the origin to one of the rows.
        origin = others[0].astype(np.float64) if isinstance(others, np.ndarray) else None

        def moved(rows: Matrix) -> Matrix:
            return rows.astype(np.float64) if origin is None else dense(rows) - origin

        others = moved(others)
        lengths, extended = _squared_lengths(others), None
        if origin is not None and rate * lengths.max() < bound:
            # With two more columns, one product gives the whole sum.
            extended = rate * np.column_stack([-2 * others, lengths, np.ones(len(lengths))])
            extended = extended.astype(np.float32)

        def values(rows: Matrix) -> Array:
            rows = moved(rows)
            if extended is not None:
                rows = np.column_stack([rows, np.ones(len(rows)), _squared_lengths(rows)])
                squares = rows.astype(np.float32) @ extended.T
            else:
                squares = self._dots(-2 * rows, others)
                squares += lengths
                squares += _squared_lengths(rows)[:, None]
                squares *= rate
            return np.asarray(np.maximum(squares, 0, out=squares))

        return values


def kernel_for(
    X: Matrix,
    name: str,
    degree: int,
    gamma: float | str,
    coef0: float,
    sizes: BlockSizes,
    gamma_factor: float = 1,
) -> Kernel:
    """The kernel for these rows, which must be finite.

    "scale" is gamma_factor / (features · variance), or for the exponential kernel, / the mean distance.
    """
    one_of(*KERNELS).check(kernel=name)
    (one_of("scale") | POSITIVE).check(gamma=gamma)
    blocks = row_slices(X.shape[0], sizes.block_rows(X))
    for block in blocks:
        finite = finite_rows(X[block])
        if not finite.all():
            raise not_finite(X, block.start + int(finite.argmin()))
    if not isinstance(gamma, str):
        return Kernel(name, degree, gamma, coef0, sizes)
    with np.errstate(over="ignore", invalid="ignore"):
        spread = _mean_distance(X, sizes) if name == "exponential" else X.shape[1] * _variance(X, blocks)
    scale = gamma_factor / spread if spread else 1.0
    if not 0 < scale < np.inf:
        raise InputError("The values of X are too large or too small for gamma='scale'. Rescale the data.")
    return Kernel(name, degree, scale, coef0, sizes)


def finite_rows(X: Matrix) -> Array:
    if isinstance(X, np.ndarray):
        return np.asarray(np.isfinite(X).all(axis=1))
    bad_values_so_far = np.append(0, np.cumsum(~np.isfinite(X.data)))
    return np.asarray(np.diff(bad_values_so_far[X.indptr]) == 0)


def _mean_distance(X: Matrix, sizes: BlockSizes) -> float:
    """Between the rows of a fixed sample. It is rounded, since the last digits depend on BLAS's threads."""
    rows = X[np.random.default_rng(0).permutation(X.shape[0])[:ROWS_FOR_MEAN_DISTANCE]]
    rows = dense(rows) if X.shape[1] <= sizes.dense_width else rows
    squares = Kernel("exponential", 1, 1, 0, sizes).squared_distances(rows)(rows)
    return float(f"{np.sqrt(squares).mean():.3g}")


def _variance(X: Matrix, blocks: list[slice]) -> float:
    cells = X.shape[0] * X.shape[1]
    mean = sum(X[block].astype(np.float64).sum() for block in blocks) / cells
    squares, unstored = 0.0, cells
    for block in blocks:
        rows = X[block].astype(np.float64)
        if not isinstance(rows, np.ndarray):
            rows.sum_duplicates()
            rows = rows.data
        squares += np.square(rows - mean).sum()
        unstored -= rows.size
    return float((squares + unstored * mean**2) / cells)


def _squared_lengths(X: Matrix) -> Array:
    if isinstance(X, np.ndarray):
        return np.asarray(np.einsum("ij,ij->i", X, X))
    return np.asarray(X.multiply(X).sum(axis=1)).ravel()


def _power(base: Array, degree: int) -> Array:
    """base ** degree by repeated squaring, which is many times faster. It may overwrite `base`."""
    result = base if int(degree).bit_count() == 1 else base.copy()
    for bit in f"{degree:b}"[1:]:
        result *= result
        if bit == "1":
            result *= base
    return result
