"""The report of `train`, for one screen: how good the model is, what matters, and what to try next."""

from rich.cells import cell_len

from rosenblatt.base.reporter import note
from rosenblatt.base.text import count, listing, percent, printable, quoted
from rosenblatt.cli import measures
from rosenblatt.cli.console import print_json, print_table
from rosenblatt.cli.steps import note_if_rounded, print_steps, step_records, why_stopped
from rosenblatt.cli.weights import IMPORTANCE, decision_rule, print_weights
from rosenblatt.model.kinds import KINDS
from rosenblatt.training.report import TrainedModel

COLUMNS_PRINTED, WEIGHTS_PRINTED, TEXTBOOK_WEIGHTS_PRINTED = 5, 5, 15
CLASSES_PRINTED = 7  # more would not fit across the screen
WIDTH = 100
WIDE_INTERVAL = 0.06


def print_training(model: TrainedModel, steps: bool, json: bool, warnings: list[str]) -> None:
    kind, test, replay = KINDS[model.kind], model.test_scores, getattr(model.history, "replay", None)
    if kind.textbook:
        note_if_rounded(model.pipeline.classifier.exact, model.result)
    if json:
        listed = {"steps": step_records(replay)} if steps and replay else {}
        tested = {
            "test_accuracy_interval": test.interval if test else None,
            "test_cut_offs": measures.cut_off_records(test) if test else [],
        }
        compared = [
            {"name": one.name, "chosen": one.chosen, "accuracy": one.scores.accuracy,
             "balanced_accuracy": one.scores.balanced_accuracy}
            for one in model.comparison
        ]  # fmt: skip
        about = {"classes": [str(name) for name in model.classes], "comparison": compared}
        print_json(model.training | tested | about | listed | {"warnings": warnings})
        if diagnosis := _diagnosis(model):
            note(diagnosis)
        return
    if steps and replay:
        print_steps(replay, model.pipeline.classifier.exact)
    if kind.textbook:
        print(why_stopped(model.result))
    _print_before(model)
    _print_comparison(model)
    _print_quality(model)
    _print_reasons(model)
    if advice := _advice(model):
        print("\nWhat to try next", *advice, sep="\n  ")


def _print_before(model: TrainedModel) -> None:
    if before := model.scores_before:
        print("\nHow the old model did on the new rows, before it learnt them")
        right = f"{before.right:,} of {before.rows:,}"
        if unseen := int(before.unseen_labels.sum()):
            right += f"; {unseen:,} had a class that it did not know"
        balanced = ["Balanced accuracy", percent(before.balanced_accuracy), "every class counts equally"]
        print_table([["Accuracy before", percent(before.accuracy), right], balanced], left=3)


def _print_comparison(model: TrainedModel) -> None:
    if model.comparison:
        print("\nModels tried, by cross-validation (a line is kept unless another is clearly better)")
        rows = [
            [
                one.name,
                percent(one.scores.accuracy),
                percent(one.scores.balanced_accuracy),
                "chosen" * one.chosen,
            ]
            for one in model.comparison
        ]
        print_table([["", "accuracy", "balanced", ""], *rows])


def _print_quality(model: TrainedModel) -> None:
    test, train, folds = model.test_scores, model.train_scores, model.training.get("fold_accuracies")
    scores = test or train
    where = "on rows that it did not learn from" if test else "on the rows that it learnt from"
    where = "on the new rows, now that it has learnt them" if model.scores_before and not test else where
    print(f"\nHow well the {model.kind} predicts {quoted([model.label])}, {where}")
    rows = measures.measures(model, scores, "Test accuracy" if test else "Training accuracy", bool(test))
    if folds:
        rows.insert(
            1, [count(len(folds), "fold"), "", f"from {percent(min(folds))} to {percent(max(folds))}"]
        )
    if test:
        rows.append(["Training accuracy", percent(train.accuracy), f"{train.right:,} of {train.rows:,}"])
    print_table(rows, left=3)
    print()
    if len(model.classes) <= CLASSES_PRINTED:
        measures.print_confusion(model, scores, CLASSES_PRINTED)
    else:
        measures.print_hardest_classes(model, scores)
    if model.pipeline.classifier.calibration:
        print(" ", decision_rule(model, CLASSES_PRINTED))
    if test and test.cut_offs:
        measures.print_cut_offs(model, test)


def _print_reasons(model: TrainedModel) -> None:
    kind, gap = KINDS[model.kind], "\n"
    if model.pipeline.importance:
        rises = [
            f"{printable(name, 24)} {rise:.3f}" for name, rise in model.importance().items() if rise >= 0.0005
        ]
        print(f"\nWhat matters ({IMPORTANCE})")
        lines = [listing(rises, most) for most in range(1, COLUMNS_PRINTED + 1)]
        print(
            " ",
            [line for line in lines if cell_len(line) <= WIDTH][-1]
            or "On these rows, shuffling any one column makes it no worse.",
        )
        gap = ""
    if kind.textbook:
        print_weights(model, TEXTBOOK_WEIGHTS_PRINTED, digits=10)  # its line can pass very close to a row
    elif kind.linear and len(model.classes) <= CLASSES_PRINTED:  # the others are for `inspect`
        print_weights(model, WEIGHTS_PRINTED, gap=gap)


def _diagnosis(model: TrainedModel) -> str | None:
    """Whether a line exists. After `--model auto`, its advice has already been taken."""
    wanted = KINDS[model.kind].linear and model.train_scores.accuracy < 1 and not model.comparison
    return model.diagnosis.sentence if wanted and model.diagnosis else None


def _advice(model: TrainedModel) -> list[str]:
    kind, test, diagnosis = KINDS[model.kind], model.test_scores, _diagnosis(model)
    scores, advice = test or model.train_scores, []
    held_out = model.train_scores.rows + scores.rows <= model.training["rows"]
    if not kind.textbook and not model.scores_before:  # one that learns on keeps its kind and settings
        if not test and scores.confusion.sum(axis=1).max() >= 5:
            advice.append("`--folds 5` measures the accuracy on rows that were not learnt from.")
        elif test and held_out and test.interval[1] - test.interval[0] > WIDE_INTERVAL:
            advice.append("`--folds 5` tests on every row, which narrows the interval.")
        if (
            scores.balanced_accuracy < scores.accuracy - 0.1
            and model.training.get("class_weight") != "balanced"
        ):
            advice.append(
                "`--class-weight balanced` finds more of the rare classes, at some cost in accuracy."
            )
        if kind.linear and scores.accuracy < 1 and not diagnosis and not model.comparison:
            advice.append("`--model auto` also tries curved boundaries.")
    return [*advice, diagnosis] if diagnosis else advice
