"""A batch, `predict_one` and an exported file must agree."""

import ast
import csv
import json
import pickle
import random
import runpy
import subprocess
import sys
import warnings
from collections import Counter, defaultdict
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from datetime import UTC, date, datetime, time, timedelta, timezone
from decimal import Decimal
from fractions import Fraction
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import rosenblatt
from rosenblatt import InputError
from rosenblatt.base.linear import Linear

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")

OLD = Path(__file__).parents[1] / "models"
WORDS = ["good", "bad", "Très", "ΟΔΟΣ", "हिन्दी", "ｆｕｌｌ", "👍"]
WORDS += ["東京都", "ラーメン", "อร่อย", "!", "it's", "a_b"]
AWKWARD = ["'''", '"""\nraise SystemExit', "\\", "a\u2028b", "{0}", "\u202e", "# coding: ascii"]
RUN_EXPORT = """
import json, sys, warnings, scorer
warnings.simplefilter("ignore")
rows = json.load(sys.stdin)
chances = [list(scorer.predict_proba_one(row).values()) for row in rows if scorer.MODEL["calibration"]]
json.dump([[scorer.predict_one(row) for row in rows], chances], sys.stdout)
"""


def moment(r):
    return datetime(2020, 1, 1) + timedelta(seconds=r.randrange(10**8))


COLUMNS = {
    "plain": lambda r: f"{r.gauss(0, 3):.3f}",
    "german": lambda r: f"{r.uniform(0, 9000):,.{r.choice([0, 2])}f}".translate(str.maketrans(",.", ".,")),
    "yen": lambda r: f"¥{r.randrange(10**6):,}",
    "share": lambda r: f"{r.randrange(100)}%",
    "mass": lambda r: r.choice([f"{r.randrange(900)} kg"] * 12 + ["unknown"]),
    "truth": lambda r: r.choice(["TRUE", "FALSE"]),
    "day": lambda r: f"{moment(r):%d/%m/%Y}",
    "日付": lambda r: "{0.year}年{0.month}月{0.day}日".format(moment(r)),
    "stamp": lambda r: f"{moment(r):%Y-%m-%dT%H:%M:%S}+09:00",
    "clock": lambda r: f"{moment(r):%H:%M}",
    "span": lambda r: f"{r.randrange(30)}h{r.randrange(60)}m",
    "colour": lambda r: r.choice(["red", "Green", "ｂｌｕｅ", *AWKWARD]),
    "shop_id": lambda r: f"{r.randrange(6):03}",
    "'''\"\\name": lambda r: " ".join(r.choices(WORDS, k=r.randrange(3, 12))),
}


def random_rows(r, count):
    gaps = ["", "NA", "#DIV/0!"]
    return [
        {name: r.choice(gaps) if r.random() < 0.04 else cell(r) for name, cell in COLUMNS.items()}
        for _ in range(count)
    ]


def write_csv(path, rows):
    with open(path, "w", newline="", encoding="utf-8") as file:
        writer = csv.DictWriter(file, list(rows[0]), quoting=csv.QUOTE_ALL)
        writer.writeheader()
        writer.writerows(rows)
    return path


def assert_agree(model, rows, batch, export=True):
    labels = model.predict(batch).tolist()
    chances = model.predict_proba(batch) if model.pipeline.classifier.calibration else np.empty(0)
    found = [model.predict_one(row) for row in rows]
    answers = [(found, [list(model.predict_proba_one(row).values()) for row in rows if len(chances)])]
    if export:
        model.export("scorer.py")
        command = [sys.executable, "-S", "-E", "-B", "-c", RUN_EXPORT]
        answers.append(json.loads(subprocess.check_output(command, input=json.dumps(rows).encode())))
    for their_labels, their_chances in answers:
        assert [(one, type(one)) for one in their_labels] == [(one, type(one)) for one in labels]
        np.testing.assert_allclose(their_chances, chances, rtol=0, atol=1e-6)


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(6))
def test_random_tables(folder, seed):
    r = random.Random(seed)
    classes = [["no", "yes"], [1, 2, 3], AWKWARD[:3]][seed % 3]
    rows = [
        row | {"y": classes[(len(row["colour"]) + ("good" in str(row)) + (r.random() < 0.1)) % len(classes)]}
        for row in random_rows(r, 300)
    ]
    model = rosenblatt.train(write_csv("train.csv", rows), "y", model="perceptron")
    kinds = {column.kind for column in model.pipeline.encoder.columns}
    assert kinds == {"number", "date", "time", "category", "text"}
    new = random_rows(r, 120)
    new[0] |= {"colour": "RED.", "mass": "3 lb", "plain": "1e300", "shop_id": "4.0"}
    new[1] |= {"colour": "mauve", "day": "soon", "yen": "▲1万2000円"}
    assert_agree(model, new, write_csv("new.csv", new))


