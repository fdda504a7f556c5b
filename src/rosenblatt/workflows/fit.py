"""The one path from a dataset to a model: sample, split, encode, fit and evaluate."""

from collections.abc import Iterator
from contextlib import ExitStack, closing
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from rosenblatt.base.errors import InputError
from rosenblatt.base.limits import MAX_WEIGHTS
from rosenblatt.base.linear import Scorer
from rosenblatt.base.report import note, option, progress, warn
from rosenblatt.base.result import Diagnosis, FitResult
from rosenblatt.base.spool import Spool
from rosenblatt.engine.replay import Replay
from rosenblatt.features.columns import Number
from rosenblatt.features.encode import BatchEncoder
from rosenblatt.features.encoder import Encoder, describe_left_out
from rosenblatt.features.labels import LabelReader
from rosenblatt.features.learn import learn_columns, learn_indexed
from rosenblatt.features.schema import Schema
from rosenblatt.model.classifier import Classifier
from rosenblatt.model.evaluation import Evaluation
from rosenblatt.model.model import Model
from rosenblatt.read.table import Batch
from rosenblatt.show.drawable import Drawable
from rosenblatt.workflows.blocks import Block, Blocks
from rosenblatt.workflows.dataset import Dataset, Rows
from rosenblatt.workflows.memory import require_memory
from rosenblatt.workflows.options import TrainOptions
from rosenblatt.workflows.sampling import Split, sample_rows
from rosenblatt.workflows.schema import as_sample, learn_schema


@dataclass(repr=False)
class TrainedModel(Model):
    """A `Model` fresh from `train`, with what its file does not keep.

    Attributes
    ----------
    result : FitResult
        Why training stopped, and the mistakes of each epoch.
    train_scores, test_scores : Evaluation
        The second is None if no rows were tested.
    diagnosis : Diagnosis or None
        Whether a line separates the training rows, if that was asked and could be proved in a second.
    history : History or None
        The run, if it was recorded.
    """

    result: FitResult[Scorer]
    train_scores: Evaluation
    test_scores: Evaluation | None = None
    diagnosis: Diagnosis | None = None
    history: Drawable | None = None

    def add_test(self, scores: Evaluation) -> None:
        self.test_scores, self.training["test_accuracy"] = scores, scores.accuracy


class Fit(NamedTuple):
    """A model, with what it takes to draw and diagnose its training."""

    model: TrainedModel
    split: Split
    rows: Blocks  # those that it learnt from, as features
    replay: Replay | None


def fit_dataset(dataset: Dataset, options: TrainOptions, on_disk: ExitStack | None) -> Fit:
    """Train a model. Scratch files last as long as `on_disk`; without it, all is in memory."""
    kind, classes = options.kind, len(dataset.classes)
    sample = sample_rows(dataset)
    split = Split.of(sample, classes, options.held_share(len(dataset)), options.seed)
    schema = learn_schema(dataset, sample, only_numbers=kind.textbook)
    if kind.textbook:
        encoder = _raw_encoder(dataset)
    else:
        schema, encoder = _learn_encoder(dataset, schema, sample, split)
    del sample
    encode = BatchEncoder(encoder, schema.notations)
    kept, held = _encode(dataset, encode, split, on_disk)
    if on_disk:
        dataset.batches.clear()  # gives their disk space back

    settings = {"epochs": options.epochs} if options.epochs else {}
    fitted = kind.fit(kept, classes, seed=options.seed, record=options.record, **settings, **options.settings)

    scores, result = _evaluate(fitted.classifier, kept), fitted.result
    training = {
        "rows": dataset.rows_read,
        "train_accuracy": scores.accuracy,
        "test_accuracy": None,
        "stop_reason": result.reason,
        "epochs": result.epochs,
        **{name: getattr(result, name) for name in kind.reports},
    }
    model = TrainedModel(
        options.model, schema, encode.with_ranges(), fitted.classifier, training, None, result, scores
    )
    if len(held):
        model.add_test(_evaluate(fitted.classifier, held))
    elif options.holdout:
        warn(f"Nothing was tested: {option('holdout', options.holdout)} comes to no whole row of any class.")
    return Fit(model, split, kept, fitted.replay)


def _raw_encoder(dataset: Dataset) -> Encoder:
    if dataset.table.sparse:
        raise dataset.table.origin.error(
            f"{option('model', 'neuron')} needs a table of numbers, not a libsvm file."
        )
    return Encoder([Number(name, 0.0, 1.0, []) for name in dataset.roles.features], raw=True)


def _learn_encoder(
    dataset: Dataset, schema: Schema, sample: list[Rows], split: Split
) -> tuple[Schema, Encoder]:
    """Learn each column's features from the training rows alone. Columns with none leave the schema."""

    def every_batch() -> Iterator[Batch]:
        return (rows.batch for rows in split.training(dataset.rows("Sampling")))

    if dataset.table.sparse:
        learnt = {"features": learn_indexed(batch.matrix for batch in every_batch())}
    else:
        learnt = learn_columns(schema.notations, as_sample(list(split.training(sample))), every_batch)
    left_out = schema.left_out | {name: reason for name, reason in learnt.items() if isinstance(reason, str)}
    encoder = Encoder([column for column in learnt.values() if not isinstance(column, str)])
    if not encoder.columns:
        raise dataset.table.origin.error(
            " ".join(["no column is left to learn from.", *describe_left_out(left_out)])
        )
    note(encoder.describe())
    for sentence in describe_left_out(left_out):
        warn(sentence)
    if (features := len(encoder.features)) * (classes := len(dataset.classes)) > MAX_WEIGHTS:
        size = f"{features:,} features for {classes:,} classes pass the limit of {MAX_WEIGHTS:,} weights"
        raise InputError(f"{size}. Use {option('drop')} on the widest columns.")
    notations = {name: notation for name, notation in schema.notations.items() if name not in left_out}
    return replace(schema, notations=notations, left_out=left_out), encoder


def _encode(
    dataset: Dataset, encode: BatchEncoder, split: Split, on_disk: ExitStack | None
) -> tuple[Blocks, Blocks]:
    """The training rows and the held-out rows, as features."""
    kept, held = (
        Blocks(on_disk.enter_context(closing(Spool[Block]())) if on_disk else [], dataset.sizes)
        for _ in range(2)
    )
    reader = LabelReader(dataset.classes)
    for rows in dataset.rows("Encoding", reader):
        X, is_held = encode(rows.batch), split.held(rows)
        if not on_disk and rows.numbers[0] == 0:
            each = 16 if encode.encoder.sparse else 4  # a sparse entry has an index too, and is copied once
            require_memory(each * X.size / X.shape[0] * len(dataset), dataset.table.origin)
        kept.add(X, rows.labels, np.flatnonzero(~is_held))
        held.add(X, rows.labels, np.flatnonzero(is_held))
    reader.report(dataset.table.origin)
    encode.report()
    return kept, held


def _evaluate(classifier: Classifier, blocks: Blocks) -> Evaluation:
    total = Evaluation.empty(classifier.classes)
    for X, labels in blocks.in_order():
        total += classifier.evaluate(X, labels)
        progress("Scoring", len(labels))
    return total
