"""Text formats other than delimited text, and the formats that are refused by name."""

import io
import json
import os
import pickle
import sqlite3
import tarfile
from datetime import date, timedelta

import numpy as np
import pandas as pd
import polars as pl
import pytest
import scipy.io.arff
from PIL import Image

from rosenblatt.base.errors import InputError
from rosenblatt.base.limits import Sizes
from rosenblatt.read.open import open_table
from rosenblatt.read.options import ReadOptions


def read(data, **options):
    with open_table(data, ReadOptions(**options)) as table:
        return table, [list(row) for batch in table.read() for row in batch.cells.rows()]


ARFF = """@RELATION 'a garden'
@attribute 'soil type' {clay, 'dark, loam'} % a comment
@ATTRIBUTE water\tREAL
@attribute sown date "dd/MM/yyyy HH:mm"
@attribute note string
@attribute plot{3,1}
@data
clay, 1.50, "02/01/2024 10:30", 'it\\'s 5%', 1 % why
% between rows

'dark, loam',?,?,it's,3,{1}
{1 2, 3 "a b"}
{}
"""


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
def test_arff(save, end):
    table, rows = read(save(("% notes\n" * 2000 + ARFF).replace("\n", end)), sizes=Sizes(batch_bytes=50))
    assert table.columns == ["soil type", "water", "sown", "note", "plot"]
    assert table.categorical == {"soil type", "plot"}
    assert rows == [
        ["clay", "1.50", "2024-01-02 10:30:00", "it's 5%", "1"],
        ["dark, loam", None, None, "it's", "3"],
        ["clay", "2", "1970-01-01", "a b", "3"],
        ["clay", "0", "1970-01-01", None, "3"],
    ]


def test_arff_agrees_with_scipy(save):
    text = "@relation r\n@attribute x numeric\n@attribute y {a,'b c'}\n@data\n-.5,'b c'\n1e3,a\n"
    expected, _ = scipy.io.arff.loadarff(io.StringIO(text))
    assert [(float(x), y.encode()) for x, y in read(save(text))[1]] == expected.tolist()


def arff_dates(save, pattern, texts):
    header = f'@relation r\n@attribute day date "{pattern}"\n@data\n'
    return [day for (day,) in read(save(header + "\n".join(texts)))[1]]


def test_arff_short_years_are_within_80_years_before_today_and_20_after(save):
    days = [date.today() + timedelta(365.25 * years) for years in (-79.99, -72, -50, -27, 0, 19.99)]
    assert arff_dates(save, "dd/MM/yy", [f"{day:%d/%m/%y}" for day in days]) == list(map(str, days))


@pytest.mark.parametrize("pattern", ["dd/MM/yy", "dd/MM/yyyy"])
def test_arff_full_years_stay(save, pattern):
    assert arff_dates(save, pattern, ["01/02/1855", "01/02/2155"]) == ["1855-02-01", "2155-02-01"]


@pytest.mark.parametrize("space", ["\u3000", "\xa0", "\u2028", "\x85"])
def test_fasttext_splits_only_at_ascii_spaces(save, space):
    rows = read(save(f"__label__新宿{space}東 a{space}b{space}c\n__label__新宿{space}西\vd\n"))[1]
    assert rows == [[f"a{space}b{space}c", f"新宿{space}東"], ["d", f"新宿{space}西"]]


def test_fasttext(save):
    table, rows = read(save('__label__a one, "two"\n\nthree __label__b\n__label__a\tfour\nfive\n'))
    assert table.columns == ["text", "label"]
    assert rows == [['one, "two"', "a"], ["three", "b"], ["four", "a"], ["five", None]]


def test_a_fasttext_model_takes_lines_without_labels(save):
    trained = read(save("__label__pet my dog\n__label__food add salt\n"))[0].format
    assert read(save("dog, cat\nsalt, eggs\n"), trained=trained)[1] == [
        ["dog, cat", None],
        ["salt, eggs", None],
    ]
    assert read(save("id,text\n1,dog\n"), trained=trained)[1] == [["1", "dog"]]


RECORDS = [{"x": n, "note": "a},\n{", "y": "ab"[n % 2]} for n in range(30)]
JSON_FORMS = {
    "array": json.dumps(RECORDS),
    "pretty": json.dumps(RECORDS, indent=2),
    "pretty objects": "\n".join(json.dumps(record, indent=2) for record in RECORDS),
    "an object a line": "[\n" + ",\n".join(map(json.dumps, RECORDS)) + "\n]\n",
    "lines": "\n".join(map(json.dumps, RECORDS)),
}


