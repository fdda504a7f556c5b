"""What a model is, which columns it reads and leaves out, and the warnings that go with it."""

from collections.abc import Sequence

from rosenblatt.base.text import listing
from rosenblatt.features.encoder import describe_left_out
from rosenblatt.model.kinds import KINDS
from rosenblatt.model.pipeline import Pipeline
from rosenblatt.report.privacy import without_cells
from rosenblatt.show.layout import Note, Part, Section
from rosenblatt.show.words import Phrase, Text, Translatable

COLUMNS_NAMED = 8
KIND_NAMES = {
    "perceptron": Phrase("kindPerceptron"),
    "neuron": Phrase("kindNeuron"),
    "kernel": Phrase("kindKernel"),
    "network": Phrase("kindNetwork"),
}
REASONS = {
    "identifier": Phrase("asIdentifier"),
    "constant": Phrase("asConstant"),
    "having no repeated words": Phrase("asNoRepeats"),
}


def about(pipeline: Pipeline, testing: Sequence[Part] = ()) -> Section:
    """`testing` says how it was tested."""
    schema, encoder, roles = pipeline.schema, pipeline.encoder, pipeline.schema.row_roles
    used = [] if encoder.reads_libsvm else [column.name for column in encoder.columns]
    parts: list[Part] = [
        Phrase("modelReads", KIND_NAMES[pipeline.kind], encoder.width, _some(used) or "libsvm")
    ]
    if settings := model_settings(pipeline):
        parts.append(Phrase("settings", settings))
    parts += testing
    if len(schema.classes) == 2:
        parts.append(Phrase("positiveClass", str(schema.classes[1])))
    if roles.weight:
        parts.append(Phrase("weightedBy", roles.weight))
    for reason in dict.fromkeys(schema.left_out.values()):
        names = [name for name, why in schema.left_out.items() if why == reason]
        parts.append(Phrase("leftOut", REASONS.get(reason, reason), _some(names)))
    accounted = {schema.label, *used, *schema.left_out, *roles.columns}
    if used and (dropped := [name for name in schema.format.columns if name not in accounted]):
        parts.append(Phrase("leftOutByChoice", _some(dropped)))
    if schema.other_labels == "left out":
        parts.append(Phrase("otherClassesLeftOut"))
    return Section(Phrase("aboutModel"), parts)


def how_rows_were_split(pipeline: Pipeline) -> list[Part]:
    roles = pipeline.schema.row_roles
    if roles.group:
        return [Phrase("splitByGroup", roles.group)]
    return [Phrase("splitByTime", roles.time)] if roles.time else []


def model_settings(pipeline: Pipeline) -> str:
    settings = KINDS[pipeline.kind].summary(pipeline.classifier.scorer)
    return ", ".join(f"{key} {value}" for key, value in settings.items())


def _some(names: Sequence[str]) -> Text:
    if len(names) <= COLUMNS_NAMED:
        return listing(names, COLUMNS_NAMED)
    return Phrase("andMore", listing(names[:COLUMNS_NAMED], COLUMNS_NAMED), len(names) - COLUMNS_NAMED)


def warning_sections(pipeline: Pipeline, warnings: Sequence[str]) -> list[Section]:
    """Every warning once. Those of columns that were left out are for `about` to give."""
    said = describe_left_out(pipeline.schema.left_out)
    texts = [text for text in dict.fromkeys(warnings) if text not in said]
    parts: list[Part] = [
        text.phrase if isinstance(text, Translatable) else Phrase("inEnglish", without_cells(text, pipeline))
        for text in texts
    ]
    if any(isinstance(part, Phrase) and "'…'" in str(part.values) for part in parts):
        parts.append(Note(Phrase("cellsHidden")))
    return [Section(Phrase("warnings"), texts, "text"), Section(Phrase("warnings"), parts, "page", "caution")]
