"""Tables whose columns already have types, such as frames and arrays in memory."""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sized
from contextlib import suppress
from itertools import chain
from typing import Any

import numpy as np
import polars as pl

from rosenblatt.read.options import CellRules
from rosenblatt.read.table import (
    BATCH_CELLS,
    MAX_BATCH_ROWS,
    Batch,
    Origin,
    Table,
    check_width,
    column_names,
    stripped,
    unnamed,
)

# Polars cannot write a date that is much further from 1970 than this. DuckDB's infinite dates are.
MAX_DAYS = 90_000_000
TICKS_PER_DAY = {"day": 1, "ms": 86_400_000, "us": 86_400_000_000, "ns": 86_400_000_000_000}


def read_frame(data: Any, origin: Origin) -> Table:
    """Read a Polars or pandas frame, a dict of columns, a list of dicts, rows of values, or one named row."""
    named, categorical = True, []
    if isinstance(data, pl.LazyFrame):
        data = data.collect()
    if isinstance(data, list) and data and isinstance(data[0], Mapping):
        keys = dict.fromkeys(key for row in data for key in row)  # in order of first appearance
        data = {key: [row.get(key) for row in data] for key in keys}
    if not isinstance(data, pl.DataFrame):
        if hasattr(data, "items"):
            names = [str(name) for name, _ in data.items()]
            columns = [_as_column(column) for _, column in data.items()]
            categorical = [index for index, column in enumerate(columns) if _is_numeric_categorical(column)]
        else:
            rows = data if isinstance(data, np.ndarray) else np.asarray(data, dtype=object)
            if rows.ndim != 2:
                raise origin.error(
                    "expected a path, a data frame, a dict of columns or rows of equal length."
                )
            names = [unnamed(index) for index in range(rows.shape[1])]
            columns, named = list(rows.T), False
        if len({len(column) for column in columns}) > 1:
            raise origin.error("the columns differ in length.")
        data = pl.DataFrame(list(map(_to_polars, column_names(names, origin), columns)))
    table = typed_table(lambda: [data], data.columns, origin)
    table.named = named
    table.categorical = {table.columns[index] for index in categorical}
    return table


def _is_numeric_categorical(column: Any) -> bool:
    """Whether it is a pandas Categorical of numbers, which are then categories rather than quantities."""
    levels = getattr(getattr(column, "dtype", None), "categories", None)
    return levels is not None and levels.dtype.kind in "iuf"


def _as_column(values: Any) -> Any:
    """Wrap a scalar in a list, so that a dict of scalars is read as one row."""
    return values if isinstance(values, Sized) and not isinstance(values, str) else [values]


def _to_polars(name: str, column: Any) -> pl.Series:
    """Convert a column to Polars. A column of mixed types becomes text."""
    if hasattr(column, "isna") and column.dtype.kind in "Mm":
        # pandas' dates and durations become the text that it would write to CSV.
        column = column.astype(str).where(~column.isna())
    values = np.asarray(column, dtype=object if isinstance(column, list | tuple) else None)
    if values.dtype.kind in "biuf":
        return pl.Series(name, values)
    if values.dtype.kind in "Mm":
        in_days = values.dtype == "datetime64[D]"
        return pl.Series(name, values if in_days else values.astype(f"{values.dtype.kind}8[us]"))
    absent = np.asarray(column.isna()) if hasattr(column, "isna") else [value != value for value in values]
    items = [None if is_absent else value for value, is_absent in zip(values.tolist(), absent, strict=True)]
    types = {type(item) for item in items if item is not None}
    if types in ({int}, {float}, {int, float}, {bool}, {str}):
        return pl.Series(name, items, strict=False)
    return pl.Series(name, [None if item is None else str(item) for item in items], pl.String)


def batch_length(columns: int) -> int:
    """The number of rows in a batch of a table with this many columns."""
    return int(np.clip(BATCH_CELLS // max(1, columns), 256, MAX_BATCH_ROWS))


def typed_table(frames: Callable[[], Iterable[pl.DataFrame]], header: list[str], origin: Origin) -> Table:
    """A table over Polars frames. `frames` is called again for each pass over the rows."""
    check_width(len(header), origin)
    origin = origin.sniffed("row", decimal_point=True, typed=True)
    rules = origin.dialect.cell_rules
    names = column_names(header, origin)
    length = batch_length(len(names))

    def batches(numeric: Collection[str]) -> Iterator[Batch]:
        start = 0
        for part in chain.from_iterable(frame.iter_slices(length) for frame in frames()):
            cells = pl.DataFrame(
                [_as_cells(column, name, rules) for column, name in zip(part, names, strict=True)]
            )
            lines = np.arange(start + 1, start + len(cells) + 1)
            start += len(cells)
            yield Batch(stripped(cells), lines, origin)

    return Table(origin, "frame", names, batches)


def _as_cells(column: pl.Series, name: str, rules: CellRules) -> pl.Series:
    """Keep numbers and Booleans, and convert every other type to text."""
    if column.dtype.is_float():
        column = column.fill_nan(None) if np.isnan(column.to_numpy()).any() else column
    elif column.dtype.is_nested() or column.dtype in (pl.Binary, pl.Object, pl.Duration):
        column = pl.Series([_as_text(value, rules) for value in column.to_list()], dtype=pl.String)
    elif column.dtype in (pl.Date, pl.Datetime):
        column = _dates_as_text(column)
    elif column.dtype == pl.Time:
        column = column.dt.to_string("%T%.f")  # A cast would drop fractions of a second.
    elif not column.dtype.is_integer() and column.dtype != pl.Boolean:
        column = column.cast(pl.String)
    return column.rename(name)


def _as_text(value: object, rules: CellRules) -> str | None:
    # Impala and older Hive and Spark store Parquet's strings as plain bytes.
    if isinstance(value, bytes) and rules.bytes_as_text:
        with suppress(UnicodeDecodeError):
            return value.decode()
    return None if value is None else str(value)


def _dates_as_text(column: pl.Series) -> pl.Series:
    """Dates, with those beyond the calendar written as DuckDB and PostgreSQL write them in CSV."""
    days = column.to_physical() / TICKS_PER_DAY[getattr(column.dtype, "time_unit", "day")]
    finite = pl.select(pl.when(days.abs() <= MAX_DAYS).then(column)).to_series().cast(pl.String)
    return finite.set(days > MAX_DAYS, "infinity").set(days < -MAX_DAYS, "-infinity")
