"""What a training finds out. `summary.py` puts it into words."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple

from rosenblatt.base.linear import Scorer
from rosenblatt.base.result import Diagnosis, FitResult
from rosenblatt.dataset.encoded import EncodedRows
from rosenblatt.dataset.split import Split
from rosenblatt.engine.replay import Replay
from rosenblatt.model.kinds import KINDS
from rosenblatt.model.metrics import Evaluation
from rosenblatt.model.pipeline import Pipeline
from rosenblatt.show.drawable import Drawable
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
    warnings: list[str] = field(default_factory=list)
    title: str = ""  # of the data
    test_title: str | None = None  # of the test data, if that is not a part of the data
    rows_fitted: int = 0
    closest_call: float = 0.0  # the least change of a score that would change a row's class, if it is known
    finished: bool = False  # whether the model was adjusted after its run
    replays: bool = False  # whether the page has the history below the report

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
    """What the recipe gives. The last five serve to draw the run, and to test and prove more."""

    pipeline: Pipeline
    report: Report
    split: Split
    rows: EncodedRows  # the training rows
    held_out: EncodedRows
    replay: Replay | None
    fitter: Fitter
