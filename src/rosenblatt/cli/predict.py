"""The command `predict`."""

from typing import Annotated, Any

from typer import Context, Option

from rosenblatt.base.errors import InputError
from rosenblatt.base.outputs import check_format, check_outputs
from rosenblatt.base.report import note
from rosenblatt.base.text import quoted
from rosenblatt.cli import options
from rosenblatt.cli.console import write_whole


@options.with_reading
def predict(
    context: Context,
    model: options.ModelFile,
    data: options.Data,
    out: options.Out = None,
    keep: Annotated[
        list[str] | None, Option(help="Columns to copy beside the prediction, such as an ID.")
    ] = None,
    probabilities: Annotated[
        bool, Option("--probabilities", help="Add the probability of each class.")
    ] = False,
    threshold: Annotated[
        float | None, Option(help="Predict the second of two classes where its probability reaches this.")
    ] = None,
    explain: Annotated[
        bool, Option("--explain", help="Add each row's score, and the columns that count most in it.")
    ] = False,
    categorical: options.Categorical = None,
    json: options.Json = False,
    **reading: Any,
) -> None:
    """Write each row's predicted class as CSV."""
    from rosenblatt.cli.weights import decision_rule
    from rosenblatt.model.model import load
    from rosenblatt.workflows.predict import Wanted, as_csv, as_json, predictions

    check_outputs([model, data], out=out)
    check_format(out, "json" if json else "csv")
    if keep and json:
        raise InputError("--keep adds columns to the CSV, so it cannot go with --json.")
    loaded, wanted = load(model), Wanted(keep or [], probabilities, explain, threshold)
    answers = predictions(loaded, data, reading | {"categorical": categorical}, wanted)
    text = as_json(loaded, answers, context.obj.warnings) if json else as_csv(loaded, answers)
    write_whole(text, out, "the predictions")
    second = quoted(loaded.classes[1:])
    if threshold is not None:
        note(f"It predicts {second} when the probability of that is {threshold:g} or more.")
    elif probabilities:
        note(decision_rule(loaded))
    if explain:
        whose = "the predicted class" if loaded.classes[2:] else second
        note(f"The shares add up to the score. One above 0 counts for {whose}, and one below 0 against.")
