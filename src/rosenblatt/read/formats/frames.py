"""Tables whose columns already have types, such as frames and arrays in memory."""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sized
from itertools import chain
from typing import Any

import numpy as np
import polars as pl

from rosenblatt.read.table import (
    BATCH_CELLS,
    MAX_BATCH_ROWS,
    Batch,
    Origin,
    Table,
    check_width,
    column_names,
    tidy,
    unnamed,
)


def read_frame(data: Any, origin: Origin) -> Table:
    """A Polars or pandas frame, a dict of columns, a list of dicts, rows of values, or one named row."""
    named, coded = True, []
    if isinstance(data, pl.LazyFrame):
        data = data.collect()
    if isinstance(data, list) and data and isinstance(data[0], Mapping):
        data = {
            name: [row.get(name) for row in data]
            for name in dict.fromkeys(key for row in data for key in row)
        }
    if not isinstance(data, pl.DataFrame):
        if hasattr(data, "items"):
            names, columns = [str(name) for name, _ in data.items()], [column for _, column in data.items()]
            columns = [_as_column(column) for column in columns]
            coded = [place for place, column in enumerate(columns) if _is_coded_factor(column)]
        else:
            rows = data if isinstance(data, np.ndarray) else np.asarray(data, dtype=object)
            if rows.ndim != 2:
                raise origin.error(
                    "expected a path, a data frame, a dict of columns or rows of equal length."
                )
            names, columns, named = [unnamed(place) for place in range(rows.shape[1])], list(rows.T), False
        if len({len(column) for column in columns}) > 1:
            raise origin.error("the columns differ in length.")
        data = pl.DataFrame(list(map(_series, column_names(names, origin), columns)))
    table = typed_table(lambda: [data], data.columns, origin)
    table.named = named
    origin.categorical |= {table.columns[place] for place in coded}
    return table


def _is_coded_factor(column: Any) -> bool:
    """Whether it is a pandas Categorical of numbers, by which its maker says that they are codes."""
    levels = getattr(getattr(column, "dtype", None), "categories", None)
    return levels is not None and levels.dtype.kind in "iuf"


def _as_column(values: Any) -> Any:
    """A lone value, as in a dict that is one row, is a column of one."""
    return values if isinstance(values, Sized) and not isinstance(values, str) else [values]


def _series(name: str, column: Any) -> pl.Series:
    if hasattr(column, "isna") and column.dtype.kind in "Mm":  # pandas' dates and durations, as in its CSV
        column = column.astype(str).where(~column.isna())
    values = np.asarray(column, dtype=object if isinstance(column, list | tuple) else None)
    if values.dtype.kind in "biuf":
        return pl.Series(name, values)
    if values.dtype.kind in "Mm":
        in_days = values.dtype == "datetime64[D]"
        return pl.Series(name, values if in_days else values.astype(f"{values.dtype.kind}8[us]"))
    absent = np.asarray(column.isna()) if hasattr(column, "isna") else [value != value for value in values]
    items = [None if gone else value for value, gone in zip(values.tolist(), absent, strict=True)]
    if {type(item) for item in items} - {type(None)} in ({int}, {float}, {int, float}, {bool}, {str}):
        return pl.Series(name, items, strict=False)
    return pl.Series(name, [None if item is None else str(item) for item in items], pl.String)


def batch_length(columns: int) -> int:
    return int(np.clip(BATCH_CELLS // max(1, columns), 256, MAX_BATCH_ROWS))


def typed_table(frames: Callable[[], Iterable[pl.DataFrame]], header: list[str], origin: Origin) -> Table:
    check_width(len(header), origin)
    origin.unit, origin.decimal, origin.typed = "row", origin.decimal or ".", True
    names = column_names(header, origin)
    length = batch_length(len(names))

    def batches(numeric: Collection[str]) -> Iterator[Batch]:
        start = 0
        for part in chain.from_iterable(frame.iter_slices(length) for frame in frames()):
            cells = pl.DataFrame(list(map(_plain, part.iter_columns(), names)))
            lines = np.arange(start + 1, start + len(cells) + 1)
            start += len(cells)
            # A row of nulls is a row here, where in a text file it is a blank line.
            yield Batch(tidy(cells.with_row_index("\0"), lines, origin).cells.drop("\0"), lines, origin)

    return Table(origin, "frame", names, batches)


def _plain(column: pl.Series, name: str) -> pl.Series:
    """Numbers and Booleans as they are, and all else as text."""
    if column.dtype.is_float():
        column = column.fill_nan(None) if np.isnan(column.to_numpy()).any() else column
    elif column.dtype.is_nested() or column.dtype in (pl.Binary, pl.Object, pl.Duration):
        column = pl.Series(
            [None if value is None else str(value) for value in column.to_list()], dtype=pl.String
        )
    elif column.dtype == pl.Time:
        column = column.dt.to_string("%T%.f")  # a cast would drop the fraction
    elif not column.dtype.is_integer() and column.dtype != pl.Boolean:
        column = column.cast(pl.String)
    return column.rename(name)
