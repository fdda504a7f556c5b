"""Parquet files, with what pandas adds to them: an index, periods and fixed time zones."""

import io
import json
import os
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import IO, Any

import numpy as np
import polars as pl

from rosenblatt.read.formats.frames import batch_length, typed_table
from rosenblatt.read.options import ReadOptions
from rosenblatt.read.table import Origin, Table

BATCHES_A_SLICE, BATCHES_A_KEPT_SLICE, COLUMN_SHARES = 3, 12, 8
ANY_ZONE = "POLARS_IGNORE_TIMEZONE_PARSE_ERROR"
# A period is stored as a count of these NumPy units since 1970.
PERIOD_UNITS = {
    "Y": "Y", "A": "Y", "M": "M", "D": "D", "h": "h", "H": "h", "min": "m", "T": "m", "s": "s", "S": "s",
    "ms": "ms", "us": "us", "ns": "ns",
}  # fmt: skip
WEEKDAYS = ["SUN", "MON", "TUE", "WED", "THU", "FRI", "SAT"]


def read_parquet(file: IO[bytes], options: ReadOptions, origin: Origin) -> Table:
    file = io.FileIO(
        file.fileno(), closefd=False
    )  # Polars reads from where the descriptor is, not the buffer

    def guarded(read: Callable[[], Any]) -> Any:
        try:
            file.seek(0)
            with _any_time_zone():
                return read()
        except (pl.exceptions.PolarsError, pl.exceptions.PanicException) as error:
            raise origin.error(f"the Parquet file is cut short or damaged ({error}).") from error

    names = guarded(lambda: pl.scan_parquet(file).collect_schema().names())
    rows = guarded(lambda: pl.scan_parquet(file).select(pl.len()).collect().item())
    # pandas stores its index last, where it would be the label by default.
    index = _index_columns(guarded(lambda: pl.read_parquet_metadata(file)))
    order = sorted(range(len(names)), key=lambda place: names[place] not in index)
    # A slice is decoded from the start of its row group, so few long slices cost much less than many short.
    span = (BATCHES_A_KEPT_SLICE if options.kept else BATCHES_A_SLICE) * batch_length(len(names))

    def piece(first: int, columns: list[int]) -> list[pl.Series]:
        def read() -> list[pl.Series]:
            cells = pl.scan_parquet(file).select(pl.nth(columns)).slice(first, span).collect()
            return [_ordinary(column) for column in cells]

        return list(guarded(read))

    def slices() -> Iterator[pl.DataFrame]:
        # Polars fetches a row group whole, however large, so ask for a share of its columns at a time.
        shares = np.array_split(order, min(len(names), COLUMN_SHARES))
        for first in range(0, rows, span):
            yield pl.DataFrame([column for share in shares for column in piece(first, share.tolist())])

    table = typed_table(slices, [names[place] for place in order], origin)
    table.form, table.size = "Parquet", 8 * rows * len(names)
    return table


@contextmanager
def _any_time_zone() -> Iterator[None]:
    """Polars refuses a zone such as +05:30 unless its environment says otherwise."""
    was_set = ANY_ZONE in os.environ
    os.environ.setdefault(ANY_ZONE, "1")
    try:
        yield
    finally:
        if not was_set:
            os.environ.pop(ANY_ZONE, None)


def _index_columns(metadata: dict[str, str]) -> list[Any]:
    try:
        return list(json.loads(metadata["pandas"])["index_columns"])
    except (KeyError, TypeError, ValueError):
        return []


def _ordinary(column: pl.Series) -> pl.Series:
    """The column in a type that Polars can work with."""
    dtype = column.dtype
    if isinstance(dtype, pl.Extension):
        if dtype.ext_name() == "pandas.period":
            return _periods(column.ext.storage(), json.loads(dtype.ext_metadata() or "")["freq"])
        return column.ext.storage()
    if isinstance(dtype, pl.Datetime) and (
        zone := re.fullmatch(r"([+-])(\d\d):?(\d\d)", dtype.time_zone or "")
    ):
        in_utc = column.to_physical().cast(pl.Datetime(dtype.time_unit))
        local = in_utc.dt.offset_by(f"{zone[1].strip('+')}{zone[2]}h{zone[3]}m")
        return local.dt.to_string(f"%F %T%.f{zone[1]}{zone[2]}:{zone[3]}")
    return column


def _periods(ordinals: pl.Series, frequency: str) -> pl.Series:
    """As pandas writes them in CSV."""
    unit, _, anchor = frequency.lstrip("0123456789").partition("-")
    counts = ordinals.fill_null(0).to_numpy()
    if unit == "Q":
        texts = [f"{1970 + count // 4}Q{count % 4 + 1}" for count in counts]
    elif unit == "W":
        first_days = (7 * counts - 10 + WEEKDAYS.index(anchor or "SUN")).astype("datetime64[D]")
        texts = [f"{day}/{day + 6}" for day in first_days]
    elif unit in PERIOD_UNITS:
        moments = counts.astype(f"datetime64[{PERIOD_UNITS[unit]}]")
        texts = [str(moment).replace("T", " ") + ":00" * (unit in ("h", "H")) for moment in moments]
    else:
        return ordinals
    return pl.Series(ordinals.name, texts, pl.String).set(ordinals.is_null(), None)
