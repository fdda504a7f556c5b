"""`TrainedModel`: a model with the report of its training."""

from dataclasses import replace
from typing import Any

import polars as pl

from rosenblatt.model.metrics import Evaluation
from rosenblatt.model.model import Model
from rosenblatt.model.pipeline import Pipeline
from rosenblatt.report.evaluation import EvaluationReport
from rosenblatt.show.layout import Section
from rosenblatt.show.page.document import report_page
from rosenblatt.show.words import Language
from rosenblatt.training.checks import warn_of_overfitting
from rosenblatt.training.report import Report
from rosenblatt.training.summary import training_sections


class TrainedModel(Model):
    """A `Model` fresh from `train`, with what its file does not keep.

    Attributes
    ----------
    result : FitResult
        Why training stopped, and the mistakes of each epoch.
    train_scores, test_scores : Evaluation
        The second is None if no rows were tested.
    scores_before : Evaluation or None
        After incremental training, how it did on the latest rows before it learnt them.
    diagnosis : Diagnosis or None
        Whether a line separates the training rows, if that was asked and could be proved in a second.
    history : History or None
        The run, if it was recorded.
    warnings : list of str
        Those that the training gave.
    comparison : list of Candidate
        With `model="auto"`, how each kind of model did.
    """

    def __init__(self, pipeline: Pipeline, report: Report) -> None:
        super().__init__(pipeline)
        self._report = report
        self.add_test(report.test_scores)

    @property
    def report(self) -> Report:
        """That of the latest training, which may be of a single row."""
        return self._report if isinstance(learnt := self._learnt, Pipeline) else learnt.report()

    def add_test(self, scores: Evaluation | None) -> None:
        """Put the test's scores in the report, and the report's figures in the pipeline."""
        self.report.test_scores, pipeline = scores, self.pipeline
        self.pipeline = replace(pipeline, training=pipeline.training | self.report.figures(pipeline))
        if scores:
            warn_of_overfitting(self.report.train_scores, scores)

    @property
    def train_scores(self) -> EvaluationReport:
        return EvaluationReport.of_model(self.report.train_scores, self.pipeline, learnt_from=True)

    @property
    def test_scores(self) -> EvaluationReport | None:
        if (scores := self.report.test_scores) is None:
            return None
        title, learnt_from = self.report.test_title or "", False if self.report.test_title is None else None
        return EvaluationReport.of_model(scores, self.pipeline, title, self.report.warnings, learnt_from)

    @property
    def test_predictions(self) -> pl.DataFrame | None:
        """Each tested row's line, class, prediction and probabilities, as `predictions=` writes them."""
        scores = self.report.test_scores
        if scores is None or scores.predictions is None:
            return None
        tested = scores.predictions.drop("weight", strict=False)
        if self.pipeline.schema.row_roles.counts:  # A row was tested once for each of its copies.
            tested = tested.unique(["line", "true"], keep="first", maintain_order=True)
        return tested.sort("line", maintain_order=True) if self.report.fold_scores else tested

    def html(self, lang: Language | None = None) -> str:
        report = self.report
        if report.history and report.replays:
            return report.history.html(lang)
        return report_page(report.title, self._sections(), lang)

    def _sections(self) -> list[Section]:
        return training_sections(self.pipeline, self.report)

    def __getstate__(self) -> dict[str, Any]:
        return super().__getstate__() | {"_report": self.report}

    def __getattr__(self, name: str) -> Any:
        if name in Report.__dataclass_fields__:
            return getattr(self.report, name)
        raise AttributeError(f"A model has no attribute {name!r}.")

    def _adopt(self, other: Model) -> None:
        assert isinstance(other, TrainedModel)
        self._report = other.report
        super()._adopt(other)
