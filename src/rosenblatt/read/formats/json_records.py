"""JSON objects as rows, whose keys are the columns: one object a line (JSON Lines), or an array of them."""

import json
import re
from bisect import bisect
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import islice
from typing import Any, NamedTuple

from rosenblatt.base.limits import LONGEST_LINE, MOSTLY_EMPTY, mostly_empty
from rosenblatt.base.spellings import name_key
from rosenblatt.base.text import quoted
from rosenblatt.read.formats.frames import batch_length
from rosenblatt.read.options import ReadOptions
from rosenblatt.read.source import Text, blank_lines, chunks, nonblank_lines, numbered_lines
from rosenblatt.read.table import Batch, Origin, Table, check_width, column_names, from_rows

Record = dict[str, Any]
OTHER_SHAPE = 'this shape of JSON is not read. Give one object for each row, as in [{"x": 1}, {"x": 2}].'
_OBJECT = re.compile(r'[\s\[]*\{\s*"')
_PRETTY_OBJECT = re.compile(r'^[ \t\[]*\{\n\s*"[^"\n]+" ?:', re.MULTILINE)
_SPACE = re.compile(r"\s*")
PARTS_KEPT = 4  # each of about a batch


class Parsed(NamedTuple):
    """A part of the file: its records, each with its number, and the numbers of its blank lines."""

    records: list[tuple[int, Record]]
    blank: list[int]


def is_json(start: str, options: ReadOptions) -> bool:
    """Whether it holds JSON objects. Those below a title count too, so they are not misread as CSV."""
    if _OBJECT.match(start) or _PRETTY_OBJECT.search(start):
        return True
    lines = start.splitlines()
    objects = sum(bool(_OBJECT.match(line)) for line in lines)
    return bool(lines) and 2 * objects >= len(lines)


def is_json_lines(first_line: str) -> bool:
    first = first_line.strip()
    return first.endswith("}") if first.startswith("{") else not first.startswith("[")


def read_json(text: Text, options: ReadOptions) -> Table:
    by_line = is_json_lines(next(numbered_lines(text, options))[1])
    origin = text.origin = text.origin.sniffed("line" if by_line else "row", decimal_point=True)
    parse = partial(_parsed_lines if by_line else _parsed_objects, text, options)
    # The keys must be known before the first batch. A file that is small enough is still parsed only once.
    kept: list[Parsed] | None = [] if options.kept and not origin.is_paused else None

    def every_record() -> Iterator[Record]:
        nonlocal kept
        for parsed in parse():
            kept = None if kept is None or len(kept) >= PARTS_KEPT else [*kept, parsed]
            yield from (record for _, record in parsed.records)

    keys = _keys(every_record(), options, origin)
    # JSON leaves out the keys that have no value, so a few rows may lack one that the model reads.
    present = set(map(name_key, keys))
    absent = [name for name in options.needed if name_key(name) not in present]
    if len(absent) < len(options.needed):
        keys = absent + keys
        if absent and not origin.is_paused:
            origin.notes.append(f"No row has the key {quoted(absent)}, so it is read as empty.")
    names, known = column_names([_cell(key) or "" for key in keys], origin), set(keys)

    def batch(records: Iterable[tuple[int, Record]], blank: Sequence[int] = ()) -> Batch:
        rows: dict[int, list[str | None]] = {}
        for number, record in records:
            if origin.is_paused and not record.keys() <= known:
                record = _with_known_keys(record, keys, options, origin, number)
            rows[number] = [_cell(record.get(key)) for key in keys]
        found = from_rows(list(rows.values()), list(rows), names, origin)
        return replace(found, skipped=blank)

    def batches(numeric: Collection[str]) -> Iterator[Batch]:
        length = batch_length(len(keys))
        # Each part is yielded before the next is read, because reading from a pipe may block.
        for records, blank in parse() if kept is None else kept:
            for start in range(0, max(1, len(records)), length):
                rest = records[start + length : start + length + 1]
                due = bisect(blank, rest[0][0]) if rest else len(blank)
                yield batch(records[start : start + length], blank[:due])
                blank = blank[due:]

    return Table(origin, f"{'JSON Lines' if by_line else 'JSON'}, {text.encoding}", names, batches)


def _with_known_keys(
    record: Record, keys: list[str], options: ReadOptions, origin: Origin, line: int
) -> Record:
    """Match a record's keys to a pipe's columns, which its first lines fixed, in any spelling."""
    spellings = {name_key(key): key for key in keys}
    if options.every_column and (new := [key for key in record if name_key(key) not in spellings]):
        cause = f"the key {quoted(new)} is new, and the header is already written. Give it on the first line."
        raise origin.error(cause, line)
    return {spellings.get(name_key(key), key): value for key, value in record.items()} | record


