"""Several files read as one table."""

import os
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace

from rosenblatt.base.text import count, quoted
from rosenblatt.read.open import open_table, paths_among
from rosenblatt.read.options import Data, ReadOptions
from rosenblatt.read.table import Batch, Origin, SkippedLines, Table


def sources_of(data: Data) -> list[Data]:
    """A list of paths is several sources. Any other list is the rows of one."""
    several = isinstance(data, list | tuple) and 0 < len(data) == len(paths_among(data))
    return list(data) if several else [data]


def concatenated(
    first: Table, paths: Sequence[Data], needed: list[str], options: ReadOptions, seed: int = 0
) -> Table:
    """The first table's rows, then those of each path. Files are opened in turn, so any number will do."""
    if not paths:
        return first
    origin = replace(first.origin, name=f"{1 + len(paths)} files", notes=[], skipped=SkippedLines())
    options = replace(options, trained=first.format, needed=needed)

    def files(numeric: Collection[str]) -> Iterator[tuple[Origin, Iterator[Batch]]]:
        yield first.origin, first.batches(numeric)
        for path in paths:
            with open_table(path, options, seed) as table:
                yield table.origin, _renamed(table, _our_names(table, first, needed), numeric)

    def batches(numeric: Collection[str]) -> Iterator[Batch]:
        for source, its_batches in files(numeric):
            yield from its_batches
            origin.notes.extend([f"{source.name}: {note}" for note in source.warnings()])

    size = first.size + sum(os.path.getsize(path) for path in paths_among(paths) if os.path.isfile(path))
    return replace(first, origin=origin, batches=batches, size=size)


def _renamed(table: Table, ours: dict[str, str], numeric: Collection[str]) -> Iterator[Batch]:
    plain = table.plain_numbers([name for name in ours if ours[name] in numeric])
    return (replace(batch, cells=batch.cells.rename(ours)) for batch in table.batches(plain))


def _our_names(table: Table, first: Table, needed: list[str]) -> dict[str, str]:
    """For each of the table's columns that is needed, its name in the first table."""
    other = first.origin.name
    if table.sparse != first.sparse:
        raise table.origin.error(f"it cannot be read with {other}, because only one is a libsvm file.")
    if table.named != first.named:
        raise table.origin.error(f"its columns cannot be matched with {other}: only one has a header.")
    if not table.named and len(table.columns) != len(first.columns):
        found = count(len(table.columns), "column")
        raise table.origin.error(f"it has no header and {found}, but {other} has {len(first.columns)}.")
    if missing := [name for name in needed if table.match(name) is None]:
        raise table.origin.error(
            f"it lacks the column {quoted(missing)} of {other}. {table.suggestion(missing[0])}"
        )
    ours = {table.find(name): name for name in needed}
    if len(ours) < len(needed):
        raise table.origin.error(f"one of its columns matches two of {other}, which differ only in case.")
    return ours
