"""Dask arrays and data frames as checked partitions of rows, held by the workers."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import dask.array
import dask.base
import numpy as np
import scipy.sparse
from dask.delayed import delayed as _delayed
from sklearn.utils import check_array

from rosenblatt.base.arrays import Array, Matrix, require_finite_rows, require_well_formed
from rosenblatt.base.errors import InputError
from rosenblatt.base.label_encoding import class_numbers, number_labels
from rosenblatt.distributed.pairing import Lazy, is_frame, paired_chunks, without_rows

Part = tuple[Matrix, Array]  # rows as the loop reads them, and their class numbers

# Dask's own signatures are untyped.
delayed: Any = _delayed
compute: Any = dask.base.compute
persist: Any = dask.base.persist


@dataclass(frozen=True)
class Partitions:
    """Validated rows and labels on the workers, and what the client knows about them."""

    parts: Sequence[Lazy]  # each gives a Part with at least one row
    indices: Sequence[int]  # their numbers in X, where empty partitions count too
    classes: Array
    counts: Array  # partitions × classes
    header: Any  # X without its rows
    dtype: Any

    def require_finite(self) -> None:
        """Raise an error that names the partition and row of any NaN. This costs as much as a round."""
        compute(*map(delayed(_check_values), self.parts, self.indices))


def partitions_of(X: Any, y: Any) -> Partitions:
    """Pair row i of X with label i of y, however each is chunked, and keep the pairs on the workers."""
    header, dtype = _describe(X)
    x_chunks, y_chunks = paired_chunks(X, y)
    blocks, labels = persist(
        [delayed(_matrix)(row, dtype, index) for index, row in enumerate(x_chunks)],
        [delayed(_vector)(chunk) for chunk in y_chunks],
    )
    x_sizes, summaries = compute(
        list(map(delayed(_rows), blocks)), list(map(delayed(_size_and_classes), labels))
    )
    y_sizes, found = zip(*summaries, strict=True)
    if sum(x_sizes) != sum(y_sizes):
        raise InputError(f"X has {sum(x_sizes)} rows, but y has {sum(y_sizes)} labels.")
    if not sum(x_sizes):
        raise InputError("X has no rows.")
    classes = _distinct(np.concatenate([some for some in found if len(some)]))

    parts, y_spans = [], _spans(y_sizes)
    for block, (start, stop) in zip(blocks, _spans(x_sizes), strict=True):
        # These are the pieces of y that cover this block of rows.
        pieces = [
            chunk if start <= first and last <= stop else chunk[max(start - first, 0) : stop - first]
            for chunk, (first, last) in zip(labels, y_spans, strict=True)
            if max(start, first) < min(stop, last)
        ]
        if pieces:
            parts.append(delayed(_part)(block, pieces, classes))
    parts = persist(*parts)
    counts = compute(*(delayed(_count)(part, len(classes)) for part in parts))
    return Partitions(parts, np.flatnonzero(x_sizes).tolist(), classes, np.array(counts), header, dtype)


def concatenate(blocks: Sequence[Matrix], axis: int) -> Matrix:
    if len(blocks) == 1:
        return blocks[0]
    if any(scipy.sparse.issparse(block) for block in blocks):
        stack = scipy.sparse.hstack if axis else scipy.sparse.vstack
        return stack([scipy.sparse.csr_matrix(block) for block in blocks], format="csr")
    return np.concatenate(blocks, axis)


def _describe(X: Any) -> tuple[Any, Any]:
    """Validate X. Returns X without its rows, and the dtype to train in."""
    if not (is_frame(X) or isinstance(X, dask.array.Array)):
        raise InputError(f"X must be a Dask array or data frame, not {type(X).__name__}. Use estimator.fit.")
    if X.ndim != 2 or not X.shape[1] > 0:
        raise InputError("X must have two dimensions, and a known number of columns that is at least 1.")
    dtypes = (
        {f"The column {name!r}": dtype for name, dtype in X.dtypes.items()} if is_frame(X) else {"X": X.dtype}
    )
    for name, dtype in dtypes.items():
        if dtype.kind not in "biuf":
            raise InputError(f"{name} holds {dtype}, not numbers. Encode it first.")
    header = without_rows(X) if is_frame(X) else np.empty((0, X.shape[1]))
    return header, np.float32 if all(dtype == np.float32 for dtype in dtypes.values()) else np.float64


def _spans(sizes: Sequence[int]) -> list[tuple[int, int]]:
    return list(pairwise(np.cumsum([0, *sizes]).tolist()))


# These run on the workers.


def _matrix(chunks: list[Any], dtype: Any, index: int) -> Matrix:
    try:
        for chunk in chunks:
            require_well_formed(chunk)
        return check_array(
            concatenate(chunks, axis=1),
            "csr",
            dtype=dtype,
            order="C",
            ensure_all_finite=False,
            ensure_min_samples=0,
        )
    except ValueError as error:
        raise InputError(f"In partition {index}: {error}") from None


def _check_values(part: Part, index: int) -> None:
    try:
        require_finite_rows(part[0])
    except InputError as error:
        raise InputError(f"In partition {index}: {error}") from None


def _rows(X: Matrix) -> int:
    return int(X.shape[0])


def _size_and_classes(y: Array) -> tuple[int, Array]:
    return len(y), _distinct(y)


def _vector(chunk: Any) -> Array:
    return np.asarray(chunk).ravel()


def _distinct(y: Array) -> Array:
    return number_labels(y)[0] if len(y) else y


def _part(X: Matrix, pieces: list[Array], classes: Array) -> Part:
    return X, np.concatenate([class_numbers(piece, classes) for piece in pieces])


def _count(part: Part, classes: int) -> Array:
    return np.bincount(part[1], minlength=classes)
