"""A bad option gets exit 2 and its cause, before any work is done."""

from pathlib import Path

import pytest


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("train iris --out and.csv", "writes JSON"),
        ("sample iris --out and.json", "writes CSV"),
        ("predict and.json and.csv --out answers.xls", "writes CSV or XLSX"),
        ("predict and.json and.csv --keep x1 --json", "cannot go with --json"),
        ("predict and.json gap.csv", "line 2, column 'x1': an empty cell"),
        ("train and.csv --model neuron --epochs 1 --max-steps 99", "not both"),
        ("train and.csv --test missing.csv", "no such file"),
        ("train - --test -", "only once"),
    ],
)
def test_a_slip_is_refused_before_any_work(and_gate, cli, command, cause):
    Path("gap.csv").write_text("x1,x2\n,1\n")
    before = {path: path.read_bytes() for path in Path().iterdir()}
    result = cli(*command.split())
    assert (result.code, result.out) == (2, "")
    assert result.err.startswith("Error")
    assert cause in result.err
    assert {path: path.read_bytes() for path in Path().iterdir()} == before


@pytest.mark.slow
@pytest.mark.parametrize("option", ["--label", "--features", "--drop"])
def test_a_mistyped_column_gets_the_nearest(refused, option):
    assert "Did you mean 'width'" in refused("train", "good.csv", option, "widht", "--out", "old")


def test_an_output_may_not_be_an_input(refused):
    Path("link").symlink_to("good.csv")
    assert "input" in refused("train", "good.csv", "--out", "link")
    assert "input" in refused("predict", "m.json", "good.csv", "--out", "./good.csv")
    assert "input" in refused("predict", "m.json", "good.csv", "--out", "m.json")
