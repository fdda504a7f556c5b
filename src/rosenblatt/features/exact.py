"""`ExactColumn`: a column's features for a proof, with the values exactly as they were typed."""

from __future__ import annotations

from bisect import bisect
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cache, cached_property
from itertools import accumulate
from typing import TYPE_CHECKING, Self

import numpy as np

from rosenblatt.base.arrays import Array, Matrix
from rosenblatt.base.lazy import pl, sparse
from rosenblatt.base.values import Notation
from rosenblatt.features.cells import exact_quantities, quantities, refuse_infinite

if TYPE_CHECKING:
    from rosenblatt.read.table import Batch

GAP = "(missing)"  # the name of the level that a category's missing values form
# A decimal of up to 15 digits is the shortest one that its float prints as.
SHORT_DECIMAL = r"^\s*[-+]?[0-9.,]{1,15}\s*$"
ExactRow = dict[int, Fraction | int]  # the value of each feature, by index


@dataclass(frozen=True)
class ExactColumn:
    """Floats serve the search. A row is made exact only when a proof asks for it."""

    kind: str
    features: list[str]
    floats: Matrix  # NaN where a number is missing
    row: Callable[[int], ExactRow]
    levels: list[str] = field(default_factory=list)  # a category's values, or a text's terms
    typed: Callable[[], pl.Series] | None = None  # the cells of a number, date or time

    @classmethod
    def of_quantities(cls, feature: str, name: str, notation: Notation, batches: Sequence[Batch]) -> Self:
        """The one feature of a column of numbers, dates or times."""
        exact = [exact_quantities(batch, name, notation) for batch in batches]
        parts = [quantities(batch, name, notation) for batch in batches]
        for values, batch in zip(parts, batches, strict=True):
            refuse_infinite(values, batch, name)
        floats, starts = np.concatenate(parts), list(accumulate(map(len, batches), initial=0))

        @cache
        def typed() -> pl.Series:
            return pl.concat([batch.cells[name].cast(pl.String) for batch in batches])

        @cache
        def is_short() -> Array:
            return typed().str.contains(SHORT_DECIMAL).fill_null(False).to_numpy()

        def row(i: int) -> ExactRow:
            # A proof may need every row, and parsing a cell is ten times as slow as printing its float.
            if notation.kind == "number" and is_short()[i]:
                value = floats.item(i)
                return {0: int(value) if value.is_integer() else Fraction(repr(value))}
            part = bisect(starts, i) - 1
            return {0: exact[part](int(i) - starts[part])}

        return cls(notation.kind, [feature], floats[:, None], row, typed=typed)

    @classmethod
    def of_indicators(
        cls, kind: str, feature_name: Callable[[str], str], rows: Array, keys: pl.Series, height: int
    ) -> Self:
        """A feature for each distinct key, which is 1 in the rows that have it."""
        levels = keys.unique().sort().to_list()
        indices = keys.rank("dense").to_numpy().astype(np.int64) - 1
        ones = sparse.csr_array((np.ones(len(rows)), (rows, indices)), shape=(height, len(levels)))

        def row(i: int) -> ExactRow:
            return dict.fromkeys(ones.indices[ones.indptr[i] : ones.indptr[i + 1]].tolist(), 1)

        return cls(kind, list(map(feature_name, levels)), ones, row, levels)

    @cached_property
    def as_printed(self) -> bool:
        """Whether each exact value is the shortest decimal of its float."""
        if self.typed is None:
            return self.kind in ("category", "text")
        known = self.typed().filter(~np.isnan(self.floats[:, 0]))
        return self.kind == "number" and known.str.contains(SHORT_DECIMAL).all()

    def is_constant(self) -> bool:
        if not isinstance(self.floats, np.ndarray):
            return bool(self.floats.nnz == np.prod(self.floats.shape))
        known = np.flatnonzero(~np.isnan(self.floats))
        if not len(known):
            return True
        first = self.row(int(known[0]))
        return np.ptp(self.floats[known]) == 0 and all(self.row(i) == first for i in known.tolist())

    def cell(self, row: int) -> str:
        """A number, date or time as it was typed."""
        assert self.typed
        return str(self.typed()[int(row)])

    def by_value(self, rows: Array) -> dict[Fraction | int, list[int]]:
        """Positions in `rows`, grouped by their exact value. Each spelling is read only once."""
        assert self.typed
        cells = pl.DataFrame({"cell": self.typed()[rows], "float": self.floats[rows, 0]}).with_row_index()
        groups = defaultdict[Fraction | int, list[int]](list)
        for same in cells.group_by("cell", "float", maintain_order=True).agg("index")["index"].to_list():
            groups[self.row(int(rows[same[0]]))[0]] += same
        return groups
