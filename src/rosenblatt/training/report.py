"""What a training gives: the model, and the report of how it went."""

from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

import polars as pl

from rosenblatt.base.linear import Scorer
from rosenblatt.base.result import Diagnosis, FitResult
from rosenblatt.dataset.encoded import EncodedRows
from rosenblatt.dataset.split import Split
from rosenblatt.engine.replay import Replay
from rosenblatt.model.kinds import KINDS
from rosenblatt.model.metrics import Evaluation
from rosenblatt.model.model import Model
from rosenblatt.model.pipeline import Pipeline
from rosenblatt.show.drawable import Drawable
from rosenblatt.training.checks import warn_of_overfitting
from rosenblatt.training.fitting import Fitter
from rosenblatt.training.select import Candidate
from rosenblatt.training.strict import StrictTest


@dataclass
class Report:
    """All that a training found out. `TrainedModel` says what the fields hold."""

    result: FitResult[Scorer]
    train_scores: Evaluation
    test_scores: Evaluation | None = None
    comparison: list[Candidate] = field(default_factory=list)
    strict_tests: list[StrictTest] = field(default_factory=list)  # the lowest first
    fold_scores: list[Evaluation] = field(default_factory=list)
    scores_before: Evaluation | None = None
    diagnosis: Diagnosis | None = None
    history: Drawable | None = None

    def figures(self, pipeline: Pipeline) -> dict[str, Any]:
        """The figures that the model file keeps."""
        test, result = self.test_scores, self.result
        figures = {
            "train_accuracy": self.train_scores.accuracy,
            "test_accuracy": test and test.accuracy,
            "test_balanced_accuracy": test and test.balanced_accuracy,
            "test_log_loss": test and test.log_loss,
            **({"test_auc": test and test.auc} if pipeline.classifier.classes == 2 else {}),
            "strict_accuracy": self.strict_tests[0].accuracy if self.strict_tests else None,
            "stop_reason": result.reason,
            "epochs": result.epochs,
            **{name: getattr(result, name) for name in KINDS[pipeline.kind].reports},
        }
        if self.fold_scores:
            figures["fold_accuracies"] = [scores.accuracy for scores in self.fold_scores]
        if (before := self.scores_before) and pipeline.resume:
            figures |= {
                "rows_learnt": pipeline.resume.rows,
                "accuracy_before": before.accuracy,
                "balanced_accuracy_before": before.balanced_accuracy,
                "log_loss_before": before.log_loss,
            }
        return figures


class Outcome(NamedTuple):
    """What the recipe gives. The last four serve to draw the run, and to test and prove more."""

    pipeline: Pipeline
    report: Report
    split: Split
    rows: EncodedRows  # the training rows
    replay: Replay | None
    fitter: Fitter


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
    comparison : list of Candidate
        With `model="auto"`, how each kind of model did.
    """

    def __init__(self, pipeline: Pipeline, report: Report) -> None:
        super().__init__(pipeline)
        self.report = report
        self.add_test(report.test_scores)

    def add_test(self, scores: Evaluation | None) -> None:
        """Put the test's scores in the report, and the report's figures in the pipeline."""
        self.report.test_scores, pipeline = scores, self.pipeline
        self.pipeline = replace(pipeline, training=pipeline.training | self.report.figures(pipeline))
        if scores:
            warn_of_overfitting(self.report.train_scores, scores)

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

    def __getattr__(self, name: str) -> Any:
        if name in Report.__dataclass_fields__:
            return getattr(self.report, name)
        raise AttributeError(f"A model has no attribute {name!r}.")

    def _adopt(self, other: Model) -> None:
        assert isinstance(other, TrainedModel)
        self.report = other.report
        super()._adopt(other)
