"""The history of a `train`: its run with the table's names, and the report for its page."""

from functools import partial

import numpy as np

from rosenblatt.base.arrays import evenly
from rosenblatt.base.linear import Linear, winners
from rosenblatt.base.result import Diagnosis
from rosenblatt.base.text import number, printable
from rosenblatt.dataset.dataset import Dataset
from rosenblatt.engine.replay import Replay
from rosenblatt.features.columns import Text
from rosenblatt.features.encoder import Encoder
from rosenblatt.model.kinds import KINDS
from rosenblatt.model.pipeline import Pipeline
from rosenblatt.report.weights import enough_digits, is_in_log_odds
from rosenblatt.show.drawable import Drawable
from rosenblatt.show.history import History
from rosenblatt.show.layout import Section
from rosenblatt.show.names import Names
from rosenblatt.show.nonlinear import NonlinearHistory
from rosenblatt.show.page.facts import MAX_INPUTS, Facts
from rosenblatt.training.report import Outcome, Report
from rosenblatt.training.summary import training_sections

MAX_EPOCHS_SCORED = 40
FEW_COLUMNS, FEW_FEATURES = 6, 20


def can_teach(encoder: Encoder) -> bool:
    """Whether a reader could follow the steps. With more columns, or with text, they only expose the rows."""
    has_text = any(isinstance(column, Text) for column in encoder.columns)
    columns = encoder.width if encoder.reads_libsvm else len(encoder.columns)
    return columns <= FEW_COLUMNS and encoder.width <= FEW_FEATURES and not has_text


def history_of(dataset: Dataset, outcome: Outcome, pipeline: Pipeline) -> Drawable:
    replay, report, encoder = outcome.replay, outcome.report, pipeline.encoder
    lines = np.concatenate([rows.batch.lines for rows in outcome.split.training(dataset.rows("Drawing"))])
    classes = [str(name) for name in pipeline.schema.classes]
    names = Names(encoder.features, classes, report.title, *encoder.units(), lines=lines)
    history = (
        History(replay, names)
        if replay
        else NonlinearHistory(*outcome.rows.whole()[:2], report.result, names)
    )
    history.diagnosis = Diagnosis(True) if replay and report.train_scores.accuracy == 1 else report.diagnosis
    history.report, history.finished = partial(_report, pipeline, report, replay), report.finished
    return history


def _report(pipeline: Pipeline, report: Report, replay: Replay | None) -> tuple[list[Section], Facts]:
    kind = KINDS[pipeline.kind]
    weights = _strongest_weights(pipeline, report.closest_call) if kind.linear else None
    facts: Facts = {"saved": {"label": printable(pipeline.schema.label, 60), "weights": weights}}
    if replay and not kind.textbook:
        facts |= {"curve": list(_errors(replay).items()), "curveOf": "errors"}
    return training_sections(pipeline, report), facts


def _strongest_weights(pipeline: Pipeline, closest_call: float) -> Facts:
    """In the data's own units, and to as many digits as the report gives."""
    (layer,) = pipeline.layers(centred=True).values()
    own, digits = layer.own_units, enough_digits(pipeline, closest_call)
    shown = np.sort(np.argsort(-layer.strengths, kind="stable")[: min(MAX_INPUTS, pipeline.encoder.width)])

    def as_printed(value: float) -> float:
        return float(number(value, digits).replace("−", "-"))

    neurons = [
        {"k": k, "w": [as_printed(w) for w in row[shown]], "b": as_printed(own.biases[k])}
        for k, row in enumerate(own.weights)
    ]
    return {
        "inputs": [printable(layer.inputs[j], 40) for j in shown],
        "neurons": neurons,
        "inLogOdds": is_in_log_odds(pipeline.classifier),
    }


def _errors(replay: Replay) -> dict[int, int]:
    """The training rows that the model would get wrong if it stopped after each of some epochs.

    The run's own count is of updates. With a margin, and before averaging, that need not fall.
    """
    run, epochs = replay.start.fork(), replay.result.epochs
    run.state.prepare(average=replay.result.kept == "average", l1=run.rule.l1_step > 0)

    def wrong(model: Linear) -> int:
        return int(run.take(winners(model.scores(run.X)) != run.labels).sum())

    errors = {}
    for epoch in evenly(epochs, MAX_EPOCHS_SCORED).tolist():
        while run.steps < epoch * run.epoch_length:
            run.take_steps(run.epoch_length)
        errors[epoch] = wrong(run.state.averaged())
    return errors | {epochs: wrong(replay.result.model)}
