"""Printing how well a model does."""

from typing import Any

from rosenblatt.base.text import listing, percent, printable, quoted
from rosenblatt.cli.console import print_table
from rosenblatt.model.metrics import Evaluation
from rosenblatt.model.model import Model


def measures(model: Model, scores: Evaluation, title: str, unseen_rows: bool = True) -> list[list[str]]:
    """Each measure's name and value, and what to hold it against. Training rows get no interval."""
    sizes = scores.confusion.sum(axis=1)
    right = f"{scores.right:,} of {scores.rows:,}"
    if unseen_rows:
        right += f", 95% interval {' to '.join(map(percent, scores.interval))}"
    commonest = quoted([printable(model.classes[sizes.argmax()], 24)])
    rows = [
        [
            title,
            percent(scores.accuracy),
            f"{right}; always saying {commonest} gives {percent(scores.baseline)}",
        ],
        [
            "Balanced accuracy",
            percent(scores.balanced_accuracy),
            f"every class counts equally; guessing gives {percent(1 / len(sizes))}",
        ],
    ]
    if (auc := scores.auc) is not None:
        shown = "1" if auc == 1 else f"{min(auc, 0.999):.3f}"
        rows.append(["AUC", shown, "how well the scores rank the rows; guessing gives 0.5"])
    return rows


def as_record(model: Model, scores: Evaluation) -> dict[str, Any]:
    """The JSON of `evaluate`."""
    return {
        "rows": scores.rows, "accuracy": scores.accuracy, "accuracy_interval": scores.interval,
        "balanced_accuracy": scores.balanced_accuracy, "log_loss": scores.log_loss, "auc": scores.auc,
        "baseline": scores.baseline,
        "classes": [str(name) for name in model.classes], "confusion": scores.confusion.tolist(),
        "precision": scores.precision, "recall": scores.recall, "cut_offs": cut_off_records(scores),
        "unseen_label_rows": int(scores.unseen_labels.sum()),
    }  # fmt: skip


def cut_off_records(scores: Evaluation) -> list[dict[str, Any]]:
    return [
        {"threshold": cut, "precision": at.precision, "recall": at.recall}
        for cut, at in scores.cut_offs.items()
    ]


def print_confusion(model: Model, scores: Evaluation, max_columns: int) -> None:
    """With more classes than `max_columns`, only each class's rows, precision and recall."""
    names = [printable(label, 24) for label in model.classes]
    across = len(names) <= max_columns
    rows = [
        [
            "True (down), predicted" if across else "Class",
            *(names if across else ["rows"]),
            "precision",
            "recall",
        ]
    ]
    for name, counts, precision, recall in zip(
        names, scores.confusion, scores.precision, scores.recall, strict=True
    ):
        rows.append([name, *(counts if across else [counts.sum()]), percent(precision), percent(recall)])
    if scores.unseen_labels.any():
        counts = scores.unseen_labels
        rows.append(["(never seen)", *(counts if across else [counts.sum()]), "", ""])
    print_table(rows)


def print_hardest_classes(model: Model, scores: Evaluation, most: int = 5) -> None:
    recalls = sorted((recall, k) for k, recall in enumerate(scores.recall) if recall is not None)
    missed = [f"{printable(model.classes[k], 24)} {percent(recall)}" for recall, k in recalls if recall < 1]
    if missed:
        print(f"  Classes found least often (recall): {listing(missed[:most])}.")


def print_cut_offs(model: Model, scores: Evaluation) -> None:
    """A threshold is on the second class's probability, but it is the rarer class that users look for."""
    first, second = scores.confusion.sum(axis=1)
    rarer, cut_offs = int(second <= first), scores.cut_offs
    name = quoted([printable(model.classes[rarer], 24)])
    print_table([
        ["With predict --threshold", *cut_offs],
        [f"precision of {name}", *(percent(at.precision[rarer]) for at in cut_offs.values())],
        [f"recall of {name}", *(percent(at.recall[rarer]) for at in cut_offs.values())],
    ])  # fmt: skip
