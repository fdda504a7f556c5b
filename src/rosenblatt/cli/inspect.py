"""The command `inspect`."""

from typing import TYPE_CHECKING, Annotated

from typer import Option

from rosenblatt.base.text import printable, quoted
from rosenblatt.cli import options
from rosenblatt.cli.console import print_json, print_table

if TYPE_CHECKING:
    from rosenblatt.model.pipeline import Pipeline

LEAST_DIGITS = 8


def inspect(
    model: options.ModelFile,
    top: Annotated[int, Option(min=0, help="How many columns and weights to print; 0 prints all.")] = 200,
    json: options.Json = False,
) -> None:
    """Show which columns matter to a saved model, and its weights in the data's own units."""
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
        _print_model(loaded.pipeline, top or None)


def _print_model(pipeline: "Pipeline", most: int | None) -> None:
    from rosenblatt.features.encoder import describe_left_out
    from rosenblatt.report.about import model_settings
    from rosenblatt.report.probabilities import decision_rule
    from rosenblatt.report.weights import enough_digits, weight_sections
    from rosenblatt.show.layout import as_text
    from rosenblatt.show.words import Phrase, say

    schema, encoder = pipeline.schema, pipeline.encoder
    print(f"A {pipeline.kind} model that predicts {quoted([schema.label])}: {quoted(schema.classes, 20)}.")
    print(printable(" ".join([encoder.describe(), *describe_left_out(schema.left_out)])))
    print(printable(say(decision_rule(pipeline), "en")))
    if ranked := list((pipeline.importance or {}).items()):
        cut = f", the first {most} of {len(ranked):,}" if most and len(ranked) > most else ""
        print(f"\n{say(Phrase('whatMatters'), 'en')}{cut}")
        print_table([[printable(name, 48), f"{rise:z.4f}".replace("-", "−")] for name, rise in ranked[:most]])
    else:
        print("It has no ranking of its columns.")
    if layers := weight_sections(pipeline, most, max(LEAST_DIGITS, enough_digits(pipeline))):
        print()
        if encoder.one_hot_shares().any():
            print("Below, a category's weight is measured from the average of its column.")
        print(as_text(layers))
    if settings := model_settings(pipeline):
        print(f"\n{pipeline.kind.capitalize()} model: {settings}.")
