"""What is written to the terminal besides results, and in which letters."""

import os
import subprocess
import sys
from importlib.metadata import version
from itertools import count

import pytest

import rosenblatt
from rosenblatt.base.reporter import reporting_to
from rosenblatt.cli.terminal import Terminal


def test_version(cli):
    assert cli("--version").out == f"rosenblatt {version('rosenblatt')}\n"


@pytest.mark.slow
@pytest.mark.parametrize("encoding", ["cp932", "ascii"])
def test_an_equation_is_readable_in_a_narrow_encoding(encoding):
    command = [sys.executable, "-m", "rosenblatt", "gate", "and"]
    run = subprocess.run(
        command, capture_output=True, check=True, env=os.environ | {"PYTHONIOENCODING": encoding}
    )
    assert b"2*x1 + 1*x2 >= 3" in run.stdout
    assert b"\\u" not in run.stdout


def test_progress_shows_rows_a_second(capsys, monkeypatch):
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    with reporting_to(Terminal(clock=count().__next__)):
        rosenblatt.train("iris", stream=True)
    assert "Training: 120 rows, 120 rows a second" in capsys.readouterr().err
