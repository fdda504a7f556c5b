"""The command `inspect`."""

from typing import Annotated

from typer import Option

from rosenblatt.base.text import printable, quoted
from rosenblatt.cli import options
from rosenblatt.cli.console import print_json


def inspect(
    model: options.ModelFile,
    top: Annotated[int, Option(min=0, help="How many columns and weights to print; 0 prints all.")] = 200,
    json: options.Json = False,
) -> None:
    """Show which columns matter to a saved model, and its weights in the data's own units."""
    from rosenblatt.cli.weights import decision_rule, print_importance, print_weights
    from rosenblatt.features.encoder import describe_left_out
    from rosenblatt.model.kinds import KINDS
    from rosenblatt.model.model import load

    loaded = load(model)
    calibration = loaded.pipeline.classifier.calibration
    if json:
        classes = [str(name) for name in loaded.classes]
        about = {"model": loaded.kind, "label": loaded.label, "classes": classes, "training": loaded.training}
        importance = loaded.importance() if loaded.pipeline.importance else None
        weights = calibration.class_weights if calibration else None
        print_json(about | {"importance": importance, "class_weights": weights} | loaded.summary())
    else:
        print(f"A {loaded.kind} model that predicts {quoted([loaded.label])}: {quoted(loaded.classes, 20)}.")
        print(
            printable(
                " ".join(
                    [loaded.pipeline.encoder.describe(), *describe_left_out(loaded.pipeline.schema.left_out)]
                )
            )
        )
        print(decision_rule(loaded) if calibration else "It has no probabilities.")
        if loaded.pipeline.importance:
            print_importance(loaded, top or None)
        else:
            print("It has no ranking of its columns.")
        if loaded.pipeline.encoder.one_hot_shares().any() and KINDS[loaded.kind].layers(
            loaded.pipeline.classifier.scorer
        ):
            print("\nBelow, a category's weight is measured from the average of its column.", end="")
        print_weights(loaded, top or None, digits=8)  # enough for a year's weight to cancel against the bias
