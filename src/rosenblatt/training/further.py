"""Learning on: further rows take the same path as the first, from a trained model and not from nothing."""

from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from dataclasses import replace
from typing import Any

import numpy as np

from rosenblatt.base.errors import InputError
from rosenblatt.base.reporter import note, option, warn
from rosenblatt.base.text import quoted
from rosenblatt.dataset.dataset import Dataset
from rosenblatt.dataset.further import read_further
from rosenblatt.dataset.roles import ColumnChoice
from rosenblatt.features.encode import BatchEncoder
from rosenblatt.features.labels import UNSEEN, pick_classes
from rosenblatt.features.schema import Label, Schema
from rosenblatt.model.evaluation import Evaluation
from rosenblatt.model.parts import Parts
from rosenblatt.training.fit import Fit, fit_dataset
from rosenblatt.training.options import TrainOptions
from rosenblatt.training.start import running_of

ROWS_EXPECTED = 20  # if chance would have brought so many rows of a class, their absence is no chance


def fit_further(
    model: Parts, sources: Sequence[Any], reading: Mapping[str, Any], options: TrainOptions,
    choice: ColumnChoice, classes: Sequence[Label] = (), on_disk: ExitStack | None = None,
) -> Fit:  # fmt: skip
    """New parts, that have learnt these rows too. Those of `model` are left as they are."""
    sizes = np.array(running_of(model).class_sizes)
    options = _agreed(options, model)
    _require_same_classes(classes, model.schema)
    dataset = read_further(sources, choice, reading, model.schema, model.encoder, on_disk)
    if new := dataset.classes[len(sizes) :]:
        warn(f"The model has gained the class{'es' * (len(new) > 1)} {quoted(new)}.")
    expected = sizes / sizes.sum() * len(dataset)
    if len(absent := np.flatnonzero((dataset.class_sizes[: len(sizes)] == 0) & (expected >= ROWS_EXPECTED))):
        warn(
            f"The new rows have no {quoted(dataset.classes[k] for k in absent)}, which the model may "
            "partly forget. It learns best from batches in which the classes are mixed."
        )
    note(f"Learning on from a model of {running_of(model).rows:,} rows.")
    before = _evaluate(model, dataset)
    fit = fit_dataset(dataset, options, on_disk, model)
    fit.parts.training |= {
        "accuracy_before": before.accuracy,
        "balanced_accuracy_before": before.balanced_accuracy,
        "log_loss_before": before.log_loss,
    }
    return fit._replace(scores_before=before)


def _agreed(options: TrainOptions, model: Parts) -> TrainOptions:
    """The options, with the model's own class weights. By default every new row is learnt."""
    scheme, start = model.training.get("class_weight"), option("start")
    for name, given, own in (
        ("model", options.model, model.kind),
        ("class_weight", options.class_weight, scheme),
    ):
        if given and own and given != own:
            raise InputError(
                f"The model of {start} was trained with {option(name, own)}, not {option(name, given)}."
            )
    if options.record:
        raise InputError(f"Pictures and steps show a run from its beginning, so they cannot go with {start}.")
    # Format 1 weighed every class alike.
    return replace(
        options, class_weight=options.class_weight or scheme or "none", holdout=options.holdout or 0
    )


def _require_same_classes(wanted: Sequence[Label], schema: Schema) -> None:
    picked = range(schema.other_labels == "the rest", len(schema.classes))
    if wanted and (pick_classes(schema.classes, wanted) != list(picked) or schema.other_labels == "unseen"):
        raise InputError(
            f"{option('classes')} cannot change the classes of a model that learns on. "
            f"They are {quoted(schema.classes)}."
        )


def _evaluate(model: Parts, dataset: Dataset) -> Evaluation:
    """How the model does on the rows before it learns them. Those of a new class count as wrong."""
    encode, classes = BatchEncoder(model.encoder, model.schema.notations), len(model.schema.classes)
    total = Evaluation.empty(classes)
    for batch, labels, _ in dataset.rows("Testing"):
        total += model.classifier.evaluate(encode(batch), np.where(labels < classes, labels, UNSEEN))
    if not any(changes.known or changes.may_grow for changes in encode.changes):
        raise encode.nothing_readable(dataset.table.origin)
    return total
