"""From a table's cells to a matrix of features."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from typing import Self

import numpy as np

from rosenblatt.engine.values import Array, Matrix
from rosenblatt.tables.columns import Category, Column, FreeText, Indexed, Number
from rosenblatt.tables.kinds import Sample, learn_column, learn_indexed
from rosenblatt.tables.table import Batch, Origin, Table
from rosenblatt.text import count, listing, quoted

ALWAYS_DENSE = 32
OTHER_WORDS = "…"
BIAS = "(bias)"
DESCRIPTIONS = {
    "number": "Numbers, standardised",
    "date": "Dates, as days",
    "category": "Categories, one-hot",
    "text": "Text, as terms",
    "libsvm": "Scaled",
}
Strays = defaultdict[str, Counter[str]]  # for each column, the cells that could not be read


@dataclass(frozen=True)
class Encoder:
    columns: list[Column]
    left_out: dict[str, str]  # the reason for each

    @classmethod
    def learn(cls, sample: Sample, names: Sequence[str], wanted: bool = False) -> Self:
        origin = sample.batches[0].origin
        if sample.batches[0].matrix is not None:
            return cls.of({"features": learn_indexed(batch.matrix for batch in sample.batches)}, origin)
        return cls.of({name: learn_column(sample, name, wanted) for name in names}, origin)

    @classmethod
    def of(cls, learnt: Mapping[str, Column | str], origin: Origin) -> Self:
        """From each column's encoding, or the reason for leaving it out."""
        columns = [column for column in learnt.values() if isinstance(column, Column)]
        encoder = cls(columns, {name: why for name, why in learnt.items() if isinstance(why, str)})
        if not columns:
            raise origin.error(f"no column is left to learn from. {encoder.describe()}")
        return encoder

    @cached_property
    def features(self) -> list[str]:
        """Their names, which all differ, even if a column is called "(bias)"."""
        names = {BIAS: None}
        for column in self.columns:
            for name in column.features():
                while name in names:
                    name += "*"
                names[name] = None
        return list(names)[1:]

    @cached_property
    def _starts(self) -> list[int]:
        return [0, *np.cumsum([len(column.features()) for column in self.columns]).tolist()]

    @cached_property
    def sparse(self) -> bool:
        """Whether most of a wide row would be zeros."""
        if self.reads_libsvm:
            return not self.units()[0].any()
        numbers = sum(not isinstance(column, FreeText) for column in self.columns)
        return self._starts[-1] > max(ALWAYS_DENSE, 4 * numbers)

    @property
    def reads_libsvm(self) -> bool:
        return isinstance(self.columns[0], Indexed)

    def units(self) -> tuple[Array, Array]:
        """Each feature's center and scale: its own value is center + scale · x."""
        centers, scales = zip(*(column.units() for column in self.columns), strict=True)
        return np.concatenate(centers), np.concatenate(scales)

    def describe(self) -> str:
        groups: dict[str, list[str]] = defaultdict(list)
        for column in self.columns:
            size = (
                f" ({len(column.features()):,})" if isinstance(column, Category | FreeText | Indexed) else ""
            )
            groups[DESCRIPTIONS[column.kind]].append(column.name + size)
        for name, why in self.left_out.items():
            groups[f"Left out as {why}"].append(name)
        return " ".join(
            f"{kind}: {listing(names, 8 if 'Left' in kind else 4)}." for kind, names in groups.items()
        )

    def numeric(self, sources: Sequence[str], table: Table) -> set[str]:
        """The columns that a reader may parse as plain numbers."""
        plain = table.origin.decimal == "."
        return {
            source
            for source, column in zip(sources, self.columns, strict=True)
            if plain and type(column) is Number
        }

    def encode(
        self,
        batch: Batch,
        sources: Sequence[str] | None = None,
        strays: Strays | None = None,
    ) -> Matrix:
        """`sources` are the batch's names for our columns, if they differ."""
        height, width = len(batch), self._starts[-1]
        # Columns are written whole, which is faster into the transpose.
        full = None if self.sparse else np.zeros((width, height), np.float32)
        entries = []
        for place, (column, start) in enumerate(zip(self.columns, self._starts, strict=False)):
            encoded = column.encode(batch, sources[place] if sources else column.name)
            if strays is not None and encoded.strays:
                strays[column.name].update(dict(encoded.strays.most_common(1000)))
                _forget_the_rarest(strays[column.name])
            if encoded.values is not None:
                if full is None:
                    entries.append((np.arange(height), np.full(height, start), encoded.values))
                else:
                    full[start] = encoded.values
                start += 1
            if encoded.rows is not None and encoded.places is not None:
                amounts = np.broadcast_to(encoded.amounts, len(encoded.rows))
                entries.append((encoded.rows, encoded.places + start, amounts))
        if full is not None:
            for rows, places, amounts in entries:
                full[places, rows] = amounts
            return np.ascontiguousarray(full.T)
        import scipy.sparse

        rows, places, amounts = map(np.concatenate, zip(*entries, strict=True))
        where = (rows.astype(np.int32), places.astype(np.int32))
        return scipy.sparse.csr_array((amounts.astype(np.float32), where), shape=(height, width))


def stack(parts: Iterable[Matrix], rows: int | None = None) -> Matrix:
    """One matrix. If its `rows` are known, dense parts are copied in as they come, and never all held."""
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
    whole, start = np.empty((rows, first.shape[1]), first.dtype), 0
    for part in chain([first], parts):
        whole[start : start + len(part)] = part
        start += len(part)
    return whole


def _forget_the_rarest(words: Counter[str]) -> None:
    """Keeps the total, but not every word, since there is no end to them in a long file."""
    if len(words) > 2000:
        for word, times in words.most_common()[1000:]:
            del words[word]
            words[OTHER_WORDS] += times


def stray_notes(strays: Strays) -> list[str]:
    return [
        f"Column {quoted([name])}: {count(words.total(), 'cell')} could not be read and counted as missing "
        f"({quoted([word for word, _ in words.most_common(4)])})."
        for name, words in list(strays.items())[:10]
    ]
