"""From encoded rows to a classifier: weigh the classes, choose the kind, fit, and calibrate."""

from dataclasses import dataclass, replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from rosenblatt.base.arrays import Array
from rosenblatt.base.linear import Layered, Linear
from rosenblatt.base.reporter import note
from rosenblatt.base.result import FitResult
from rosenblatt.dataset.blocks import Block, Blocks
from rosenblatt.engine.calibration import Calibration, calibrate
from rosenblatt.engine.defaults import Paused, epochs_for
from rosenblatt.engine.resume import share_of
from rosenblatt.features.encoder import Encoder
from rosenblatt.model.classifier import Classifier
from rosenblatt.model.kinds import KINDS, Fitted
from rosenblatt.model.running import Running
from rosenblatt.training.choose import CANDIDATES, FINAL_ROWS, FINAL_VALUES, Candidate, bounded, compare
from rosenblatt.training.importance import blended, column_importance
from rosenblatt.training.options import AUTO, TrainOptions
from rosenblatt.training.start import Start
from rosenblatt.training.validation import FOLDS, Fold, at_most, cross_validate, pooled

MILD_POWER, MAX_MILD_WEIGHT = 0.4, 10
MIN_ROWS_FOR_FULL_WEIGHT, MIN_ROWS_TO_ADJUST = 10, 50
ENOUGH_NEW_ROWS = 50  # to say which columns matter, or to give a first calibration
# The folds of a large table are of a sample: this many rows for each feature, or a quarter if that is more.
ROWS_A_FEATURE, MIN_SAMPLE_ROWS, MIN_NONLINEAR_ROWS = 200, 25_000, 5000
MAX_TEXTBOOK_STEPS = 1_000_000
# Terms to show in all. Long texts are learnt in a few epochs, and further ones only memorise the odd rows.
TERMS_SHOWN, MIN_TEXT_EPOCHS = 20_000_000, 10


class Learnt(NamedTuple):
    kind: str
    fitted: Fitted
    importance: dict[str, float] | None
    comparison: list[Candidate]
    running: Running | None


def class_weights(sizes: Array, scheme: str, learning_on: bool = False) -> Array:
    """What a row of each class counts for, beside one of the largest class."""
    ratios = sizes.max() / sizes.clip(1)
    schemes = {"none": ratios**0, "mild": np.minimum(ratios**MILD_POWER, MAX_MILD_WEIGHT), "balanced": ratios}
    # A class of a few rows may be a slip of the pen, which must not outweigh all that has been learnt.
    most = np.where(learning_on & (sizes < MIN_ROWS_FOR_FULL_WEIGHT), sizes, np.inf)
    return np.asarray(np.minimum(schemes[scheme], most))


