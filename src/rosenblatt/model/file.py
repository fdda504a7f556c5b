"""The model file: versioned JSON. Loading builds only the plain values declared here, and runs no code."""

from typing import Annotated, Any, cast

import msgspec

from rosenblatt.base.errors import InputError
from rosenblatt.base.files import PathLike, UpdateGuard
from rosenblatt.base.json_file import TABLE_FORMAT, JsonFile, write_json
from rosenblatt.base.linear import neuron_count
from rosenblatt.base.values import Notation
from rosenblatt.engine.calibration import Calibration
from rosenblatt.features.columns import AnyColumn, Text
from rosenblatt.features.encoder import Encoder
from rosenblatt.features.format_1 import Format1Notation
from rosenblatt.features.schema import Label, LabelRules, OtherLabels, RowRoles, Schema
from rosenblatt.model.kinds import KINDS
from rosenblatt.model.migration import EARLIER_CELL_RULES, implied_notations, implied_resume_state
from rosenblatt.model.pipeline import Classifier, Pipeline
from rosenblatt.model.resume import ResumeState
from rosenblatt.read.options import CellRules, Dialect

VERSION = 3
FIELDS_OF_ONE_KIND = {
    "unit": "number",
    "percent_limit": "number",
    "short_times": "time",
    "dotted_times": "date",
    "as_typed": "category",
    "not_missing": "category",
    "ngrams": "text",
    "one_i": "text",
}


class TrainingTable(msgspec.Struct):
    columns: list[str]
    named: bool
    left_out: dict[str, str]
    delimiter: str | None = None
    encoding: str | None = None
    header_lines: list[list[str]] = []
    cell_rules: CellRules = EARLIER_CELL_RULES

    def __post_init__(self) -> None:
        if self.delimiter is not None and (len(self.delimiter) != 1 or self.delimiter in '\r\n"'):
            raise ValueError("`delimiter` must be one character, and no quote or line break")
        try:
            "".encode(self.encoding or "utf-8")
        except LookupError:
            raise ValueError(f"the `encoding` {self.encoding!r} is unknown") from None


class ModelFile(msgspec.Struct, kw_only=True):
    """The keys of the file, in order. `docs/serving.md` says what each holds."""

    format: str = TABLE_FORMAT
    version: int = VERSION
    model: str
    label: str
    classes: list[Label]
    other_labels: OtherLabels = "unseen"
    label_rules: LabelRules = LabelRules()
    row_roles: RowRoles = RowRoles()
    training: dict[str, Any]
    table: TrainingTable
    schema: dict[str, dict[str, Any]] = {}  # the fields of each `Notation`
    columns: Annotated[list[AnyColumn], msgspec.Meta(min_length=1)]
    features: list[str]
    fires_at_zero: bool
    exact: bool
    calibration: Calibration | None = None
    threshold: Annotated[float, msgspec.Meta(ge=0, le=1)] | None = None
    importance: dict[str, float] | None = None
    learnt: msgspec.Raw  # Its type depends on the kind of model, so it is decoded later.
    running: ResumeState | None = None

    def __post_init__(self) -> None:
        if self.model not in KINDS:
            raise ValueError(f"`model` must be one of {', '.join(KINDS)}")
        if not len(set(self.classes)) == len(self.classes) > 1:
            raise ValueError("`classes` must be two or more different labels")
        if self.calibration and len(self.calibration.class_weights) != len(self.classes):
            raise ValueError("`calibration` must have a weight for each class")
        if self.threshold is not None and not (self.calibration and len(self.classes) == 2):
            raise ValueError("`threshold` needs two classes and a `calibration`")
        if self.running:
            self.running.check(len(self.classes), neuron_count(len(self.classes)), len(self.features))


def write_model(pipeline: Pipeline, path: PathLike, guard: UpdateGuard | None = None) -> None:
    schema, dialect, classifier = pipeline.schema, pipeline.schema.format, pipeline.classifier
    contents = ModelFile(
        model=pipeline.kind,
        label=schema.label,
        classes=schema.classes,
        other_labels=schema.other_labels,
        label_rules=schema.label_rules,
        row_roles=schema.row_roles,
        training=pipeline.training,
        table=TrainingTable(
            dialect.columns,
            dialect.named,
            schema.left_out,
            dialect.delimiter,
            dialect.encoding,
            dialect.header_lines,
            dialect.cell_rules,
        ),
        schema={name: vars(notation) for name, notation in schema.notations.items()},
        columns=cast("list[AnyColumn]", pipeline.encoder.columns),
        features=pipeline.encoder.features,
        fires_at_zero=classifier.fires_at_zero,
        exact=classifier.exact,
        calibration=classifier.calibration,
        threshold=classifier.threshold,
        importance=pipeline.importance,
        learnt=msgspec.Raw(msgspec.json.encode(KINDS[pipeline.kind].stored.of(classifier.scorer))),
        running=pipeline.resume,
    )
    write_json(contents, path, guard)


