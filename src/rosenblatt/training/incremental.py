"""Incremental training. A batch takes the same recipe as the first rows did, but from a trained model.

A few rows are corrections, which `online.py` learns one at a time.
"""

from collections import Counter
from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from dataclasses import replace
from itertools import pairwise
from typing import Any

import numpy as np
import polars as pl

from rosenblatt.base.errors import InputError
from rosenblatt.base.reporter import Silent, keeping_warnings, note, option, reporting_to, warn
from rosenblatt.base.result import FitResult
from rosenblatt.base.text import count, quoted
from rosenblatt.dataset.dataset import Dataset
from rosenblatt.dataset.roles import ColumnChoice, Roles
from rosenblatt.dataset.storage import BatchStore
from rosenblatt.features.batch import BatchEncoder
from rosenblatt.features.columns import Number
from rosenblatt.features.columns.base import CONSTANT
from rosenblatt.features.labels import UNSEEN, LabelReader, grow_classes, pick_classes
from rosenblatt.features.matching import MatchedTable, open_matched
from rosenblatt.features.positive import find_positive
from rosenblatt.features.schema import Label, RowRoles, Schema
from rosenblatt.model.metrics import Evaluation
from rosenblatt.model.pipeline import Pipeline
from rosenblatt.read.options import Data
from rosenblatt.read.several import sources_of
from rosenblatt.read.table import Batch
from rosenblatt.training.calibrate import ENOUGH_NEW_ROWS
from rosenblatt.training.online import OnlineLearner
from rosenblatt.training.options import TrainOptions
from rosenblatt.training.prepare import Prepared
from rosenblatt.training.recipe import run_recipe
from rosenblatt.training.report import Report
from rosenblatt.training.trained import TrainedModel
from rosenblatt.training.warm_start import linear_state

ROWS_EXPECTED = 20  # If chance would have brought this many rows of a class, their absence is no chance.


def partial_fit(
    old: Pipeline, data: Data, reading: Mapping[str, Any], epochs: int | None, seed: int
) -> TrainedModel:
    """What `Model.partial_fit` puts in the model's place."""
    options, warnings = TrainOptions(epochs=epochs, seed=seed), list[str]()
    with keeping_warnings(warnings):
        pipeline, report = train_further(old, sources_of(data), reading, options, ColumnChoice())
        return TrainedModel(pipeline, replace(report, warnings=warnings))


def train_further(
    old: Pipeline, sources: Sequence[Data], reading: Mapping[str, Any], options: TrainOptions,
    choice: ColumnChoice, classes: Sequence[Label] = (), on_disk: ExitStack | None = None,
) -> tuple[Pipeline, Report]:  # fmt: skip
    """A new model that has learnt these rows too."""
    _, state = linear_state(old)
    options = _with_models_options(options, old)
    _require_same_classes(classes, old.schema)
    _require_same_positive(options.positive, old.schema)
    dataset = _read_rows(old, sources, choice, reading, on_disk)
    _warn_of_changed_classes(dataset, state.class_sizes)
    if options.threshold is None:
        options = replace(options, threshold=_kept_threshold(old, len(dataset.classes)))
    note(f"Learning on from a model of {state.rows:,} rows.")
    before, encode = _evaluate(old, weighted := dataset.weighted())
    # Unknown categories and words are fine, since they will become features. Unreadable numbers are not.
    if not any(drift.known if isinstance(one, Number) else drift.filled for one, drift in encode.tallies()):
        raise encode.nothing_readable(dataset.table.origin)
    if _are_corrections(old, weighted, options):
        pipeline, report = _corrected(old, weighted)
    else:
        pipeline, report, *_ = run_recipe(Prepared.of(dataset, options, old), options, on_disk)
    report.scores_before = before
    return pipeline, report


def _are_corrections(old: Pipeline, dataset: Dataset, options: TrainOptions) -> bool:
    """Whether the rows are too few for epochs and cross-validation, and need nothing else of the recipe."""
    is_same = dataset.classes == old.schema.classes and options.threshold == old.classifier.threshold
    return (
        len(dataset) < ENOUGH_NEW_ROWS
        and is_same
        and not (options.epochs or options.holdout or options.folds)
    )


