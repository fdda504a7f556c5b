"""The command `evaluate`."""

from typing import Annotated, Any

from typer import Option

from rosenblatt.cli import options
from rosenblatt.cli.console import print_json


@options.with_reading
def evaluate(
    model: options.ModelFile,
    data: options.Data,
    label: Annotated[str | None, Option(help="The column of true classes. [default: as in training]")] = None,
    categorical: options.Categorical = None,
    json: options.Json = False,
    **reading: Any,
) -> None:
    """Measure a saved model on labelled rows."""
    from rosenblatt.cli.report import print_accuracy, print_confusion
    from rosenblatt.model.model import load

    loaded = load(model)
    scores = loaded.evaluate(data, label, categorical=categorical, **reading)
    if json:
        print_json({
            "rows": scores.rows, "accuracy": scores.accuracy, "baseline": scores.baseline,
            "classes": [str(name) for name in loaded.classes], "confusion": scores.confusion.tolist(),
            "precision": scores.precision, "recall": scores.recall,
            "unseen_label_rows": int(scores.unseen_labels.sum()),
        })  # fmt: skip
    else:
        print_accuracy("Accuracy", scores)
        print_confusion("Confusion", loaded, scores, max_columns=50)
