"""The steps that use cross-validation to finish a model: averaging, probabilities and the biases."""

from dataclasses import replace
from typing import Any

import numpy as np

from rosenblatt.base.arrays import Array, Block
from rosenblatt.base.errors import InputError
from rosenblatt.base.linear import Layered, Linear
from rosenblatt.base.reporter import option
from rosenblatt.engine.calibration import Calibration, calibrate
from rosenblatt.model.kinds import KINDS
from rosenblatt.model.pipeline import TOO_OLD, Classifier, Pipeline
from rosenblatt.training.fitting import Fitted, Fitter
from rosenblatt.training.validation import FOLDS, Fold, at_most, out_of_fold
from rosenblatt.training.warm_start import linear_state

MIN_ROWS_TO_ADJUST = 50
ENOUGH_NEW_ROWS = 50  # to say which columns matter, or to give a first calibration
# The folds of a large table are of a sample: this many rows for each feature, or a quarter if that is more.
ROWS_A_FEATURE, MIN_SAMPLE_ROWS, MIN_NONLINEAR_ROWS = 200, 25_000, 5000
MAX_TEXTBOOK_STEPS = 1_000_000


def validation_folds(fitter: Fitter, fitted: Fitted, sample: Block, rows: int) -> list[Fold]:
    """Models like the fitted one, each with scores for training rows that it did not learn from."""
    kind, seed = KINDS[fitter.kind], fitter.options.seed
    if kind.textbook and not fitter.options.epochs:  # Its run can take seconds, which no fold may repeat.
        limit = {"max_steps": min(fitted.result.steps, MAX_TEXTBOOK_STEPS)}
        fitter = replace(fitter, settings=fitter.settings | limit)
    enough = max(MIN_SAMPLE_ROWS, ROWS_A_FEATURE * sample.X.shape[1]) if kind.linear else MIN_NONLINEAR_ROWS
    folds = fitter.cross_validate(at_most(sample, max(enough, rows // 4), seed))
    # One row cannot be split, but an old model has not learnt it either.
    return folds or [Fold.of((fitter.start or fitted).classifier, sample)]


def averaged_with_folds(
    fitter: Fitter, classifier: Classifier, folds: list[Fold], sample: Block, rows: int
) -> Classifier:
    """On a small, noisy table, the mean of a perceptron and its folds is steadier than it is alone."""
    covers_every_row = len(folds) == FOLDS and rows == sum(len(fold.labels) for fold in folds)
    is_new_perceptron = fitter.kind == "perceptron" and not fitter.start
    if not (is_new_perceptron and covers_every_row) or rows < MIN_ROWS_TO_ADJUST:
        return classifier
    if _makes_no_errors(classifier, sample):
        return classifier
    models: list[Any] = [classifier.scorer, *(fold.classifier.scorer for fold in folds)]
    mean = Linear(np.mean([one.weights for one in models], 0), np.mean([one.biases for one in models], 0))
    return replace(classifier, scorer=mean)


def fit_calibration(fitter: Fitter, folds: list[Fold], rows: int) -> Calibration | None:
    """Platt scaling on the folds' scores. An old model's calibration is the prior, weighted by its rows."""
    scores, labels, weights = out_of_fold(folds)
    if not fitter.start:
        return calibrate(scores, labels, fitter.class_weights, row_weights=weights)
    # If only some of the new rows have scores, the earlier rows count in the same proportion.
    earlier = np.array(linear_state(fitter.start)[1].class_sizes) * len(labels) / rows
    if old := fitter.start.classifier.calibration:
        return calibrate(scores, labels, np.array(old.class_weights), old.slope, earlier, weights)
    if rows < ENOUGH_NEW_ROWS or np.ptp(labels) == 0:  # A model with none waits for rows that can tell.
        return None
    return calibrate(scores, labels, fitter.class_weights, None, earlier, weights)


def with_shifted_biases(
    classifier: Classifier, class_weights: Array, sample: Block, old: Pipeline | None
) -> Classifier:
    """Shift a calibrated classifier's biases towards what the class weights ask for.

    With equal weights, the prediction becomes the likeliest class. Otherwise training and calibration
    have each judged how far to favour the rare classes, and halfway between is steadier than either.
    The shift is skipped on small data, or if it would spoil a perfect training accuracy.
    """
    state = old.resume if old else None
    earlier_rows, was_shifted = (state.rows, any(state.offsets)) if state else (0, False)
    if not (calibration := classifier.calibration) or earlier_rows + len(sample.labels) < MIN_ROWS_TO_ADJUST:
        return classifier
    implied = np.array(calibration.class_weights)
    wanted = class_weights if np.ptp(class_weights) == 0 else np.sqrt(class_weights * implied)
    shifted = with_decision_weights(classifier, calibration, wanted)
    was_perfect = not was_shifted and _makes_no_errors(classifier, sample)
    return classifier if was_perfect and not _makes_no_errors(shifted, sample) else shifted


def with_threshold(classifier: Classifier, threshold: float) -> Classifier:
    """The classifier that predicts the second of two classes from this probability up.

    Its bias moves so that the score is 0 there. The sign of a score, the printed weights and the pictures
    then all agree with its predictions.
    """
    if classifier.calibration is None:
        raise InputError(f"{option('threshold')} needs probabilities, and this model has none. {TOO_OLD}")
    wanted = np.clip([threshold, 1 - threshold], np.finfo(float).eps / 2, None)  # The bias must be finite.
    return replace(with_decision_weights(classifier, classifier.calibration, wanted), threshold=threshold)


def in_log_odds(classifier: Classifier) -> Classifier:
    """A linear classifier, scaled so that 1 more in a score multiplies the odds by e. Nothing else changes.

    The rule's own units are arbitrary, so its weights and a column's share of a score would mean nothing.
    """
    linear, calibration = classifier.scorer, classifier.calibration
    if not (calibration and isinstance(linear, Linear)):
        return classifier
    scaled = Linear(linear.weights * calibration.slope, linear.biases * calibration.slope)
    return replace(classifier, scorer=scaled, calibration=replace(calibration, slope=1.0))


def with_decision_weights(classifier: Classifier, calibration: Calibration, wanted: Array) -> Classifier:
    """The same probabilities, with biases under which the highest probability × wanted weight wins."""
    offsets = np.log(wanted / calibration.class_weights) / calibration.slope
    offsets = np.diff(offsets) if len(offsets) == 2 else offsets - offsets.mean()
    return replace(
        classifier,
        scorer=_with_offsets(classifier.scorer, offsets),
        calibration=Calibration(calibration.slope, (wanted / wanted.min()).tolist()),
    )


def _makes_no_errors(classifier: Classifier, block: Block) -> bool:
    X, labels = block.X, block.labels
    parts = slice(300), slice(None)  # An error usually shows early.
    return all(np.array_equal(classifier.class_numbers(X[rows]), labels[rows]) for rows in parts)


def _with_offsets(scorer: Any, offsets: Array) -> Any:
    """The same model with these added to its output neurons' biases."""
    if isinstance(scorer, Layered):
        return replace(scorer, output=_with_offsets(scorer.output, offsets))  # type: ignore[type-var]
    return replace(scorer, biases=scorer.biases + offsets)
