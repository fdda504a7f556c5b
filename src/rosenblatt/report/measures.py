"""The measures of a model on some rows, each beside what to hold it against."""

from collections.abc import Sequence

from rosenblatt.base.text import percent
from rosenblatt.features.schema import Label
from rosenblatt.model.metrics import Evaluation
from rosenblatt.show.layout import Figure
from rosenblatt.show.words import Phrase


def accuracy(name: Phrase, scores: Evaluation, classes: Sequence[Label], tested: bool) -> Figure:
    """The headline. Rows that were learnt from get no interval."""
    remark = rows_right(scores)
    if tested:
        remark = Phrase("withInterval", remark, *map(percent, scores.interval))
    commonest = str(classes[scores.confusion.sum(axis=1).argmax()])
    remark = Phrase("withBaseline", remark, commonest, percent(scores.baseline))
    return Figure(name, percent(scores.accuracy), remark, "headline")


def rows_right(scores: Evaluation) -> Phrase:
    if scores.confusion.dtype.kind == "f":
        return Phrase("rightBeforeWeights", scores.right, scores.rows)
    return Phrase("rightOf", scores.right, scores.rows)


def balanced(scores: Evaluation) -> Figure:
    # A guess finds as much of each class as it names, and only the classes that have rows count.
    classes = sum(recall is not None for recall in scores.recall) + bool(scores.unseen_labels.any())
    remark = Phrase("balancedGuess", percent(1 / classes))
    return Figure(Phrase("balanced"), percent(scores.balanced_accuracy), remark)


def other_measures(scores: Evaluation) -> list[Figure]:
    return [balanced(scores)] if scores.auc is None else [balanced(scores), auc(scores.auc)]


def auc(area: float) -> Figure:
    return Figure("AUC", "1" if area == 1 else f"{min(area, 0.999):.3f}", Phrase("aucMeans"))


def log_loss(loss: float) -> Figure:
    return Figure(Phrase("logLoss"), f"{loss:.3f}", Phrase("logLossMeans"))


def folds(accuracies: Sequence[float]) -> Figure:
    spread = Phrase("fromTo", percent(min(accuracies)), percent(max(accuracies)))
    return Figure(Phrase("folds", len(accuracies)), "", spread)
