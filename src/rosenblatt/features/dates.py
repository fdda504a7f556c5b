"""Reading cells as dates, with or without a time of day."""

from dataclasses import replace

import polars as pl

from rosenblatt.base.report import option
from rosenblatt.read.table import Batch

_MONTHS = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"]
_MONTH = "(" + "|".join(_MONTHS) + r")[a-z]*\.?"
_TIME = (
    r"(?:[ t,]+([0-9]{1,2}):([0-9]{2})(?::[0-9]{2}(?:[.,][0-9]+)?)? ?([ap]m)? ?(?:z|utc|[+-][0-9:]{2,5})?)?$"
)
# Every form is first rewritten as year-month-day.
_REWRITINGS = [
    (r"^([0-9]{4}) ?[-/.年] ?([0-9]{1,2}) ?[-/.月] ?([0-9]{1,2})日?", "${1}-${2}-${3}"),
    (rf"^([0-9]{{1,2}})[-. ]+{_MONTH}[-, ]+([0-9]{{4}}|[0-9]{{2}})\b", "${3}-${2}-${1}"),
    (rf"^{_MONTH} ([0-9]{{1,2}}),? ([0-9]{{4}})", "${3}-${1}-${2}"),
]
_YEAR_LAST = r"^([0-9]{1,2})[-/.]([0-9]{1,2})[-/.]([0-9]{4}|[0-9]{2})\b"
_STANDARD = r"^([0-9]{4}|[0-9]{2})-([0-9]{1,2}|[a-z]{3})-([0-9]{1,2})" + _TIME
_MONTH_ALONE = r"^([12][0-9]{3})[-/年](0?[1-9]|1[0-2])月?$"


def days(batch: Batch, column: str) -> pl.Series:
    """As `dates`, where a month, such as 2024-03, stands for its first day."""
    cells = batch.cells[column].cast(pl.String).str.replace(_MONTH_ALONE, "${1}-${2}-01")
    return dates(replace(batch, cells=cells.to_frame()), column)


def dates(batch: Batch, column: str) -> pl.Series:
    """Days since 1970 by the clock as written, with null for whatever is not a date."""
    text = batch.cells[column].cast(pl.String).str.normalize("NFKC").str.to_lowercase()
    year_last = text.str.contains(_YEAR_LAST + _TIME).fill_null(False)
    for pattern, replacement in _REWRITINGS:
        text = text.str.replace(pattern, replacement)
    if not year_last.any():
        return _days(text)
    day_first, month_first = (
        _days(text.str.replace(_YEAR_LAST, order).zip_with(year_last, text))
        for order in ("${3}-${2}-${1}", "${3}-${1}-${2}")
    )
    choice = None if batch.origin.dates is None else batch.origin.dates == "dmy"
    if choice is None and day_first.count() != month_first.count():
        choice = day_first.count() > month_first.count()
        if 2 * max(day_first.count(), month_first.count()) > text.count():
            batch.origin.dates = "dmy" if choice else "mdy"
    # Dates with dots put the day first wherever they are used.
    unclear = (day_first != month_first) & ~text.str.contains(r"^[0-9]+\.")
    if choice is None and unclear.any() and 2 * day_first.count() > text.count():
        raise batch.error(
            (
                f"{{}} could have the day or the month first. "
                f"Give {option('dates', 'dmy')} or {option('dates', 'mdy')}."
            ),
            column,
            unclear,
        )
    return month_first if choice is False else day_first


def _days(text: pl.Series) -> pl.Series:
    year, month, day, hour, minute, half = (pl.col(str(group)) for group in range(1, 7))
    year = year.cast(pl.Int32)
    year = pl.when(year < 69).then(year + 2000).when(year < 100).then(year + 1900).otherwise(year)
    month = month.replace(_MONTHS, [str(number) for number in range(1, 13)])
    date = pl.format("{}-{}-{}", year, month, day).str.to_date("%Y-%m-%d", strict=False).cast(pl.Float64)
    hour = hour.cast(pl.Float64).fill_null(0)
    hour = pl.when(half.is_null()).then(hour).otherwise(hour % 12 + 12 * (half == "pm"))
    moment = date + hour / 24 + minute.cast(pl.Float64).fill_null(0) / 1440
    return text.str.extract_groups(_STANDARD).struct.unnest().select(moment).to_series()
