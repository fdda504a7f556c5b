"""How probabilities become a class, what other thresholds would do, and how well the probabilities hold."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from rosenblatt.base.arrays import Array
from rosenblatt.base.text import number, percent
from rosenblatt.features.schema import Label
from rosenblatt.model.metrics import Evaluation
from rosenblatt.model.pipeline import Pipeline
from rosenblatt.report.mistakes import amount, class_numbers, confusion_matrix
from rosenblatt.show.layout import Cell, Note, Part, Section, Slider, Table
from rosenblatt.show.words import Phrase, Text

STOPS, BINS, WEIGHTS_NAMED = 101, 5, 7


def decision_rule(pipeline: Pipeline, most: int | None = None) -> Phrase:
    """How a prediction follows from the probabilities, naming at most this many class weights."""
    classes, classifier = pipeline.schema.classes, pipeline.classifier
    if classifier.calibration is None:
        return Phrase("noProbabilities")
    if classifier.threshold is not None:
        return Phrase("predictsFrom", str(classes[1]), f"{classifier.threshold:g}")
    weights = classifier.calibration.class_weights
    if len(weights) == 2:
        return Phrase("predictsAbove", str(classes[1]), number(_own_threshold(pipeline), 3))
    if len(set(weights)) == 1:
        return Phrase("predictsLikeliest")
    pairs = [f"{name} ×{number(weight, 3)}" for name, weight in zip(classes, weights, strict=True)]
    return Phrase("predictsWeighted", ", ".join(pairs[:most]) + (", …" if pairs[:most] != pairs else ""))


def _own_threshold(pipeline: Pipeline) -> float:
    (first, second), given = pipeline.calibration().class_weights, pipeline.classifier.threshold
    return first / (first + second) if given is None else given


def probability_sections(pipeline: Pipeline, scores: Evaluation | None) -> list[Section]:
    """`scores` are those of tested rows, since the probabilities of rows that were learnt from flatter."""
    classes = pipeline.schema.classes
    parts: list[Part] = [decision_rule(pipeline, WEIGHTS_NAMED)]
    if not (scores and scores.cut_offs):
        return [Section(Phrase("decision"), parts, titled_in_text=False)]
    if scores.predictions is None:
        at_thresholds, reliability = scores.cut_offs, []
    else:
        frame = scores.predictions
        true, second = class_numbers(frame["true"], classes), frame[f"probability {classes[1]}"].to_numpy()
        weights = frame["weight"].to_numpy() if "weight" in frame.columns else np.ones(len(frame))
        at_thresholds = _at_thresholds(scores, true, second, weights, _own_threshold(pipeline))
        reliability = _reliability(true == 1, second, weights, str(classes[1]))
    parts += [_slider(at_thresholds, classes, _own_threshold(pipeline)), _cut_offs(scores, str(classes[1]))]
    return [
        Section(Phrase("decision"), parts, titled_in_text=False),
        Section(Phrase("reliability"), reliability, "page"),
    ]


def _cut_offs(scores: Evaluation, positive: str) -> Table:
    cut_offs = scores.cut_offs
    return Table(
        [Phrase("withThreshold"), *map(str, cut_offs)],
        [
            [Phrase("precisionOf", positive), *(percent(at.precision[1]) for at in cut_offs.values())],
            [Phrase("recallOf", positive), *(percent(at.recall[1]) for at in cut_offs.values())],
        ],
    )


def _at_thresholds(
    scores: Evaluation, true: Array, second: Array, weights: Array, own: float
) -> dict[float, Evaluation]:
    """The confusion at each hundredth. The model's own threshold takes the place of the nearest."""
    thresholds = np.arange(STOPS) / (STOPS - 1)
    thresholds[round(own * (STOPS - 1))] = own
    passed = np.searchsorted(thresholds, second, side="right")  # how many thresholds each row reaches
    counts = np.array([np.bincount(passed[true == k], weights[true == k], STOPS + 1) for k in (0, 1, -1)])
    below, reaching = counts.cumsum(axis=1)[:, :-1], counts[:, ::-1].cumsum(axis=1)[:, ::-1][:, 1:]
    tables = np.stack([below.T, reaching.T], axis=2)  # [threshold, true class, predicted class]
    return {
        threshold: replace(scores, confusion=table[:2], unseen_labels=table[2])
        for threshold, table in zip(thresholds.tolist(), tables, strict=True)
    }


def _slider(at_thresholds: dict[float, Evaluation], classes: Sequence[Label], own: float) -> Slider:
    names, stops = [str(name) for name in classes], []
    for threshold, at in at_thresholds.items():
        flagged = amount(at.confusion[:, 1].sum() + at.unseen_labels[1])
        caption = Phrase("atThreshold", number(threshold, 3), names[1], flagged)
        stops.append((caption, confusion_matrix(at, names)))
    return Slider(stops, int(np.argmin([abs(threshold - own) for threshold in at_thresholds])))


def _reliability(is_positive: Array, second: Array, weights: Array, positive: str) -> list[Part]:
    """For each range of probabilities, their mean beside the share of the rows that were positive."""
    bins = np.minimum((second * BINS).astype(int), BINS - 1)
    rows: list[list[Text | Cell]] = []
    for k in np.unique(bins):
        chosen = bins == k
        shares = (float(np.average(one[chosen], weights=weights[chosen])) for one in (second, is_positive))
        span = f"{k / BINS:.0%}–{(k + 1) / BINS:.0%}"
        rows.append([span, amount(weights[chosen].sum()), *(Cell(percent(s), bar=s) for s in shares)])
    header = [Phrase("probabilityOf", positive), Phrase("rows"), Phrase("expected"), Phrase("observed")]
    return [Table(header, rows), Note(Phrase("reliabilityMeans", positive))]
