"""The report of a model from its file, which keeps the figures of its training but no rows."""

from rosenblatt.base.text import percent
from rosenblatt.model.pipeline import Pipeline
from rosenblatt.report import measures
from rosenblatt.report.about import KIND_NAMES, about, how_rows_were_split
from rosenblatt.report.effects import what_matters
from rosenblatt.report.probabilities import probability_sections
from rosenblatt.report.weights import brief_weights
from rosenblatt.show.layout import Figure, Figures, Section
from rosenblatt.show.words import Phrase


def saved_sections(pipeline: Pipeline) -> list[Section]:
    figures = {key: value for key, value in pipeline.training.items() if value is not None}
    rows = []
    if "test_accuracy" in figures:
        tested = percent(figures["test_accuracy"])
        rows.append(Figure(Phrase("testAccuracy"), tested, Phrase("notLearntFrom"), "headline"))
    if "strict_accuracy" in figures:
        rows.append(
            Figure(Phrase("stricterTest"), percent(figures["strict_accuracy"]), Phrase("lowestStrict"))
        )
    if "fold_accuracies" in figures:
        rows.append(measures.folds(figures["fold_accuracies"]))
    if "test_balanced_accuracy" in figures:
        rows.append(Figure(Phrase("balanced"), percent(figures["test_balanced_accuracy"])))
    if "test_auc" in figures:
        rows.append(measures.auc(figures["test_auc"]))
    if "accuracy_before" in figures:
        rows.append(Figure(Phrase("accuracyBefore"), percent(figures["accuracy_before"]), Phrase("onLatest")))
    if "train_accuracy" in figures:
        rows.append(
            Figure(Phrase("trainingAccuracy"), percent(figures["train_accuracy"]), Phrase("learntFrom"))
        )
    title = Phrase("howWell", KIND_NAMES[pipeline.kind], pipeline.schema.label, Phrase("whenTrained"))
    testing = how_rows_were_split(pipeline) if "test_accuracy" in figures else [Phrase("notTested")]
    return [
        Section(title, [*([Figures(rows)] if rows else []), Phrase("fileKeepsLittle")], style="wide"),
        about(pipeline, testing),
        *probability_sections(pipeline, None),
        what_matters(pipeline),
        *brief_weights(pipeline),
    ]
