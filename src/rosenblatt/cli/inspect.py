"""The command `inspect`."""

from typing import Annotated

from typer import Option

from rosenblatt.base.text import printable, quoted
from rosenblatt.cli import options
from rosenblatt.cli.console import print_json


def inspect(
    model: options.ModelFile,
    top: Annotated[
        int, Option(min=0, help="How many of the strongest weights to print; 0 prints all.")
    ] = 200,
    json: options.Json = False,
) -> None:
    """Show a saved model's columns, and its weights in the data's own units."""
    from rosenblatt.cli.report import print_weights
    from rosenblatt.features.encoder import describe_left_out
    from rosenblatt.model.model import load

    loaded = load(model)
    if json:
        classes = [str(name) for name in loaded.classes]
        about = {"model": loaded.kind, "label": loaded.label, "classes": classes, "training": loaded.training}
        print_json(about | loaded.summary())
    else:
        print(f"A {loaded.kind} model that predicts {quoted([loaded.label])}: {quoted(loaded.classes, 20)}.")
        print(printable(" ".join([loaded.encoder.describe(), *describe_left_out(loaded.schema.left_out)])))
        print_weights(loaded, top or None, digits=8)  # enough for a year's weight to cancel against the bias
