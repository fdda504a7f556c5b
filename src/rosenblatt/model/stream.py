"""Training the default perceptron in bounded memory, on rows that wait on disk."""

from collections import Counter, defaultdict
from contextlib import closing
from dataclasses import replace

import numpy as np

from rosenblatt.engine.linear import Outcome
from rosenblatt.engine.machine import thread_count
from rosenblatt.engine.run import Run
from rosenblatt.engine.state import State
from rosenblatt.engine.values import Rule, neuron_count
from rosenblatt.model.blocks import Blocks
from rosenblatt.model.dataset import Voice
from rosenblatt.model.model import Model
from rosenblatt.model.plan import Plan
from rosenblatt.model.recipe import epochs_for, margin_from, squared_lengths
from rosenblatt.model.scores import Evaluation
from rosenblatt.model.spooled import SpooledDataset
from rosenblatt.model.training import Training, check_size
from rosenblatt.tables.encode import Encoder, Strays, stray_notes
from rosenblatt.tables.labels import LabelReader


def fit_streamed(dataset: SpooledDataset, plan: Plan, voice: Voice) -> Training:
    table, encoder = dataset.table, dataset.learn_encoder(voice)
    voice.note(encoder.describe())
    check_size(encoder, len(dataset.classes))
    with closing(Blocks()) as kept, closing(Blocks()) as held:
        margin = _encode(dataset, encoder, kept, held, voice)
        dataset.spool.close()  # gives its disk space back
        outcome = _train(kept, Rule(margin=margin), len(dataset.classes), plan, voice)
        layout = dataset.roles.label, table.columns, table.named
        model = Model(plan.model, outcome.model.widened(), encoder, dataset.classes, *layout)
        on_kept, on_held = _score(model, kept, voice), _score(model, held, voice) if held.rows else None
    return Training(model, dataset.rows_read, on_kept, on_held, outcome, kept=np.empty(0, int))


def _encode(dataset: SpooledDataset, encoder: Encoder, kept: Blocks, held: Blocks, voice: Voice) -> float:
    """Fill the two stores. Returns the margin that suits the training rows."""
    strays: Strays = defaultdict(Counter)
    reader, squares = LabelReader(dataset.classes), 0.0
    for batch, labels, is_held in dataset.labelled(voice, "Encoding", reader):
        X = encoder.encode(batch, strays=strays)
        kept.add(X, labels, np.flatnonzero(~is_held))
        held.add(X, labels, np.flatnonzero(is_held))
        squares += squared_lengths(X)[~is_held].sum(dtype=np.float64)
    for note in [*reader.notes(dataset.table.origin), *stray_notes(strays)]:
        voice.warn(note)
    return margin_from(squares / kept.rows)


def _train(blocks: Blocks, rule: Rule, classes: int, plan: Plan, voice: Voice) -> Outcome:
    """As `recipe.train_perceptron`, with one state carried from buffer to buffer."""
    random, epochs = np.random.default_rng([plan.seed, 2]), plan.epochs or epochs_for(blocks.rows)
    X, labels = next(blocks.in_order(1))
    state = State.zeros(X, neuron_count(classes), plan.seed)
    state.prepare(average=True, l1=False)
    start = Run(X, labels, rule, state, "shuffle", threads=thread_count())
    updates: list[int] = []
    while len(updates) < epochs and 0 not in updates:
        updates.append(0)
        for X, labels in blocks.mixed(random):
            updates[-1] += int(replace(start, X=X, labels=labels).advance(len(labels)).sum())
            voice.progress("Training", len(labels))
            del X  # or two buffers would be in memory while the next is read
    steps, history = len(updates) * blocks.rows, np.array(updates)
    if updates[-1]:
        return Outcome(state.averaged(), "average", "max_iter", steps, history, None, start)
    return Outcome(state.last(), "last", "separated", steps, history, None, start)


def _score(model: Model, blocks: Blocks, voice: Voice) -> Evaluation:
    total = Evaluation.empty(len(model.classes))
    for X, labels in blocks.in_order():
        total += Evaluation.of(labels, model.class_numbers(X), len(model.classes))
        voice.progress("Scoring", len(labels))
    return total
