"""Writing files so that each appears whole or not at all, and so that a failure names the file."""

import os
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryFile, gettempdir
from typing import IO

from rosenblatt.base.errors import InputError
from rosenblatt.base.report import note

PathLike = str | os.PathLike[str]


@contextmanager
def replacing(path: PathLike) -> Iterator[Path]:
    """Yield a scratch path with the same suffix, which takes the place of `path` if the block succeeds."""
    path = Path(path)
    try:
        if is_pipe(path):
            yield path
        else:
            with _scratch_beside(path.resolve(), path.suffix) as scratch:
                yield scratch
    except BrokenPipeError:
        raise
    except OSError as error:
        raise unwritable(path, error) from error
    note(f"Wrote {path}")


def is_pipe(path: PathLike) -> bool:
    """Whether it can be read or written only once. Devices count as pipes."""
    return path == "-" or (os.path.exists(path) and not os.path.isfile(path) and not os.path.isdir(path))


@contextmanager
def _scratch_beside(target: Path, suffix: str) -> Iterator[Path]:
    scratch = target.with_name(f".{secrets.token_hex(6)}.part{suffix}")
    try:
        scratch.touch(exist_ok=False)
        if target.exists():
            shutil.copymode(target, scratch)
        yield scratch
        with scratch.open("rb+") as written:
            os.fsync(written.fileno())
        scratch.replace(target)
    finally:
        if scratch.exists():  # on a read-only disk, even removing a missing file is an error
            scratch.unlink()


def unwritable(name: PathLike, error: OSError) -> InputError:
    return InputError(f"{name}: cannot be written: {error.strerror or error}.")


class ScratchFile:
    """A temporary file. It has no name, so no exit can leave it behind, and errors say what it holds."""

    def __init__(self, contents: str) -> None:
        self._contents, self._folder = contents, gettempdir()
        with self._naming_errors():
            self.file: IO[bytes] = TemporaryFile()  # noqa: SIM115

    def write(self, data: bytes) -> None:
        with self._naming_errors():
            self.file.write(data)
            self.file.flush()

    def close(self) -> None:
        with suppress(OSError):  # a write that failed is tried again on closing
            self.file.close()

    @contextmanager
    def _naming_errors(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise InputError(
                f"A scratch file in {self._folder} cannot be written: {error.strerror or error}. "
                f"It is for {self._contents}. Make room there, or set TMPDIR to another folder."
            ) from error
