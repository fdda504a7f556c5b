"""`Model`: what was learnt from a table, ready for other tables.

Polars is imported only when a table is read, and the report only when it is shown, so
that loading and inspecting a model are quick.
"""

from collections.abc import Iterator
from contextlib import AbstractContextManager
from dataclasses import replace
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from rosenblatt.base.arrays import Array
from rosenblatt.base.errors import InputError
from rosenblatt.base.files import PathLike
from rosenblatt.base.json_file import JsonFile
from rosenblatt.base.text import count, quoted
from rosenblatt.engine.calibration import Calibration
from rosenblatt.features.schema import Label
from rosenblatt.model.file import read_model, write_model
from rosenblatt.model.kinds import KINDS
from rosenblatt.model.pipeline import TOO_OLD, Pipeline
from rosenblatt.model.scorer import RowScorer, row_scorer
from rosenblatt.read.options import Data

if TYPE_CHECKING:
    from rosenblatt.features.matching import MatchedTable
    from rosenblatt.report.evaluation import EvaluationReport
    from rosenblatt.show.layout import Section
    from rosenblatt.show.words import Language
    from rosenblatt.training.online import OnlineLearner


class Model:
    """A trained model: the schema reads a table, the encoder makes features, and the classifier scores them.

    Its methods take a path, a list of paths, a pandas or Polars frame, a dict of columns or a list of
    rows. Their further keywords say how to read a file: `encoding`, `delimiter`, `header`, `header_line`,
    `decimal`, `dates` and `sheet`. `print(model)` gives its report, and a notebook shows that as a page.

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

    def __init__(self, pipeline: Pipeline) -> None:
        # `partial_fit` swaps this whole. Each method reads it once, and so is safe on any thread.
        self._learnt: Pipeline | OnlineLearner = pipeline
        self._row_scorer: tuple[Pipeline, RowScorer] | None = None

    @property
    def pipeline(self) -> Pipeline:
        """All that it has learnt so far."""
        return learnt if isinstance(learnt := self._learnt, Pipeline) else learnt.pipeline()

    @pipeline.setter
    def pipeline(self, pipeline: Pipeline) -> None:
        self._learnt = pipeline

    @property
    def _outline(self) -> Pipeline:
        """A pipeline for what single rows cannot change. Making the latest would copy all the weights."""
        return learnt if isinstance(learnt := self._learnt, Pipeline) else learnt.start

    @property
    def kind(self) -> str:
        return self._outline.kind

    @property
    def label(self) -> str:
        return self._outline.schema.label

    @property
    def classes(self) -> list[Label]:
        return self._outline.schema.classes

    @property
    def training(self) -> dict[str, Any]:
        return learnt.training if isinstance(learnt := self._learnt, Pipeline) else learnt.figures()

    def partial_fit(self, data: Data, *, epochs: int | None = None, seed: int = 0, **reading: Any) -> Self:
        """Learn on from more labelled rows, or from one as a dict. Changes the model, and returns it.

        New categories, terms and classes are added. `training["accuracy_before"]` then says how the model
        did on these rows before it learnt them. If the call fails, the model stays as it was.
        """
        if type(data) is dict and epochs is None and not reading and self._learn_one(data):
            return self
        from rosenblatt.training.incremental import partial_fit

        self._adopt(partial_fit(self.pipeline, data, reading, epochs, seed))
        return self

    def _learn_one(self, row: dict[Any, Any]) -> bool:
        """Learn an ordinary row without making a table of it. Returns whether it was one."""
        if not isinstance(learner := self._learnt, Pipeline):
            return learner.learn_dict(row)
        from rosenblatt.training.online import LOCK, OnlineLearner

        with LOCK:  # Two threads must not each make a learner.
            learner = OnlineLearner(now) if isinstance(now := self._learnt, Pipeline) else now
            if is_learnt := learner.learn_dict(row):
                self._learnt = learner
            return is_learnt

    def predict(self, data: Data, *, threshold: float | None = None, **reading: Any) -> Array:
        """The class of each row. With a `threshold`, the second of two where its probability reaches that."""
        pipeline = self.pipeline
        numbers = map(pipeline.classifier_at(threshold).decide, _scores(pipeline, data, reading))
        return np.array(pipeline.schema.classes).take(np.concatenate(list(numbers)))

    def predict_proba(self, data: Data, **reading: Any) -> Array:
        """The probability of each class, as rows × `classes`."""
        pipeline = self.pipeline
        return np.concatenate(
            list(map(pipeline.calibration().probabilities, _scores(pipeline, data, reading)))
        )

    def predict_one(self, row: Any) -> Label:
        """The class of one row: a dict of cells or Python values, or the text if that is the only column."""
        return self._for_one_row().predict_one(row)

    def predict_proba_one(self, row: Any) -> dict[Label, float]:
        """The probability of each class, for one row."""
        if self._outline.classifier.calibration is None:
            self.calibration()  # This raises the error that says why.
        return self._for_one_row().predict_proba_one(row)

    def decision_function(self, data: Data, **reading: Any) -> Array:
        """The scores, as rows × `classes`; for two classes, one score a row, that of the second."""
        scores = np.concatenate(list(_scores(self.pipeline, data, reading)))
        return scores if scores.shape[1] > 1 else scores[:, 0]

    def explain(self, data: Data, **reading: Any) -> list[dict[str, float]]:
        """For each row, each column's share of a linear model's score, and the "(bias)". They add up to it.

        With more than two classes, the score is that of the predicted class.
        """
        pipeline = self.pipeline
        explain, predict = pipeline.explainer, pipeline.classifier.class_numbers
        with _open(pipeline, data, reading) as table:
            return [shares for _, X in table.batches() for shares in explain(X, predict(X))]

    def importance(self) -> dict[str, float]:
        """How far the log loss rises when a column is shuffled, on rows not learnt from. Greatest first."""
        if not (importance := self.pipeline.importance):
            raise InputError(f"This model has no ranking of its columns. {TOO_OLD}")
        return dict(importance)

    def calibration(self) -> Calibration:
        """What turns scores into probabilities. The prediction has the highest probability × class weight."""
        return self.pipeline.calibration()

    def evaluate(
        self, data: Data, label: str | int | None = None, *, threshold: float | None = None,
        html: PathLike | None = None, lang: "Language | None" = None, **reading: Any,
    ) -> "EvaluationReport":  # fmt: skip
        """Compare the predictions with the true classes, which are in the column `label` if it is given.

        A `threshold` decides as it does in `predict`. `html` is a file for the report, which opens in `lang`.
        """
        from rosenblatt.report.evaluation import evaluate

        pipeline = self.pipeline
        deciding = replace(pipeline, classifier=pipeline.classifier_at(threshold))
        return evaluate(deciding, data, label, html, lang, reading)

    def weights(self) -> dict[Label, dict[str, float]]:
        """For each neuron's class, the weight of each feature in the data's own units, and the "(bias)"."""
        if not KINDS[self.kind].linear:
            raise InputError(f"A {self.kind} model has no single weight for each feature. See `summary()`.")
        return dict(self.summary()["weights"])

    def summary(self) -> dict[str, Any]:
        """What was learnt, as plain values: named weights, or a kernel's settings and size."""
        pipeline = self.pipeline
        settings = KINDS[pipeline.kind].summary(pipeline.classifier.scorer)
        if limits := pipeline.encoder.limits():
            settings = settings | {"limits": limits}
        return {name: layer.by_name() for name, layer in pipeline.layers().items()} | settings

    def save(self, path: PathLike) -> None:
        """Write the model as JSON, for `load` and the commands."""
        write_model(self.pipeline, path)

    def export(self, path: PathLike) -> None:
        """Write a linear model as one Python file that needs only the standard library."""
        from rosenblatt.model.export import write_scorer

        write_scorer(self.pipeline, path)

    def html(self, lang: "Language | None" = None) -> str:
        """The report, as one self-contained page."""
        from rosenblatt.show.page.document import report_page

        return report_page("", self._sections(), lang)

    def __str__(self) -> str:
        from rosenblatt.show.layout import as_text

        return as_text(self._sections())

    def _repr_html_(self) -> str:
        from rosenblatt.show.page.document import in_notebook

        return in_notebook(self.html())

    def _sections(self) -> list["Section"]:
        from rosenblatt.report.saved import saved_sections

        return saved_sections(self.pipeline)

    def __repr__(self) -> str:
        features = count(self.pipeline.encoder.width, "feature")
        return f"<Model: a {self.kind} model that predicts {quoted([self.label])} from {features}>"

    def __getstate__(self) -> dict[str, Any]:
        """A copy or a pickle must not share the weights that change in place."""
        return vars(self) | {"_learnt": self.pipeline, "_row_scorer": None}

    def _adopt(self, other: "Model") -> None:
        self.pipeline = other.pipeline

    def _for_one_row(self) -> RowScorer:
        """The scorer is built on first use, and again for each new pipeline. A learner is its own."""
        pipeline, cached = self._learnt, self._row_scorer
        if not isinstance(pipeline, Pipeline):
            return pipeline
        if cached is None or cached[0] is not pipeline:
            cached = self._row_scorer = pipeline, row_scorer(pipeline)
        return cached[1]


def _open(pipeline: Pipeline, data: Data, reading: dict[str, Any]) -> AbstractContextManager["MatchedTable"]:
    from rosenblatt.features.matching import open_matched  # This loads Polars.

    return open_matched(data, reading, pipeline.schema, pipeline.encoder)


def _scores(pipeline: Pipeline, data: Data, reading: dict[str, Any]) -> Iterator[Array]:
    with _open(pipeline, data, reading) as table:
        for _, X in table.batches():
            yield from pipeline.classifier.scores_in_parts(X)


def load(path: PathLike) -> Model:
    """Open a saved model of a table."""
    return Model(read_model(JsonFile(path)))
