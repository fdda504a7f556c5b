"""A table gives the same model and the same predictions in whatever form it is saved."""

import csv
import gzip
import json
import random
from datetime import datetime, timedelta
from decimal import Decimal

import polars as pl
import pytest
import xlsxwriter
from tables import sized

import rosenblatt
from rosenblatt.base.limits import Sizes

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")
ROWS = 120
TOWNS = ["New York", "Köln", "São Paulo", "Rome"]
WORDS = ["free", "prize", "lunch", "home", "late", "cash", "train", "soon", "call"]


def random_table(choose):
    """Rows of Python values. Where two forms could clash, as 1,250 and 01/02/2024 do, the values avoid it."""
    makers = {
        "weight": lambda: Decimal(choose.randrange(10, 900_000)) / 100 + Decimal("0.0001"),
        "change": lambda: Decimal(choose.randrange(-900, 900)),
        "share": lambda: Decimal(choose.randrange(100)) / 100,
        "price": lambda: Decimal(choose.randrange(100, 999)) + Decimal("0.25"),
        "member": lambda: choose.random() < 0.5,
        "town": lambda: choose.choice(TOWNS),
        "when": lambda: (
            datetime(2019, 5, 13)
            + timedelta(365 * choose.randrange(5) + choose.randrange(14), choose.randrange(86400))
        ),
        "took": lambda: timedelta(seconds=choose.randrange(86400)),
        "note": lambda: " ".join(choose.choices(WORDS, k=5)),
    }
    names = ["weight", *choose.sample(list(makers)[1:], choose.randrange(1, 8))]
    rows = [{name: makers[name]() for name in names} for _ in range(ROWS)]
    for row in rows:
        row["label"] = "big" if row["weight"] + choose.randrange(3000) > 6000 else "small"
    for row in choose.sample(rows, 5):
        row[choose.choice(names[1:])] = None
    return rows


def write_text(rows, path, choose):
    delimiter = choose.choice(",;\t|")
    comma, grouped, percent = (choose.random() < 0.5 for _ in range(3))
    minus, currency = choose.choice("-▲−"), choose.choice(["{}", "€{}", "{} €"])
    dates = choose.choice(
        ["%Y-%m-%d %H:%M:%S", "%d.%m.%Y %H:%M:%S", "%m/%d/%Y %I:%M:%S %p", "%d %b %Y %H:%M:%S"]
    )
    truths, gap = choose.choice([("FALSE", "TRUE"), ("False", "True"), ("0", "1")]), choose.choice(["", "NA"])
    case = choose.choice([str, str.upper])

    def cell(name, value):
        if value is None:
            return "" if name == "note" else gap
        if isinstance(value, bool):
            return truths[value]
        if isinstance(value, Decimal):
            text = f"{value * 100:.0f}%" if name == "share" and percent else f"{value:{',' * grouped}f}"
            text = (text.translate(str.maketrans(".,", ",.")) if comma else text).replace("-", minus)
            return currency.format(text) if name == "price" else text
        return (
            value.strftime(dates)
            if isinstance(value, datetime)
            else case(value)
            if name == "town"
            else str(value)
        )

    encoding = choose.choice(["utf-8", "utf-8-sig", "utf-16", *["cp1252"] * (minus == "-")])
    opener, title, end = (
        choose.choice([open, gzip.open]),
        choose.random() < 0.3,
        choose.choice(["\n", "\r\n"]),
    )

    def write(rows):
        with opener(path, "wt", encoding=encoding, newline="") as file:
            writer = csv.writer(file, delimiter=delimiter, lineterminator=end)
            writer.writerows([["# exported by the shop"]] * title + [list(rows[0])])
            writer.writerows([cell(*item) for item in row.items()] for row in rows)
        return path

    return write


def typed(rows):
    return [{name: float(v) if isinstance(v, Decimal) else v for name, v in row.items()} for row in rows]


def write_workbook(rows, path, choose):
    def write(rows):
        with xlsxwriter.Workbook(path, {"default_date_format": "yyyy-mm-dd hh:mm:ss"}) as book:
            sheet, span = book.add_worksheet(), book.add_format({"num_format": "[h]:mm:ss"})
            sheet.write_row(0, 0, list(rows[0]))
            for line, row in enumerate(typed(rows), 1):
                for place, value in enumerate(row.values()):
                    sheet.write(line, place, value, span if isinstance(value, timedelta) else None)
        return path

    return write


def write_parquet(rows, path, choose):
    return lambda rows: pl.DataFrame(typed(rows), infer_schema_length=None).write_parquet(path) or path


def write_json(rows, path, choose):
    def write(rows):
        lines = [json.dumps(row, default=str) for row in typed(rows)]
        path.write_text("\n".join(lines) if one_a_line else "[" + ",\n".join(lines) + "]")
        return path

    one_a_line = choose.random() < 0.5
    return write


def in_memory(rows, path, choose):
    return typed


FORMS = [*[write_text] * 5, write_workbook, write_parquet, write_json, in_memory]


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(40))
def test_two_random_forms_give_the_same_predictions(tmp_path, seed):
    choose = random.Random(seed)
    rows = random_table(choose)
    first, second = (choose.choice(FORMS)(rows, tmp_path / name, choose) for name in "ab")
    model = rosenblatt.train(first(rows))
    expected = model.predict(first(rows)).tolist()
    assert set(expected) == {"big", "small"}
    assert set(model.pipeline.schema.notations) == set(rows[0]) - {"label"}

    model.save(tmp_path / "m.json")
    model, small = rosenblatt.load(tmp_path / "m.json"), Sizes(batch_bytes=500, large_file=0)
    assert model.predict(second(rows)).tolist() == expected
    assert sized(model.predict)(second(rows), sizes=small).tolist() == expected
    for place in choose.sample(range(ROWS), 6):
        assert model.predict(second([rows[place]])).tolist() == [expected[place]]

    for other in (
        sized(rosenblatt.train)(second(rows)),
        sized(rosenblatt.train)(second(rows), stream=True, sizes=small),
    ):
        assert (other.pipeline.classifier.scorer.weights == model.pipeline.classifier.scorer.weights).all()
        assert other.predict(first(rows)).tolist() == expected
    proofs = [rosenblatt.separable(form(rows)).record for form in (first, second)]
    assert [(one["separable"], one["rows"], len(one["features"])) for one in proofs[1:]] == [
        (proofs[0]["separable"], proofs[0]["rows"], len(proofs[0]["features"]))
    ]
