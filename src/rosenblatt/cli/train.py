import os
from pathlib import Path
from typing import Annotated, Any

from typer import Option

from rosenblatt.cli import options
from rosenblatt.cli.console import note, print_json, speaking
from rosenblatt.cli.failures import Failures

WEIGHTS_PRINTED = 15


def train(
    data: options.SeveralData,
    label: options.Label = None,
    features: options.Features = None,
    drop: options.Drop = None,
    test: Annotated[
        str | None,
        Option(
            help="A file to measure accuracy on, in place of held-out rows.", callback=options.matching_path
        ),
    ] = None,
    holdout: Annotated[
        float | None, Option(help="The share of rows kept for testing. [default: 0.2]")
    ] = None,
    model: Annotated[
        str, Option(help="perceptron, kernel, network, or neuron (the textbook rule on raw values).")
    ] = "perceptron",
    epochs: Annotated[int | None, Option(help="The most passes over the rows.")] = None,
    seed: options.Seed = 0,
    stream: Annotated[
        bool, Option("--stream", help="Keep the rows on disk, for data larger than memory.")
    ] = False,
    out: Annotated[Path | None, Option(help="Save the model as JSON.")] = None,
    gif: options.Gif = None,
    html: options.Html = None,
    plot: options.Plot = None,
    json: options.Json = False,
    rate: options.Rate = None,
    init: options.Init = None,
    order: options.Order = None,
    max_steps: options.MaxSteps = None,
    fires_at_zero: options.FiresAtZero = None,
    steps: options.Steps = False,
    hidden: Annotated[int | None, Option(help="The network's hidden neurons. [default: 16]")] = None,
    kernel: Annotated[str | None, Option(help="linear, poly or rbf. [default: rbf]")] = None,
    degree: Annotated[int | None, Option(help="The polynomial kernel's degree. [default: 3]")] = None,
    gamma: Annotated[float | None, Option(help="The kernel's scale. [default: by the data]")] = None,
    coef0: Annotated[float | None, Option(help="The polynomial kernel's constant. [default: 1]")] = None,
    combine: Annotated[str | None, Option(help="average, vote or last. [default: average]")] = None,
    encoding: options.Encoding = None,
    delimiter: options.Delimiter = None,
    header: options.Header = None,
    decimal: options.Decimal = None,
    dates: options.Dates = None,
    sheet: options.Sheet = None,
) -> None:
    """Learn a classifier from a table, and say how good it is."""
    from rosenblatt.errors import InputError
    from rosenblatt.model.dataset import LARGE_FILE
    from rosenblatt.model.learn import learn
    from rosenblatt.model.plan import Plan
    from rosenblatt.tables.read import check_exists
    from rosenblatt.tables.table import ReadOptions
    from rosenblatt.text import listing

    options.check_outputs([*data, test], out=out, gif=gif, html=html, plot=plot)
    options.check_format(out, json=True)
    for source in [*data, *([test] if test else [])]:  # so that a slip costs no training
        check_exists(source)
    if [*data, test].count("-") > 1:
        raise InputError("Standard input can be read only once, so give - only once.")
    if steps and model != "neuron":
        raise InputError("--steps goes only with --model neuron.")
    if test and holdout:
        raise InputError("Give --test or --holdout, not both.")
    reading = ReadOptions(encoding, delimiter, header, decimal, dates, sheet)
    given = {
        "hidden": hidden,
        "kernel": kernel,
        "degree": degree,
        "gamma": gamma,
        "coef0": coef0,
        "combine": combine,
    }
    settings = options.textbook_options(rate, init, order, max_steps, fires_at_zero)
    settings |= {name: value for name, value in given.items() if value is not None}
    record = bool(gif or html or plot)
    plan = Plan(
        label,
        features or (),
        drop or (),
        model,
        0 if test else holdout,
        epochs,
        seed,
        settings,
        record,
        stream,
    )
    with speaking() as voice:
        if test:
            _check_test_file(test, data[0], plan, reading)
        result, dataset = learn(data, plan, reading, voice)

    with Failures() as failures, speaking(before_writing=False) as voice:
        with failures.step():
            # The model is saved before the test, and again with its accuracy. A pipe can take only one copy.
            if out and (not test or _can_be_rewritten(out)):
                _save(result.model, out, announce=not test)
        if test:
            try:
                with failures.step(), result.model.open(test, reading) as table:
                    result.test = result.model.score(table, voice)
                    result.model.training["test_accuracy"] = result.test.accuracy
            finally:
                if out:
                    with failures.step():
                        _save(result.model, out)
        if holdout and not result.test:
            note(f"Nothing was tested: --holdout {holdout:g} comes to no whole row of any class.")
        # This loads the compiler, so it waits until `learn` has done that beside the reading.
        from rosenblatt.cli.steps import note_if_rounded, save_pictures, step_records

        if model == "neuron":
            note_if_rounded(result.model.exact)

        diagnosis, linear = None, model in ("perceptron", "neuron")
        # A proof names its rows by their lines, which takes one small file, in memory.
        wanted = (result.train.accuracy < 1) if linear else html
        if wanted and dataset and len(data) == 1 and dataset.table.size < LARGE_FILE:
            with failures.step():
                from rosenblatt.model.diagnosis import diagnose_training

                diagnosis = diagnose_training(dataset, result)

        with failures.step():
            if json:
                listed = {"steps": step_records(result.log)} if steps and result.log else {}
                classes = [str(name) for name in result.model.classes]
                print_json({**result.model.training, "classes": classes, **listed})
            else:
                _print(result, steps)
            if diagnosis and linear:
                (note if json else print)(diagnosis.sentence)
        if record and dataset:
            with failures.step():
                title = listing([Path(path).name for path in data])
                save_pictures(_history(result, dataset.labels, diagnosis, title), [gif, html, plot], failures)


