"""Several files are read as one table."""

import polars as pl
import pytest
from tables import noisy, write

import rosenblatt


@pytest.mark.parametrize("how", [[], ["--stream"]])
def test_several_files_are_matched_by_name(cli, tmp_path, how):
    frame = noisy(900)
    second = frame[300:600].select(frame.columns[::-1]).rename(str.upper).with_columns(extra=1)
    second = second.cast({"LABEL": pl.Float64})
    frame[600:].write_csv(tmp_path / "3.csv", separator=";", decimal_comma=True)
    parts = write(frame[:300], tmp_path / "1.csv"), write(second, tmp_path / "2.parquet"), tmp_path / "3.csv"
    weights = []
    for files in (parts, [write(frame, tmp_path / "all.csv")]):
        result = cli("train", *files, *how, "--holdout", 0, "--out", tmp_path / "m.json", "--json")
        assert result.json["rows"] == 900
        weights.append(rosenblatt.load(tmp_path / "m.json").weights()[1])
    assert weights[0] == pytest.approx(weights[1], rel=1e-4)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("x,y\n1,a\n2,b\n", "second: it lacks the column 'z'"),
        ("z,x,y\n1,2,a\n3,inf,b\n", "second, line 3, column 'x'"),
        ("1 1:2\n0 1:3\n", "only one is a libsvm file"),
        (None, "second: there is no such file"),
    ],
)
def test_a_fault_in_a_later_file_is_named(cli, tmp_path, text, expected):
    (tmp_path / "first").write_text("x,z,y\n1,5,a\n2,6,b\n")
    if text:
        (tmp_path / "second").write_text(text)
    result = cli("train", tmp_path / "first", tmp_path / "second", "--stream")
    assert result.code == 2
    assert expected in result.err