@pytest.mark.slow
@pytest.mark.parametrize("kind", ["kernel", "network"])
@pytest.mark.parametrize("features", [["plain", "day", "truth"], list(COLUMNS)])
def test_other_kinds_predict_but_are_not_exported(folder, kind, features):
    rows = [row | {"y": row["truth"] == "TRUE"} for row in random_rows(random.Random(0), 120)]
    model = rosenblatt.train(rows, "y", model=kind, features=features, epochs=5)
    assert_agree(model, rows, rows, export=False)
    with pytest.raises(InputError, match=f"Only a linear model.* {kind} model"):
        model.export("scorer.py")
    assert not Path("scorer.py").exists()


@pytest.mark.parametrize("path", sorted(OLD.glob("v1-*.csv")), ids=lambda path: path.stem)
def test_format_1(folder, path):
    model, text = rosenblatt.load(path.with_suffix(".json")), path.read_text(encoding="utf-8-sig")
    rows = list(csv.DictReader(text.splitlines(), delimiter=max(",;\t", key=text.split("\n")[0].count)))
    if path.stem == "v1-short-years":  # such a model has no date order, so a row alone may leave it open
        for row in rows:
            try:
                model.predict([row])
            except InputError:
                with pytest.raises(InputError, match="could be several dates"):
                    model.predict_one(row)
            else:
                assert_agree(model, [row], [row], export=False)
        return
    assert_agree(model, rows, path, export=model.kind in ("perceptron", "neuron"))


@pytest.mark.parametrize("filled", [0.2, 0.9])
def test_libsvm(folder, filled):
    r = random.Random(0)
    rows = [{i: round(r.gauss(50, 9), 4) for i in range(1, 12) if r.random() < filled} for _ in range(150)]
    lines = (f"{int(row.get(1, 0) > 48)} " + " ".join(f"{i}:{x}" for i, x in row.items()) for row in rows)
    Path("a.svm").write_text("\n".join(lines))
    model = rosenblatt.train("a.svm", model="perceptron")
    assert_agree(model, rows, "a.svm")
    for bad in {"size": 1}, {1: np.inf}, {1: None}, {-1: 2}, [1, 2]:
        with pytest.raises(InputError, match="index"):
            model.predict_one(bad)
    with pytest.warns(UserWarning, match="never saw"):
        assert model.predict_proba_one({99: 1}) == model.predict_proba_one({})


@pytest.mark.parametrize("fires", [False, True])
def test_the_neuron_settles_ties_as_on_paper(folder, and_gate, fires):
    model = rosenblatt.load("and.json")
    model.predict_one({"x1": 0, "x2": 0})  # a scorer that is then out of date
    line = Linear(np.array([[0.1, 0.2]]), np.array([-0.3]))
    classifier = replace(model.pipeline.classifier, scorer=line, fires_at_zero=fires)
    model.pipeline = replace(model.pipeline, classifier=classifier)
    pairs = list(product(range(-10, 31), range(11)))
    rows = [{"x1": a / 10, "x2": b / 10} for a, b in pairs]
    scores = [Fraction(a + 2 * b - 30, 100) for a, b in pairs]
    assert [model.predict_one(row) for row in rows] == [s >= 0 if fires else s > 0 for s in scores]
    assert_agree(model, rows, rows)
    with pytest.raises(InputError, match="'x2': an empty cell is not a finite number"):
        model.predict_one({"x1": 1, "x2": None})
    with pytest.raises(InputError, match="no probabilities"):
        model.predict_proba_one(rows[0])


@pytest.mark.slow
def test_ties_between_classes_are_exact(folder):
    numbers = np.random.default_rng(0)
    for _ in range(4):
        table = pd.DataFrame(numbers.integers(0, 5, (200, 3)) / 10, columns=list("abc"))
        table["y"] = numbers.integers(0, 3, 200)
        model = rosenblatt.train(table, "y", model="neuron", rate=0.1, epochs=3)
        assert_agree(model, table.to_dict("records"), table)


@pytest.fixture(scope="module")
def model():
    rows = [row | {"y": row["truth"] == "TRUE"} for row in random_rows(random.Random(1), 300)]
    with warnings.catch_warnings(action="ignore"):
        return rosenblatt.train(rows, "y", model="perceptron")


