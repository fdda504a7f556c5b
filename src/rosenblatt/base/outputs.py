"""Refusing a bad output path before any work is done, and writing text to a file or standard output."""

import os
import shutil
import sys
from codecs import iterdecode
from collections.abc import Iterable
from contextlib import closing
from operator import attrgetter
from pathlib import Path

from rosenblatt.base.errors import InputError
from rosenblatt.base.files import PathLike, ScratchFile, replacing
from rosenblatt.base.report import option

SUFFIXES = {"gif": (".gif",), "plot": (".png", ".svg", ".pdf"), "html": (".html", ".htm")}
# A name that promises another format gives a file that will not open, perhaps in place of one that did.
DATA_FORMATS = {".csv", ".json", ".xlsx", ".xls", ".parquet", ".tsv", ".jsonl", ".gz", ".bz2", ".xz", ".zip"}
FORMATS = DATA_FORMATS.union(*SUFFIXES.values())


def check_format(out: PathLike | None, *written: str) -> None:
    """Refuse a name that promises another format than those that can be `written`, such as "json"."""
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
    # Some Windows drives give every file inode 0. Under any name, a file still has one size and age.
    size_and_age = attrgetter("st_size", "st_mtime_ns", "st_ctime_ns")
    return bool(size_and_age(one) == size_and_age(other))


def write_whole(parts: Iterable[str], path: PathLike | None, contents: str) -> None:
    """Write to a file or standard output once all the parts are made, so that an error leaves no half."""
    with closing(ScratchFile(contents)) as pending:
        for part in parts:
            pending.write(part.encode())
        pending.file.seek(0)
        if path is None:
            for text in iterdecode(iter(lambda: pending.file.read(1 << 20), b""), "utf-8"):
                write_now(text)
        else:
            with replacing(path) as scratch, scratch.open("wb") as file:
                shutil.copyfileobj(pending.file, file)


def write_now(text: str) -> None:
    """Write UTF-8 to standard output, and flush it."""
    sys.stdout.flush()
    if hasattr(sys.stdout, "buffer"):
        sys.stdout.buffer.write(text.encode())
    else:  # as in a notebook
        sys.stdout.write(text)
    sys.stdout.flush()