def _keys(records: Iterator[Record], options: ReadOptions, origin: Origin) -> list[str]:
    """Every key in the file. The key that ends most rows comes last, since that is the label by default."""
    keys: Record = {}
    last_keys: Counter[str] = Counter()
    rows = values = 0
    for record in records:
        last_key = next(reversed(record), "")
        last_keys[last_key] += 1 if record else 0
        keys.update(record)
        rows, values = rows + 1, values + len(record)
        check_width(len(keys), origin)
    if mostly_empty(rows * len(keys), values):
        raise origin.error(f"its {rows:,} rows have {len(keys):,} different keys. {MOSTLY_EMPTY}")
    scalar_keys = {name_key(key) for key, value in keys.items() if not isinstance(value, dict | list)}
    wraps_a_table = (
        rows == 1
        and len(scalar_keys) < len(keys)
        and scalar_keys.isdisjoint(map(name_key, options.known_names))
    )
    if wraps_a_table or not keys:
        raise origin.error(OTHER_SHAPE)
    last = last_keys.most_common(1)[0][0]
    return [*(key for key in keys if key != last), last]


def _parsed_lines(text: Text, options: ReadOptions) -> Iterator[Parsed]:
    for first, chunk in chunks(text, options):
        yield Parsed(list(_records_in_chunk(chunk, first, text.origin)), blank_lines(chunk, first))


def _parsed_objects(text: Text, options: ReadOptions) -> Iterator[Parsed]:
    objects = _objects(text, options)
    for first in objects:
        yield Parsed([first, *islice(objects, batch_length(len(first[1]) or 1) - 1)], [])


def _records_in_chunk(chunk: str, first: int, origin: Origin) -> Iterator[tuple[int, Record]]:
    for number, line in nonblank_lines(chunk, first):
        try:
            record = _DECODER.decode(line)
        except (ValueError, RecursionError) as error:
            raise origin.error(f"this is not JSON Lines, one object a line ({error}).", number) from None
        if not isinstance(record, dict):
            raise origin.error("JSON Lines has one object, in braces, on each line.", number)
        yield number, record


def _objects(text: Text, options: ReadOptions) -> Iterator[tuple[int, Record]]:
    """The objects of an array, or objects that simply follow one another, however the lines are broken."""
    scanner, row = _Scanner(text, options), 0
    in_array = scanner.take("[")
    while scanner.peek() == "{":
        row += 1
        yield row, scanner.record(row)
        if in_array and not scanner.take(","):
            break
    if in_array and not scanner.take("]"):
        if not row or scanner.peek() not in ("", "{"):
            raise text.origin.error(OTHER_SHAPE, row + 1)
        raise text.origin.error("the JSON array is cut short here, or lacks a comma.", row)
    if scanner.peek():
        raise text.origin.error(OTHER_SHAPE, row + 1)


class _Scanner:
    """A cursor over JSON text that keeps only a chunk or two in memory."""

    def __init__(self, text: Text, options: ReadOptions) -> None:
        self.origin, self.chunks, self.buffer, self.position = text.origin, chunks(text, options), "", 0

    def peek(self) -> str:
        """The next character that is not a space; empty at the end."""
        while True:
            if space := _SPACE.match(self.buffer, self.position):
                self.position = space.end()
            if self.position < len(self.buffer) or not self._read_more():
                return self.buffer[self.position : self.position + 1]

    def take(self, character: str) -> bool:
        """Consume the character if it comes next, and return whether it did."""
        found = self.peek() == character
        if found:
            self.position += 1
        return found

    def record(self, row: int) -> Record:
        while True:
            try:
                record, self.position = _DECODER.raw_decode(self.buffer, self.position)
                return dict(record)
            except (ValueError, RecursionError) as error:
                # A chunk ends with a line, so an object that continues past it fails at its very end.
                unfinished = getattr(error, "pos", 0) >= len(self.buffer)
                if unfinished and len(self.buffer) - self.position > LONGEST_LINE:
                    raise self.origin.error(OTHER_SHAPE, row) from None
                if not (unfinished and self._read_more()):
                    cause = getattr(error, "msg", error)
                    raise self.origin.error(f"this is not valid JSON ({cause}).", row) from None

    def _read_more(self) -> bool:
        _, chunk = next(self.chunks, (0, ""))
        self.buffer, self.position = self.buffer[self.position :] + chunk, 0
        return bool(chunk)


def _record(pairs: list[tuple[str, Any]]) -> Record:
    if len(record := dict(pairs)) < len(pairs):
        raise ValueError("a key is given twice")
    return record


# Numbers are kept as text, so that no digit is lost.
_DECODER = json.JSONDecoder(parse_int=str, parse_float=str, parse_constant=str, object_pairs_hook=_record)


def _cell(value: Any) -> str | None:
    if value is None:
        return None
    text = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
    # JSON allows lone surrogates, which Polars rejects, so they are escaped.
    return text if text.isascii() else text.encode(errors="backslashreplace").decode()
