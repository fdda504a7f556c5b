"""The recipe: the one path from a dataset to a tested model. `build_model` lists its steps."""

from contextlib import ExitStack
from dataclasses import replace
from itertools import chain

import numpy as np

from rosenblatt.base.arrays import Array
from rosenblatt.base.errors import InputError
from rosenblatt.base.linear import Linear
from rosenblatt.base.reporter import Silent, option, progress, reporting_to, warn
from rosenblatt.base.text import quoted
from rosenblatt.dataset.encoded import EncodedRows
from rosenblatt.dataset.split import RandomSplit, Split
from rosenblatt.engine.blas import one_blas_thread
from rosenblatt.model.evaluator import KEPT_VALUES, Evaluator
from rosenblatt.model.metrics import Evaluation
from rosenblatt.model.pipeline import Classifier, Pipeline, require_two_classes
from rosenblatt.model.resume import ResumeState, packed
from rosenblatt.report.weights import closest_call, has_few_weights
from rosenblatt.training.calibrate import (
    averaged_with_folds,
    fit_calibration,
    in_log_odds,
    validation_folds,
    with_shifted_biases,
    with_threshold,
)
from rosenblatt.training.checks import warn_of_leaks
from rosenblatt.training.fitting import Fitted, Fitter, class_weights
from rosenblatt.training.importance import rank_columns
from rosenblatt.training.options import TrainOptions
from rosenblatt.training.prepare import Prepared, encode_rows, fit_encoder
from rosenblatt.training.report import Outcome, Report
from rosenblatt.training.select import select_model
from rosenblatt.training.strict import strict_tests, warn_of_strict_tests
from rosenblatt.training.warm_start import linear_state, widened

MAX_ROWS_FOR_TRAINING_AUC = 100_000


def run_recipe(data: Prepared, options: TrainOptions, on_disk: ExitStack | None) -> Outcome:
    """Build the model, and test it on held-out rows or by cross-validation.

    Scratch files last as long as `on_disk`. Without it, all is in memory.
    """
    if options.threshold is not None:
        require_two_classes(len(data.dataset.classes))
    folds = [_test_fold(data, number, options, on_disk) for number in range(options.folds or 0)]
    outcome = build_model(data, data.split.holding(options.held_share(len(data.dataset))), options, on_disk)
    report = outcome.report
    if folds:
        report.fold_scores, report.test_scores = folds, sum(folds[1:], folds[0])
    elif options.holdout and not report.test_scores:
        warn(f"Nothing was tested: {option('holdout', options.holdout)} comes to no whole row of any class.")
    if report.test_scores and isinstance(data.split, RandomSplit) and not (data.old or options.kind.textbook):
        headline, sides = report.test_scores.accuracy, (outcome.rows, outcome.held_out)
        report.strict_tests = strict_tests(data, outcome.fitter, outcome.split, sides, headline)
        warn_of_strict_tests(report.strict_tests, headline)
    return outcome


