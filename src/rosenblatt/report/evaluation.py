"""`EvaluationReport`: an `Evaluation` that knows its model, and so can show itself."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields
from typing import Any, Self

from rosenblatt.base.files import PathLike, check_outputs, write_whole
from rosenblatt.base.reporter import keeping_warnings, separately
from rosenblatt.base.text import count, percent
from rosenblatt.features.matching import open_matched
from rosenblatt.model.evaluator import evaluate_table
from rosenblatt.model.metrics import Evaluation
from rosenblatt.model.pipeline import Pipeline
from rosenblatt.read.open import paths_among, title_of
from rosenblatt.read.options import Data
from rosenblatt.read.several import sources_of
from rosenblatt.report import measures
from rosenblatt.report.about import KIND_NAMES, about, warning_sections
from rosenblatt.report.mistakes import confusion_sections, wrong_rows
from rosenblatt.report.probabilities import probability_sections
from rosenblatt.show.layout import Figures, Part, Section, as_text
from rosenblatt.show.page.document import in_notebook, report_page
from rosenblatt.show.words import Language, Phrase, check_language

CLASSES_ACROSS = 50


@dataclass(frozen=True, repr=False)
class EvaluationReport(Evaluation):
    """The measures of a model. `print` gives the report of `evaluate`, and a notebook shows its page."""

    pipeline: Pipeline | None = field(default=None, compare=False)  # None in a sum of evaluations
    title: str = field(default="", compare=False)  # of the data
    warnings: Sequence[str] = field(default=(), compare=False)
    learnt_from: bool | None = None  # whether the model learnt from these rows, if that is known

    @classmethod
    def of_model(
        cls, scores: Evaluation, pipeline: Pipeline, title: str = "", warnings: Sequence[str] = (),
        learnt_from: bool | None = None,
    ) -> Self:  # fmt: skip
        measured = {one.name: getattr(scores, one.name) for one in fields(Evaluation)}
        return cls(**measured, pipeline=pipeline, title=title, warnings=warnings, learnt_from=learnt_from)

    def html(self, lang: Language | None = None) -> str:
        """The page, as one self-contained document."""
        return report_page(self.title, self._sections(), lang)

    def __repr__(self) -> str:
        return f"<Evaluation: an accuracy of {percent(self.accuracy)} on {count(self.rows, 'row')}>"

    def __str__(self) -> str:
        return as_text(self._sections()) if self.pipeline else repr(self)

    def _repr_html_(self) -> str | None:
        return in_notebook(self.html()) if self.pipeline else None

    def _sections(self) -> list[Section]:
        if (pipeline := self.pipeline) is None:
            return []
        classes, tested = pipeline.schema.classes, not self.learnt_from
        rows = [measures.accuracy(Phrase("accuracy"), self, classes, tested), *measures.other_measures(self)]
        if self.log_loss is not None:
            rows.append(measures.log_loss(self.log_loss))
        where = Phrase("onData", self.title) if self.title else Phrase("onTheseRows")
        where = where if tested else Phrase("learntFrom")
        title = Phrase("howWell", KIND_NAMES[pipeline.kind], pipeline.schema.label, where)
        testing: list[Part] = [Phrase("mayBeLearnt")] if self.learnt_from is None else []
        if self.groups and pipeline.schema.row_roles.group:
            testing.append(Phrase("intervalCountsGroups", self.groups, pipeline.schema.row_roles.group))
        model = about(pipeline, testing)
        return [
            Section(title, [Figures(rows)], style="wide"),
            *warning_sections(pipeline, self.warnings),
            Section(model.title, model.parts, "page"),
            *confusion_sections(self, classes, CLASSES_ACROSS, in_full=True),
            *probability_sections(pipeline, self if tested else None),
            *([wrong_rows(self, classes)] if tested else []),
        ]


def evaluate(
    pipeline: Pipeline, data: Data, label: str | int | None, html: PathLike | None, lang: Language | None,
    reading: Mapping[str, Any],
) -> EvaluationReport:  # fmt: skip
    """What `Model.evaluate` does."""
    sources, warnings = sources_of(data), list[str]()
    check_outputs(paths_among(sources), html=html)
    check_language("en" if lang is None else lang)
    with keeping_warnings(warnings), open_matched(data, reading, pipeline.schema, pipeline.encoder) as table:
        scores = evaluate_table(pipeline.classifier, table, label)
    report = EvaluationReport.of_model(scores, pipeline, title_of(sources), warnings)
    if html:
        with separately():
            write_whole([report.html(lang)], html, "the page")
    return report
