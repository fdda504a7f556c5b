"""What `train` and `evaluate` print for `--json`."""

from typing import TYPE_CHECKING, Any

from rosenblatt.model.metrics import Evaluation
from rosenblatt.model.model import Model

if TYPE_CHECKING:  # Importing it would load the engine, which `evaluate` does not need.
    from rosenblatt.training.trained import TrainedModel


def training_record(model: "TrainedModel") -> dict[str, Any]:
    test = model.test_scores
    compared = [
        {"name": one.name, "chosen": one.chosen, "accuracy": one.scores.accuracy,
         "balanced_accuracy": one.scores.balanced_accuracy}
        for one in model.comparison
    ]  # fmt: skip
    return {
        **model.training,
        "test_accuracy_interval": test.interval if test else None,
        "test_cut_offs": _cut_off_records(test) if test else [],
        "classes": [str(name) for name in model.classes],
        "comparison": compared,
    }


def evaluation_record(model: Model, scores: Evaluation) -> dict[str, Any]:
    return {
        "rows": scores.rows, "accuracy": scores.accuracy, "accuracy_interval": scores.interval,
        "balanced_accuracy": scores.balanced_accuracy, "log_loss": scores.log_loss, "auc": scores.auc,
        "baseline": scores.baseline,
        "classes": [str(name) for name in model.classes], "confusion": scores.confusion.tolist(),
        "precision": scores.precision, "recall": scores.recall, "cut_offs": _cut_off_records(scores),
        "unseen_label_rows": int(scores.unseen_labels.sum()),
    }  # fmt: skip


def _cut_off_records(scores: Evaluation) -> list[dict[str, Any]]:
    return [
        {"threshold": cut, "precision": at.precision, "recall": at.recall}
        for cut, at in scores.cut_offs.items()
    ]
