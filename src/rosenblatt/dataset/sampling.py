"""A sample of a dataset that fits in memory. It is the same whatever the batches are."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np
import polars as pl

from rosenblatt.base.hashing import uniform
from rosenblatt.base.prefetch import prefetch
from rosenblatt.dataset.dataset import Dataset, Rows
from rosenblatt.read.table import Batch

# A sample has fewer rows if they are wide, or their texts long.
SAMPLE_CELLS, SAMPLE_TEXT_BYTES, MIN_SAMPLE_ROWS = 4_000_000, 40 << 20, 1000
# One value may be written in several ways, and gaps in several more, so two spellings prove no variety.
SPELLINGS = 6
BATCHES_JOINED = 32


def sample_rows(dataset: Dataset) -> list[Rows]:
    """An even choice of rows, with more of a rare class, and rows that show a column not to be constant."""
    rows, sizes = len(dataset), dataset.class_sizes
    by_size = min(
        SAMPLE_CELLS / len(dataset.table.columns), SAMPLE_TEXT_BYTES * rows / max(1, dataset.text_bytes)
    )
    most = min(dataset.sizes.sample_rows, max(MIN_SAMPLE_ROWS, by_size))
    if rows <= most:
        return list(dataset.rows("Sampling"))
    chances = np.maximum(most / rows, most / (4 * len(sizes) * sizes.clip(1)))
    spellings: dict[str, set[Any]] = {name: set() for name in dataset.roles.features}
    # Only those of one file and parsed alike can be joined.
    alike: defaultdict[Any, list[Rows]] = defaultdict(list)
    for part in prefetch(dataset.rows("Sampling")):
        chosen = uniform(~part.numbers, 0) < chances[part.labels]
        chosen[_novel_rows(part.batch, spellings)] = True
        parts = alike[id(part.batch.origin), *part.batch.cells.dtypes]
        parts.append(_detached(part.take(chosen)))
        if len(parts) > BATCHES_JOINED:  # each has a cost for every column, however short it is
            parts[:] = [_joined(parts, rechunk=True)]
    return [piece for parts in alike.values() for piece in _pieces(_joined(parts))]


def _novel_rows(batch: Batch, spellings: dict[str, set[Any]]) -> list[int]:
    """The rows that bring a new value to a column that has shown few. Other columns leave `spellings`."""
    novel = []
    for name, seen in list(spellings.items()):
        cells = batch.cells[name]
        cells = cells if cells.head(SPELLINGS).n_unique() < SPELLINGS else cells.head(SPELLINGS)
        for place in cells.arg_unique().head(SPELLINGS):
            if cells[place] not in seen and len(seen) < SPELLINGS:
                seen.add(cells[place])
                novel.append(place)
        if len(seen) == SPELLINGS:
            del spellings[name]
    return novel


def _detached(rows: Rows) -> Rows:
    """A copy of the chosen cells, which would otherwise keep their whole batch's text alive."""
    cells = rows.batch.cells
    if texts := [name for name, dtype in zip(cells.columns, cells.dtypes, strict=True) if dtype == pl.String]:
        cells = pl.DataFrame(cells.to_dict() | pl.DataFrame.deserialize(cells[texts].serialize()).to_dict())
    return rows._replace(batch=replace(rows.batch, cells=cells, matrix=None))


def _joined(parts: list[Rows], rechunk: bool = False) -> Rows:
    batches, labels, numbers = zip(*parts, strict=True)
    cells = pl.concat([batch.cells for batch in batches], rechunk=rechunk)
    lines = np.concatenate([batch.lines for batch in batches])
    return Rows(
        replace(batches[0], cells=cells, lines=lines), np.concatenate(labels), np.concatenate(numbers)
    )


def _pieces(rows: Rows) -> Iterator[Rows]:
    start = 0
    for batch in rows.batch.pieces():
        part = slice(start, start := start + len(batch))
        yield Rows(batch, rows.labels[part], rows.numbers[part])
