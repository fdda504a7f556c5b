"""From a table to a model: prepare, build, train and evaluate."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from rosenblatt.engine.course import Course, Scorer
from rosenblatt.engine.linear import Outcome
from rosenblatt.engine.log import Log
from rosenblatt.engine.textbook import Textbook
from rosenblatt.engine.values import Array, Matrix
from rosenblatt.errors import InputError
from rosenblatt.model.dataset import Columns, Dataset, Voice, raw_numbers, rows_by_class
from rosenblatt.model.learn import learn
from rosenblatt.model.memory import require_memory
from rosenblatt.model.model import Model
from rosenblatt.model.plan import KINDS, Plan
from rosenblatt.model.recipe import train_perceptron
from rosenblatt.model.scores import Evaluation
from rosenblatt.tables.columns import Number
from rosenblatt.tables.encode import Encoder, Strays, stack, stray_notes
from rosenblatt.tables.limits import MOST_WEIGHTS
from rosenblatt.tables.table import ReadOptions

HIDDEN = 16


@dataclass
class Training:
    model: Model
    rows_read: int
    train: Evaluation
    test: Evaluation | None
    outcome: Outcome | Course[Scorer]
    kept: Array  # the rows that it learnt from, if they are in memory
    log: Log | None = None  # of a recorded linear run
    X: Matrix = None  # the encoded rows that a recorded curved model learnt from

    def __post_init__(self) -> None:
        self.model.training.update(
            rows=self.rows_read,
            train_accuracy=self.train.accuracy,
            test_accuracy=self.test and self.test.accuracy,
            stop_reason=self.outcome.reason,
            epochs=len(self.outcome.updates if isinstance(self.outcome, Outcome) else self.outcome.mistakes),
        )
        if self.model.kind == "network" and isinstance(self.outcome, Course):
            self.model.training["restarts"] = self.outcome.restarts


def train(
    data: Any,
    label: str | int | None = None,
    *,
    features: Columns = (),
    drop: Columns = (),
    model: str = "perceptron",
    holdout: float | None = None,
    epochs: int | None = None,
    seed: int = 0,
    stream: bool = False,
    **options: Any,
) -> Model:
    """What `rosenblatt train` does, on a path or a frame. `Model.training` holds the accuracies.

    Further keywords are the model's settings, such as `hidden` or `kernel`, or say how to read a file:
    `encoding`, `delimiter`, `header`, `decimal`, `dates`, `sheet`.
    """
    if np.ndim(np.asarray(label, dtype=object)):
        raise InputError("The label names a column of the data. For X and y, use Perceptron().fit(X, y).")
    settings = {name: options.pop(name) for names in KINDS.values() for name in names if name in options}
    plan = Plan(
        label, _listed(features), _listed(drop), model, holdout, epochs, seed, settings, stream=stream
    )
    return learn([data], plan, ReadOptions(**options), Voice())[0].model


def _listed(columns: Any) -> Columns:
    if isinstance(columns, str | int):
        return [columns]
    return [] if columns is None else list(columns)


def fit(dataset: Dataset, plan: Plan, voice: Voice) -> Training:
    random, labels, classes = np.random.default_rng(plan.seed), dataset.labels, len(dataset.classes)
    held = choose_held_out(labels, plan.held_share(len(labels)), random)
    kept = np.flatnonzero(~held)
    log, exact, X_kept = None, False, None
    outcome: Outcome | Course[Scorer]
    learnt: Scorer
    if plan.model == "neuron":
        if dataset.table.sparse:
            raise dataset.table.origin.error("--model neuron needs a table of numbers, not a libsvm file.")
        X = stack([raw_numbers(batch, dataset.roles.features) for batch in dataset.batches])
        encoder = Encoder([Number(name, 0.0, 1.0, []) for name in dataset.roles.features], {})
        limit = {"max_steps": plan.epochs * len(kept)} if plan.epochs else {}
        log, exact = Textbook(**{"seed": plan.seed, **limit, **plan.settings}).learn(
            X[kept], labels[kept], classes
        )
        outcome, learnt = log.outcome, log.result
    else:
        encoder = Encoder.learn(dataset.sample(kept, random), dataset.roles.features, dataset.roles.chosen)
        voice.note(encoder.describe())
        check_size(encoder, classes)
        X = _encode(dataset, encoder, voice)
        if plan.model == "perceptron":
            rows = kept.astype(np.uint32) if held.any() else None
            start, outcome = train_perceptron(
                X, labels, rows, classes, plan.epochs, plan.seed, voice.progress
            )
            log, learnt = Log.of(start, outcome) if plan.record else None, outcome.model.widened()
        else:
            X_kept = X[kept] if held.any() else X
            outcome = _train_curved(X_kept, labels[kept], classes, plan, voice)
            learnt = outcome.model

    table, fires = dataset.table, log is not None and log.rule.fires_at_zero
    layout = dataset.roles.label, table.columns, table.named
    model = Model(plan.model, learnt, encoder, dataset.classes, *layout, fires, exact)
    predicted = model.class_numbers(X)
    on_kept, on_held = (Evaluation.of(labels[part], predicted[part], classes) for part in (~held, held))
    return Training(
        model, dataset.rows_read, on_kept, on_held if held.any() else None, outcome, kept, log, X_kept
    )


def _train_curved(X: Matrix, labels: Array, classes: int, plan: Plan, voice: Voice) -> Course[Scorer]:
    settings: dict[str, Any] = {
        "seed": plan.seed,
        "record": plan.record,
        "progress": partial(voice.progress, "Training"),
    }
    settings |= {**plan.settings, **({"epochs": plan.epochs} if plan.epochs else {})}
    if plan.model == "kernel":
        from rosenblatt.engine.kernel import train_kernel

        return train_kernel(X, labels, classes, **settings)
    from rosenblatt.engine.network import Network, train_network

    course = train_network(X, labels, classes, **{"hidden": HIDDEN, **settings})
    return replace(course, model=Network(course.model.first.widened(), course.model.output.widened()))


def choose_held_out(labels: Array, share: float, random: np.random.Generator) -> Array:
    """The same share of every class, but never a class's last row."""
    held = np.zeros(len(labels), bool)
    if share:
        for rows in rows_by_class(labels):
            held[random.choice(rows, min(round(share * len(rows)), max(0, len(rows) - 1)), replace=False)] = (
                True
            )
    return held


def check_size(encoder: Encoder, classes: int) -> None:
    if len(encoder.features) * classes > MOST_WEIGHTS:
        size = f"{len(encoder.features):,} features for {classes:,} classes"
        raise InputError(
            f"{size} pass the limit of {MOST_WEIGHTS:,} weights. Use --drop on the widest columns."
        )


def _encode(dataset: Dataset, encoder: Encoder, voice: Voice) -> Matrix:
    strays: Strays = defaultdict(Counter)
    rows = len(dataset.labels)

    def parts() -> Iterator[Matrix]:
        for batch in dataset.batches:
            part = encoder.encode(batch, strays=strays)
            if batch is dataset.batches[0]:  # a sparse entry has an index too, and is copied once
                each = 16 if encoder.sparse else 4
                require_memory(each * part.size / len(batch) * rows, dataset.table.origin)
            voice.progress("Encoding", len(batch))
            yield part

    X = stack(parts(), rows)
    for note in stray_notes(strays):
        voice.warn(note)
    return X
