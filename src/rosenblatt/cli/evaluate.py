from typing import Annotated

from typer import Option

from rosenblatt.cli import options
from rosenblatt.cli.console import print_json, speaking


def evaluate(
    model: options.ModelFile,
    data: options.Data,
    label: Annotated[str | None, Option(help="The column of true classes. [default: as in training]")] = None,
    json: options.Json = False,
    encoding: options.Encoding = None,
    delimiter: options.Delimiter = None,
    header: options.Header = None,
    decimal: options.Decimal = None,
    dates: options.Dates = None,
    sheet: options.Sheet = None,
) -> None:
    """Measure a saved model on labelled rows."""
    from rosenblatt.cli.report import print_accuracy, print_confusion
    from rosenblatt.model.file import load
    from rosenblatt.tables.table import ReadOptions

    loaded, reading = load(model), ReadOptions(encoding, delimiter, header, decimal, dates, sheet)
    with speaking() as voice, loaded.open(data, reading) as table:
        scores = loaded.score(table, voice, label)
    if json:
        print_json(
            {
                "rows": scores.rows,
                "accuracy": scores.accuracy,
                "baseline": scores.baseline,
                "classes": [str(name) for name in loaded.classes],
                "confusion": scores.confusion.tolist(),
                "precision": scores.precision,
                "recall": scores.recall,
                "unseen_label_rows": int(scores.strangers.sum()),
            }
        )
    else:
        print_accuracy("Accuracy", scores)
        print_confusion("Confusion", loaded, scores, most_across=50)
