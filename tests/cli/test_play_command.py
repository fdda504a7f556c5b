import json
import re
from pathlib import Path

import pytest

import rosenblatt
from rosenblatt import Neuron


def lesson_in(path):
    text = Path(path).read_text("utf-8")
    return json.loads(re.search(r'<script id="run"[^>]*>(.*?)</script>', text)[1])["lesson"]


@pytest.mark.parametrize(
    ("data", "outputs"),
    [([], [0, 0, 0, 1]), (["XOR"], [0, 1, 1, 0]), (["1101"], [1, 1, 0, 1]), (["a and not b"], [0, 0, 1, 0])],
)
def test_it_starts_from_a_gate(cli, folder, data, outputs):
    assert cli("play", *data).code == 0
    assert lesson_in("play.html")["points"] == [[i // 2, i % 2, t] for i, t in enumerate(outputs)]


def test_the_options_are_the_pages_settings(cli, folder):
    options = "--rule sign --rate 0.1 --init random --seed 3 --order sample --max-steps 50 --no-fires-at-zero"
    assert cli("play", "moons", "--html", "a.html", "--lang", "ja", *options.split()).code == 0
    start = Neuron(init="random", seed=3).fit([[0, 0]], [1]).history.replay.first
    settings = {"rule": "sign", "rate": 0.1, "seed": 3, "order": "sample"}
    expected = settings | {"start": [*start.weights[0], *start.biases], "maxSteps": 50, "firesAtZero": False}
    assert {name: lesson_in("a.html")[name] for name in expected} == expected
    assert '<html lang="ja">' in Path("a.html").read_text("utf-8")
    rosenblatt.play(
        "moons", "b.html", init="random", max_steps=50, fires_at_zero=False, lang="ja", **settings
    )
    assert Path("b.html").read_bytes() == Path("a.html").read_bytes()


@pytest.mark.parametrize(
    ("text", "points"),
    [
        ("a;b;y\n1,5;2;no\n-0,25;4;yes\n;1;no\n", [[1.5, 2, 0], [-0.25, 4, 1]]),
        ("a,b,y\n1,7,1\n2,7,-1\n3,7,1\n", [[1, 7, 1], [2, 7, 0], [3, 7, 1]]),
        (
            "a,b,y\n" + "".join(f"{i},{i % 7},{i % 2}\n" for i in range(1000)),
            [[i, i % 7, i % 2] for i in range(1000)],
        ),
    ],
    ids=["decimal commas and a gap", "a constant column", "a counting column, at the limit"],
)
def test_it_starts_from_a_table(cli, folder, text, points):
    Path("t.csv").write_text(text)
    result = cli("play", "t.csv")
    assert result.code == 0, result.err
    assert lesson_in("play.html")["points"] == points
    assert Path("play.html").stat().st_size < 1_000_000


@pytest.mark.parametrize(
    ("classes", "names", "sizes"),
    [("virginica,setosa", ["setosa", "virginica"], [50, 50]), ("setosa", ["the rest", "setosa"], [100, 50])],
)
def test_two_columns_and_two_classes_are_picked(cli, folder, classes, names, sizes):
    assert cli("play", "iris", "--features", "petal length,petal width", "--classes", classes).code == 0
    lesson = lesson_in("play.html")
    assert (lesson["inputs"], lesson["classes"]) == (["petal length", "petal width"], names)
    assert [[point[2] for point in lesson["points"]].count(k) for k in (0, 1)] == sizes


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ("majority", "two inputs"),
        ("iris", "--classes"),
        ("iris --classes setosa", "--features"),
        ("words.csv", "two columns of numbers"),
        ("long.csv", "up to 1,000 points"),
        ("huge.csv", "values up to"),
        ("missing.csv", "no such file"),
        ("and --label y", "is for a table"),
        ("and --html old", ".html"),
        ("and --init 1,2", "3 finite numbers"),
        ("and --rule hebb", "hebb"),
        ("and --max-steps 100001", "100,000"),
    ],
)
def test_what_the_page_cannot_show_is_refused(refused, arguments, words):
    Path("words.csv").write_text("a,b,y\n1.5,red,0\n2.5,blue,1\n0.5,red,1\n")
    Path("long.csv").write_text("a,b,y\n" + "1.5,2,0\n2.5,1,1\n" * 501)
    Path("huge.csv").write_text("a,b,y\n1e13,2,0\n2.5,1,1\n")
    assert words in refused("play", *arguments.split())
