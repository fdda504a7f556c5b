"""The one path from a dataset to a model: sample, split, encode, fit and evaluate."""

from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import replace
from typing import NamedTuple

from rosenblatt.base.errors import InputError
from rosenblatt.base.linear import Scorer
from rosenblatt.base.reporter import Silent, option, progress, reporting_to, warn
from rosenblatt.base.result import FitResult
from rosenblatt.dataset.blocks import Blocks
from rosenblatt.dataset.dataset import Dataset, Rows
from rosenblatt.dataset.encoding import encode_dataset, grow_encoder, learn_encoder, raw_encoder
from rosenblatt.dataset.sampling import sample_rows
from rosenblatt.dataset.schema import as_sample, learn_schema
from rosenblatt.dataset.split import Split
from rosenblatt.engine.replay import Replay
from rosenblatt.features.columns import FreeText
from rosenblatt.features.encode import BatchEncoder
from rosenblatt.features.schema import Schema
from rosenblatt.features.term_counts import CutTexts, cut_texts
from rosenblatt.model.classifier import Classifier
from rosenblatt.model.evaluation import Evaluation
from rosenblatt.model.kinds import KINDS
from rosenblatt.model.parts import Parts
from rosenblatt.training.choose import Candidate
from rosenblatt.training.learn import Learner, class_weights
from rosenblatt.training.options import TrainOptions
from rosenblatt.training.pitfalls import warn_of_leaks
from rosenblatt.training.start import Start, running_of
from rosenblatt.training.validation import at_most

MAX_ROWS_FOR_TRAINING_AUC = 100_000
SUSPECTS, ROWS_FOR_LEAKS = 5, 3000  # only the leading columns can give the label away


class Fit(NamedTuple):
    """A model's parts, with what it takes to report, draw and diagnose its training."""

    parts: Parts
    result: FitResult[Scorer]
    comparison: list[Candidate]
    split: Split
    rows: Blocks  # those that it learnt from, as features
    replay: Replay | None
    train_scores: Evaluation
    test_scores: Evaluation | None
    scores_before: Evaluation | None = None  # of the model that it went on from


def fit_dataset(
    dataset: Dataset, options: TrainOptions, on_disk: ExitStack | None, old: Parts | None = None,
    before_learning: Callable[[], object] = lambda: None,
) -> Fit:  # fmt: skip
    """Train and test a model, from nothing or from an `old` one.

    Scratch files last as long as `on_disk`; without it, all is in memory.
    `before_learning` can wait for a thread that is loading the machine code.
    """
    sample = sample_rows(dataset)
    if old:
        schema = replace(old.schema, classes=dataset.classes)
    else:
        schema = learn_schema(dataset, sample, only_numbers=options.kind.textbook)
    split = Split.of(dataset, sample, schema.notations, options.seed)
    cut = cut_texts(as_sample(sample), schema.notations)
    before_learning()

    folds = []
    for number in range(options.folds or 0):
        with reporting_to(Silent()), ExitStack() as scratch:
            fold, unrecorded = split.fold(number, options.folds or 0), replace(options, record=False)
            tested = _fit(
                dataset, schema, sample, cut, fold, unrecorded, on_disk and scratch, old
            ).test_scores
            if tested is None:
                raise InputError(
                    f"{option('folds', options.folds)}: the classes have too few rows for so many."
                )
        folds.append(tested)

    fit = _fit(
        dataset, schema, sample, cut, split.holding(options.held_share(len(dataset))), options, on_disk, old
    )
    if folds:
        fit.parts.training["fold_accuracies"] = [scores.accuracy for scores in folds]
        return fit._replace(test_scores=sum(folds[1:], folds[0]))
    if options.holdout and not fit.test_scores:
        warn(f"Nothing was tested: {option('holdout', options.holdout)} comes to no whole row of any class.")
    return fit


def _fit(
    dataset: Dataset,
    schema: Schema,
    sample: list[Rows],
    cut: dict[str, CutTexts],
    split: Split,
    options: TrainOptions,
    on_disk: ExitStack | None,
    old: Parts | None,
) -> Fit:
    """A model of the training rows, and its scores on the held-out rows, if there are any."""
    if old:
        encoder = grow_encoder(dataset, schema, old.encoder, running_of(old).rows, sample, split, cut)
    elif options.kind.textbook:
        encoder = raw_encoder(dataset)
    else:
        schema, encoder = learn_encoder(dataset, schema, sample, split, cut)
    encode = BatchEncoder(encoder, schema.notations, cut=cut)
    kept, held = encode_dataset(dataset, encode, split, on_disk)

    scheme = options.class_weight or ("none" if options.kind.textbook else "mild")
    start = Start.of(old, encoder, dataset.class_sizes) if old else None
    sizes = dataset.class_sizes + (start.class_sizes if start else 0)
    weights = class_weights(sizes, scheme, learning_on=old is not None)
    terms_a_row = sum(one.frequencies().sum() for one in encoder.columns if isinstance(one, FreeText))
    learnt = Learner(options, sizes, weights, start, terms_a_row).learn(kept, encoder)
    classifier, result = learnt.fitted.classifier, learnt.fitted.result
    warn_of_leaks(
        encoder, list(learnt.importance or ())[:SUSPECTS], at_most(kept.sample(0), ROWS_FOR_LEAKS, 0)
    )

    scores = _evaluate(classifier, kept, thorough=not len(held) and len(kept) < MAX_ROWS_FOR_TRAINING_AUC)
    training = {
        "model": learnt.kind,
        "rows": dataset.rows_read,
        **({"rows_learnt": learnt.running.rows} if start and learnt.running else {}),
        "class_weight": scheme,
        "train_accuracy": scores.accuracy,
        **dict.fromkeys(["test_accuracy", "test_balanced_accuracy", "test_log_loss"]),
        **dict.fromkeys(["test_auc"] if len(dataset.classes) == 2 else []),
        "stop_reason": result.reason,
        "epochs": result.epochs,
        **{name: getattr(result, name) for name in KINDS[learnt.kind].reports},
    }
    encoder = encode.with_ranges(widen=old is not None)
    parts = Parts(learnt.kind, schema, encoder, classifier, training, learnt.importance, learnt.running)
    tested = _evaluate(classifier, held) if len(held) else None
    return Fit(parts, result, learnt.comparison, split, kept, learnt.fitted.replay, scores, tested)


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
