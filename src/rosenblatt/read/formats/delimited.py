"""CSV, TSV and aligned columns.

Polars parses each run of lines that is plainly regular. Any other run goes row by row through the `csv`
module, which can say on which line the trouble is.
"""

import io
import re
from collections import deque
from collections.abc import Collection, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from dataclasses import replace
from importlib.util import find_spec, module_from_spec
from itertools import islice
from types import ModuleType

import numpy as np
import polars as pl

from rosenblatt.base.arrays import Array
from rosenblatt.base.limits import LONGEST_LINE, MAX_COLUMNS
from rosenblatt.base.spellings import name_key
from rosenblatt.read.cell_patterns import LOST_AS_A_FLOAT, is_comment
from rosenblatt.read.layout import Row, find_layout
from rosenblatt.read.options import ReadOptions
from rosenblatt.read.rows import RowParser
from rosenblatt.read.sniff_delimiter import DELIMITERS, ONE_COLUMN, find_delimiter, split_at_gaps
from rosenblatt.read.source import Text, bytes_with_plain_line_ends, count_byte, with_plain_line_ends
from rosenblatt.read.table import MAX_BATCH_ROWS, Batch, Table, check_width, tidy, with_replaced

HEAD_ROWS, HEAD_CHARACTERS, MIN_HEAD_LINES = 200, 200_000, 8
BATCH_ROWS_AT_LEAST = 256
RUNS_AHEAD = 2


def _private_csv_module() -> ModuleType:
    """A second instance of `_csv`, the parser behind `csv`, which accepts long cells.

    `csv.field_size_limit` is shared by the whole process, so even a brief change would affect the user's
    other threads. Each instance of the module has its own limit.
    """
    spec = find_spec("_csv")
    assert spec is not None
    assert spec.loader is not None
    module = module_from_spec(spec)
    spec.loader.exec_module(module)
    module.field_size_limit(LONGEST_LINE)
    return module


_csv = _private_csv_module()


def read_delimited(text: Text, options: ReadOptions) -> Table:
    reader = _Reader(text, options)
    kind = "one column" if reader.delimiter == ONE_COLUMN else DELIMITERS.get(reader.delimiter, "CSV")
    form = f"{kind}, {text.encoding}"
    layout = reader.layout
    return Table(reader.origin, form, layout.names, reader.batches, reader.head, layout.named, free_form=True)


def _as_floats(cells: pl.Series) -> pl.Series:
    """The cells as floats, unless that would lose anything."""
    floats = cells.cast(pl.Float64, strict=False)
    lost = floats.null_count() > cells.null_count() or cells.str.contains(f"^{LOST_AS_A_FLOAT}").any()
    return cells if lost else floats


def _escapes_quotes(sample: str, delimiter: str) -> bool:
    r"""Whether a quote inside a quoted cell is written \", as R's `write.table` does, rather than doubled."""
    if '\\"' not in sample:
        return delimiter == " "
    edge = re.escape(delimiter) + "\r\n"

    def stray_quotes(inner: str) -> int:
        return re.sub(f'(?<![^{edge}])"(?:{inner}|[^"])*+"(?![^{edge}])', "", sample).count('"')

    return stray_quotes(r'\\"') < stray_quotes('""')