@pytest.mark.parametrize("form", JSON_FORMS)
@pytest.mark.parametrize("size", [1, 70, 1 << 20])
def test_json(save, form, size):
    table, rows = read(save(JSON_FORMS[form]), sizes=Sizes(batch_bytes=size))
    assert table.columns == ["x", "note", "y"]
    assert rows == [list(map(str, record.values())) for record in RECORDS]


def test_json_numbers_stay_as_typed(save):
    assert read(save('[{"x": 0.10000000000000000001, "y": 1.0}]'))[1] == [["0.10000000000000000001", "1.0"]]


def test_a_late_json_key_is_read_and_is_not_the_label(save):
    table, rows = read(save('{"x":1,"y":2}\n' * 99 + '{"x":1,"y":2,"z":3}'), sizes=Sizes(batch_bytes=50))
    assert (table.columns, rows[0], rows[-1]) == (["x", "z", "y"], ["1", None, "2"], ["1", "3", "2"])


def test_a_json_key_that_the_model_needs_is_a_gap(save):
    table, rows = read(save('{"x": 1}'), needed=["x", "z"])
    assert dict(zip(table.columns, rows[0], strict=True)) == {"x": "1", "z": None}
    assert read(save('{"w": 1}'), needed=["x", "z"])[0].columns == ["w"]


@pytest.mark.parametrize(
    ("content", "form"),
    [
        ("# a comment\n" * 2000 + "1 1:2\n0 2:1\n", "libsvm"),
        ("1\t1:10\t2:30\n0\t1:15\t2:45\n", "libsvm"),
        ("1 3:25\n0 4:30\n", "libsvm"),
        ("y\tat\n" + "1\t10:30\n0\t11:45\n" * 5, "TSV"),
        ("1\t10:30\n0\t11:45\n" * 5, "TSV"),
        ("y\tscore\n" + "1\t3:1\n0\t0:2\n" * 5, "TSV"),
        ("9:15\t10:30\t12:00\ta\n" * 5, "TSV"),
        ("label,text\n" + "__label__a,one two\n" * 5, "CSV"),
        ("1 | 10:30\n0 | 11:45\n" * 5, "CSV"),
        ("<DATE>\t<OPEN>\n1\t2\n3\t4\n", "TSV"),
        ("[mm],[kg]\n1,2\n3,4\n", "CSV"),
        ("a\tb\nc\td\nc\tm\nd\tm\n", "TSV"),
    ],
    ids=lambda value: value[:20],
)
def test_formats_that_look_alike(save, content, form):
    with open_table(save(content)) as table:
        assert table.form.startswith(form)


def written(write):
    write(out := io.BytesIO())
    return out.getvalue()


def database():
    connection = sqlite3.connect(":memory:")
    connection.execute("create table t (x)")
    return connection.serialize()


FRAME = pd.DataFrame({"x": [1, 2], "y": [3, 4]})
REFUSED = [
    ("SQLite", database()),
    ("NumPy", written(lambda out: np.save(out, np.eye(2)))),
    ("NumPy", written(lambda out: np.savez(out, X=np.eye(2)))),
    ("pickle", pickle.dumps(FRAME)),
    ("Feather", written(FRAME.to_feather)),
    ("Arrow", written(pl.DataFrame({"x": [1]}).write_ipc_stream)),
    ("Avro", written(pl.DataFrame({"x": [1]}).write_avro)),
    ("MATLAB", written(lambda out: scipy.io.savemat(out, {"x": 1}))),
    *[("Stata", written(lambda out, v=v: FRAME.to_stata(out, version=v))) for v in (114, 118)],
    *[
        (name, written(lambda out, kind=kind: Image.new("RGB", (2, 2)).save(out, kind)))
        for name, kind in [
            ("PDF", "PDF"),
            *(("image", kind) for kind in ("PNG", "JPEG", "GIF", "BMP", "TIFF")),
        ]
    ],
    ("tar archive", tarfile.TarInfo("a.csv").tobuf()),
    ("HTML", FRAME.to_html()),
    ("XML", FRAME.to_xml(parser="etree")),
    *[("JSON", FRAME.to_json(orient=way)) for way in ("columns", "index", "split", "values", "table")],
    ("shape of JSON", json.dumps({"data": RECORDS}, indent=1)),
    ("JSON with no object", "[1, 2, 3]"),
    ("line 1: this is not JSON", "// exported\n" + json.dumps(RECORDS, indent=1)),
    ("cut short", json.dumps(RECORDS)[:-1]),
    ("row 30: this is not valid JSON", json.dumps(RECORDS, indent=1)[:-9]),
    ("4,000 different keys", "".join(f'{{"k{n}": 1}}\n' for n in range(4000))),
    ("Vowpal", "1 | size:3 red\n-1 | size:1 blue\n"),
    ("Vowpal", "1 2.0 'one|words red round\n-1 |words blue\n"),
    ("Orange", "x\ty\ncontinuous\tdiscrete\n\tclass\n1\ta\n"),
    ("Orange", "x\ty\nc\ta b\n\t\n1\ta\n"),
    ("line 2: this is multi-label libsvm", "1 1:2\n1,3 2:1\n"),
    ("multi-label libsvm", "1,2 1:2\n1,3 2:1\n"),
    ("line 2: this is multi-label fastText", "__label__a x\n__label__a __label__b y\n"),
    ("line 14: 'sand' is not a declared", ARFF + "sand,1,?,x,1\n"),
    ("line 14: the row has 2 values", ARFF + "clay,1\n"),
    ("line 14: indices must rise", ARFF + "{9 1}\n"),
    ("instance weight", ARFF.replace("{1}", "{2}")),
    ("relational", ARFF.replace("string", "relational")),
]


