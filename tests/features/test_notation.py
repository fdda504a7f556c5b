"""Telling columns of quantities from columns of words."""

import numpy as np
import polars as pl
import pytest

from rosenblatt.base.values import Notation
from rosenblatt.features.notation import find_notation
from rosenblatt.read.table import Batch, Origin

COUNTS = [str(number) for number in range(30)]


def notation_of(*parts):
    return find_notation([Batch(pl.DataFrame({"x": p}), np.arange(len(p)), Origin("t")) for p in parts], "x")


@pytest.mark.parametrize(
    ("cells", "kind", "unit"),
    [
        ([1.5, None], "number", ""),
        ([True, False], "number", ""),
        (["TRUE", "false", "NA"], "number", ""),
        (["1,5", "1.200,25"], "number", ""),
        (["1kg", "2kg", "3 KG"], "number", "kg"),
        (["1kg", "2kg", "3kg", "4lb"], "number", "kg"),
        (["5%", "10%", "0"], "number", "%"),
        (["¥500", "1万円", "\\30"], "number", "¥"),
        (["5m", "10m"], "number", "m"),
        ([*COUNTS, "5k"], "number", ""),
        ([*COUNTS, "2024-01-01"], "number", ""),
        ([*COUNTS, *["absent"] * 50], "number", ""),
        (["45m", "1h30m", "2h"], "time", ""),
        (["09:00", "10:00"], "time", ""),
        (["Jan-21", "Feb-21", "unknown"], "date", ""),
        (["令和元年5月1日", "R5.1.2"], "date", ""),
    ],
)
def test_quantities(cells, kind, unit):
    notation = notation_of(cells)
    assert (notation.kind, notation.unit) == (kind, unit)


@pytest.mark.parametrize(
    "cells",
    [
        ["red", "green"],
        ["A1", "A2", "A3"],
        ["Room 1", "Room 2"],
        ["2031K000008", "2031K000062"],
        ["1st", "1st", "1st", "2nd", "3rd"],
        ["1LDK", "2LDK", "3LDK", "1DK", "2DK"],
        ["S", "M", "L", "2XL", "3XL"],
        ["1", "2", "many", "many", "many"],
        ["10-19", "20-29"],
        ["NA", "nan", None],
        [float("nan")],
    ],
)
def test_words(cells):
    assert notation_of(cells) is None


def test_files_may_store_a_column_differently():
    assert notation_of([1.5, 2.5], ["$3", "$4", "$5"]) == Notation("number", unit="$")


@pytest.mark.parametrize(
    ("years", "meant"),
    [
        (["55", "95", "01"], [1955, 1995, 2001]),
        (["38", "45", "62", "01"], [1938, 1945, 1962, 2001]),
        (["24", "35", "45"], [2024, 2035, 2045]),
        (["98", "28", "31", "34"], [1998, 2028, 2031, 2034]),
        (["1921", "1999"], [1921, 1999]),
    ],
)
def test_the_century_window_holds_the_years_meant(years, meant):
    first = notation_of([f"13 Jan {year}" for year in years]).first_year
    assert first <= min(meant) <= max(meant) < first + 100
