"""Learning the encoder from a dataset's training rows, and encoding the dataset."""

from collections.abc import Iterator, Mapping
from contextlib import ExitStack, closing
from dataclasses import replace

import numpy as np

from rosenblatt.base.errors import InputError
from rosenblatt.base.limits import MAX_WEIGHTS
from rosenblatt.base.prefetch import prefetch
from rosenblatt.base.reporter import note, option, warn
from rosenblatt.base.spool import Spool
from rosenblatt.base.text import count
from rosenblatt.dataset.blocks import Block, Blocks
from rosenblatt.dataset.dataset import Dataset, Rows
from rosenblatt.dataset.memory import require_memory
from rosenblatt.dataset.schema import as_sample
from rosenblatt.dataset.split import Split
from rosenblatt.features.columns import Number
from rosenblatt.features.encode import BatchEncoder
from rosenblatt.features.encoder import Encoder, describe_left_out
from rosenblatt.features.grow import grow_columns
from rosenblatt.features.learn import learn_columns, learn_indexed
from rosenblatt.features.schema import Schema
from rosenblatt.features.term_counts import CutTexts
from rosenblatt.read.table import Batch


def raw_encoder(dataset: Dataset) -> Encoder:
    if dataset.table.sparse:
        raise dataset.table.origin.error(
            f"{option('model', 'neuron')} needs a table of numbers, not a libsvm file."
        )
    return Encoder([Number(name, 0.0, 1.0, []) for name in dataset.roles.features], raw=True)


def learn_encoder(
    dataset: Dataset, schema: Schema, sample: list[Rows], split: Split, cut: Mapping[str, CutTexts]
) -> tuple[Schema, Encoder]:
    """Learn each column's features from the training rows alone. Columns with none leave the schema."""

    def every_batch() -> Iterator[Batch]:
        return (rows.batch for rows in split.training(dataset.rows("Sampling")))

    if dataset.table.sparse:
        learnt = {"features": learn_indexed(batch.matrix for batch in every_batch())}
    else:
        learnt = learn_columns(schema.notations, as_sample(list(split.training(sample))), every_batch, cut)
    left_out = schema.left_out | {name: reason for name, reason in learnt.items() if isinstance(reason, str)}
    encoder = Encoder([column for column in learnt.values() if not isinstance(column, str)])
    if not encoder.columns:
        raise dataset.table.origin.error(
            " ".join(["no column is left to learn from.", *describe_left_out(left_out)])
        )
    note(encoder.describe())
    for sentence in describe_left_out(left_out):
        warn(sentence)
    _require_room(encoder, dataset, f"Use {option('drop')} on the widest columns.")
    notations = {name: notation for name, notation in schema.notations.items() if name not in left_out}
    return replace(schema, notations=notations, left_out=left_out), encoder


def grow_encoder(
    dataset: Dataset, schema: Schema, old: Encoder, rows_before: int, sample: list[Rows], split: Split,
    cut: Mapping[str, CutTexts],
) -> Encoder:  # fmt: skip
    """A model's encoder, with the categories and terms that are new in the training rows."""

    def every_batch() -> Iterator[Batch]:
        return (rows.batch for rows in split.training(dataset.rows("Sampling")))

    training = as_sample(list(split.training(sample)))
    encoder = Encoder(grow_columns(old.columns, schema.notations, rows_before, training, every_batch, cut))
    note(f"{encoder.describe()} {count(encoder.starts[-1] - old.starts[-1], 'new feature')}.")
    _require_room(encoder, dataset, f"Train afresh, with {option('drop')} on the widest columns.")
    return encoder


def _require_room(encoder: Encoder, dataset: Dataset, advice: str) -> None:
    if (features := encoder.starts[-1]) * (classes := len(dataset.classes)) > MAX_WEIGHTS:
        size = f"{features:,} features for {classes:,} classes pass the limit of {MAX_WEIGHTS:,} weights"
        raise InputError(f"{size}. {advice}")


def encode_dataset(
    dataset: Dataset, encode: BatchEncoder, split: Split, on_disk: ExitStack | None
) -> tuple[Blocks, Blocks]:
    """The training rows and the held-out rows, as features."""
    kept, held = (
        Blocks(on_disk.enter_context(closing(Spool[Block]())) if on_disk else [], dataset.sizes, len(dataset))
        for _ in range(2)
    )
    reader = dataset.label_reader()
    for rows, X in prefetch((rows, encode(rows.batch)) for rows in dataset.rows("Encoding", reader)):
        is_held = split.held(rows)
        if not on_disk and rows.numbers[0] == 0:
            each = 16 if encode.encoder.sparse else 4  # a sparse entry has an index too, and is copied once
            require_memory(each * X.size / X.shape[0] * len(dataset), dataset.table.origin)
        kept.add(X, rows.labels, np.flatnonzero(~is_held))
        held.add(X, rows.labels, np.flatnonzero(is_held))
    reader.report(dataset.table.origin)
    encode.report()
    return kept, held