@pytest.mark.parametrize(("message", "content"), REFUSED, ids=[message for message, _ in REFUSED])
def test_refused_by_name(save, message, content):
    path = save(content)
    with pytest.raises(InputError) as error:
        read(path)
    assert message in str(error.value).replace(str(path), "")  # the path holds the name of the test


def test_a_pandas_index_in_parquet_comes_first(save):
    table, rows = read(save(FRAME.set_index(pd.Index(["a", "b"], name="id")).to_parquet()))
    assert (table.columns, rows) == (["id", "x", "y"], [["a", 1, 3], ["b", 2, 4]])


@pytest.mark.parametrize("in_parquet", [False, True])
@pytest.mark.parametrize(
    "column",
    [
        *[
            pd.period_range("1969-12-30", periods=3, freq=f)
            for f in ["Y", "Q", "Q-MAR", "M", "W", "W-WED", "D", "h", "min", "s"]
        ],
        *[pd.to_datetime([f"2024-01-01 01:30:05{zone}"] * 3) for zone in ("+05:30", "-03:30")],
    ],
    ids=lambda column: str(column.dtype),
)
def test_periods_and_zones_are_as_in_the_csv(save, column, in_parquet):
    frame = pd.DataFrame({"when": column.insert(1, pd.NaT), "y": "a"})
    expected = pl.read_csv(frame.to_csv(index=False).encode(), infer_schema=False).rows()
    assert read(save(frame.to_parquet()) if in_parquet else frame)[1] == list(map(list, expected))


def test_parquet_without_an_offset_leaves_the_environment_alone(save, monkeypatch):
    path = save(pd.DataFrame({"when": pd.to_datetime(["2024-01-01"], utc=True), "y": "a"}).to_parquet())
    monkeypatch.setattr("rosenblatt.read.formats.parquet.os", None)
    assert read(path)[1] == [["2024-01-01 00:00:00.000000+00:00", "a"]]


def test_parquet_with_an_offset_restores_the_environment(save):
    before = dict(os.environ)
    read(save(pd.DataFrame({"when": pd.to_datetime(["2024-01-01 01:30+05:30"])}).to_parquet()))
    assert dict(os.environ) == before


@pytest.mark.parametrize("in_parquet", [False, True])
@pytest.mark.parametrize("dtype", [pl.Date, pl.Datetime("ms"), pl.Datetime("us"), pl.Datetime("us", "UTC")])
def test_infinite_dates(save, dtype, in_parquet):
    largest = 2**31 - 1 if dtype == pl.Date else 2**63 - 1  # as DuckDB stores infinity
    frame = pl.DataFrame({"until": pl.Series([largest, -largest, 0, None]).cast(dtype)})
    cells = [cell for (cell,) in read(save(written(frame.write_parquet)) if in_parquet else frame)[1]]
    assert [cell and cell[:10] for cell in cells] == ["infinity", "-infinity", "1970-01-01", None]


def test_unannotated_strings_in_parquet(save):
    frame = pl.DataFrame({"town": ["Łódź".encode(), b"12", None, b"\xff"]})
    assert read(save(written(frame.write_parquet)))[1] == [["Łódź"], ["12"], [None], [r"b'\xff'"]]


def test_durations_in_frames():
    assert read(pd.DataFrame({"d": pd.to_timedelta(["26h", None])}))[1] == [["1 days 02:00:00"], [None]]
    assert read({"d": np.array([90 * 10**9], "m8[ns]")})[1] == [["0:01:30"]]
