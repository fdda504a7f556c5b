"""`OnlineLearner`: a perceptron that learns one row at a time, at a cost in proportion to the row.

A `Pipeline` is immutable, and copying one takes as long as its vocabulary. So the learner changes weights of
its own in place, answers single rows from them, and makes a pipeline only when one is asked for.
"""

import os
from array import array
from collections.abc import Mapping, Sequence
from copy import copy
from dataclasses import replace
from threading import RLock
from typing import Any, NamedTuple, cast

import numpy as np
from msgspec import structs

from rosenblatt.base.arrays import Array
from rosenblatt.base.errors import InputError
from rosenblatt.base.limits import MAX_WEIGHTS
from rosenblatt.base.linear import Linear
from rosenblatt.base.reporter import Silent, reporting_to
from rosenblatt.base.result import FitResult
from rosenblatt.base.values import quantity
from rosenblatt.engine.calibration import Calibration, for_each_class
from rosenblatt.engine.defaults import margin_for
from rosenblatt.engine.online import OnlineState, assess, calibration_rate, learn_row
from rosenblatt.features.columns.number import NumberCell
from rosenblatt.features.encoder import Encoder
from rosenblatt.features.labels import NO_LABEL, LabelReader
from rosenblatt.features.row import RowEncoder
from rosenblatt.features.row_cells import as_cell, cell_text, find_cells
from rosenblatt.features.schema import Label
from rosenblatt.model.metrics import Evaluation
from rosenblatt.model.pipeline import Classifier, Pipeline
from rosenblatt.model.resume import PACKED
from rosenblatt.model.scorer import RowScorer, plain_data
from rosenblatt.training.calibrate import in_log_odds, with_decision_weights, with_threshold
from rosenblatt.training.fitting import class_weight
from rosenblatt.training.report import Report
from rosenblatt.training.warm_start import linear_state, widened

# Held while any learner is read or changed. A fork waits for it, so that no child sees half a step.
LOCK = RLock()
if hasattr(os, "register_at_fork"):
    os.register_at_fork(before=LOCK.acquire, after_in_parent=LOCK.release, after_in_child=LOCK.release)
PLAIN_TYPES = frozenset([str, int, float, bool, type(None)])


class Lesson(NamedTuple):
    """A row that was learnt, from which the figures of the training are worked out on demand."""

    label: int
    indices: Array
    values: Array
    scores_before: Array  # of each class
    calibration_before: tuple[float, Array]  # its slope and the logs of its class weights
    corrected: bool

    @property
    def was_wrong(self) -> bool:
        return bool(self.scores_before.argmax() != self.label)


