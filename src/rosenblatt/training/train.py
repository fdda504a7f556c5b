"""`train`: from files to a saved, tested and drawn model. `recipe.py` has the learning itself."""

import math
import os
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from contextvars import copy_context
from dataclasses import replace
from typing import Any

import polars as pl

from rosenblatt.base.checks import BOOL, Allowed, listed
from rosenblatt.base.errors import InputError
from rosenblatt.base.files import (
    PathLike,
    UpdateGuard,
    check_format,
    check_outputs,
    is_pipe,
    update_guard,
    write_whole,
)
from rosenblatt.base.reporter import keeping_warnings, option, separately
from rosenblatt.base.text import quoted
from rosenblatt.dataset.dataset import open_sources, read_dataset
from rosenblatt.dataset.roles import ColumnChoice
from rosenblatt.engine.defaults import warm_up
from rosenblatt.features.matching import open_matched
from rosenblatt.features.schema import Label
from rosenblatt.model.evaluator import KEPT_VALUES, evaluate_table
from rosenblatt.model.file import write_model
from rosenblatt.model.kinds import KINDS
from rosenblatt.model.model import Model, load
from rosenblatt.model.predict import as_csv
from rosenblatt.read.open import check_exists, open_table, paths_among, title_of
from rosenblatt.read.options import Data, Dialect, ReadOptions
from rosenblatt.read.several import sources_of
from rosenblatt.show.words import Language, check_language
from rosenblatt.training.diagnose import diagnose_training
from rosenblatt.training.history import can_teach, history_of
from rosenblatt.training.incremental import train_further
from rosenblatt.training.options import TrainOptions
from rosenblatt.training.prepare import Prepared
from rosenblatt.training.recipe import run_recipe
from rosenblatt.training.trained import TrainedModel

MODEL = Allowed("a model or its path", lambda value: isinstance(value, Model | str | os.PathLike | None))


