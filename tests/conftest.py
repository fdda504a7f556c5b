import json
import os
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from tables import GOOD

import rosenblatt
from rosenblatt.cli import main
from rosenblatt.features.matching import open_matched


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Every test that starts a browser is slow."""
    for item in items:
        if {"browser", "firefox"} & set(item.fixturenames):
            item.add_marker(pytest.mark.slow)


@dataclass
class Result:
    code: int
    out: str
    err: str

    @property
    def json(self):
        assert self.code == 0, self.err
        return json.loads(self.out)


@pytest.fixture
def cli(capsys):
    """Run the command in this process."""

    def run(*arguments):
        capsys.readouterr()
        with pytest.raises(SystemExit) as stop:
            main([str(argument) for argument in arguments])
        return Result(stop.value.code or 0, *capsys.readouterr())

    return run


@pytest.fixture
def encoded():
    """The features that a model makes of a table's first batch."""

    def encode(model, data):
        with open_matched(data, {}, model.pipeline.schema, model.pipeline.encoder) as table:
            return next(table.batches())[1]

    return encode


@pytest.fixture
def public_data():
    """The folder of public data sets, which are not part of the project."""
    if not os.environ.get("ROSENBLATT_DATA"):
        pytest.skip("ROSENBLATT_DATA is not set")
    return Path(os.environ["ROSENBLATT_DATA"])


@pytest.fixture
def folder(tmp_path, monkeypatch):
    """An empty folder, which is also the current one."""
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.fixture
def and_gate(folder, cli):
    """and.csv and its neuron, and.json, in the current folder."""
    Path("and.csv").write_text("x1,x2,y\n0,0,0\n0,1,0\n1,0,0\n1,1,1\n")
    assert cli("train", "and.csv", "--model", "neuron", "--out", "and.json").code == 0


@pytest.fixture
def shop(folder, cli):
    """shop.csv and its model, m.json, in the current folder."""
    random = np.random.default_rng(0)
    year, price, colour = (
        random.integers(1990, 2025, 90),
        random.normal(5e5, 1e5, 90),
        random.choice(["red", "blue"], 90),
    )
    score = (year - 2007) / 10 + (price - 5e5) / 1e5 + (colour == "red") + random.normal(size=90)
    sold = np.array(["slow", "soon", "fast"])[np.digitize(score, [0, 1])]
    frame = pl.DataFrame({"year": year, "price": price.round(), "colour": colour, "sold": sold})
    frame.write_csv("shop.csv")
    assert cli("train", "shop.csv", "--out", "m.json").code == 0
    return frame


@pytest.fixture
def refused(folder, cli):
    """Run a command that must fail and change no file. Returns its message."""
    Path("good.csv").write_text(GOOD)
    Path("old").write_text("precious")
    rosenblatt.train("good.csv").save("m.json")

    def run(*arguments):
        before = {path: path.read_bytes() for path in folder.iterdir()}
        result = cli(*arguments)
        assert (result.code, result.out) == (2, "")
        assert {path: path.read_bytes() for path in folder.iterdir()} == before
        return result.err.splitlines()[-1]

    return run
