"""`Model`: what was learnt from a table, ready for other tables.

Polars is imported only when a table is read, so that loading and inspecting a model are quick.
"""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager
from dataclasses import asdict, dataclass, field
from functools import partial
from typing import TYPE_CHECKING, Any, Self, cast

import msgspec
import numpy as np

from rosenblatt.base.arrays import Array
from rosenblatt.base.checks import Allowed, is_number
from rosenblatt.base.errors import InputError
from rosenblatt.base.files import PathLike
from rosenblatt.base.linear import Linear, neuron_count, winners
from rosenblatt.base.reporter import option
from rosenblatt.base.text import count, quoted
from rosenblatt.engine.calibration import Calibration
from rosenblatt.features.encoder import Encoder
from rosenblatt.features.schema import Label, Schema
from rosenblatt.model import file
from rosenblatt.model.classifier import Classifier
from rosenblatt.model.evaluation import Evaluation
from rosenblatt.model.kinds import KINDS
from rosenblatt.model.layers import named_layers
from rosenblatt.model.parts import Parts
from rosenblatt.model.reasons import Explainer
from rosenblatt.read.options import Data, TableFormat

if TYPE_CHECKING:
    from rosenblatt.features.matching import MatchedTable
    from rosenblatt.model.serving import RowScorer
    from rosenblatt.training.fit import Fit

TOO_OLD = "Version 0.1.0 saved none, so train it again."
PROBABILITY = Allowed("a probability from 0 to 1", lambda value: is_number(value) and 0 <= value <= 1)


