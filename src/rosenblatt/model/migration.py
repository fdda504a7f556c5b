"""Filling in what the files of earlier formats leave unsaid, so that their models predict as they did."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from rosenblatt.base.linear import neuron_count
from rosenblatt.base.values import Notation
from rosenblatt.features.columns import Column, Libsvm, Text
from rosenblatt.features.columns.libsvm import LIBSVM_SCHEMA
from rosenblatt.features.format_1 import format_1_notation
from rosenblatt.model.resume import ResumeState
from rosenblatt.read.options import CellRules

EARLIER_CELL_RULES = CellRules(arff_first_year=1969, bytes_as_text=False, long_times=False)


def implied_notations(columns: Sequence[Column], textbook: bool) -> dict[str, Notation]:
    """The schema of a file that has none. Format 1 read each kind of column in one way."""
    if isinstance(columns[0], Libsvm):
        return LIBSVM_SCHEMA
    return {
        column.name: replace(
            format_1_notation(column.kind, textbook),
            by_characters=isinstance(column, Text) and column.by_characters,
        )
        for column in columns
    }


def implied_resume_state(classes: int, training: dict[str, Any]) -> ResumeState:
    """A format 1 perceptron goes on from its weights. It kept no class sizes, so they count as equal."""
    rows = training.get("rows")
    rows = max(rows, classes) if isinstance(rows, int) else classes
    return ResumeState(rows, [rows // classes] * classes, None, [0.0] * neuron_count(classes))
