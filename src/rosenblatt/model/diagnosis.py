"""Why a run ended with errors: either no line exists, or one does and the perceptron needs longer.

Both functions give None, and soon, when the problem is large or the answer is not proved.
"""

import time
from dataclasses import dataclass
from itertools import combinations
from typing import TYPE_CHECKING

import numpy as np

from rosenblatt.errors import InputError
from rosenblatt.logic.truth import TruthTable
from rosenblatt.proof.problem import Problem
from rosenblatt.proof.verdict import Verdict
from rosenblatt.text import listing, quoted, vector

if TYPE_CHECKING:  # these load Polars, which a truth table does not need
    from rosenblatt.model.dataset import Dataset
    from rosenblatt.model.proving import ExactTable, Question
    from rosenblatt.model.training import Training

SECONDS = 1.0
MOST_CELLS, MOST_FEATURES, MOST_CLASSES = 300_000, 200, 10
BOTH_SIDES = "one point cannot be on both sides of a line"


@dataclass(frozen=True)
class Diagnosis:
    separable: bool
    sentence: str
    witness: tuple[int, ...] = ()  # for a table: places among its training rows


def diagnose_truth_table(table: TruthTable) -> Diagnosis | None:
    rows = table.rows
    verdict = Verdict.of(Problem.of(rows, table.outputs), SECONDS)
    if verdict.separable:
        return Diagnosis(True, "A line exists, so the perceptron needs longer: give it more steps.")
    if verdict.witness is None:
        return None
    silent, firing = (
        _blend([vector(rows[i]) for i in sorted(verdict.witness) if table.outputs[i] == t]) for t in (0, 1)
    )
    same = f"{firing}, which must fire, equals {silent}, which must not"
    return Diagnosis(False, f"No line can do it: {same}, and {BOTH_SIDES}.")


def diagnose_training(dataset: "Dataset", result: "Training") -> Diagnosis | None:
    """For the rows and columns that the model learnt from."""
    if (table := _training_table(dataset, result)) is None:
        return None
    classes, end = table.classes, time.monotonic() + SECONDS

    def decide(question: "Question") -> Verdict:
        return Verdict.of(question.problem, max(0, end - time.monotonic()))

    verdicts = []
    for below, above in combinations(classes, 2):
        verdicts.append(verdict := decide(question := table.question(below, above)))
        if verdict.witness is not None:
            why = why_not(question, verdict, dataset.table.origin.unit)
            sides = " from ".join(quoted([side]) for side in question.sides)
            found = f"No line separates {sides} in the columns used, so no training gets every row right."
            places = np.searchsorted(table.dataset.lines, question.lines[list(verdict.witness)])
            return Diagnosis(False, f"{found} {why}", tuple(places.tolist()))
    if len(classes) > 2:  # lines between the pairs need not fit together into one model
        verdicts = [decide(table.question(None, k)) for k in classes]
    # A line through the complete rows says nothing of the others.
    if verdicts and all(verdict.separable for verdict in verdicts) and table.complete.all():
        what = "each class from the rest in " if len(classes) > 2 else ""
        found = f"A line exists that separates {what}the training rows, so the perceptron needs longer."
        return Diagnosis(True, f"{found} `rosenblatt separable` finds such lines directly.")
    return None


def why_not(question: "Question", verdict: Verdict, unit: str) -> str:
    """The witness in a sentence, with rows named by their place in the file."""
    rows, signs = sorted(verdict.witness or ()), question.problem.signs
    below, above = (
        f"{_blend([str(question.lines[i]) for i in rows if signs[i] == sign], unit)} ({listing([side])})"
        for sign, side in zip((-1, 1), question.sides, strict=True)
    )
    return f"{below[0].upper()}{below[1:]} equals {above}, and {BOTH_SIDES}."


def _blend(rows: list[str], unit: str = "row") -> str:
    if len(rows) == 1:
        return f"{unit} {rows[0]}"
    return f"a blend of {unit}s {' and '.join(rows) if len(rows) == 2 else listing(rows)}"


def _training_table(dataset: "Dataset", result: "Training") -> "ExactTable | None":
    from dataclasses import replace

    from rosenblatt.model.dataset import LARGE_FILE
    from rosenblatt.model.proving import ExactTable
    from rosenblatt.tables.columns import FreeText

    encoder, rows = result.model.encoder, len(dataset.labels)
    width = len(encoder.features)
    large = width > MOST_FEATURES or rows * width > MOST_CELLS or dataset.table.size >= LARGE_FILE
    # Weighted terms and weekdays are features that a proof about the typed values would not cover.
    derived = any(isinstance(c, FreeText) or getattr(c, "weekly", False) for c in encoder.columns)
    if large or derived or len(dataset.classes) > MOST_CLASSES:
        return None
    trained = replace(dataset)
    trained.keep(result.kept)
    try:
        return ExactTable.of(trained, {column.name: column for column in encoder.columns})
    except InputError:  # a number too long to work with exactly must not spoil a finished run
        return None