def _corrected(old: Pipeline, dataset: Dataset) -> tuple[Pipeline, Report]:
    """Learn the rows one at a time, in their order."""
    learner, reader, mistakes, updates = OnlineLearner(old), dataset.label_reader(), 0, 0
    for rows in dataset.rows("Training", reader):
        weights = dataset.block(rows, np.empty(0)).weights
        with reporting_to(Silent()):  # The warnings come below, where they can name their lines.
            for i, row in enumerate(_as_dicts(rows.batch, old)):
                weight = 1.0 if weights is None else float(weights[i])
                cells, label = learner.row_encoder.cells(row), int(rows.labels[i])
                lesson = learner.learn(cells, label, weight, rows.batch.origin.marks)
                mistakes, updates = mistakes + lesson.was_wrong, updates + lesson.corrected
    pipeline = learner.pipeline()
    pipeline = replace(pipeline, training=pipeline.training | {"rows": dataset.rows_read})
    scores, encode = _evaluate(pipeline, dataset)
    reader.report(dataset.table.origin)
    encode.report()
    result = FitResult(pipeline.classifier.scorer, "max_iter", np.array([mistakes]), len(dataset), updates)
    return pipeline, Report(result, scores, rows_fitted=len(dataset))


def _as_dicts(batch: Batch, model: Pipeline) -> list[dict[Any, Any]]:
    if not model.encoder.reads_libsvm:
        return batch.cells.to_dicts()
    indices, values = batch.matrix.indices.tolist(), batch.matrix.data.tolist()
    spans = pairwise(batch.matrix.indptr)
    return [dict(zip(indices[start:end], values[start:end], strict=True)) for start, end in spans]


def _with_models_options(options: TrainOptions, old: Pipeline) -> TrainOptions:
    """The options, with the model's own class weights. By default every new row is learnt."""
    scheme, start = old.training.get("class_weight"), option("start")
    for name, given, own in (
        ("model", options.model, old.kind),
        ("class_weight", options.class_weight, scheme),
    ):
        if given and own and given != own:
            raise InputError(
                f"The model of {start} was trained with {option(name, own)}, not {option(name, given)}."
            )
    if options.record:
        raise InputError(f"Pictures and steps show a run from its beginning, so they cannot go with {start}.")
    # A model that names no scheme is of format 1, which weighed every class alike.
    return replace(
        options, class_weight=options.class_weight or scheme or "none", holdout=options.holdout or 0
    )


def _require_same_classes(wanted: Sequence[Label], schema: Schema) -> None:
    first = 1 if schema.other_labels == "the rest" else 0
    picked = list(range(first, len(schema.classes)))
    if wanted and (pick_classes(schema.classes, wanted) != picked or schema.other_labels == "unseen"):
        raise InputError(
            f"{option('classes')} cannot change the classes of a model that learns on. "
            f"They are {quoted(schema.classes)}."
        )


def _require_same_positive(wanted: Label | None, schema: Schema) -> None:
    if wanted is not None and find_positive(schema.classes, wanted) != 1:
        raise InputError(
            f"{option('positive')} cannot change the positive class of a model that learns on. "
            f"It is {quoted(schema.classes[1:])}."
        )


def _kept_threshold(old: Pipeline, classes: int) -> float | None:
    """The model's threshold, for as long as it has two classes."""
    threshold = old.classifier.threshold
    if threshold is not None and classes > 2:
        warn(f"The threshold of {threshold:g} no longer applies, since there are now {classes} classes.")
        return None
    return threshold


def _warn_of_changed_classes(dataset: Dataset, old_sizes: list[int]) -> None:
    if new := dataset.classes[len(old_sizes) :]:
        warn(f"The model has gained the {'classes' if len(new) > 1 else 'class'} {quoted(new)}.")
    expected = np.array(old_sizes) / sum(old_sizes) * len(dataset)
    is_absent = (dataset.class_sizes[: len(old_sizes)] == 0) & (expected >= ROWS_EXPECTED)
    if absent := [dataset.classes[k] for k in np.flatnonzero(is_absent)]:
        warn(
            f"The new rows have no {quoted(absent)}, which the model may partly forget. "
            "It learns best from batches in which the classes are mixed."
        )


def _evaluate(model: Pipeline, dataset: Dataset) -> tuple[Evaluation, BatchEncoder]:
    """How the model does on the rows, and the tally of their cells. Rows of a new class count as wrong."""
    encode, classes = BatchEncoder(model.encoder, model.schema.notations), len(model.schema.classes)
    total = Evaluation.empty(classes)
    for rows in dataset.rows("Testing"):
        X, labels, weights, *_ = dataset.block(rows, encode(rows.batch))
        total += model.classifier.evaluate(X, np.where(labels < classes, labels, UNSEEN), weights)
    return total, encode