@dataclass(frozen=True)
class Learner:
    options: TrainOptions
    sizes: Array  # of the classes, with the earlier rows
    weights: Array  # of the classes
    start: Start | None = None
    terms_a_row: float = 0  # on average, in the text columns

    def learn(self, rows: Blocks, encoder: Encoder) -> Learnt:
        options, seed = self.options, self.options.seed
        name, settings = options.model, options.settings
        sample, comparison = rows.sample(seed), []
        if name == AUTO:
            comparison = compare(self._trial, sample, self.weights, seed)
            name, settings = next(CANDIDATES[one.name] for one in comparison if one.chosen)
            if (
                not KINDS[name].linear
                and (fewer := bounded(sample, FINAL_ROWS, FINAL_VALUES, seed)) is not sample
            ):
                note(
                    f"To bound the time, the {name} learns from {len(fewer[1]):,} of the {len(rows):,} rows."
                )
                sample, rows = fewer, Blocks.of(fewer)
        kind, fitted = KINDS[name], self._fit(name, settings, rows, options.record)

        if kind.textbook and not options.epochs:  # its run can take seconds, which the folds must not repeat
            settings = settings | {"max_steps": min(fitted.result.steps, MAX_TEXTBOOK_STEPS)}
        enough = (
            max(MIN_SAMPLE_ROWS, ROWS_A_FEATURE * sample[0].shape[1]) if kind.linear else MIN_NONLINEAR_ROWS
        )
        folds = cross_validate(
            partial(self._trial, name, settings), at_most(sample, max(enough, len(rows) // 4), seed), seed
        )
        if start := self.start:
            # One row leaves none to train a fold on, but the old model has not learnt it either.
            old = Classifier(start.paused.average, len(self.weights))
            folds = folds or [Fold(old, *sample, old.scores(sample[0]))]
        elif (
            len(folds) == FOLDS
            and fitted.paused
            and MIN_ROWS_TO_ADJUST <= len(rows) == sum(len(fold.labels) for fold in folds)
            and not _all_right(fitted.classifier, sample)
        ):
            fitted = _averaged_with(fitted, fitted.paused, folds)
        calibration, importance = self._calibration(folds, len(rows)), start.ranking if start else None
        if calibration and not (start and len(rows) < ENOUGH_NEW_ROWS):
            found = column_importance(folds, calibration, encoder, sample[0], seed)
            share = share_of(len(rows), start.paused) if start else 1
            importance = blended(importance, found, share) if importance else found
        final = self._calibrated(fitted, calibration, sample) if calibration and not kind.textbook else fitted
        return Learnt(name, final, importance, comparison, self._running(final))

    def _calibration(self, folds: list[Fold], rows: int) -> Calibration | None:
        """On further rows, the old calibration is the prior, with the weight of the rows behind it."""
        (scores, labels), start = pooled(folds), self.start
        if not start:
            return calibrate(scores, labels, self.weights)
        earlier = start.class_sizes * len(labels) / rows  # in proportion, if only some rows have scores
        if old := start.calibration:
            return calibrate(scores, labels, np.array(old.class_weights), old.slope, earlier)
        if rows < ENOUGH_NEW_ROWS or np.ptp(labels) == 0:  # a format 1 model waits for rows that can tell
            return None
        return calibrate(scores, labels, self.weights, None, earlier)

    def _running(self, fitted: Fitted) -> Running | None:
        if not (paused := fitted.paused) or not isinstance(saved := fitted.classifier.learnt, Linear):
            return None
        offsets = saved.biases - paused.average.biases
        return Running.of(paused.rows, self.sizes, paused.margin, offsets, paused.last, paused.average)

    def _fit(self, name: str, settings: dict[str, Any], rows: Blocks, record: bool = False) -> Fitted:
        kind, options = KINDS[name], self.options
        given: dict[str, Any] = {"epochs": options.epochs} if options.epochs else {}
        if kind.linear and self.terms_a_row and not (given or self.start):
            enough = max(MIN_TEXT_EPOCHS, int(TERMS_SHOWN / (self.terms_a_row * len(rows))))
            given = {"epochs": min(enough, epochs_for(len(rows)))}
        given |= {} if kind.textbook else {"class_weights": self.weights}
        given |= {"paused": self.start.paused} if self.start else {}
        return kind.fit(rows, len(self.weights), seed=options.seed, record=record, **given, **settings)

    def _trial(self, name: str, settings: dict[str, Any], block: Block) -> Classifier:
        return self._fit(name, settings, Blocks.of(block)).classifier

    def _calibrated(self, fitted: Fitted, calibration: Calibration, sample: Block) -> Fitted:
        """Give it probabilities, and move its biases towards what the class weights ask for.

        With equal weights, the prediction becomes the likeliest class. Otherwise training and calibration
        have each judged how far to favour the rare classes, and halfway between is steadier than either.
        The biases stay where the rows are few, or are all right and would not be.
        """
        implied = np.array(calibration.class_weights)
        wanted = self.weights if np.ptp(self.weights) == 0 else np.sqrt(self.weights * implied)
        offsets = np.log(wanted / implied) / calibration.slope
        offsets = np.diff(offsets) if len(offsets) == 2 else offsets - offsets.mean()
        as_trained = replace(fitted.classifier, calibration=calibration)
        moved = replace(
            as_trained,
            learnt=_with_offsets(as_trained.learnt, offsets),
            calibration=Calibration(calibration.slope, (wanted / wanted.min()).tolist()),
        )
        earlier, imperfect = (self.start.paused.rows, self.start.was_moved) if self.start else (0, False)
        perfect = not imperfect and _all_right(as_trained, sample)
        if earlier + len(sample[1]) < MIN_ROWS_TO_ADJUST or (perfect and not _all_right(moved, sample)):
            return fitted._replace(classifier=as_trained)
        return _with_classifier(fitted, moved)


def _all_right(classifier: Classifier, block: Block) -> bool:
    X, labels = block
    first = slice(300)  # a mistake usually shows early
    return all(
        np.array_equal(classifier.class_numbers(X[rows]), labels[rows]) for rows in (first, slice(None))
    )


def _with_classifier(fitted: Fitted, classifier: Classifier) -> Fitted:
    """So that the result, and any picture of it, show the model that is saved."""
    result: FitResult[Any] = replace(fitted.result, model=classifier.learnt)
    return Fitted(classifier, result, fitted.replay and replace(fitted.replay, result=result), fitted.paused)


def _averaged_with(fitted: Fitted, paused: Paused, folds: list[Fold]) -> Fitted:
    """On a small, noisy table, the mean of a line and its folds' lines is steadier than the line alone."""
    lines: list[Any] = [fitted.classifier.learnt, *(fold.classifier.learnt for fold in folds)]
    mean = Linear(np.mean([one.weights for one in lines], 0), np.mean([one.biases for one in lines], 0))
    fitted = fitted._replace(paused=replace(paused, average=mean))
    return _with_classifier(fitted, replace(fitted.classifier, learnt=mean))


def _with_offsets(learnt: Any, offsets: Array) -> Any:
    """The same model with these added to its output neurons' biases."""
    if isinstance(learnt, Layered):
        return replace(learnt, output=_with_offsets(learnt.output, offsets))  # type: ignore[type-var]
    return replace(learnt, biases=learnt.biases + offsets)
