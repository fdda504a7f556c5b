"""A sample of a dataset that fits in memory, and the schema that is inferred from it."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np
import polars as pl

from rosenblatt.base import limits
from rosenblatt.base.hashing import uniform
from rosenblatt.base.prefetch import prefetch
from rosenblatt.base.reporter import note
from rosenblatt.base.text import listing
from rosenblatt.base.values import Notation
from rosenblatt.dataset.dataset import Dataset, Rows
from rosenblatt.features.columns.libsvm import LIBSVM_SCHEMA
from rosenblatt.features.infer import KindFinder
from rosenblatt.features.marks import settle_marks
from rosenblatt.features.notation import find_notation, with_spelling
from rosenblatt.features.sample import Sample
from rosenblatt.features.schema import Schema
from rosenblatt.read.table import Batch

# A sample has fewer rows if they are wide, or their texts long.
SAMPLE_CELLS, SAMPLE_TEXT_BYTES, MIN_SAMPLE_ROWS = 4_000_000, 40 << 20, 1000
# One value may be written in several ways, and so may a missing one, so a column is
# only known to vary once it has shown this many spellings.
SPELLINGS = 6
BATCHES_JOINED = 32


def sample_rows(dataset: Dataset) -> list[Rows]:
    """A uniform sample, with more of a rare class, and the rows that show a column not to be constant.

    It is the same however the rows are cut into batches.
    """
    rows, sizes = len(dataset), dataset.class_sizes
    by_size = min(
        SAMPLE_CELLS / len(dataset.table.columns), SAMPLE_TEXT_BYTES * rows / max(1, dataset.text_bytes)
    )
    most = min(limits.SIZES.sample_rows, max(MIN_SAMPLE_ROWS, by_size))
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
        if len(parts) > BATCHES_JOINED:  # Each part has a cost for every column, however short it is.
            parts[:] = [_concatenated(parts, rechunk=True)]
    return [piece for parts in alike.values() for piece in _pieces(_concatenated(parts))]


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


def _concatenated(parts: list[Rows], rechunk: bool = False) -> Rows:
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


def as_sample(rows: list[Rows]) -> Sample:
    return Sample([part.batch for part in rows], np.concatenate([part.labels for part in rows]))


def infer_schema(dataset: Dataset, rows: list[Rows], only_numbers: bool = False) -> Schema:
    """What each column holds, judged on these sampled rows. `train` and `separable` both decide it here.

    With `only_numbers`, for the textbook neuron, every column is taken to hold numbers.
    """
    roles, sample, left_out = dataset.roles, as_sample(rows), dict[str, str]()
    if dataset.table.sparse:
        notations = LIBSVM_SCHEMA
    elif only_numbers:
        found = {name: find_notation(sample.batches, name) for name in roles.features}
        numbers = {
            name: one if one and one.kind == "number" else Notation("number") for name, one in found.items()
        }
        notations = settle_marks(dataset.batches, numbers)
    else:
        one_file = rows[0].batch.origin is dataset.table.origin  # Several files get an origin in common.
        finder = KindFinder(
            sample, lambda: (part.batch for part in dataset.rows("Sampling")), len(dataset),
            dataset.batches, one_file,
        )  # fmt: skip
        notations, left_out = finder.find(
            roles.features, roles.categorical, roles.text, keep_identifiers=roles.chosen
        )
        for name, notation in notations.items():
            declared, by_file = name in roles.categorical, name in dataset.table.categorical
            notations[name] = with_spelling(notation, sample.batches, name, declared, by_file)
    if commas := [name for name, notation in notations.items() if notation.mark == ","]:
        note(f"Read with decimal commas: {listing(commas)}.")
    return Schema(
        roles.label, dataset.classes, dataset.table.format, notations, left_out,
        dataset.other_labels, dataset.label_rules,
    )  # fmt: skip