class OnlineLearner(RowScorer):
    """Goes on from a pipeline, which it leaves alone. Threads can share it.

    Its weights are in the rule's own units, without the offsets of the biases. The bias comes after the
    pipeline's features, and new features after that, whatever their column.
    """

    def __init__(self, start: Pipeline) -> None:
        self.resume, classes = linear_state(start)[1], len(start.schema.classes)
        self.start, self.unshifted = start, widened(start, start.encoder, np.zeros(classes))
        super().__init__(plain_data(self.unshifted))
        self.threshold, self.offsets = start.classifier.threshold, np.array(self.resume.offsets)
        self.state, self.bias = _first_state(self.unshifted, self.resume.squares), start.encoder.width
        self.width, self.rows, self.class_sizes = self.bias + 1, self.resume.rows, [*self.resume.class_sizes]
        self.slope = self.calibration["slope"] if self.calibration else 1.0
        # A model that names no scheme is of format 1, which weighed every class alike.
        self.scheme = start.training.get("class_weight", "none")
        self.labels = {str(label): number for number, label in enumerate(start.schema.classes)}
        self.learning_encoder = _for_learning(self.row_encoder)
        self.added: dict[str, dict[int, tuple[Any, float]]] = {}  # each column's new features, by index
        self.latest: Lesson | None = None
        self._pipeline: Pipeline | None = start
        row = self.state, *self._with_bias([], []), 0, 1.0
        self._assess = assess.for_types_of(*row, 0.0, np.empty(0))
        self._learn_row = learn_row.for_types_of(*row, 1.0, 0.0, np.empty(0))

    # Answering

    def predict_one(self, row: Any) -> Label:
        with LOCK:
            if self.threshold is not None:
                return super().predict_one(row)
            scores = self._neuron_scores(*self._with_bias(*self.row_encoder.encode(row))) + self.offsets
        return self.classes[scores.argmax() if len(scores) > 1 else int(scores[0] > 0)]

    def predict_proba_one(self, row: Any) -> dict[Label, float]:
        with LOCK:
            if self.calibration:
                self.calibration = {
                    "slope": self.slope,
                    "class_weights": np.exp(self.state.log_class_weights),
                }
            return super().predict_proba_one(row)

    def scores(self, indices: list[int], values: Sequence[float]) -> list[float]:
        return list(self._neuron_scores(*self._with_bias(indices, values)).tolist())

    def _neuron_scores(self, indices: Array, x: Array) -> Array:
        return np.asarray(x @ self.state.weights.take(indices, axis=0))

    def _with_bias(self, indices: list[int], values: Sequence[float]) -> tuple[Array, Array]:
        x = array("f", values)
        x.append(1)
        return np.fromiter([*indices, self.bias], np.intp, len(x)), np.frombuffer(x, np.float32)

    # Learning

    def learn_dict(self, row: dict[Any, Any]) -> bool:
        """Learn an ordinary row of a known class, and return True. A table's reader must judge any other."""
        schema, weight = self.start.schema, self.start.schema.row_roles.weight
        if self.row_encoder.only_kind == "libsvm" or (weight and weight in row):
            return False
        try:
            label = row[schema.label] if schema.label in row else find_cells(row, [schema.label], [])[0]
            cells = self.row_encoder.cells(row)
            if not _are_values([label, *cells]) or not self._has_a_value(cells):
                return False
            if (number := self._class_number(label)) >= 0:
                self.learn(cells, number)
            return number >= 0
        except InputError:
            return False

    def _has_a_value(self, cells: list[Any]) -> bool:
        for column, cell in zip(self.row_encoder.columns, cells, strict=False):
            if isinstance(column, NumberCell):
                is_number = type(cell) in (int, float) and cell == cell  # Only NaN differs from itself.
                if is_number or quantity(str(cell), column.notation, column.notation.mark) is not None:
                    return True
            elif as_cell(cell) is not None:
                return True
        return False

    def _class_number(self, label: Any) -> int:
        """Negative if it is missing, or names no class."""
        if (cell := as_cell(label)) is None:
            return NO_LABEL
        if (number := self.labels.get(text := cell_text(cell))) is None:
            schema = self.start.schema
            reader = LabelReader(schema.classes, schema.other_labels, schema.label_rules, learning=True)
            number = reader.number(cell if type(cell) in (int, float) else text, 1)
            reader.report_spellings()
        return number

    def learn(
        self, cells: list[Any], label: int, weight: float = 1.0, marks: Mapping[str, str] | None = None
    ) -> Lesson:
        """Learn one row. Its class is then no less likely than it was.

        `marks` are the decimal marks and date orders of its file.
        """
        with LOCK:
            indices, x = self._with_bias(*self.learning_encoder.encode_cells(cells, marks))

            # Nothing can refuse the row from here on.
            self._pipeline, scores, sizes = None, np.empty(len(self.classes)), self.class_sizes
            before = self.slope, self.state.log_class_weights.copy()
            step = calibration_rate(self.rows) if self.calibration else 0.0
            is_inside, log_odds, self.slope = self._assess(
                self.state, indices, x, label, self.slope, step, scores
            )
            self.rows += 1
            sizes[label] += 1
            # Only a row inside the margin has anything to teach, so only its new words are worth keeping.
            if is_inside:
                weight *= class_weight(sizes[label], max(sizes), self.scheme, incremental=True)
                if self._grow(cells):
                    with reporting_to(Silent()):
                        indices, x = self._with_bias(*self.learning_encoder.encode_cells(cells, marks))
            self._learn_row(self.state, indices, x, label, self.slope, weight, log_odds, scores.copy())
            self.latest = Lesson(label, indices, x, scores, before, is_inside)
            return self.latest

    def _grow(self, cells: list[Any]) -> bool:
        """Give features to the row's new categories and terms. Returns whether there were any."""
        width, most = self.width, MAX_WEIGHTS // len(self.classes)
        for column, cell in zip(self.learning_encoder.columns, cells, strict=False):
            if not (keys := column.new_keys(cell)) or self.width + len(keys) > most:
                continue
            first, self.width = self.width, self.width + len(keys)
            self.state = self.state.with_room_for(self.width)
            for index, share in column.fill.items():  # A new category starts from what it has counted as.
                self.state.weights[first : self.width] += share * self.state.weights[index]
            added = self.added.setdefault(column.name, {})
            for index, key in enumerate(keys, first):
                added[index] = key, column.add_key(key, index, self.rows)
        return self.width > width

    # What has been learnt

    def pipeline(self) -> Pipeline:
        with LOCK:
            if self._pipeline is None:
                self._pipeline = self._new_pipeline()
            return self._pipeline

    def _new_pipeline(self) -> Pipeline:
        encoder, columns, order = self.start.encoder, [], list[int]()
        for column, start, end in zip(encoder.columns, encoder.starts, encoder.starts[1:], strict=False):
            added = self.added.get(column.name, {})
            columns.append(column.extended(dict(added.values())) if added else column)
            order += [*range(start, end), *added]
        classifier, offsets = self._shifted(self.slope, self.state.log_class_weights)
        linear = Linear(self.state.weights[order].T, self.state.weights[self.bias] + offsets).widened()
        resume = structs.replace(
            self.resume,
            rows=self.rows,
            class_sizes=[*self.class_sizes],
            margin=self.resume.margin or self.state.margin,
            last=None,
            offsets=offsets.tolist(),
            scale=self.slope,
            squares=self.state.squares[[*order, self.bias]].astype(PACKED).tobytes(),
        )
        return replace(
            self.start,
            encoder=Encoder(columns) if self.added else encoder,
            classifier=in_log_odds(replace(classifier, scorer=linear)),
            training=self.figures(),
            resume=resume,
        )

    def _shifted(self, slope: float, log_class_weights: Array) -> tuple[Classifier, Array]:
        """How the model decides under this calibration, and the offsets that its scores need for that."""
        classifier, neurons = self.unshifted.classifier, len(self.offsets)
        if not classifier.calibration:
            return classifier, self.offsets
        calibration = Calibration(slope, np.exp(log_class_weights - log_class_weights.min()).tolist())
        empty = replace(
            classifier, scorer=Linear(np.zeros((neurons, 0)), np.zeros(neurons)), calibration=calibration
        )
        if self.threshold is None:
            factors = np.exp(slope * for_each_class(self.offsets[None])[0])
            shifted = with_decision_weights(empty, calibration, calibration.class_weights * factors)
        else:
            shifted = with_threshold(empty, self.threshold)
        return shifted, cast(Linear, shifted.scorer).biases

    def _evaluate(self, scores: Array, label: int, calibration: tuple[float, Array]) -> Evaluation:
        classifier, offsets = self._shifted(*calibration)
        return classifier.evaluate_scores(scores[None, -len(offsets) :] + offsets, np.array([label]))

    def report(self) -> Report:
        """How the latest row fared."""
        with LOCK:
            row = self.latest
            assert row
            before = self._evaluate(row.scores_before, row.label, row.calibration_before)
            now = self.slope, self.state.log_class_weights
            after = self._evaluate(self._neuron_scores(row.indices, row.values), row.label, now)
        mistakes = np.array([int(row.was_wrong)])
        result = FitResult(self.start.classifier.scorer, "max_iter", mistakes, 1, int(row.corrected))
        return Report(result, after, scores_before=before, rows_fitted=1)

    def figures(self) -> dict[str, Any]:
        """What the pipeline has under `training`."""
        with LOCK:
            own = {"model": self.start.kind, "rows": 1, "class_weight": self.scheme}
            return own | self.report().figures(self.start) | {"rows_learnt": self.rows}