@dataclass(repr=False)
class Model(Parts):
    """A trained model: the schema reads a table, the encoder makes features, and the classifier scores them.

    Its methods take a path, a pandas or Polars frame, a dict of columns or a list of rows. Their further
    keywords say how to read a file: `encoding`, `delimiter`, `header`, `header_line`,
    `decimal`, `dates` and `sheet`.

    Attributes
    ----------
    kind : {"perceptron", "neuron", "kernel", "network"}
    label : str
        The column that it predicts.
    classes : list
    training : dict
        Rows, epochs, accuracies and why training stopped.

    Examples
    --------
    >>> import rosenblatt
    >>> model = rosenblatt.train({"size": [1, 2, 8, 9], "kind": ["small", "small", "big", "big"]})
    >>> model.predict({"size": [0, 10]}).tolist()
    ['small', 'big']
    """

    _row_scorer: "RowScorer | None" = field(default=None, init=False, compare=False)

    @property
    def label(self) -> str:
        return self.schema.label

    @property
    def classes(self) -> list[Label]:
        return self.schema.classes

    @property
    def has_importance(self) -> bool:
        return bool(self.ranking)

    @classmethod
    def of(cls, fit: "Fit") -> Self:
        """The model that a training has made."""
        return cls(**vars(fit.parts))

    def partial_fit(self, data: Data, *, epochs: int | None = None, seed: int = 0, **reading: Any) -> Self:
        """Learn on from more labelled rows, or from one as a dict. Changes the model, and returns it.

        New categories, terms and classes are added. `training["accuracy_before"]` then says how the model
        did on these rows before it learnt them. If the call fails, the model stays as it was.
        """
        from rosenblatt.dataset.dataset import sources_of
        from rosenblatt.dataset.roles import ColumnChoice
        from rosenblatt.training.further import fit_further
        from rosenblatt.training.options import TrainOptions

        options = TrainOptions(epochs=epochs, seed=seed)
        learnt = self.of(fit_further(self, sources_of(data), reading, options, ColumnChoice()))
        self.__dict__ = vars(learnt)  # in one step, so that no thread sees some parts old and others new
        return self

    def predict(self, data: Data, *, threshold: float | None = None, **reading: Any) -> Array:
        """The class of each row. With a `threshold`, the second of two where its probability reaches that."""
        numbers = map(self.decider(threshold), self._scores(data, reading))
        return np.array(self.classes).take(np.concatenate(list(numbers)))

    def predict_proba(self, data: Data, **reading: Any) -> Array:
        """The probability of each class, as rows × `classes`."""
        return np.concatenate(list(map(self.calibration().probabilities, self._scores(data, reading))))

    def predict_one(self, row: Any) -> Label:
        """The class of one row: a dict of cells or Python values, or the text if that is the only column."""
        return self._for_one_row().predict_one(row)

    def predict_proba_one(self, row: Any) -> dict[Label, float]:
        """The probability of each class, for one row."""
        if self.classifier.calibration is None:
            self.calibration()  # raises the error that says why
        return self._for_one_row().predict_proba_one(row)

    def decision_function(self, data: Data, **reading: Any) -> Array:
        """The scores, as rows × `classes`; for two classes, one score a row, that of the second."""
        scores = np.concatenate(list(self._scores(data, reading)))
        return scores if self.classes[2:] else scores[:, 0]

    def explain(self, data: Data, **reading: Any) -> list[dict[str, float]]:
        """For each row, each column's share of a linear model's score, and the "(bias)". They add up to it.

        With more than two classes, the score is that of the predicted class.
        """
        explain, predict = self.explainer(), self.classifier.class_numbers
        with self._open(data, reading) as table:
            return [shares for _, X in table.batches() for shares in explain(X, predict(X))]

    def importance(self) -> dict[str, float]:
        """How far the log loss rises when a column is shuffled, on rows not learnt from. Greatest first."""
        if not self.ranking:
            raise InputError(f"This model has no ranking of its columns. {TOO_OLD}")
        return dict(self.ranking)

    def calibration(self) -> Calibration:
        """What turns scores into probabilities. The prediction has the highest probability × class weight."""
        if KINDS[self.kind].textbook:
            raise InputError(
                f"The textbook neuron has no probabilities; {option('model', 'perceptron')} has."
            )
        if self.classifier.calibration is None:
            raise InputError(f"This model has no probabilities. {TOO_OLD}")
        return self.classifier.calibration

    def decider(self, threshold: float | None) -> Callable[[Array], Array]:
        """The function from scores to class numbers."""
        if threshold is None:
            return partial(winners, fires_at_zero=self.classifier.fires_at_zero)
        PROBABILITY.check(threshold=threshold)
        if self.classes[2:]:
            raise InputError(
                f"{option('threshold')} needs two classes, and this model has {len(self.classes)}."
            )
        probabilities = self.calibration().probabilities
        return lambda scores: (probabilities(scores)[:, 1] >= threshold).astype(np.intp)

    def explainer(self) -> Explainer:
        """The function from encoded rows to their columns' shares."""
        if not isinstance(line := self.classifier.learnt, Linear):
            raise InputError(
                f"A {self.kind} model's score is not a sum over columns, so its rows cannot be explained. "
                "`inspect` and `importance()` show which columns matter to it."
            )
        return Explainer(line, self.encoder)

    def evaluate(self, data: Data, label: str | int | None = None, **reading: Any) -> Evaluation:
        """Compare the predictions with the true classes, which are in the column `label` if it is given."""
        total = Evaluation.empty(len(self.classes))
        with self._open(data, reading) as table:
            for X, labels in table.labelled(label):
                total += self.classifier.evaluate(X, labels)
        return total

    def weights(self) -> dict[Label, dict[str, float]]:
        """For each neuron's class, the weight of each feature in the data's own units, and the "(bias)"."""
        if not KINDS[self.kind].linear:
            raise InputError(f"A {self.kind} model has no single weight for each feature. See `summary()`.")
        return dict(self.summary()["weights"])

    def summary(self) -> dict[str, Any]:
        """What was learnt, as plain values: named weights, or a kernel's settings and size."""
        kind, learnt = KINDS[self.kind], self.classifier.learnt
        layers = named_layers(kind.layers(learnt), self.encoder, self.classes)
        return {name: layer.by_name() for name, layer in layers.items()} | kind.summary(learnt)

    def save(self, path: PathLike) -> None:
        """Write the model as JSON, for `load` and the commands."""
        schema, encoder, classifier = self.schema, self.encoder, self.classifier
        contents = file.ModelFile(
            model=self.kind,
            label=schema.label,
            classes=schema.classes,
            training=self.training,
            table=file.TrainingTable(left_out=schema.left_out, **asdict(schema.format)),
            schema=schema.notations,
            columns=encoder.columns,
            features=encoder.features,
            fires_at_zero=classifier.fires_at_zero,
            exact=classifier.exact,
            other_labels=schema.other_labels,
            calibration=classifier.calibration,
            importance=self.ranking,
            learnt=msgspec.Raw(msgspec.json.encode(KINDS[self.kind].stored.of(classifier.learnt))),
            running=self.running,
        )
        file.write(contents, path)

    def export(self, path: PathLike) -> None:
        """Write a linear model as one Python file that needs only the standard library."""
        from rosenblatt.model.export import write_scorer

        write_scorer(self.kind, self.schema, self.encoder, self.classifier, path)

    def __repr__(self) -> str:
        features = count(len(self.encoder.features), "feature")
        return f"<Model: a {self.kind} model that predicts {quoted([self.label])} from {features}>"

    def _for_one_row(self) -> "RowScorer":
        """It is built on first use, and again once the model has learnt more."""
        now = vars(self)  # `partial_fit` puts another dict in its place, and leaves this one as it is
        scorer = now.get("_row_scorer")
        if scorer is None or scorer.classifier is not now["classifier"]:
            from rosenblatt.model.serving import RowScorer

            scorer = now["_row_scorer"] = RowScorer(now["schema"], now["encoder"], now["classifier"])
        return cast("RowScorer", scorer)

    def _scores(self, data: Data, reading: dict[str, Any]) -> Iterator[Array]:
        with self._open(data, reading) as table:
            for _, X in table.batches():
                yield from self.classifier.scores_in_parts(X)

    def _open(self, data: Data, reading: dict[str, Any]) -> AbstractContextManager["MatchedTable"]:
        from rosenblatt.features.matching import open_matched

        return open_matched(data, reading, self.schema, self.encoder)


def load(path: PathLike) -> Model:
    """Open a saved model.

    Parameters
    ----------
    path : str or path
        A file written by `rosenblatt train --out` or `Model.save`.

    Examples
    --------
    >>> import rosenblatt
    >>> rosenblatt.train("iris").save("iris.json")
    >>> rosenblatt.load("iris.json").classes
    ['setosa', 'versicolor', 'virginica']
    """
    with file.reading(path) as saved:
        kind, table, classes = KINDS[saved.model], saved.table, len(saved.classes)
        encoder = Encoder(saved.columns, kind.textbook)
        if encoder.features != saved.features:
            raise ValueError("`features` must be those of the columns")
        stored = msgspec.json.decode(saved.learnt, type=kind.stored)
        learnt = stored.scorer(neuron_count(classes), len(encoder.features))
    format_ = TableFormat(table.columns, table.named, table.delimiter, table.encoding)
    schema = Schema(saved.label, saved.classes, format_, saved.schema, table.left_out, saved.other_labels)
    classifier = Classifier(learnt, classes, saved.fires_at_zero, saved.exact, saved.calibration)
    return Model(saved.model, schema, encoder, classifier, saved.training, saved.importance, saved.running)
