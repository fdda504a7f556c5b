"""JSON Lines: one object a line, whose keys are the columns."""

import json
import re
from collections.abc import Collection, Iterator
from typing import Any

from rosenblatt.base.text import quoted
from rosenblatt.read.options import ReadOptions
from rosenblatt.read.source import Text, with_plain_line_ends
from rosenblatt.read.table import BATCH_CELLS, Batch, Table, check_width, from_rows


def is_json_lines(sample: str) -> bool:
    """Also true if objects follow a comment or a title, which is then refused rather than read as CSV."""
    lines = [line for line in with_plain_line_ends(sample).split("\n") if line.strip()]
    objects = sum(bool(re.match(r'[\s\[]*\{\s*"', line)) for line in lines)
    return 2 * objects >= len(lines) > 0 or bool(re.match(r'[\s\[]*\{\s*"', sample))


def read_json_lines(text: Text, options: ReadOptions) -> Table:
    origin = text.origin

    def runs() -> Iterator[dict[int, dict[str, Any]]]:
        text.rewind()
        while True:
            first = text.line + 1
            if not (run := text.read(options.sizes.batch_bytes)):
                return
            lines = enumerate(with_plain_line_ends(run).split("\n"), first)
            yield {number: parse(number, line) for number, line in lines if line.strip()}

    def parse(number: int, line: str) -> dict[str, Any]:
        try:
            record = _DECODER.decode(line)
        except (ValueError, RecursionError) as error:
            raise origin.error(f"this is not JSON Lines, one object a line ({error}).", number) from None
        if not isinstance(record, dict):
            raise origin.error("JSON Lines has one object, in braces, on each line.", number)
        return record

    def batches(numeric: Collection[str]) -> Iterator[Batch]:
        known = set(names)
        for records in runs():
            if late := sorted({key for record in records.values() for key in record} - known):
                origin.notes.append(f"Ignored keys that first appear far into the file: {quoted(late)}.")
                known.update(late)
            lines, length = list(records), max(1, 5 * BATCH_CELLS // max(1, len(names)))
            for start in range(0, len(lines), length):  # short lines with many keys make a huge grid
                part = lines[start : start + length]
                rows = [[_cell(records[line].get(name)) for name in names] for line in part]
                yield from_rows(rows, part, names, origin)

    names = list(dict.fromkeys(key for record in next(runs()).values() for key in record))
    check_width(len(names), origin)
    origin.decimal = origin.decimal or "."
    return Table(origin, f"JSON Lines, {text.encoding}", names, batches)


def _record(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    if len(record := dict(pairs)) < len(pairs):
        raise ValueError("a key is given twice")
    return record


# Numbers stay as they were typed.
_DECODER = json.JSONDecoder(parse_int=str, parse_float=str, parse_constant=str, object_pairs_hook=_record)


def _cell(value: Any) -> str | None:
    if value is None:
        return None
    text = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
    return text.encode(
        errors="backslashreplace"
    ).decode()  # JSON allows half a character, and Polars does not
