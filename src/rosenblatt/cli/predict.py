"""The command `predict`."""

from typing import Annotated, Any

from typer import Option

from rosenblatt.base.errors import InputError
from rosenblatt.base.outputs import check_format, check_outputs
from rosenblatt.cli import options
from rosenblatt.cli.console import write_whole


@options.with_reading
def predict(
    model: options.ModelFile,
    data: options.Data,
    out: options.Out = None,
    keep: Annotated[
        list[str] | None, Option(help="Columns to copy beside the prediction, such as an ID.")
    ] = None,
    categorical: options.Categorical = None,
    json: options.Json = False,
    **reading: Any,
) -> None:
    """Write each row's predicted class as CSV."""
    from rosenblatt.model.model import load
    from rosenblatt.workflows.predict import as_csv, as_json, predictions

    check_outputs([model, data], out=out)
    check_format(out, "json" if json else "csv")
    if keep and json:
        raise InputError("--keep adds columns to the CSV, so it cannot go with --json.")
    frames = predictions(load(model), data, reading | {"categorical": categorical}, keep or [])
    write_whole((as_json if json else as_csv)(frames), out, "the predictions")
