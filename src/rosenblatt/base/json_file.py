"""What the files of all models share: JSON that names its format and version, written whole or not at all."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import msgspec

from rosenblatt.base.errors import InputError
from rosenblatt.base.files import PathLike, UpdateGuard, replacing

TABLE_FORMAT, TAGGER_FORMAT = "rosenblatt-model", "rosenblatt-tagger"


class _Heading(msgspec.Struct):
    """What every version of every file has."""

    format: Any = None
    version: Any = None


def write_json(
    contents: msgspec.Struct, path: PathLike, guard: UpdateGuard | None = None, spaced: bool = True
) -> None:
    # One key a line keeps the file readable without giving every weight a line of its own.
    indent = 0 if spaced else -1
    lines = (
        b'  "%s": %s' % (key.encode(), msgspec.json.format(msgspec.json.encode(value), indent=indent))
        for key, value in msgspec.structs.asdict(contents).items()
    )
    with replacing(path, guard) as scratch:
        scratch.write_bytes(b"{\n" + b",\n".join(lines) + b"\n}\n")


class JsonFile:
    """The text of a model file, with its format and version."""

    def __init__(self, path: PathLike) -> None:
        try:
            self.text = Path(path).read_text(encoding="utf-8-sig")
            heading = msgspec.json.decode(self.text, type=_Heading)
        except OSError as error:
            raise InputError(f"{path}: cannot be read: {error.strerror}.") from error
        except (ValueError, RecursionError) as error:
            raise InputError(
                f"{path}: this is not a rosenblatt model file, or it is cut short ({error})."
            ) from error
        if heading.format not in (TABLE_FORMAT, TAGGER_FORMAT):
            raise InputError(f"{path}: this is not a rosenblatt model file.")
        self.path, self.format, self.version = path, heading.format, heading.version

    @contextmanager
    def decoding(self, newest: int) -> Iterator[None]:
        """Refuse a version that is newer than `newest`, and report any ValueError as damage."""
        if isinstance(self.version, int) and self.version > newest:
            newer = f"its format, version {self.version}, is newer than our {newest}"
            raise InputError(f"{self.path}: {newer}. Upgrade rosenblatt.")
        try:
            if self.version not in range(1, newest + 1):
                raise ValueError("`version` is unknown")
            yield
        except ValueError as error:
            raise InputError(f"{self.path}: the model file is damaged: {error}.") from error
