"""Cells that are read differently today keep their old values for a format 1 model."""

from pathlib import Path

import pytest

import rosenblatt

MODELS = Path(__file__).parents[1] / "models"


@pytest.mark.parametrize("name", ["v1-percentages", "v1-short-years", "v1-error-texts"])
def test_it_predicts_as_it_did(name):
    expected = (MODELS / f"{name}.expected").read_text(encoding="utf-8").split()
    assert rosenblatt.load(MODELS / f"{name}.json").predict(MODELS / f"{name}.csv").tolist() == expected
