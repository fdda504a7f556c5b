"""Writing files safely: paths are checked first, writes are atomic, and errors name the file."""

import hashlib
import os
import secrets
import shutil
import sys
from codecs import iterdecode
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager, suppress
from io import FileIO
from operator import attrgetter
from pathlib import Path
from tempfile import TemporaryFile, gettempdir
from typing import IO, TextIO

from rosenblatt.base.errors import InputError
from rosenblatt.base.reporter import note, option
from rosenblatt.base.text import terminal_safe

PathLike = str | os.PathLike[str]

SUFFIXES = {"gif": (".gif",), "plot": (".png", ".svg", ".pdf"), "html": (".html", ".htm")}
# A file with another format's suffix would not open, and might overwrite one that did.
DATA_FORMATS = {".csv", ".json", ".xlsx", ".xls", ".parquet", ".tsv", ".jsonl", ".gz", ".bz2", ".xz", ".zip"}
FORMATS = DATA_FORMATS.union(*SUFFIXES.values())


def check_format(out: PathLike | None, *written: str) -> None:
    """Refuse a suffix of a known format that is not among those `written`, such as "json"."""
    if out and Path(out).suffix.lower() in FORMATS - {f".{name}" for name in written}:
        formats, suffixes = " or ".join(map(str.upper, written)), " or .".join(written)
        raise InputError(f"{option('out', str(out))}: this writes {formats}, so end the name in .{suffixes}.")


def check_outputs(inputs: Iterable[PathLike], **outputs: PathLike | None) -> None:
    """Refuse an output that is unwritable, has the wrong suffix, or is an input or another output."""
    taken: dict[Path, str] = {}
    # Standard input is descriptor 0.
    sources = list(filter(os.path.exists, [0 if source == "-" else source for source in inputs]))
    for name, given in outputs.items():
        if given is None:
            continue
        if not isinstance(given, str | os.PathLike):
            raise InputError(f"{option(name)} must be a path, not {given!r}.")
        path, cause = Path(given), None
        if name in SUFFIXES and path.suffix.lower() not in SUFFIXES[name]:
            cause = f"the name must end in {' or '.join(SUFFIXES[name])}"
        elif path.is_dir() or not path.parent.is_dir():
            cause = "it is a folder" if path.is_dir() else f"there is no folder {path.parent}"
        elif not os.access(path if path.exists() else path.parent, os.W_OK):
            cause = "there is no permission to write it"
        elif path.is_file() and any(_same_file(os.stat(source), path.stat()) for source in sources):
            cause = "this is an input file, and writing would destroy it"
        elif taken.setdefault(path.resolve(), name) != name:
            cause = f"{option(taken[path.resolve()])} writes to the same file"
        if cause:
            raise InputError(f"{option(name, str(path))}: {cause}.")


def _same_file(one: os.stat_result, other: os.stat_result) -> bool:
    if one.st_ino and other.st_ino:
        return os.path.samestat(one, other)
    # Some Windows drives give every file inode 0. There, compare the size and the timestamps.
    size_and_age = attrgetter("st_size", "st_mtime_ns", "st_ctime_ns")
    return bool(size_and_age(one) == size_and_age(other))


class UpdateGuard:
    """Prevents a lost update: the file is replaced only if it is still as it was when the guard was made.

    The check and the rename happen under a lock file, as in Git, since creating one is atomic on every
    system. Nobody waits for the lock: whoever holds it is about to change the file.
    """

    def __init__(self, path: PathLike, advice: str) -> None:
        self._name, self._advice, self._expected = path, advice, [_digest(path)]

    def replace(self, scratch: Path, target: Path) -> None:
        """Move `scratch` to `target`, or else keep it under another name and raise an error."""
        try:
            cause = self._replace_if_unchanged(scratch, target)
        except OSError as error:  # Windows cannot replace a file while another run reads it.
            cause = f"it cannot be replaced ({error.strerror or error})"
        if cause:
            kept = scratch.rename(target.with_stem(f"{target.stem}.conflict-{secrets.token_hex(4)}"))
            outcome = f"It is left as it is, and this run's result is in {kept}."
            raise InputError(f"{self._name}: {cause}. {outcome} {self._advice}")

    def _replace_if_unchanged(self, scratch: Path, target: Path) -> str | None:
        """Return None if it was replaced, and otherwise the reason."""
        lock, ours = target.with_name(f"{target.name}.lock"), _digest(scratch)
        try:
            lock.touch(exist_ok=False)
        except FileExistsError:
            return f"another run is saving it (if none is, delete {lock})"
        try:
            if target.exists() and _digest(target) not in self._expected:
                return "something else changed it during this run"
            self._expected.append(ours)  # A second try after Ctrl-C may find our own file there.
            scratch.replace(target)
            return None
        finally:
            with suppress(OSError):
                lock.unlink()


