"""`predict MODEL -` beside a program that writes a line and waits for its answer."""

import gzip
import json
import re
import subprocess
import sys
import time
from pathlib import Path
from threading import Timer

import pytest

import rosenblatt

GUARD = 120  # seconds; only so that a fault cannot hang the tests


@pytest.fixture
def start():
    started = []

    def run(*options):
        command = [sys.executable, "-m", "rosenblatt", "predict", "m.json", "-", *options]
        process = subprocess.Popen(command, stdin=-1, stdout=-1, stderr=-1)
        started.append((process, guard := Timer(GUARD, process.kill)))
        guard.start()
        return process

    yield run
    for process, guard in started:
        guard.cancel()
        with process:
            process.kill()


def say(process, text, answers=1, encoding="utf-8"):
    process.stdin.write(text.encode(encoding))
    process.stdin.flush()
    return "".join(process.stdout.readline().decode() for _ in range(answers))


def words_and_numbers(text):
    parts = re.split(r"(\d+\.\d+)", text)
    return parts[::2], [float(part) for part in parts[1::2]]


def converse(start, cli, lines, *options, header=True, encoding="utf-8"):
    """Each line is answered before the next is written, and as a file of them all would be."""
    Path("new").write_bytes("".join(lines).encode(encoding))
    whole = cli("predict", "m.json", "new", *options)
    assert whole.code == 0, whole.err
    process = start(*options)
    said = [say(process, line, 1 + (not header and not n), encoding) for n, line in enumerate(lines)]
    rest, errors = process.communicate()
    assert (rest, process.returncode) == (b"", 0), errors
    # BLAS adds up one row in another order than many, so the last digits may differ.
    words, numbers = words_and_numbers("".join(said))
    whole_words, whole_numbers = words_and_numbers(whole.out)
    assert words == whole_words
    assert numbers == pytest.approx(whole_numbers, rel=1e-9)


def test_csv_with_a_title_a_header_and_a_quoted_line_break(shop, start, cli):
    lines = [
        "Sales of May\n\n,year,price,colour,note\n",
        '0,1991,300000.5,blue,"a\nb"\n',
        "1,2024,7e5,red,\r\n",
    ]
    converse(start, cli, lines, "--keep", "year", "--probabilities", "--explain")


@pytest.mark.slow
def test_a_title_and_half_a_quoted_cell_are_waited_out(shop, start):
    process = start()
    say(process, "Sales of May,,,\n", 0)
    time.sleep(3)
    assert say(process, "year,price,colour,note\n") == "prediction\n"
    say(process, '1991,300000,blue,"a\n', 0)
    time.sleep(0.3)
    assert say(process, 'b"\n') == "slow\n"


def test_no_header_with_the_remembered_delimiter_mark_and_encoding(folder, start, cli):
    rows = "".join(f"{n},5;{'赤' if n % 2 else 'x'};{'大' if n > 10 else '小'}\n" for n in range(20))
    Path("old.csv").write_bytes(("重さ;色;型\n" + rows).encode("cp932"))
    rosenblatt.train("old.csv").save("m.json")
    lines = ["1,500;x\n", "19,5;赤\n", "2;赤\n"]
    converse(start, cli, lines, "--threshold", "0.4", "--keep-all", header=False, encoding="cp932")


def test_json_lines_whose_first_lacks_a_key(shop, start, cli):
    rows = [{"year": 1991, "price": 3e5}, {"year": 2010, "price": 5e5, "Colour": "red"}]
    converse(start, cli, [json.dumps(row) + "\n" for row in rows], "--probabilities", header=False)


def test_libsvm(folder, start, cli):
    Path("old").write_text("1 1:1 3:2\n-1 2:1\n" * 9)
    rosenblatt.train("old").save("m.json")
    converse(start, cli, ["0 2:1\n", "0 1:1 3:2\n"], header=False)


def test_an_unseen_libsvm_feature_is_no_sign_of_other_numbering(folder, start, cli):
    Path("old").write_text("1 0:1 2:2\n-1 1:1\n" * 9)
    rosenblatt.train("old").save("m.json")
    converse(start, cli, ["0 0:1 2:2\n", "0 3:1\n"], header=False)


