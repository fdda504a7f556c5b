import json
import os
from dataclasses import dataclass
from pathlib import Path

import pytest

from rosenblatt.cli import main
from rosenblatt.features.matching import open_matched
from rosenblatt.read.options import ReadOptions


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
        with open_matched(data, ReadOptions(), model.schema, model.encoder) as table:
            return next(table.batches())[1]

    return encode


@pytest.fixture
def public_data():
    """The folder of public data sets, which are not part of the project."""
    if not os.environ.get("ROSENBLATT_DATA"):
        pytest.skip("ROSENBLATT_DATA is not set")
    return Path(os.environ["ROSENBLATT_DATA"])