def train(
    data: Data,
    label: str | int | None = None,
    *,
    features: Any = None,
    drop: Any = None,
    categorical: Any = None,
    text: Any = None,
    classes: Any = None,
    positive: Label | None = None,
    threshold: float | None = None,
    group: str | int | None = None,
    time: str | int | None = None,
    weight: str | int | None = None,
    start: Model | PathLike | None = None,
    test: Data = None,
    holdout: float | None = None,
    folds: int | None = None,
    model: str = "perceptron",
    class_weight: str | None = None,
    epochs: int | None = None,
    seed: int = 0,
    stream: bool = False,
    out: PathLike | None = None,
    predictions: PathLike | None = None,
    gif: PathLike | None = None,
    html: PathLike | None = None,
    plot: PathLike | None = None,
    lang: Language | None = None,
    steps: bool = False,
    diagnose: bool = False,
    **options: Any,
) -> TrainedModel:
    """Learn a classifier from a table, as `rosenblatt train` does.

    Parameters
    ----------
    data : path, list of paths, data frame, dict of columns or list of rows
    label : str or int
        The column of classes, by name or by number from 1. By default, the last.
    features, drop : column or list of columns
        Use only these columns, or leave these out.
    categorical, text : column or list of columns
        Read these as categories, exactly as typed, or as free text, whatever they look like.
        `categorical` may name the label.
    classes : label or list of labels
        Learn only these classes, or one against the rest.
    positive : label
        The class of two that stands second, and that scores and thresholds are about. By default it is 1,
        true or yes, or else the clearly rarer.
    threshold : float
        Predict the positive class where its probability reaches this. The model keeps it.
    group, time : str or int
        Test on whole groups that were not learnt from, such as patients, or on the latest rows.
    weight : str or int
        The column of each row's count or weight.
    start : path or Model
        Learn on from this model, which is left as it is. No rows are then held out by default.
        If `out` changes during the run, the model is saved beside it, and `InputError` says where.
    test : path, list of paths or data frame
        Rows to measure the accuracy on, in place of held-out ones.
    holdout : float
        The share of each class kept for testing. By default a fifth, from 100 rows up.
    folds : int
        Test by cross-validation in this many parts, and then train on every row.
    model : {"perceptron", "neuron", "kernel", "network", "auto"}
        "auto" keeps the perceptron unless the kernel or the network gives better probabilities.
    class_weight : {"mild", "balanced", "none"}
        How much more the rows of a rare class count. By default, "mild".
    epochs : int
        The most passes over the rows.
    seed : int
        Settles every random choice.
    stream : bool
        Keep the rows on disk, for data larger than memory.
    out, gif, html, plot : path
        Write the model, an animation, the report as a page, or a picture.
    predictions : path
        Write each tested row's line, class, prediction and probabilities as CSV.
    lang : "en" or "ja"
        The language of those pictures, and the one in which the page opens.
    steps : bool
        Keep `history`, which replays the run, and put it on the page whatever the table.
    diagnose : bool
        If training ends with errors, spend up to a second on `diagnosis`: does a line exist?
    **options
        A model's own settings, such as `hidden` or `kernel`, and how to read a file, as for `Model`.

    Examples
    --------
    >>> import rosenblatt
    >>> model = rosenblatt.train("iris", "species", holdout=0.3)
    >>> model.test_scores.rows, model.training["test_accuracy"] > 0.8
    (45, True)
    """
    sources = sources_of(data)
    inputs = paths_among([*sources, *sources_of(test)])
    _check_inputs(inputs)
    check_outputs(inputs, out=out, predictions=predictions, gif=gif, html=html, plot=plot)
    MODEL.check(start=start)
    check_format(out, "json")
    check_format(predictions, "csv")
    check_language("en" if lang is None else lang)
    BOOL.check(steps=steps, diagnose=diagnose)
    if test is not None and (holdout or folds):
        raise InputError(f"Give {option('test')} or {option('folds' if folds else 'holdout')}, not both.")
    given = {name: options.pop(name, None) for kind in KINDS.values() for name in kind.settings}
    settings = {name: value for name, value in given.items() if value is not None}
    # A page can do without its replay, which needs the whole run in memory.
    record = steps or bool(gif or plot) or bool(html and not stream and start is None)
    holdout = holdout if test is None else 0
    plan = TrainOptions(
        model, holdout, epochs, seed, stream, record, settings, class_weight, folds, bool(predictions),
        positive, threshold,
    )  # fmt: skip
    choice = ColumnChoice.of(label, features, drop, categorical, text, group=group, time=time, weight=weight)
    reading = ReadOptions.of(options)
    guard = None if start is None else update_guard(out)  # It must see the file before `start` is loaded.

    warnings: list[str] = []
    with ExitStack() as scratch, keeping_warnings(warnings):
        on_disk = scratch if stream else None
        if start is None:
            prepared = _prepare(sources, choice, listed(classes), reading, plan, test, on_disk)
            outcome = run_recipe(prepared, plan, on_disk)
            pipeline, report = outcome.pipeline, outcome.report
        else:
            old = (start if isinstance(start, Model) else load(start)).pipeline
            _check_test(test, old.schema.format, old.schema.label, reading)
            pipeline, report = train_further(old, sources, options, plan, choice, listed(classes), on_disk)
        report.warnings, report.title = warnings, title_of(sources)
        trained = TrainedModel(pipeline, report)

    try:
        if start is not None and test is not None:
            # Nothing is saved until the test has passed, or a second try would learn the same rows twice.
            _test(trained, test, options, plan)
        _save_and_test(trained, out, guard, test if start is None else None, options, plan)
        if predictions:
            with separately():
                _write_predictions(trained, predictions)
        unseparated = KINDS[trained.kind].linear and trained.train_scores.accuracy < 1
        # A proof names its rows by their lines, which takes one file, in memory.
        if (html or (diagnose and unseparated)) and not stream and len(sources) == 1 and start is None:
            with separately():
                trained.report.diagnosis = diagnose_training(
                    prepared.dataset, outcome.split, trained.pipeline
                )
        if record:
            trained.report.history = history = history_of(prepared.dataset, outcome, trained.pipeline)
            trained.report.replays = steps or can_teach(trained.pipeline.encoder)
            if gif:
                with separately():
                    history.save(gif, lang=lang)
            if plot:
                from rosenblatt.report.picture import save_plot  # loads Matplotlib

                with separately():
                    save_plot(history, trained.pipeline, plot, lang)
        if html:
            with separately():
                write_whole([trained.html(lang)], html, "the page")
    except Exception as error:
        vars(error)["model"] = trained
        error.add_note("Training had finished. This error's `model` holds the result.")
        raise
    return trained


