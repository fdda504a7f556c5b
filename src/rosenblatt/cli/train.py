"""The command `train`."""

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Context, Option

from rosenblatt.base.errors import InputError
from rosenblatt.base.reporter import note
from rosenblatt.cli import options
from rosenblatt.cli.console import print_json

if TYPE_CHECKING:
    from rosenblatt.training.trained import TrainedModel


@options.with_reading
def train(
    context: Context,
    data: options.SeveralData,
    label: options.Label = None,
    features: options.Features = None,
    drop: options.Drop = None,
    categorical: options.Categorical = None,
    text: options.Text = None,
    start: Annotated[
        Path | None, Option("--from", help="Learn on from this saved model. --out may name it too.")
    ] = None,
    test: Annotated[
        str | None,
        Option(
            help="A file to measure accuracy on, in place of held-out rows.", callback=options.matching_path
        ),
    ] = None,
    holdout: Annotated[
        float | None,
        Option(
            help="The share of rows kept for testing. [default: 0.2; 0 under 100 rows, or for the neuron]"
        ),
    ] = None,
    folds: Annotated[
        int | None, Option(help="Test on every row, by cross-validation in this many parts.")
    ] = None,
    classes: Annotated[
        list[str] | None, Option(help="Use only these classes, as a,b; or one, against the rest.")
    ] = None,
    positive: Annotated[
        str | None,
        Option(help="Of two classes, the one that is looked for. [default: 1, true or yes; else the rarer]"),
    ] = None,
    threshold: options.Threshold = None,
    group: Annotated[
        str | None,
        Option(help="Test on whole groups that were not learnt from: a column such as patient_id."),
    ] = None,
    time: Annotated[
        str | None, Option(help="Test on the latest rows, by this column of dates or numbers.")
    ] = None,
    weight: options.Weight = None,
    class_weight: Annotated[
        str | None, Option(help="How much more a rare class counts: mild, balanced or none. [default: mild]")
    ] = None,
    model: Annotated[
        str,
        Option(help="perceptron, kernel, network, auto (the best of those), or neuron (the textbook rule)."),
    ] = "perceptron",
    epochs: Annotated[int | None, Option(help="The most passes over the rows.")] = None,
    seed: options.Seed = 0,
    stream: Annotated[
        bool, Option("--stream", help="Keep the rows on disk, for data larger than memory.")
    ] = False,
    out: Annotated[Path | None, Option(help="Save the model as JSON.")] = None,
    predictions: Annotated[
        Path | None, Option(help="Write each tested row's line, class, prediction and probabilities as CSV.")
    ] = None,
    gif: options.Gif = None,
    html: options.ReportPage = None,
    plot: options.Plot = None,
    lang: options.Lang = None,
    json: options.Json = False,
    rule: options.Rule = None,
    rate: options.Rate = None,
    init: options.Init = None,
    order: options.Order = None,
    max_steps: options.MaxSteps = None,
    fires_at_zero: options.FiresAtZero = None,
    steps: options.Steps = False,
    hidden: Annotated[int | None, Option(help="The network's hidden neurons. [default: 16]")] = None,
    kernel: Annotated[str | None, Option(help="linear, poly, rbf or exponential. [default: rbf]")] = None,
    degree: Annotated[int | None, Option(help="The polynomial kernel's degree. [default: 3]")] = None,
    gamma: Annotated[float | None, Option(help="The kernel's scale. [default: by the data]")] = None,
    coef0: Annotated[
        float | None, Option(help="The constant of the polynomial and linear kernels. [default: 1]")
    ] = None,
    combine: Annotated[str | None, Option(help="average, vote or last. [default: average]")] = None,
    **reading: Any,
) -> None:
    """Learn a classifier from a table, and say how good it is."""
    from rosenblatt.training.train import train as train_model

    if steps and model != "neuron" and not html:
        raise InputError("--steps goes only with --model neuron, or with --html.")
    trained = train_model(
        data, label, features=features, drop=drop, categorical=categorical, text=text, test=test,
        holdout=holdout, start=start, folds=folds, classes=classes, class_weight=class_weight,
        group=group, time=time, weight=weight, predictions=predictions,
        positive=positive, threshold=threshold, model=model, epochs=epochs, seed=seed, stream=stream,
        out=out, gif=gif, html=html, plot=plot, lang=lang, steps=steps, diagnose=True,
        hidden=hidden, kernel=kernel, degree=degree, gamma=gamma, coef0=coef0, combine=combine,
        **options.textbook_options(rate, init, order, max_steps, fires_at_zero, rule), **reading,
    )  # fmt: skip
    _print_training(trained, steps and model == "neuron", json, context.obj.warnings)


def _print_training(model: "TrainedModel", steps: bool, json: bool, warnings: list[str]) -> None:
    from rosenblatt.cli.records import training_record
    from rosenblatt.cli.steps import note_if_rounded, print_steps, step_records
    from rosenblatt.show.layout import as_text
    from rosenblatt.training.summary import training_sections, whether_a_line_exists

    pipeline, exact = model.pipeline, model.pipeline.classifier.exact
    if model.kind == "neuron":
        note_if_rounded(exact, model.result)
    if json:
        listed = {"steps": step_records(model.history.replay)} if steps else {}
        print_json(training_record(model) | listed | {"warnings": warnings})
        if diagnosis := whether_a_line_exists(pipeline, model.report):
            note(diagnosis)
        return
    if steps:
        print_steps(model.history.replay)
    else:
        print()
    # The terminal has just shown the warnings.
    print(as_text(training_sections(pipeline, replace(model.report, warnings=[]))))
