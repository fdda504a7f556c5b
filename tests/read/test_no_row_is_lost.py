"""A row is never lost, nor a column changed, because of what its cells happen to say."""

import csv
import io
import json
import random
import subprocess
import sys
import warnings
from pathlib import Path

import polars as pl
import pytest

import rosenblatt

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")

WORDS = ["Total", "合計", "時計", "設計", "Average", "Sum", "b) disagree", "a) agree", "Note: bad service"]
WORDS += ["# good", "#1", "* fine", "// x", "% off", "※注意", "Source: us", "© me", "kg", "(EUR)", "Response"]
WORDS += ["red", "New York", "a, b", 'the "best"', "___", "1) first", "café", "Grand total", "name"]
CLASSES = [["0", "1"], ["no", "yes"], ["Total", "時計", "Average"], ["a) agree", "b) disagree"], ["mm", "kg"]]
QUANTITIES = ["{}", "{}.5", "{}kg", "{} cm", "${}", "{}%", "12:{:02}", "2024-03-{:02}", "{}円"]


def clean_table(seed):
    """A header and rows. No row is empty, and each feature has several values."""
    r = random.Random(seed)
    height, classes = r.choice([8, 12, 40, 260]), r.choice(CLASSES)
    columns = {}
    for name in r.sample(["size", "品目", "answer", "weight", "remark", "price"], r.randint(1, 4)):
        form = r.choice(QUANTITIES)
        values = (
            r.sample(WORDS, 3) if r.random() < 0.6 else [form.format(n) for n in r.sample(range(1, 29), 5)]
        )
        cells = values * 2 + [r.choice(values) if r.random() < 0.7 else "" for _ in range(height)]
        columns[name] = r.sample(cells[:height], height)
    labels = r.sample((classes * height)[:height], height)
    names = list(columns)
    names.insert(r.choice([0, len(names)]), "outcome")
    columns["outcome"] = labels
    return names, [list(row) for row in zip(*map(columns.get, names), strict=True)]


def written(rows, delimiter=","):
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter, lineterminator="\n").writerows(rows)
    return text.getvalue()


def trained(seed):
    names, rows = clean_table(seed)
    Path("t.csv").write_text(written([names, *rows], ",;\t"[seed % 3]), encoding="utf-8")
    return names, rows, rosenblatt.train("t.csv", "outcome", holdout=0, epochs=1, out="m.json")


def without_label(names, rows):
    place = names.index("outcome")
    return [kept for row in [names, *rows] if any(kept := row[:place] + row[place + 1 :])]


@pytest.mark.parametrize("seed", range(60))
def test_a_clean_table_comes_back_whole(folder, seed):
    names, rows, model = trained(seed)
    assert model.training["rows"] == model.train_scores.rows == len(rows)
    assert {*model.pipeline.schema.notations, "outcome"} == set(names)
    assert {str(label) for label in model.classes} == {row[names.index("outcome")] for row in rows}
    assert model.evaluate("t.csv").rows == len(rows)

    header, *new = without_label(names, rows)
    expected = model.predict([dict(zip(header, row, strict=True)) for row in new]).tolist()
    for lines in new, new[:3]:
        Path("new.csv").write_text(written([header, *lines], ",;\t"[seed % 3]), encoding="utf-8")
        assert model.predict("new.csv").tolist() == expected[: len(lines)]


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(0, 24, 3))
def test_a_pipe_answers_each_row_of_a_clean_table_in_turn(folder, seed):
    names, rows, model = trained(seed)
    header, *new = without_label(names, rows)[:25]
    expected = model.predict([dict(zip(header, row, strict=True)) for row in new]).tolist()
    command = [sys.executable, "-m", "rosenblatt", "predict", "m.json", "-"]
    with subprocess.Popen(command, stdin=-1, stdout=-1, stderr=-1, encoding="utf-8") as process:
        for row, answer in zip([header, *new], ["prediction", *expected], strict=True):
            print(written([row]), end="", file=process.stdin, flush=True)
            assert process.stdout.readline() == f"{answer}\n"


def train(text, *arguments, **options):
    Path("t.csv").write_text(text, encoding="utf-8")
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        model = rosenblatt.train("t.csv", *arguments, **options)
    return model, " ".join(str(warning.message) for warning in caught)


def test_rows_that_add_up_are_data_if_their_class_is_ordinary(folder):
    assert train("firm,n,y\nA,2,1\nB,4,0\nTotal,6,1\nC,5,0\nTotal,5,0\n")[0].training["rows"] == 5


@pytest.mark.parametrize("last", ["Total,3,2", "時計,3,2", "A,3,Average", "c) other,,2"])
def test_a_class_of_one_row_is_data_when_in_doubt(folder, last):
    model, said = train("firm,n,y\nA,2,1\nB,4,0\nTotal,6,1\nC,5,0\nTotal,5,0\n" + last)
    assert (model.training["rows"], len(model.classes), "Skipped" in said) == (6, 3, False)


@pytest.mark.parametrize("options", [{}, {"stream": True}])
def test_a_total_of_the_labels_is_no_class(folder, options):
    text = "firm,n,y\nA,2,1\nB,4,0\nC,6,1\nD,5,0\nTotal,17,2\n"
    model, said = train(text, **options)
    assert (model.training["rows"], model.classes) == (4, [0, 1])
    assert "Skipped totals (line 6)" in said
    assert model.partial_fit("t.csv").classes == [0, 1]
    assert rosenblatt.train("t.csv", drop="firm").classes == [0, 1]
    assert len(model.predict("t.csv")) == 5


