"""The command `evaluate`."""

from typing import Annotated, Any

from typer import Context, Option

from rosenblatt.cli import options
from rosenblatt.cli.console import print_json, print_table


@options.with_reading
def evaluate(
    context: Context,
    model: options.ModelFile,
    data: options.SeveralData,
    label: Annotated[str | None, Option(help="The column of true classes. [default: as in training]")] = None,
    threshold: options.Threshold = None,
    categorical: options.KnownCategorical = None,
    json: options.Json = False,
    **reading: Any,
) -> None:
    """Measure a saved model on labelled rows."""
    from rosenblatt.cli import measures
    from rosenblatt.cli.weights import decision_rule
    from rosenblatt.model.model import load

    loaded = load(model)
    scores = loaded.evaluate(data, label, threshold=threshold, categorical=categorical, **reading)
    if json:
        print_json(measures.as_record(loaded, scores) | {"warnings": context.obj.warnings})
        return
    rows = measures.measures(loaded, scores, "Accuracy")
    if scores.log_loss is not None:
        rows.append(["Log loss", f"{scores.log_loss:.3f}", "how far off the probabilities are; 0 is perfect"])
    print_table(rows, left=3)
    print()
    measures.print_confusion(loaded, scores, max_columns=50)
    if scores.cut_offs:
        print("\n ", decision_rule(loaded, threshold=threshold))
        measures.print_cut_offs(loaded, scores)
