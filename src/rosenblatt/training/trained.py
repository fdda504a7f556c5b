"""`TrainedModel`: what `train` returns."""

from dataclasses import dataclass, field
from typing import Self

from rosenblatt.base.linear import Scorer
from rosenblatt.base.result import Diagnosis, FitResult
from rosenblatt.model.evaluation import Evaluation
from rosenblatt.model.model import Model
from rosenblatt.show.drawable import Drawable
from rosenblatt.training.choose import Candidate
from rosenblatt.training.fit import Fit
from rosenblatt.training.pitfalls import warn_of_a_gap


@dataclass(repr=False)
class TrainedModel(Model):
    """A `Model` fresh from `train`, with what its file does not keep.

    Attributes
    ----------
    result : FitResult
        Why training stopped, and the mistakes of each epoch.
    train_scores, test_scores : Evaluation
        The second is None if no rows were tested.
    scores_before : Evaluation or None
        If it has learnt on, how it did on the latest rows before it learnt them.
    diagnosis : Diagnosis or None
        Whether a line separates the training rows, if that was asked and could be proved in a second.
    history : History or None
        The run, if it was recorded.
    comparison : list of Candidate
        With `model="auto"`, how each kind of model did.
    """

    result: FitResult[Scorer]
    train_scores: Evaluation
    test_scores: Evaluation | None = None
    scores_before: Evaluation | None = None
    diagnosis: Diagnosis | None = None
    history: Drawable | None = None
    comparison: list[Candidate] = field(default_factory=list)

    @classmethod
    def of(cls, fit: Fit) -> Self:
        model = cls(**vars(fit.parts), result=fit.result, train_scores=fit.train_scores)
        model.scores_before, model.comparison = fit.scores_before, fit.comparison
        if fit.test_scores:
            model.add_test(fit.test_scores)
        return model

    def add_test(self, scores: Evaluation) -> None:
        self.test_scores = scores
        self.training["test_accuracy"] = scores.accuracy
        self.training["test_balanced_accuracy"] = scores.balanced_accuracy
        self.training["test_log_loss"] = scores.log_loss
        if len(self.classes) == 2:
            self.training["test_auc"] = scores.auc
        warn_of_a_gap(self.train_scores, scores)