class _Reader:
    """Sniffs the start of the file when it is made, and then parses every line by what it found."""

    def __init__(self, text: Text, options: ReadOptions) -> None:
        self.text, self.origin, self.width = text, text.origin, 0
        self.batch_bytes = options.sizes.batch_bytes
        text.rewind()
        sample = text.read(HEAD_CHARACTERS)
        least = MIN_HEAD_LINES + (options.header_line or 0)
        while text.line < least and len(sample) < LONGEST_LINE and (more := text.read()):
            sample += more
        self.delimiter = find_delimiter(with_plain_line_ends(sample), options, self.origin)
        self.escape = _escapes_quotes(sample, self.delimiter)
        lines = io.StringIO(sample, newline="").readlines()
        comments = next((index for index, line in enumerate(lines) if not is_comment(line)), 0)
        above = options.header_line - 1 if options.header_line else comments
        widths = [len(self._split(line)) for line in lines[above : above + HEAD_ROWS] if line.strip()]
        self.width = int(np.median(widths or [0]))
        check_width(self.width, self.origin)
        # With no header there is no sign that bare texts are CSV, so a quote cannot join their lines.
        names = {name_key(name) for name in options.known_names}
        self.bare = self.delimiter == ONE_COLUMN and name_key("".join(lines[:1]).strip('"\r\n')) not in names
        self.head_rows = list(islice(self._rows(sample, 1), above + HEAD_ROWS))
        self.layout = find_layout(self.head_rows, options, self.origin, self.delimiter)
        self.origin = self.origin.sniffed(
            delimiter=None if self.delimiter == ONE_COLUMN else self.delimiter,
            header_lines=self.layout.header_lines,
            decimal_point=self.delimiter == ",",
        )
        self.width = self.layout.margin + len(self.layout.names) + self.layout.spare
        line = max(map(len, lines[: above + HEAD_ROWS]))
        usual = min(self.batch_bytes, MAX_BATCH_ROWS * line)
        self.run_length = max(usual, min(8 * self.batch_bytes, BATCH_ROWS_AT_LEAST * line))

    def head(self) -> list[list[str]]:
        return RowParser(self.layout, self.origin).cells(self.head_rows)

    def batches(self, numeric: Collection[str]) -> Iterator[Batch]:
        self.text.rewind()
        while self.text.line + 1 < self.layout.first_line:
            line = self.text.line
            if not self.text.read() or self.text.line == line:
                return
        whole, parser = self._whole_numbers(numeric), RowParser(self.layout, self.origin)
        # Polars parses a few runs on other threads while this one reads on.
        waiting: deque[tuple[bytes, int, Future[Batch | None]]] = deque()
        with ThreadPoolExecutor(RUNS_AHEAD) as pool:
            while True:
                first = self.text.line + 1
                if run := self.text.read_utf8(self.run_length):
                    waiting.append((run, first, pool.submit(self._parse_regular, run, first, numeric, whole)))
                # A quoted cell may go on past its run, so nothing further is read until that is settled.
                ahead = RUNS_AHEAD if run and b'"' not in run and self.run_length <= self.batch_bytes else 0
                if self.text.is_paused():
                    ahead = 0
                while len(waiting) > ahead:
                    yield self._finish(parser, *waiting.popleft())
                if not run:
                    return

    def _finish(self, parser: RowParser, run: bytes, first: int, parsing: Future[Batch | None]) -> Batch:
        regular = parsing.result()
        if regular is None:
            return parser.batch(self._rows(run.decode(), first))
        return parser.regular(regular)

    def _whole_numbers(self, numeric: Collection[str]) -> set[str]:
        """Those of these columns whose first rows show no fraction, which may yet turn out to be codes."""
        columns = zip(self.layout.names, self.layout.columns, strict=True)
        return {name for name, column in columns if name in numeric and "." not in "".join(column.cells)}

    def _parse_regular(
        self, run: bytes, first: int, numeric: Collection[str], whole: set[str]
    ) -> Batch | None:
        """The batch, if every line is one whole row."""
        if self.delimiter == " " or self.width < 2 or self.width != len(self.layout.names):
            return None
        data = bytes_with_plain_line_ends(run)
        if self.escape and b"\\" in data:
            return None
        if data.endswith(b"\n\n") and not self.layout.for_model:
            data = data.rstrip(b"\n")
        codes = np.frombuffer(data, np.uint8)[: len(data) - data.endswith(b"\n")]
        mark = f"\\x{ord(self.delimiter):02x}"
        if quoted := b'"' in data:
            bare = pl.Series(data.decode().removesuffix("\n").split("\n")).str.replace_all(
                f'(^|{mark})"([^"]|"")*"', "${1}\0"
            )
            bare = bare.str.replace_all(f"\0({mark}|$)", "${1}")
            if bare.str.contains('["\0]').any() or (bare.str.count_matches(mark) != self.width - 1).any():
                return None
            rows = len(bare)
        else:
            rows = count_byte(data, "\n") + (not data.endswith(b"\n"))
            if count_byte(data, self.delimiter) != rows * (self.width - 1):
                return None
        # Whole numbers are parsed as text and checked. Where they are many, one search of the run is quicker.
        code = f'(^|[{mark}\n" ]){LOST_AS_A_FLOAT}'
        if 2 * len(whole) > self.width and not pl.Series([data]).cast(pl.String).str.contains(code)[0]:
            whole = set()
        floats = set(numeric) - whole
        for parsed in (floats, ()) if floats else ((),):
            schema = {name: pl.Float64 if name in parsed else pl.String for name in self.layout.names}
            try:
                cells = pl.read_csv(data, has_header=False, separator=self.delimiter, schema=schema)
            except (pl.exceptions.PolarsError, OSError):  # Text that starts with x^ passes for zlib.
                continue
            # The delimiters add up, so a long row implies a short one, which Polars pads with nulls.
            if len(cells) == rows and (
                quoted or not cells.to_series(-1).has_nulls() or self._rows_are_even(codes)
            ):
                batch = tidy(cells.rechunk(), np.arange(first, first + rows), self.origin)
                exact = [_as_floats(batch.cells[name]) for name in whole]
                return replace(batch, cells=with_replaced(batch.cells, exact)) if exact else batch
        return None

    def _rows_are_even(self, codes: Array) -> bool:
        ends = np.append(np.flatnonzero(codes == ord("\n")), len(codes))
        delimiters_so_far = np.searchsorted(np.flatnonzero(codes == ord(self.delimiter)), ends)
        return bool((np.diff(delimiters_so_far, prepend=0) == self.width - 1).all())

    def _split(self, line: str) -> list[str]:
        """A line's cells, with quotes taken as ordinary characters."""
        if self.delimiter != " ":
            return line.rstrip("\r\n").split(self.delimiter, MAX_COLUMNS)
        by_wide_gaps = split_at_gaps(line)
        return (
            by_wide_gaps
            if len(by_wide_gaps) == self.width or (not self.width and by_wide_gaps[1:])
            else line.split(maxsplit=MAX_COLUMNS)
        )

    def _rows(self, run: str, first: int) -> Iterator[Row]:
        lines, index = io.StringIO(run, newline="").readlines(), 0
        while index < len(lines):
            cells, length = (
                self._quoted(lines, index, first) if '"' in lines[index] else (self._split(lines[index]), 1)
            )
            yield first + index, cells
            index += length

    def _quoted(self, lines: list[str], start: int, first: int) -> tuple[list[str], int]:
        """The row that starts on this line, and how many lines it takes."""

        def following(padded: bool) -> Iterator[str]:
            for index in range(start, start + 1_000_000):
                if index == len(lines):  # A quoted cell may run on past the end of the batch.
                    if (may_be_stray and self.text.is_paused()) or not (more := self.text.read_on()):
                        return
                    lines.append(more)
                line = lines[index].strip() if self.delimiter == " " else lines[index]
                line = line.replace('\\"', '""') if self.escape else line
                yield re.sub(f'" +(?={re.escape(self.delimiter)}|\r?$)', '"', line) if padded else line

        as_typed = self._split(lines[start])
        may_be_stray = (self.delimiter == "\t" or self.bare) and len(as_typed) == self.width
        for padded in (False, True):  # Spaces after a closing quote are not strictly CSV.
            reader = _csv.reader(
                following(padded), delimiter=self.delimiter, skipinitialspace=True, strict=True
            )
            with suppress(_csv.Error):
                cells = next(reader)
                break
        else:
            if len(as_typed) > self.width > 1 or (len(as_typed) < self.width and first + start > 1):
                raise self.origin.error("a quoted cell is not closed properly.", first + start)
            return as_typed, 1
        # In tab-separated or bare text, two stray quotes must not swallow the whole rows between them.
        taken = lines[start : start + reader.line_num]
        if may_be_stray and taken[1:] and all(len(self._split(line)) == self.width for line in taken):
            return as_typed, 1
        return cells, reader.line_num
