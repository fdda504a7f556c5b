"""The report of a training: how good the model is, how it was tested, and what to try next."""

from rosenblatt.base.reporter import option
from rosenblatt.base.text import percent
from rosenblatt.model.kinds import KINDS
from rosenblatt.model.pipeline import Pipeline
from rosenblatt.report import measures
from rosenblatt.report.about import KIND_NAMES, about, how_rows_were_split, warning_sections
from rosenblatt.report.effects import what_matters
from rosenblatt.report.mistakes import confusion_sections, wrong_rows
from rosenblatt.report.probabilities import probability_sections
from rosenblatt.report.weights import brief_weights
from rosenblatt.show.layout import Figure, Figures, Part, Section, Table
from rosenblatt.show.stopping import why_stopped
from rosenblatt.show.words import Phrase, Text
from rosenblatt.training.report import Report
from rosenblatt.training.strict import StrictTest, clearly_lower

CLASSES_ACROSS = 7  # More would not fit across a terminal.
WIDE_INTERVAL, MIN_ROWS_FOR_FOLDS, UNEVEN_RECALL = 0.06, 5, 0.1


def training_sections(pipeline: Pipeline, report: Report) -> list[Section]:
    test, classes = report.test_scores, pipeline.schema.classes
    stopped = [why_stopped(report.result)] if KINDS[pipeline.kind].textbook else []
    return [
        Section("", stopped, "text", titled_in_text=False),
        _before(report),
        _quality(pipeline, report),
        *warning_sections(pipeline, report.warnings),
        about(pipeline, _testing(pipeline, report)),
        _comparison(report),
        *confusion_sections(test or report.train_scores, classes, CLASSES_ACROSS),
        *probability_sections(pipeline, test),
        what_matters(pipeline),
        *brief_weights(pipeline, report.closest_call),
        *([wrong_rows(test, classes)] if test else []),
        Section(Phrase("advice"), _advice(pipeline, report), "text"),
    ]


def _before(report: Report) -> Section:
    if not (before := report.scores_before):
        return Section(Phrase("beforeTitle"), [])
    remark = measures.rows_right(before)
    if unseen := round(before.unseen_labels.sum()):
        remark = Phrase("withUnknown", remark, unseen)
    accuracy = Figure(Phrase("accuracyBefore"), percent(before.accuracy), remark, "headline")
    return Section(Phrase("beforeTitle"), [Figures([accuracy, measures.balanced(before)])], style="wide")


def _quality(pipeline: Pipeline, report: Report) -> Section:
    test, train, classes = report.test_scores, report.train_scores, pipeline.schema.classes
    if test:
        where = Phrase("notLearntFrom")
        rows = [
            measures.accuracy(Phrase("testAccuracy"), test, classes, tested=True),
            *map(_strict_figure, clearly_lower(report.strict_tests)),
            *([measures.folds([one.accuracy for one in report.fold_scores])] if report.fold_scores else []),
            *measures.other_measures(test),
            Figure(Phrase("trainingAccuracy"), percent(train.accuracy), measures.rows_right(train)),
        ]
    else:
        where = Phrase("justLearnt") if report.scores_before else Phrase("learntFrom")
        headline = measures.accuracy(Phrase("trainingAccuracy"), train, classes, tested=False)
        rows = [headline, *measures.other_measures(train)]
    title = Phrase("howWell", KIND_NAMES[pipeline.kind], pipeline.schema.label, where)
    return Section(title, [Figures(rows)], style="wide")


def _strict_figure(test: StrictTest) -> Figure:
    remark = Phrase("strictRemark", test.where, test.remedy)
    return Figure(Phrase("stricterTest"), percent(test.accuracy), remark, "caution")


def _testing(pipeline: Pipeline, report: Report) -> list[Part]:
    test, learnt, roles = report.test_scores, report.rows_fitted, pipeline.schema.row_roles
    parts: list[Part] = []
    if report.scores_before and pipeline.resume:
        parts.append(Phrase("learntOn", pipeline.resume.rows))
    if not test:
        return parts or [Phrase("notTested")]
    if report.test_title is not None:
        parts.append(Phrase("testedOn", learnt, test.rows, report.test_title or Phrase("otherData")))
    elif report.fold_scores:
        parts.append(Phrase("crossValidated", learnt, len(report.fold_scores), test.rows))
    elif roles.group or roles.time:
        parts.append(Phrase("heldOut", learnt, test.rows))
    else:
        parts.append(Phrase("heldOutAtRandom", learnt, test.rows))
    if report.test_title is None:
        parts += how_rows_were_split(pipeline)
    if test.groups and roles.group:
        parts.append(Phrase("intervalCountsGroups", test.groups, roles.group))
    return parts


def _comparison(report: Report) -> Section:
    header: list[Text] = ["", Phrase("accuracyColumn"), Phrase("balancedColumn"), ""]
    rows: list[list[Text]] = [
        [
            one.name,
            percent(one.scores.accuracy),
            percent(one.scores.balanced_accuracy),
            Phrase("chosen") if one.chosen else "",
        ]
        for one in report.comparison
    ]
    return Section(Phrase("comparison"), [Table(header, rows)] if rows else [])


def whether_a_line_exists(pipeline: Pipeline, report: Report) -> str:
    """The diagnosis, if it is news. After `model="auto"`, its advice has already been taken."""
    wanted = KINDS[pipeline.kind].linear and report.train_scores.accuracy < 1 and not report.comparison
    return report.diagnosis.sentence if wanted and report.diagnosis else ""


def _advice(pipeline: Pipeline, report: Report) -> list[str]:
    kind, test, diagnosis = KINDS[pipeline.kind], report.test_scores, whether_a_line_exists(pipeline, report)
    scores, folds, advice = test or report.train_scores, option("folds", 5), []
    if not kind.textbook and not report.scores_before:  # One that learns on keeps its kind and settings.
        # A narrower interval is no help if the test itself misleads.
        could_narrow = report.test_title is None and not (
            report.fold_scores or clearly_lower(report.strict_tests)
        )
        if not test and scores.confusion.sum(axis=1).max() >= MIN_ROWS_FOR_FOLDS:
            advice.append(f"`{folds}` measures the accuracy on rows that were not learnt from.")
        elif test and could_narrow and test.interval[1] - test.interval[0] > WIDE_INTERVAL:
            advice.append(f"`{folds}` tests on every row, which narrows the interval.")
        is_uneven = scores.balanced_accuracy < scores.accuracy - UNEVEN_RECALL
        if is_uneven and pipeline.training.get("class_weight") != "balanced":
            balanced = option("class_weight", "balanced")
            advice.append(f"`{balanced}` finds more of the rare classes, at some cost in accuracy.")
        if kind.linear and scores.accuracy < 1 and not diagnosis and not report.comparison:
            advice.append(f"`{option('model', 'auto')}` also tries curved boundaries.")
    return [*advice, diagnosis] if diagnosis else advice
