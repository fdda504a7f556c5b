"""What differs on Windows, simulated: the shell expands nothing, and some drives have no inodes."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

ROWS = "width,kind\n1,a\n2,a\n3,b\n4,b\n"
TYPER_ON_WINDOWS = """
import os, types, typer.core, rosenblatt.cli
typer.core.os = types.SimpleNamespace(**vars(os) | {"name": "nt"})
os.path.expanduser = lambda path: path.replace("~", "C:/Users/", 1)
rosenblatt.cli.main()
"""


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("part1.csv", "part2.csv"):
        Path(name).write_text(ROWS)


def test_an_expression_is_not_expanded_as_a_path():
    printed = subprocess.check_output([sys.executable, "-c", TYPER_ON_WINDOWS, "gate", "~a & b", "--json"])
    assert json.loads(printed)["outputs"] == [0, 1, 0, 0]


def test_data_paths_are_expanded(cli, tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("USERPROFILE", str(tmp_path))
    assert cli("train", "part*.csv", "--test", "*1.csv", "--out", "m.json", "--json").json["rows"] == 8
    assert cli("evaluate", "m.json", "~/par?2.csv", "--json").json["rows"] == 4
    assert "matches 2 files" in cli("train", "part1.csv", "--test", "part*.csv").err
    assert "no such file" in cli("train", "other*.csv").err


def test_brackets_are_part_of_a_name(cli):
    assert "no such file" in cli("train", "part[1].csv").err
    Path("part[1].csv").write_text(ROWS + "5,b\n")
    assert cli("train", "part[1].*", "--json").json["rows"] == 5


def test_a_file_that_a_wildcard_matches_is_an_input(cli):
    Path("part3").write_text(ROWS)
    assert "input file" in cli("train", "part*", "--out", "part3").err


def test_without_inodes_only_a_real_input_is_protected(cli, monkeypatch):
    def without_inode(*arguments, **keywords):
        fields, named = stat(*arguments, **keywords).__reduce__()[1]
        return os.stat_result((fields[0], 0, *fields[2:]), named)

    stat = os.stat
    cli("train", "part1.csv", "--out", "m.json")
    Path("old.csv").write_text("old")
    os.link("part1.csv", "alias.csv")
    monkeypatch.setattr(os, "stat", without_inode)
    for name in ("part1.csv", "alias.csv"):
        assert "input file" in cli("predict", "m.json", "part1.csv", "--out", name).err
    assert cli("predict", "m.json", "part1.csv", "--out", "old.csv").code == 0
    assert Path("old.csv").read_text().split() == ["prediction", *"aabb"]
