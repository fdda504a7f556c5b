"""Learning the schema of a dataset. `train` and `separable` both do it here, so they cannot disagree."""

import numpy as np

from rosenblatt.base.reporter import note
from rosenblatt.base.text import listing
from rosenblatt.dataset.dataset import Dataset, Rows
from rosenblatt.features.kinds import KindFinder, Sample
from rosenblatt.features.marks import settle_marks
from rosenblatt.features.notation import find_notation
from rosenblatt.features.schema import Schema
from rosenblatt.features.values import Notation


def as_sample(rows: list[Rows]) -> Sample:
    return Sample([part.batch for part in rows], np.concatenate([part.labels for part in rows]))


def learn_schema(dataset: Dataset, rows: list[Rows], only_numbers: bool = False) -> Schema:
    """`rows` are a sample. With `only_numbers`, for the textbook neuron, every column is taken for one."""
    roles, sample, left_out = dataset.roles, as_sample(rows), dict[str, str]()
    if dataset.table.sparse:
        notations = {}
    elif only_numbers:
        found = {name: find_notation(sample.batches, name) for name in roles.features}
        numbers = {
            name: one if one and one.kind == "number" else Notation("number") for name, one in found.items()
        }
        notations = settle_marks(dataset.batches, numbers)
    else:
        one_file = rows[0].batch.origin is dataset.table.origin  # several are given an origin in common
        finder = KindFinder(
            sample, lambda: (part.batch for part in dataset.rows("Sampling")), len(dataset), one_file
        )
        notations, left_out = finder.find(roles.features, roles.categorical, keep_identifiers=roles.chosen)
    if commas := [name for name, notation in notations.items() if notation.mark == ","]:
        note(f"Read with decimal commas: {listing(commas)}.")
    return Schema(
        roles.label, dataset.classes, dataset.table.format, notations, left_out, dataset.other_labels
    )