ROW = {name: cell(random.Random(2)) for name, cell in COLUMNS.items()} | {"colour": "red"}
TOKYO = timezone(timedelta(hours=9))
GAPS = [None, np.nan, np.float32("nan"), pd.NA, pd.NaT, np.datetime64("NaT", "s"), Decimal("NaN"), " "]


@pytest.mark.parametrize(
    ("name", "cell", "values"),
    [
        ("plain", "0.1", [0.1, np.float32(0.1), np.float64(0.1), Decimal("0.1"), np.str_("0.1")]),
        ("german", "1,234", [1.234, Decimal("1.234")]),
        ("mass", "5 kg", [5, np.int8(5), 5.0]),
        ("truth", "TRUE", [True, np.True_, 1]),
        ("shop_id", "004", [4, 4.0, np.int64(4), Decimal("4.00")]),
        ("day", "25/02/2021", [date(2021, 2, 25), np.datetime64("2021-02-25"), pd.Timestamp("2021-02-25")]),
        (
            "stamp",
            "2021-02-03T23:30:00Z",
            [
                datetime(2021, 2, 4, 8, 30, tzinfo=TOKYO),
                datetime(2021, 2, 3, 23, 30, tzinfo=UTC),
                pd.Timestamp("2021-02-04 08:30", tz=TOKYO),
                np.datetime64("2021-02-03T23:30", "ns"),
            ],
        ),
        ("clock", "09:05", [time(9, 5)]),
        ("span", "25h", [timedelta(hours=25), pd.Timedelta(hours=25), np.timedelta64(25 * 3600_000, "ms")]),
        *((name, "", GAPS) for name in ("plain", "day", "colour", list(COLUMNS)[-1])),
    ],
)
def test_python_values_are_read_as_their_cells(model, name, cell, values):
    wanted = model.predict_proba_one(ROW | {name: cell})
    for value in values:
        assert model.predict_proba_one(ROW | {name: value}) == wanted, value


def test_names_and_forms_of_a_row(model):
    wanted = model.predict_proba_one(ROW)
    assert list(wanted) == model.classes
    assert (
        model.predict_proba_one({f" {name.upper()}": cell for name, cell in ROW.items()} | {1: 2}) == wanted
    )
    assert model.predict_proba_one(pd.Series(ROW)) == wanted
    assert pickle.loads(pickle.dumps(model)).predict_proba_one(ROW) == wanted
    without = {name: cell for name, cell in ROW.items() if name != "colour"}
    with pytest.raises(InputError, match=r"missing column 'colour'\. Did you mean 'color'"):
        model.predict_one(without | {"color": "red"})
    with pytest.raises(InputError, match="missing column 'colour'"):
        model.predict_one(defaultdict(str, without))
    for bad in "new.csv", [ROW], None:
        with pytest.raises(InputError, match="must be a dict"):
            model.predict_one(bad)


def test_a_model_with_no_header_takes_values_by_place():
    model = rosenblatt.train([[1, 5, "a"], [2, 6, "a"], [8, 5, "b"], [9, 6, "b"]])
    rows = [[9, 5], np.array([1, 6]), {"column 2": 5, "Column 1": 9}, {0: 1, 1: 5, 2: "b"}]
    assert list(map(model.predict_one, rows)) == ["b", "a", "b", "a"]


@pytest.mark.parametrize("value", [np.inf, "-inf", "1e999", 10**400, Decimal("Infinity"), [1, 2]], ids=type)
def test_bad_numbers_are_refused(model, value):
    with pytest.raises(InputError, match=r"'plain': .* is (infinite|not one number)"):
        model.predict_one(ROW | {"plain": value})


@pytest.mark.parametrize(
    ("change", "warning"),
    [
        ({"colour": "mauve"}, "'colour': a value that the model has no weight for"),
        ({"mass": "3 lb"}, "'mass': a cell could not be read"),
        ({"plain": 1e6}, "'plain': a value is far outside"),
        ({"plain": "#REF!"}, "'plain': the error #REF!"),
        ({list(COLUMNS)[-1]: "zzz"}, "no word that the model knows"),
    ],
)
def test_changed_data_is_warned_of(model, change, warning):
    with warnings.catch_warnings(action="error"):
        model.predict_one(ROW)
    with pytest.warns(UserWarning, match=warning):
        model.predict_one(ROW | change)


