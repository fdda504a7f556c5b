"""Opening any table. The format is told from the contents, never from the name."""

import os
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from difflib import get_close_matches
from typing import IO

from rosenblatt.base.text import listing, printable, quoted
from rosenblatt.read.delimited import read_delimited
from rosenblatt.read.forks import require_working_polars
from rosenblatt.read.frames import read_frame, read_parquet
from rosenblatt.read.jsonlines import is_json_lines, read_json_lines
from rosenblatt.read.libsvm import is_libsvm, read_libsvm
from rosenblatt.read.options import Data, ReadOptions
from rosenblatt.read.samples import SAMPLES, sample
from rosenblatt.read.source import Text, open_bytes, peek, size_of
from rosenblatt.read.table import Origin, Table


@contextmanager
def open_table(data: Data, options: ReadOptions | None = None, seed: int = 0) -> Iterator[Table]:
    """`data` is a path, "-" for standard input, the name of a sample, or a frame."""
    require_working_polars()
    options = options or ReadOptions()
    path = os.fspath(data) if isinstance(data, str | os.PathLike) else None
    name = "the data" if path is None else "standard input" if path == "-" else printable(path)
    origin = Origin(name, decimal=options.decimal, decimal_given=options.decimal is not None)
    origin.dates = options.dates
    with ExitStack() as cleanup:
        if path is None:
            yield read_frame(data, origin)
        elif path in SAMPLES and not os.path.isfile(path):
            table = read_frame(sample(path, seed), origin)
            table.form = "built-in sample"
            yield table
        else:
            check_exists(path)
            file = open_bytes(path, origin, cleanup)
            table = _read_file(file, options, origin)
            table.size = table.size or size_of(file)
            yield table


def paths_among(sources: Iterable[Data]) -> list[str]:
    """Those of the sources that are given by name: files, samples and standard input."""
    return [os.fspath(source) for source in sources if isinstance(source, str | os.PathLike)]


def title_of(sources: Iterable[Data]) -> str:
    """What to call the data in a picture."""
    return listing([os.path.basename(path) for path in paths_among(sources)])


def check_exists(path: str) -> None:
    if path != "-" and path not in SAMPLES and not os.path.exists(path):
        raise Origin(printable(path)).error(f"there is no such file. {_suggestion(path)}")


def _read_file(file: IO[bytes], options: ReadOptions, origin: Origin) -> Table:
    signature = peek(file, 4)
    if signature == b"PAR1":
        return read_parquet(file, origin)
    if signature == b"PK\x03\x04":
        from rosenblatt.read.workbook import read_workbook

        return read_workbook(file, options, origin)
    if signature == b"\xd0\xcf\x11\xe0":
        raise origin.error("this is an old or password-protected workbook. Save it as a plain .xlsx.")
    text = Text(file, options, origin)
    start = text.read(4096)
    if options.delimiter is None and is_json_lines(start):
        return read_json_lines(text, options)
    if options.delimiter is None and is_libsvm(start):
        return read_libsvm(text, options)
    return read_delimited(text, options)


def _suggestion(path: str) -> str:
    folder, name = os.path.split(path)
    nearby = (
        os.listdir(folder or ".")
        if os.access(folder or ".", os.R_OK) and os.path.isdir(folder or ".")
        else []
    )
    near = get_close_matches(name, [*nearby, *SAMPLES], n=1)
    return f"Did you mean {quoted(near)}?" if near else f"The built-in samples are {quoted(SAMPLES, 10)}."
