"""`train`: from files to a saved, tested and drawn model. `model/training/` has the learning itself."""

import os
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from contextvars import copy_context
from dataclasses import replace
from typing import Any

from rosenblatt.base.checks import BOOL, Allowed, listed
from rosenblatt.base.errors import InputError
from rosenblatt.base.files import PathLike, check_format, check_outputs, is_pipe
from rosenblatt.base.reporter import option, separately
from rosenblatt.base.text import quoted
from rosenblatt.dataset.dataset import Dataset, open_sources, read_dataset, sources_of
from rosenblatt.dataset.roles import ColumnChoice
from rosenblatt.model.kinds import KINDS, load_the_loop
from rosenblatt.model.model import Model, load
from rosenblatt.read.open import check_exists, open_table, paths_among, title_of
from rosenblatt.read.options import Data, ReadOptions, TableFormat
from rosenblatt.show.words import Language, check_language
from rosenblatt.training.diagnose import diagnose_training
from rosenblatt.training.fit import fit_dataset
from rosenblatt.training.further import fit_further
from rosenblatt.training.history import history_of
from rosenblatt.training.options import TrainOptions
from rosenblatt.training.trained import TrainedModel

MODEL = Allowed("a model or its path", lambda value: isinstance(value, Model | str | os.PathLike | None))


def train(
    data: Data,
    label: str | int | None = None,
    *,
    features: Any = None,
    drop: Any = None,
    categorical: Any = None,
    classes: Any = None,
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
    categorical : column or list of columns
        Read these as categories, whatever they look like.
    classes : label or list of labels
        Learn only these classes, or one against the rest.
    start : path or Model
        Learn on from this model, which is left as it is. No rows are then held out by default.
    test : path or data frame
        Rows to measure the accuracy on, in place of held-out ones.
    holdout : float
        The share of each class kept for testing. By default a fifth, from 100 rows up.
    folds : int
        Test by cross-validation in this many parts, and then train on every row.
    model : {"perceptron", "neuron", "kernel", "network", "auto"}
        "auto" keeps the perceptron unless the kernel or the network is clearly better.
    class_weight : {"mild", "balanced", "none"}
        How much more the rows of a rare class count. By default, "mild".
    epochs : int
        The most passes over the rows.
    seed : int
        Settles every random choice.
    stream : bool
        Keep the rows on disk, for data larger than memory.
    out, gif, html, plot : path
        Write the model, an animation, a page or a picture.
    lang : "en" or "ja"
        The language of those pictures, and the one in which the page opens.
    steps : bool
        Keep `history`, which replays the run.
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
    sources, pictures = sources_of(data), [path for path in (gif, html, plot) if path]
    inputs = paths_among([*sources, test])
    _check_inputs(inputs)
    check_outputs(inputs, out=out, gif=gif, html=html, plot=plot)
    MODEL.check(start=start)
    check_format(out, "json")
    check_language("en" if lang is None else lang)
    BOOL.check(steps=steps, diagnose=diagnose)
    if test is not None and (holdout or folds):
        raise InputError(f"Give {option('test')} or {option('folds' if folds else 'holdout')}, not both.")
    given = {name: options.pop(name, None) for kind in KINDS.values() for name in kind.settings}
    settings = {name: value for name, value in given.items() if value is not None}
    holdout, record = holdout if test is None else 0, steps or bool(pictures)
    plan = TrainOptions(model, holdout, epochs, seed, stream, record, settings, class_weight, folds)
    choice, reading = ColumnChoice.of(label, features, drop, categorical), ReadOptions.of(options)

    with ExitStack() as scratch:
        on_disk = scratch if stream else None
        if start is None:
            meanwhile = scratch.enter_context(ThreadPoolExecutor(1))
            dataset = _read(sources, choice, reading, plan, test, on_disk, meanwhile).of_classes(
                listed(classes)
            )
            fit = fit_dataset(dataset, plan, on_disk, before_learning=meanwhile.shutdown)
        else:
            old = start if isinstance(start, Model) else load(start)
            if test is not None:
                _check_test(test, old.schema.format, old.label, reading)
            fit = fit_further(old, sources, options, plan, choice, listed(classes), on_disk)

    trained = TrainedModel.of(fit)
    try:
        if start is not None and test is not None:
            # Nothing is saved until the test has passed, or a second try would learn the same rows twice.
            trained.add_test(trained.evaluate(test, **options))
        _save_and_test(trained, out, test if start is None else None, options)
        unseparated = KINDS[trained.kind].linear and trained.train_scores.accuracy < 1
        # A proof names its rows by their lines, which takes one file, in memory.
        if (html or (diagnose and unseparated)) and not stream and len(sources) == 1 and start is None:
            with separately():
                trained.diagnosis = diagnose_training(dataset, fit.split, trained)
        if record:
            trained.history = history = history_of(dataset, fit, trained, title_of(sources))
            for path in pictures:
                with separately():
                    history.save(path, lang=lang)
    except Exception as error:
        vars(error)["model"] = trained
        error.add_note("Training had finished. This error's `model` holds the result.")
        raise
    return trained


def _read(
    sources: list[Data], choice: ColumnChoice, reading: ReadOptions, plan: TrainOptions,
    test: Data, on_disk: ExitStack | None, meanwhile: ThreadPoolExecutor,
) -> Dataset:  # fmt: skip
    with open_sources(sources, choice, replace(reading, kept=on_disk is None), plan.seed) as (table, roles):
        if test is not None:
            _check_test(test, table.format, roles.label, reading)
        if plan.kind.streams and table.size >= reading.sizes.large_file:
            meanwhile.submit(copy_context().run, load_the_loop)
        return read_dataset(table, roles, reading.sizes, on_disk)


def _check_inputs(paths: list[str]) -> None:
    for path in paths:
        check_exists(path)
    if paths.count("-") > 1:
        raise InputError("Standard input can be read only once, so give - only once.")


def _check_test(test: Data, training: TableFormat, label: str, reading: ReadOptions) -> None:
    """Refuse now what would be wrong whatever is learnt. A pipe can be read only once, so it has to wait."""
    if any(map(is_pipe, paths_among([test]))):
        return
    with open_table(test, replace(reading, trained=training)) as table:
        if training.named and table.named and table.match(label) is None:
            raise table.origin.error(
                f"the label column {quoted([label])} is missing. {table.suggestion(label)}"
            )
        for _ in table.read():
            pass


def _save_and_test(model: TrainedModel, out: PathLike | None, test: Data, reading: dict[str, Any]) -> None:
    """The model is saved before the test, and again with its accuracy. A pipe can take only one copy."""

    def save(path: PathLike) -> None:
        try:
            model.save(path)
        except KeyboardInterrupt:  # the training is done, so only a second Ctrl-C gives it up
            model.save(path)
            raise

    try:
        if test is not None:
            if out and not is_pipe(out) and not os.path.islink(out):  # /dev/stdout is a link
                with separately():
                    save(out)
            with separately():
                model.add_test(model.evaluate(test, **reading))
    finally:
        if out:
            with separately():
                save(out)