@pytest.mark.slow
def test_one_text_a_line(folder, start, cli):
    Path("old").write_text(
        "".join(f"spam\twin a free prize {n}\nham\tsee you at home {n}\n" for n in range(30))
    )
    rosenblatt.train("old", 1).save("m.json")
    converse(start, cli, ["ok,see you at home\n", '"win a prize\n', "zzz\n", "# free prize\n"], header=False)


@pytest.mark.slow
def test_a_bad_line_is_named_at_once(shop, start):
    process = start()
    assert say(process, "1991,300000,blue\n", 2) == "prediction\nslow\n"
    assert say(process, "1,2\n") == ""
    errors = process.stderr.read().decode()
    assert process.wait() == 2
    assert "standard input, line 2: the row has" in errors
    assert "Answered 1 row" in errors


def test_an_answer_that_later_lines_disprove_is_an_error(folder, start):
    Path("old").write_text("a,b,y\n" + "".join(f"{n}.5,{n % 2},{n // 10}\n" for n in range(20)))
    rosenblatt.train("old").save("m.json")
    process = start()
    assert say(process, "a;b\n1,500;0\n", 2) == "prediction\n1\n"
    _, errors = process.communicate(b"2,5;0\n3,5;1\n4,5;0\n")
    assert process.returncode == 2
    assert b"line 2, column 'a': later lines show that '1,500' was misread" in errors


@pytest.mark.slow
@pytest.mark.parametrize("form", ["gzip", "parquet", "xlsx", "array", "utf-16"])
def test_formats_that_are_read_whole(shop, start, cli, form):
    shop.write_parquet("parquet")
    shop.write_excel("xlsx.xlsx")
    data = {
        "gzip": gzip.compress(Path("shop.csv").read_bytes()),
        "parquet": Path("parquet").read_bytes(),
        "xlsx": Path("xlsx.xlsx").read_bytes(),
        "array": json.dumps(shop.to_dicts(), indent=1).encode(),
        "utf-16": Path("shop.csv").read_text().encode("utf-16"),
    }[form]
    process = start()
    process.stdin.write(data[:-9])
    process.stdin.flush()
    time.sleep(2)  # so that it meets a pipe that is still open
    assert process.communicate(data[-9:])[0].decode() == cli("predict", "m.json", "shop.csv").out


@pytest.mark.slow
def test_a_large_file_whose_last_rows_settle_its_mark(shop, start, cli):
    rows = [f'{1990 + n % 35};{300 + n % 400}.000;red;"{"x" * 40}\n{n}"\n' for n in range(300_000)]
    data = ("year;price;colour;note\n" + "".join(rows) + "2000;1.300.000,5;red;\n" * 5).encode()
    Path("new").write_bytes(data)
    whole = cli("predict", "m.json", "new").out
    assert len(set(whole.split())) > 2
    out, errors = start().communicate(data)
    assert out.decode() == whole, errors


@pytest.mark.slow
def test_each_line_after_the_header_gets_a_line_back(shop, start):
    process, header = start(), "year,price,colour\n"
    assert say(process, header) == "prediction\n"
    for line in "\n", ",,\n", "# a comment\n", "not a row\n", header:
        assert say(process, line) == "\n"
        assert say(process, "1991,300000,blue\n") == "slow\n"
    assert say(process, "\n1991,300000,blue\n\n,,\n", 4) == "\nslow\n\n\n"
    assert say(process, "Total,,\n").strip() in ("slow", "soon", "fast")
    out, errors = process.communicate()
    assert (out, process.returncode) == (b"", 0)
    assert b"empty rows (lines 2, 4, 12, 14, 15)" in errors


@pytest.mark.slow
@pytest.mark.parametrize(
    ("training", "row"),
    [
        ('{"x": 1, "y": "a"}\n{"x": 9, "y": "b"}\n', '{"x": 1}\n'),
        ("a 1:1\nb 2:1\n", "a 1:1\n"),
        ("__label__a good one\n__label__b bad one\n", "good one\n"),
        ("text,stars,y\nbad service,1,a\ngood,5,b\n", "bad service,\n"),
    ],
)
def test_a_blank_line_of_any_format_gets_one_back_however_soon_the_pipe_ends(folder, start, training, row):
    Path("old").write_text(training)
    rosenblatt.train("old").save("m.json")
    process = start()
    assert say(process, row, 2) + say(process, "\n") + say(process, row) == "prediction\na\n\na\n"
    assert start().communicate(f"{row}\n{row}".encode())[0] == b"prediction\na\n\na\n"