def build_model(data: Prepared, split: Split, options: TrainOptions, on_disk: ExitStack | None) -> Outcome:
    """A model of the training rows, and its scores on the held-out rows, if there are any."""
    # Turn cells into features.
    schema, encoder = fit_encoder(data, split, options)
    encoder, training, held_out = encode_rows(data, encoder, split, on_disk)

    # Weigh the classes, choose the kind of model, and fit it.
    start = widened(data.old, encoder, data.dataset.class_sizes) if data.old else None
    sizes = data.dataset.effective_class_sizes + (linear_state(start)[1].class_sizes if start else 0)
    weights = class_weights(sizes, options.class_weight_scheme, incremental=start is not None)
    fitter = Fitter(options, encoder, weights, start, by_time=bool(data.dataset.roles.of_rows.time))
    fitter, rows, comparison = select_model(fitter, training)
    fitted = fitter.fit(rows, options.record)

    # Cross-validate within the training rows, for probabilities and the columns' importance.
    sample = rows.sample(options.seed)
    folds = validation_folds(fitter, fitted, sample, len(rows))
    at_end_of_run = fitted.classifier.scorer
    averaged = classifier = averaged_with_folds(fitter, fitted.classifier, folds, sample, len(rows))
    with one_blas_thread:  # On a busy machine, its threads take far longer to meet than these sums do.
        calibration = fit_calibration(fitter, folds, len(rows))
    importance = rank_columns(fitter, folds, calibration, sample, len(rows))
    if not options.kind.textbook:
        classifier = with_shifted_biases(
            replace(averaged, calibration=calibration), weights, sample, data.old
        )
        if options.threshold is not None:
            classifier = with_threshold(classifier, options.threshold)
        fitted, classifier = fitted.showing(classifier), in_log_odds(classifier)

    # Check it and measure it.
    warn_of_leaks(encoder, schema.classes, importance, training)
    is_only_test = not len(held_out) and len(training) < MAX_ROWS_FOR_TRAINING_AUC
    train_scores = _training_scores(classifier, training, with_probabilities=is_only_test)
    test_scores = _test_scores(classifier, held_out, data, options) if len(held_out) else None

    resume = _resume_state(fitted, averaged, start, len(rows), sizes)
    report = Report(fitted.result, train_scores, test_scores, comparison)
    report.rows_fitted = train_scores.rows if len(rows) == len(training) else len(rows)
    report.finished = fitted.classifier.scorer is not at_end_of_run
    if has_few_weights(encoder, classifier) and not on_disk:
        report.closest_call = closest_call(classifier, chain(training.in_order(), held_out.in_order()))
    figures = {
        "model": fitter.kind,
        "rows": data.dataset.rows_read,
        "class_weight": options.class_weight_scheme,
    }
    pipeline = Pipeline(fitter.kind, schema, encoder, classifier, figures, importance, resume)
    return Outcome(pipeline, report, split, training, held_out, fitted.replay, fitter)


def _test_fold(data: Prepared, number: int, options: TrainOptions, on_disk: ExitStack | None) -> Evaluation:
    """The scores of one fold. Its model says nothing, since the final one will say the same."""
    with reporting_to(Silent()), ExitStack() as scratch:
        split, unrecorded = data.split.fold(number, options.folds or 0), replace(options, record=False)
        scores = build_model(data, split, unrecorded, scratch if on_disk else None).report.test_scores
    if scores is None:
        keys = data.dataset.roles.of_rows.group or data.dataset.roles.of_rows.time
        cause = f"{quoted([keys])} has too few different values" if keys else "the classes have too few rows"
        raise InputError(f"{option('folds', options.folds)}: {cause} for so many.")
    return scores


def _training_scores(classifier: Classifier, rows: EncodedRows, with_probabilities: bool) -> Evaluation:
    total = Evaluation.empty(classifier.classes)
    for X, labels, weights, *_ in rows.in_order():
        if with_probabilities:
            total += classifier.evaluate(X, labels, weights)
        else:
            total += Evaluation.of(labels, classifier.class_numbers(X), classifier.classes, weights)
        progress("Scoring", len(labels))
    return total


def _test_scores(
    classifier: Classifier, rows: EncodedRows, data: Prepared, options: TrainOptions
) -> Evaluation:
    kept_values = np.inf if options.keep_predictions else 0 if options.stream else KEPT_VALUES
    evaluator = Evaluator(classifier, data.schema.classes, kept_values)
    for block in rows.in_order():
        evaluator.add(block, grouped=bool(data.dataset.roles.of_rows.group))
        progress("Scoring", len(block.labels))
    return evaluator.result()


def _resume_state(
    fitted: Fitted, averaged: Classifier, start: Pipeline | None, rows: int, class_sizes: Array
) -> ResumeState | None:
    """What a perceptron needs to be trained further. Both models are still in the rule's units."""
    saved, average = fitted.classifier.scorer, averaged.scorer
    if not (fitted.last and isinstance(saved, Linear) and isinstance(average, Linear)):
        return None
    rows += linear_state(start)[1].rows if start else 0
    offsets, last = (saved.biases - average.biases).tolist(), packed(fitted.last)
    return ResumeState(
        rows,
        np.ceil(class_sizes).astype(int).tolist(),
        fitted.margin,
        offsets,
        None if last == packed(average) else last,
        calibration.slope if (calibration := fitted.classifier.calibration) else 1.0,
    )
