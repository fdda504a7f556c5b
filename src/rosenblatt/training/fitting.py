"""`Fitter`: fits one kind of model to encoded rows, by calling the engine."""

from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from rosenblatt.base.arrays import Array, Block
from rosenblatt.base.linear import Linear, Scorer
from rosenblatt.base.reporter import progress
from rosenblatt.base.result import FitResult
from rosenblatt.dataset.encoded import EncodedRows
from rosenblatt.engine.defaults import epochs_for, kernel_settings, train_penalised_network, train_perceptron
from rosenblatt.engine.kernel.train import train_kernel
from rosenblatt.engine.replay import Replay
from rosenblatt.engine.textbook import Textbook
from rosenblatt.features.columns import Text
from rosenblatt.features.encoder import Encoder
from rosenblatt.model.pipeline import Classifier, Pipeline
from rosenblatt.training.options import TrainOptions
from rosenblatt.training.validation import Fold, cross_validate
from rosenblatt.training.warm_start import blend, linear_state, share_of_new_rows

HIDDEN = 16
MILD_POWER, MAX_MILD_WEIGHT = 0.4, 10
MIN_ROWS_FOR_FULL_WEIGHT = 10
# Rare terms let the rule fit any row, given time. A row is corrected at most once an epoch, so few epochs
# limit its pull, as a penalty does in a support vector machine. More would memorise the noisy rows.
# Other columns widen the margin, so beside them a text takes longer to learn.
TEXT_EPOCHS, MIXED_TEXT_EPOCHS = 12, 25
_count_rows = partial(progress, "Training")


class Fitted(NamedTuple):
    """A classifier, and how its training went."""

    classifier: Classifier
    result: FitResult[Scorer]
    replay: Replay | None = None  # of a linear model that was recorded
    last: Linear | None = None  # of a perceptron: the weights at which the rule stopped
    margin: float | None = None  # and its margin

    def showing(self, classifier: Classifier) -> "Fitted":
        """With the finished classifier in the result and the replay, so that pictures show what is saved."""
        result: FitResult[Any] = replace(self.result, model=classifier.scorer)
        replay = self.replay and replace(self.replay, result=result)
        return self._replace(classifier=classifier, result=result, replay=replay)


@dataclass(frozen=True)
class Fitter:
    """The settings of a fit, which serve for the final model and for each fold."""

    options: TrainOptions
    encoder: Encoder
    class_weights: Array
    start: Pipeline | None = None  # the model to go on from, already widened to the encoder
    kind: str = "perceptron"
    settings: dict[str, Any] = field(default_factory=dict)  # those that only this kind takes
    by_time: bool = False  # whether the rows' keys are their ages

    @property
    def classes(self) -> int:
        return len(self.class_weights)

    def fit(self, rows: EncodedRows, record: bool = False) -> Fitted:
        match self.kind:
            case "perceptron":
                return self._resumed(rows, self.start) if self.start else self._perceptron(rows, record)
            case "neuron":
                return self._neuron(rows)
            case "kernel":
                return self._kernel(rows, record)
            case _:
                return self._network(rows, record)

    def fit_fold(self, block: Block) -> Classifier:
        return self.fit(EncodedRows.of(block)).classifier

    def cross_validate(self, block: Block) -> list[Fold]:
        return cross_validate(self.fit_fold, block, self.options.seed, self.by_time)

    def _perceptron(self, rows: EncodedRows, record: bool) -> Fitted:
        settings = self._arguments(epochs=self._default_epochs(len(rows)))
        result, replay, last, margin = train_perceptron(rows, self.classes, record=record, **settings)
        return Fitted(Classifier(result.model.widened(), self.classes), result, replay, last, margin)

    def _resumed(self, rows: EncodedRows, start: Pipeline) -> Fitted:
        """Go on from the last weights. The model is the average over the old rows and the new."""
        average, state = linear_state(start)
        share = share_of_new_rows(len(rows), state.rows)
        # Many epochs on a few rows would fit their noise, and undo what the others taught.
        epochs = int(np.ceil(share * self._default_epochs(state.rows + len(rows))))
        result, _, last, margin = train_perceptron(
            rows, self.classes, start=state.last_weights(average), margin=state.margin,
            **self._arguments(epochs=epochs),
        )  # fmt: skip
        result = replace(result, model=blend(average, result.model.widened(), share), kept="average")
        return Fitted(Classifier(result.model.widened(), self.classes), result, None, last, margin)

    def _neuron(self, rows: EncodedRows) -> Fitted:
        epochs = self.options.epochs
        limit: dict[str, Any] = {"max_steps": epochs * len(rows)} if epochs else {}
        textbook = Textbook(seed=self.options.seed, **limit, **self.settings)
        replay, exact = textbook.record_run(rows.whole().X, rows.whole().labels, self.classes)
        classifier = Classifier(replay.final, self.classes, replay.rule.fires_at_zero, exact)
        return Fitted(classifier, replay.result, replay)

    def _kernel(self, rows: EncodedRows, record: bool) -> Fitted:
        settings = kernel_settings(**self._arguments())
        X, labels, weights, *_ = rows.whole()
        result = train_kernel(X, labels, self.classes, row_weights=weights, record=record, **settings)
        return Fitted(Classifier(result.model, self.classes), result)

    def _network(self, rows: EncodedRows, record: bool) -> Fitted:
        settings = self._arguments(hidden=HIDDEN)
        X, labels, weights, *_ = rows.whole()
        result = train_penalised_network(
            X, labels, self.classes, row_weights=weights, record=record, **settings
        )
        first, output = result.model.first.widened(), result.model.output.widened()
        return Fitted(Classifier(replace(result.model, first=first, output=output), self.classes), result)

    def _arguments(self, **defaults: Any) -> dict[str, Any]:
        """The engine's arguments: these defaults, unless the user has given others."""
        given = self.settings | ({"epochs": self.options.epochs} if self.options.epochs else {})
        shared = {"seed": self.options.seed, "class_weights": self.class_weights, "progress": _count_rows}
        return shared | defaults | given

    def _default_epochs(self, rows: int) -> int:
        is_text = [isinstance(column, Text) for column in self.encoder.columns]
        if not any(is_text):
            return epochs_for(rows)
        return min(epochs_for(rows), TEXT_EPOCHS if all(is_text) else MIXED_TEXT_EPOCHS)


def class_weights(sizes: Array, scheme: str, incremental: bool = False) -> Array:
    largest = float(sizes.max())
    return np.array([class_weight(size, largest, scheme, incremental) for size in sizes.tolist()])


def class_weight(size: float, largest: float, scheme: str, incremental: bool) -> float:
    """What a row of a class counts for, beside one of the largest class."""
    weight = 1.0 if scheme == "none" else largest / (size or 1)
    if scheme == "mild":
        weight = min(weight**MILD_POWER, MAX_MILD_WEIGHT)
    # A class of a few rows may be a typing error, which must not outweigh the rest.
    return float(min(weight, size) if incremental and size < MIN_ROWS_FOR_FULL_WEIGHT else weight)
