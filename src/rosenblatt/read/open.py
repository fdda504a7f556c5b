"""Opening any table. The format is detected from the contents, never from the name."""

import os
import re
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from difflib import get_close_matches
from io import BytesIO
from itertools import chain
from typing import IO

from rosenblatt.base.text import listing, printable, quoted
from rosenblatt.read.cell_patterns import is_value
from rosenblatt.read.compression import unpacked_blocks
from rosenblatt.read.fork_guard import require_working_polars
from rosenblatt.read.formats.arff import is_arff, read_arff
from rosenblatt.read.formats.delimited import read_delimited
from rosenblatt.read.formats.fasttext import is_fasttext, read_fasttext
from rosenblatt.read.formats.frames import read_frame
from rosenblatt.read.formats.json_records import is_json, is_json_lines, read_json
from rosenblatt.read.formats.libsvm import is_libsvm, read_libsvm
from rosenblatt.read.formats.parquet import read_parquet
from rosenblatt.read.formats.unsupported import refuse_binary, refuse_corpus, refuse_text
from rosenblatt.read.layout import MAX_TITLE_ROWS
from rosenblatt.read.options import CellRules, Data, Dialect, ReadOptions
from rosenblatt.read.pipe import Pipe, PipedText, stdin_is_pipe
from rosenblatt.read.samples import SAMPLES, sample
from rosenblatt.read.source import Text, open_bytes, peek, size_of, with_plain_line_ends
from rosenblatt.read.table import Origin, Table

# A text format is detected from the start of the file. These sizes are in characters.
SNIFF_LENGTH = 4096
MAX_SNIFFED_LINE = 1 << 16
MAX_LEADING_COMMENTS = 16 << 20


def _read_workbook(file: IO[bytes], options: ReadOptions, origin: Origin) -> Table:
    from rosenblatt.read.formats.workbook import read_workbook  # Its libraries are slow to import.

    return read_workbook(file, options, origin)


# Binary formats are known by their first four bytes. Text that matches no format is read as delimited.
BINARY_FORMATS = {b"PAR1": read_parquet, b"PK\x03\x04": _read_workbook, b"\xd0\xcf\x11\xe0": _read_workbook}
TEXT_FORMATS = [
    (is_arff, read_arff),
    (is_json, read_json),
    (is_fasttext, read_fasttext),
    (is_libsvm, read_libsvm),
]


@contextmanager
def open_table(data: Data, options: ReadOptions | None = None, seed: int = 0) -> Iterator[Table]:
    """Open `data` as a table. It is a path, "-" for standard input, the name of a sample, or a frame."""
    require_working_polars()
    options = options or ReadOptions()
    path = os.fspath(data) if isinstance(data, str | os.PathLike) else None
    name = "the data" if path is None else _display_name(path)
    rules = options.trained.cell_rules if options.trained else CellRules()
    origin = Origin(name, dialect=Dialect(cell_rules=rules), decimal=options.decimal, dates=options.dates)
    with ExitStack() as cleanup:
        if path is None:
            yield read_frame(data, origin)
        elif path in SAMPLES and not os.path.isfile(path):
            table = read_frame(sample(path, seed), origin)
            table.form = "built-in sample"
            yield table
        elif path == "-" and options.live and stdin_is_pipe():
            table = _read_pipe(options, origin, cleanup)
            table.live = table.origin.unit == "line"
            yield table
        else:
            check_exists(path)
            file = open_bytes(path, origin, cleanup)
            table = _read_file(file, options, origin)
            table.size = table.size or size_of(file)
            yield table


def open_text(path: str, encoding: str | None, live: bool, cleanup: ExitStack) -> Text:
    """Open text that is no table. If `live`, a pipe gives its lines as they come."""
    check_exists(path)
    options, origin = ReadOptions.of({"encoding": encoding}), Origin(_display_name(path))
    piped = None
    if path == "-" and live and stdin_is_pipe():
        pipe = Pipe(origin)
        pipe.gather()
        ended, first = pipe.ended, pipe.lines()
        if not ended and not _is_binary(first, origin):
            text = PipedText(first, pipe, options, origin)
            text.following = True
            return text
        piped = chain([first], pipe.rest())
    file = open_bytes(path, origin, cleanup, piped)
    return Text(file, options, origin)


def paths_among(sources: Iterable[Data]) -> list[str]:
    """Those of the sources that are given by name: files, samples and standard input."""
    return [os.fspath(source) for source in sources if isinstance(source, str | os.PathLike)]


def title_of(sources: Iterable[Data]) -> str:
    """What to call the data in a picture."""
    return listing([os.path.basename(path) for path in paths_among(sources)])


def check_exists(path: str) -> None:
    if path != "-" and path not in SAMPLES and not os.path.exists(path):
        raise Origin(printable(path)).error(f"there is no such file. {_suggestion(path)}")


def _display_name(path: str) -> str:
    return "standard input" if path == "-" else printable(path)


