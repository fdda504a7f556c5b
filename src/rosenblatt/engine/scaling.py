"""Standardising a network's inputs, since a sigmoid far from 0 is flat and learns nothing."""

from dataclasses import dataclass

import numpy as np

from rosenblatt.base.arrays import Array, Matrix, dense, require_finite
from rosenblatt.base.linear import Linear
from rosenblatt.engine.blas import row_slices

BLOCK = 1_000_000  # values at a time, which bounds both memory and the wait after Ctrl-C
DENSE_IS_FASTER = 0.05  # from this share of non-zero values
SMALLEST = 1e-280  # a column of smaller values would need weights that overflow


def blocks(X: Matrix, width: int = 1) -> list[slice]:
    """Slices of rows that have about `BLOCK` values each, counting `width` extra values per row."""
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
        max_abs, nonzeros = np.zeros(X.shape[1]), np.zeros(X.shape[1])
        for part in parts:
            max_abs = np.maximum(max_abs, dense(abs(X[part]).max(axis=0)).ravel())
            nonzeros += _column_sums(X[part] != 0)
        if not np.isfinite(max_abs).all():
            # Multiplying by zero keeps only NaN and infinity, as one dense value for each sparse row.
            values = X if isinstance(X, np.ndarray) else X @ np.zeros((X.shape[1], 1))
            require_finite(values, X)
        used = max_abs > SMALLEST
        if not used.any():
            used[0] = True  # The network needs at least one input.
        max_abs, nonzeros = np.maximum(max_abs[used], SMALLEST), nonzeros[used]

        def shifted(part: slice, center: Array, scale: Array | float) -> Matrix:
            # Dividing by the largest value first keeps sums and squares from overflowing.
            return _shifted(X[part] if used.all() else X[part][:, used], max_abs, center, scale)

        full = nonzeros >= rows / 2
        center = full * sum(_column_sums(shifted(part, np.zeros_like(max_abs), 1.0)) for part in parts) / rows
        squares = sum(_column_sums(shifted(part, center, 1.0) ** 2) for part in parts)
        # A sparse column's scale ignores its zeros, which would make its few values huge.
        scale = np.sqrt(squares / np.where(full, rows, np.maximum(nonzeros, 1)))
        scale[scale < 1e-12] = 1.0  # These columns are constant, apart from rounding.
        pieces = [shifted(part, center, scale).astype(np.float32) for part in parts]
        row_length = float(np.where(full, rows, nonzeros).sum() / rows)
        if isinstance(X, np.ndarray) or row_length >= DENSE_IS_FASTER * len(max_abs):
            scaled = np.ascontiguousarray(np.vstack([dense(piece) for piece in pieces]))
        else:
            import scipy.sparse  # slow to load

            scaled = scipy.sparse.vstack(pieces, format="csr")
        return cls(scaled, used, center * max_abs, scale * max_abs, row_length)

    def for_raw_values(self, layer: Linear) -> Linear:
        raw = layer.for_raw_values(self.center, self.scale)
        weights = np.zeros((len(raw.biases), len(self.used)))
        weights[:, self.used] = raw.weights
        return Linear(weights, raw.biases)


def _column_sums(X: Matrix) -> Array:
    return np.asarray(X.sum(axis=0)).ravel()


def _shifted(X: Matrix, max_abs: Array, center: Array, scale: Array | float) -> Matrix:
    """(X / max_abs − center) / scale, which stays sparse where the center is 0."""
    if isinstance(X, np.ndarray):
        return (X / max_abs - center) / scale
    import scipy.sparse

    ones = scipy.sparse.csr_array(np.ones((X.shape[0], 1)))
    moved = scipy.sparse.csr_array(X).multiply(1 / max_abs) - ones @ scipy.sparse.csr_array(center[None])
    return moved.multiply(np.ones_like(max_abs) / scale).tocsr()