def update_guard(out: PathLike | None) -> UpdateGuard | None:
    """Two runs may update one model at once. The later must not save over what the earlier has learnt."""
    if not (out and os.path.isfile(out) and os.access(out, os.R_OK)):
        return None
    return UpdateGuard(
        out, f"For one model with the work of both, run again with {option('start', str(out))}."
    )


def _digest(path: PathLike) -> bytes:
    """A hash of the contents. Timestamps can be two seconds coarse, and a new file can reuse an inode."""
    with open(path, "rb") as file:
        return hashlib.file_digest(file, "sha256").digest()


@contextmanager
def replacing(path: PathLike, guard: UpdateGuard | None = None) -> Iterator[Path]:
    """Write atomically: yield a temporary path, which replaces `path` if the block succeeds."""
    path = Path(path)
    try:
        if is_pipe(path):
            yield path
        else:
            with _scratch_beside(path.resolve(), path.suffix, guard) as scratch:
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
def _scratch_beside(target: Path, suffix: str, guard: UpdateGuard | None) -> Iterator[Path]:
    # The suffix is kept, because some libraries choose the format by it.
    scratch = target.with_name(f".{secrets.token_hex(6)}.part{suffix}")
    try:
        scratch.touch(exist_ok=False)
        if target.exists():
            shutil.copymode(target, scratch)
        yield scratch
        with scratch.open("rb+") as written:
            os.fsync(written.fileno())
        if guard:
            guard.replace(scratch, target)
        else:
            scratch.replace(target)
    finally:
        if scratch.exists():  # On a read-only disk, even removing a missing file is an error.
            scratch.unlink()


def unwritable(name: PathLike, error: OSError) -> InputError:
    return InputError(f"{name}: cannot be written: {error.strerror or error}.")


class ScratchFile:
    """An anonymous temporary file, which even a crash cannot leave behind. Errors name its `contents`."""

    def __init__(self, contents: str) -> None:
        self._contents, self._folder = contents, gettempdir()
        with self._naming_errors():
            self.file: IO[bytes] = TemporaryFile()  # noqa: SIM115

    def write(self, data: bytes) -> None:
        with self._naming_errors():
            self.file.write(data)
            self.file.flush()

    def close(self) -> None:
        with suppress(OSError):  # Closing retries a write that failed.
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


def write_whole(parts: Iterable[str], path: PathLike | None, contents: str) -> None:
    """Write to a file or standard output only once every part is ready, so an error writes nothing."""
    with closing(ScratchFile(contents)) as pending:
        for part in parts:
            pending.write(part.encode())
        pending.file.seek(0)
        blocks = iterdecode(iter(lambda: pending.file.read(1 << 20), b""), "utf-8")
        if path is None:
            for text in blocks:
                write_now(text)
        else:
            with replacing(path) as scratch, scratch.open("wb") as file:
                if file.isatty():
                    file.writelines(terminal_safe(text).encode() for text in blocks)
                else:
                    shutil.copyfileobj(pending.file, file)


def write_now(text: str) -> None:
    """Write UTF-8 to standard output, and flush it. On a terminal, control characters are escaped."""
    sys.stdout.flush()
    with buffered(sys.stdout) as output:
        if output.isatty():
            text = terminal_safe(text)
        if hasattr(output, "buffer"):
            output.buffer.write(text.encode())
        else:  # A notebook's output takes only text.
            output.write(text)
        output.flush()


@contextmanager
def buffered(stream: TextIO) -> Iterator[TextIO]:
    """The stream itself or, if it has no buffer, a line-buffered stream to the same place.

    Under PYTHONUNBUFFERED, Python drops whatever a short write leaves over. A buffer goes on to write
    the rest, and so meets the error.
    """
    if isinstance(getattr(stream, "buffer", None), FileIO):
        with open(stream.fileno(), "w", 1, stream.encoding, stream.errors, closefd=False) as lines:
            yield lines
    else:
        yield stream