def _read_file(file: IO[bytes], options: ReadOptions, origin: Origin) -> Table:
    first_bytes = peek(file, 512)
    refuse_binary(first_bytes, origin)
    if read_binary := BINARY_FORMATS.get(first_bytes[:4]):
        return read_binary(file, options, origin)
    return _read_text(Text(file, options, origin), options)


def _read_pipe(options: ReadOptions, origin: Origin, cleanup: ExitStack) -> Table:
    """Stream rows from a pipe as they arrive. If it has ended or cannot be streamed, read it as a file."""
    pipe, first = Pipe(origin), b""
    while True:
        pipe.gather()
        ended = pipe.ended
        first += pipe.lines()
        if ended or _is_binary(first, origin):
            break
        refuse_binary(first[:512], origin)
        text = PipedText(first, pipe, options, origin)
        start = _first_content_lines(text)
        if _spans_lines(start, options):
            break
        header_has_arrived = text.line >= (options.header_line or 0)
        if header_has_arrived and (text.line > MAX_TITLE_ROWS or not _may_be_titles(start, options)):
            text.rewind()
            table = _read_text(text, options)
            text.following = True
            return table
    return _read_file(open_bytes("-", origin, cleanup, chain([first], pipe.rest())), options, origin)


def _is_binary(first: bytes, origin: Origin) -> bool:
    """Whether the data cannot be split into lines at newline bytes. That includes UTF-16 text."""
    return first[:4] in BINARY_FORMATS or b"\0" in first or bool(unpacked_blocks(BytesIO(first), origin))


def _spans_lines(start: str, options: ReadOptions) -> bool:
    """Whether it is ARFF, or JSON that is not one object a line."""
    first = start.partition("\n")[0]
    opens_json = is_json(start, options) or first.strip() in ("[", "{", "[{")
    return is_arff(start, options) or (opens_json and not is_json_lines(first))


def _may_be_titles(start: str, options: ReadOptions) -> bool:
    """Whether the lines so far may all come before the table.

    Comments may, and so may single cells of words if the model needs several columns.
    """
    if not start or len(options.needed) < 2:
        return not start and not options.prose
    if is_json(start, options):
        return False
    aligned = options.delimiter is not None or (options.trained and options.trained.delimiter == " ")
    lines = start.splitlines()
    return not aligned and all(
        _is_lone_phrase(line) and not _has_models_columns(line, options) for line in lines
    )


def _has_models_columns(line: str, options: ReadOptions) -> bool:
    """Whether a phrase and empty cells can be a row of the model's, which is so unless it needs a number."""
    assert options.trained
    columns, cells = options.trained.columns, line.split(options.trained.delimiter or ",")
    return len(cells) > 1 and len(columns) - len(cells) in (0, 1) and columns[0] not in options.quantities


def _is_lone_phrase(line: str) -> bool:
    """Whether the line is a single cell of words, as a title is.

    A line that is mostly numbers is taken for a row, and so is one word followed by empty cells.
    """
    cell = line.rstrip(",;\t|")
    words = cell.split()
    if not re.fullmatch(r'"[^"]*"|[^,;\t|]*', cell) or 2 * sum(map(is_value, words)) > len(words):
        return False
    return cell == line or len(words) != 1 or not cell.isascii()


def _read_text(text: Text, options: ReadOptions) -> Table:
    if options.delimiter is not None:
        return read_delimited(text, options)
    start = _first_content_lines(text)
    read_text = next((read for fits, read in TEXT_FORMATS if fits(start, options)), read_delimited)
    if read_text in (read_libsvm, read_delimited):  # These two would accept almost any text.
        refuse_text(start, text.origin)
        text.rewind()
        refuse_corpus(with_plain_line_ends(text.read(4 * SNIFF_LENGTH)), text.origin)
    return read_text(text, options)


def _first_content_lines(text: Text) -> str:
    """The first lines that are neither blank nor comments."""
    start = ""
    for _ in range(MAX_LEADING_COMMENTS // SNIFF_LENGTH):
        chunk = text.read(SNIFF_LENGTH)
        lines = with_plain_line_ends(chunk).split("\n")
        kept = [line for line in lines if _is_content(line)]
        start += "".join(line[:MAX_SNIFFED_LINE] + "\n" for line in kept)
        if not chunk or len(start) >= SNIFF_LENGTH:
            break
    return start


def _is_content(line: str) -> bool:
    """A fastText line may start with a hashtag, and then it is no comment."""
    return bool(line.strip(" ")) and ("__label__" in line or not line.lstrip().startswith(("#", "%")))


def _suggestion(path: str) -> str:
    folder, name = os.path.split(path)
    folder = folder or "."
    can_list = os.access(folder, os.R_OK) and os.path.isdir(folder)
    nearby = os.listdir(folder) if can_list else []
    near = get_close_matches(name, [*nearby, *SAMPLES], n=1)
    return f"Did you mean {quoted(near)}?" if near else f"The built-in samples are {quoted(SAMPLES, 10)}."