def _prepare(
    sources: list[Data], choice: ColumnChoice, classes: list[Any], reading: ReadOptions, plan: TrainOptions,
    test: Data, on_disk: ExitStack | None,
) -> Prepared:  # fmt: skip
    """Read the rows and infer their schema. Numba starts meanwhile on another thread."""
    reading = replace(reading, kept=on_disk is None)
    with ThreadPoolExecutor(1) as background:
        with open_sources(sources, choice, reading, plan.seed) as (table, roles):
            _check_test(test, table.format, roles.label, replace(reading, kept=False))
            if plan.kind.streams:
                background.submit(copy_context().run, warm_up)
            dataset = read_dataset(table, roles, on_disk)
        dataset = dataset.of_classes(classes)
        if plan.positive is not None or not plan.kind.textbook:  # In the textbook, the greater label fires.
            dataset = dataset.with_positive(plan.positive)
        return Prepared.of(dataset, plan)


def _check_inputs(paths: list[str]) -> None:
    for path in paths:
        check_exists(path)
    if paths.count("-") > 1:
        raise InputError("Standard input can be read only once, so give - only once.")


def _check_test(test: Data, training: Dialect, label: str, reading: ReadOptions) -> None:
    """Refuse now what would be wrong whatever is learnt. A pipe can be read only once, so it has to wait."""
    for source in sources_of(test):
        if source is None or any(map(is_pipe, paths_among([source]))):
            continue
        with open_table(source, replace(reading, trained=training)) as table:
            if training.named and table.named and table.match(label) is None:
                cause = f"the label column {quoted([label])} is missing. {table.suggestion(label)}"
                raise table.origin.error(cause)
            for _ in table.read():
                pass


def _test(model: TrainedModel, test: Data, reading: dict[str, Any], plan: TrainOptions) -> None:
    pipeline, kept_values = model.pipeline, math.inf if plan.keep_predictions else KEPT_VALUES
    with (
        keeping_warnings(model.report.warnings),
        open_matched(test, reading, pipeline.schema, pipeline.encoder) as table,
    ):
        model.add_test(evaluate_table(pipeline.classifier, table, None, kept_values))
    model.report.test_title = title_of(sources_of(test))
    model.report.closest_call = 0.0  # It does not cover these rows.


def _write_predictions(model: TrainedModel, path: PathLike) -> None:
    if (tested := model.test_predictions) is None:
        raise InputError(
            f"{option('predictions')}: no row was tested. Give {option('folds', 5)} to test them all."
        )
    header = as_csv([pl.Series([name]) for name in tested.columns])
    write_whole([header, as_csv(tested.get_columns())], path, "the predictions")


def _save_and_test(
    model: TrainedModel,
    out: PathLike | None,
    guard: UpdateGuard | None,
    test: Data,
    reading: dict[str, Any],
    plan: TrainOptions,
) -> None:
    """The model is saved before the test, and again with its accuracy. A pipe can take only one copy."""

    def save(path: PathLike) -> None:
        try:
            write_model(model.pipeline, path, guard)
        except KeyboardInterrupt:  # The training is done, so only a second Ctrl-C gives it up.
            write_model(model.pipeline, path, guard)
            raise

    try:
        if test is not None:
            if out and not is_pipe(out) and not os.path.islink(out):  # /dev/stdout is a link
                with separately():
                    save(out)
            with separately():
                _test(model, test, reading, plan)
    finally:
        if out:
            with separately():
                save(out)