def _check_test_file(test: str, training: str, plan: Any, reading: Any) -> None:
    """Refuse what is wrong whatever is learnt. A pipe can be read only once, so it has to wait."""
    from dataclasses import replace

    from rosenblatt.model.dataset import Roles, Voice
    from rosenblatt.tables.read import open_table
    from rosenblatt.text import quoted

    if _is_pipe(test) or _is_pipe(training):
        return
    with open_table(training, plan.reading(reading), plan.seed) as first:
        label = Roles.of(first, plan.label, plan.features, plan.drop).label
    with open_table(test, replace(reading, expected=first.columns, headerless=not first.named)) as table:
        if first.named and table.named and table.match(label) is None:
            raise table.origin.error(
                f"the label column {quoted([label])} is missing. {table.suggestion(label)}"
            )
        for _ in Voice().reading(table, set()):
            pass


def _is_pipe(path: str | Path) -> bool:
    """Devices count as pipes."""
    return path == "-" or (os.path.exists(path) and not os.path.isfile(path) and not os.path.isdir(path))


def _can_be_rewritten(path: Path) -> bool:
    return not _is_pipe(path) and not path.is_symlink()  # /dev/stdout is a link


def _save(model: Any, path: Path, announce: bool = True) -> None:
    try:
        model.save(path)
    except KeyboardInterrupt:  # the training is done, so only a second Ctrl-C gives it up
        model.save(path)
        note(f"Wrote {path}")
        raise
    if announce:
        note(f"Wrote {path}")


def _print(result: Any, steps: bool) -> None:
    from rosenblatt.cli.report import print_accuracy, print_confusion, print_weights
    from rosenblatt.cli.steps import print_steps
    from rosenblatt.show.words import why_stopped

    if steps:
        print_steps(result.log, result.model.exact)
    print(why_stopped(result.outcome))
    print_accuracy("Training accuracy", result.train)
    if result.test:
        print_accuracy("Test accuracy", result.test)
    print_confusion(
        f"Confusion on the {'test' if result.test else 'training'} rows",
        result.model,
        result.test or result.train,
    )
    if result.model.kind != "network":  # its many weights are for `inspect`
        print_weights(result.model, WEIGHTS_PRINTED)


def _history(result: Any, labels: Any, diagnosis: Any, title: str) -> Any:
    from rosenblatt.show.curved import CurvedHistory
    from rosenblatt.show.facts import Finding
    from rosenblatt.show.history import History
    from rosenblatt.show.names import Names

    encoder, classes = result.model.encoder, [str(name) for name in result.model.classes]
    names = Names(encoder.features, classes, title, *encoder.units())
    history: History | CurvedHistory
    if result.log:
        history = History(result.log, names)
    else:
        history = CurvedHistory(result.X, labels[result.kept], result.outcome, names)
    if diagnosis:
        witness = list(diagnosis.witness)
        if result.model.kind == "perceptron":  # its log has the held-out rows too
            witness = result.kept[witness].tolist()
        history.finding = Finding(diagnosis.separable, witness)
    elif result.log and result.train.accuracy == 1:
        history.finding = Finding(True)
    return history
