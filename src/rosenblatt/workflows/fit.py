"""The one path from a dataset to a model: sample, split, encode, fit and evaluate."""

from contextlib import ExitStack
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from rosenblatt.base.errors import InputError
from rosenblatt.base.linear import Scorer
from rosenblatt.base.report import Silent, option, progress, reporting_to, warn
from rosenblatt.base.result import Diagnosis, FitResult
from rosenblatt.engine.replay import Replay
from rosenblatt.features.encode import BatchEncoder
from rosenblatt.features.schema import Schema
from rosenblatt.model.classifier import Classifier
from rosenblatt.model.evaluation import Evaluation
from rosenblatt.model.kinds import KINDS
from rosenblatt.model.model import Model
from rosenblatt.show.drawable import Drawable
from rosenblatt.workflows.blocks import Blocks
from rosenblatt.workflows.choose import Candidate
from rosenblatt.workflows.dataset import Dataset, Rows
from rosenblatt.workflows.encoding import encode_dataset, learn_encoder, raw_encoder
from rosenblatt.workflows.learn import Learner, class_weights
from rosenblatt.workflows.options import TrainOptions
from rosenblatt.workflows.pitfalls import warn_of_a_gap, warn_of_leaks
from rosenblatt.workflows.sampling import sample_rows
from rosenblatt.workflows.schema import learn_schema
from rosenblatt.workflows.split import Split
from rosenblatt.workflows.validation import at_most

MAX_ROWS_FOR_TRAINING_AUC = 100_000
SUSPECTS, ROWS_FOR_LEAKS = 5, 3000  # only the leading columns can give the label away


@dataclass(repr=False)
class TrainedModel(Model):
    """A `Model` fresh from `train`, with what its file does not keep.

    Attributes
    ----------
    result : FitResult
        Why training stopped, and the mistakes of each epoch.
    train_scores, test_scores : Evaluation
        The second is None if no rows were tested.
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
    diagnosis: Diagnosis | None = None
    history: Drawable | None = None
    comparison: list[Candidate] = field(default_factory=list)

    def add_test(self, scores: Evaluation) -> None:
        self.test_scores = scores
        self.training["test_accuracy"] = scores.accuracy
        self.training["test_balanced_accuracy"] = scores.balanced_accuracy
        self.training["test_log_loss"] = scores.log_loss
        if len(self.classes) == 2:
            self.training["test_auc"] = scores.auc
        warn_of_a_gap(self.train_scores, scores)


class Fit(NamedTuple):
    """A model, with what it takes to draw and diagnose its training."""

    model: TrainedModel
    split: Split
    rows: Blocks  # those that it learnt from, as features
    replay: Replay | None


def fit_dataset(dataset: Dataset, options: TrainOptions, on_disk: ExitStack | None) -> Fit:
    """Train and test a model. Scratch files last as long as `on_disk`; without it, all is in memory."""
    sample = sample_rows(dataset)
    schema = learn_schema(dataset, sample, only_numbers=options.kind.textbook)
    split = Split.of(dataset, sample, schema.notations, options.seed)

    folds = []
    for number in range(options.folds or 0):
        with reporting_to(Silent()), ExitStack() as scratch:
            fold, unrecorded = split.fold(number, options.folds or 0), replace(options, record=False)
            if (tested := _fit(dataset, schema, sample, fold, unrecorded, on_disk and scratch)[1]) is None:
                raise InputError(
                    f"{option('folds', options.folds)}: the classes have too few rows for so many."
                )
        folds.append(tested)

    fit, tested = _fit(
        dataset, schema, sample, split.holding(options.held_share(len(dataset))), options, on_disk
    )
    if folds:
        fit.model.training["fold_accuracies"] = [scores.accuracy for scores in folds]
        tested = sum(folds[1:], folds[0])
    if tested:
        fit.model.add_test(tested)
    elif options.holdout:
        warn(f"Nothing was tested: {option('holdout', options.holdout)} comes to no whole row of any class.")
    return fit


def _fit(
    dataset: Dataset,
    schema: Schema,
    sample: list[Rows],
    split: Split,
    options: TrainOptions,
    on_disk: ExitStack | None,
) -> tuple[Fit, Evaluation | None]:
    """A model of the training rows, and its scores on the held-out rows, if there are any."""
    if options.kind.textbook:
        encoder = raw_encoder(dataset)
    else:
        schema, encoder = learn_encoder(dataset, schema, sample, split)
    encode = BatchEncoder(encoder, schema.notations)
    kept, held = encode_dataset(dataset, encode, split, on_disk)

    scheme = options.class_weight or ("none" if options.kind.textbook else "mild")
    learnt = Learner(options, class_weights(dataset.class_sizes, scheme)).learn(kept, encoder)
    classifier, result, replay = learnt.fitted
    warn_of_leaks(encoder, list(learnt.importance)[:SUSPECTS], at_most(kept.sample(0), ROWS_FOR_LEAKS, 0))

    scores = _evaluate(classifier, kept, thorough=not len(held) and len(kept) < MAX_ROWS_FOR_TRAINING_AUC)
    training = {
        "model": learnt.kind,
        "rows": dataset.rows_read,
        "class_weight": scheme,
        "train_accuracy": scores.accuracy,
        **dict.fromkeys(["test_accuracy", "test_balanced_accuracy", "test_log_loss"]),
        **dict.fromkeys(["test_auc"] if len(dataset.classes) == 2 else []),
        "stop_reason": result.reason,
        "epochs": result.epochs,
        **{name: getattr(result, name) for name in KINDS[learnt.kind].reports},
    }
    model = TrainedModel(
        learnt.kind, schema, encode.with_ranges(), classifier, training, learnt.importance, result, scores
    )
    model.comparison = learnt.comparison
    return Fit(model, split, kept, replay), _evaluate(classifier, held) if len(held) else None


def _evaluate(classifier: Classifier, blocks: Blocks, thorough: bool = True) -> Evaluation:
    """Unless `thorough`, without the measures that need probabilities, which take longer."""
    total = Evaluation.empty(classifier.classes)
    for X, labels in blocks.in_order():
        total += (
            classifier.evaluate(X, labels)
            if thorough
            else Evaluation.of(labels, classifier.class_numbers(X), classifier.classes)
        )
        progress("Scoring", len(labels))
    return total
