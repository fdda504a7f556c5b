"""Bring columns to a size near 1, since a sigmoid far from 0 is flat and learns nothing."""

from dataclasses import dataclass

import numpy as np

from rosenblatt.base.arrays import Array, Matrix, dense, require_finite
from rosenblatt.base.linear import Linear
from rosenblatt.engine.blas import row_slices

BLOCK = 1_000_000  # values at a time, which bounds both memory and the wait after Ctrl-C
DENSE_IS_FASTER = 0.05  # from this share of non-zero values
SMALLEST = 1e-280  # a column of smaller values would need weights that overflow


def blocks(X: Matrix, width: int = 1) -> list[slice]:
    """Runs of rows, each small enough to work on with `width` more values a row."""
    return row_slices(X.shape[0], max(1, BLOCK // (X.size // X.shape[0] + width)))


@dataclass(frozen=True)
class Scaled:
    """A standardised matrix: (x − center) / scale, as float32, for the columns in use."""

    X: Matrix
    used: Array  # whether each of the original columns is here
    center: Array
    scale: Array
    row_length: float  # the mean count of non-zero values in a row

    @classmethod
    def of(cls, X: Matrix) -> "Scaled":
        """Standardise the columns that are at least half full. The others keep their zeros."""
        rows, parts = X.shape[0], blocks(X)
        peak, filled = np.zeros(X.shape[1]), np.zeros(X.shape[1])
        for part in parts:
            peak = np.maximum(peak, dense(abs(X[part]).max(axis=0)).ravel())
            filled += _column_sums(X[part] != 0)
        if not np.isfinite(peak).all():
            require_finite(X if isinstance(X, np.ndarray) else X @ np.zeros((X.shape[1], 1)), X)
        used = peak > SMALLEST
        used[0] |= not used.any()
        peak, filled = np.maximum(peak[used], SMALLEST), filled[used]

        def shifted(part: slice, center: Array, scale: Array | float) -> Matrix:
            # Dividing by the peak first keeps sums and squares from overflowing.
            return _shifted(X[part] if used.all() else X[part][:, used], peak, center, scale)

        full = filled >= rows / 2
        center = full * sum(_column_sums(shifted(part, 0 * peak, 1.0)) for part in parts) / rows
        squares = sum(_column_sums(shifted(part, center, 1.0) ** 2) for part in parts)
        # Counting a rare column's zeros would blow its few values up.
        scale = np.sqrt(squares / np.where(full, rows, np.maximum(filled, 1)))
        scale[scale < 1e-12] = 1.0  # a constant, but for rounding
        pieces = [shifted(part, center, scale).astype(np.float32) for part in parts]
        row_length = float(np.where(full, rows, filled).sum() / rows)
        if isinstance(X, np.ndarray) or row_length >= DENSE_IS_FASTER * len(peak):
            scaled = np.ascontiguousarray(np.vstack([dense(piece) for piece in pieces]))
        else:
            import scipy.sparse  # slow to load

            scaled = scipy.sparse.vstack(pieces, format="csr")
        return cls(scaled, used, center * peak, scale * peak, row_length)

    def for_raw_values(self, layer: Linear) -> Linear:
        raw = layer.for_raw_values(self.center, self.scale)
        weights = np.zeros((len(raw.biases), len(self.used)))
        weights[:, self.used] = raw.weights
        return Linear(weights, raw.biases)


def _column_sums(X: Matrix) -> Array:
    return np.asarray(X.sum(axis=0)).ravel()


def _shifted(X: Matrix, peak: Array, center: Array, scale: Array | float) -> Matrix:
    """(X / peak − center) / scale, which stays sparse where the center is 0."""
    if isinstance(X, np.ndarray):
        return (X / peak - center) / scale
    import scipy.sparse

    ones = scipy.sparse.csr_array(np.ones((X.shape[0], 1)))
    moved = scipy.sparse.csr_array(X).multiply(1 / peak) - ones @ scipy.sparse.csr_array(center[None])
    return moved.multiply(np.ones_like(peak) / scale).tocsr()
