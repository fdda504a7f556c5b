"""Parquet files, with what pandas adds to them: an index, periods and fixed time zones."""

import binascii
import io
import json
import os
import re
from base64 import b64decode
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from threading import Lock
from typing import IO, Any

import numpy as np
import polars as pl

from rosenblatt.read.formats.frames import batch_length, typed_table
from rosenblatt.read.options import ReadOptions
from rosenblatt.read.table import Origin, Table

# The file is read in slices of rows, which can be longer if the caller keeps every row in memory anyway.
BATCHES_PER_SLICE, BATCHES_PER_IN_MEMORY_SLICE = 3, 12
COLUMN_GROUPS = 8
IGNORE_ZONE_ERRORS = "POLARS_IGNORE_TIMEZONE_PARSE_ERROR"
_ENVIRONMENT_LOCK = Lock()
# A period is stored as a count of these NumPy units since 1970.
PERIOD_UNITS = {
    "Y": "Y", "A": "Y", "M": "M", "D": "D", "h": "h", "H": "h", "min": "m", "T": "m", "s": "s", "S": "s",
    "ms": "ms", "us": "us", "ns": "ns",
}  # fmt: skip
WEEKDAYS = ["SUN", "MON", "TUE", "WED", "THU", "FRI", "SAT"]


def read_parquet(file: IO[bytes], options: ReadOptions, origin: Origin) -> Table:
    # Polars reads from the descriptor's position, so use an unbuffered file, whose `seek` always moves it.
    file = io.FileIO(file.fileno(), closefd=False)
    has_offset = False

    def guarded(read: Callable[[], Any]) -> Any:
        try:
            file.seek(0)
            with _any_time_zone() if has_offset else nullcontext():
                return read()
        except (pl.exceptions.PolarsError, pl.exceptions.PanicException, binascii.Error) as error:
            raise origin.error(f"the Parquet file is cut short or damaged ({error}).") from error

    metadata = guarded(lambda: pl.read_parquet_metadata(file))
    has_offset = guarded(lambda: re.search(rb"[+-]\d\d:?\d\d\0", b64decode(metadata.get("ARROW:schema", ""))))
    names = guarded(lambda: pl.scan_parquet(file).collect_schema().names())
    rows = guarded(lambda: pl.scan_parquet(file).select(pl.len()).collect().item())
    # pandas stores its index last, where it would be the label by default.
    index = _index_columns(metadata)
    order = sorted(range(len(names)), key=lambda position: names[position] not in index)
    # A slice is decoded from the start of its row group, so few long slices cost much less than many short.
    slice_rows = (BATCHES_PER_IN_MEMORY_SLICE if options.kept else BATCHES_PER_SLICE) * batch_length(
        len(names)
    )

    def read_slice(first: int, columns: list[int]) -> list[pl.Series]:
        def read() -> list[pl.Series]:
            cells = pl.scan_parquet(file).select(pl.nth(columns)).slice(first, slice_rows).collect()
            return [_to_supported_type(column) for column in cells]

        return list(guarded(read))

    def slices() -> Iterator[pl.DataFrame]:
        # Polars fetches a row group whole, however large, so ask for one group of its columns at a time.
        groups = np.array_split(order, min(len(names), COLUMN_GROUPS))
        for first in range(0, rows, slice_rows):
            yield pl.DataFrame([column for group in groups for column in read_slice(first, group.tolist())])

    table = typed_table(slices, [names[position] for position in order], origin)
    table.form, table.size = "Parquet", 8 * rows * len(names)
    return table


@contextmanager
def _any_time_zone() -> Iterator[None]:
    """Polars refuses a zone such as +05:30 unless its environment says otherwise. It has no other switch."""
    with _ENVIRONMENT_LOCK:  # Otherwise one thread could unset the variable while another is reading.
        was_set = IGNORE_ZONE_ERRORS in os.environ
        os.environ.setdefault(IGNORE_ZONE_ERRORS, "1")
        try:
            yield
        finally:
            if not was_set:
                os.environ.pop(IGNORE_ZONE_ERRORS, None)


def _index_columns(metadata: dict[str, str]) -> list[Any]:
    try:
        return list(json.loads(metadata["pandas"])["index_columns"])
    except (KeyError, TypeError, ValueError):
        return []


def _to_supported_type(column: pl.Series) -> pl.Series:
    """The column in a type that Polars can work with."""
    dtype = column.dtype
    if isinstance(dtype, pl.Extension):
        if dtype.ext_name() == "pandas.period":
            return _periods(column.ext.storage(), json.loads(dtype.ext_metadata() or "")["freq"])
        return column.ext.storage()
    time_zone = dtype.time_zone if isinstance(dtype, pl.Datetime) else None
    zone = re.fullmatch(r"([+-])(\d\d):?(\d\d)", time_zone or "")
    if isinstance(dtype, pl.Datetime) and zone:
        sign, hours, minutes = zone.groups()
        in_utc = column.to_physical().cast(pl.Datetime(dtype.time_unit))
        local = in_utc.dt.offset_by(f"{sign.strip('+')}{hours}h{minutes}m")
        return local.dt.to_string(f"%F %T%.f{sign}{hours}:{minutes}")
    return column


def _periods(ordinals: pl.Series, frequency: str) -> pl.Series:
    """Format pandas periods as pandas writes them in CSV."""
    unit, _, anchor = frequency.lstrip("0123456789").partition("-")
    counts = ordinals.fill_null(0).to_numpy()
    if unit == "Q":
        texts = [f"{1970 + count // 4}Q{count % 4 + 1}" for count in counts]
    elif unit == "W":
        first_days = (7 * counts - 10 + WEEKDAYS.index(anchor or "SUN")).astype("datetime64[D]")
        texts = [f"{day}/{day + 6}" for day in first_days]
    elif unit in PERIOD_UNITS:
        moments = counts.astype(f"datetime64[{PERIOD_UNITS[unit]}]")
        minutes = ":00" if unit in ("h", "H") else ""
        texts = [str(moment).replace("T", " ") + minutes for moment in moments]
    else:
        return ordinals
    return pl.Series(ordinals.name, texts, pl.String).set(ordinals.is_null(), None)
