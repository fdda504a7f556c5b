"""The command `predict`."""

from dataclasses import replace
from typing import Annotated, Any

from typer import Context, Option

from rosenblatt.base.reporter import note
from rosenblatt.base.text import quoted
from rosenblatt.cli import options


@options.with_reading
def predict(
    context: Context,
    model: options.ModelFile,
    data: options.SeveralData,
    out: options.Out = None,
    keep: Annotated[
        list[str] | None, Option(help="Columns to copy beside the prediction, such as an ID.")
    ] = None,
    keep_all: Annotated[bool, Option("--keep-all", help="Copy every column beside the prediction.")] = False,
    probabilities: Annotated[
        bool, Option("--probabilities", help="Add the probability of each class.")
    ] = False,
    threshold: options.Threshold = None,
    explain: Annotated[
        bool, Option("--explain", help="Add each row's score, and the columns that count most in it.")
    ] = False,
    categorical: options.KnownCategorical = None,
    json: options.Json = False,
    **reading: Any,
) -> None:
    """Write each row's predicted class as CSV, or as a workbook with --out NAME.xlsx."""
    from rosenblatt.model.answers import Wanted
    from rosenblatt.model.model import Model
    from rosenblatt.model.predict import write_predictions
    from rosenblatt.report.probabilities import decision_rule
    from rosenblatt.show.words import say

    wanted = Wanted(keep or [], keep_all, probabilities, explain, threshold)
    reading["categorical"] = categorical
    loaded = Model(
        write_predictions(model, data, out, wanted, reading, context.obj.warnings if json else None)
    )
    classifier = loaded.pipeline.classifier_at(threshold)
    if probabilities or classifier.threshold is not None:
        note(say(decision_rule(replace(loaded.pipeline, classifier=classifier)), "en"))
    if explain:
        whose = "the predicted class" if len(loaded.classes) > 2 else quoted(loaded.classes[1:])
        note(f"The shares add up to the score. One above 0 counts for {whose}, and one below 0 against.")