def test_amounts_with_units_are_no_header(folder):
    model, _ = train("".join(f"{10 + n * n}kg,{50 + n % 7}kg,{'abc'[n % 3]}\n" for n in range(30)))
    assert model.training["rows"] == 30


def test_names_with_units_are_a_header(folder):
    model, _ = train("1月,2月,y\n" + "".join(f"{n % 5},{n % 7},{n % 2}\n" for n in range(30)))
    assert list(model.pipeline.schema.notations) == ["1月", "2月"]


def test_a_second_header_names_the_blank_columns_and_the_model_remembers_it(folder):
    header = "Cycle?,Walk?,Own?,,Rank,,Commute?\nResponse,Response,Bike,Car,Price,Speed,Response\n"
    rows = [
        f"{'NY'[n % 2]},{'NY'[n % 3 > 0]},{'Bike' * (n % 2)},"
        f"{'Car' * (n % 3 > 0)},{1 + n % 2},{2 - n % 2},{'NY'[n % 5 > 1]}\n"
        for n in range(40)
    ]
    model, _ = train(header + "".join(rows), out="m.json")
    assert (model.training["rows"], model.classes) == (40, ["N", "Y"])
    assert list(model.pipeline.schema.notations) == ["Cycle?", "Walk?", "Own?", "Car", "Rank", "Speed"]
    assert len(rosenblatt.load("m.json").predict("t.csv")) == 40


def test_a_ruled_footer(folder):
    rows = "".join(f"{n % 7};{'ab'[n > 5]}\n" for n in range(12))
    model, said = train(
        f'size;kind\n{rows}__________\n"Until 2001: old\n\nFrom 2011: new."\n© Office, 2020\n'
    )
    assert model.training["rows"] == 12
    assert "footnotes (lines 14, 15, 18)" in said


def test_an_empty_row_is_named_to_the_user_of_a_model(folder):
    model, _ = train("x,z,y\n1,2,a\n8,9,b\n")
    Path("new.csv").write_text("x,z\n1,2\n,\n\n8,9\n\n")
    with pytest.warns(UserWarning, match=r"Skipped empty rows \(lines 3, 4\)"):
        assert model.predict("new.csv").tolist() == ["a", "b"]


def test_an_empty_json_object_is_a_row(folder):
    model, _ = train("x,z,y\n1,2,a\n8,9,b\n")
    Path("new.jsonl").write_text('{"x": 1, "z": 2}\n{"x": null}\n{"x": 8, "z": 9}\n')
    assert len(model.predict("new.jsonl")) == 3


@pytest.mark.parametrize("delimiter", " \t,")
def test_quotes_as_r_escapes_them(folder, delimiter):
    lines = [['"size"', '"y"'], *([[r'"3\" nail, long"', '"b"'], [r'"5\""', '"a"'], ['"plain"', '"a"']] * 3)]
    model, _ = train("".join(delimiter.join(line) + "\n" for line in lines))
    assert model.pipeline.encoder.columns[0].values == ['3" nail, long', '5"', "plain"]


def test_a_backslash_before_a_closing_quote_is_no_escape(folder):
    model, _ = train("path,y\n" + '"C:\\a\\",u\n"say ""hi""",v\n' * 3)
    assert model.pipeline.encoder.columns[0].values == ["C:\\a\\", 'say "hi"']


@pytest.mark.parametrize("names", [["y"], ["2019", "2020", "y"], ["2019", "2020"]])
def test_the_header_of_r_with_one_name_or_with_years(folder, names):
    rows = [[f'"{n + 1}"', *[f"{n % 4}.5"] * (len(names) - 1), f'"{"ab"[n % 2]}"'] for n in range(12)]
    model, _ = train(
        "".join(" ".join(row) + "\n" for row in [[f'"{name}"' for name in names], *rows]), features=1
    )
    assert model.pipeline.schema.format.columns == ["row.names", *names]
    assert model.training["rows"] == 12


def test_fasttext_lines_may_start_with_a_hashtag(folder):
    model, _ = train("#win a prize __label__spam\n#home at six __label__ham\n" * 5)
    assert (model.training["rows"], model.classes) == (10, ["ham", "spam"])


def test_evaluate_reads_a_class_that_predict_had_to_mark_as_text(folder):
    model, _ = train("x,y\n1,-ve\n2,-ve\n8,=pos\n9,=pos\n")
    rosenblatt.predict(model, "t.csv", "out.csv", keep="x")
    assert model.evaluate("out.csv", "prediction").accuracy == 1


def test_a_model_of_an_earlier_format_keeps_its_rules_for_cells(folder):
    rosenblatt.train({"tag": ["b'red'", "b'blue'"] * 3, "y": ["u", "v"] * 3}).save("m.json")
    saved = json.loads(Path("m.json").read_text())
    del saved["table"]["cell_rules"]
    Path("m.json").write_text(json.dumps(saved | {"version": 2}))
    assert rosenblatt.load("m.json").predict(pl.DataFrame({"tag": [b"red", b"blue"]})).tolist() == ["u", "v"]
