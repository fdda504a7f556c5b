"""Whether a line separates the rows and columns that a model learnt from."""

from dataclasses import replace

import numpy as np

from rosenblatt.base import limits
from rosenblatt.base.errors import InputError
from rosenblatt.base.reporter import option
from rosenblatt.base.result import Diagnosis
from rosenblatt.base.text import quoted
from rosenblatt.dataset.dataset import Dataset
from rosenblatt.dataset.split import Split
from rosenblatt.features.columns import Date, Text
from rosenblatt.model.pipeline import Pipeline
from rosenblatt.proof.quick_check import MAX_CELLS, diagnose
from rosenblatt.separation.table import ExactTable

MAX_FEATURES = 200


def diagnose_training(dataset: Dataset, split: Split, pipeline: Pipeline) -> Diagnosis | None:
    """None, and soon, if the table is large or nothing is proved."""
    encoder = pipeline.encoder
    width, names = len(encoder.features), [str(name) for name in dataset.classes]
    large = (
        width > MAX_FEATURES
        or len(dataset) * width > MAX_CELLS
        or dataset.table.size >= limits.SIZES.large_file
    )
    # Weighted terms, weekdays and hours are features that a proof about the typed values would not cover.
    if large or any(isinstance(c, Text) or (isinstance(c, Date) and c.cycles()) for c in encoder.columns):
        return None
    try:
        rows = list(split.training(dataset.rows("Proving")))
        table = ExactTable.of(rows, pipeline.schema, dataset.table.origin)
    except InputError:  # a number too long to work with exactly must not spoil a finished run
        return None
    complete = np.flatnonzero(table.complete)
    if not len(complete) or (found := diagnose(table.problem(complete), table.labels[complete])) is None:
        return None
    if not found.separable:
        witness = {k: complete[rows].tolist() for k, rows in found.witness.items()}
        sides = " from ".join(quoted([names[k]]) for k in witness)
        advice = f"`separable` shows why, and `{option('model', 'auto')}` tries curves"
        return Diagnosis(False, witness, f"No line separates {sides}: {advice}.")
    if not table.complete.all():  # a line through the complete rows says nothing of the others
        return None
    if pipeline.classifier.threshold is not None:  # Its errors may be the threshold's, and so be meant.
        return replace(found, sentence="")
    what = "each class from the rest in " if len(names) > 2 else ""
    answer = f"A line separates {what}the training rows: `separable` finds it; the perceptron needs longer."
    return replace(found, sentence=answer)
