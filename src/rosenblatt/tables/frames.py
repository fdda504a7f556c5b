"""Tables whose columns already have types: Parquet files, and frames and arrays in memory."""

from collections.abc import Callable, Collection, Iterator, Mapping
from typing import IO, Any

import numpy as np
import polars as pl

from rosenblatt.tables.table import (
    BATCH_CELLS,
    Batch,
    Origin,
    Table,
    check_width,
    column_names,
    tidy,
    unnamed,
)


def read_parquet(file: IO[bytes], origin: Origin) -> Table:
    def guarded(read: Callable[[pl.LazyFrame], Any]) -> Any:
        try:
            file.seek(0)
            return read(pl.scan_parquet(file))
        except (pl.exceptions.PolarsError, pl.exceptions.PanicException) as error:
            raise origin.error(f"the Parquet file is cut short or damaged ({error}).") from error

    names = guarded(lambda frame: frame.collect_schema().names())
    rows = guarded(lambda frame: frame.select(pl.len()).collect().item())
    table = _typed(
        lambda start, length: guarded(lambda frame: frame.slice(start, length).collect()), names, rows, origin
    )
    table.form, table.size = "Parquet", 8 * rows * len(names)
    return table


def read_frame(data: Any, origin: Origin) -> Table:
    """A Polars or pandas frame, a dict of columns, a list of dicts, or rows of values."""
    named = True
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
        else:
            rows = data if isinstance(data, np.ndarray) else np.asarray(data, dtype=object)
            if rows.ndim != 2:
                raise origin.error(
                    "expected a path, a data frame, a dict of columns or rows of equal length."
                )
            names, columns, named = [unnamed(place) for place in range(rows.shape[1])], list(rows.T), False
        if len({len(column) for column in columns}) > 1:
            raise origin.error("the columns differ in length.")
        data = pl.DataFrame(map(_series, column_names(names, origin), columns))
    table = _typed(data.slice, data.columns, len(data), origin)
    table.named = named
    return table


def _series(name: str, column: Any) -> pl.Series:
    values = np.asarray(column, dtype=object if isinstance(column, list | tuple) else None)
    if values.dtype.kind in "biuf":
        return pl.Series(name, values)
    if values.dtype.kind == "M":
        return pl.Series(name, values.astype("datetime64[us]"))
    absent = np.asarray(column.isna()) if hasattr(column, "isna") else [value != value for value in values]
    items = [None if gone else value for value, gone in zip(values.tolist(), absent, strict=True)]
    if {type(item) for item in items} - {type(None)} in ({int}, {float}, {int, float}, {bool}, {str}):
        return pl.Series(name, items, strict=False)
    return pl.Series(name, [None if item is None else str(item) for item in items], pl.String)


def _typed(cut: Callable[[int, int], pl.DataFrame], header: list[str], rows: int, origin: Origin) -> Table:
    check_width(len(header), origin)
    origin.unit, origin.decimal = "row", origin.decimal or "."
    names = column_names(header, origin)
    length = max(256, BATCH_CELLS // max(1, len(names)))

    def batches(numeric: Collection[str]) -> Iterator[Batch]:
        for start in range(0, rows, length):
            cells = pl.DataFrame(map(_plain, cut(start, length).iter_columns(), names))
            lines = np.arange(start + 1, start + len(cells) + 1)
            # A row of nulls is a row here, where in a text file it is a blank line.
            yield Batch(tidy(cells.with_row_index("\0"), lines, origin).cells.drop("\0"), lines, origin)

    return Table(origin, "frame", names, batches)


def _plain(column: pl.Series, name: str) -> pl.Series:
    """Numbers and Booleans as they are, and all else as text."""
    if column.dtype.is_float():
        column = column.fill_nan(None)
    elif column.dtype.is_nested() or column.dtype in (pl.Binary, pl.Object, pl.Duration):
        column = pl.Series(
            [None if value is None else str(value) for value in column.to_list()], dtype=pl.String
        )
    elif not column.dtype.is_integer() and column.dtype != pl.Boolean:
        column = column.cast(pl.String)
    return column.rename(name)