def read_model(file: JsonFile) -> Pipeline:
    if file.format != TABLE_FORMAT:
        raise InputError(f"{file.path}: this model tags sentences, not tables. Use it with `rosenblatt tag`.")
    with file.decoding(VERSION):
        return _pipeline(msgspec.json.decode(file.text, type=ModelFile))


def _pipeline(saved: ModelFile) -> Pipeline:
    """Raises ValueError if the parts of the file do not fit together."""
    kind, table, classes = KINDS[saved.model], saved.table, len(saved.classes)
    encoder = Encoder(saved.columns, kind.textbook)
    if encoder.features != saved.features:
        raise ValueError("`features` must be those of the columns")
    stored = msgspec.json.decode(saved.learnt, type=kind.stored)
    scorer = stored.scorer(neuron_count(classes), encoder.width)
    classifier = Classifier(
        scorer, classes, saved.fires_at_zero, saved.exact, saved.calibration, saved.threshold
    )
    format_ = Dialect(
        table.columns, table.named, table.delimiter, table.encoding, table.header_lines, table.cell_rules
    )
    schema = Schema(
        saved.label, saved.classes, format_, _notations(saved), table.left_out,
        saved.other_labels, saved.label_rules, saved.row_roles,
    )  # fmt: skip
    resume = (saved.running or implied_resume_state(classes, saved.training)) if kind.resumes else None
    return Pipeline(saved.model, schema, encoder, classifier, saved.training, saved.importance, resume)


def _notations(saved: ModelFile) -> dict[str, Notation]:
    kinds = {column.name: column.kind for column in saved.columns}
    is_libsvm = "libsvm" in kinds.values()
    if len(saved.columns) > 1 if is_libsvm else kinds.keys() - saved.table.columns:
        raise ValueError("`columns` must be those of the table")
    if saved.version == 1 or is_libsvm:
        notations = implied_notations(saved.columns, KINDS[saved.model].textbook)
    else:
        notations = {name: _notation(name, fields) for name, fields in saved.schema.items()}
    if kinds != {name: notation.kind for name, notation in notations.items()}:
        raise ValueError("`schema` must have the same columns and kinds as `columns`")
    for column in saved.columns:
        if isinstance(column, Text) and column.by_characters != notations[column.name].by_characters:
            raise ValueError(f"`schema` and `columns` must agree on `by_characters` for {column.name!r}")
    return notations


def _notation(name: str, fields: dict[str, Any]) -> Notation:
    """A column's notation, with the rules that its model was trained under."""
    try:
        notation = msgspec.convert(fields, Format1Notation if fields.get("format_1") else Notation)
        _check_notation(notation, fields)
    except ValueError as error:
        raise ValueError(f"in the `schema` of {name!r}, {error}") from error
    return notation


def _check_notation(notation: Notation, fields: dict[str, Any]) -> None:
    """Refuse values that have the right type, but that training could not have written."""
    if unknown := fields.keys() - vars(notation).keys() - {"format_1"}:
        raise ValueError(f"the key {min(unknown)!r} is unknown")
    if notation.mark not in (None, *notation.marks):
        raise ValueError(f"`mark` must be {' or '.join([*map(repr, notation.marks), 'null'])}")
    if not 1 <= notation.first_year <= 9999:
        raise ValueError("`first_year` must be from 1 to 9999")
    if notation.percent_limit is not None and not (notation.percent_limit > 0 and notation.unit in ("", "%")):
        raise ValueError("`percent_limit` must be above 0, and cannot go with another unit")
    for key, kind in FIELDS_OF_ONE_KIND.items():
        if notation.kind != kind and getattr(notation, key) != getattr(Notation, key):
            raise ValueError(f"`{key}` is only for a {kind}")
