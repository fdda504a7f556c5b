"""The model file: versioned JSON. Loading builds only the plain values declared here, and runs no code."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any

import msgspec

from rosenblatt.base.errors import InputError
from rosenblatt.base.files import PathLike, replacing
from rosenblatt.base.linear import neuron_count
from rosenblatt.engine.calibration import Calibration
from rosenblatt.features.columns import Column, Indexed
from rosenblatt.features.schema import Label, OtherLabels
from rosenblatt.features.values import Notation
from rosenblatt.model.kinds import KINDS
from rosenblatt.model.migration import format_1_notation
from rosenblatt.model.running import Running

FORMAT, VERSION = "rosenblatt-model", 2


class TrainingTable(msgspec.Struct):
    columns: list[str]
    named: bool
    left_out: dict[str, str]
    delimiter: str | None = None
    encoding: str | None = None


class ModelFile(msgspec.Struct, kw_only=True):
    """The keys of the file, in order. `docs/models.md` says what each holds."""

    format: str = FORMAT
    version: int = VERSION
    model: str
    label: str
    classes: list[Label]
    other_labels: OtherLabels = "unseen"
    training: dict[str, Any]
    table: TrainingTable
    schema: dict[str, Notation] = {}
    columns: Annotated[list[Column], msgspec.Meta(min_length=1)]
    features: list[str]
    fires_at_zero: bool
    exact: bool
    calibration: Calibration | None = None
    importance: dict[str, float] | None = None
    learnt: msgspec.Raw  # of the type that the model's kind stores
    running: Running | None = None

    def __post_init__(self) -> None:
        if self.model not in KINDS:
            raise ValueError(f"`model` must be one of {', '.join(KINDS)}")
        if not len(set(self.classes)) == len(self.classes) > 1:
            raise ValueError("`classes` must be two or more different labels")
        if self.calibration and len(self.calibration.class_weights) != len(self.classes):
            raise ValueError("`calibration` must have a weight for each class")
        if self.running:
            self.running.check(len(self.classes), neuron_count(len(self.classes)), len(self.features))
        libsvm = any(isinstance(column, Indexed) for column in self.columns)
        if self.columns[1:] if libsvm else {column.name for column in self.columns} - set(self.table.columns):
            raise ValueError("`columns` must be those of the table")
        if self.version == 1 and not libsvm:  # it had no schema, and read each kind of column in one way
            textbook = KINDS[self.model].textbook
            self.schema = {
                column.name: replace(
                    format_1_notation(column.kind, textbook),
                    by_characters=getattr(column, "by_characters", False),
                )
                for column in self.columns
            }
        kinds = {column.name: column.kind for column in self.columns if not libsvm}
        if kinds != {name: notation.kind for name, notation in self.schema.items()}:
            raise ValueError("`schema` must have the same columns and kinds as `columns`")


class _Heading(msgspec.Struct):
    """What every version of the file has."""

    format: Any = None
    version: Any = None


def write(contents: ModelFile, path: PathLike) -> None:
    # One key a line keeps the file readable without giving every weight a line of its own.
    lines = (
        b'  "%s": %s' % (key.encode(), msgspec.json.format(msgspec.json.encode(value), indent=0))
        for key, value in msgspec.structs.asdict(contents).items()
    )
    with replacing(path) as scratch:
        scratch.write_bytes(b"{\n" + b",\n".join(lines) + b"\n}\n")


@contextmanager
def reading(path: PathLike) -> Iterator[ModelFile]:
    """The contents of a model file. A ValueError in the block means that the file is damaged."""
    try:
        data = Path(path).read_text(encoding="utf-8-sig")
        heading = msgspec.json.decode(data, type=_Heading)
    except OSError as error:
        raise InputError(f"{path}: cannot be read: {error.strerror}.") from error
    except (ValueError, RecursionError) as error:
        raise InputError(
            f"{path}: this is not a rosenblatt model file, or it is cut short ({error})."
        ) from error
    if heading.format != FORMAT:
        raise InputError(f"{path}: this is not a rosenblatt model file.")
    if isinstance(heading.version, int) and heading.version > VERSION:
        newer = f"its format, version {heading.version}, is newer than our {VERSION}"
        raise InputError(f"{path}: {newer}. Upgrade rosenblatt.")
    try:
        if heading.version not in (1, VERSION):
            raise ValueError("`version` is unknown")
        yield msgspec.json.decode(data, type=ModelFile)
    except ValueError as error:
        raise InputError(f"{path}: the model file is damaged: {error}.") from error
