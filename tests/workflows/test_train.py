"""`rosenblatt.train` does all that the command does."""

import json
from pathlib import Path

import pandas as pd
import pytest

import rosenblatt


def test_a_number_that_names_a_column_means_that_column():
    frame = pd.DataFrame([[0, 0, "no"], [0, 1, "no"], [1, 0, "no"], [1, 1, "yes"]])
    assert rosenblatt.train(frame, label=2).classes == ["no", "yes"]
    assert list(rosenblatt.train(frame, label=2, features=None, drop=0).weights()["yes"]) == ["1", "(bias)"]


@pytest.mark.parametrize(
    "slip", [{"label": [0, 0, 0, 1]}, {"epochs": 2.5}, {"holdout": "0.2"}, {"seed": None}]
)
def test_a_wrong_type_is_an_input_error(and_gate, slip):
    with pytest.raises(rosenblatt.InputError):
        rosenblatt.train("and.csv", **slip)


def test_python_saves_the_same_file_as_the_command(shop):
    rosenblatt.train("shop.csv").save("python.json")
    assert Path("python.json").read_bytes() == Path("m.json").read_bytes()
    saved = json.loads(Path("m.json").read_bytes())
    assert (saved["version"], saved["classes"]) == (1, ["fast", "slow", "soon"])
    assert saved["features"] == ["year", "price", "colour = blue", "colour = red"]
