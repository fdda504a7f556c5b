"""The `index:value` pairs of a libsvm file, which count as one column with a feature for each index."""

from __future__ import annotations

import math
import reprlib
from collections.abc import Iterator, Mapping
from fractions import Fraction
from typing import TYPE_CHECKING, Annotated, Any, ClassVar, Self

import msgspec
import numpy as np
from msgspec.structs import replace

from rosenblatt.base.arrays import Array
from rosenblatt.base.errors import InputError
from rosenblatt.base.hashing import row_hashes
from rosenblatt.base.lazy import pl, sparse
from rosenblatt.base.limits import HIGHEST_FEATURE_INDEX
from rosenblatt.base.text import count, quoted
from rosenblatt.base.values import HUGE_EXPONENT, LONGEST_NUMBER, TOO_LONG, Notation
from rosenblatt.features.columns.base import (
    CONSTANT,
    LARGEST_FEATURE,
    CellEncoder,
    Column,
    Entries,
    Positive,
    RowFeatures,
    Transform,
    one_hot,
    require_distinct,
)
from rosenblatt.features.exact import ExactColumn, ExactRow
from rosenblatt.features.row_cells import RowMarks, as_cell

if TYPE_CHECKING:
    from rosenblatt.features.drift import Drift
    from rosenblatt.features.sample import Sample, TrainingRows
    from rosenblatt.features.term_counts import TokenizedTexts
    from rosenblatt.read.table import Batch

LIBSVM_SCHEMA = {"features": Notation("libsvm")}
Index = Annotated[int, msgspec.Meta(ge=0, le=HIGHEST_FEATURE_INDEX)]


class Libsvm(Column, tag="libsvm", frozen=True):
    """Scaled libsvm features. Only the indices that training saw take up room."""

    indices: Annotated[list[Index], msgspec.Meta(min_length=1)]
    centers: list[float]  # all 0 unless the file is dense, since centring fills in the zeros
    scales: list[Positive]

    description: ClassVar[str] = "Scaled"

    def __post_init__(self) -> None:
        require_distinct(self.indices, self.centers, self.scales)

    @classmethod
    def fit(cls, name: str, notation: Notation, training: TrainingRows) -> Self | str:
        indices, sizes, means, mean_squares, density = _moments(training)
        if not len(indices):
            return CONSTANT
        if density < 0.5:
            return cls(name, indices.tolist(), [0.0] * len(indices), sizes.tolist())
        deviations = np.sqrt((mean_squares - means**2).clip(0))
        scales = np.where(deviations > 1e-7, deviations, 1) * sizes
        return cls(name, indices.tolist(), (means * sizes).tolist(), scales.tolist())

    def grow(self, notation: Notation, training: TrainingRows, rows_before: int) -> Self:
        """A new feature is not centred: it was 0 in the earlier rows, and must add nothing to them."""
        indices, sizes, *_ = _moments(training)
        is_new = np.isin(indices, self.indices, invert=True)
        return replace(
            self,
            indices=self.indices + indices[is_new].tolist(),
            centers=self.centers + [0.0] * int(is_new.sum()),
            scales=self.scales + sizes[is_new].tolist(),
        )

    def extended(self, added: dict[Any, float]) -> Self:
        indices, scales = [*self.indices, *(index for index, _ in added)], [*self.scales, *added.values()]
        return replace(self, indices=indices, centers=self.centers + [0.0] * len(added), scales=scales)

    def transformer(self, notation: Notation, tokenized: TokenizedTexts | None) -> Transform:
        return self._transform

    def _transform(self, batch: Batch, source: str, drift: Drift) -> list[Entries]:
        (centers, scales), matrix = self.units(), batch.matrix
        written = pl.Series(matrix.indices.astype(np.int64, copy=False))
        known, indices = one_hot(written, pl.Series(self.indices))
        rows = np.repeat(np.arange(len(batch)), np.diff(matrix.indptr))
        drift.filled += len(batch)
        drift.known += len(batch)
        if len(known) < len(written):
            unseen = np.delete(np.arange(len(written)), known)
            unseen = unseen[matrix.data[unseen] != 0]
            drift.unknown.add(batch, rows[unseen], written[unseen])
            drift.known -= len(np.setdiff1d(rows[unseen], rows[known]))
        rows, values = rows[known], matrix.data[known]
        if centers.any():
            full = np.zeros((len(batch), len(centers)))
            full[rows, indices] = values
            rows, indices = (grid.ravel() for grid in np.indices(full.shape))
            values = (full - centers).ravel()
        return [Entries(rows, indices, (values / scales[indices]).clip(-LARGEST_FEATURE, LARGEST_FEATURE))]

    def renumbered(self, batches: Iterator[Batch]) -> Iterator[Batch]:
        """Some programs number the features from 0 and others from 1. Follow the training file."""
        known, shift = np.array(self.indices), None
        step = 1 if known.min() > 0 else -1
        mismatch = f"its features are numbered from {int(step < 0)}, and the model's from {int(step > 0)}"
        for batch in batches:
            indices = batch.matrix.indices
            starts_differently = len(indices) > 0 and (indices.min() == 0) == (step == 1)
            is_off_by_one = starts_differently and (
                2 * np.isin(indices + step, known, invert=True).sum()
                < np.isin(indices, known, invert=True).sum()
            )
            if shift is None and len(batch):
                shift = step if is_off_by_one else 0
                if shift:
                    batch.origin.notes.append(f"Renumbered the file: {mismatch}.")
            # A pipe's batch may be one line, which proves nothing by lacking the feature 0.
            elif is_off_by_one and not shift and (step == 1 or not batch.origin.is_paused):
                raise batch.origin.error(f"{mismatch}. Write both files in the same way.")
            indices += shift or 0
            yield batch

    @classmethod
    def hashes(cls, batch: Batch, name: str, notation: Notation) -> Array:
        return row_hashes(batch.matrix)

    @classmethod
    def exact(cls, name: str, notation: Notation, rows: Sample) -> ExactColumn:
        whole = sparse.vstack([batch.matrix for batch in rows.batches], format="csr")
        indices, positions = np.unique(whole.indices, return_inverse=True)
        if not len(indices):
            raise rows.batches[0].origin.error("no row has a feature.")
        X = sparse.csr_array((whole.data, positions, whole.indptr), shape=(whole.shape[0], len(indices)))
        typed = pl.concat([_typed_pairs(batch) for batch in rows.batches])

        def row(i: int) -> ExactRow:
            pairs = (pair.split(":") for pair in typed[i].split())
            return {int(np.searchsorted(indices, int(index))): Fraction(value) for index, value in pairs}

        return ExactColumn("number", [f"feature {index}" for index in indices], X, row)

    def features(self) -> list[str]:
        return [f"feature {index}" for index in self.indices]

    def groups(self) -> dict[str, int]:
        return dict.fromkeys(self.features(), 1)

    def units(self) -> tuple[Array, Array]:
        return np.array(self.centers), np.array(self.scales)

    def drift_warnings(self, drift: Drift, new_table: bool) -> list[str]:
        if not drift.unknown.total:
            return []
        cells = count(drift.unknown.total, "cell")
        return [f"{cells} of features that the model never saw counted for nothing ({drift.unknown})"]

    def why_unusable(self, drift: Drift) -> str:
        return f"no feature of {quoted([self.name])} is one that the model knows"


