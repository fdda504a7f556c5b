"""From a dataset to encoded rows: infer the schema, fit the encoder to the training rows, and encode."""

from contextlib import ExitStack, closing
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from rosenblatt.base.arrays import Block
from rosenblatt.base.errors import InputError
from rosenblatt.base.limits import MAX_WEIGHTS
from rosenblatt.base.prefetch import prefetch
from rosenblatt.base.reporter import note, option, warn
from rosenblatt.base.spool import Spool
from rosenblatt.base.text import count, quoted
from rosenblatt.dataset.dataset import Dataset, Rows
from rosenblatt.dataset.encoded import EncodedRows
from rosenblatt.dataset.key_split import KeySplit
from rosenblatt.dataset.memory import require_memory
from rosenblatt.dataset.sampling import as_sample, infer_schema, sample_rows
from rosenblatt.dataset.split import RandomSplit, Split
from rosenblatt.features.batch import BatchEncoder
from rosenblatt.features.columns import COLUMN_KINDS, Number
from rosenblatt.features.encoder import Encoder, describe_left_out
from rosenblatt.features.sample import TrainingRows
from rosenblatt.features.schema import Schema
from rosenblatt.features.term_counts import TokenizedTexts
from rosenblatt.model.pipeline import Pipeline
from rosenblatt.training.options import TrainOptions
from rosenblatt.training.warm_start import linear_state


@dataclass(frozen=True)
class Prepared:
    """A dataset, with what is worked out once however many times it is split."""

    dataset: Dataset
    sample: list[Rows]
    schema: Schema
    split: Split  # which holds nothing out yet
    tokenized: dict[str, TokenizedTexts]
    old: Pipeline | None  # the model to go on from

    @classmethod
    def of(cls, dataset: Dataset, options: TrainOptions, old: Pipeline | None = None) -> Self:
        sample = sample_rows(dataset)
        if old:
            schema = replace(old.schema, classes=dataset.classes)
        else:
            schema = infer_schema(dataset, sample, only_numbers=options.kind.textbook)
        # Counts repeat their rows only now, or an identifier would no longer look like one.
        dataset = dataset.weighted()
        roles = dataset.roles.of_rows
        schema = replace(schema, row_roles=old.schema.row_roles if old and not roles.columns else roles)
        sample = sample_rows(dataset) if roles.counts else sample
        if options.kind.textbook and dataset.class_totals is not None:
            raise InputError(
                f"The textbook rule weighs every row alike, so {option('weight')} must be counts."
            )
        split: Split
        if roles.group:
            split = KeySplit.by_group(dataset, roles.group, options.seed)
        elif roles.time:
            split = KeySplit.by_age(dataset, sample, roles.time)
        else:
            split = RandomSplit.of(dataset, sample, schema.notations, options.seed)
        return cls(dataset, sample, schema, split, as_sample(sample).tokenized(schema.notations), old)


def fit_encoder(data: Prepared, split: Split, options: TrainOptions) -> tuple[Schema, Encoder]:
    """Fit each column to the training rows alone. Columns that give no feature leave the schema."""
    dataset, schema = data.dataset, data.schema
    if options.kind.textbook:
        return schema, _raw_encoder(dataset)
    training = TrainingRows(
        schema.notations,
        as_sample(list(split.training(data.sample))),
        lambda: (rows.batch for rows in split.training(dataset.rows("Sampling"))),
        data.tokenized,
    )
    if data.old:
        return schema, _grown_encoder(data.old, training, dataset)
    fitted = {
        name: COLUMN_KINDS[notation.kind].fit(name, notation, training)
        for name, notation in schema.notations.items()
    }
    left_out = schema.left_out | {name: reason for name, reason in fitted.items() if isinstance(reason, str)}
    encoder = Encoder([column for column in fitted.values() if not isinstance(column, str)])
    if not encoder.columns:
        causes = " ".join(["no column is left to learn from.", *describe_left_out(left_out)])
        raise dataset.table.origin.error(causes)
    note(encoder.describe())
    for sentence in describe_left_out(left_out):
        warn(sentence)
    _require_room(encoder, dataset, f"Use {option('drop')} on the widest columns.")
    notations = {name: notation for name, notation in schema.notations.items() if name not in left_out}
    return replace(schema, notations=notations, left_out=left_out), encoder


def _raw_encoder(dataset: Dataset) -> Encoder:
    roles, error, neuron = dataset.roles, dataset.table.origin.error, option("model", "neuron")
    if dataset.table.sparse:
        raise error(f"{neuron} needs a table of numbers, not a libsvm file.")
    declared = roles.categorical.difference(dataset.table.categorical)
    if categories := [name for name in roles.features if name in declared]:
        raise error(
            f"{neuron} takes only numbers, so {quoted(categories)} cannot be {option('categorical')}."
        )
    if texts := [name for name in roles.features if name in roles.text]:
        raise error(f"{neuron} takes only numbers, so {quoted(texts)} cannot be {option('text')}.")
    return Encoder([Number(name, 0.0, 1.0, []) for name in roles.features], raw=True)


def _grown_encoder(old: Pipeline, training: TrainingRows, dataset: Dataset) -> Encoder:
    rows_before, notations = linear_state(old)[1].rows, old.schema.notations
    encoder = Encoder([one.grow(notations[one.name], training, rows_before) for one in old.encoder.columns])
    note(f"{encoder.describe()} {count(encoder.width - old.encoder.width, 'new feature')}.")
    _require_room(encoder, dataset, f"Train afresh, with {option('drop')} on the widest columns.")
    return encoder


def _require_room(encoder: Encoder, dataset: Dataset, advice: str) -> None:
    if encoder.width * (classes := len(dataset.classes)) > MAX_WEIGHTS:
        size = f"{encoder.width:,} features for {classes:,} classes pass the limit of {MAX_WEIGHTS:,} weights"
        raise InputError(f"{size}. {advice}")


def encode_rows(
    data: Prepared, encoder: Encoder, split: Split, on_disk: ExitStack | None
) -> tuple[Encoder, EncodedRows, EncodedRows]:
    """The encoder with the range of each column, the training rows, and the held-out rows."""

    def empty() -> EncodedRows:
        store = on_disk.enter_context(closing(Spool[Block]())) if on_disk else list[Block]()
        return EncodedRows(store, len(dataset))

    dataset = data.dataset
    training, held_out, reader = empty(), empty(), dataset.label_reader()
    encode = BatchEncoder(encoder, data.schema.notations, tokenized=data.tokenized)
    for rows, X in prefetch((rows, encode(rows.batch)) for rows in dataset.rows("Encoding", reader)):
        is_held = split.held(rows)
        if not on_disk and rows.numbers[0] == 0:
            bytes_a_value = 16 if encoder.sparse else 4  # A sparse value has an index, and is copied once.
            require_memory(bytes_a_value * X.size / X.shape[0] * len(dataset), dataset.table.origin)
        block = dataset.block(rows, X, split.keys(rows))
        training.add(block._replace(lines=None), np.flatnonzero(~(is_held | split.unused(rows))))
        held_out.add(block, np.flatnonzero(is_held))
    reader.report(dataset.table.origin)
    encode.report()
    return encode.with_ranges(widen=data.old is not None), training, held_out
