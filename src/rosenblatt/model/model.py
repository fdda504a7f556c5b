"""`Model`: what was learnt from a table, ready for other tables.

Polars is imported only when a table is read, so that loading and inspecting a model are quick.
"""

from contextlib import AbstractContextManager
from dataclasses import asdict, dataclass
from typing import TYPE_CHECKING, Any

import msgspec
import numpy as np

from rosenblatt.base.arrays import Array
from rosenblatt.base.errors import InputError
from rosenblatt.base.files import PathLike
from rosenblatt.base.linear import neuron_count
from rosenblatt.base.text import count, quoted
from rosenblatt.features.encoder import Encoder
from rosenblatt.features.schema import Label, Schema
from rosenblatt.model import file
from rosenblatt.model.classifier import Classifier
from rosenblatt.model.evaluation import Evaluation
from rosenblatt.model.kinds import KINDS
from rosenblatt.model.layers import named_layers
from rosenblatt.read.options import Data, TableFormat

if TYPE_CHECKING:
    from rosenblatt.features.matching import MatchedTable


@dataclass(repr=False)
class Model:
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

    kind: str
    schema: Schema
    encoder: Encoder
    classifier: Classifier
    training: dict[str, Any]
    _importance: dict[str, float] | None  # greatest first; a format 1 model has none

    @property
    def label(self) -> str:
        return self.schema.label

    @property
    def classes(self) -> list[Label]:
        return self.schema.classes

    def predict(self, data: Data, **reading: Any) -> Array:
        """The class of each row."""
        with self._open(data, reading) as table:
            numbers = [self.classifier.class_numbers(X) for _, X in table.batches()]
        return np.array(self.classes).take(np.concatenate(numbers))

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
            importance=self._importance,
            learnt=msgspec.Raw(msgspec.json.encode(KINDS[self.kind].stored.of(classifier.learnt))),
        )
        file.write(contents, path)

    def __repr__(self) -> str:
        features = count(len(self.encoder.features), "feature")
        return f"<Model: a {self.kind} model that predicts {quoted([self.label])} from {features}>"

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
    return Model(saved.model, schema, encoder, classifier, saved.training, saved.importance)