def _moments(training: TrainingRows) -> tuple[Array, Array, Array, Array, float]:
    """The indices that occur; each one's largest size, mean and mean square; and the share of nonzeros.

    The means are in units of the largest size, so that no sum overflows.
    """
    summaries, rows, entries = [], 0, 0
    value, ratio = pl.col("value"), pl.col("size") / pl.col("size").max()
    for batch in training.batches():
        pairs = pl.DataFrame({"index": batch.matrix.indices.astype(np.int64), "value": batch.matrix.data})
        pairs = pairs.filter(value != 0)
        rows, entries = rows + len(batch), entries + len(pairs)
        summaries.append(pairs.select("index", size=value.abs(), total=value.sign(), square=1.0))
        sums = pl.max("size"), (pl.col("total") * ratio).sum(), (pl.col("square") * ratio**2).sum()
        summaries = [pl.concat(summaries).group_by("index").agg(*sums)]
    indices, sizes, totals, squares = (column.to_numpy() for column in summaries[0].sort("index"))
    return indices, sizes, totals / rows, squares / rows, entries / max(1, rows * len(indices))


def _typed_pairs(batch: Batch) -> pl.Series:
    pairs = batch.cells["pairs"]
    longest = pairs.str.extract_all(r"\S{100,}").list.eval(pl.element().str.len_bytes()).list.max()
    too_long = pairs.str.contains(f":[-+0-9.]*{HUGE_EXPONENT}") | (longest.fill_null(0) > LONGEST_NUMBER)
    if too_long.any():
        raise batch.origin.error(f"a number {TOO_LONG}", int(batch.lines[too_long.arg_true()[0]]))
    return pairs


class LibsvmCell(CellEncoder):
    """The one-row form of `Libsvm`, whose cell is the whole row: {index: value}."""

    def __init__(self, column: Mapping[str, Any], notation: Notation) -> None:
        super().__init__(column, notation)
        # Each index has its feature's position, center and scale.
        described = zip(range(len(column["indices"])), column["centers"], column["scales"], strict=True)
        self.known = dict(zip(column["indices"], described, strict=True))
        self.zeros = {j: _scaled(0.0, center, scale) for j, center, scale in self.known.values() if center}

    def add(self, value: Any, features: RowFeatures, marks: RowMarks) -> None:
        features.update(self.zeros)
        for key, cell in value.items():
            try:
                index, amount = int(str(key)), float(as_cell(cell))
            except (TypeError, ValueError, OverflowError):
                index, amount = -1, math.nan
            if index < 0 or not math.isfinite(amount):
                given = reprlib.repr({key: cell})
                raise InputError(f"A libsvm model takes {{index: finite number}}, not {given}.")
            if index in self.known:
                position, center, scale = self.known[index]
                features[position] = _scaled(amount, center, scale)
            elif amount:
                self.warn("a feature that the model never saw counted for nothing")

    def new_keys(self, value: Any) -> list[Any]:
        """Each new index, with the size that scales it."""
        return [(index, abs(amount)) for index, amount in value.items() if amount and index not in self.known]

    def add_key(self, key: Any, index: int, rows: int) -> float:
        written, scale = key
        self.known[written] = index, 0.0, scale
        return float(scale)


def _scaled(amount: float, center: float, scale: float) -> float:
    return float(max(-LARGEST_FEATURE, min((amount - center) / scale, LARGEST_FEATURE)))
