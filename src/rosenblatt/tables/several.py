"""Several files read as one table."""

import os
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace

from rosenblatt.tables.read import open_table
from rosenblatt.tables.table import Batch, Origin, ReadOptions, Table
from rosenblatt.text import count, quoted


def joined(first: Table, paths: Sequence[str], needed: list[str], options: ReadOptions, seed: int) -> Table:
    """The first table's rows, then those of each path. Files are opened in turn, so any number will do."""
    if not paths:
        return first
    for path in paths:
        if path != "-" and not os.path.exists(path):  # a mistyped name should not wait for its turn
            with open_table(path, options, seed):
                pass
    origin = replace(first.origin, name=f"{1 + len(paths)} files", notes=[])
    options = replace(options, expected=first.columns if first.named else ())

    def pass_on_notes(source: Origin) -> None:
        origin.notes += [f"{source.name}: {note}" for note in source.notes]

    def batches(numeric: Collection[str]) -> Iterator[Batch]:
        yield from first.batches(numeric)
        pass_on_notes(first.origin)
        for path in paths:
            with open_table(path, options, seed) as table:
                ours = _our_names(table, first, needed)
                plain = {name for name in ours if ours[name] in numeric and table.origin.decimal == "."}
                for batch in table.batches(plain):
                    yield replace(batch, cells=batch.cells[list(ours)].rename(ours))
                pass_on_notes(table.origin)

    size = first.size + sum(os.path.getsize(path) for path in paths if os.path.isfile(path))
    return replace(first, origin=origin, batches=batches, size=size)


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
