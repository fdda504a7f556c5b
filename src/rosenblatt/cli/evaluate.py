"""The command `evaluate`."""

from dataclasses import replace
from typing import Annotated, Any

from typer import Context, Option

from rosenblatt.cli import options
from rosenblatt.cli.console import print_json


@options.with_reading
def evaluate(
    context: Context,
    model: options.ModelFile,
    data: options.SeveralData,
    label: Annotated[str | None, Option(help="The column of true classes. [default: as in training]")] = None,
    threshold: options.Threshold = None,
    categorical: options.KnownCategorical = None,
    html: options.ReportPage = None,
    lang: options.Lang = None,
    json: options.Json = False,
    **reading: Any,
) -> None:
    """Measure a saved model on labelled rows."""
    from rosenblatt.base.files import check_outputs
    from rosenblatt.cli.records import evaluation_record
    from rosenblatt.model.model import load

    check_outputs([model], html=html)
    loaded = load(model)
    scores = loaded.evaluate(
        data, label, threshold=threshold, html=html, lang=lang, categorical=categorical, **reading
    )
    if json:
        print_json(evaluation_record(loaded, scores) | {"warnings": context.obj.warnings})
    else:
        print(replace(scores, warnings=()))  # The terminal has just shown the warnings.
