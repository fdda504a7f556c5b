"""The history of a `train`: its run with the table's names, and the report for its page."""

from functools import partial

import numpy as np

from rosenblatt.base.arrays import evenly
from rosenblatt.base.linear import Linear, winners
from rosenblatt.base.result import Diagnosis
from rosenblatt.dataset.dataset import Dataset
from rosenblatt.engine.replay import Replay
from rosenblatt.model.kinds import KINDS
from rosenblatt.show.drawable import Drawable
from rosenblatt.show.history import History
from rosenblatt.show.names import Names
from rosenblatt.show.nonlinear import NonlinearHistory
from rosenblatt.show.page.facts import MAX_INPUTS
from rosenblatt.show.page.report import Accuracy, Report, Weights
from rosenblatt.training.report import Outcome, TrainedModel

MAX_EPOCHS_SCORED = 40


def history_of(dataset: Dataset, outcome: Outcome, model: TrainedModel, title: str) -> Drawable:
    replay = outcome.replay
    lines = np.concatenate([rows.batch.lines for rows in outcome.split.training(dataset.rows("Drawing"))])
    classes = [str(name) for name in model.classes]
    names = Names(
        model.pipeline.encoder.features, classes, title, *model.pipeline.encoder.units(), lines=lines
    )
    history = (
        History(replay, names) if replay else NonlinearHistory(*outcome.rows.whole()[:2], model.result, names)
    )
    history.diagnosis = Diagnosis(True) if replay and model.train_scores.accuracy == 1 else model.diagnosis
    history.report = partial(_report, model, replay)
    return history


def _report(model: TrainedModel, replay: Replay | None) -> Report:
    kind, train, test = KINDS[model.kind], model.train_scores, model.test_scores
    scores = test or train
    return Report(
        model.label,
        Accuracy(train.right, train.rows),
        Accuracy(test.right, test.rows) if test else None,
        scores.interval,
        scores.balanced_accuracy,
        scores.baseline,
        scores.confusion,
        scores.unseen_labels,
        model.pipeline.importance or {},
        _strongest_weights(model) if kind.linear else None,
        _errors(replay) if replay and not kind.textbook else None,
    )


def _strongest_weights(model: TrainedModel) -> Weights:
    (layer,) = model.pipeline.layers(centred=True).values()
    shown, own = np.arange(len(layer.inputs)), layer.own_units
    if len(shown) > MAX_INPUTS:
        shown = np.argsort(-layer.strengths, kind="stable")[:MAX_INPUTS]
    return Weights(
        [layer.inputs[j] for j in shown], Linear(own.weights[:, shown], own.biases), len(layer.inputs)
    )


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
