"""A forked child reads tables, or says why it cannot. It never hangs."""

import subprocess
import sys
from pathlib import Path

import pytest

import rosenblatt

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="forks")

PROGRAM = """
import os, signal
{parent}
if os.fork():
    raise SystemExit(bool(os.wait()[1]))
signal.alarm(60)
import rosenblatt
model = rosenblatt.load("m.json")
for call in (
    lambda: model.predict("d.csv").tolist(),
    lambda: model.predict(dict(width=[1, 4])).tolist(),
    lambda: model.evaluate("d.csv").accuracy,
    lambda: rosenblatt.train("d.csv").classes,
):
    try:
        print(call())
    except RuntimeError as error:
        print(error)
"""


@pytest.fixture
def child_says(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("d.csv").write_text("width,kind\n1,a\n2,a\n3,b\n4,b\n")
    rosenblatt.train("d.csv").save("m.json")

    def run(parent):
        code = PROGRAM.format(parent=parent)
        return subprocess.check_output([sys.executable, "-c", code], text=True).splitlines()

    return run


@pytest.mark.slow
@pytest.mark.parametrize(
    "parent",
    [
        "import rosenblatt; rosenblatt.load('m.json').predict('d.csv')",
        "import polars; polars.read_csv('d.csv')",
        "import polars; polars.thread_pool_size()",
    ],
)
def test_a_child_of_a_parent_that_used_polars_is_told_the_remedy(child_says, parent):
    assert ["spawn or forkserver" in line for line in child_says(parent)] == [True] * 4


@pytest.mark.slow
@pytest.mark.parametrize("parent", ["import polars", "import rosenblatt; rosenblatt.load('m.json')"])
def test_any_other_child_works(child_says, parent):
    assert child_says(parent) == ["['a', 'a', 'b', 'b']", "['a', 'b']", "1.0", "['a', 'b']"]
