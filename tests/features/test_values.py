"""Cells as values, one by one and by the column."""

import random
from dataclasses import replace
from datetime import UTC, datetime, timedelta, timezone
from decimal import Decimal
from fractions import Fraction

import msgspec
import numpy as np
import polars as pl
import pytest

from rosenblatt.base.errors import InputError
from rosenblatt.base.values import (
    Notation,
    category_key,
    exact_quantity,
    is_plain_name,
    number_parts,
    quantity,
)
from rosenblatt.features.cells import category_keys, exact_quantities, loose_keys, quantities
from rosenblatt.features.format_1 import format_1_notation
from rosenblatt.read.table import Batch, Origin

NUMBER, DATE, TIME = Notation("number", "."), Notation("date", "dmy"), Notation("time")


def batch(cells, dtype=None):
    return Batch(
        pl.DataFrame({"x": pl.Series(cells, dtype=dtype)}), np.arange(len(cells)) + 2, Origin("t.csv")
    )


def days(iso):
    moment = datetime.fromisoformat(iso)
    since = moment.replace(tzinfo=moment.tzinfo or UTC) - datetime(1970, 1, 1, tzinfo=UTC)
    return Fraction(since // timedelta(microseconds=1), 86_400_000_000)


NUMBERS = {
    "-5": ["−5", "▲5", "△ 5", "(5)", "5-", "－５", "($5)", "$(5.00)", "-$5", "$-5", "▲5円", "-500%"],
    "1234567.5": ["1,234,567.5", "12,34,567.5", "1 234 567.5", "1'234'567.5", "1.2345675E6", "123万4567.5"],
    "0.85": ["85%", "85 %", "８５％", ".85", "8.5e1%", "USD 0.85", "0.85 EUR"],
    "120003000": ["1億2000万3千", "120,003千円", "120.003百万円", "\\120,003,000"],
    "1": ["TRUE", "true", True, 1, 1.0],
    None: [
        "A1",
        "2031K000008",
        "5kg",
        "--5",
        "(-5)",
        "1,2",
        "10²",
        "4th",
        "1-2",
        "",
        "nan",
        None,
        "1_0",
        "万",
    ],
}
DATES = {
    "2023-01-02": [
        *["2023/1/2", "2023年1月2日", "２０２３．１．２", "2/1/23", "02.01.2023", "2 Jan 2023", "2-Jan-23"],
        *[
            "January 2nd, 2023",
            "Monday, January 2, 2023",
            "2023/01/02(月)",
            "2023年1月2日 月曜日",
            "02JAN2023",
        ],
        *["令和5年1月2日", "R5.1.2", "R05/01/02", "23年1月2日"],
    ],
    "2019-05-01": [
        "令和元年5月1日",
        "令和元年5月",
        "H31/5/1",
        "2019-05",
        "2019年5月",
        "May-19",
        "May 2019",
        "5/2019",
    ],
    "1955-01-13": ["13/01/55", "昭和30年1月13日"],
    "2024-01-01T21:05:09+00:00": [
        *["2024-01-01 9:05:09 PM", "2024年1月1日 午後9時5分9秒", "2024-01-02T06:05:09+09:00"],
        *["Mon, 01 Jan 2024 16:05:09 -0500", "Mon Jan  1 21:05:09 2024", "2024-01-01 21:05:09.000000 UTC"],
    ],
    "1969-12-31T23:59:59.25": ["1969-12-31T23:59:59.250Z", "31.12.1969 23:59:59,25"],
    None: ["2023-02-30", "1/13/2024", "Mayor 2024", "Jan 21", "S1-2", "2024-01-01 10:75", "12", "09:00"],
}
TIMES = {
    "32400": ["09:00", "9:00 AM", "9am", "午前9時", "09:00:00.000", "9h", "540 min"],
    "75600": ["9:00 PM", "9 p.m.", "午後9:00", "21時00分"],
    "90605.5": ["25:10:05.5", "P1DT1H10M5.5S", "1510:05.5", str(timedelta(seconds=90605.5))],
    "5400": ["1h30m", "1時間30分", "1時間半", "PT1H30M", "0 days 01:30:00", "1.5 hours", "1 hr, 30 min"],
    "-3600": ["-1:00", "-PT1H", str(timedelta(hours=-1)), "-1 days +23:00:00"],
    None: ["1:2", "9:75", "P1M", "5", "09:00-10:00", "PT", "30m1h"],
}


@pytest.mark.parametrize(
    ("notation", "examples", "truth"),
    [(NUMBER, NUMBERS, Fraction), (DATE, DATES, days), (TIME, TIMES, Fraction)],
)
def test_every_form_gives_the_value(notation, examples, truth):
    right = {cell: value and truth(value) for value, cells in examples.items() for cell in cells}
    assert {cell: exact_quantity(cell, notation, notation.mark) for cell in right} == right
    assert {cell: quantity(cell, notation, notation.mark) for cell in right} == {
        c: v and float(v) for c, v in right.items()
    }


@pytest.mark.parametrize(
    ("unit", "fitting", "others"),
    [
        ("kg", ["5kg", "5 KG", "5㎏", "5", 5.0], ["5g", "5%", "$5", "TRUE"]),
        ("¥", ["¥5", "\\5", "5円", "JPY 5", "5"], ["$5", "5 EUR"]),
        ("k", ["5k", "5K"], ["5", 5, "5M"]),
        ("mw", ["5 mW"], ["5 MW"]),
        ("year", ["5 years", "5 Year"], ["5 months"]),
    ],
)
def test_another_unit_is_not_the_same_number(unit, fitting, others):
    read = [quantity(cell, Notation("number", ".", unit)) for cell in fitting + others]
    assert read == [5] * len(fitting) + [None] * len(others)


def test_a_cell_alone_is_read_the_one_way_it_can_be():
    assert [quantity(cell, Notation("number", ",")) for cell in ("1.5", "1.500", "1,500")] == [1.5, 1500, 1.5]
    assert [quantity(cell, DATE) for cell in ("1/13/1970", "1/2/1970")] == [12, 31]
    assert quantity("1/2/1970", Notation("date")) is None


def random_cell(kind, rng):
    if kind == "number":
        digits = format(
            Decimal(rng.randrange(10 ** rng.randint(1, 18))).scaleb(-rng.randint(0, 4)),
            rng.choice(["f", ",f"]),
        )
        digits = digits.translate(rng.choice([{}, str.maketrans(",.", ".,"), str.maketrans(",.", " ,")]))
        before, after = (
            ["", "", "-", "+", "$", "▲", "(", "¥ "],
            ["", "", "%", " kg", "万", "円", ")", "-", "e3", "k"],
        )
        cell = rng.choice(before) + digits + rng.choice(after)
    else:
        zone = timezone(timedelta(minutes=rng.choice([0, 330, -480])))
        moment = datetime(1930, 1, 1, tzinfo=zone) + timedelta(seconds=rng.uniform(0, 4e9))
        day = (
            ["%Y-%m-%d ", "%Y-%m-%dT", "%d/%m/%y ", "%m/%d/%Y ", "%a %d %b %Y, "]
            if kind == "date"
            else ["", "2 days "]
        )
        clock = ["", "%H:%M", "%H:%M:%S%z", "%H:%M:%S.%f", "%I:%M:%S %p", "%H:%M:%S.%f123Z", "%H時%M分"]
        cell = moment.strftime(rng.choice(day) + rng.choice(clock))
    if rng.random() < 0.2:
        place = rng.randint(0, len(cell))
        cell = cell[:place] + rng.choice("0 9.,:-eT５") + cell[place + rng.randint(0, 1) :]
    return cell.strip() or None


@pytest.mark.slow
@pytest.mark.parametrize(
    "notation",
    [
        *(Notation("number", mark, unit) for mark in (".", ",", None) for unit in ("", "kg", "k", "¥")),
        *(Notation("date", order) for order in ("dmy", "mdy", "ymd", None)),
        *(format_1_notation(kind, False) for kind in ("number", "date")),
        *(Notation("number", mark, unit, percent_limit=50) for mark in (".", ",") for unit in ("", "%")),
        TIME,
        Notation("time", short_times="m:ss"),
    ],
)
def test_a_column_reads_as_its_cells_do(notation):
    rng = random.Random(0)
    cells = [random_cell(notation.kind, rng) for _ in range(1500)]
    column = batch(cells)
    found = quantities(column, "x", notation)
    one_by_one = np.array([quantity(cell, notation, notation.mark) for cell in cells], float)
    assert [
        cells[row]
        for row in np.flatnonzero((found != one_by_one) & (np.isnan(found) != np.isnan(one_by_one)))
    ] == []
    np.testing.assert_array_equal(found, one_by_one)
    rows = np.flatnonzero(np.isfinite(found) & (found != 0))
    assert len(rows) > 20
    exact = exact_quantities(column.take(rows), "x", notation)
    assert [float(exact(place)) for place in range(len(rows))] == found[rows].tolist()


@pytest.mark.parametrize(
    ("cells", "dtype", "right"),
    [
        ([0.1, 1.125], pl.Float32, ["0.1", "1.125"]),
        ([2**60 + 1], pl.Int64, [2**60 + 1]),
        ([True, False], None, [1, 0]),
    ],
)
def test_typed_cells_have_no_decimal_mark(cells, dtype, right):
    column, german = batch(cells, dtype), Notation("number", ",")
    assert quantities(column, "x", german).tolist() == [float(value) for value in right]
    assert list(map(exact_quantities(column, "x", german), range(len(cells)))) == list(map(Fraction, right))


@pytest.mark.parametrize("cell", ["1e-99999999", "0." + "1" * 1000])
def test_absurd_numbers_are_not_made_exact(cell):
    with pytest.raises(InputError, match=r"line 3.*too long"):
        exact_quantities(batch(["1", cell]), "x", NUMBER)


def test_category_keys():
    right = {"007": "7", "7.0": "7", "0": "0", "TRUE": "true", "N/A": "", None: "", "ｱ": "ア", "7.50": "7.50"}
    assert [category_key(cell) for cell in right] == list(right.values())
    assert category_keys(batch(list(right)), "x").to_list() == list(right.values())
    keys = pl.Series(["true", "Yes.", "Aa", "NO"])
    assert loose_keys(keys, Notation("category")).to_list() == ["1", "yes", "Aa", "no"]
    assert loose_keys(keys, format_1_notation("category", False)).to_list() == ["true", "yes", "Aa", "no"]


def test_format_1_reads_as_it_did():
    numbers = {
        "85%": 85,
        "€5": 5,
        "5円": 5,
        "(1,200)": -1200,
        "▲5": None,
        "5kg": None,
        "1万": None,
        "1 200": 1200,
        "(1 200)": None,
        "TRUE": None,
    }
    assert {cell: quantity(cell, format_1_notation("number", False)) for cell in numbers} == numbers
    assert np.isnan(
        quantities(batch(["(1 200)"] * 99), "x", replace(format_1_notation("number", False), mark="."))
    ).all()
    assert quantity("TRUE", format_1_notation("number", True)) == 1
    dates = {
        "13/01/55": 31058,
        "13/01/69": -353,
        "1970-02": 31,
        "1970年2月": 31,
        "1970-01-02T06:00:59+09:00": 1.25,
    }
    dates |= dict.fromkeys(["R5.1.2", "Jan-21", "March 2024", "2023/01/02(月)"])
    assert {cell: quantity(cell, format_1_notation("date", False)) for cell in dates} == dates


def test_a_notation_can_be_saved():
    notation = Notation("date", "ymd", first_year=1930)
    assert msgspec.json.decode(msgspec.json.encode(notation), type=Notation) == notation


def test_a_plain_name_is_never_a_quantity():
    """The glance may pass a name on to the rules, but must not stop anything that they can read."""
    words = ["Jan", "sept", "Mon", "R", "H", "P", "PT", "USD", "US$", "Rs.", "kr", "gene", "x", "e", "T"]
    words += [
        "pm",
        "d",
        "m",
        "at",
        "5",
        "12",
        "2020",
        "5.1.2",
        "9:30",
        " ",
        " ",
        "-",
        ".",
        ",",
        "(",
        ")",
        "_",
    ]
    choose = random.Random(0)
    cells = {"".join(choose.choices(words, k=choose.randint(2, 5))).strip() for _ in range(5000)}
    cells |= {"Mon 5 Jan 2020", "Jan 5, 2020", "R5.1.2", "PT5M", "P12D", "USD (5)", "Rs. 12", "HK$5"}
    for cell in filter(is_plain_name, cells):
        assert (number_parts(cell), quantity(cell, DATE), quantity(cell, TIME)) == (None, None, None), cell
    assert all(map(is_plain_name, ["gene12", "ENSG00000141510", "TP53", "V1", "1007_s_at"]))