def _read_rows(
    old: Pipeline, sources: Sequence[Data], choice: ColumnChoice, reading: Mapping[str, Any],
    on_disk: ExitStack | None,
) -> Dataset:  # fmt: skip
    """Read as `evaluate` does. The classes are the model's and then any new ones, and some may be empty."""
    schema, reading = old.schema, {**reading, "categorical": choice.categorical}
    features = [] if old.encoder.reads_libsvm else list(schema.notations)
    roles = Roles(schema.label, features, chosen=False, categorical=set())
    store, varied = BatchStore(roles, on_disk), Counter[str]()
    known = LabelReader(schema.classes)
    for source in sources:
        with open_matched(source, reading, schema, old.encoder) as matched:
            _require_same_columns(choice, matched)
            table, rows_before = matched.table, store.rows
            store.require_room(table)
            if source is sources[0]:
                roles = store.roles = replace(roles, of_rows=_row_roles(choice, matched))
            _store_rows(matched, store, varied)
            store.remove_remarks(table.origin, lambda label: known.number(label, 0) >= 0)
            table.report(store.rows - rows_before)
    if roles.of_rows.weight:
        store.remove_weightless(roles.of_rows.weight, table.origin)
    if varied:
        warn(
            f"{quoted(varied)} stayed out: constant when the model was first trained, but not here. "
            f"To learn from {'it' if len(varied) == 1 else 'them'}, train without {option('start')}."
        )
    if len(sources) > 1:
        table = replace(table, origin=replace(table.origin, name=count(len(sources), "file")))
    classes = grow_classes(schema, store.labels, table.origin)
    return Dataset.of(table, roles, classes, store, schema.label_rules, schema.other_labels)


def _row_roles(choice: ColumnChoice, matched: MatchedTable) -> RowRoles:
    """The columns that the user names now, or else the model's own, where the table has them."""
    given, own, find = choice.row_roles(matched.table), matched.schema.row_roles, matched.role_column
    group, time = (
        (given.group, given.time) if given.group or given.time else (find(own.group), find(own.time))
    )
    return RowRoles(group, time, given.weight or find(own.weight))


def _store_rows(matched: MatchedTable, store: BatchStore, varied: Counter[str]) -> None:
    """Keep the model's columns under its own names. Count in `varied` the constant ones that now differ."""
    table, schema = matched.table, matched.schema
    theirs = dict(zip(store.roles.features, matched.sources(), strict=False)) | {
        schema.label: matched.label_column()
    }
    theirs = {name: table.find(name) for name in store.roles.of_rows.columns} | theirs
    constants = [name for name, reason in schema.left_out.items() if reason == CONSTANT]
    origin = replace(table.origin, marks={})
    for batch in matched.cells():
        marks = table.origin.marks
        origin.marks.update({ours: marks[name] for ours, name in theirs.items() if name in marks})
        for name in constants if table.named else ():
            if (source := table.match(name)) and batch.cells[source].drop_nulls().n_unique() > 1:
                varied[name] += 1
        cells = pl.DataFrame({ours: batch.cells[name] for ours, name in theirs.items()})
        store.add(replace(batch, cells=cells, origin=origin))
        if table.free_form:
            store.watch(replace(batch, origin=origin), theirs[schema.label])


def _require_same_columns(choice: ColumnChoice, matched: MatchedTable) -> None:
    """The user may name the columns again, but only as the model has them."""
    table, used, start = matched.table, matched.sources(), option("start")
    if choice.label is not None and (label := table.find(choice.label)) != matched.label_column():
        raise table.origin.error(
            f"the model of {start} predicts {quoted([matched.schema.label])}, not {quoted([label])}."
        )
    wanted, dropped = table.find_all(choice.features), table.find_all(choice.drop)
    left_out = [table.match(name) for name in matched.schema.left_out]
    kinds = {source: one.kind for source, one in zip(used, matched.encoder.columns, strict=True)}
    clashes = {
        "text": {name for name in table.find_all(choice.text) if kinds.get(name, "text") != "text"},
        "drop": set(dropped) & set(used),
        "features": set(wanted).difference(left_out) ^ set(used) if wanted else set(),
    }
    for name, columns in clashes.items():
        if columns:
            raise table.origin.error(
                f"{option(name)} disagrees with the model about {quoted(sorted(columns))}. "
                f"With {start}, the columns stay those of the model."
            )
