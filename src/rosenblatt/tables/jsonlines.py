"""JSON Lines: one object a line, whose keys are the columns."""

import json
from collections.abc import Collection, Iterator
from typing import Any

from rosenblatt.tables.source import Text, with_plain_line_ends
from rosenblatt.tables.table import BATCH_BYTES, Batch, Table, check_width, from_rows
from rosenblatt.text import quoted


def read_json_lines(text: Text) -> Table:
    origin = text.origin

    def runs() -> Iterator[dict[int, dict[str, Any]]]:
        text.rewind()
        while True:
            first = text.line + 1
            if not (run := text.read(BATCH_BYTES)):
                return
            lines = enumerate(with_plain_line_ends(run).split("\n"), first)
            yield {number: parse(number, line) for number, line in lines if line.strip()}

    def parse(number: int, line: str) -> dict[str, Any]:
        try:
            record = json.loads(line, parse_int=str, parse_float=str, parse_constant=str)  # numbers as typed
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
            rows = [[_cell(record.get(name)) for name in names] for record in records.values()]
            yield from_rows(rows, list(records), names, origin)

    names = list(dict.fromkeys(key for record in next(runs()).values() for key in record))
    check_width(len(names), origin)
    origin.decimal = origin.decimal or "."
    return Table(origin, f"JSON Lines, {text.encoding}", names, batches)


def _cell(value: Any) -> str | None:
    if value is None:
        return None
    text = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
    return text.encode(
        errors="backslashreplace"
    ).decode()  # JSON allows half a character, and Polars does not