def _first_state(unshifted: Pipeline, squares: bytes | None) -> OnlineState:
    """Until a model has kept its features' sums of squares, they follow from what its columns know."""
    (linear, resume), calibration = linear_state(unshifted), unshifted.classifier.calibration
    mean_squares, classes = unshifted.encoder.mean_squares(), unshifted.classifier.classes
    sums = np.append(mean_squares, 1) * resume.rows if squares is None else np.frombuffer(squares, PACKED)
    return OnlineState(
        np.ascontiguousarray(np.vstack([linear.weights.T, linear.biases]), np.float64),
        sums.astype(np.float32),
        float(resume.margin or margin_for(mean_squares.sum())),
        np.log(calibration.class_weights) if calibration else np.zeros(classes),
        np.zeros(classes),
    )


def _are_values(cells: list[Any]) -> bool:
    """Whether none is a list or an array, as in a dict of columns."""
    if PLAIN_TYPES.issuperset(map(type, cells)):  # The usual case comes first, for speed.
        return True
    return all(isinstance(cell, str) or not hasattr(cell, "__len__") for cell in cells)


def _for_learning(encoder: RowEncoder) -> RowEncoder:
    """One with the same vocabularies, which does not warn of the values that it is about to learn."""
    twin = copy(encoder)
    twin.columns = [copy(column) for column in encoder.columns]
    for column in twin.columns:
        column.is_quiet = not isinstance(column, NumberCell)
    return twin