def test_other_cells_settle_marks_as_in_a_file_of_one_row(folder):
    r = random.Random(0)
    rows = [
        {"a": r.uniform(0, 9), "b": r.uniform(0, 9), "c": moment(r).date(), "d": moment(r).date(), "y": n % 2}
        for n in range(60)
    ]
    model = rosenblatt.train(write_csv("train.csv", rows), "y", model="perceptron")
    numbers = product(["1,400", "1.400"], ["2,5", "2.5", "2"])
    dates = [("01/02/2021", "25/02/2021"), ("01/02/2021", "02/25/2021"), ("01.02.2021", "2021-02-25")]
    for (a, b), (c, d) in product(numbers, dates):
        row = {"a": a, "b": b, "c": c, "d": d}
        Path("one.csv").write_text(f"a;b;c;d\n{a};{b};{c};{d}\n")  # commas would speak for the point
        assert_agree(model, [row], "one.csv", export=False)
        assert_agree(model, [row], [row], export=False)
    with pytest.raises(InputError, match="'c': '01/02/2021' could be several dates"):
        model.predict_one(row | {"c": "01/02/2021"})


def test_a_written_number_follows_the_model_where_the_row_is_silent(folder):
    Path("a.csv").write_text("x;y\n" + "".join(f"{n * 50},5;{n > 20}\n" for n in range(40)))
    model = rosenblatt.train("a.csv", "y", model="perceptron")
    assert model.predict_proba_one({"x": "1.234"}) == model.predict_proba_one({"x": 1234})
    assert model.predict_proba_one({"x": "1,234"}) == model.predict_proba_one({"x": 1.234})


def test_a_lone_text_is_never_a_path(folder):
    r = random.Random(0)
    texts = [" ".join(r.choices([*WORDS, "iris", "csv"], k=6)) for _ in range(100)]
    model = rosenblatt.train({"text": texts, "y": ["iris" in text for text in texts]}, model="perceptron")
    Path("a.csv").write_text("text\niris iris\n")
    new = ["a.csv", "iris", "-", "", "zzz", *texts]
    assert_agree(model, new, {"text": new})


def test_threads_and_forks_need_neither_polars_nor_numba(folder, model):
    with ThreadPoolExecutor(4) as pool:
        rows = random_rows(random.Random(3), 200)
        assert list(pool.map(model.predict_proba_one, rows)) == list(map(model.predict_proba_one, rows))
    model.save("m.json")
    script = f"""
import os, sys, rosenblatt
model = rosenblatt.load("m.json")
wanted = model.predict_proba_one({ROW!a})
assert not {{"polars", "numba", "scipy", "sklearn"}} & set(sys.modules)
if hasattr(os, "fork"):
    model.predict([{ROW!a}])
    if not os.fork():
        os._exit(model.predict_proba_one({ROW!a}) != wanted)
    assert os.wait()[1] == 0
"""
    subprocess.run([sys.executable, "-c", script], check=True)


def test_the_command_keeps_the_model_file(cli, and_gate):
    saved = Path("and.json").read_bytes()
    Path("model.py").write_bytes(saved)
    for name in "and.json", "model.py":
        assert "input file" in cli("export", name, "--out", name).err
    with pytest.raises(InputError, match=r"end the name in \.py"):
        rosenblatt.load("and.json").export("and.json")
    assert Path("and.json").read_bytes() == Path("model.py").read_bytes() == saved
    assert cli("export", "and.json", "--out", "scorer.py").code == 0
    assert runpy.run_path("scorer.py")["predict_one"]({"x1": 1, "x2": 1}) == 1


def test_the_export_defines_each_name_once_and_needs_only_the_standard_library(and_gate):
    rosenblatt.load("and.json").export("scorer.py")
    body = ast.parse(Path("scorer.py").read_text(encoding="utf-8")).body
    names = [one.name for one in body if isinstance(one, ast.FunctionDef | ast.ClassDef)]
    targets = [one.targets[0] for one in body if isinstance(one, ast.Assign)]
    targets += [one.target for one in body if isinstance(one, ast.AnnAssign)]
    names += [name.id for one in targets for name in getattr(one, "elts", [one])]
    assert max(Counter(names).values()) == 1
    modules = {one.module for one in body if isinstance(one, ast.ImportFrom)}
    modules |= {one.names[0].name for one in body if isinstance(one, ast.Import)}
    assert {module.partition(".")[0] for module in modules} <= sys.stdlib_module_names
    undefined = [sys.executable, "-m", "ruff", "check", "--isolated", "--select", "F821", "scorer.py"]
    assert subprocess.run(undefined, capture_output=True).returncode == 0
